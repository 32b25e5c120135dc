// The exact encoder alone, under both encodings. It must refute each wrong twin, but for those
// marked `(no model)`, and no right one. twins_test.c holds all of them to their verdicts.
#include <string.h>

#include "core/base/clock.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/exact/exact.h"

static const double SECONDS = 120;

// One for all the tests, as making one takes longer than most checks.
static sp_solver *solver;

static sp_exact_result check(const sp_func *before, const sp_func *after, bool arrays) {
    sp_runner *runner = sp_runner_new();
    sp_exact_options options = {.deadline = sp_cpu_now() + SECONDS, .arrays = arrays};
    sp_exact_result result = sp_exact_check(solver, runner, before, after, &options);
    assert_int_equal(result.verdict == SP_REFUTED, result.counterexample != NULL);
    sp_counterexample_free(result.counterexample);
    sp_runner_free(runner);
    return result;
}

static bool is_expected(const twins *both, char twin, const sp_exact_result *result) {
    if (twin == 'w')
        return result->verdict == SP_REFUTED;
    return result->found_none &&
           result->verdict == (strstr(both->name, "(bounded)") ? SP_BOUNDED : SP_UNKNOWN);
}

static size_t count_faults(const twins *both, char twin) {
    sp_module *before = twin_module(both, twin, '-'), *after = twin_module(both, twin, '+');
    size_t faults = 0;
    for (int arrays = 0; arrays < 2; arrays++) {
        sp_exact_result result =
            check(func_or_fail(before, "test"), func_or_fail(after, "test"), arrays);
        if (is_expected(both, twin, &result))
            continue;
        print_error("%s (%c, %s): %s: %s\n", both->name, twin, arrays ? "plain" : "fast",
                    sp_verdict_name(result.verdict), result.reason);
        faults++;
    }
    sp_module_free(before);
    sp_module_free(after);
    return faults;
}

static void twins_get_their_verdicts(void **state) {
    FILE *in = open_twins(*state);
    twins both;
    size_t cases = 0, faults = 0;
    for (; read_twins(in, &both); cases++)
        faults += count_faults(&both, 'r') +
                  (strstr(both.name, "(no model)") ? 0 : count_faults(&both, 'w'));
    fclose(in);
    assert_int_not_equal(cases, 0);
    assert_int_equal(faults, 0);
}

static void says_when_before_is_always_undefined(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("func @never(%p: ptr) {\n %t = local size=2\n"
                                      " store %t, i32 0\n ret\n}\n"
                                      "func @sometimes(%p: ptr) {\n store %p, i32 0\n ret\n}\n");
    const sp_func *never = func_or_fail(module, "never");
    const sp_func *sometimes = func_or_fail(module, "sometimes");
    sp_exact_options options = {.deadline = sp_cpu_now() + SECONDS};
    assert_true(sp_exact_always_undefined(solver, never, &options));
    assert_false(sp_exact_always_undefined(solver, sometimes, &options));
    sp_module_free(module);
}

static void what_is_not_modelled_is_unknown(void **state) {
    (void)state;
    static const struct {
        const char *text, *reason;
    } cases[] = {
        {"func @a(%p: ptr(1)) {\n store %p, i8 0\n ret\n}\n"
         "func @b(%p: ptr(1)) {\n store %p, i8 0\n ret\n}\n",
         "address spaces"},
        {"func @a(%p: ptr) {\n ret\n}\nfunc @b(%p: ptr [noalias]) {\n ret\n}\n", "attributes"},
        {"func @a(%p: ptr) {\n ret\n}\nfunc @b(%p: ptr) speculatable {\n ret\n}\n", "attribute"},
        {"func @a(%p: ptr) {\n store %p, i8 0\n ret\n}\n"
         "func @b(%p: ptr) {\n store %p, i8 0 unmodelled=\"!new\"\n ret\n}\n",
         "not modelled"},
    };
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_module *module = parse_or_fail(cases[i].text);
        sp_exact_result result = check(func_or_fail(module, "a"), func_or_fail(module, "b"), false);
        assert_int_equal(result.verdict, SP_UNKNOWN);
        assert_contains(result.reason, cases[i].reason);
        sp_module_free(module);
    }
}

static void a_passed_deadline_is_unknown(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("func @a(%x: i8) -> i8 {\n %y = add %x, %x\n ret %y\n}\n"
                                      "func @b(%x: i8) -> i8 {\n %y = shl %x, 1\n ret %y\n}\n");
    sp_exact_result result =
        sp_exact_check(solver, NULL, func_or_fail(module, "a"), func_or_fail(module, "b"),
                       &(sp_exact_options){.deadline = sp_cpu_now()});
    assert_int_equal(result.verdict, SP_UNKNOWN);
    assert_string_equal(result.reason, "time ran out");
    sp_module_free(module);
}

#define CASES(name)                                                                                \
    {name, twins_get_their_verdicts, NULL, NULL, (char[]){"tests/cases/twins/" name ".twins"}}

int main(void) {
    const struct CMUnitTest tests[] = {CASES("memory"),
                                       CASES("objects"),
                                       CASES("calls"),
                                       CASES("promises"),
                                       CASES("loops-and-branches"),
                                       cmocka_unit_test(says_when_before_is_always_undefined),
                                       cmocka_unit_test(what_is_not_modelled_is_unknown),
                                       cmocka_unit_test(a_passed_deadline_is_unknown)};
    solver = sp_solver_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sp_solver_free(solver);
    return failures;
}
