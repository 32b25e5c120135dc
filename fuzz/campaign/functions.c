// Batches for a filter of IR: functions of one module, which are run before any is proved.
#include <stdio.h>

#include "fuzz/campaign/batch.h"
#include "fuzz/campaign/encoding.h"
#include "fuzz/campaign/turn.h"
#include "fuzz/triage/stepwise.h"
#include "fuzz/triage/write_up.h"
#include "results/harm.h"
#include "verify/identity.h"

enum {
    RUNS = 8,
    SEED_RUNS = 1024,
    SURE_REDUCTIONS = 2,
    CHEAP_REDUCTIONS = 200, // the same, where they are cheap and the job is to be repeatable
    CHEAP_TOLERATED_REDUCTIONS = 8,
    MAX_CRASH_FILE = 1 << 20,
};

typedef struct trials {
    sp_trial own, baseline;
} trials;

typedef struct failure {
    sp_batch *batch;
    const sp_func *func;
    sp_trial *trial;
    const sp_fault *fault;
    sp_harm harm; // the fault's, or a worse one that its reduction has shown
} failure;

static bool fails_campaign(const sp_batch *s, const sp_fault *fault) {
    return fault->kind != SP_MISCOMPILE ||
           sp_harms_have(s->examiner->job->fail_on, sp_fault_harm(fault));
}

// Once the time is up, a hang of a single pass is kept as it is: each further run would wait for
// it.
static bool is_late_hang(const failure *f) {
    return f->fault->kind == SP_HANG && f->batch->state->stop && f->batch->ctx->passes.count <= 1 &&
           f->trial->before;
}

static sp_triage_end reduce(void *context, sp_symptom *symptom, uint32_t *needs) {
    failure *f = context;
    sp_batch *s = f->batch;
    (void)symptom;
    // A fault that another hides in a generated program will show alone in a later one.
    sp_triage_plan plan = {
        sp_reduction_deadline(s, fails_campaign(s, f->fault) && f->fault->kind == SP_MISCOMPILE),
        s->examiner->job->only_failing, needs, s->source ? sp_report_finding : NULL, s};
    sp_finding finding;
    sp_triage_end end = SP_TRIAGE_FOUND;
    if (is_late_hang(f)) {
        finding = sp_write_up(s->ctx, f->trial, f->fault, sp_count_instructions(f->func));
        finding.texts[SP_FILE_INPUT] = sp_source_alone(f->trial->subject, f->func);
        json_object_set_new(finding.facts, "reduced", json_false());
    } else {
        end = sp_triage(s->ctx, f->func, f->fault, &plan, &finding);
    }
    if (end == SP_TRIAGE_FOUND) {
        f->harm = sp_finding_harm(finding.facts);
        sp_report_finding(s, &finding);
    }
    sp_finding_free(&finding);
    return end;
}

static bool pursue_in(failure *f, const char *culprit) {
    const sp_batch *s = f->batch;
    const sp_job *job = s->examiner->job;
    bool cheap = s->ctx->whole.target->in_process && f->fault->runs && job->repeatable;
    sp_suspect suspect = {sp_symptom_hash(f->trial, f->fault, culprit), fails_campaign(s, f->fault),
                          f->fault->kind == SP_HANG, .reduce = reduce, .context = f};
    if (suspect.fails) {
        suspect.sure = s->source ? UINT32_MAX : cheap ? CHEAP_REDUCTIONS : SURE_REDUCTIONS;
        suspect.shares_time = suspect.has_needs = true;
        suspect.needs = sp_needs_of(f->func);
    } else if (!job->only_failing) {
        suspect.sure = cheap ? CHEAP_TOLERATED_REDUCTIONS : SURE_REDUCTIONS;
        suspect.shares_time = !job->repeatable;
    }
    return sp_pursue(f->batch, &suspect);
}

