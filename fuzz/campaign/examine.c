// A worker's time goes three ways. Every changed program is run. The solver gets a share of the
// time, or of the programs. Reduction gets a share too, and what does not fail the campaign has a
// small one of its own.
#include "fuzz/campaign/examine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/stopwatch.h"
#include "core/base/clock.h"
#include "fuzz/campaign/encoding.h"
#include "fuzz/campaign/supply.h"
#include "fuzz/campaign/turn.h"
#include "fuzz/reduce/reduce.h"
#include "fuzz/triage/stepwise.h"
#include "fuzz/triage/write_up.h"
#include "results/cause.h"
#include "results/harm.h"
#include "verify/identity.h"

enum {
    RUNS = 8,
    CRASH_FILE_RUNS = 1024,
    SOLVER_PERCENT = 30,
    REDUCE_PERCENT = 25,
    TOLERATED_PERCENT = 3,
    HEAD_START_MICROSECONDS = 200000, // so that a short campaign proves something
    SURE_REDUCTIONS = 2,              // of each symptom, whatever they cost
    CHEAP_REDUCTIONS = 200, // the same, where they are cheap and the job is to be repeatable
    CHEAP_TOLERATED_REDUCTIONS = 8,
    MAX_CRASH_FILE = 1 << 20,
};

// A reduction that the campaign's end interrupts gets the overtime.
static const double REDUCE_SECONDS = 30, OVERTIME_SECONDS = 3;

// One order's work.
typedef struct batch {
    sp_examiner *examiner;
    sp_context *ctx;
    sp_worker_state *state;
    uint64_t first;     // the index of its first program
    const char *source; // of the programs, where they are not the supply's
    bool thorough;      // an engine says that they fail
    bool tracing;       // a batch has crashed, and the function at fault is yet to be found
    uint64_t booked;    // the processor time up to which the counts reach
} batch;

static void book(batch *s, uint64_t *account) {
    uint64_t now = sp_cpu_microseconds();
    *account += now - s->booked;
    s->booked = now;
}

static uint64_t share_of_time(const sp_counts *counts, uint64_t percent) {
    return (counts->run_microseconds + counts->solver_microseconds + counts->reduce_microseconds) *
           percent / 100;
}

static uint64_t current_index(const batch *s) {
    return s->first + s->state->done;
}

bool sp_is_sampled(const sp_job *job, uint64_t index) {
    uint64_t lot = sp_hash_mix(sp_hash_mix(1, job->supply.seed), index) % 1000000;
    return (double)lot < job->prove_percent * 10000;
}

static bool should_prove(const batch *s) {
    const sp_job *job = s->examiner->job;
    const sp_counts *counts = &s->state->counts;
    if (s->thorough)
        return true;
    if (job->prove_percent < 0)
        return counts->solver_microseconds <
               share_of_time(counts, SOLVER_PERCENT) + HEAD_START_MICROSECONDS;
    return sp_is_sampled(job, current_index(s));
}

static bool fails_campaign(const batch *s, const sp_fault *fault) {
    return fault->kind != SP_MISCOMPILE ||
           sp_harms_have(s->examiner->job->fail_on, sp_fault_harm(fault));
}

static bool should_reduce(const batch *s, const sp_symptom *symptom, const sp_func *func,
                          const sp_fault *fault) {
    const sp_worker_state *state = s->state;
    bool repeatable = s->examiner->job->repeatable;
    bool cheap = s->ctx->whole.target->in_process && fault->runs && repeatable;
    if (!fails_campaign(s, fault) && s->examiner->job->only_failing)
        return false;
    if (!fails_campaign(s, fault))
        return symptom->reductions < (cheap ? CHEAP_TOLERATED_REDUCTIONS : SURE_REDUCTIONS) ||
               (!repeatable &&
                sp_symptom_has_time(&state->symptoms[1], symptom,
                                    share_of_time(&state->counts, TOLERATED_PERCENT)));
    return s->source || symptom->reductions < (cheap ? CHEAP_REDUCTIONS : SURE_REDUCTIONS) ||
           !sp_could_be_repeat(symptom, sp_needs_of(func)) ||
           sp_symptom_has_time(&state->symptoms[0], symptom,
                               share_of_time(&state->counts, REDUCE_PERCENT));
}

