// The exporter and the pipeline splitter.
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/llvm.h"
#include "bridge/llvm/pipeline.h"
#include "fuzz/generate/generate.h"

// The caller frees the text, which is empty after a failure.
static char *exported(const sp_module *module, uint32_t version, sp_error *error) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool written = sp_llvm_export(out, module, version, error);
    assert_int_equal(fclose(out), 0);
    assert_true(written == (size != 0));
    return text;
}

// One `scope` may come back as several.
static const sp_value *next_effect(const sp_value *value) {
    while (value &&
           (!sp_has_trait(value, SP_TAKES_MEMORY | SP_ENDS_BLOCK) || value->op == SP_OP_SCOPE))
        value = value->next;
    return value;
}

static void assert_same_promises(const sp_attrs *ours, const sp_attrs *read) {
    sp_attrs implied = *ours;
    if (implied.dereferenceable || implied.dereferenceable_or_null)
        implied.flags |= SP_ATTR_NOUNDEF;
    if (implied.flags & SP_ATTR_DEAD_ON_RETURN)
        implied.flags |= SP_ATTR_DEAD_ON_UNWIND;
    assert_true(sp_attrs_imply(&implied, read));
    assert_true(sp_attrs_imply(read, ours));
}

static void assert_same_effect(const sp_value *ours, const sp_value *read) {
    assert_int_equal(ours->op, read->op);
    assert_int_equal(ours->flags, read->flags);
    assert_int_equal(ours->ordering, read->ordering);
    assert_true(sp_type_equal(ours->type, read->type));
    assert_int_equal(!ours->tags, !read->tags);
    assert_null(read->unmodelled);
    if (ours->op != SP_OP_CALL) {
        assert_int_equal(ours->align | 1, read->align | 1);
        assert_int_equal(ours->source_align | 1, read->source_align | 1);
        return;
    }
    assert_true(sp_effects_imply(sp_call_effects(read), sp_call_effects(ours)));
    if (sp_call_effects(ours)->flags & SP_FN_LIBRARY)
        return;
    assert_true(sp_effects_imply(sp_call_effects(ours), sp_call_effects(read)));
    for (uint32_t i = 0; i < ours->arg_count; i++)
        assert_same_promises(sp_arg_attrs(ours, i), sp_arg_attrs(read, i));
}

static void assert_same_effects(const sp_func *ours, const sp_func *read) {
    for (uint32_t i = 0; i < ours->params.count; i++)
        assert_same_promises(sp_result_attrs(ours->params.at[i]),
                             sp_result_attrs(read->params.at[i]));
    if (ours->blocks.count != read->blocks.count) // some could not be reached
        return;
    for (uint32_t i = 0; i < ours->blocks.count; i++) {
        const sp_value *mine = ours->blocks.at[i]->first, *theirs = read->blocks.at[i]->first;
        for (; (mine = next_effect(mine)); mine = mine->next, theirs = theirs->next) {
            theirs = next_effect(theirs);
            assert_same_effect(mine, theirs);
        }
    }
}

static void generated_programs_come_back(void **state) {
    (void)state;
    if (!sp_llvm_version())
        skip();
    for (uint32_t seed = 0; seed < 700; seed++) {
        uint32_t versions = SP_LLVM_NEWEST - SP_LLVM_OLDEST + 1;
        sp_gen_settings settings = {.llvm_version = SP_LLVM_OLDEST + seed % versions};
        sp_choices choices = sp_choices_of_seed(seed, 0);
        sp_module *module = sp_generate(&settings, &choices, NULL);
        sp_error error;
        char *text = exported(module, settings.llvm_version, &error);
        sp_llvm *llvm = *text ? sp_llvm_read("f.ll", text, strlen(text), &error) : NULL;
        if (!llvm)
            fail_msg("seed %u, line %u: %s\n%s", seed, error.line, error.cause, text);
        sp_module *read = sp_llvm_import(llvm, NULL);
        assert_null(read->funcs.at[0]->unsupported);
        if (settings.llvm_version == SP_LLVM_NEWEST)
            assert_same_effects(module->funcs.at[0], read->funcs.at[0]);
        sp_module_free(read);
        sp_llvm_free(llvm);
        free(text);
        sp_module_free(module);
    }
}

