// The register machine: its text, its meaning, the lifting, and the prover on right and wrong
// pairs.
#include "tests/support/machine.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/machine/generate.h"
#include "bridge/system/disk.h"
#include "core/base/format.h"
#include "tests/support/support.h"

// In a body, `|` starts a new line.
static sp_mach_module *try_body(const char *order, const char *body, sp_error *error) {
    sp_arena arena = {0};
    char *text = sp_format(&arena, "mach 1 %s\nfunc @f {\n%s\n}\n", order, body);
    for (char *at = text; (at = strchr(at, '|'));)
        *at = '\n';
    sp_mach_module *module = sp_mach_parse("test.mach", text, error);
    sp_arena_free(&arena);
    return module;
}

static sp_mach_module *body_or_fail(const char *order, const char *body) {
    sp_error error;
    sp_mach_module *module = try_body(order, body, &error);
    if (!module)
        fail_msg("%s: line %u: %s", body, error.line, error.cause);
    return module;
}

static void generated_text_round_trips(void **state) {
    (void)state;
    for (uint64_t index = 0; index < 200; index++) {
        sp_arena arena = {0};
        sp_error error;
        sp_choices choices = sp_choices_of_seed(7, index);
        sp_mach_func func =
            sp_gen_mach_func(&arena, "odd \"name\"\n", index % 2, &(sp_gen_settings){0}, &choices);
        char *text = sp_mach_text(&func, 1);
        sp_mach_module *module = sp_mach_parse("test.mach", text, &error);
        assert_non_null(module);
        char *again = sp_mach_text(module->funcs.at[0], 1);
        assert_string_equal(text, again);
        // Every cut of the text is refused, with a line.
        text[sp_choose(&choices, (uint32_t)strlen(text) - 2)] = '\0';
        assert_null(sp_mach_parse("test.mach", text, &error));
        assert_true(error.line > 0);
        free(text);
        free(again);
        sp_mach_module_free(module);
        sp_arena_free(&arena);
    }
}

static void bad_text_gets_its_line_and_cause(void **state) {
    static const struct {
        const char *body;
        uint32_t line;
        const char *cause;
    } cases[] = {
        {"frob r1|ret", 3, "expected an instruction, not `frob`"},
        {"add r1, r2|ret", 3, "needs a width"},
        {"add24 r1, r2|ret", 3, "8, 16, 32 or 64"},
        {"ret|mov r32, r1|ret", 4, "expected a register"},
        {"mov f0, r1|ret", 3, "use `cross`"},
        {"add64 f0, f1|ret", 3, "no float register"},
        {"add64 r0, r1, 32768|ret", 3, "16 signed bits"},
        {"add64 r0, 0x80000000|ret", 3, "32 signed bits"},
        {"add64 r0, r1 shl 2|ret", 3, "three-operand"},
        {"add32 r0, r1, r2 shl 32|ret", 3, "below the width"},
        {"const r0, 0x10000000000000000|ret", 3, "at most 64 bits"},
        {"store32 [r1], 32768|ret", 3, "16 signed bits"},
        {"load8 r0, [r1+524288]|ret", 3, "20 signed bits"},
        {"load8 r0, [r1]+4096|ret", 3, "-4095 to 4095"},
        {"load8 r1, [r1+1]!|ret", 3, "cannot be the register"},
        {"clear [r1+4096], 1|ret", 3, "0 to 4095"},
        {"clear [r1], 257|ret", 3, "1 to 256"},
        {"loadm64 r3-r2, [r1]|ret", 3, "rising order"},
        {"load8 r0, [r1] align=3|ret", 3, "power of two"},
        {"load8 r0, [%x]|ret", 3, "no slot %x"},
        {"slot %x size=8|lea r0, [%x]|ret", 4, "`shared`"},
        {"slot %x size=8|slot %x size=8|ret", 4, "declared twice"},
        {"slot %x size=32769|ret", 3, "limit"},
        {"branch64.lt r0, 0, x|x:|ret", 3, "needs a condition"},
        {"jump x", 3, "no label `x`"},
        {"x:|x:|ret", 4, "placed twice"},
        {"ret|mov r0, r1", 4, "runs off its end"},
        {"ret r0 r1", 3, "the end of the line"},
    };
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_error error;
        assert_null(try_body("little", cases[i].body, &error));
        assert_contains(error.cause, cases[i].cause);
        assert_int_equal(error.line, cases[i].line);
    }
}

