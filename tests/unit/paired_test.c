// Each way in which the paired prover proves, beside a wrong twin that it must leave alone and the
// checker must refute, unless its name ends in `(unconfirmed)`: no run can show that one's fault.
// A right twin marked `(thorough)` needs that option. tests/cases/README.md gives the format of the
// cases.
#include <string.h>

#include "core/base/clock.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/check.h"
#include "verify/paired/paired.h"

static const double SECONDS = 300;

static bool behaves(const twins *both, char twin, sp_solver *solver, sp_checker *checker) {
    sp_module *modules[] = {twin_module(both, twin, '-'), twin_module(both, twin, '+')};
    sp_func *before = func_or_fail(modules[0], "test"), *after = func_or_fail(modules[1], "test");
    bool right = twin == 'r', as_expected = true;
    for (int thorough = right && strstr(both->name, "(thorough)"); thorough < 2; thorough++) {
        sp_paired_options asked = {sp_cpu_now() + SECONDS, .thorough = thorough};
        sp_paired_result paired = sp_paired_prove(solver, before, after, &asked);
        if (paired.proved != right)
            print_error("%s (%c): %s\n", both->name, twin, right ? paired.reason : "proved");
        as_expected &= paired.proved == right;
    }
    bool unconfirmed = !right && strstr(both->name, "(unconfirmed)");
    sp_check_options options = {.timeout = SECONDS, .no_runs = unconfirmed};
    sp_result result = sp_check(checker, before, after, &options);
    if (unconfirmed ? result.verdict == SP_PROVED
                    : result.verdict != (right ? SP_PROVED : SP_REFUTED)) {
        print_error("%s (%c): %s: %s\n", both->name, twin, sp_verdict_name(result.verdict),
                    result.reason);
        as_expected = false;
    }
    sp_result_free(&result);
    sp_module_free(modules[0]);
    sp_module_free(modules[1]);
    return as_expected;
}

static void run_file(void **state) {
    FILE *in = fopen(*state, "r");
    if (!in) {
        fail_msg("cannot open the cases");
        return;
    }
    sp_solver *solver = sp_solver_new();
    sp_checker *checker = sp_checker_new();
    twins both;
    size_t count = 0, faults = 0;
    for (; read_twins(in, &both); count++)
        for (const char *twin = "rw"; *twin; twin++)
            faults += !behaves(&both, *twin, solver, checker);
    sp_checker_free(checker);
    sp_solver_free(solver);
    fclose(in);
    assert_true(count > 0);
    assert_int_equal(faults, 0);
}

#define TWINS(name) {name, run_file, NULL, NULL, (char[]){"tests/cases/paired/" name ".twins"}}

int main(void) {
    const struct CMUnitTest tests[] = {TWINS("dead-stores"), TWINS("same-bytes"), TWINS("new-ops"),
                                       TWINS("redirects"), TWINS("control-flow")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
