// The library's checks, and their results.
#include <stdlib.h>
#include <string.h>

#include "bridge/pairs/pairs.h"
#include "core/base/format.h"
#include "core/text/text.h"
#include "library/inner.h"
#include "results/counterexample.h"

static const double default_timeout = 10;

static const storeproof_harm public_harms[SP_HARMS] = {
    [SP_HARM_VALUE] = STOREPROOF_HARM_VALUE,
    [SP_HARM_UNDEFINED] = STOREPROOF_HARM_UNDEFINED,
    [SP_HARM_RACE] = STOREPROOF_HARM_RACE,
    [SP_HARM_TOLERATED] = STOREPROOF_HARM_TOLERATED,
};

// The result lives in its own arena.
typedef struct owned_result {
    storeproof_result result;
    sp_arena arena;
} owned_result;

static storeproof_verdict public_verdict(sp_verdict verdict) {
    switch (verdict) {
    case SP_PROVED:
        return STOREPROOF_PROVED;
    case SP_REFUTED:
        return STOREPROOF_REFUTED;
    case SP_BOUNDED:
        return STOREPROOF_BOUNDED;
    case SP_UNKNOWN:
        break;
    }
    return STOREPROOF_UNKNOWN;
}

const char *storeproof_verdict_name(storeproof_verdict verdict) {
    static const sp_verdict inner[] = {[STOREPROOF_PROVED] = SP_PROVED,
                                       [STOREPROOF_REFUTED] = SP_REFUTED,
                                       [STOREPROOF_BOUNDED] = SP_BOUNDED,
                                       [STOREPROOF_UNKNOWN] = SP_UNKNOWN};
    return (size_t)verdict < SP_COUNT_OF(inner) ? sp_verdict_name(inner[verdict]) : "invalid";
}

const char *storeproof_harm_name(storeproof_harm harm) {
    for (sp_harm inner = 0; inner < SP_HARMS; inner++)
        if (public_harms[inner] == harm)
            return sp_harm_name(inner);
    return "none";
}

storeproof_checker *storeproof_checker_new(double timeout) {
    storeproof_checker *checker = malloc(sizeof *checker);
    if (!checker)
        abort();
    *checker = (storeproof_checker){sp_checker_new(),
                                    {.timeout = timeout > 0 ? timeout : default_timeout},
                                    .fail_on = SP_UNTOLERATED_HARMS};
    return checker;
}

void storeproof_checker_free(storeproof_checker *checker) {
    if (checker)
        sp_checker_free(checker->checker);
    free(checker);
}

bool storeproof_checker_tolerate(storeproof_checker *checker, const char *looseness) {
    sp_loosenesses named = strcmp(looseness, "llvm") == 0 ? SP_LLVM_LOOSENESSES : 0;
    for (sp_looseness each = 0; each < SP_LOOSENESSES; each++)
        if (strcmp(looseness, sp_looseness_name(each)) == 0)
            named = 1U << each;
    checker->granted |= named;
    return named;
}

void storeproof_checker_fail_on(storeproof_checker *checker, unsigned harms) {
    checker->fail_on = 0;
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        if (harms & public_harms[harm])
            checker->fail_on |= 1U << harm;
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
    owned_result *owned = new_result(public_verdict(outcome->verdict), outcome->reason);
    storeproof_result *result = &owned->result;
    result->changed = outcome->changed;
    result->seconds = outcome->seconds;
    result->otherwise = outcome->otherwise_proved;
    if (outcome->counterexample) {
        result->harm = public_harms[outcome->counterexample->harm];
        if (result->harm == STOREPROOF_HARM_TOLERATED)
            result->looseness = sp_looseness_name(outcome->counterexample->looseness);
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

storeproof_result *sp_invalid_result(const sp_func *before, const char *cause) {
    owned_result *owned = new_result(STOREPROOF_INVALID, cause);
    owned->result.before = take_text(owned, sp_func_text_as(before, before->name));
    return &owned->result;
}

static const sp_func *find(const storeproof_module *module, const char *name, sp_error *error) {
    const sp_module *ir = module->ir;
    const sp_func *func = sp_module_func(ir, name);
    if (!func)
        sp_fail(error, ir->file, 0, "there is no function @%s", name);
    return func;
}

static storeproof_result *check_pair(storeproof_checker *checker, sp_func_pair pair) {
    sp_pair_files *files = pair.files;
    files->granted = checker->granted;
    sp_judged judged =
        sp_judge_in_files(&pair, &(sp_judging){&checker->checker, .check = checker->options});
    storeproof_result *result = sp_public_result(&judged.result, files->shown[0], files->shown[1]);
    sp_judged_free(&judged);
    sp_pair_files_free(files);
    return result;
}

storeproof_result *storeproof_check(storeproof_checker *checker, storeproof_module *before,
                                    storeproof_module *after, const char *function,
                                    storeproof_error *error) {
    sp_error fault;
    const sp_func *first = find(before, function, &fault);
    const sp_func *second = first ? find(after, function, &fault) : NULL;
    if (!second || !sp_comparable(first, second, &fault))
        return sp_give_error(error, &fault);
    sp_pair_files files = {before->program, after->program, .sees_callees = true};
    return check_pair(checker, (sp_func_pair){first, second, NULL, &files});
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
    const sp_func *before = find(module, function, &fault);
    if (!before)
        return sp_give_error(error, &fault);
    if (before->unsupported)
        return not_run(before);
    sp_func *after = sp_apply_pass(pass, before, &fault);
    if (!after)
        return sp_invalid_result(before, fault.cause);
    sp_loosenesses own = after->module->loosenesses;
    after->module->loosenesses = 0; // they are LLVM's, not this pass's
    storeproof_result *result =
        check_pair(checker, (sp_func_pair){before, after, NULL, &(sp_pair_files){0}});
    after->module->loosenesses = own;
    sp_func_free(after);
    return result;
}