double sp_reduction_deadline(const sp_job *job, bool must_finish) {
    double deadline = sp_now() + REDUCE_SECONDS, end = job->deadline + OVERTIME_SECONDS;
    return job->deadline > 0 && end < deadline && !(must_finish && job->has_known) ? end : deadline;
}

void sp_report_finding(const sp_examiner *examiner, sp_finding *finding, uint64_t index,
                       const char *source) {
    json_t *facts = finding->facts;
    json_object_set_new(facts, "seed", json_integer((json_int_t)examiner->job->supply.seed));
    json_object_set_new(facts, "program", json_integer((json_int_t)index));
    if (source)
        json_object_set_new(facts, "source", sp_json_text(source));
    examiner->found(examiner->context, finding);
}

static void report(void *context, sp_finding *finding) {
    const batch *s = context;
    sp_report_finding(s->examiner, finding, current_index(s), s->source);
}

// Once the time is up, a hang of a single pass is kept as it is: each further run would wait for
// it.
static bool keep_late_hang(batch *s, const sp_func *func, sp_trial *trial, const sp_fault *fault) {
    if (fault->kind != SP_HANG || !s->state->stop || s->ctx->passes.count > 1 || !trial->before)
        return false;
    sp_finding finding = sp_write_up(s->ctx, trial, fault, sp_count_instructions(func));
    finding.texts[SP_FILE_INPUT] = sp_source_alone(trial->subject, func);
    json_object_set_new(finding.facts, "reduced", json_false());
    report(s, &finding);
    sp_finding_free(&finding);
    return true;
}

static bool reduce(batch *s, const sp_func *func, sp_trial *trial, const sp_fault *fault,
                   const char *culprit, sp_harm *harm) {
    sp_counts *counts = &s->state->counts;
    bool fails = fails_campaign(s, fault);
    sp_symptom *symptom = sp_symptom_of(&s->state->symptoms[!fails], trial, fault, culprit);
    book(s, &counts->run_microseconds);
    if (!should_reduce(s, symptom, func, fault)) {
        counts->unreduced++;
        return false;
    }
    if (keep_late_hang(s, func, trial, fault))
        return false;
    uint32_t needs = UINT32_MAX;
    // A fault that another hides in a generated program will show alone in a later one.
    sp_triage_plan plan = {
        sp_reduction_deadline(s->examiner->job, fails && fault->kind == SP_MISCOMPILE),
        s->examiner->job->only_failing, .needs = &needs, .also = s->source ? report : NULL,
        .context = s};
    sp_finding finding;
    s->state->reducing = fails;
    sp_triage_end outcome = sp_triage(s->ctx, func, fault, &plan, &finding);
    if (outcome == SP_TRIAGE_FOUND) {
        *harm = sp_finding_harm(finding.facts);
        report(s, &finding);
    }
    s->state->reducing = false;
    sp_finding_free(&finding);
    counts->unrepeatable += outcome == SP_TRIAGE_GONE;
    // A busy machine can make a hang, but nothing else.
    counts->unsettled += outcome == SP_TRIAGE_GONE && fails && fault->kind != SP_HANG;
    uint64_t before = counts->reduce_microseconds;
    book(s, &counts->reduce_microseconds);
    sp_symptom_note(symptom, needs & sp_needs_of(func), counts->reduce_microseconds - before);
    return outcome == SP_TRIAGE_INHERITED;
}

// Returns whether the baseline turned out to share the fault. `harm` may become a worse one.
//
// Among lineups, one pass's common fault would have the symptoms of another's rare one, so the pass
// is named first. A fault that takes several is cut down to those, or each order would be a cause.
static bool pursue(batch *s, const sp_func *func, sp_trial *trial, const sp_fault *fault,
                   sp_harm *harm) {
    sp_context *ctx = s->ctx;
    if (!s->examiner->job->ctx->whole.target->lineups)
        return reduce(s, func, trial, fault, NULL, harm);
    const sp_subject *culprit = ctx->passes.count ? sp_culprit_of(ctx, func, fault) : &ctx->whole;
    bool is_drawn = ctx != s->examiner->job->ctx;
    for (uint32_t i = 0; is_drawn && culprit == &ctx->whole && i < ctx->passes.count; i++) {
        sp_turn fewer;
        if (!sp_turn_without(&fewer, ctx, i))
            continue;
        s->ctx = fewer.ctx;
        bool fails = sp_culprit_of(s->ctx, func, fault);
        bool inherited = fails && pursue(s, func, trial, fault, harm);
        s->ctx = ctx;
        sp_turn_end(&fewer);
        if (fails)
            return inherited;
    }
    return reduce(s, func, trial, fault, culprit ? culprit->pass : NULL, harm);
}

