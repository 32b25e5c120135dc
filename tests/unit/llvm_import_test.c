// Reading and importing LLVM's IR. What the imported ops mean is tested by tests/cases.
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/llvm.h"
#include "bridge/llvm/pipeline.h"

static sp_llvm *try_read(const char *text, sp_error *error) {
    if (!sp_llvm_version())
        skip();
    return sp_llvm_read("in.ll", text, strlen(text), error);
}

static sp_llvm *read_or_fail(const char *text) {
    sp_error error;
    sp_llvm *llvm = try_read(text, &error);
    if (!llvm)
        fail_msg("line %u: %s", error.line, error.cause);
    return llvm;
}

static sp_module *import_with(const char *text, const sp_llvm_import_options *options) {
    sp_llvm *llvm = read_or_fail(text);
    sp_module *module = sp_llvm_import(llvm, options);
    sp_llvm_free(llvm);
    return module;
}

static sp_module *import(const char *text) {
    return import_with(text, NULL);
}

// The first op of that kind in the function `f`.
static const sp_value *first(const sp_module *module, sp_op op) {
    SP_EACH_BLOCK(block, func_or_fail(module, "f")) {
        SP_EACH_VALUE(value, block) {
            if (value->op == op)
                return value;
        }
    }
    fail_msg("no %s", sp_ops[op].name);
    abort();
}

static void faults_have_a_line_and_a_cause(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } faults[] = {
        {"define void @f() {\n  stir i8 0\n}", 2, "expected instruction"},
        {"define i8 @f() {\n\n  ret i16 0\n}", 3, "result type"},
        {"define i8 @f() {\n  %a = add i8 %b, 1\n  %b = add i8 %a, 1\n  ret i8 %a\n}", 3,
         "dominate"},
        // With this flag, LLVM's reader would by default end the process.
        {"define i8 @f() {\n  %a = add i8 %a, 1\n  ret i8 %a\n}\n!llvm.module.flags = !{!0}\n"
         "!0 = !{i32 2, !\"Debug Info Version\", i32 3}",
         2, "PHI"},
        {"BC\xC0\xDE\x01\x02\x03\x04", 0, ""},
    };
    for (size_t i = 0; i < SP_COUNT_OF(faults); i++) {
        sp_error error;
        assert_null(try_read(faults[i].text, &error));
        assert_string_equal(error.file, "in.ll");
        assert_int_equal(error.line, faults[i].line);
        assert_contains(error.cause, faults[i].cause);
    }
}

static void passes_change_only_their_own_clone(void **state) {
    (void)state;
    sp_llvm *before = read_or_fail("define void @f(ptr %p) {\n store i8 1, ptr %p\n"
                                   " store i8 2, ptr %p\n ret void\n}");
    sp_llvm *after = sp_llvm_clone(before);
    sp_error error;
    assert_int_equal(sp_llvm_run(after, "no-such-pass", &error), SP_LLVM_BAD_PIPELINE);
    assert_contains(error.cause, "no-such-pass");
    assert_int_equal(sp_llvm_run(after, "dse", &error), SP_LLVM_RAN);
    sp_module *old = sp_llvm_import(before, NULL);
    sp_llvm_free(before);
    sp_module *new = sp_llvm_import(after, NULL);
    sp_llvm_free(after);
    assert_int_equal(count_ops(old->funcs.at[0], SP_OP_STORE), 2);
    assert_int_equal(count_ops(new->funcs.at[0], SP_OP_STORE), 1);
    sp_module_free(old);
    sp_module_free(new);
}

static void positions_are_lines_of_the_text(void **state) {
    (void)state;
    sp_module *module = import("define void @g() {\n ret void\n}\n"
                               "define void @f(ptr %p, i8 %x) {\n"
                               "  switch i8 %x, label %out [\n    i8 0, label %in\n  ]\n"
                               "; a comment\n"
                               "out: ret void\n"
                               "in:\n  store i8 1, ptr %p\n  br label %out\n}");
    assert_int_equal(func_or_fail(module, "f")->position.line, 4);
    assert_int_equal(first(module, SP_OP_RETURN)->position.line, 9);
    assert_int_equal(first(module, SP_OP_STORE)->position.line, 11);
    assert_string_equal(first(module, SP_OP_STORE)->position.file, "in.ll");
    sp_module_free(module);
}

