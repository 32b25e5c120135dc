// A campaign in the caller's process: no folder and no workers, and it ends at the first fault.
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/text/text.h"
#include "fuzz/reduce/reduce.h"
#include "library/inner.h"
#include "verify/concrete/concrete.h"
#include "verify/identity.h"

enum { RUNS = 8, REDUCING_RUNS = 256 };
static const double PROOF_SECONDS = 0.25, REDUCE_SECONDS = 30;

typedef struct judgement {
    storeproof_verdict verdict; // it is refuted only by a harm that fails
    sp_harm harm;
    sp_looseness looseness;
    bool changed, asked;
    storeproof_result *result; // for a fault, where one is wanted
} judgement;

typedef struct hunt {
    storeproof_checker *checker;
    storeproof_pass pass;
    sp_runner *runner;
    uint32_t runs;
    bool solver;      // is asked, where the runs find nothing
    judgement sought; // while reducing
} hunt;

static bool is_otherwise_proved(const hunt *h, const sp_func *before, const sp_func *after) {
    sp_result outcome = sp_check(h->checker->checker, before, after, &h->checker->options);
    bool proved = outcome.otherwise_proved;
    sp_result_free(&outcome);
    return proved;
}

static sp_result compare(const hunt *h, const sp_func *before, const sp_func *after, bool polish,
                         bool *asked) {
    sp_search_options search = {
        .runs = h->runs, .rough = !polish, .ignored = SP_ALL_HARMS & ~h->checker->fail_on};
    sp_result outcome = {.verdict = SP_UNKNOWN, .changed = true};
    outcome.counterexample = sp_search(h->runner, before, after, &search).counterexample;
    *asked = !outcome.counterexample && h->solver;
    if (outcome.counterexample) {
        outcome.verdict = SP_REFUTED;
        snprintf(outcome.reason, sizeof outcome.reason, "%s", outcome.counterexample->summary);
        outcome.otherwise_proved = polish && outcome.counterexample->harm == SP_HARM_TOLERATED &&
                                   is_otherwise_proved(h, before, after);
    } else if (*asked) {
        sp_check_options options = h->checker->options;
        options.timeout =
            polish || options.timeout < PROOF_SECONDS ? options.timeout : PROOF_SECONDS;
        options.no_vacuity_check = true;
        outcome = sp_check(h->checker->checker, before, after, &options);
    }
    return outcome;
}

static void take_outcome(const hunt *h, const sp_result *outcome, judgement *j) {
    const sp_counterexample *found = outcome->counterexample;
    j->verdict = sp_public_verdict(outcome->verdict);
    if (found && sp_harms_have(h->checker->fail_on, found->harm)) {
        j->harm = found->harm;
        j->looseness = found->harm == SP_HARM_TOLERATED ? found->looseness : 0;
    } else if (outcome->otherwise_proved &&
               !sp_harms_have(h->checker->fail_on, SP_HARM_TOLERATED)) {
        j->verdict = STOREPROOF_PROVED;
    } else if (found) {
        j->verdict = STOREPROOF_UNKNOWN;
    }
}

static judgement judge(const hunt *h, const sp_func *before, bool describe) {
    sp_error error;
    sp_func *after = sp_apply_pass(h->pass, before, &error);
    if (!after)
        return (judgement){.verdict = STOREPROOF_INVALID,
                           .changed = true,
                           .result = describe ? sp_invalid_result(before, &error) : NULL};
    after->module->loosenesses = h->checker->granted;
    judgement j = {.verdict = STOREPROOF_PROVED, .changed = !sp_identical(before, after)};
    if (j.changed) {
        sp_result outcome = compare(h, before, after, describe, &j.asked);
        take_outcome(h, &outcome, &j);
        if (describe && j.verdict == STOREPROOF_REFUTED)
            j.result = sp_public_result(&outcome, before, after);
        else
            sp_result_free(&outcome);
    }
    sp_func_free(after);
    return j;
}

static bool is_same_fault(judgement a, judgement b) {
    return a.verdict == b.verdict && a.harm == b.harm && a.looseness == b.looseness;
}

static uint32_t first_failing(void *context, const sp_func *const *candidates, uint32_t count) {
    const hunt *h = context;
    uint32_t first = 0;
    while (first < count && !is_same_fault(judge(h, candidates[first], false), h->sought))
        first++;
    return first;
}

// The reduced function is read back from its text, so that the counterexample's lines are those of
// the result's `before`.
static storeproof_result *reduce(hunt h, const sp_func *func, judgement fault) {
    h.solver = fault.asked;
    h.runs = REDUCING_RUNS;
    // More runs may show a worse harm.
    judgement closer = judge(&h, func, false);
    h.sought = closer.verdict == fault.verdict ? closer : fault;
    sp_func *reduced =
        sp_reduce(func, &(sp_oracle){first_failing, NULL, &h, sp_now() + REDUCE_SECONDS});
    char *text = sp_func_text_as(reduced, "f");
    sp_error error;
    sp_module *module = sp_parse("before.ssa", text, strlen(text), &error);
    h.solver = true;
    storeproof_result *result = module ? judge(&h, module->funcs.at[0], true).result : NULL;
    sp_module_free(module);
    free(text);
    sp_func_free(reduced);
    return result ? result : judge(&h, func, true).result;
}

static void try_program(hunt *h, const sp_func *func, storeproof_fuzz_result *totals) {
    judgement j = judge(h, func, false);
    totals->programs++;
    totals->changed += j.changed;
    if (j.verdict == STOREPROOF_REFUTED || j.verdict == STOREPROOF_INVALID)
        totals->finding = reduce(*h, func, j);
    if (!j.changed || totals->finding)
        return;
    if (j.verdict == STOREPROOF_UNKNOWN && !j.asked)
        totals->tested++;
    else
        ++*(j.verdict == STOREPROOF_PROVED ? &totals->proved : &totals->undecided);
}

storeproof_fuzz_result storeproof_fuzz(storeproof_checker *checker, storeproof_pass pass,
                                       const storeproof_fuzz_options *options) {
    storeproof_fuzz_result totals = {0};
    hunt h = {.checker = checker, .pass = pass, .runner = sp_runner_new(), .runs = RUNS};
    double deadline = sp_now() + options->seconds;
    while (!totals.finding && (!options->programs || totals.programs < options->programs) &&
           (options->seconds <= 0 || sp_now() < deadline)) {
        storeproof_module *module = storeproof_generate(options->seed, totals.programs);
        h.solver = totals.changed * options->prove_percent % 100 < options->prove_percent;
        try_program(&h, module->ir->funcs.at[0], &totals);
        storeproof_module_free(module);
    }
    sp_runner_free(h.runner);
    return totals;
}
