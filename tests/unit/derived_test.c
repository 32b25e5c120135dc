// The ops of the late passes: each way to a proof beside a wrong twin, the provers against the
// interpreter on random pairs, and the analyses against its traces.
#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"
#include "core/ir/edit.h"
#include "core/ir/forms.h"
#include "fuzz/audit/audit.h"
#include "fuzz/generate/generate.h"
#include "tests/support/checker.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/check.h"

static const sp_check_options patient = {.timeout = 300, .no_vacuity_check = true};

static bool behaves(const twins *both, char twin, sp_checker *checker) {
    sp_module *modules[] = {twin_module(both, twin, '-'), twin_module(both, twin, '+')};
    sp_check_options options = patient;
    char reason[LONGEST_TWIN_LINE];
    options.quick = twin == 'w' && expects_unknown(both->name, reason);
    const sp_func *before = func_or_fail(modules[0], "test"),
                  *after = func_or_fail(modules[1], "test");
    sp_result result = sp_check(checker, before, after, &options);
    bool as_expected =
        result.verdict == (twin == 'r' ? SP_PROVED : SP_REFUTED) ||
        (options.quick && result.verdict == SP_UNKNOWN && strstr(result.reason, reason));
    sp_result_free(&result);
    if (as_expected && twin == 'w') {
        // The first runs must not be all that stands between a wrong twin and a proof.
        options.no_runs = options.quick = true;
        result = sp_check(checker, before, after, &options);
        as_expected = result.verdict != SP_PROVED;
    }
    if (!as_expected)
        print_error("%s (%c): %s: %s\n", both->name, twin, sp_verdict_name(result.verdict),
                    result.reason);
    sp_module_free(modules[0]);
    sp_module_free(modules[1]);
    return as_expected;
}

static void each_proof_has_a_wrong_twin(void **state) {
    static const char *const paths[] = {"tests/cases/derived/counts.twins",
                                        "tests/cases/derived/lowering.twins"};
    size_t faults = 0;
    for (size_t i = 0; i < SP_COUNT_OF(paths); i++) {
        FILE *in = fopen(paths[i], "r");
        if (!in) {
            fail_msg("cannot open %s", paths[i]);
            return;
        }
        size_t count = 0;
        for (twins both; read_twins(in, &both); count++)
            faults += (size_t)!behaves(&both, 'r', *state) + !behaves(&both, 'w', *state);
        assert_true(count > 0);
        fclose(in);
    }
    assert_int_equal(faults, 0);
}

// A proof with no runs must survive a search. Returns whether there was one.
static bool proof_stands(sp_checker *checker, sp_runner *runner, const sp_func *before,
                         const sp_func *after) {
    sp_check_options options = patient;
    options.no_runs = options.quick = true;
    if (sp_check(checker, before, after, &options).verdict != SP_PROVED)
        return false;
    sp_comparison found = sp_search(runner, before, after, &(sp_search_options){.runs = 32});
    if (found.counterexample)
        fail_msg("proved, but %s\n%s%s", found.counterexample->summary, func_text(before),
                 func_text(after));
    return true;
}

enum { STATEMENTS = 6 };

static void write_counts(FILE *out, const char *name, const uint32_t *chosen) {
    static const char *const statements[] = {"",
                                             "ref.retain %p",
                                             "ref.release %p",
                                             "ref.retain %q",
                                             "ref.release %q",
                                             "ref.retain %b",
                                             "ref.release %b",
                                             "store %p, i8 1",
                                             "store %b, i8 1",
                                             "keepalive %q",
                                             "call @f, %b",
                                             "ref.unowned %p"};
    fprintf(out,
            "func @%s(%%p: ptr, %%q: ptr) {\n%%b: ptr [noalias] = call @f, i64 1 nounwind "
            "willreturn alloc size_arg=1\n",
            name);
    for (uint32_t i = 0; i < STATEMENTS; i++)
        fprintf(out, "%s\n", statements[chosen[i] % SP_COUNT_OF(statements)]);
    fputs("ret\n}\n", out);
}

static void moved_counts_are_proved_only_if_no_run_refutes(void **state) {
    sp_runner *runner = sp_runner_new();
    sp_random random = {7};
    uint32_t proved = 0, tries = 300;
    for (uint32_t i = 0; i < tries; i++) {
        uint32_t chosen[STATEMENTS];
        for (uint32_t k = 0; k < STATEMENTS; k++)
            chosen[k] = sp_random_below(&random, 1 << 16);
        sp_text_stream text;
        fputs("global @f function\n", sp_text_open(&text));
        write_counts(text.out, "before", chosen);
        uint32_t a = sp_random_below(&random, STATEMENTS), b = sp_random_below(&random, STATEMENTS);
        uint32_t moved = i % 4 ? chosen[a] : 0;
        chosen[a] = i % 4 ? chosen[b] : 0;
        chosen[b] = moved;
        write_counts(text.out, "after", chosen);
        sp_module *module = parse_or_fail(sp_text_close(&text));
        proved += proof_stands(*state, runner, module->funcs.at[0], module->funcs.at[1]);
        sp_module_free(module);
        free(text.text);
    }
    assert_in_range(proved, tries / 5, tries * 4 / 5);
    sp_runner_free(runner);
}