static void positions_prefer_debug_locations(void **state) {
    (void)state;
    sp_module *module =
        import("define void @f() !dbg !2 {\n ret void, !dbg !3\n}\n!llvm.dbg.cu = !{!0}\n"
               "!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)\n"
               "!1 = !DIFile(filename: \"a.c\", directory: \"\")\n"
               "!2 = distinct !DISubprogram(name: \"f\", file: !1, line: 40, spFlags: "
               "DISPFlagDefinition, unit: !0)\n"
               "!3 = !DILocation(line: 42, scope: !2)");
    assert_string_equal(first(module, SP_OP_RETURN)->position.file, "a.c");
    assert_int_equal(first(module, SP_OP_RETURN)->position.line, 42);
    assert_null(first(module, SP_OP_RETURN)->unmodelled);
    sp_module_free(module);
}

static void call_site_and_declaration_are_merged(void **state) {
    (void)state;
    sp_module *module = import("declare void @g(ptr initializes((-4, 2)) align 4, i8 range(i8 -2, "
                               "10)) memory(argmem: readwrite)\n"
                               "define void @f(ptr %p, i8 %x) {\n"
                               " call void @g(ptr initializes((2, 3), (8, 9)) align 2 %p, i8 "
                               "range(i8 5, 20) %x) memory(write)\n"
                               " ret void\n}");
    const sp_value *call = first(module, SP_OP_CALL);
    assert_int_equal(call->effects->flags, (SP_FN_NO_READ | SP_FN_NO_WRITE) & ~SP_FN_NO_WRITE_ARG);
    const sp_attrs *pointer = &call->arg_attrs[1], *number = &call->arg_attrs[2];
    assert_int_equal(pointer->align, 4);
    assert_int_equal(pointer->initializes_count, 2);
    assert_memory_equal(pointer->initializes, ((sp_byte_range[]){{-4, 3}, {8, 9}}),
                        2 * sizeof(sp_byte_range));
    assert_int_equal(number->range_count, 1);
    assert_true(number->ranges[0].low == 5 && number->ranges[0].high == 10);
    sp_module_free(module);
}

static void library_names_count_only_where_they_may(void **state) {
    (void)state;
    static const struct {
        const char *declaration, *site, *caller;
        sp_heap_role role;
    } cases[] = {
        {"declare ptr @malloc(i64)", "", "", SP_HEAP_ALLOC},
        {"declare ptr @malloc(i64) nobuiltin", "", "", SP_HEAP_NONE},
        {"declare ptr @malloc(i64) nobuiltin", "builtin", "", SP_HEAP_ALLOC},
        {"declare ptr @malloc(i64)", "nobuiltin", "", SP_HEAP_NONE},
        {"declare ptr @malloc(i64)", "", "\"no-builtin-malloc\"", SP_HEAP_NONE},
        {"declare ptr @malloc(i64)", "", "\"no-builtins\"", SP_HEAP_NONE},
        {"declare ptr @malloc(ptr)", "", "", SP_HEAP_NONE},
        {"define internal ptr @malloc(i64) {\n ret ptr null\n}", "", "", SP_HEAP_NONE},
    };
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        char text[256];
        (void)snprintf(
            text, sizeof text,
            "%s\ndefine ptr @f() %s {\n %%p = call ptr @malloc(i64 1) %s\n ret ptr %%p\n}",
            cases[i].declaration, cases[i].caller, cases[i].site);
        sp_module *module = import(text);
        assert_int_equal(sp_call_effects(first(module, SP_OP_CALL))->heap, cases[i].role);
        sp_module_free(module);
    }
}

static void constants_are_laid_out(void **state) {
    (void)state;
    sp_module *module =
        import("target datalayout = \"E-p:32:32\"\n@g = global [4 x i16] zeroinitializer\n"
               "@c = constant { i8, [2 x i16], ptr, i8 } { i8 1, [2 x i16] [i16 515, i16 -2],"
               " ptr getelementptr (i16, ptr @g, i32 3), i8 poison }\n"
               "define ptr @f() {\n ret ptr @c\n}");
    const sp_global *global = sp_module_global(module, "c");
    const sp_contents *contents = global->contents;
    assert_int_equal(global->size, 16);
    assert_memory_equal(contents->data, "\1\0\2\3\xFF\xFE", 6);
    assert_memory_equal(contents->undef, "\0\xFF\0\0\0\0\xFF\xFF\0\0\0\0\0\xFF\xFF\xFF", 16);
    assert_int_equal(contents->poison[12], 0xFF);
    assert_int_equal(contents->relocation_count, 1);
    assert_int_equal(contents->relocations[0].offset, 8);
    assert_int_equal(contents->relocations[0].addend, 6);
    assert_string_equal(contents->relocations[0].target->name, "g");
    sp_module_free(module);
}

