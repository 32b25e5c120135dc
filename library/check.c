// The library's checks, and their results.
#include <stdlib.h>

#include "core/base/format.h"
#include "core/text/text.h"
#include "fuzz/campaign/counterexample.h"
#include "library/inner.h"

static const double default_timeout = 10;

#define AGREES(verdict) ((unsigned)STOREPROOF_##verdict == (unsigned)SP_##verdict)
_Static_assert(AGREES(PROVED) && AGREES(REFUTED) && AGREES(BOUNDED) && AGREES(UNKNOWN),
               "the two lists of verdicts agree");

// The result lives in its own arena.
typedef struct owned_result {
    storeproof_result result;
    sp_arena arena;
} owned_result;

const char *storeproof_verdict_name(storeproof_verdict verdict) {
    return verdict <= STOREPROOF_UNKNOWN ? sp_verdict_name((sp_verdict)verdict) : "invalid";
}

storeproof_checker *storeproof_checker_new(double timeout) {
    storeproof_checker *checker = malloc(sizeof *checker);
    if (!checker)
        abort();
    *checker = (storeproof_checker){sp_checker_new(),
                                    {.timeout = timeout > 0 ? timeout : default_timeout}};
    return checker;
}

void storeproof_checker_free(storeproof_checker *checker) {
    if (checker)
        sp_checker_free(checker->checker);
    free(checker);
}

static owned_result *new_result(storeproof_verdict verdict, const char *reason) {
    sp_arena arena = {0};
    owned_result *owned = SP_NEW(&arena, owned_result);
    owned->result = (storeproof_result){
        .verdict = verdict, .changed = true, .reason = sp_strdup(&arena, reason)};
    owned->arena = arena;
    return owned;
}

static const char *take_text(owned_result *owned, char *text) {
    const char *kept = sp_strdup(&owned->arena, text);
    free(text);
    return kept;
}

void storeproof_result_free(storeproof_result *result) {
    if (!result)
        return;
    sp_arena arena = ((owned_result *)result)->arena;
    sp_arena_free(&arena);
}

storeproof_result *sp_public_result(sp_result *outcome, const sp_func *before,
                                    const sp_func *after) {
    owned_result *owned = new_result((storeproof_verdict)outcome->verdict, outcome->reason);
    storeproof_result *result = &owned->result;
    result->changed = outcome->changed;
    result->seconds = outcome->seconds;
    if (outcome->counterexample) {
        json_t *json = sp_counterexample_json(outcome->counterexample);
        result->counterexample = take_text(owned, sp_counterexample_text(outcome->counterexample));
        result->counterexample_json = take_text(owned, json_dumps(json, JSON_COMPACT));
        result->before = take_text(owned, sp_func_text_as(before, before->name));
        result->after = take_text(owned, sp_func_text_as(after, before->name));
        json_decref(json);
    }
    sp_result_free(outcome);
    return result;
}

storeproof_result *sp_invalid_result(const sp_func *before, const sp_error *error) {
    owned_result *owned = new_result(STOREPROOF_INVALID, error->cause);
    owned->result.before = take_text(owned, sp_func_text_as(before, before->name));
    return &owned->result;
}

static const sp_func *find(storeproof_module *module, bool bodies_used, const char *name,
                           sp_error *error) {
    const sp_module *ir =
        module->program ? sp_program_module(module->program, bodies_used) : module->ir;
    const sp_func *func = sp_module_func(ir, name);
    if (!func)
        sp_fail(error, ir->file, 0, "there is no function @%s", name);
    return func;
}

storeproof_result *storeproof_check(storeproof_checker *checker, storeproof_module *before,
                                    storeproof_module *after, const char *function,
                                    storeproof_error *error) {
    sp_error fault;
    const sp_func *first = find(before, false, function, &fault);
    const sp_func *second = first ? find(after, false, function, &fault) : NULL;
    if (!second || !sp_comparable(first, second, &fault))
        return sp_give_error(error, &fault);
    sp_result outcome = sp_check(checker->checker, first, second, &checker->options);
    // The optimizer may have used a callee's body, so a counterexample must do without such calls.
    if (outcome.verdict == SP_REFUTED && before->program && before->program->llvm) {
        sp_result_free(&outcome);
        first = find(before, true, function, &fault);
        second = find(after, true, function, &fault);
        outcome = sp_check(checker->checker, first, second, &checker->options);
    }
    return sp_public_result(&outcome, first, second);
}

// The function has no ops to show to a pass, and a proof would say nothing of that pass.
static storeproof_result *not_run(const sp_func *func) {
    owned_result *owned = new_result(STOREPROOF_UNKNOWN, "");
    owned->result.changed = false;
    owned->result.reason =
        sp_format(&owned->arena, "not modelled, so the pass was not run: %s", func->unsupported);
    return &owned->result;
}

storeproof_result *storeproof_check_pass(storeproof_checker *checker, storeproof_pass pass,
                                         storeproof_module *module, const char *function,
                                         storeproof_error *error) {
    sp_error fault;
    const sp_func *before = find(module, false, function, &fault);
    if (!before)
        return sp_give_error(error, &fault);
    if (before->unsupported)
        return not_run(before);
    sp_func *after = sp_apply_pass(pass, before, &fault);
    if (!after)
        return sp_invalid_result(before, &fault);
    sp_result outcome = sp_check(checker->checker, before, after, &checker->options);
    storeproof_result *result = sp_public_result(&outcome, before, after);
    sp_func_free(after);
    return result;
}
