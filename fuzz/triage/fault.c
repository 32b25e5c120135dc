// Runs come before the solver, since they are a thousand times cheaper and find most faults.
#include "fuzz/triage/fault.h"

#include <stdio.h>
#include <string.h>

#include "core/base/clock.h"
#include "results/counterexample.h"
#include "results/family.h"
#include "verify/identity.h"

enum { BASELINE_RUNS = 512, HINT_STEPS = 20000 };

void sp_fault_free(sp_fault *fault) {
    sp_counterexample_free(fault->counterexample);
    sp_func_free(fault->before);
    sp_func_free(fault->after);
    *fault = (sp_fault){0};
}

sp_harm sp_fault_harm(const sp_fault *fault) {
    return fault->counterexample ? fault->counterexample->harm : SP_HARM_VALUE;
}

bool sp_fault_is_worse(const sp_fault *a, const sp_fault *b) {
    return a->kind && (!b->kind || sp_fault_harm(a) < sp_fault_harm(b));
}

static bool ends_search(const sp_effort *effort, const sp_fault *fault) {
    return fault->kind && sp_harms_have(effort->sought | 1U << SP_HARM_VALUE, sp_fault_harm(fault));
}

typedef struct judge {
    sp_context *ctx;
    sp_effort effort;
    sp_fault fault;
    // What is being judged. `rewrite` is NULL for a whole pair.
    const sp_func *before, *after;
    const sp_rewrite *rewrite;
} judge;

// Takes over the counterexample, which may be NULL, and keeps it if it is the worst so far.
static void offer(judge *j, sp_counterexample *found, uint32_t runs, bool reversed) {
    sp_fault *fault = &j->fault;
    if (!found || (fault->kind && found->harm >= sp_fault_harm(fault) &&
                   !sp_harms_have(j->effort.sought, found->harm))) {
        sp_counterexample_free(found);
        return;
    }
    sp_counterexample_free(fault->counterexample);
    sp_func_free(fault->before);
    sp_func_free(fault->after);
    fault->kind = SP_MISCOMPILE;
    fault->counterexample = found;
    fault->runs = runs;
    fault->reversed = reversed;
    fault->pass = j->rewrite ? j->rewrite->pass->name : NULL;
    fault->rule = j->rewrite ? j->rewrite->rule : NULL;
    fault->before = sp_func_clone(j->before);
    fault->after = sp_func_clone(j->after);
}

// Reduction makes many endless loops, and a replay would follow each for millions of steps.
static bool hint_ends(const judge *j, const sp_func *func) {
    sp_run_options options = {.cautious = true, .steps = HINT_STEPS + 4 * func->value_limit};
    return func->blocks.count == 1 || j->effort.polish ||
           sp_run_func(j->ctx->runner, func, j->effort.hint, &options).end != SP_RUN_TOO_LONG;
}

static void run_pair(judge *j) {
    if (j->effort.hint && hint_ends(j, j->before))
        offer(j, sp_replay(j->ctx->runner, j->before, j->after, j->effort.hint).counterexample, 1,
              false);
    if (ends_search(&j->effort, &j->fault) || !j->effort.runs)
        return;
    sp_search_options options = {.runs = j->effort.runs,
                                 .seed = j->effort.seed,
                                 .rough = !j->effort.polish,
                                 .ignored = j->effort.sought ? SP_ALL_HARMS & ~j->effort.sought
                                            : j->fault.kind
                                                ? sp_harms_up_to(sp_fault_harm(&j->fault))
                                                : 0};
    sp_comparison found = sp_search(j->ctx->runner, j->before, j->after, &options);
    offer(j, found.counterexample, found.found_at ? found.found_at : 1, false);
}

static void solve_pair(judge *j) {
    sp_context *ctx = j->ctx;
    if (!ctx->checker)
        ctx->checker = sp_checker_new();
    sp_check_options options = ctx->settings.check;
    options.timeout = j->effort.seconds > 0 ? j->effort.seconds : options.timeout;
    options.no_vacuity_check = true;
    options.quick = j->effort.quick;
    sp_result result = sp_check(ctx->checker, j->before, j->after, &options);
    if (j->rewrite)
        sp_tally_note(j->effort.tally, j->rewrite->pass->name, result.verdict, result.reason);
    if (result.verdict < j->fault.verdict) {
        j->fault.verdict = result.verdict;
        snprintf(j->fault.reason, sizeof j->fault.reason, "%s", result.reason);
    }
    j->fault.rewrites_proved += j->rewrite && result.verdict == SP_PROVED;
    j->fault.otherwise_proved &= result.verdict == SP_PROVED || result.otherwise_proved;
    offer(j, result.counterexample, 0, result.reversed);
    result.counterexample = NULL;
    sp_result_free(&result);
}

