// An excerpt has all that its function refers to, and nothing else.
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/excerpt.h"

static void assert_excerpt(const char *module, bool with_callees, const char *expected,
                           bool is_closed) {
    sp_arena arena = {0};
    sp_llvm_excerpt excerpt =
        sp_llvm_excerpt_of(sp_llvm_outline_of(&arena, module), "f", "f", with_callees);
    assert_non_null(excerpt.text);
    assert_string_equal(excerpt.text, expected);
    assert_int_equal(excerpt.is_closed, is_closed);
    free(excerpt.text);
    sp_arena_free(&arena);
}

#define CALLER "define void @f() {\n  call void @g(i8 0)\n  ret void\n}\n"
#define CALLEE                                                                                     \
    "define internal void @g(i8 %x) #1 comdat personality ptr @p !dbg !3 {\n  ret void\n}\n"
#define NEEDS "$g = comdat any\ndeclare i32 @p(...)\n!3 = !{}\n"
#define GROUP "attributes #1 = { \"a;}\" }\n"

static void callees_are_declared_or_kept(void **state) {
    (void)state;
    static const char module[] = CALLER CALLEE NEEDS GROUP "attributes #2 = { cold }\n";
    assert_excerpt(module, false, CALLER "declare void @g(i8 %x) #1\n" GROUP, false);
    assert_excerpt(module, true, CALLER CALLEE NEEDS GROUP, false);
}

static void comments_and_strings_refer_to_nothing(void **state) {
    (void)state;
#define KEPT                                                                                       \
    "target triple = \"x\"\n@s = private constant [3 x i8]\n  c\"@u{\"\n"                          \
    "define ptr @\"\\66\"() { ; @u {\n  ret ptr @s\n}\n"
    assert_excerpt("; define void @f() {\n@u = global i8 0\n" KEPT, false, KEPT, true);
}

static void an_alias_keeps_its_function_whole(void **state) {
    (void)state;
    static const char module[] =
        "@g = alias void (i8), ptr @h\n" CALLER "define void @h(i8) {\n  ret void\n}\n";
    assert_excerpt(module, false, module, true);
}

static void a_compile_unit_loses_its_lists(void **state) {
    (void)state;
#define START                                                                                      \
    "define void @f() {\n  ret void\n}\n!llvm.dbg.cu = !{!0}\n!0 = distinct !DICompileUnit("
    assert_excerpt(START "file: !1, globals: !2, x: 1)\n!1 = !{}\n!2 = !{}\n", false,
                   START "file: !1, x: 1)\n!1 = !{}\n", true);
}

static void every_prefix_of_a_module_is_harmless(void **state) {
    (void)state;
    static const char module[] = CALLER CALLEE NEEDS GROUP;
    for (size_t length = 0; length < sizeof module; length++) {
        sp_arena arena = {0};
        char *text = strndup(module, length);
        sp_llvm_excerpt excerpt =
            sp_llvm_excerpt_of(sp_llvm_outline_of(&arena, text), "f", "h", false);
        assert_int_equal(excerpt.text != NULL, length >= strlen("define void @f"));
        free(excerpt.text);
        free(text);
        sp_arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callees_are_declared_or_kept),
        cmocka_unit_test(comments_and_strings_refer_to_nothing),
        cmocka_unit_test(an_alias_keeps_its_function_whole),
        cmocka_unit_test(a_compile_unit_loses_its_lists),
        cmocka_unit_test(every_prefix_of_a_module_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
