// A proof says that tgt may stand for src in any program. So each proved tgt is inlined into a
// random caller and optimized, by an LLVM that believes all of its attributes. The result must do
// what the caller does with src, in the interpreter and as machine code. That holds our reading of
// the LangRef against LLVM's, where the other tests hold it only against our own interpreter's.
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/llvm.h"
#include "tests/support/oracle.h"

static const double PAIRS = 600;
enum { COMPILED_ONE_IN = 4, WRONG_ONE_IN = 3 };

typedef struct tally {
    uint32_t proved, compiled;
} tally;

// NULL where LLVM has no form for it.
static sp_llvm *optimized(const sp_module *module, const char *passes) {
    char *text;
    size_t size;
    sp_error error;
    FILE *out = open_memstream(&text, &size);
    bool exported = sp_llvm_export(out, module, SP_LLVM_NEWEST, &error);
    fclose(out);
    sp_llvm *llvm = exported ? sp_llvm_read("test.ll", text, size, &error) : NULL;
    free(text);
    if (llvm)
        assert_int_equal(sp_llvm_run(llvm, passes, &error), SP_LLVM_RAN);
    return llvm;
}

static sp_module *import_caller(const sp_llvm *llvm) {
    return sp_llvm_import(llvm, &(sp_llvm_import_options){.function = "caller"});
}

static bool returns_natively(const sp_llvm *llvm, uint32_t expected) {
    // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): a fixed command
    FILE *jit = popen("timeout 60 lli-22 2>/dev/null", "w");
    if (!jit)
        return false;
    char *text = sp_llvm_print(llvm);
    fprintf(jit,
            "%s\ndefine i32 @main() {\n%%r = call i32 @caller()\n%%other = icmp ne i32 %%r, %u\n"
            "%%status = zext i1 %%other to i32\nret i32 %%status\n}\n",
            text, expected);
    free(text);
    return pclose(jit) == 0;
}

// What the caller gives to the function that it calls first.
static sp_input input_of(sp_arena *arena, const sp_func *caller) {
    sp_input input = {0};
    uint32_t *object_of = SP_NEW_ARRAY(arena, uint32_t, caller->value_limit);
    const sp_value *op = caller->blocks.at[0]->first;
    for (; op->op != SP_OP_CALL; op = op->next) {
        if (op->op != SP_OP_FILL)
            continue;
        const sp_value *filled = op->args[0];
        sp_input_object object = {.global =
                                      filled->op == SP_OP_GLOBAL ? filled->global->name : NULL,
                                  .size = (uint64_t)sp_const_bits(op->args[2])};
        for (int64_t i = 0; i < (int64_t)object.size; i++)
            SP_PUSH(arena, object.bytes, (sp_piece){{.bits = sp_const_bits(op->args[1])}, i, 1, 0});
        object_of[filled->id] = input.objects.count;
        SP_PUSH(arena, input.objects, object);
    }
    for (uint32_t i = 1; i < op->arg_count; i++) {
        const sp_value *arg = op->args[i];
        uint32_t index = object_of[arg->id];
        while (arg->op == SP_OP_GLOBAL && index < input.objects.count &&
               !sp_text_equal(input.objects.at[index].global, arg->global->name))
            index++;
        SP_PUSH(arena, input.args,
                arg->op == SP_OP_CONST ? (sp_input_lane){.bits = sp_const_bits(arg)}
                                       : (sp_input_lane){.kind = SP_LANE_OBJECT, .index = index});
    }
    return input;
}

static bool is_definite(sp_observed it) {
    return !it.poison && !it.unknown;
}

// Inlining forgets src's promises and settles its undef, so src is first run by itself.
static bool has_one_outcome(oracle *with, const sp_module *module) {
    sp_input input = input_of(&with->arena, func_or_fail(module, "caller"));
    sp_run run = sp_run_func(with->runner, func_or_fail(module, "test"), &input,
                             &(sp_run_options){.cautious = true});
    bool definite = run.end == SP_RUN_RETURNED && is_definite(*run.result);
    for (uint32_t i = 0; definite && i < input.objects.count; i++)
        for (int64_t at = 0; definite && at < (int64_t)input.objects.at[i].size; at++)
            definite = is_definite(sp_final_byte(with->runner, i, at));
    return definite;
}