// Returns whether the baseline turned out to share the fault.
//
// Among lineups, one pass's common fault would have the symptoms of another's rare one, so the pass
// is named first. A fault that takes several is cut down to those, or each order would be a cause.
static bool pursue(failure *f) {
    sp_batch *s = f->batch;
    sp_context *ctx = s->ctx;
    if (!s->examiner->job->ctx->whole.target->lineups)
        return pursue_in(f, NULL);
    const sp_subject *culprit =
        ctx->passes.count ? sp_culprit_of(ctx, f->func, f->fault) : &ctx->whole;
    bool is_drawn = ctx != s->examiner->job->ctx;
    for (uint32_t i = 0; is_drawn && culprit == &ctx->whole && i < ctx->passes.count; i++) {
        sp_turn fewer;
        if (!sp_turn_without(&fewer, ctx, i))
            continue;
        s->ctx = fewer.ctx;
        bool fails = sp_culprit_of(s->ctx, f->func, f->fault);
        bool inherited = fails && pursue(f);
        s->ctx = ctx;
        sp_turn_end(&fewer);
        if (fails)
            return inherited;
    }
    return pursue_in(f, culprit ? culprit->pass : NULL);
}

// The core's rewrites are tallied as they are judged. Runs judge a whole pipeline, so a fault that
// they find is traced to its rewrite here.
static void tally(sp_batch *s, const sp_trial *trial, uint32_t index, const sp_fault *fault,
                  bool solved) {
    const sp_subject *subject = trial->subject;
    if (fault->kind > SP_MISCOMPILE)
        return;
    if (!sp_names_rewrites(subject->target)) {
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
static sp_fault solve(sp_batch *s, const sp_func *func, const sp_trial *trial, uint32_t index,
                      sp_fault found) {
    sp_book(s, &s->state->counts.run_microseconds);
    double seconds = s->source ? 0 : s->examiner->job->proof_seconds;
    sp_effort effort = {
        .solver = true, .seconds = seconds, .quick = seconds > 0, .tally = &s->state->tally};
    bool proved =
        !found.kind && sp_can_prove_stepwise(s->ctx) && sp_prove_stepwise(s->ctx, func, &effort);
    sp_fault solved =
        proved ? (sp_fault){.verdict = SP_PROVED} : sp_judge(s->ctx, trial, index, &effort);
    sp_book(s, &s->state->counts.solver_microseconds);
    bool stands = found.kind && !sp_fault_is_worse(&solved, &found);
    found.otherwise_proved = solved.otherwise_proved;
    sp_fault_free(stands ? &solved : &found);
    return stands ? found : solved;
}

static bool is_as_baseline(const trials *t, uint32_t index) {
    if (!t->baseline.subject || t->baseline.end != SP_TARGET_RAN)
        return false;
    const sp_func *ours = t->own.pairs[index].after, *theirs = t->baseline.pairs[index].after;
    return ours && theirs && sp_identical(ours, theirs);
}

static sp_program_end examine(sp_batch *s, const sp_batch_run *run, uint32_t index) {
    trials *t = run->own;
    const sp_func *func = run->programs[index];
    const sp_pair *pair = run->end == SP_TARGET_RAN ? &t->own.pairs[index] : NULL;
    if (pair && (!pair->changed || is_as_baseline(t, index)))
        return (sp_program_end){.is_changed = pair->changed, .is_as_baseline = true};
    bool solved = !pair || !pair->after;
    sp_effort effort = {.runs = s->source ? SEED_RUNS : RUNS, .seed = sp_batch_index(s)};
    sp_fault fault = sp_judge(s->ctx, &t->own, index, &effort);
    if (!solved && (!fault.kind || !fails_campaign(s, &fault)) && sp_should_prove(s)) {
        fault = solve(s, func, &t->own, index, fault);
        solved = true;
    }
    failure f = {s, func, &t->own, &fault, sp_fault_harm(&fault)};
    bool inherited =
        fault.kind &&
        (sp_baseline_shares(s->ctx, &t->own, index, &fault, &t->baseline, index) || pursue(&f));
    if (!inherited)
        tally(s, &t->own, index, &fault, solved);
    sp_program_end end = {.is_changed = true,
                          .is_inherited = inherited,
                          .fault = fault.kind,
                          .harm = f.harm,
                          .is_only_tested = !solved,
                          .otherwise_proved = fault.otherwise_proved,
                          .verdict = fault.verdict,
                          .rewrites = pair ? pair->rewrites : 0,
                          .rewrites_proved = fault.rewrites_proved};
    sp_fault_free(&fault);
    return end;
}

static void run_target(sp_batch *s, sp_arena *arena, sp_batch_run *run) {
    const sp_subject *subject = &s->ctx->whole;
    const sp_func *const *funcs = (const sp_func *const *)run->programs;
    trials *t = run->own = SP_NEW(arena, trials);
    sp_trial_options options = {.visit = sp_reach_rewrite, .context = &s->state->reach};
    sp_try(s->ctx, subject, funcs, run->count, &options, &t->own);
    if (subject->baseline && (t->own.end == SP_TARGET_RAN || run->count == 1))
        sp_try(s->ctx, subject->baseline, funcs, run->count, NULL, &t->baseline);
    run->end = t->own.end;
    run->baseline_end = t->baseline.end;
    run->message = t->own.message;
}

static void release(const sp_batch *s, const sp_batch_run *run) {
    trials *t = run->own;
    (void)s;
    sp_trial_free(&t->baseline);
    sp_trial_free(&t->own);
}

// Ends the turn.
static void examine_in_turn(sp_batch *s, sp_turn *turn, const sp_func *const *funcs,
                            uint32_t count) {
    s->ctx = turn->ctx;
    sp_examine_programs(s, (const void *const *)funcs, count);
    s->ctx = turn->base;
    sp_turn_end(turn);
}

static void examine_supply(sp_batch *s, uint64_t most) {
    sp_supply supply = s->examiner->job->supply;
    sp_turn turn;
    sp_turn_begin(&turn, s->ctx,
                  sp_hash_mix(sp_hash_mix(2, supply.seed), sp_batch_index(s) / supply.group_size));
    if (*turn.lineup.aim) {
        supply.settings.aim = turn.lineup.aim;
        supply.settings.size = turn.lineup.size;
    }
    sp_group group;
    sp_supply_group(&supply, sp_batch_index(s), most, &group, &s->state->reach.generator);
    examine_in_turn(s, &turn, (const sp_func *const *)group.funcs, group.count);
    sp_group_free(&group);
}

static void examine_seeds(sp_batch *s, const sp_seed_file *file, uint32_t count) {
    const sp_func *const *funcs = file->at + s->first;
    s->source = funcs[0]->module->file ? funcs[0]->module->file : "the corpus";
    sp_examine_programs(s, (const void *const *)funcs, count);
    const sp_lineups *lineups = s->ctx->whole.target->lineups;
    for (uint32_t number = 1; lineups && number <= lineups->pass_count && !s->state->stop;
         number++) {
        sp_turn turn;
        sp_turn_begin(&turn, s->ctx, number);
        if (turn.ctx == s->ctx)
            continue;
        s->state->done = 0;
        examine_in_turn(s, &turn, funcs, count);
    }
}

static void examine_crash_file(sp_batch *s, const char *path) {
    FILE *in = fopen(path, "re");
    if (!in)
        return;
    sp_arena arena = {0};
    uint8_t *data = sp_alloc(&arena, MAX_CRASH_FILE, 1);
    const sp_target *target = s->examiner->job->ctx->whole.target;
    sp_coding encoding = {0};
    if (target->llvm_version)
        encoding = (sp_coding){s->examiner->job->supply.settings, target->lineups};
    sp_module *module = sp_decode_program(&encoding, data, fread(data, 1, MAX_CRASH_FILE, in));
    fclose(in);
    s->source = path;
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        sp_turn turn;
        sp_turn_begin(&turn, s->ctx, sp_lineup_of(&encoding, module->funcs.at[i]));
        examine_in_turn(s, &turn, (const sp_func *const *)&module->funcs.at[i], 1);
    }
    sp_module_free(module);
    sp_arena_free(&arena);
}

const sp_batch_kind sp_batch_of_functions = {examine_supply, examine_seeds, examine_crash_file,
                                             run_target,     examine,       release};
