// A worker's time goes three ways. Every changed program is run. The solver gets a share of the
// time, or of the programs. Reduction gets a share too, and what does not fail the campaign has a
// small one of its own.
#include "fuzz/campaign/examine.h"

#include <string.h>

#include "bridge/system/stopwatch.h"
#include "core/base/clock.h"
#include "fuzz/campaign/batch.h"

enum {
    SOLVER_PERCENT = 30,
    REDUCE_PERCENT = 25,
    TOLERATED_PERCENT = 3,
    HEAD_START_MICROSECONDS = 200000, // so that a short campaign proves something
};
// A reduction that the campaign's end interrupts gets the overtime.
static const double REDUCE_SECONDS = 30, OVERTIME_SECONDS = 3;

void sp_book(sp_batch *batch, uint64_t *account) {
    uint64_t now = sp_cpu_microseconds();
    *account += now - batch->booked;
    batch->booked = now;
}

static uint64_t share_of_time(const sp_counts *counts, uint64_t percent) {
    return (counts->run_microseconds + counts->solver_microseconds + counts->reduce_microseconds) *
           percent / 100;
}

uint64_t sp_batch_index(const sp_batch *batch) {
    return batch->first + batch->state->done;
}

bool sp_should_prove(const sp_batch *batch) {
    const sp_job *job = batch->examiner->job;
    const sp_counts *counts = &batch->state->counts;
    if (batch->source)
        return true;
    if (job->prove_percent < 0)
        return counts->solver_microseconds <
               share_of_time(counts, SOLVER_PERCENT) + HEAD_START_MICROSECONDS;
    uint64_t lot = sp_hash_mix(sp_hash_mix(1, job->supply.seed), sp_batch_index(batch)) % 1000000;
    return (double)lot < job->prove_percent * 10000;
}

double sp_reduction_deadline(const sp_batch *batch, bool must_finish) {
    const sp_job *job = batch->examiner->job;
    double deadline = sp_now() + REDUCE_SECONDS, end = job->deadline + OVERTIME_SECONDS;
    return job->deadline > 0 && end < deadline && !(must_finish && job->has_known) ? end : deadline;
}

void sp_report_finding(void *context, sp_finding *finding) {
    const sp_batch *batch = context;
    json_t *facts = finding->facts;
    json_object_set_new(facts, "seed", json_integer((json_int_t)batch->examiner->job->supply.seed));
    json_object_set_new(facts, "program", json_integer((json_int_t)sp_batch_index(batch)));
    if (batch->source)
        json_object_set_new(facts, "source", sp_json_text(batch->source));
    batch->examiner->found(batch->examiner->context, finding);
}

static bool should_reduce(const sp_batch *batch, const sp_suspect *suspect,
                          const sp_symptom *symptom) {
    uint64_t share =
        share_of_time(&batch->state->counts, suspect->fails ? REDUCE_PERCENT : TOLERATED_PERCENT);
    return symptom->reductions < suspect->sure ||
           (suspect->has_needs && !sp_could_be_repeat(symptom, suspect->needs)) ||
           (suspect->shares_time &&
            sp_symptom_has_time(&batch->state->symptoms[!suspect->fails], symptom, share));
}

bool sp_pursue(sp_batch *batch, const sp_suspect *suspect) {
    sp_counts *counts = &batch->state->counts;
    sp_symptom *symptom = sp_symptom_of(&batch->state->symptoms[!suspect->fails], suspect->symptom);
    sp_book(batch, &counts->run_microseconds);
    if (!should_reduce(batch, suspect, symptom)) {
        counts->unreduced++;
        return false;
    }
    uint32_t needs = UINT32_MAX;
    symptom->reductions++;
    batch->state->reducing = suspect->fails;
    sp_triage_end end = suspect->reduce(suspect->context, symptom, &needs);
    batch->state->reducing = false;
    counts->unrepeatable += end == SP_TRIAGE_GONE;
    // A busy machine can make a hang, but nothing else.
    counts->unsettled += end == SP_TRIAGE_GONE && suspect->fails && !suspect->is_hang;
    uint64_t before = counts->reduce_microseconds;
    sp_book(batch, &counts->reduce_microseconds);
    sp_symptom_note(symptom, needs & suspect->needs, counts->reduce_microseconds - before);
    return end == SP_TRIAGE_INHERITED;
}

static uint64_t *count_for(sp_counts *counts, const sp_program_end *end) {
    uint64_t *by_kind[] = {NULL, &counts->refuted, &counts->crashes, &counts->hangs,
                           &counts->invalid};
    uint64_t *by_verdict[] = {[SP_PROVED] = &counts->proved,
                              [SP_REFUTED] = &counts->refuted,
                              [SP_BOUNDED] = &counts->bounded,
                              [SP_UNKNOWN] = &counts->unknown};
    return end->is_refused       ? &counts->rejected
           : end->is_as_baseline ? &counts->as_baseline
           : end->is_inherited   ? &counts->inherited
           : end->fault          ? by_kind[end->fault]
           : end->is_only_tested ? &counts->tested
                                 : by_verdict[end->verdict];
}