static void wide_numbers_keep_all_their_bits(void **state) {
    (void)state;
    sp_module *module = import("define i130 @f() {\n ret i130 -18446744073709551616\n}");
    assert_memory_equal(first(module, SP_OP_CONST)->words, ((uint64_t[]){0, UINT64_MAX, 3}), 24);
    sp_module_free(module);
}

static void nothing_is_skipped_in_silence(void **state) {
    (void)state;
    static const struct {
        const char *line, *mention;
    } cases[] = {
        {"load i8, ptr %p, !invariant.load !{}", "!invariant.load"},
        {"load i8, ptr %p, !nosanitize !{}, !my.own !{i8 7}, !other.one !{}",
         "!my.own {i8 7} !other.one"},
        {"load atomic i8, ptr %p syncscope(\"agent\") acquire, align 1", "agent"},
        {"call void @g() returns_twice", "returns_twice"},
        {"call void @g() \"my-own\"=\"yes\"", "my-own"},
        {"call void @g() [\"deopt\"()]", "deopt"},
        {"call void @g(float nofpclass(nan) %x)", "nofpclass(nan)"},
        {"call fastcc void @g()", "does not match"},
        {"call void asm \"nop\", \"\"()", "inline assembly"},
        {"call void @llvm.va_end(ptr %p)", "unmodelled"},
        {"call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false) memory(none)", "call-site"},
        {"call void @llvm.assume(i1 true) [\"separate_storage\"(ptr %p, ptr %p)]",
         "separate_storage"},
        {"call nofpclass(inf) float @llvm.sqrt.f32(float %x)", "nofpclass(inf)"},
        {"call noundef i8 @llvm.abs.i8(i8 poison, i1 false)", "assume"},
        {"fadd nnan float %x, %x", "fadd nnan float"},
        {"select ninf i1 true, float %x, float %x", "ninf"},
        {"load <vscale x 1 x i8>, ptr %p", "vscale"},
        {"%s = call ptr @llvm.stacksave.p0()\n alloca i8\n call void @llvm.stackrestore.p0(ptr %s)",
         "may or may not free"},
    };
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        char text[256];
        (void)snprintf(text, sizeof text,
                       "declare void @g()\ndefine void @f(ptr %%p, float %%x) {\n %s\n ret void\n}",
                       cases[i].line);
        sp_module *module = import(text);
        char *printed = func_text(module->funcs.at[0]);
        assert_contains(printed, cases[i].mention);
        free(printed);
        sp_module_free(module);
    }
}

static uint64_t hash_of(const char *before, const char *attributes) {
    char text[512];
    (void)snprintf(text, sizeof text,
                   "%s\ndeclare void @g() %s\ndefine void @f() {\n"
                   " call void @g() nounwind [\"deopt\"()], !a !{i8 1}\n ret void\n}",
                   before, attributes);
    sp_module *module = import(text);
    const sp_func *func = func_or_fail(module, "f");
    assert_non_null(func->unsupported);
    uint64_t hash = func->source_hash[0];
    sp_module_free(module);
    return hash;
}

static void a_hash_covers_just_what_its_function_refers_to(void **state) {
    (void)state;
    uint64_t plain = hash_of("", "nofree");
    assert_true(plain == hash_of("define void @h() cold {\n ret void, !b !{}\n}", "nofree"));
    assert_true(plain != hash_of("", "nosync"));
}

static void a_global_too_large_for_memory_has_no_known_size(void **state) {
    (void)state;
    sp_module *module = import("target datalayout = \"p:16:16\"\n"
                               "@fits = global [32767 x i8] zeroinitializer\n"
                               "@huge = global [32768 x i8] zeroinitializer\n"
                               "define void @f() {\n store ptr @fits, ptr @huge\n ret void\n}");
    assert_int_equal(sp_module_global(module, "fits")->size, 32767);
    assert_int_equal(sp_module_global(module, "huge")->size, 0);
    assert_true(sp_module_global(module, "huge")->flags & SP_GLOBAL_UNCERTAIN);
    sp_module_free(module);
}