// Returns whether to go on.
static bool judge_pair(void *context, const sp_func *before, const sp_func *after,
                       const sp_rewrite *rewrite) {
    judge *j = context;
    j->before = before, j->after = after, j->rewrite = rewrite;
    double seconds = j->effort.solver ? j->ctx->settings.check.timeout : 0;
    sp_pulse_set(j->ctx->pulse, SP_CHECKING, seconds + SP_PATIENCE_SECONDS);
    sp_runner_limit(j->ctx->runner, j->effort.most_steps);
    run_pair(j);
    sp_runner_limit(j->ctx->runner, 0);
    if (j->effort.solver && !ends_search(&j->effort, &j->fault))
        solve_pair(j);
    else
        j->fault.otherwise_proved = false;
    return !ends_search(&j->effort, &j->fault);
}

sp_fault_kind sp_fault_of_status(sp_target_status status) {
    static const sp_fault_kind kinds[SP_TARGET_REJECTED + 1] = {[SP_TARGET_CRASHED] = SP_CRASH,
                                                                [SP_TARGET_HUNG] = SP_HANG,
                                                                [SP_TARGET_INVALID] = SP_INVALID};
    return kinds[status];
}

static sp_fault fault_of_end(const sp_trial *trial) {
    sp_fault fault = {.verdict = SP_UNKNOWN};
    fault.kind = sp_fault_of_status(trial->end);
    snprintf(fault.reason, sizeof fault.reason, "%.255s", trial->message);
    return fault;
}

sp_fault sp_judge(sp_context *ctx, const sp_trial *trial, uint32_t index, const sp_effort *effort) {
    if (trial->end != SP_TARGET_RAN)
        return fault_of_end(trial);
    const sp_pair *pair = &trial->pairs[index];
    if (!pair->changed)
        return (sp_fault){.verdict = SP_PROVED};
    if (!pair->after)
        return (sp_fault){.verdict = SP_UNKNOWN,
                          .reason = "the target removed the function, or changed its signature"};
    judge j = {.ctx = ctx,
               .effort = *effort,
               .fault = {.verdict = effort->solver ? SP_PROVED : SP_UNKNOWN,
                         .otherwise_proved = effort->solver}};
    sp_error error;
    const sp_target *target = trial->subject->target;
    if (!sp_names_rewrites(target) || !(effort->blame || effort->solver))
        judge_pair(&j, pair->before, pair->after, NULL);
    else if (!target->compiler->ir.each_rewrite(target, pair->before, judge_pair, &j, &error) &&
             !j.fault.kind)
        return (sp_fault){.verdict = SP_UNKNOWN}; // not expected: the trial ran the same passes
    if (j.fault.kind)
        j.fault.verdict = SP_REFUTED;
    j.fault.otherwise_proved &= j.fault.verdict != SP_PROVED &&
                                (!j.fault.kind || sp_fault_harm(&j.fault) == SP_HARM_TOLERATED);
    return j.fault;
}

static bool is_settled(const sp_fault *fault) {
    return fault->verdict == SP_PROVED || fault->otherwise_proved;
}

sp_fault sp_judge_all(sp_context *ctx, const sp_trial *trial, const sp_effort *effort,
                      double deadline, uint32_t *index) {
    *index = 0;
    if (trial->end != SP_TARGET_RAN)
        return fault_of_end(trial);
    sp_fault worst = {.verdict = effort->solver ? SP_PROVED : SP_UNKNOWN};
    bool all_settled = effort->solver;
    uint32_t turns = effort->solver ? 2 * trial->count : trial->count;
    for (uint32_t turn = 0; turn < turns && !ends_search(effort, &worst); turn++) {
        uint32_t i = turn % trial->count;
        bool solves = turn >= trial->count;
        sp_effort now = *effort;
        now.solver = solves && (deadline <= 0 || sp_now() < deadline);
        now.runs = solves ? 0 : effort->runs;
        now.hint = solves ? NULL : effort->hint;
        sp_fault fault = sp_judge(ctx, trial, i, &now);
        all_settled &= !solves || is_settled(&fault);
        if (ends_search(effort, &fault) || sp_fault_is_worse(&fault, &worst) ||
            (solves && !worst.kind && fault.verdict < worst.verdict)) {
            sp_fault_free(&worst);
            worst = fault;
            *index = i;
        } else {
            sp_fault_free(&fault);
        }
    }
    worst.otherwise_proved = all_settled && worst.verdict != SP_PROVED &&
                             !ends_search(effort, &worst) &&
                             (!worst.kind || sp_fault_harm(&worst) == SP_HARM_TOLERATED);
    return worst;
}

sp_likeness sp_likeness_of(const sp_trial *trial, const sp_fault *fault) {
    const sp_counterexample *found = fault->counterexample;
    sp_likeness like = {fault->kind, sp_fault_harm(fault), .rule = fault->rule};
    if (like.harm == SP_HARM_TOLERATED)
        like.looseness = found->looseness;
    if (trial && found)
        like.lost_event = sp_lost_event(fault->before, fault->after, found);
    else if (trial)
        like.complaint = sp_cause_of_message(trial->message);
    return like;
}

bool sp_has_like_harm(const sp_likeness *like, const sp_fault *fault) {
    sp_likeness own = sp_likeness_of(NULL, fault);
    return own.kind == like->kind && own.harm == like->harm && own.looseness == like->looseness;
}

