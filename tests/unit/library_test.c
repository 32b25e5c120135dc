// The public library, used only through its header.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "library/storeproof.h"

static const char reload[] = "\xef\xbb\xbfssa 1\r\nfunc @f(%p: ptr, %x: i32) -> i32 {\r\n"
                             "  store %p, %x align=4\r\n  %v: i32 = load %p\r\n  ret %v\r\n}";

static storeproof_module *parse(const char *text) {
    storeproof_module *module = storeproof_parse("input", text, strlen(text), NULL);
    assert_non_null(module);
    return module;
}

static storeproof_op *find(storeproof_function *function, const char *name) {
    for (uint32_t block = 0; block < storeproof_block_count(function); block++)
        for (storeproof_op *op = storeproof_first_op(function, block); op;
             op = storeproof_next_op(op))
            if (!strcmp(storeproof_op_name(op), name))
                return op;
    return NULL;
}

// Replaces the load by the stored value plus the context's number.
static void forward(storeproof_function *function, void *addend) {
    storeproof_op *load = find(function, "load");
    storeproof_op *operands[] = {storeproof_operand(find(function, "store"), 1),
                                 storeproof_insert_constant(load, 32, *(uint64_t *)addend)};
    uint64_t value = 0;
    assert_true(storeproof_constant(operands[1], &value) && value == *(uint64_t *)addend);
    assert_false(storeproof_constant(operands[0], &value));
    storeproof_replace_uses(function, load, storeproof_insert(load, "add", 0, operands, 2));
    assert_true(storeproof_remove(load));
}

// After each replacement, the pass makes a use that the next one must find.
static void forward_by_turns(storeproof_function *function, void *context) {
    (void)context;
    storeproof_op *load = find(function, "load"), *ret = find(function, "ret");
    storeproof_op *stored = storeproof_operand(find(function, "store"), 1);
    storeproof_op *one = storeproof_insert_constant(load, 32, 1);
    storeproof_replace_uses(function, load, one);
    assert_ptr_equal(storeproof_operand(ret, 0), one);
    storeproof_op *both = storeproof_insert(ret, "or", 0, (storeproof_op *[]){one, load}, 2);
    assert_true(storeproof_set_operand(ret, 0, both));
    storeproof_replace_uses(function, one, load);
    assert_ptr_equal(storeproof_operand(ret, 0), both);
    storeproof_replace_uses(function, load, load);
    storeproof_replace_uses(function, load, stored);
    assert_true(storeproof_operand(both, 0) == stored && storeproof_operand(both, 1) == stored);
    storeproof_replace_uses(function, both, stored);
    assert_ptr_equal(storeproof_operand(ret, 0), stored);
    assert_true(storeproof_remove(load));
}

static void remove_first(storeproof_function *function, void *name) {
    if (find(function, name))
        storeproof_remove(find(function, name));
}

static void double_alignment(storeproof_function *function, void *name) {
    storeproof_op *op = find(function, name);
    storeproof_set_alignment(op, 2 * storeproof_alignment(op));
}

static void try_bad_edits(storeproof_function *function, void *context) {
    (void)context;
    storeproof_op *load = find(function, "load"), *pointer = storeproof_operand(load, 0);
    assert_false(storeproof_remove(pointer) || storeproof_remove(find(function, "ret")));
    assert_false(storeproof_set_operand(load, 1, pointer));
    assert_null(storeproof_insert(load, "call", 0, &pointer, 1));
    assert_null(storeproof_insert(load, "store", 0, &pointer, 1));
    assert_null(storeproof_insert_constant(pointer, 8, 0));
    assert_int_equal(storeproof_successor(function, 0, 0), UINT32_MAX);
}

static void expect(storeproof_pass pass, storeproof_verdict verdict, const char *reason) {
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_module *module = parse(reload);
    storeproof_result *result = storeproof_check_pass(checker, pass, module, "f", NULL);
    storeproof_module_free(module);
    storeproof_checker_free(checker);
    assert_string_equal(storeproof_verdict_name(result->verdict), storeproof_verdict_name(verdict));
    assert_non_null(strstr(result->reason, reason));
    assert_int_equal(result->changed, pass.run != try_bad_edits);
    assert_int_equal(result->counterexample_json != NULL, verdict == STOREPROOF_REFUTED);
    storeproof_result_free(result);
}

