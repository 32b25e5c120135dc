// Runs come before the solver, since they are a thousand times cheaper and find most faults.
#include "fuzz/campaign/fault.h"

#include <stdio.h>

enum { BASELINE_RUNS = 512, HINT_STEPS = 20000 };

const char *sp_fault_name(sp_fault_kind kind) {
    static const char *const names[] = {"none", "miscompile", "crash", "hang", "invalid"};
    return names[kind];
}

void sp_fault_free(sp_fault *fault) {
    sp_counterexample_free(fault->counterexample);
    sp_func_free(fault->before);
    sp_func_free(fault->after);
    *fault = (sp_fault){0};
}

typedef struct judge {
    sp_lab *lab;
    const sp_effort *effort;
    sp_fault fault;
} judge;

// Reduction makes many endless loops, and a replay would follow each for millions of steps.
static bool hint_ends(const judge *j, const sp_func *func) {
    sp_run_options options = {.cautious = true, .steps = HINT_STEPS + 4 * func->value_limit};
    return func->blocks.count == 1 || j->effort->polish ||
           sp_run_func(j->lab->runner, func, j->effort->hint, &options).end != SP_RUN_TOO_LONG;
}

static void run_pair(judge *j, const sp_func *before, const sp_func *after) {
    sp_comparison found = {0};
    if (j->effort->hint && hint_ends(j, before))
        found = sp_replay(j->lab->runner, before, after, j->effort->hint);
    if (!found.counterexample && j->effort->runs) {
        sp_search_options options = {
            .runs = j->effort->runs, .seed = j->effort->seed, .rough = !j->effort->polish};
        found = sp_search(j->lab->runner, before, after, &options);
    }
    j->fault.counterexample = found.counterexample;
    j->fault.runs = found.counterexample && !found.runs ? 1 : found.runs;
}

static void solve_pair(judge *j, const sp_func *before, const sp_func *after,
                       const sp_rewrite *rewrite) {
    sp_lab *lab = j->lab;
    if (!lab->checker)
        lab->checker = sp_checker_new();
    sp_check_options options = lab->settings.check;
    options.timeout = j->effort->seconds > 0 ? j->effort->seconds : options.timeout;
    options.no_vacuity_check = true;
    options.quick = j->effort->quick;
    sp_result result = sp_check(lab->checker, before, after, &options);
    if (rewrite)
        sp_tally_note(j->effort->tally, rewrite->pass->name, result.verdict, result.reason);
    if (result.verdict > j->fault.verdict) {
        j->fault.verdict = result.verdict;
        snprintf(j->fault.reason, sizeof j->fault.reason, "%s", result.reason);
    }
    j->fault.counterexample = result.counterexample;
    j->fault.runs = 0;
    j->fault.reversed = result.reversed;
    result.counterexample = NULL;
    sp_result_free(&result);
}

// Returns whether to go on. `rewrite` is NULL for a whole pair.
static bool judge_pair(void *context, const sp_func *before, const sp_func *after,
                       const sp_rewrite *rewrite) {
    judge *j = context;
    double seconds = j->effort->solver ? j->lab->settings.check.timeout : 0;
    sp_pulse_set(j->lab->pulse, SP_CHECKING, seconds + SP_PATIENCE_SECONDS);
    run_pair(j, before, after);
    if (!j->fault.counterexample && j->effort->solver) {
        sp_verdict so_far = j->fault.verdict;
        j->fault.verdict = SP_PROVED;
        solve_pair(j, before, after, rewrite);
        j->fault.rewrites_proved += rewrite && j->fault.verdict == SP_PROVED;
        j->fault.verdict = so_far > j->fault.verdict ? so_far : j->fault.verdict;
    }
    if (!j->fault.counterexample)
        return true;
    j->fault.kind = SP_MISCOMPILE;
    j->fault.verdict = SP_REFUTED;
    j->fault.pass = rewrite ? rewrite->pass->name : NULL;
    j->fault.rule = rewrite ? rewrite->rule : NULL;
    j->fault.before = sp_func_clone(before);
    j->fault.after = sp_func_clone(after);
    return false;
}

static sp_fault fault_of_end(const sp_trial *trial) {
    sp_fault fault = {.verdict = SP_UNKNOWN};
    fault.kind = trial->end == SP_TARGET_CRASHED   ? SP_CRASH
                 : trial->end == SP_TARGET_HUNG    ? SP_HANG
                 : trial->end == SP_TARGET_INVALID ? SP_INVALID
                                                   : SP_NO_FAULT;
    snprintf(fault.reason, sizeof fault.reason, "%.255s", trial->message);
    return fault;
}

sp_fault sp_judge(sp_lab *lab, const sp_trial *trial, uint32_t index, const sp_effort *effort) {
    if (trial->end != SP_TARGET_RAN)
        return fault_of_end(trial);
    const sp_pair *pair = &trial->pairs[index];
    if (!pair->changed)
        return (sp_fault){.verdict = SP_PROVED};
    if (!pair->after)
        return (sp_fault){.verdict = SP_UNKNOWN,
                          .reason = "the target removed the function, or changed its signature"};
    judge j = {lab, effort, {.verdict = effort->solver ? SP_PROVED : SP_UNKNOWN}};
    sp_error error;
    if (!trial->subject->pipeline || !(effort->blame || effort->solver))
        judge_pair(&j, pair->before, pair->after, NULL);
    else if (!sp_each_rewrite(trial->subject->pipeline, pair->before, judge_pair, &j, &error) &&
             !j.fault.kind)
        j.fault.verdict = SP_UNKNOWN; // the trial ran the same passes, so this is not expected
    return j.fault;
}

bool sp_baseline_shares(sp_lab *lab, const sp_trial *baseline, uint32_t index,
                        const sp_fault *fault) {
    if (!baseline->subject)
        return false;
    sp_effort effort = {.hint = fault->counterexample ? &fault->counterexample->input : NULL,
                        .runs = fault->counterexample ? BASELINE_RUNS : 0,
                        .solver = fault->counterexample && !fault->runs};
    sp_fault theirs = sp_judge(lab, baseline, index, &effort);
    bool shared = theirs.kind == fault->kind;
    sp_fault_free(&theirs);
    return shared;
}
