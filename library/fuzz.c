// The caller's pass is a compiler like any other, and gets a campaign's worker: in this process,
// with no folder, up to the first fault.
#include <math.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "fuzz/campaign/examine.h"
#include "library/inner.h"
#include "verify/identity.h"

static const double PROOF_SECONDS = 0.25;

typedef struct hunt {
    storeproof_pass pass;
    sp_loosenesses granted;
    sp_context ctx;
    sp_worker_state state;
    storeproof_result *finding;
} hunt;

static sp_rewritten rewrite(const sp_target *target, const sp_func *func,
                            const sp_observer *observer, sp_error *error) {
    (void)observer;
    const hunt *h = target->own;
    func->module->loosenesses = h->granted;
    sp_func *after = sp_apply_pass(h->pass, func, error);
    return (sp_rewritten){after ? SP_TARGET_RAN : SP_TARGET_INVALID, after,
                          .changed = !after || !sp_identical(func, after)};
}

static const sp_compiler row = {.ir = {sp_filter_rewrite, .rewrite = rewrite}};

// NULL where the pass does not do the same again.
static storeproof_result *result_of(hunt *h, const json_t *facts, sp_trial *trial) {
    if (!trial->before || trial->end == SP_TARGET_REJECTED)
        return NULL;
    const sp_func *before = sp_program_module(trial->before, false)->funcs.at[0];
    if (trial->end != SP_TARGET_RAN)
        return sp_invalid_result(before, trial->message);
    sp_arena arena = {0};
    const sp_func *after = trial->pairs[0].after;
    const sp_input *input = sp_stored_input(&arena, facts);
    sp_result outcome = {SP_REFUTED, .changed = true,
                         .otherwise_proved = json_object_get(facts, "otherwise")};
    outcome.counterexample =
        input ? sp_replay(h->ctx.runner, before, after, input).counterexample : NULL;
    sp_arena_free(&arena);
    snprintf(outcome.reason, sizeof outcome.reason, "%s", sp_json_member(facts, "summary"));
    return outcome.counterexample ? sp_public_result(&outcome, before, after) : NULL;
}

static void take_finding(void *context, const sp_finding *finding) {
    hunt *h = context;
    sp_trial trial;
    sp_try_text(&h->ctx, &h->ctx.whole, "before.ssa", finding->texts[SP_FILE_BEFORE], NULL, &trial);
    h->finding = result_of(h, finding->facts, &trial);
    h->state.stop = h->finding;
    sp_trial_free(&trial);
}

static storeproof_fuzz_result totals_of(const hunt *h, sp_harms fail_on) {
    const sp_counts *counts = &h->state.counts;
    uint64_t changed = counts->changed + counts->invalid;
    uint64_t proved =
        counts->proved + (sp_harms_have(fail_on, SP_HARM_TOLERATED) ? 0 : h->state.otherwise);
    uint64_t undecided = changed - proved - counts->tested - (h->finding != NULL);
    return (storeproof_fuzz_result){counts->programs, changed,   proved,
                                    counts->tested,   undecided, h->finding};
}

storeproof_fuzz_result storeproof_fuzz(storeproof_checker *checker, storeproof_pass pass,
                                       const storeproof_fuzz_options *options) {
    sp_arena arena = {0};
    hunt *h = SP_NEW(&arena, hunt);
    h->pass = pass, h->granted = checker->granted;
    sp_context_settings settings = {{"pass", .row = &row, .own = h}, .check = checker->options};
    settings.check.timeout = fmin(settings.check.timeout, PROOF_SECONDS);
    if (!sp_context_open(&h->ctx, &settings, &(sp_error){0}))
        abort(); // the row has nothing to open
    sp_job job = {&h->ctx,
                  {sp_public_generator, options->seed, .group_size = 1},
                  options->prove_percent,
                  .deadline = options->seconds > 0 ? sp_now() + options->seconds : 0,
                  .fail_on = checker->fail_on,
                  .repeatable = true,
                  .only_failing = true};
    h->ctx.checker = checker->checker;
    sp_examine(
        &(sp_examiner){&job, &h->state, take_finding, h},
        &(sp_order){SP_ORDER_SUPPLY, .count = options->programs ? options->programs : UINT64_MAX});
    h->ctx.checker = NULL;
    storeproof_fuzz_result totals = totals_of(h, job.fail_on);
    sp_context_close(&h->ctx);
    sp_arena_free(&arena);
    return totals;
}