static void edits_are_judged(void **state) {
    (void)state;
    expect((storeproof_pass){forward, &(uint64_t){0}}, STOREPROOF_PROVED, "");
    expect((storeproof_pass){forward, &(uint64_t){1}}, STOREPROOF_REFUTED, "the result is");
    expect((storeproof_pass){forward_by_turns, NULL}, STOREPROOF_PROVED, "");
    expect((storeproof_pass){double_alignment, "load"}, STOREPROOF_PROVED, "");
    expect((storeproof_pass){double_alignment, "store"}, STOREPROOF_REFUTED, "align");
    expect((storeproof_pass){remove_first, "load"}, STOREPROOF_INVALID, "not in the function");
    expect((storeproof_pass){try_bad_edits, NULL}, STOREPROOF_PROVED, "");
}

static void errors_name_their_cause(void **state) {
    (void)state;
    storeproof_error error;
    assert_null(storeproof_parse("bad.ssa", "ssa 1\nnonsense", 14, &error));
    assert_true(!strcmp(error.file, "bad.ssa") && error.line == 2);
    assert_null(storeproof_parse("empty", NULL, 0, &error));
    assert_string_equal(error.cause, "the file is empty");
    assert_null(storeproof_read("absent.ll", NULL));
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_module *one = parse(reload), *other = parse("ssa 1\nfunc @f() {\n  ret\n}\n");
    assert_null(storeproof_check(checker, one, one, "g", &error));
    assert_string_equal(error.cause, "there is no function @g");
    assert_null(storeproof_check(checker, one, other, "f", NULL));
    assert_null(storeproof_print_llvm(one, 3, NULL));
    storeproof_module_free(one);
    storeproof_module_free(other);
    storeproof_checker_free(checker);
}

static void a_finding_is_small_and_fails_again(void **state) {
    (void)state;
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_fuzz_options options = {.seed = 3, .programs = 200};
    storeproof_result *finding =
        storeproof_fuzz(checker, (storeproof_pass){remove_first, "store"}, &options).finding;
    assert_true(finding && finding->verdict == STOREPROOF_REFUTED);
    assert_in_range(strlen(finding->before), 1, 250);
    storeproof_module *before = parse(finding->before), *after = parse(finding->after);
    storeproof_result *again = storeproof_check(checker, before, after, "f", NULL);
    assert_int_equal(again->verdict, STOREPROOF_REFUTED);
    storeproof_result_free(again);
    storeproof_result_free(finding);
    storeproof_module_free(before);
    storeproof_module_free(after);
    storeproof_checker_free(checker);
}

static void an_idle_pass_changes_nothing(void **state) {
    (void)state;
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_fuzz_options options = {.seed = 3, .programs = 20};
    storeproof_fuzz_result totals =
        storeproof_fuzz(checker, (storeproof_pass){remove_first, "no such op"}, &options);
    assert_true(totals.programs == 20 && !totals.changed && !totals.finding);
    storeproof_checker_free(checker);
}

static void a_pass_that_is_not_run_is_not_proved(void **state) {
    (void)state;
    storeproof_module *module = parse("ssa 1\nfunc @f() unsupported=\"odd types\" {\n  ret\n}\n");
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_result *result = storeproof_check_pass(
        checker, (storeproof_pass){remove_first, "no such op"}, module, "f", NULL);
    assert_int_equal(result->verdict, STOREPROOF_UNKNOWN);
    assert_non_null(strstr(result->reason, "odd types"));
    storeproof_result_free(result);
    storeproof_checker_free(checker);
    storeproof_module_free(module);
}

// The released values and layouts, which compiled programs rely on.
_Static_assert(STOREPROOF_PROVED == 0 && STOREPROOF_REFUTED == 1 && STOREPROOF_BOUNDED == 2 &&
                   STOREPROOF_UNKNOWN == 3 && STOREPROOF_INVALID == 4,
               "verdicts");