static uint64_t *count_for(sp_counts *counts, const sp_fault *fault, bool solved) {
    uint64_t *by_kind[] = {NULL, &counts->refuted, &counts->crashes, &counts->hangs,
                           &counts->invalid};
    uint64_t *by_verdict[] = {[SP_PROVED] = &counts->proved,
                              [SP_REFUTED] = &counts->refuted,
                              [SP_BOUNDED] = &counts->bounded,
                              [SP_UNKNOWN] = &counts->unknown};
    return fault->kind ? by_kind[fault->kind]
           : solved    ? by_verdict[fault->verdict]
                       : &counts->tested;
}

static bool is_as_baseline(const batch *s, const sp_trial *trial, const sp_trial *baseline,
                           uint32_t index) {
    const sp_func *ours = trial->pairs[index].after;
    if (!s->ctx->settings.baseline || !baseline->subject || baseline->end != SP_TARGET_RAN)
        return false;
    const sp_func *theirs = baseline->pairs[index].after;
    return ours && theirs && sp_identical(ours, theirs);
}

// The core's rewrites are tallied as they are judged. Runs judge a whole pipeline, so a fault that
// they find is traced to its rewrite here.
static void tally(batch *s, const sp_trial *trial, uint32_t index, const sp_fault *fault,
                  bool solved) {
    const sp_subject *subject = trial->subject;
    if (fault->kind > SP_MISCOMPILE)
        return;
    if (!subject->pipeline) {
        sp_tally_note(&s->state->tally, subject->pass,
                      solved || fault->kind ? fault->verdict : SP_ONLY_TESTED, fault->reason);
        if (trial->end == SP_TARGET_RAN && trial->pairs[index].after)
            sp_reach_change(&s->state->reach, trial->pairs[index].before,
                            trial->pairs[index].after);
    } else if (fault->kind && !solved) {
        sp_effort effort = {.hint = &fault->counterexample->input, .runs = RUNS, .blame = true};
        sp_fault blamed = sp_judge(s->ctx, trial, index, &effort);
        sp_tally_note(&s->state->tally, blamed.pass ? blamed.pass : subject->pass, SP_REFUTED, "");
        sp_fault_free(&blamed);
    }
}

// Returns the worse of what the runs have found, which it takes over, and what the solver finds.
static sp_fault solve(batch *s, const sp_func *func, const sp_trial *trial, uint32_t index,
                      sp_fault found) {
    book(s, &s->state->counts.run_microseconds);
    double seconds = s->thorough ? 0 : s->examiner->job->proof_seconds;
    sp_effort effort = {
        .solver = true, .seconds = seconds, .quick = seconds > 0, .tally = &s->state->tally};
    bool proved =
        !found.kind && sp_can_prove_stepwise(s->ctx) && sp_prove_stepwise(s->ctx, func, &effort);
    sp_fault solved =
        proved ? (sp_fault){.verdict = SP_PROVED} : sp_judge(s->ctx, trial, index, &effort);
    book(s, &s->state->counts.solver_microseconds);
    bool stands = found.kind && !sp_fault_is_worse(&solved, &found);
    found.otherwise_proved = solved.otherwise_proved;
    sp_fault_free(stands ? &solved : &found);
    return stands ? found : solved;
}

