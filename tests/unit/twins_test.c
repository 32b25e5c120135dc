// Each right rewrite must be proved, and its wrong twin refuted. The prover is also asked alone, so
// that a run cannot hide a wrong proof behind a refutation. tests/cases/README.md gives the format
// of the cases, and the marks in their names.
#include <glob.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/ir/edit.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"
#include "verify/identity.h"
#include "verify/proof.h"

static const double SECONDS = 30;
// No verdict but `refuted` is wrong for an open pair, so it need not get the time to finish.
static const double SECONDS_IF_OPEN = 0.1;
// A search that cannot succeed may use all of its time, and a proof of a twin takes far less.
static const double SECONDS_IF_WRONG = 1;
enum { RUNS = 50 };

static sp_solver *solver;
static sp_checker *checker;
static sp_runner *runner;

typedef struct twin {
    const char *name;
    sp_module *modules[2];
    sp_func *src, *tgt;
} twin;

static twin open_twin(const twins *both, char which) {
    sp_module *src = twin_module(both, which, '-'), *tgt = twin_module(both, which, '+');
    return (twin){both->name, {src, tgt}, func_or_fail(src, "test"), func_or_fail(tgt, "test")};
}

static void close_twin(twin *t) {
    sp_module_free(t->modules[0]);
    sp_module_free(t->modules[1]);
}

static bool complain(const twin *t, const char *what, const char *why) {
    print_error("%s: %s: %s\n", t->name, what, why);
    return false;
}

static sp_proof find_proof(const twin *t, sp_loosenesses granted) {
    sp_proof_options options = {.deadline = sp_cpu_now() + SECONDS_IF_WRONG, .granted = granted};
    sp_proof proof = sp_find_proof(solver, t->src, t->tgt, &options);
    options.thorough = true;
    return proof.proved || !proof.may_try_harder ? proof
                                                 : sp_find_proof(solver, t->src, t->tgt, &options);
}

static sp_result check(const twin *t, sp_check_options options) {
    options.timeout = options.timeout > 0 ? options.timeout : SECONDS;
    return sp_check(checker, t->src, t->tgt, &options);
}

static bool right_twin_behaves(const twin *t) {
    bool loose = strstr(t->name, "(otherwise)"), open = strstr(t->name, "(open)");
    t->modules[1]->loosenesses = loose ? SP_LLVM_LOOSENESSES : 0;
    sp_search_options runs = {RUNS, .ignored = loose ? sp_harms_up_to(SP_HARM_TOLERATED) : 0};
    sp_result result = {.counterexample = sp_search(runner, t->src, t->tgt, &runs).counterexample};
    if (!result.counterexample)
        result = check(t, (sp_check_options){.timeout = open ? SECONDS_IF_OPEN : SECONDS});
    const sp_counterexample *found = result.counterexample;
    bool as_expected = true;
    if (found && !(loose && found->harm == SP_HARM_TOLERATED))
        as_expected = complain(t, "the right twin is refuted", found->summary);
    else if (loose && result.verdict == SP_PROVED)
        as_expected = complain(t, "the right twin is proved", "with no looseness granted");
    else if (!open && !(loose ? result.otherwise_proved : result.verdict == SP_PROVED))
        as_expected = complain(t, "the right twin is not proved", result.reason);
    sp_result_free(&result);
    return as_expected;
}

static bool wrong_twin_behaves(const twin *t) {
    if (find_proof(t, 0).proved)
        return complain(t, "the wrong twin is proved", "with no looseness granted");
    if (!strstr(t->name, "(tolerated)") && find_proof(t, SP_LLVM_LOOSENESSES).proved)
        return complain(t, "the wrong twin is proved", "with the loosenesses granted");
    char reason[LONGEST_TWIN_LINE];
    bool may_be_unknown = expects_unknown(t->name, reason);
    sp_result result = check(t, (sp_check_options){.quick = may_be_unknown});
    bool as_expected =
        result.verdict == SP_REFUTED ||
        (may_be_unknown && result.verdict == SP_UNKNOWN && strstr(result.reason, reason)) ||
        complain(t, "the wrong twin is not refuted", result.reason);
    sp_result_free(&result);
    return as_expected;
}

static void twins_get_their_verdicts(void **state) {
    FILE *in = open_twins(*state);
    size_t cases = 0, faults = 0;
    for (twins both; read_twins(in, &both); cases++) {
        twin right = open_twin(&both, 'r'), wrong = open_twin(&both, 'w');
        faults += (size_t)!right_twin_behaves(&right) + !wrong_twin_behaves(&wrong);
        close_twin(&right);
        close_twin(&wrong);
    }
    fclose(in);
    assert_int_not_equal(cases, 0);
    assert_int_equal(faults, 0);
}

static void expect_harm(sp_result result, const char *harm, bool otherwise_proved) {
    assert_int_equal(result.verdict, SP_REFUTED);
    assert_string_equal(sp_harm_name(result.counterexample->harm), harm);
    assert_int_equal(result.otherwise_proved, otherwise_proved);
    sp_result_free(&result);
}

