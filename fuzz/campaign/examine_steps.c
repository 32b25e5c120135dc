// Each step of a program is proved. A fault is reduced while its cause is new, or has no program
// yet that shows it when run. A cause with a "change" is a general one, and only the reduced
// program tells which of its faults this is.
#include "bridge/system/stopwatch.h"
#include "core/base/format.h"
#include "fuzz/campaign/examine.h"
#include "fuzz/campaign/supply.h"
#include "fuzz/triage/step_faults.h"
#include "results/harm.h"

enum { SURE_TRIES = 3, RUN_SHARE = 4, TRIES_A_CAUSE = 6, TRIES_A_GENERAL_CAUSE = 24 };

// One program. One that is generated has no `text` until that is needed.
typedef struct program {
    uint64_t index;
    const char *text, *source;
    uint32_t place; // in its file
} program;

static bool is_settled(const json_t *facts) {
    return facts && !json_is_false(json_object_get(facts, "shown"));
}

// Once the table is full, every new cause shares its last row, and so is always reduced.
static uint32_t *times_tried(sp_worker_state *state, const json_t *facts) {
    static const char *const keys[] = {"kind", "pass", "harm", "cause"};
    uint64_t hash = 0;
    for (size_t i = 0; i < SP_COUNT_OF(keys); i++) {
        const char *text = sp_json_member(facts, keys[i]);
        hash = sp_hash_mix(hash, sp_hash_bytes(text, strlen(text)));
    }
    struct sp_tried_cause *row = state->causes, *last = row + SP_COUNT_OF(state->causes) - 1;
    while (row < last && row->times && row->hash != hash)
        row++;
    if (row->hash != hash)
        *row = (struct sp_tried_cause){hash, 0};
    return &row->times;
}

static void reduce(sp_examiner *examiner, const program *p, const char *text, sp_diagnosis *found) {
    const sp_job *job = examiner->job;
    sp_worker_state *state = examiner->state;
    const json_t *facts = found->finding.facts;
    uint32_t *times = times_tried(state, facts);
    bool is_general = json_object_get(facts, "change");
    bool is_repeat =
        is_general ? *times >= TRIES_A_GENERAL_CAUSE
                   : is_settled(sp_finding_among(facts, job->kept)) || *times >= TRIES_A_CAUSE;
    // Only a reduction tells such a compiler's faults apart, so they get a share of the time.
    if (job->ctx->whole.target->compiler->source.blame) {
        const sp_counts *counts = &state->counts;
        is_general = true;
        is_repeat = *times >= SURE_TRIES &&
                    counts->reduce_microseconds * RUN_SHARE > counts->run_microseconds;
    }
    if ((!is_general && sp_known_name(job->known, facts)) || (!p->source && is_repeat)) {
        state->counts.unreduced++;
        return;
    }
    bool fails = state->reducing = sp_finding_fails(facts, job->fail_on);
    ++*times;
    sp_step_reduction plan = {text, NULL, sp_reduction_deadline(job, fails), !p->source, true};
    if (sp_reduce_step_fault(job->ctx, &plan, found)) {
        if (is_general) // a known fault must not use up the tries of the others
            *times -= sp_known_name(job->known, found->finding.facts) != NULL;
        else if (is_settled(found->finding.facts))
            *times = TRIES_A_CAUSE;
        sp_report_finding(examiner, &found->finding, p->index, p->source);
    } else {
        state->counts.unrepeatable++;
        state->counts.unsettled += fails;
    }
    state->reducing = false;
}

static void count_outcome(sp_counts *counts, const sp_diagnosis *found, bool only_runs) {
    const json_t *facts = found->finding.facts;
    const char *kind = sp_json_member(facts, "kind");
    uint64_t *verdicts[] = {[SP_PROVED] = &counts->proved,
                            [SP_REFUTED] = &counts->refuted,
                            [SP_BOUNDED] = &counts->bounded,
                            [SP_UNKNOWN] = only_runs ? &counts->tested : &counts->unknown};
    counts->rewrites += found->steps;
    counts->rewrites_proved += found->proved;
    if (facts && found->verdict != SP_REFUTED) {
        ++*(!strcmp(kind, sp_fault_name(SP_CRASH))  ? &counts->crashes
            : !strcmp(kind, sp_fault_name(SP_HANG)) ? &counts->hangs
                                                    : &counts->invalid);
    } else if (!found->ran && !facts) {
        counts->rejected++;
    } else if (found->changed) {
        counts->changed++;
        ++*verdicts[found->verdict];
        *sp_counts_of_harm(counts, sp_finding_harm(facts)) += facts != NULL;
    }
}