static void bodies_matter_only_when_a_pass_may_have_used_them(void **state) {
    (void)state;
    for (int used = 0; used < 2; used++) {
        sp_module *module = import_with(
            "define void @g() {\n ret void\n}\ndefine void @f() {\n call void @g()\n ret void\n}",
            &(sp_llvm_import_options){.bodies_used = used, .function = "f"});
        assert_int_equal(module->funcs.count, 1);
        assert_int_equal(first(module, SP_OP_CALL)->unmodelled != NULL, used);
        sp_module_free(module);
    }
}

static void a_struct_copy_has_a_tag_for_each_field(void **state) {
    (void)state;
    sp_module *module = import(
        "define void @f(ptr %p, ptr %q) {\n"
        " call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 16, i1 false), !tbaa.struct !0\n"
        " ret void\n}\n!0 = !{i64 0, i64 4, !{!2, !2, i64 0}, i64 8, i64 8, !{!3, !3, i64 0}}\n"
        "!1 = !{!\"root\"}\n!2 = !{!\"int\", !1}\n!3 = !{!\"long\", !1}");
    const sp_tags *tags = first(module, SP_OP_MEMCPY)->tags;
    assert_int_equal(tags->field_count, 2);
    assert_int_equal(tags->fields[0].size, 4);
    assert_int_equal(tags->fields[1].start, 8);
    assert_string_equal(tags->fields[1].access->name, "long");
    sp_module_free(module);
}

static void optnone_and_versioned_scopes_are_noted(void **state) {
    (void)state;
    sp_module *module = import("define void @f(ptr %p) noinline optnone {\n"
                               " store i8 0, ptr %p, !alias.scope !{!0, !2}\n ret void\n}\n"
                               "define void @g() {\n ret void\n}\n"
                               "!0 = distinct !{!0, !1}\n!1 = distinct !{!1, !\"LVerDomain\"}\n"
                               "!2 = distinct !{!2, !3}\n!3 = distinct !{!3, !\"inlined\"}");
    const sp_scope *scopes = first(module, SP_OP_STORE)->tags->scopes;
    assert_true(scopes[0].domain & SP_VERSIONED_DOMAIN);
    assert_false(scopes[1].domain & SP_VERSIONED_DOMAIN);
    assert_true(func_or_fail(module, "f")->optnone);
    assert_false(func_or_fail(module, "g")->optnone);
    sp_module_free(module);
}

static void only_instcombine_loses_its_self_check(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"function(instcombine),instcombine<>",
         "function(instcombine<no-verify-fixpoint>),instcombine<no-verify-fixpoint>"},
        {"instcombine<max-iterations=2>,dse",
         "instcombine<no-verify-fixpoint;max-iterations=2>,dse"},
        {"aggressive-instcombine,instcombine-2", "aggressive-instcombine,instcombine-2"},
        {"instcombine<verify-fixpoint>", "instcombine<verify-fixpoint>"},
    };
    sp_arena arena = {0};
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        assert_string_equal(sp_llvm_pipeline_to_run(&arena, cases[i][0], 18), cases[i][1]);
        assert_string_equal(sp_llvm_pipeline_to_run(&arena, cases[i][0], 17), cases[i][0]);
    }
    sp_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_have_a_line_and_a_cause),
        cmocka_unit_test(passes_change_only_their_own_clone),
        cmocka_unit_test(positions_are_lines_of_the_text),
        cmocka_unit_test(positions_prefer_debug_locations),
        cmocka_unit_test(call_site_and_declaration_are_merged),
        cmocka_unit_test(library_names_count_only_where_they_may),
        cmocka_unit_test(constants_are_laid_out),
        cmocka_unit_test(wide_numbers_keep_all_their_bits),
        cmocka_unit_test(nothing_is_skipped_in_silence),
        cmocka_unit_test(a_hash_covers_just_what_its_function_refers_to),
        cmocka_unit_test(a_global_too_large_for_memory_has_no_known_size),
        cmocka_unit_test(bodies_matter_only_when_a_pass_may_have_used_them),
        cmocka_unit_test(a_struct_copy_has_a_tag_for_each_field),
        cmocka_unit_test(optnone_and_versioned_scopes_are_noted),
        cmocka_unit_test(only_instcombine_loses_its_self_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