// Gives some phi a constant in place of one input.
static bool spoil_a_phi(sp_func *func, sp_choices *choices) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(phi, block) {
            if (phi->op != SP_OP_PHI || phi->type->kind != SP_TYPE_INT || !phi->arg_count ||
                sp_chance(choices, 60))
                continue;
            sp_value *start = func->blocks.at[0]->first;
            uint32_t input = sp_choose(choices, phi->arg_count);
            phi->args[input] =
                sp_emit_const(sp_ahead_of(start->next), phi->type, sp_choose(choices, 2));
            return true;
        }
    }
    return false;
}

static void changed_graphs_are_proved_only_if_no_run_refutes(void **state) {
    const char *passes = "shortcircuit,phi-tighten,trim";
    sp_pipeline *pipeline = sp_pipeline_parse(passes, &(sp_error){0});
    sp_gen_settings settings = {.size = 3, .aim = passes, .required = SP_WITH(BRANCHES)};
    sp_runner *runner = sp_runner_new();
    uint32_t right = 0, spoilt = 0, tries = 80;
    for (uint32_t i = 0; i < tries; i++) {
        sp_choices choices = sp_choices_of_seed(11, i);
        sp_module *module = sp_generate(&settings, &choices, NULL);
        sp_func *before = module->funcs.at[0], *after = sp_func_clone(before);
        assert_true(sp_pipeline_run(pipeline, after, NULL, NULL, &(sp_error){0}));
        right += proof_stands(*state, runner, before, after);
        spoilt += spoil_a_phi(after, &choices) && !proof_stands(*state, runner, before, after);
        sp_func_free(after);
        sp_module_free(module);
    }
    assert_true(right >= tries * 9 / 10 && spoilt >= tries / 10);
    sp_runner_free(runner);
    sp_pipeline_free(pipeline);
}

static void reports_agree_with_traces(void **state) {
    (void)state;
    const char *passes = "access-summary,type-puns";
    sp_pipeline *pipeline = sp_pipeline_parse(passes, &(sp_error){0});
    sp_audit audit = {.runner = sp_runner_new(), .tries = 3};
    for (uint32_t i = 0; i < 150; i++) {
        sp_choices choices = sp_choices_of_seed(12, i);
        sp_module *module = sp_generate(&(sp_gen_settings){.aim = passes}, &choices, NULL);
        sp_error error;
        if (!sp_audit_summary(&audit, module->funcs.at[0], &error) ||
            !sp_audit_puns(&audit, pipeline, module->funcs.at[0], &error))
            fail_msg("program %u: %s", i, error.cause);
        sp_module_free(module);
    }
    assert_true(audit.accesses > 1000 && audit.must_writes > 1000 && audit.confirmed > 100);
    sp_runner_free(audit.runner);
    sp_pipeline_free(pipeline);
}

static void a_form_fails_until_its_pass_has_run(void **state) {
    static const struct {
        const char *pass;
        sp_form *holds;
    } forms[] = {{"flag-remat", sp_keeps_one_flags_value},
                 {"resched-checks", sp_yields_in_every_loop},
                 {"lower-atomics", sp_has_only_intrinsics},
                 {"store-checks", sp_checks_every_access}};
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(forms); i++) {
        sp_module *module =
            parse_or_fail("func @f(%p: ptr, %x: i8) {\nentry:\n%c = cmp eq %x, 0\njump loop\n"
                          "loop:\n%y = add %x, 1\nstore %p, %y volatile\n"
                          "branch %c, loop, done\ndone:\nret\n}\n");
        sp_error error;
        sp_pipeline *pipeline = sp_pipeline_parse(forms[i].pass, &error);
        assert_false(forms[i].holds(module->funcs.at[0], &error));
        assert_in_range(error.line, 8, 9);
        assert_true(sp_pipeline_run(pipeline, module->funcs.at[0], NULL, NULL, &error));
        assert_true(forms[i].holds(module->funcs.at[0], &error));
        sp_pipeline_free(pipeline);
        sp_module_free(module);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_proof_has_a_wrong_twin),
        cmocka_unit_test(moved_counts_are_proved_only_if_no_run_refutes),
        cmocka_unit_test(changed_graphs_are_proved_only_if_no_run_refutes),
        cmocka_unit_test(reports_agree_with_traces),
        cmocka_unit_test(a_form_fails_until_its_pass_has_run),
    };
    return cmocka_run_group_tests(tests, start_checker, finish_checker);
}
