// What must not be proved, outright or with the loosenesses granted, and its twin that must. The
// runs are off, so that they cannot hide a wrong proof behind a refutation.
#include <string.h>

#include "tests/support/checker.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/check.h"
#include "verify/concrete/counterexample.h"
#include "verify/gate.h"

static const double SECONDS = 120;

static sp_result check_twin(const twins *both, char twin, sp_checker *checker,
                            sp_check_options options, sp_loosenesses granted) {
    sp_module *before = twin_module(both, twin, '-'), *after = twin_module(both, twin, '+');
    after->loosenesses = granted;
    options.timeout = SECONDS;
    sp_result result =
        sp_check(checker, func_or_fail(before, "test"), func_or_fail(after, "test"), &options);
    sp_module_free(before);
    sp_module_free(after);
    return result;
}

static bool behaves(const twins *both, char twin, sp_encoding encoding, sp_checker *checker) {
    sp_check_options options = {.encoding = encoding, .no_runs = true};
    sp_result result = check_twin(both, twin, checker, options, SP_LLVM_LOOSENESSES);
    bool loose = strstr(both->name, "(otherwise)");
    bool as_expected = (result.verdict == SP_PROVED) == (twin == 'r' && !loose) &&
                       result.otherwise_proved == (twin == 'r' && loose) && result.changed;
    if (!as_expected)
        print_error("%s (%c, encoding %d): %s%s: %s\n", both->name, twin, encoding,
                    sp_verdict_name(result.verdict),
                    result.otherwise_proved ? ", otherwise proved" : "", result.reason);
    sp_result_free(&result);
    return as_expected;
}

static void run_file(void **state) {
    FILE *in = fopen(*state, "r");
    if (!in) {
        fail_msg("cannot open the cases");
        return;
    }
    sp_checker *checker = sp_checker_new();
    size_t cases = 0, faults = 0;
    // A wrong twin gets past the paired prover to the exact one, and a right twin may not.
    for (twins both; read_twins(in, &both); cases++)
        faults +=
            (size_t)!behaves(&both, 'r', SP_ENCODING_FAST, checker) +
            !behaves(&both, 'w', SP_ENCODING_FAST, checker) +
            (!strstr(both.name, "(paired)") && !behaves(&both, 'r', SP_ENCODING_PLAIN, checker));
    sp_checker_free(checker);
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
    FILE *in = fopen("tests/cases/gate/worst.twins", "r");
    if (!in) {
        fail_msg("cannot open the cases");
        return;
    }
    size_t cases = 0;
    for (twins both; read_twins(in, &both); cases++) {
        const char *harm = strtok(both.name, "=: ");
        sp_check_options options = {0}, both_ways = {.equivalent = true};
        expect_harm(check_twin(&both, 'r', *state, options, SP_LLVM_LOOSENESSES), "tolerated",
                    true);
        expect_harm(check_twin(&both, 'w', *state, options, SP_LLVM_LOOSENESSES), harm, false);
        if (!cases)
            expect_harm(check_twin(&both, 'w', *state, both_ways, SP_LLVM_LOOSENESSES), harm,
                        false);
        sp_result strict = check_twin(&both, 'r', *state, options, 0);
        assert_false(strict.verdict == SP_PROVED || strict.otherwise_proved);
        sp_result_free(&strict);
    }
    fclose(in);
    assert_int_not_equal(cases, 0);
}

static void a_flag_that_nobody_knows_is_refused(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("ssa 1\nfunc @f(%p: ptr) {\n  store %p, i8 1\n  ret\n}\n");
    sp_func *before = func_or_fail(module, "f"), *after = sp_func_clone(before);
    assert_true(sp_gate(before, after, 0).passes);
    after->blocks.at[0]->last->prev->flags |= UINT32_C(1) << 31;
    assert_false(sp_gate(before, after, SP_LLVM_LOOSENESSES).passes);
    sp_func_free(after);
    sp_module_free(module);
}

#define TWINS(name) {name, run_file, NULL, NULL, (char[]){"tests/cases/gate/" name ".twins"}}

int main(void) {
    const struct CMUnitTest tests[] = {
        TWINS("tags"),
        TWINS("defined"),
        TWINS("races"),
        TWINS("undef"),
        TWINS("repeats"),
        TWINS("loosenesses"),
        cmocka_unit_test_setup_teardown(a_lesser_harm_hides_no_worse_one, start_checker,
                                        finish_checker),
        cmocka_unit_test(a_flag_that_nobody_knows_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
