// The passes on the seeds, where each must fire, and on tests/passes/PASS.twins. There `{{a|b}}`
// makes two programs of each function: with `a` the pass must fire, and with `b` it must not.
// Whatever a pass makes must be proved.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/analysis/ranges.h"
#include "core/passes/passes.h"
#include "tests/support/checker.h"
#include "tests/support/support.h"
#include "verify/check.h"

static sp_pipeline *pipeline_or_fail(const char *passes) {
    sp_error error;
    sp_pipeline *pipeline = sp_pipeline_parse(passes, &error);
    if (!pipeline)
        fail_msg("%s:%u: %s", error.file, error.line, error.cause);
    return pipeline;
}

static bool note_rule(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    assert_valid(func);
    assert_true(rewrite->value_count > 0);
    *(uint32_t *)context |= 1U << rewrite->rule_index;
    return true;
}

static void note_report(void *context, const sp_func *func, const sp_remark *remark) {
    (void)func;
    *(uint32_t *)context |= (uint32_t)!remark->refuses << remark->rule_index;
}

// The rules that fired or reported, a bit for each.
static uint32_t run_and_prove(sp_checker *checker, const sp_pipeline *pipeline,
                              const sp_func *before) {
    uint32_t rules = 0;
    sp_error error;
    sp_func *after = sp_func_clone(before);
    assert_true(sp_pipeline_run(pipeline, after, &(sp_observer){note_rule, &rules, note_report},
                                NULL, &error));
    sp_result result = sp_check(checker, before, after, &(sp_check_options){.timeout = 120});
    // A proof has a reason where `before` is never defined, which would make the case empty.
    if (result.verdict != SP_PROVED || *result.reason)
        fail_msg("@%s is %s: %s", before->name, sp_verdict_name(result.verdict), result.reason);
    assert_true(result.changed == (rules && !sp_stage_reports(pipeline, 0)));
    sp_result_free(&result);
    sp_func_free(after);
    return rules;
}

static sp_module *twin(const char *path, bool second) {
    char *text = read_text(path);
    for (char *open = strstr(text, "{{"); open; open = strstr(open, "{{")) {
        char *bar = strchr(open, '|'), *close = strstr(bar, "}}");
        const char *kept = second ? bar + 1 : open + 2;
        size_t length = (size_t)((second ? close : bar) - kept);
        memmove(open, kept, length);
        memmove(open + length, close + 2, strlen(close + 2) + 1);
    }
    sp_error error;
    sp_module *module = try_parse(text, &error);
    if (!module)
        fail_msg("%s:%u: %s", path, error.line, error.cause);
    free(text);
    return module;
}

static void each_pass_fires_on_one_twin_only(void **state) {
    for (const sp_pass *pass = sp_passes; pass < sp_passes + sp_pass_count; pass++) {
        char path[64];
        snprintf(path, sizeof path, "tests/passes/%s.twins", pass->name);
        sp_pipeline *pipeline = pipeline_or_fail(pass->name);
        for (int second = 0; second < 2; second++) {
            sp_module *module = twin(path, second);
            for (uint32_t i = 0; i < module->funcs.count; i++)
                if ((run_and_prove(*state, pipeline, module->funcs.at[i]) == 0) != second)
                    fail_msg("%s must %sfire on @%s", pass->name, second ? "not " : "",
                             module->funcs.at[i]->name);
            sp_module_free(module);
        }
        sp_pipeline_free(pipeline);
    }
}

// A seed's first line is `; PASS: RULE`.
static void try_seed(sp_checker *checker, const char *path, uint32_t *seeded) {
    char *text = read_text(path), name[32], rule[32];
    assert_int_equal(sscanf(text, "; %31[^:]: %31s", name, rule), 2);
    const sp_pass *pass = sp_pass_named(name);
    assert_non_null(pass);
    uint32_t index = 0;
    while (pass->rules[index] && strcmp(pass->rules[index], rule) != 0)
        index++;
    sp_module *module = parse_or_fail(strstr(text, "ssa 1"));
    sp_pipeline *pipeline = pipeline_or_fail(name);
    if (!(run_and_prove(checker, pipeline, module->funcs.at[0]) >> index & 1))
        fail_msg("%s does not fire on %s", rule, path);
    seeded[pass - sp_passes] |= 1U << index;
    sp_pipeline_free(pipeline);
    sp_module_free(module);
    free(text);
}