static void examine_one(batch *s, const sp_func *func, sp_trial *trial, const sp_trial *baseline,
                        uint32_t index) {
    sp_counts *counts = &s->state->counts;
    bool ran = trial->end == SP_TARGET_RAN, solved = !ran || !trial->pairs[index].after;
    sp_effort effort = {.runs = s->thorough ? CRASH_FILE_RUNS : RUNS, .seed = current_index(s)};
    sp_fault fault = sp_judge(s->ctx, trial, index, &effort);
    if (!solved && (!fault.kind || !fails_campaign(s, &fault)) && should_prove(s)) {
        fault = solve(s, func, trial, index, fault);
        solved = true;
    }
    sp_harm harm = sp_fault_harm(&fault);
    bool inherited =
        fault.kind && (sp_baseline_shares(s->ctx, trial, index, &fault, baseline, index) ||
                       pursue(s, func, trial, &fault, &harm));
    *(inherited ? &counts->inherited : count_for(counts, &fault, solved)) += 1;
    *sp_counts_of_harm(counts, harm) += !inherited && fault.kind == SP_MISCOMPILE;
    if (!inherited)
        tally(s, trial, index, &fault, solved);
    counts->changed += !inherited && fault.kind <= SP_MISCOMPILE;
    s->state->otherwise += fault.otherwise_proved;
    counts->rewrites += ran ? trial->pairs[index].rewrites : 0;
    counts->rewrites_proved += fault.rewrites_proved;
    sp_fault_free(&fault);
}

// The end of the campaign waits for a crash to be traced to its function.
static bool is_stopped(const batch *s) {
    return s->state->stop && !s->tracing;
}

static void examine_trial(batch *s, const sp_func *const *funcs, uint32_t count, sp_trial *trial,
                          const sp_trial *baseline) {
    sp_worker_state *state = s->state;
    sp_counts *counts = &state->counts;
    bool ran = trial->end == SP_TARGET_RAN, refused = trial->end == SP_TARGET_REJECTED;
    for (uint32_t i = 0; i < count && (!ran || !is_stopped(s)); i++) {
        if (refused)
            counts->rejected++;
        else if (ran && is_as_baseline(s, trial, baseline, i))
            counts->as_baseline += trial->pairs[i].changed;
        else if (!ran || trial->pairs[i].changed)
            examine_one(s, funcs[i], trial, baseline, i);
        counts->programs++;
        state->done++;
    }
    s->tracing &= ran;
    state->refusals = refused && !s->source ? state->refusals + count : 0;
    if (refused)
        snprintf(state->refusal, sizeof state->refusal, "%.*s", (int)strcspn(trial->message, "\n"),
                 trial->message);
}

static uint64_t failures(const sp_counts *counts) {
    return counts->crashes + counts->hangs + counts->invalid + counts->inherited;
}

static void examine_funcs(batch *s, const sp_func *const *funcs, uint32_t count);

// Splits a batch that has failed as a whole, until the function at fault is alone.
static void examine_parts(batch *s, const sp_func *const *funcs, uint32_t count,
                          sp_target_status end, bool hung) {
    sp_counts *counts = &s->state->counts;
    uint64_t earlier = failures(counts);
    bool was_tracing = s->tracing;
    s->tracing |= end == SP_TARGET_CRASHED || end == SP_TARGET_INVALID;
    uint32_t part = hung ? 1 : (count + 1) / 2; // halving would wait for a hang again and again
    // A target that hangs on everything shows that on the first, so the end waits for that one.
    s->tracing |= end == SP_TARGET_HUNG;
    for (uint32_t at = 0; at < count; at += part) {
        examine_funcs(s, funcs + at, count - at < part ? count - at : part);
        s->tracing &= was_tracing || end != SP_TARGET_HUNG;
    }
    s->tracing &= was_tracing;
    counts->unsettled += end == SP_TARGET_HUNG && is_stopped(s) && failures(counts) == earlier;
}

