// Batches for a compiler that shows its steps: texts in its own language.
//
// A fault is reduced while its cause is new, or has no program yet that shows it when run. A cause
// with a "change" is a general one, and only the reduced program tells which of its faults this is.
#include <string.h>

#include "fuzz/campaign/batch.h"
#include "fuzz/triage/step_faults.h"
#include "results/harm.h"

enum { SURE_TRIES = 3, TRIES_A_CAUSE = 6, TRIES_A_GENERAL_CAUSE = 24 };

typedef struct failure {
    sp_batch *batch;
    const char *text;
    sp_diagnosis *found;
    bool is_general;
} failure;

static const sp_source_part *row_of(const sp_batch *s) {
    return &s->ctx->whole.target->compiler->source;
}

static bool is_settled(const json_t *facts) {
    return facts && !json_is_false(json_object_get(facts, "shown"));
}

static uint64_t symptom_of(const json_t *facts) {
    static const char *const keys[] = {"kind", "pass", "harm", "cause"};
    uint64_t hash = 0;
    for (size_t i = 0; i < SP_COUNT_OF(keys); i++) {
        const char *text = sp_json_member(facts, keys[i]);
        hash = sp_hash_mix(hash, sp_hash_bytes(text, strlen(text)));
    }
    return hash;
}

static sp_triage_end reduce(void *context, sp_symptom *symptom, uint32_t *needs) {
    const failure *f = context;
    sp_batch *s = f->batch;
    sp_finding *finding = &f->found->finding;
    *needs = 0;
    sp_case plan = {s->ctx, .text = f->text,
                    .deadline = sp_reduction_deadline(s, s->state->reducing), .is_trusted = true,
                    .is_generated = !s->source};
    if (!sp_reduce_fault(&plan, f->found))
        return SP_TRIAGE_GONE;
    if (f->is_general) // a known fault must not use up the tries of the others
        symptom->reductions -= sp_known_name(s->examiner->job->known, finding->facts) != NULL;
    else if (is_settled(finding->facts))
        symptom->reductions = TRIES_A_CAUSE;
    sp_report_finding(s, finding);
    return SP_TRIAGE_FOUND;
}

static void pursue(sp_batch *s, const char *text, sp_diagnosis *found) {
    const sp_job *job = s->examiner->job;
    const json_t *facts = found->finding.facts;
    // Only a reduction tells the faults of such a compiler apart, so they get a share of the time.
    bool is_blamed_late = row_of(s)->blame;
    failure f = {s, text, found, is_blamed_late || json_object_get(facts, "change")};
    uint32_t sure = !f.is_general && sp_known_name(job->known, facts) ? 0
                    : s->source                                       ? UINT32_MAX
                    : is_blamed_late                                  ? SURE_TRIES
                    : f.is_general                                    ? TRIES_A_GENERAL_CAUSE
                    : is_settled(sp_finding_among(facts, job->kept))  ? 0
                                                                      : TRIES_A_CAUSE;
    sp_pursue(s, &(sp_suspect){symptom_of(facts), sp_finding_fails(facts, job->fail_on),
                               sp_finding_kind(facts) == SP_HANG, sure, is_blamed_late,
                               .reduce = reduce, .context = &f});
}

// Returns whether the baseline shares the fault. A program that was drawn has no text yet.
static bool examine_fault(sp_batch *s, const char *text, sp_diagnosis *found) {
    const sp_source_part *row = row_of(s);
    sp_arena arena = {0};
    if (!text)
        text = row->generate(s->ctx->whole.target, &arena, s->examiner->job->supply.seed,
                             sp_batch_index(s));
    bool inherited = sp_baseline_has(
        s->ctx, row->assemble && !s->source ? row->assemble(&arena, &text, 1) : text,
        found->finding.facts);
    if (!inherited)
        pursue(s, text, found);
    sp_arena_free(&arena);
    return inherited;
}

static sp_program_end examine(sp_batch *s, const sp_batch_run *run, uint32_t index) {
    sp_counts *counts = &s->state->counts;
    sp_fault_search search = {.in_one_program = !s->source,
                              .program = index,
                              .tally = &s->state->tally,
                              .only_runs = !sp_should_prove(s)};
    sp_book(s, &counts->run_microseconds);
    sp_diagnosis found = sp_judge_units(s->ctx, s->ctx->whole.target, run->own, &search);
    sp_book(s, search.only_runs ? &counts->run_microseconds : &counts->solver_microseconds);
    const json_t *facts = found.finding.facts;
    sp_program_end end = {.is_refused = !found.ran && !facts,
                          .is_changed = found.changed,
                          .fault = sp_finding_kind(facts),
                          .harm = sp_finding_harm(facts),
                          .is_only_tested =
                              found.verdict == SP_PROVED
                                  ? found.proved < found.steps
                                  : found.verdict == SP_UNKNOWN &&
                                        (search.only_runs || found.tested == found.steps),
                          .verdict = found.verdict,
                          .rewrites = found.steps,
                          .rewrites_proved = found.proved};
    end.is_inherited = facts && examine_fault(s, run->programs[index], &found);
    sp_diagnosis_free(&found);
    return end;
}

static void run_target(sp_batch *s, sp_arena *arena, sp_batch_run *run) {
    const sp_target *target = s->ctx->whole.target;
    const sp_source_part *row = row_of(s);
    const char *const *texts = (const char *const *)run->programs;
    sp_compiled *made = run->own = SP_NEW(arena, sp_compiled);
    if (!*texts)
        row->draw(target, s->examiner->job->supply.seed, sp_batch_index(s), made);
    else
        sp_compile(s->ctx, target, s->source ? s->source : "before",
                   row->assemble && !s->source ? row->assemble(arena, texts, run->count) : *texts,
                   made);
    run->end = made->status;
    run->message = made->error.cause;
}

static void release(const sp_batch *s, const sp_batch_run *run) {
    sp_compiled_free(s->ctx->whole.target, run->own);
}

static void examine_supply(sp_batch *s, uint64_t most) {
    const sp_source_part *row = row_of(s);
    sp_arena arena = {0};
    const void *texts[SP_MAX_GROUP] = {0};
    uint32_t count = !row->assemble ? 1 : most < SP_MAX_GROUP ? (uint32_t)most : SP_MAX_GROUP;
    for (uint32_t i = 0; i < count && !row->draw; i++)
        texts[i] = row->generate(s->ctx->whole.target, &arena, s->examiner->job->supply.seed,
                                 sp_batch_index(s) + i);
    sp_examine_programs(s, texts, count);
    sp_arena_free(&arena);
}

static void examine_seeds(sp_batch *s, const sp_seed_file *file, uint32_t count) {
    s->source = file->path;
    sp_examine_programs(s, (const void *[]){file->text}, count);
}

const sp_batch_kind sp_batch_of_texts = {examine_supply, examine_seeds, NULL,
                                         run_target,     examine,       release};
