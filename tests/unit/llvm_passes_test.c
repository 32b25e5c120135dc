// The programs for each of LLVM's memory passes set it off, and its lineups can be opened.
#include "tests/support/support.h"

#include <string.h>

#include "bridge/llvm/target/lineups.h"
#include "core/base/format.h"
#include "fuzz/campaign/footprint.h"
#include "tests/support/llvm_reach.h"

static void need_llvm(void) {
    if (!sp_llvm_available(&(sp_error){0}))
        skip();
}

static void each_pass_changes_accesses_in_three_programs_of_ten(void **state) {
    (void)state;
    need_llvm();
    for (uint32_t number = 1; number <= sp_llvm_memory_lineups.pass_count; number++) {
        sp_lineup lineup = sp_llvm_memory_lineups.numbered(number, SP_LLVM_NEWEST);
        llvm_reach reach = {0};
        measure_llvm_reach(&lineup, 1, 3 * LLVM_REACH_GROUP, &reach);
        if (!reach.programs || reach.refused || 10 * reach.changed < 3 * reach.programs)
            fail_msg("%s changes %u of %u programs, and refuses %u", lineup.aim, reach.changed,
                     reach.programs, reach.refused);
    }
}

static void lineups_open_and_keep_to_the_version(void **state) {
    (void)state;
    need_llvm();
    uint32_t whole = 0, several = 0;
    for (uint64_t number = 1; number < 400; number++) {
        assert_null(strstr(sp_llvm_memory_lineups.numbered(number, 16).target, "infer-alignment"));
        sp_lineup lineup = sp_llvm_memory_lineups.numbered(number, SP_LLVM_NEWEST);
        whole += !*lineup.target;
        if (!*lineup.target)
            continue;
        sp_error error;
        sp_target *target = sp_target_open(&(sp_target_spec){.text = lineup.target}, &error);
        if (!target)
            fail_msg("%s: %s", lineup.target, error.cause);
        several += target && target->steps.count > 1;
        sp_target_close(target);
    }
    assert_in_range(whole, 3, 40);
    assert_in_range(several, 100, 300);
}

static void assert_footprint(const char *after_body, uint32_t gone, uint32_t added,
                             uint32_t moved) {
    sp_arena arena = {0};
    sp_module *module = parse_or_fail(
        sp_format(&arena,
                  "func @src(%%p: ptr, %%x: i8) {\na:\n  jump b\nb:\n  store %%p, %%x\n  ret\n}\n"
                  "func @tgt(%%p: ptr, %%x: i8) {\na:\n%s  ret\n}\n",
                  after_body));
    sp_footprint changes =
        sp_footprint_of(&arena, func_or_fail(module, "src"), func_or_fail(module, "tgt"));
    uint32_t counts[3] = {0};
    for (uint32_t i = 0; i < changes.count; i++)
        counts[changes.at[i].kind]++;
    assert_int_equal(counts[SP_ACCESS_GONE], gone);
    assert_int_equal(counts[SP_ACCESS_NEW], added);
    assert_int_equal(counts[SP_ACCESS_MOVED], moved);
    sp_module_free(module);
    sp_arena_free(&arena);
}

static void merged_blocks_and_new_operands_leave_no_footprint(void **state) {
    (void)state;
    assert_footprint("  store %p, %x\n", 0, 0, 0);
    assert_footprint("  %y: i8 = add %x, %x\n  store %p, %y\n", 0, 0, 0);
    assert_footprint("", 1, 0, 0);
    assert_footprint("  %y: i16 = zext %x\n  store %p, %y\n", 1, 1, 0);
    assert_footprint("  store %p, %x\n  jump b\nb:\n", 0, 0, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pass_changes_accesses_in_three_programs_of_ten),
        cmocka_unit_test(lineups_open_and_keep_to_the_version),
        cmocka_unit_test(merged_blocks_and_new_operands_leave_no_footprint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