static void count_end(sp_worker_state *state, const sp_program_end *end) {
    sp_counts *counts = &state->counts;
    bool is_ours = !end->is_refused && !end->is_as_baseline && !end->is_inherited;
    *count_for(counts, end) += end->is_changed || end->is_refused || end->fault;
    *sp_counts_of_harm(counts, end->harm) += is_ours && end->fault == SP_MISCOMPILE;
    counts->changed += is_ours && end->is_changed && end->fault <= SP_MISCOMPILE;
    counts->rewrites += end->rewrites;
    counts->rewrites_proved += end->rewrites_proved;
    counts->programs++;
    state->otherwise += end->otherwise_proved;
    state->done++;
}

// The end of the campaign waits for a crash to be traced to its program.
static bool is_stopped(const sp_batch *batch) {
    return batch->state->stop && !batch->tracing;
}

static void examine_run(sp_batch *batch, const sp_batch_run *run) {
    sp_worker_state *state = batch->state;
    bool refused = run->end == SP_TARGET_REJECTED;
    for (uint32_t i = 0; i < run->count && !(i && is_stopped(batch)); i++) {
        sp_program_end end =
            refused ? (sp_program_end){.is_refused = true} : batch->kind->examine(batch, run, i);
        count_end(state, &end);
    }
    batch->tracing &= run->end == SP_TARGET_RAN;
    state->refusals = refused && !batch->source ? state->refusals + run->count : 0;
    if (refused)
        snprintf(state->refusal, sizeof state->refusal, "%.*s", (int)strcspn(run->message, "\n"),
                 run->message);
}

static uint64_t failures(const sp_counts *counts) {
    return counts->crashes + counts->hangs + counts->invalid + counts->inherited;
}

// Splits a run that has failed as a whole, until the program at fault is alone.
static void examine_parts(sp_batch *batch, const sp_batch_run *run) {
    sp_counts *counts = &batch->state->counts;
    uint64_t earlier = failures(counts);
    bool was_tracing = batch->tracing, hung = run->end == SP_TARGET_HUNG;
    // Halving would wait for a hang again and again. A target that hangs on everything shows that
    // on the first, so the end waits only for that one.
    uint32_t part = hung || run->baseline_end == SP_TARGET_HUNG ? 1 : (run->count + 1) / 2;
    batch->tracing |= sp_target_fault(run->end) != NULL;
    for (uint32_t at = 0; at < run->count; at += part) {
        sp_examine_programs(batch, run->programs + at,
                            run->count - at < part ? run->count - at : part);
        batch->tracing &= was_tracing || !hung;
    }
    batch->tracing &= was_tracing;
    counts->unsettled += hung && is_stopped(batch) && failures(counts) == earlier;
}

void sp_examine_programs(sp_batch *batch, const void *const *programs, uint32_t count) {
    if (is_stopped(batch))
        return;
    sp_arena arena = {0};
    sp_batch_run run = {programs, .count = count};
    batch->kind->run(batch, &arena, &run);
    bool spoilt = count > 1 && (run.end != SP_TARGET_RAN || run.baseline_end != SP_TARGET_RAN);
    if (!spoilt)
        examine_run(batch, &run);
    batch->kind->release(batch, &run);
    sp_arena_free(&arena);
    if (spoilt)
        examine_parts(batch, &run);
}

void sp_examine(sp_examiner *examiner, const sp_order *order) {
    const sp_job *job = examiner->job;
    sp_worker_state *state = examiner->state;
    sp_batch batch = {examiner,
                      sp_shows_steps(job->ctx->whole.target->compiler) ? &sp_batch_of_texts
                                                                       : &sp_batch_of_functions,
                      job->ctx,
                      state,
                      order->first,
                      .booked = sp_cpu_microseconds()};
    if (order->kind == SP_ORDER_CRASH_FILE)
        batch.kind->crash_file(&batch, order->path);
    else if (order->kind == SP_ORDER_SEED_FILE)
        batch.kind->seeds(&batch, &job->supply.corpus.at[order->file], (uint32_t)order->count);
    while (order->kind == SP_ORDER_SUPPLY && state->done < order->count && !state->stop &&
           (job->deadline <= 0 || sp_now() < job->deadline)) {
        sp_pulse_set(batch.ctx->pulse, SP_MAKING, SP_PATIENCE_SECONDS);
        batch.kind->supply(&batch, order->count - state->done);
    }
    sp_book(&batch, &state->counts.run_microseconds);
}