static void examine_program(sp_examiner *examiner, const sp_compiled *made, const program *p) {
    const sp_job *job = examiner->job;
    const sp_target *target = job->ctx->whole.target;
    const sp_source_part *row = &target->compiler->source;
    sp_worker_state *state = examiner->state;
    sp_step_search search = {.in_one_program = !p->source,
                             .program = p->place,
                             .tally = &state->tally,
                             .only_runs = !p->source && !sp_is_sampled(job, p->index)};
    sp_diagnosis found = sp_judge_units(job->ctx, target, made, &search);
    if (made->status == SP_TARGET_REJECTED)
        snprintf(state->refusal, sizeof state->refusal, "%.*s",
                 (int)strcspn(made->error.cause, "\n"), made->error.cause);
    if (!found.finding.facts) {
        count_outcome(&state->counts, &found, search.only_runs || found.tested == found.steps);
    } else {
        sp_arena arena = {0};
        uint64_t began = sp_cpu_microseconds();
        const char *text =
            p->text ? p->text : row->generate(target, &arena, job->supply.seed, p->index);
        if (sp_baseline_has(job->ctx,
                            row->assemble && !p->source ? row->assemble(&arena, &text, 1) : text,
                            found.finding.facts)) {
            state->counts.inherited++;
        } else {
            count_outcome(&state->counts, &found, false);
            reduce(examiner, p, text, &found);
        }
        state->counts.reduce_microseconds += sp_cpu_microseconds() - began;
        sp_arena_free(&arena);
    }
    sp_diagnosis_free(&found);
    state->counts.programs++;
    state->done++;
}

// A file that fails is halved until the programs at fault stand alone.
static void examine_file(sp_examiner *examiner, const char *const *parts, uint64_t first,
                         uint32_t count) {
    sp_context *ctx = examiner->job->ctx;
    const sp_target *target = ctx->whole.target;
    const sp_source_part *row = &target->compiler->source;
    sp_arena arena = {0};
    sp_compiled made = {0};
    if (examiner->state->stop)
        return;
    uint64_t began = sp_cpu_microseconds();
    sp_compile(ctx, target, "before", row->assemble ? row->assemble(&arena, parts, count) : *parts,
               &made);
    examiner->state->counts.run_microseconds += sp_cpu_microseconds() - began;
    bool is_spoilt = made.status != SP_TARGET_RAN && count > 1;
    for (uint32_t i = 0; !is_spoilt && i < count && !(i && examiner->state->stop); i++)
        examine_program(examiner, &made, &(program){first + i, parts[i], .place = i});
    sp_compiled_free(target, &made);
    sp_arena_free(&arena);
    if (is_spoilt) {
        examine_file(examiner, parts, first, count / 2);
        examine_file(examiner, parts + count / 2, first + count / 2, count - count / 2);
    }
}

static uint64_t unbooked(const sp_counts *counts) {
    return sp_cpu_microseconds() - counts->run_microseconds - counts->reduce_microseconds;
}

void sp_examine_generated(sp_examiner *examiner, uint64_t first, uint32_t count) {
    const sp_target *target = examiner->job->ctx->whole.target;
    const sp_source_part *row = &target->compiler->source;
    sp_worker_state *state = examiner->state;
    uint64_t seed = examiner->job->supply.seed, began = unbooked(&state->counts);
    sp_arena arena = {0};
    const char *parts[SP_MAX_GROUP];
    for (uint32_t i = 0; i < count && !state->stop; i++) {
        if (row->draw) {
            sp_compiled made = {0};
            row->draw(target, seed, first + i, &made);
            examine_program(examiner, &made, &(program){.index = first + i});
            sp_compiled_free(target, &made);
            continue;
        }
        parts[i] = row->generate(target, &arena, seed, first + i);
        if (!row->assemble)
            examine_file(examiner, &parts[i], first + i, 1);
        else if (i + 1 == count)
            examine_file(examiner, parts, first, count);
    }
    state->counts.solver_microseconds += unbooked(&state->counts) - began;
    sp_arena_free(&arena);
}

void sp_examine_source(sp_examiner *examiner, const sp_seed_file *file) {
    const sp_target *target = examiner->job->ctx->whole.target;
    sp_compiled made = {0};
    sp_compile(examiner->job->ctx, target, file->path, file->text, &made);
    examine_program(examiner, &made, &(program){.text = file->text, .source = file->path});
    sp_compiled_free(target, &made);
}