static void instructions_give_the_right_values(void **state) {
    static const struct {
        const char *body; // r1 is 0x8182838485868788, and r2 points to zeros
        uint64_t little, big;
    } cases[] = {
        {"add32 r0, r1, r1", 0x0B0D0F10, 0x0B0D0F10},
        {"const r0, 1|sub16 r0, r0, r1 ashr 12", 9, 9},
        {"sext8 r0, r1", 0xFFFFFFFFFFFFFF88, 0xFFFFFFFFFFFFFF88},
        {"shl32 r0, r1, 32", 0, 0},
        {"const r0, -128|sdiv8 r0, -1", 0x80, 0x80},
        {"set8.slt r0, r1, 0|bswap16 r0, r0", 0x100, 0x100},
        {"store64 [r2], r1|load16 r0, [r2+1]", 0x8687, 0x8283},
        {"store32 [r2]+4, r1|loads8 r0, [r2-4]!|zext16 r0, r0", 0xFF88, 0xFF85},
        {"slot %s size=12|store64 [%s+3], r1|load32 r0, [%s+6]", 0x82838485, 0x84858687},
        {"store64 [r2], r1|const r0, -1|loadm32 r0-r1, [r2]", 0xFFFFFFFF85868788,
         0xFFFFFFFF81828384},
        {"store64 [r2], r1|clear [r2+1], 6|load64 r0, [r2]", 0x8100000000000088,
         0x8100000000000088},
        {"store32 [r2], r1|xorblock [r2+1], [r2], 2|load32 r0, [r2]", 0x85010F88, 0x85030188},
    };
    (void)state;
    for (size_t i = 0; i < 2 * SP_COUNT_OF(cases); i++) {
        sp_arena arena = {0};
        sp_mach_module *module = body_or_fail(i % 2 ? "big" : "little",
                                              sp_format(&arena, "%s|ret r0", cases[i / 2].body));
        sp_mach_input input = {.regs = {0, 0x8182838485868788, SP_FIRST_BUFFER}};
        sp_mach_state run = sp_mach_start(&arena, module->funcs.at[0], &input, 100);
        assert_int_equal(sp_mach_finish(&run), SP_AT_RETURN);
        assert_int_equal(run.regs[0], i % 2 ? cases[i / 2].big : cases[i / 2].little);
        sp_mach_module_free(module);
        sp_arena_free(&arena);
    }
}

static void the_two_interpreters_agree(void **state) {
    sp_runner *runner = sp_runner_new();
    agreement counts = {0};
    (void)state;
    for (uint64_t index = 0; index < 600; index++)
        compare_interpreters(runner, index, index % 2, &counts);
    assert_int_equal(counts.disagreed, 0);
    assert_true(counts.returned > 400 && counts.undefined > 10);
    sp_runner_free(runner);
}

static sp_mach_result check_bodies(sp_mach_checker *checker, const char *before,
                                   const char *after) {
    sp_mach_module *sides[] = {body_or_fail("little", before), body_or_fail("little", after)};
    sp_mach_result result = sp_mach_check(checker, sides[0]->funcs.at[0], sides[1]->funcs.at[0],
                                          &(sp_check_options){.timeout = 120});
    sp_mach_module_free(sides[0]);
    sp_mach_module_free(sides[1]);
    return result;
}

#define COUNT_UP(start, step) start "|top:|" step "|branch64.ult r1, r2, top|ret r0"