static void each_rule_fires_on_a_seed(void **state) {
    uint32_t seeded[SP_MAX_PASSES] = {0};
    glob_t seeds;
    assert_int_equal(glob("seeds/*.ssa", 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        try_seed(*state, seeds.gl_pathv[i], seeded);
    globfree(&seeds);
    for (uint32_t i = 0; i < sp_pass_count; i++)
        for (uint32_t rule = 0; sp_passes[i].rules[rule]; rule++)
            if (!(seeded[i] >> rule & 1))
                fail_msg("%s: %s has no seed", sp_passes[i].name, sp_passes[i].rules[rule]);
}

static bool refuse(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    (void)context, (void)func, (void)rewrite;
    return false;
}

static uint32_t stores_left(const char *passes, const char *header, const sp_observer *observer) {
    char text[256];
    snprintf(text, sizeof text,
             "ssa 1 %s\nfunc @f(%%p: ptr) {\nstore %%p, i8 1\nstore %%p, i8 2\nstore %%p, i8 3\n"
             "store %%p, i8 4\nret\n}\n",
             header);
    sp_module *module = parse_or_fail(text);
    sp_pipeline *pipeline = pipeline_or_fail(passes);
    assert_true(sp_pipeline_run(pipeline, module->funcs.at[0], observer, NULL, &(sp_error){0}));
    uint32_t left = count_ops(module->funcs.at[0], SP_OP_STORE);
    sp_pipeline_free(pipeline);
    sp_module_free(module);
    return left;
}

static void a_limit_or_the_observer_ends_a_run(void **state) {
    (void)state;
    assert_int_equal(stores_left("default", "llvm", NULL), 1);
    assert_int_equal(stores_left("dse=0", "llvm", NULL), 4);
    assert_int_equal(stores_left("dse=1,dse-global=1", "llvm", NULL), 2);
    assert_int_equal(
        stores_left("dse,dse-global", "llvm", &(sp_observer){.rewrote = refuse, .context = NULL}),
        3);
}

static void offsets_are_compared_only_at_proved_widths(void **state) {
    (void)state;
    assert_int_equal(stores_left("dse", "ptr=16", NULL), 1);
    assert_int_equal(stores_left("dse", "ptr=24", NULL), 4);
}

static void bad_pipelines_are_refused(void **state) {
    static const char *const bad[] = {"",        "dse,",   ",dse",   "nope",
                                      "dse=",    "dse=-1", "dse=1x", "dse=99999999999999999999",
                                      "dse, cse"};
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(bad); i++) {
        sp_error error = {0};
        assert_null(sp_pipeline_parse(bad[i], &error));
        assert_true(error.cause[0]);
    }
}

static void assert_span(const sp_span *span, bool expected, int64_t lo) {
    assert_true((span != NULL) == expected);
    assert_true(!span || (span->lo == lo && span->hi == lo + 1));
}

// The set fills and drains in turn, so that pages are split, dropped and used again.
static void a_range_set_agrees_with_an_array(void **state) {
    enum { STARTS = 1000, LOWEST = -STARTS / 2 };
    sp_arena arena = {0};
    sp_ranges set = {0};
    bool held[STARTS] = {0};
    (void)state;
    for (uint64_t step = 0; step < 40000; step++) {
        int i = (int)(sp_hash_mix(sp_hash_mix(1, step), 0) % STARTS);
        bool filling = step % 10000 < 3000;
        if (filling)
            sp_ranges_add(&arena, &set, (sp_span){LOWEST + i, LOWEST + i + 1});
        else if (held[i])
            sp_ranges_remove(&set, LOWEST + i);
        held[i] = filling;
        int below = (int)(step % STARTS), above = below + 1;
        sp_neighbours near = sp_ranges_around(&set, LOWEST + below);
        while (below >= 0 && !held[below])
            below--;
        while (above < STARTS && !held[above])
            above++;
        assert_span(near.at, below >= 0, LOWEST + below);
        assert_span(near.after, above < STARTS, LOWEST + above);
    }
    sp_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pass_fires_on_one_twin_only),
        cmocka_unit_test(each_rule_fires_on_a_seed),
        cmocka_unit_test(a_limit_or_the_observer_ends_a_run),
        cmocka_unit_test(offsets_are_compared_only_at_proved_widths),
        cmocka_unit_test(bad_pipelines_are_refused),
        cmocka_unit_test(a_range_set_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, start_checker, finish_checker);
}