_Static_assert(sizeof(void *) != 8 ||
                   (sizeof(storeproof_fuzz_options) == 32 && sizeof(storeproof_fuzz_result) == 48 &&
                    offsetof(storeproof_result, after) == 48),
               "layouts");

static void expect_harm(storeproof_result *result, const char *harm, const char *looseness) {
    assert_non_null(result);
    assert_string_equal(storeproof_harm_name(result->harm), harm);
    assert_string_equal(result->looseness ? result->looseness : "", looseness);
    assert_int_equal(result->otherwise, *looseness != 0);
    storeproof_result_free(result);
}

static void results_have_their_harm(void **state) {
    (void)state;
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_module *module = parse(reload);
    const storeproof_pass passes[] = {
        {forward, &(uint64_t){0}}, {forward, &(uint64_t){1}}, {double_alignment, "store"}};
    const char *const harms[] = {"none", "value", "undefined"};
    for (size_t i = 0; i < 3; i++)
        expect_harm(storeproof_check_pass(checker, passes[i], module, "f", NULL), harms[i], "");
    storeproof_module_free(module);
    storeproof_checker_free(checker);
}

static void a_looseness_is_tolerated_only_where_it_is_granted(void **state) {
    (void)state;
    static const char copy[] = "define void @f(ptr %p) {\n  %a = alloca i32\n"
                               "  %v = load i32, ptr %a\n  store i32 %v, ptr %p\n  ret void\n}\n";
    static const char idle[] = "define void @f(ptr %p) {\n  ret void\n}\n";
    storeproof_module *before = storeproof_parse("a.ll", copy, strlen(copy), NULL);
    if (!before)
        skip(); // built without LLVM
    storeproof_module *after = parse(idle);
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_pass pass = {remove_first, "store"};
    const char *looseness = "uninitialised-to-poison";
    assert_false(storeproof_checker_tolerate(checker, "misspelt"));
    assert_true(storeproof_checker_tolerate(checker, "nan-bits"));
    expect_harm(storeproof_check_pass(checker, pass, before, "f", NULL), "undefined", "");
    expect_harm(storeproof_check(checker, before, after, "f", NULL), "tolerated", looseness);
    assert_true(storeproof_checker_tolerate(checker, "llvm"));
    expect_harm(storeproof_check_pass(checker, pass, before, "f", NULL), "tolerated", looseness);
    storeproof_module_free(before);
    storeproof_module_free(after);
    storeproof_checker_free(checker);
}

static void overalign_store(storeproof_function *function, void *context) {
    (void)context;
    if (find(function, "store"))
        storeproof_set_alignment(find(function, "store"), 64);
}

static void fuzzing_stops_only_at_the_harms_that_fail(void **state) {
    (void)state;
    storeproof_checker *checker = storeproof_checker_new(0);
    storeproof_fuzz_options options = {.seed = 3, .programs = 30};
    storeproof_pass pass = {overalign_store, NULL};
    expect_harm(storeproof_fuzz(checker, pass, &options).finding, "undefined", "");
    storeproof_checker_fail_on(checker, STOREPROOF_HARM_VALUE | STOREPROOF_HARM_RACE);
    storeproof_fuzz_result totals = storeproof_fuzz(checker, pass, &options);
    assert_true(totals.programs == 30 && totals.changed && !totals.proved && !totals.finding);
    pass = (storeproof_pass){remove_first, "store"};
    expect_harm(storeproof_fuzz(checker, pass, &options).finding, "value", "");
    storeproof_checker_free(checker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_are_judged),
        cmocka_unit_test(errors_name_their_cause),
        cmocka_unit_test(a_finding_is_small_and_fails_again),
        cmocka_unit_test(an_idle_pass_changes_nothing),
        cmocka_unit_test(a_pass_that_is_not_run_is_not_proved),
        cmocka_unit_test(results_have_their_harm),
        cmocka_unit_test(a_looseness_is_tolerated_only_where_it_is_granted),
        cmocka_unit_test(fuzzing_stops_only_at_the_harms_that_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
