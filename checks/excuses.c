#include "checks/excuses.h"

#include <string.h>

#include "bridge/llvm/pipeline.h"
#include "core/base/clock.h"
#include "fuzz/triage/known.h"
#include "verify/identity.h"

// For reducing a fault, to compare it with those of a campaign.
static const double REDUCE_SECONDS = 60;

static bool open_context(sp_context *ctx, const sp_check_plan *plan, sp_target_spec spec,
                         sp_error *error) {
    return sp_context_open(ctx, &(sp_context_settings){.target = spec, .baseline = plan->baseline},
                           error);
}

bool sp_try_baseline(const sp_check_plan *plan, sp_error *error) {
    sp_context ctx = {0};
    sp_target_spec idle = {SP_LLVM_IDLE_TARGET, .timeout = plan->check.timeout};
    bool opens = !plan->baseline || open_context(&ctx, plan, idle, error);
    sp_context_close(&ctx);
    return opens;
}

// The pass of LLVM's own pipeline has its twin in the baseline's, with that version's parameters.
static const sp_subject *pass_in(const sp_context *ctx, const char *text) {
    for (uint32_t i = 0; i < ctx->passes.count; i++)
        if (!strcmp(ctx->passes.at[i].text, text))
            return &ctx->passes.at[i];
    return NULL;
}

static bool is_spelt_out(const sp_target *target, const sp_target_step *step) {
    for (uint32_t i = 0; target->passes.count > target->steps.count && i < target->passes.count;
         i++)
        if (!strcmp(target->passes.at[i].target, step->target))
            return true;
    return false;
}

// NULL where there is no baseline for this step.
static const sp_target_outcome *run_baseline(const sp_checks *checks, const sp_pair_files *files,
                                             sp_baseline_run *run) {
    if (!files || !files->step || !checks->plan.baseline)
        return NULL;
    sp_target_spec spec = checks->target->spec;
    bool is_part = is_spelt_out(checks->target, files->step);
    spec.text = is_part ? spec.text : files->step->target;
    sp_context ctx;
    sp_error ignored; // what the baseline cannot do excuses nothing
    if (!run->tried && open_context(&ctx, &checks->plan, spec, &ignored)) {
        const sp_subject *ours = is_part ? pass_in(&ctx, files->step->target) : &ctx.whole;
        const sp_target *theirs = ours && ours->baseline ? ours->baseline->target : NULL;
        run->ran = theirs;
        if (theirs)
            run->outcome = sp_target_run(theirs, &theirs->whole, files->before);
        sp_context_close(&ctx);
    }
    run->tried = true;
    return run->ran ? &run->outcome : NULL;
}

static bool is_inherited(const sp_target_outcome *baseline, const sp_judged *judged) {
    if (!baseline || !baseline->after)
        return false;
    const sp_result *result = &judged->result;
    const sp_func *theirs = sp_func_in(baseline->after, false, judged->src->name);
    if (!theirs || !judged->tgt)
        return !theirs && !judged->tgt;
    sp_error ignored;
    if (sp_comparable(theirs, judged->tgt, &ignored) && sp_identical(theirs, judged->tgt))
        return true;
    if (!result->counterexample || result->reversed ||
        !sp_comparable(judged->src, theirs, &ignored))
        return false;
    sp_runner *runner = sp_runner_new();
    bool shared =
        sp_shares_miscompile(runner, judged->src, judged->tgt, theirs, result->counterexample);
    sp_runner_free(runner);
    return shared;
}

static bool is_known(const sp_checks *checks, const json_t *record, sp_failure failure) {
    if (!checks->known.findings)
        return false;
    sp_arena arena = {0};
    failure.pass = sp_json_member(record, "pass");
    if (checks->target && !sp_shows_steps(checks->target->compiler)) {
        failure.target = checks->target->spec;
        failure.target.text = sp_record_target(&arena, checks, record);
        failure.target.timeout = checks->plan.check.timeout;
        failure.target.isolated = false;
    }
    bool known = sp_known_has(&checks->known, &failure, sp_now() + REDUCE_SECONDS);
    sp_arena_free(&arena);
    return known;
}

void sp_excuse_result(const sp_checks *checks, sp_baseline_run *kept, const sp_judged *judged,
                      json_t *record) {
    sp_failure failure = {.before = judged->src,
                          .after = judged->tgt,
                          .counterexample = judged->result.counterexample};
    sp_baseline_run own = {0};
    if (is_inherited(
            run_baseline(checks, judged->files, judged->files == checks->files ? kept : &own),
            judged))
        json_object_set_new(record, "inherited", json_true());
    else if (failure.counterexample && is_known(checks, record, failure))
        json_object_set_new(record, "known", json_true());
    sp_target_outcome_free(&own.outcome);
}

void sp_excuse_failure(const sp_checks *checks, const sp_target_outcome *outcome, json_t *record) {
    sp_fault_kind kind = sp_fault_of_status(outcome->status);
    if (!kind)
        return;
    sp_baseline_run run = {0};
    const sp_target_outcome *theirs = run_baseline(checks, checks->files, &run);
    if (theirs && theirs->status == outcome->status &&
        sp_same_complaint(kind, outcome->message, theirs->message))
        json_object_set_new(record, "inherited", json_true());
    else if (is_known(checks, record, (sp_failure){.kind = kind, .message = outcome->message}))
        json_object_set_new(record, "known", json_true());
    sp_target_outcome_free(&run.outcome);
}

static bool has_change(const sp_llvm_changes *changes, const sp_llvm_change *change, bool exactly) {
    for (uint32_t i = 0; i < changes->count; i++) {
        const sp_llvm_change *other = &changes->at[i];
        if (!strcmp(other->symbol ? other->symbol : "", change->symbol ? change->symbol : "") &&
            (!exactly || !strcmp(other->reason, change->reason)))
            return true;
    }
    return false;
}

bool *sp_excuse_changes(sp_arena *arena, const sp_checks *checks, const sp_llvm_changes *changes) {
    bool *inherited = SP_NEW_ARRAY(arena, bool, changes->count);
    sp_baseline_run run = {0};
    const sp_target_outcome *baseline =
        changes->count ? run_baseline(checks, checks->files, &run) : NULL;
    if (baseline && baseline->after && baseline->after->llvm) {
        const sp_llvm *theirs = baseline->after->llvm;
        sp_llvm_changes made = sp_llvm_module_changes(arena, checks->files->before->llvm, theirs);
        sp_llvm_changes apart = sp_llvm_module_changes(arena, theirs, checks->files->after->llvm);
        const sp_module *ours = sp_program_module(checks->files->after, false);
        for (uint32_t i = 0; i < changes->count; i++) {
            const sp_llvm_change *change = &changes->at[i];
            const sp_func *func = change->symbol ? sp_module_func(ours, change->symbol) : NULL;
            inherited[i] =
                has_change(&made, change, true) && !has_change(&apart, change, false) &&
                (!func || is_inherited(baseline, &(sp_judged){.src = func, .tgt = func}));
        }
    }
    sp_target_outcome_free(&run.outcome);
    return inherited;
}