typedef struct expectation {
    const sp_func *caller; // with src inlined, and no more
    bool is_compiled;      // it surely returns `result`, and calls nothing
    uint32_t result;
} expectation;

// How the optimized caller falls short, or NULL.
static const char *shortfall(oracle *with, const sp_module *module, expectation wanted,
                             tally *count) {
    sp_llvm *llvm = optimized(module, "default<O2>");
    if (!llvm)
        return NULL;
    sp_module *imported = import_caller(llvm);
    imported->loosenesses = SP_LLVM_LOOSENESSES;
    const sp_func *caller = func_or_fail(imported, "caller");
    sp_counterexample *found =
        caller->unsupported
            ? NULL
            : sp_replay(with->runner, wanted.caller, caller, &(sp_input){0}).counterexample;
    const char *why =
        found && found->harm != SP_HARM_TOLERATED ? sp_strdup(&with->arena, found->summary) : NULL;
    if (!why && wanted.is_compiled && !returns_natively(llvm, wanted.result))
        why = "as machine code, the caller has another result";
    count->compiled += !why && wanted.is_compiled;
    sp_counterexample_free(found);
    sp_module_free(imported);
    sp_llvm_free(llvm);
    return why;
}

// How the optimized caller tells tgt from src, or NULL. A fault that it has with src too is LLVM's.
static const char *caller_differs(oracle *with, sp_module *const sides[2], bool may_compile,
                                  tally *count) {
    sp_llvm *inlined = optimized(sides[0], "cgscc(inline)");
    if (!inlined)
        return NULL;
    sp_module *imported = import_caller(inlined);
    expectation wanted = {.caller = func_or_fail(imported, "caller")};
    const char *why = NULL;
    if (!wanted.caller->unsupported) {
        sp_run run = sp_run_func(with->runner, wanted.caller, &(sp_input){0},
                                 &(sp_run_options){.cautious = true});
        wanted.is_compiled = may_compile && !sides[0]->big_endian && run.end == SP_RUN_RETURNED &&
                             is_definite(*run.result);
        wanted.result = wanted.is_compiled ? (uint32_t)run.result->bits : 0;
        why = run.end == SP_RUN_UNDEFINED ? NULL : shortfall(with, sides[1], wanted, count);
        if (why && shortfall(with, sides[0], wanted, count))
            why = NULL;
    }
    sp_module_free(imported);
    sp_llvm_free(inlined);
    return why;
}

static void try_pair(oracle *with, const char *texts[2], sp_module *const sides[2], tally *count) {
    const sp_func *src = func_or_fail(sides[0], "test"), *tgt = func_or_fail(sides[1], "test");
    with->valid++;
    if (!is_proved(with, src, tgt, (sp_proof_options){.no_solver = with->valid % 16})) {
        // Some others go the same way, to show that it can tell.
        if (with->valid % WRONG_ONE_IN == 0)
            with->refuted += caller_differs(with, sides, false, count) != NULL;
        return;
    }
    bool calls_out = count_ops(src, SP_OP_CALL) || count_ops(tgt, SP_OP_CALL);
    count->proved++;
    const char *why = caller_differs(
        with, sides, !calls_out && count->compiled * COMPILED_ONE_IN < count->proved, count);
    if (why)
        report_wrong_proof(with, why, texts[0], texts[1]);
}

static void a_proved_tgt_stands_for_src_in_an_optimized_caller(void **state) {
    oracle *with = *state;
    if (!sp_llvm_available(&(sp_error){0}))
        skip();
    tally count = {0};
    for (uint32_t i = 0; i < PAIRS * with->scale; i++) {
        const char *texts[2];
        draft_pair(with, "$Called", texts);
        sp_error error;
        sp_module *sides[] = {try_parse(texts[0], &error), try_parse(texts[1], &error)};
        const char *caller = strstr(texts[0], "func @caller");
        if (sides[0] && sides[1] && strstr(texts[1], caller) &&
            !strstr(texts[0], "dead_on_return") && has_one_outcome(with, sides[0]))
            try_pair(with, texts, sides, &count);
        sp_module_free(sides[0]);
        sp_module_free(sides[1]);
        sp_arena_free(&with->arena);
    }
    printf("# %u are proved, and %u of those ran as machine code\n", count.proved, count.compiled);
    assert_true(count.proved > PAIRS / 10 && count.compiled && with->refuted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ORACLE_TEST(a_proved_tgt_stands_for_src_in_an_optimized_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