static void old_versions_get_old_spellings(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("func @f(%p: ptr [nocapture writable]) {\nentry:\n"
                                      "  %q: ptr = ptradd %p, 8 nuw\n  store %q, i8 1\n  ret\n}\n");
    sp_error error;
    char *old = exported(module, 16, &error), *new = exported(module, 22, &error);
    assert_contains(old, "(ptr nocapture %p)");
    assert_contains(old, "getelementptr i8, ptr %p, i64 8");
    assert_contains(new, "(ptr writable captures(none) %p)");
    assert_contains(new, "getelementptr nuw i8, ptr %p, i64 8");
    free(old);
    free(new);
    sp_module_free(module);
}

static void what_llvm_lacks_is_refused(void **state) {
    (void)state;
    sp_module *module =
        parse_or_fail("func @f(%p: ptr) {\nentry:\n  %q: ptr = nilcheck %p\n  ret\n}\n");
    sp_error error;
    char *text = exported(module, 22, &error);
    assert_string_equal(text, "");
    assert_int_equal(error.line, value_or_fail(module->funcs.at[0], "q")->position.line);
    assert_contains(error.cause, "nilcheck");
    free(text);
    sp_module_free(module);
}

static void pipelines_split_into_passes(void **state) {
    (void)state;
    static const sp_llvm_pass expected[] = {
        {"dse", "dse", false, NULL},
        {"sroa", "function<eager-inv>(sroa<modify-cfg>)", false, NULL},
        {"licm", "function<eager-inv>(loop-mssa(licm<allowspeculation>))", false, NULL},
        {"default", "default<O2>", true, "<pipeline>"},
        {"repeat", "repeat<2>(gvn,dse)", true, NULL},
        {"gvn", "require<globals-aa>,function(gvn)", true, "all"},
    };
    sp_arena arena = {0};
    sp_llvm_pipeline pipeline = {0};
    sp_error error;
    assert_true(sp_llvm_split_pipeline(
        &arena,
        "dse,function<eager-inv>(sroa<modify-cfg>,loop-mssa(licm<allowspeculation>)),"
        "default<O2>,repeat<2>(gvn,dse),require<globals-aa>,function(gvn)",
        &pipeline, &error));
    assert_int_equal(pipeline.count, SP_COUNT_OF(expected));
    for (uint32_t i = 0; i < pipeline.count; i++) {
        assert_string_equal(pipeline.at[i].name, expected[i].name);
        assert_string_equal(pipeline.at[i].text, expected[i].text);
        assert_int_equal(pipeline.at[i].sees_callees, expected[i].sees_callees);
        assert_true(sp_text_equal(pipeline.at[i].watched, expected[i].watched));
    }
    sp_arena_free(&arena);
}

static void bad_pipelines_are_refused(void **state) {
    (void)state;
    static const char *const bad[] = {"",     "dse,",    ",dse",      "function(dse",
                                      "dse)", "gvn<pre", "function()"};
    for (size_t i = 0; i < SP_COUNT_OF(bad); i++) {
        sp_arena arena = {0};
        sp_llvm_pipeline pipeline = {0};
        sp_error error;
        assert_false(sp_llvm_split_pipeline(&arena, bad[i], &pipeline, &error));
        assert_contains(error.cause, "is missing at column");
        sp_arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_programs_come_back),
        cmocka_unit_test(old_versions_get_old_spellings),
        cmocka_unit_test(what_llvm_lacks_is_refused),
        cmocka_unit_test(pipelines_split_into_passes),
        cmocka_unit_test(bad_pipelines_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