// Each name starts with the harm of its wrong twin, which takes the solver to find.
static void a_lesser_harm_hides_no_worse_one(void **state) {
    (void)state;
    FILE *in = open_twins("tests/cases/harms.twins");
    size_t cases = 0;
    for (twins both; read_twins(in, &both); cases++) {
        twin right = open_twin(&both, 'r'), wrong = open_twin(&both, 'w');
        const char *harm = strtok(both.name, "=: ");
        sp_check_options options = {0}, both_ways = {.equivalent = true};
        sp_result strict = check(&right, options);
        assert_false(strict.verdict == SP_PROVED || strict.otherwise_proved);
        sp_result_free(&strict);
        right.modules[1]->loosenesses = wrong.modules[1]->loosenesses = SP_LLVM_LOOSENESSES;
        expect_harm(check(&right, options), "tolerated", true);
        expect_harm(check(&wrong, options), harm, false);
        if (!cases)
            expect_harm(check(&wrong, both_ways), harm, false);
        close_twin(&right);
        close_twin(&wrong);
    }
    fclose(in);
    assert_int_not_equal(cases, 0);
}

// Adds sums of the last parameter, which nothing uses.
static void enlarge(sp_func *func) {
    enum { ADDED_OPS = 200 };
    sp_value *param = func->params.at[func->params.count - 1], *sum = param;
    for (int i = 0; i < ADDED_OPS; i++)
        sum = SP_EMIT(sp_ahead_of(func->blocks.at[0]->last), SP_OP_ADD, sum->type, sum, param);
    assert_valid(func);
}

static twin open_large_twin(const twins *both, char which) {
    twin t = open_twin(both, which);
    enlarge(t.src);
    enlarge(t.tgt);
    return t;
}

static void large_functions_get_their_verdicts_bluntly(void **state) {
    (void)state;
    FILE *in = open_twins("tests/cases/blunt.twins");
    size_t cases = 0;
    for (twins both; read_twins(in, &both); cases++) {
        twin right = open_large_twin(&both, 'r'), wrong = open_large_twin(&both, 'w');
        sp_proof proof = find_proof(&right, 0);
        if (!proof.proved || strcmp(proof.tactic, "blunt") != 0)
            fail_msg("%s: the search has gone on to the tactic `%s`", both.name, proof.tactic);
        assert_true(right_twin_behaves(&right) && wrong_twin_behaves(&wrong));
        close_twin(&right);
        close_twin(&wrong);
    }
    fclose(in);
    assert_int_not_equal(cases, 0);
}

static void a_flag_that_nobody_knows_is_refused(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("ssa 1\nfunc @f(%p: ptr) {\n  store %p, i8 1\n  ret\n}\n");
    twin t = {.src = func_or_fail(module, "f")};
    t.tgt = sp_func_clone(t.src);
    assert_true(find_proof(&t, 0).proved);
    t.tgt->blocks.at[0]->last->prev->flags |= UINT32_C(1) << 31;
    assert_false(find_proof(&t, SP_LLVM_LOOSENESSES).proved);
    sp_func_free(t.tgt);
    sp_module_free(module);
}

static void functions_with_other_parameters_are_not_identical(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("func @none() {\n ret\n}\nfunc @one(%p: ptr) {\n ret\n}\n");
    const sp_func *none = func_or_fail(module, "none"), *one = func_or_fail(module, "one");
    assert_true(sp_identical(one, one));
    assert_false(sp_identical(one, none));
    assert_false(sp_identical(none, one));
    sp_module_free(module);
}

static void a_zeroed_result_is_unknown(void **state) {
    (void)state;
    assert_string_equal(sp_verdict_name((sp_result){0}.verdict), "unknown");
}

int main(int argc, char **argv) {
    enum { OTHER_TESTS = 5, MOST_FILES = 100 };
    struct CMUnitTest tests[OTHER_TESTS + MOST_FILES] = {
        cmocka_unit_test(a_lesser_harm_hides_no_worse_one),
        cmocka_unit_test(large_functions_get_their_verdicts_bluntly),
        cmocka_unit_test(a_flag_that_nobody_knows_is_refused),
        cmocka_unit_test(functions_with_other_parameters_are_not_identical),
        cmocka_unit_test(a_zeroed_result_is_unknown)};
    glob_t files;
    if (glob("tests/cases/twins/*.twins", 0, NULL, &files) || files.gl_pathc > MOST_FILES)
        return 1;
    for (size_t i = 0; i < files.gl_pathc; i++)
        tests[OTHER_TESTS + i] = (struct CMUnitTest){files.gl_pathv[i], twins_get_their_verdicts,
                                                     .initial_state = files.gl_pathv[i]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    solver = sp_solver_new();
    checker = sp_checker_new();
    runner = sp_runner_new();
    int failures =
        _cmocka_run_group_tests("twins", tests, OTHER_TESTS + files.gl_pathc, NULL, NULL);
    sp_runner_free(runner);
    sp_checker_free(checker);
    sp_solver_free(solver);
    globfree(&files);
    return failures;
}
