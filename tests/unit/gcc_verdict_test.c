// A range that a pass gives to an SSA name counts as proved only where it is. It needs no GCC.
#include "bridge/gcc/target/verdict.h"
#include "core/base/format.h"
#include "results/cache.h"
#include "tests/support/support.h"

// `_3 = _2 & 7; return _3;` with the facts of `_3` left open.
#define SIDE                                                                                       \
    "(side(declarations)(function u32(flags)(param #78 u32(def _2 u32))(block 0 -1(goto 0 1))"     \
    "(block 1 -1(assign 1(def _3 u32%s)(bit_and_expr u32 _2(const u32 7)))(return 2 _3))))"

typedef enum outcome { PROVED, ON_TRUST, NOT_PROVED } outcome;

static outcome judge(const char *before, const char *after, bool only_runs) {
    sp_arena arena = {0};
    sp_checker *checker = NULL;
    const sp_gcc_node *pair =
        sp_gcc_parse(&arena, sp_format(&arena, "(pair 64 little" SIDE SIDE ")", before, after));
    assert_non_null(pair);
    sp_judging judging = {
        &checker, {.timeout = 30, .no_solver = only_runs}, .only_runs = only_runs};
    sp_judged judged = sp_gcc_judge(&arena, pair, &(sp_step){"f", .pass = "fre"}, &judging);
    outcome found = judged.result.verdict != SP_PROVED ? NOT_PROVED
                    : judged.assumes                   ? ON_TRUST
                                                       : PROVED;
    assert_null(judged.facts);
    if (found != PROVED)
        assert_contains(judged.result.reason, "the range that the pass gave to _3");
    sp_judged_free(&judged);
    sp_checker_free(checker);
    sp_arena_free(&arena);
    return found;
}

static void a_true_range_is_proved(void **state) {
    (void)state;
    assert_int_equal(judge("", "(range 0 7)", false), PROVED);
    assert_int_equal(judge("", "(bits 8 0)", true), PROVED);
}

static void a_false_range_is_not_proved(void **state) {
    (void)state;
    assert_int_equal(judge("", "(range 0 6)", false), ON_TRUST);
    assert_int_equal(judge("", "(range 0 6)", true), NOT_PROVED);
    assert_int_equal(judge("", "(bits 1 0)", true), NOT_PROVED);
    assert_int_equal(judge("(range 0 7)", "(range 1 7)", true), NOT_PROVED);
}

static void a_range_that_is_kept_needs_no_proof(void **state) {
    (void)state;
    assert_int_equal(judge("(range 0 6)", "(range 0 6)", true), PROVED);
}

// Only some passes have their habits granted.
static void a_verdict_is_cached_for_its_own_pass(void **state) {
    (void)state;
    sp_arena arena = {0};
    const char *const passes[] = {"store-merging", "fre", "store-merging"}, *paths[3];
    for (size_t i = 0; i < SP_COUNT_OF(passes); i++)
        paths[i] =
            sp_cache_entry_for(&arena, "out", "f", passes[i], SIDE, &(sp_check_options){0}).path;
    assert_string_not_equal(paths[0], paths[1]);
    assert_string_equal(paths[0], paths[2]);
    sp_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_true_range_is_proved),
                                       cmocka_unit_test(a_false_range_is_not_proved),
                                       cmocka_unit_test(a_range_that_is_kept_needs_no_proof),
                                       cmocka_unit_test(a_verdict_is_cached_for_its_own_pass)};
    return cmocka_run_group_tests_name("gcc_verdict", tests, NULL, NULL);
}
