// The machine's passes on seeds/machine, where each rule must fire, and on
// tests/passes/machine/PASS.twins. There `{{a|b}}` is `a` in a twin that the pass must rewrite, and
// `b` in one that it must leave alone. Every rewrite must be proved.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "cli/common/input.h"
#include "tests/support/machine.h"
#include "tests/support/support.h"

typedef struct tried {
    sp_mach_checker checker;
    uint32_t rules; // a bit for each that fired
} tried;

static bool must_prove(void *context, const sp_stage_step *step) {
    tried *t = context;
    sp_step_verdict verdict = sp_judge_step(&t->checker, step, &(sp_check_options){.timeout = 120});
    if (verdict.plain.verdict != SP_PROVED || *verdict.plain.reason)
        fail_msg("%s: %s\n%s", step->rule, verdict.plain.reason, sp_any_text(step->before, NULL));
    for (uint32_t rule = 0; step->pass->rules[rule]; rule++)
        t->rules |= (uint32_t)(step->pass->rules[rule] == step->rule) << rule;
    return true;
}

static uint32_t rules_fired(const sp_mach_pipeline *pipeline, sp_any_func func) {
    tried t = {0};
    sp_each_stage_step(&(sp_stage_walk){pipeline, false, must_prove, &t}, func);
    sp_mach_checker_close(&t.checker);
    return t.rules;
}

static sp_mach_pipeline *pipeline_or_fail(const char *passes) {
    sp_error error;
    sp_mach_pipeline *pipeline = sp_mach_pipeline_parse(passes, &error);
    assert_non_null(pipeline);
    return pipeline;
}

static bool seed_fires(const sp_mach_pipeline *pipeline, const glob_t *seeds, const sp_pass *pass,
                       uint32_t rule) {
    char first_line[80];
    snprintf(first_line, sizeof first_line, "; %s: %s\n", pass->name, pass->rules[rule]);
    bool fired = false;
    for (size_t i = 0; i < seeds->gl_pathc && !fired; i++) {
        sp_error error;
        sp_program *seed = sp_load_any_program(seeds->gl_pathv[i], &error);
        assert_non_null(seed);
        sp_any_func func = {seed->mach ? NULL : sp_program_module(seed, false)->funcs.at[0],
                            seed->mach ? seed->mach->funcs.at[0] : NULL};
        fired = strncmp(seed->data, first_line, strlen(first_line)) == 0 &&
                rules_fired(pipeline, func) >> rule & 1;
        sp_program_free(seed);
    }
    return fired;
}

static void each_rule_fires_on_its_seed(void **state) {
    glob_t seeds;
    (void)state;
    assert_int_equal(glob("seeds/machine/*", 0, NULL, &seeds), 0);
    for (const sp_pass *pass = sp_mach_passes; pass < sp_mach_passes + sp_mach_pass_count; pass++) {
        sp_mach_pipeline *pipeline = pipeline_or_fail(pass->name);
        for (uint32_t rule = 0; pass->rules[rule]; rule++)
            if (!seed_fires(pipeline, &seeds, pass, rule))
                fail_msg("no seed fires %s: %s", pass->name, pass->rules[rule]);
        sp_mach_pipeline_free(pipeline);
    }
    globfree(&seeds);
}

// One twin of the file that lies between `start` and `end`.
static void try_twin(const sp_mach_pipeline *pipeline, const char *start, const char *end,
                     bool fires) {
    char *text = calloc((size_t)(end - start) + 1, 1), *out = text;
    assert_non_null(text);
    for (bool kept = true; start < end; start++) {
        bool opens = strncmp(start, "{{", 2) == 0, closes = strncmp(start, "}}", 2) == 0;
        if (opens || closes || *start == '|')
            kept = closes || opens == fires;
        else if (kept)
            *out++ = *start;
        start += opens || closes;
    }
    sp_error error;
    sp_mach_module *module = sp_mach_parse("twin.mach", text, &error);
    if (!module)
        fail_msg("line %u: %s\n%s", error.line, error.cause, text);
    else if ((rules_fired(pipeline, (sp_any_func){.code = module->funcs.at[0]}) != 0) != fires)
        fail_msg("the pass must%s fire on\n%s", fires ? "" : " not", text);
    sp_mach_module_free(module);
    free(text);
}

static void each_peephole_tells_its_twins_apart(void **state) {
    (void)state;
    for (uint32_t i = 1; i < sp_mach_pass_count; i++) {
        char path[80];
        sp_error error;
        snprintf(path, sizeof path, "tests/passes/machine/%s.twins", sp_mach_passes[i].name);
        char *text = sp_load_text(path, &error);
        assert_non_null(text);
        sp_mach_pipeline *pipeline = pipeline_or_fail(sp_mach_passes[i].name);
        for (const char *start = text, *end; (end = strstr(start, "\n}\n")); start = end + 3) {
            try_twin(pipeline, start, end + 3, true);
            try_twin(pipeline, start, end + 3, false);
        }
        sp_mach_pipeline_free(pipeline);
        free(text);
    }
}

static void generated_programs_are_changed_and_proved(void **state) {
    enum { PROGRAMS = 40 };
    (void)state;
    for (uint32_t i = 0; i <= sp_mach_pass_count; i++) {
        const char *passes = i < sp_mach_pass_count ? sp_mach_passes[i].name : "lower,peepholes";
        uint64_t verdicts[SP_VERDICTS] = {0};
        uint64_t changed = examine_generated(passes, 1, PROGRAMS, 120, &(uint64_t){0}, verdicts);
        assert_int_equal(verdicts[SP_PROVED], changed);
        assert_true(changed >= PROGRAMS / 4);
    }
}

static void lower_says_why_it_refuses(void **state) {
    static const char *const cases[][2] = {
        {"func @f(%x: i128) {\nret\n}", "over 64 bits"},
        {"func @f(%x: [17 x i8]) {\nret\n}", "do not fit"},
        {"func @f(%n: i64) {\n%t = local %n size=4\nret\n}", "fixed size"},
        {"func @f() {\nunwind\n}", "no exceptions"},
        {"func @f(%p: ptr [byval pointee_size=8]) {\nret\n}", "byval"},
        {"func @f(%p: ptr [unmodelled=\"byref\"]) {\nret\n}", "attribute is not modelled"},
        {"func @f(%p: ptr, %q: ptr) {\ncall %p, %q [unmodelled=\"byref\"]\nret\n}",
         "attribute is not modelled"},
        {"func @f(%p: ptr(1)) {\nstore %p, i8 0\nret\n}", "other address spaces"},
        {"func @f(%p: ptr, %q: ptr(1)) {\nmemcpy %p, %q, 4\nret\n}", "other address spaces"},
    };
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_arena arena = {0};
        sp_error error;
        sp_mach_func lowered;
        sp_module *module = parse_or_fail(cases[i][0]);
        assert_false(sp_lower(&arena, module->funcs.at[0], &lowered, &error));
        assert_contains(error.cause, cases[i][1]);
        sp_module_free(module);
        sp_arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_fires_on_its_seed),
        cmocka_unit_test(each_peephole_tells_its_twins_apart),
        cmocka_unit_test(generated_programs_are_changed_and_proved),
        cmocka_unit_test(lower_says_why_it_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