static void examine_funcs(batch *s, const sp_func *const *funcs, uint32_t count) {
    if (is_stopped(s))
        return;
    const sp_subject *subject = &s->ctx->whole;
    sp_trial trial, baseline = {0};
    sp_trial_options options = {.visit = sp_reach_rewrite, .context = &s->state->reach};
    sp_try(s->ctx, subject, funcs, count, &options, &trial);
    if (subject->baseline && (trial.end == SP_TARGET_RAN || count == 1))
        sp_try(s->ctx, subject->baseline, funcs, count, NULL, &baseline);
    sp_target_status end = trial.end;
    bool spoilt = count > 1 && (end != SP_TARGET_RAN || baseline.end != SP_TARGET_RAN);
    bool hung = end == SP_TARGET_HUNG || baseline.end == SP_TARGET_HUNG;
    if (!spoilt)
        examine_trial(s, funcs, count, &trial, &baseline);
    sp_trial_free(&baseline);
    sp_trial_free(&trial);
    if (spoilt)
        examine_parts(s, funcs, count, end, hung);
}

// Ends the turn.
static void examine_in_turn(batch *s, sp_turn *turn, const sp_func *const *funcs, uint32_t count) {
    s->ctx = turn->ctx;
    examine_funcs(s, funcs, count);
    s->ctx = turn->base;
    sp_turn_end(turn);
}

static batch begin(sp_examiner *examiner, uint64_t first) {
    return (batch){.examiner = examiner,
                   .ctx = examiner->job->ctx,
                   .state = examiner->state,
                   .first = first,
                   .booked = sp_cpu_microseconds()};
}

void sp_examine_supply(sp_examiner *examiner, uint64_t first, uint64_t count) {
    batch s = begin(examiner, first);
    double deadline = examiner->job->deadline;
    while (s.state->done < count && !s.state->stop && (deadline <= 0 || sp_now() < deadline)) {
        sp_supply supply = examiner->job->supply;
        sp_turn turn;
        sp_turn_begin(
            &turn, s.ctx,
            sp_hash_mix(sp_hash_mix(2, supply.seed), current_index(&s) / supply.group_size));
        if (*turn.lineup.aim) {
            supply.settings.aim = turn.lineup.aim;
            supply.settings.size = turn.lineup.size;
        }
        sp_group group;
        sp_pulse_set(s.ctx->pulse, SP_MAKING, SP_PATIENCE_SECONDS);
        sp_supply_group(&supply, current_index(&s), count - s.state->done, &group,
                        &s.state->reach.generator);
        examine_in_turn(&s, &turn, (const sp_func *const *)group.funcs, group.count);
        sp_group_free(&group);
    }
    book(&s, &s.state->counts.run_microseconds);
}

void sp_examine_seeds(sp_examiner *examiner, uint32_t file, uint32_t first, uint32_t count) {
    batch s = begin(examiner, first);
    const sp_func *const *funcs = examiner->job->supply.corpus.at[file].at + first;
    s.source = funcs[0]->module->file ? funcs[0]->module->file : "the corpus";
    s.thorough = true;
    examine_funcs(&s, funcs, count);
    const sp_lineups *lineups = s.ctx->whole.target->lineups;
    for (uint32_t number = 1; lineups && number <= lineups->pass_count && !s.state->stop;
         number++) {
        sp_turn turn;
        sp_turn_begin(&turn, s.ctx, number);
        if (turn.ctx == s.ctx)
            continue;
        s.state->done = 0;
        examine_in_turn(&s, &turn, funcs, count);
    }
    book(&s, &s.state->counts.run_microseconds);
}

void sp_examine_crash_file(sp_examiner *examiner, const char *path) {
    FILE *in = fopen(path, "re");
    if (!in)
        return;
    sp_arena arena = {0};
    uint8_t *data = sp_alloc(&arena, MAX_CRASH_FILE, 1);
    const sp_target *target = examiner->job->ctx->whole.target;
    sp_coding encoding = {0};
    if (target->llvm_version)
        encoding = (sp_coding){examiner->job->supply.settings, target->lineups};
    sp_module *module = sp_decode_program(&encoding, data, fread(data, 1, MAX_CRASH_FILE, in));
    fclose(in);
    batch s = begin(examiner, 0);
    s.source = path;
    s.thorough = true;
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        sp_turn turn;
        sp_turn_begin(&turn, s.ctx, sp_lineup_of(&encoding, module->funcs.at[i]));
        examine_in_turn(&s, &turn, (const sp_func *const *)&module->funcs.at[i], 1);
    }
    book(&s, &s.state->counts.run_microseconds);
    sp_module_free(module);
    sp_arena_free(&arena);
}