bool sp_is_like(const sp_likeness *like, const sp_trial *trial, const sp_fault *fault) {
    if (!sp_has_like_harm(like, fault))
        return false;
    sp_likeness own = sp_likeness_of(trial, fault);
    return (!like->rule || own.rule == like->rule) && own.lost_event == like->lost_event &&
           !strcmp(own.complaint.text, like->complaint.text);
}

// Reduction makes many loops that are endless, or nearly. To follow each for millions of steps
// takes seconds and hundreds of megabytes, and is of use only for a fault that itself needs a long
// run.
uint64_t sp_steps_to_reduce(sp_context *ctx, const sp_fault *fault) {
    if (!fault->counterexample || !fault->before || fault->reversed)
        return 0;
    sp_run_options options = {.cautious = true,
                              .steps = HINT_STEPS + 4 * fault->before->value_limit};
    sp_run_end end =
        sp_run_func(ctx->runner, fault->before, &fault->counterexample->input, &options).end;
    return end == SP_RUN_TOO_LONG ? 0 : 2 * options.steps;
}

void sp_take_hint(sp_effort *effort, sp_arena *hints, const sp_fault *fault) {
    if (!fault->counterexample)
        return;
    sp_arena_free(hints);
    sp_input hint = sp_input_copy(hints, &fault->counterexample->input);
    effort->hint = sp_memdup(hints, &hint, sizeof hint);
}

const sp_input *sp_stored_input(sp_arena *arena, const json_t *facts) {
    const json_t *found = json_object_get(facts, "counterexample");
    sp_input *input = SP_NEW(arena, sp_input);
    return found && sp_input_from_json(arena, found, NULL, input, &(sp_error){0}) ? input : NULL;
}

bool sp_same_complaint(sp_fault_kind kind, const char *message, const char *other) {
    return kind == SP_HANG ||
           strcmp(sp_cause_of_message(message).text, sp_cause_of_message(other).text) == 0;
}

// Frees the counterexample, which may be NULL.
static bool does_harm_of(sp_counterexample *found, const sp_counterexample *like) {
    bool same = found && found->harm == like->harm &&
                (found->harm != SP_HARM_TOLERATED || found->looseness == like->looseness);
    sp_counterexample_free(found);
    return same;
}

// Whether `after` does the harm on this input, and `theirs` does not do it in the same way.
static bool is_own_fault(sp_runner *runner, const sp_func *before, const sp_func *after,
                         const sp_func *theirs, const sp_input *input, sp_harm harm) {
    sp_counterexample *own = sp_replay(runner, before, after, input).counterexample;
    sp_counterexample *other = own ? sp_replay(runner, before, theirs, input).counterexample : NULL;
    bool is_own = own && own->harm == harm &&
                  !(other && other->harm == harm && other->kind == own->kind &&
                    sp_text_equal(other->after.value, own->after.value));
    sp_counterexample_free(own);
    sp_counterexample_free(other);
    return is_own;
}

bool sp_shares_miscompile(sp_runner *runner, const sp_func *before, const sp_func *after,
                          const sp_func *theirs, const sp_counterexample *found) {
    sp_error ignored;
    if (!theirs || !sp_comparable(before, theirs, &ignored))
        return false;
    if (sp_identical(after, theirs))
        return true;
    sp_search_options search = {
        .runs = BASELINE_RUNS, .rough = true, .ignored = SP_ALL_HARMS & ~(1U << found->harm)};
    bool fails_too =
        does_harm_of(sp_replay(runner, before, theirs, &found->input).counterexample, found);
    if (found->harm == SP_HARM_TOLERATED)
        return fails_too ||
               does_harm_of(sp_search(runner, before, theirs, &search).counterexample, found);
    if (!fails_too || is_own_fault(runner, before, after, theirs, &found->input, found->harm))
        return false;
    // A second fault shows where the two outputs differ. There before may need more of each object
    // than the baseline's output does.
    sp_counterexample *apart = sp_search(runner, theirs, after, &search).counterexample;
    for (uint32_t i = 0; apart && i < apart->input.objects.count; i++)
        apart->input.objects.at[i].fitted = true;
    bool has_own = apart && is_own_fault(runner, before, after, theirs, &apart->input, found->harm);
    sp_counterexample_free(apart);
    return !has_own;
}

bool sp_baseline_shares(sp_context *ctx, const sp_trial *trial, uint32_t index,
                        const sp_fault *fault, const sp_trial *baseline, uint32_t baseline_index) {
    if (!baseline->subject || baseline->end != trial->end)
        return false;
    if (fault->kind != SP_MISCOMPILE)
        return sp_same_complaint(fault->kind, trial->message, baseline->message);
    const sp_pair *ours = &trial->pairs[index];
    const sp_func *theirs = baseline->pairs[baseline_index].after;
    if (!fault->reversed)
        return sp_shares_miscompile(ctx->runner, ours->before, ours->after, theirs,
                                    fault->counterexample);
    sp_error ignored;
    return theirs && sp_comparable(theirs, ours->before, &ignored) &&
           does_harm_of(sp_replay(ctx->runner, theirs, ours->before, &fault->counterexample->input)
                            .counterexample,
                        fault->counterexample);
}
