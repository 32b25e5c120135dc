// The prover, the solver's models and the interpreter on random pairs: none may prove what another
// refutes. tests/bench/differential.c runs many more.
#include "core/base/clock.h"
#include "core/ir/edit.h"
#include "tests/support/pairs.h"
#include "tests/support/support.h"
#include "verify/proof.h"

typedef struct totals {
    uint32_t proved, refuted;
} totals;

static totals judge_all(sp_gen_settings settings, bool thorough, uint32_t count) {
    pair_source source = open_pairs(settings, 1, false);
    judges with = new_judges(0.5, thorough);
    totals sums = {0};
    for (uint32_t index = 0; index < count; index++) {
        pair made = make_pair(&source, index);
        opinions said = judge_pair(&with, &made);
        if (contradictory(&made, &said)) {
            print_pair(stderr, &made);
            fail_msg("pair %u (%s) is right or proved, but %s", index, made.origin,
                     said.difference);
        }
        sums.proved += said.proved;
        sums.refuted += any_refutes(&said);
        free_pair(&made);
    }
    free_judges(&with);
    close_pairs(&source);
    return sums;
}

static void proofs_survive_runs_and_models_without_loops(void **state) {
    (void)state;
    totals sums = judge_all((sp_gen_settings){.size = 3, .banned = SP_WITH(LOOPS)}, true, 60);
    assert_true(sums.proved >= 15 && sums.refuted >= 15);
}

static void proofs_survive_runs_through_loops_and_calls(void **state) {
    (void)state;
    sp_gen_settings settings = {.size = 5, .required = SP_WITH(LOOPS) | SP_WITH(CALLS)};
    totals sums = judge_all(settings, false, 40);
    assert_true(sums.proved >= 8 && sums.refuted >= 8);
}

static bool proved_otherwise(sp_solver *solver, const pair *made) {
    sp_proof_options options = {sp_cpu_now() + 0.5, .granted = SP_LLVM_LOOSENESSES};
    return sp_find_proof(solver, made->before, made->after, &options).proved;
}

static void a_proof_with_the_loosenesses_leaves_no_other_harm(void **state) {
    (void)state;
    enum { COUNT = 300 };
    pair_source source = open_pairs((sp_gen_settings){.size = 4}, 3, false);
    sp_solver *solver = sp_solver_new();
    sp_runner *runner = sp_runner_new();
    uint32_t proved = 0;
    for (uint32_t index = 0; index < COUNT; index++) {
        pair made = make_pair(&source, index);
        made.after->module->loosenesses = SP_LLVM_LOOSENESSES;
        sp_search_options runs = {.runs = 100, .ignored = sp_harms_up_to(SP_HARM_TOLERATED)};
        sp_comparison found = {0};
        if (made.module->dialect == SP_DIALECT_LLVM && proved_otherwise(solver, &made)) {
            found = sp_search(runner, made.before, made.after, &runs);
            proved++;
        }
        if (found.counterexample) {
            print_pair(stderr, &made);
            fail_msg("pair %u (%s): %s", index, made.origin, found.counterexample->summary);
        }
        free_pair(&made);
    }
    assert_in_range(proved, COUNT / 5, COUNT);
    sp_runner_free(runner);
    sp_solver_free(solver);
    close_pairs(&source);
}

static void programs_are_defined_and_harmless_mutants_refine_them(void **state) {
    (void)state;
    enum { COUNT = 600 };
    sp_runner *runner = sp_runner_new();
    sp_gen_settings settings = {.size = 12};
    uint32_t defined = 0;
    for (uint32_t index = 0; index < COUNT; index++) {
        sp_choices choices = sp_choices_of_seed(2, index);
        pair made = {.module = sp_generate(&settings, &choices, NULL)};
        made.before = sp_func_clone(made.module->funcs.at[0]);
        made.after = sp_func_clone(made.before);
        for (uint32_t i = 0; i < 3; i++)
            sp_mutate(made.after, SP_MUTATE_HARMLESS, &settings, &choices);
        sp_comparison runs =
            sp_search(runner, made.before, made.after, &(sp_search_options){.runs = 8});
        if (runs.counterexample) {
            print_pair(stderr, &made);
            fail_msg("program %u: %s", index, runs.counterexample->summary);
        }
        defined += runs.before_defined;
        free_pair(&made);
    }
    sp_runner_free(runner);
    assert_in_range(defined, COUNT * 9 / 10, COUNT);
}

static bool runs_refute(void *runner, const pair *made) {
    sp_comparison runs =
        sp_search(runner, made->before, made->after, &(sp_search_options){.runs = 8});
    bool refuted = runs.counterexample != NULL;
    sp_counterexample_free(runs.counterexample);
    return refuted;
}

// The harness itself must be able to fail.
static void a_wrong_pair_taken_for_right_is_noticed_and_shrunk(void **state) {
    (void)state;
    pair made = {.right = true};
    made.module = parse_or_fail("func @f(%p: ptr, %q: ptr) {\nb0:\n  store %q, i8 1\n"
                                "  store %p, i16 2\n  store %q, i8 3\n  ret\n}\n");
    made.before = sp_func_clone(made.module->funcs.at[0]);
    made.after = sp_func_clone(made.before);
    sp_unlink(made.after->blocks.at[0]->last->mem->mem);
    sp_thread_memory(made.after);
    judges with = new_judges(10, true);
    opinions said = judge_pair(&with, &made);
    assert_true(contradictory(&made, &said));
    shrink_pair(&made, runs_refute, with.runner);
    assert_int_equal(count_ops(made.before, SP_OP_STORE), 1);
    assert_int_equal(count_ops(made.after, SP_OP_STORE), 0);
    free_judges(&with);
    free_pair(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proofs_survive_runs_and_models_without_loops),
        cmocka_unit_test(proofs_survive_runs_through_loops_and_calls),
        cmocka_unit_test(a_proof_with_the_loosenesses_leaves_no_other_harm),
        cmocka_unit_test(programs_are_defined_and_harmless_mutants_refine_them),
        cmocka_unit_test(a_wrong_pair_taken_for_right_is_noticed_and_shrunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
