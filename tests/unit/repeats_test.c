// An op whose result may differ each time is not computed again in place of being used again.
#include <string.h>

#include "tests/support/checker.h"
#include "tests/support/support.h"
#include "tests/support/twins.h"
#include "verify/check.h"

static bool behaves(const twins *both, char twin, sp_encoding encoding, sp_checker *checker) {
    sp_module *before = twin_module(both, twin, '-'), *after = twin_module(both, twin, '+');
    sp_check_options options = {.timeout = 120, .encoding = encoding, .no_vacuity_check = true};
    sp_result result =
        sp_check(checker, func_or_fail(before, "test"), func_or_fail(after, "test"), &options);
    bool as_expected =
        twin == 'r' ? result.verdict == SP_PROVED && result.changed
                    : result.verdict == SP_UNKNOWN && strstr(result.reason, "may differ each time");
    if (!as_expected)
        print_error("%s (%c): %s: %s\n", both->name, twin, sp_verdict_name(result.verdict),
                    result.reason);
    sp_result_free(&result);
    sp_module_free(before);
    sp_module_free(after);
    return as_expected;
}

static void a_repeated_choice_is_unknown(void **state) {
    FILE *in = fopen("tests/cases/exact/repeats.twins", "r");
    if (!in) {
        fail_msg("cannot open the cases");
        return;
    }
    size_t cases = 0, faults = 0;
    for (twins both; read_twins(in, &both); cases++)
        for (sp_encoding encoding = SP_ENCODING_FAST; encoding <= SP_ENCODING_PLAIN; encoding++)
            faults += (size_t)!behaves(&both, 'r', encoding, *state) +
                      !behaves(&both, 'w', encoding, *state);
    fclose(in);
    assert_int_not_equal(cases, 0);
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_repeated_choice_is_unknown)};
    return cmocka_run_group_tests(tests, start_checker, finish_checker);
}