static void each_right_pair_is_proved_and_its_twin_refuted(void **state) {
    static const struct {
        const char *before, *right, *wrong, *kind;
    } cases[] = {
        {"store8 [r1], 0|store8 [r1+1], 0|ret", "clear [r1], 2|ret", "clear [r1], 3|ret", "byte"},
        {"store32 [r1+4], 0|store64 [r1+8], 0 align=8|ret", "clear [r1+4], 12 align=4|ret",
         "clear [r1+4], 12 align=8|ret", "undefined"},
        {"store8 [r1], r3|store8 [r1+1], r4|store8 [r2], 1|ret",
         "store8 [r1+1], r4|store8 [r1], r3|store8 [r2], 1|ret",
         "store8 [r2], 1|store8 [r1], r3|store8 [r1+1], r4|ret", "byte"},
        {"load8 r3, [r1]|ret", "ret", "load16 r3, [r1]|ret", "undefined"},
        {"udiv32 r3, r1, r2|ret", "urem32 r3, r1, r2|ret", "udiv32 r3, r2, r1|ret", "undefined"},
        {"mov r16, r1|call @g, r1|mov r0, r16|ret r0", "mov r17, r1|call @g, r1|mov r0, r17|ret r0",
         "call @g, r1|mov r0, r1|ret r0", "result"},
        {"store8 [r20], 1|call @g|ret", "const r2, 1|store8 [r20], r2|call @g|ret",
         "call @g|store8 [r20], 1|ret", "byte"},
        {"mov r0, r1|call @g, r0|ret", "or64 r0, r1, 0|call @g, r0|ret", "call @g, r0|ret",
         "argument"},
        {"mov r5, r5|call @g|ret", "call @g|ret", "call @h|ret", "event"},
        {"slot %s size=8|store64 [%s], r1|call @g|ret", "slot %s size=8|call @g|ret",
         "slot %s size=8|store64 [%s+1], r1|call @g|ret", "undefined"},
        {"slot %s size=8 shared|store64 [%s], 1|load8 r0, [%s]|call @g, r0|ret",
         "slot %s size=8 shared|store64 [%s], 1|const r0, 1|call @g, r0|ret",
         "slot %s size=8 shared|const r0, 1|call @g, r0|ret", "byte"},
        // The wrong twins of these loops are right on the first turn.
        {COUNT_UP("const r1, 0|const r3, 0", "mov r0, r3|add64 r1, 1|add64 r3, 1"),
         COUNT_UP("const r1, 0", "mov r0, r1|add64 r1, 1"),
         COUNT_UP("const r1, 0", "const r0, 0|add64 r1, 1"), "result"},
        {COUNT_UP("const r1, 0", "load8 r0, [r5]|store8 [r5], r1|add64 r1, 1"),
         COUNT_UP("const r1, 0", "load8 r0, [r5]|add64 r1, 1|sub64 r6, r1, 1|store8 [r5], r6"),
         COUNT_UP("const r1, 0|load8 r0, [r5]", "store8 [r5], r1|add64 r1, 1"), "result"},
        // These need the solver, and the last two the general checker too.
        {"add32 r0, r1, r1|ret r0", "shl32 r0, r1, 1|ret r0", "shl64 r0, r1, 1|ret r0", "result"},
        {"select r0, r1, r2, r3|ret r0", "mov r0, r2|branch64.ne r1, 0, x|mov r0, r3|x:|ret r0",
         "mov r0, r2|branch32.ne r1, 0, x|mov r0, r3|x:|ret r0", "result"},
        {"const r0, 0|ret r0", "set64.ult r0, r1, 0|ret r0", "set64.eq r0, r1, 0x1234567|ret r0",
         "result"},
    };
    sp_mach_checker checker = {0};
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        sp_mach_result right = check_bodies(&checker, cases[i].before, cases[i].right);
        sp_mach_result wrong = check_bodies(&checker, cases[i].before, cases[i].wrong);
        if (right.plain.verdict != SP_PROVED || !wrong.difference)
            fail_msg("%s: right: %s; wrong: %s", cases[i].before, right.plain.reason,
                     wrong.plain.reason);
        assert_string_equal(wrong.difference ? wrong.difference->kind : "", cases[i].kind);
        sp_mach_difference_free(wrong.difference);
    }
    sp_mach_checker_close(&checker);
}

// No run gives a symbol such an address, so these cannot be refuted.
static void a_symbol_may_be_null_or_another(void **state) {
    static const char *const tests[] = {"symbol r0, @a|set64.eq r0, r0, 0|ret r0",
                                        "symbol r0, @a|symbol r1, @b|set64.eq r0, r0, r1|ret r0"};
    sp_mach_checker checker = {0};
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(tests); i++)
        assert_int_equal(check_bodies(&checker, tests[i], "const r0, 0|ret r0").plain.verdict,
                         SP_UNKNOWN);
    sp_mach_checker_close(&checker);
}

static sp_verdict check_lowered(sp_mach_checker *checker, const char *source, const char *body) {
    sp_module *ssa = parse_or_fail(source);
    sp_mach_module *code = body_or_fail("little", body);
    sp_mach_result result = sp_check_lowering(checker, ssa->funcs.at[0], code->funcs.at[0],
                                              &(sp_check_options){.timeout = 120, .quick = true});
    sp_mach_difference_free(result.difference);
    sp_mach_module_free(code);
    sp_module_free(ssa);
    return result.plain.verdict;
}

#define ACROSS_A_CALL(type)                                                                        \
    "global @g function\nfunc @f(%x: " type ") -> " type " {\ncall @g\nret %x\n}"

static void each_right_lowering_is_proved_and_its_twin_is_not(void **state) {
    static const struct {
        const char *source, *right, *wrong;
        sp_verdict verdict; // of the wrong one
    } cases[] = {
        // A call keeps r16 and f8 and those above, and the function need not restore them.
        {ACROSS_A_CALL("i64"), "mov r16, r0|call @g|mov r0, r16|ret r0",
         "mov r15, r0|call @g|mov r0, r15|ret r0", SP_REFUTED},
        {ACROSS_A_CALL("f64"), "mov f8, f0|call @g|mov f0, f8|ret f0",
         "mov f7, f0|call @g|mov f0, f7|ret f0", SP_REFUTED},
        // They bring nothing in, and take nothing out.
        {"func @f() -> i64 {\nret 0\n}", "const r31, 0|mov r0, r31|ret r0", "mov r0, r31|ret r0",
         SP_UNKNOWN},
        {"func @f() -> i64 {\nret 7\n}", "const r0, 7|ret r0", "const r16, 7|ret r16", SP_REFUTED},
        {"global @g function\nfunc @f() {\ncall @g, i64 7\nret\n}", "const r0, 7|call @g, r0|ret",
         "const r16, 7|call @g, r16|ret", SP_UNKNOWN},
        // A load of no bytes promises nothing.
        {"func @f(%p: ptr) -> i8 {\n%e: {} = load %p align=8\n%v: i8 = load %p\nret %v\n}",
         "load8 r0, [r0]|ret r0", "load8 r0, [r0] align=8|ret r0", SP_UNKNOWN},
    };
    sp_mach_checker checker = {0};
    (void)state;
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++)
        if (check_lowered(&checker, cases[i].source, cases[i].right) != SP_PROVED ||
            check_lowered(&checker, cases[i].source, cases[i].wrong) != cases[i].verdict)
            fail_msg("%s", cases[i].wrong);
    sp_mach_checker_close(&checker);
}

static void a_counterexample_names_the_file_and_line_at_fault(void **state) {
    sp_mach_checker checker = {0};
    (void)state;
    sp_mach_result result =
        check_bodies(&checker, "mov r0, r1|ret r0", "mov r2, r1|zext8 r0, r2|ret r0");
    assert_non_null(result.difference);
    json_t *json = sp_mach_difference_json(result.difference);
    const json_t *fault = json_object_get(json, "fault");
    assert_string_equal(sp_json_member(fault, "file"), "test.mach");
    assert_int_equal(json_integer_value(json_object_get(fault, "line")), 4);
    json_decref(json);
    sp_mach_difference_free(result.difference);
    sp_mach_checker_close(&checker);
}

static void no_run_refutes_what_is_proved_of_damaged_code(void **state) {
    (void)state;
    for (int lowers = 0; lowers < 2; lowers++) {
        const char *passes = lowers ? "lower" : "peepholes";
        sp_error error;
        sp_mach_pipeline *pipeline = sp_mach_pipeline_parse(passes, &error);
        machine_bench ctx = {.pipeline = pipeline};
        mutants counts = {0};
        for (uint64_t index = 0; index < 60; index++)
            check_mutant(&ctx, passes, index, &counts);
        assert_int_equal(counts.wrong_proofs, 0);
        assert_true(counts.verdicts[SP_REFUTED] > 0 && counts.verdicts[SP_PROVED] > 0);
        sp_mach_checker_close(&ctx.checker);
        sp_mach_pipeline_free(pipeline);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_text_round_trips),
        cmocka_unit_test(bad_text_gets_its_line_and_cause),
        cmocka_unit_test(instructions_give_the_right_values),
        cmocka_unit_test(the_two_interpreters_agree),
        cmocka_unit_test(each_right_pair_is_proved_and_its_twin_refuted),
        cmocka_unit_test(a_symbol_may_be_null_or_another),
        cmocka_unit_test(each_right_lowering_is_proved_and_its_twin_is_not),
        cmocka_unit_test(a_counterexample_names_the_file_and_line_at_fault),
        cmocka_unit_test(no_run_refutes_what_is_proved_of_damaged_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
