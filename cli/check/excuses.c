#include "cli/check/excuses.h"

#include <string.h>

#include "core/base/clock.h"
#include "fuzz/triage/known.h"
#include "verify/identity.h"

// For reducing a fault, to compare it with those of a campaign.
static const double REDUCE_SECONDS = 60;

static bool open_context(sp_context *ctx, const sp_options *options, sp_target_spec spec,
                         sp_error *error) {
    return sp_context_open(
        ctx,
        &(sp_context_settings){.target = spec, .baseline = sp_option_text(options, "baseline")},
        error);
}

bool sp_load_excuses(sp_report *report, sp_error *error) {
    const sp_options *options = report->options;
    bool loaded = sp_load_known(options, &report->known, error);
    if (!loaded || !sp_option_text(options, "baseline"))
        return loaded;
    sp_context ctx;
    if (!open_context(&ctx, options,
                      (sp_target_spec){.text = "llvm:verify", .timeout = options->check.timeout},
                      error))
        return false;
    sp_context_close(&ctx);
    return true;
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
static const sp_target_outcome *run_baseline(const sp_report *report, sp_baseline_run *run) {
    if (!run || !report->step || !sp_option_text(report->options, "baseline"))
        return NULL;
    sp_target_spec spec = report->target->spec;
    bool is_part = is_spelt_out(report->target, report->step);
    spec.text = is_part ? spec.text : report->step->target;
    sp_context ctx;
    sp_error ignored; // what the baseline cannot do excuses nothing
    if (!run->tried && open_context(&ctx, report->options, spec, &ignored)) {
        const sp_subject *ours = is_part ? pass_in(&ctx, report->step->target) : &ctx.whole;
        const sp_target *theirs = ours && ours->baseline ? ours->baseline->target : NULL;
        run->ran = theirs;
        if (theirs)
            run->outcome = sp_target_run(theirs, &theirs->whole, report->before);
        sp_context_close(&ctx);
    }
    run->tried = true;
    return run->ran ? &run->outcome : NULL;
}

static bool is_inherited(const sp_target_outcome *baseline, sp_func_pair pair,
                         const sp_result *result) {
    if (!baseline || !baseline->after)
        return false;
    const sp_func *theirs =
        sp_module_func(sp_program_module(baseline->after, false), pair.before->name);
    if (!theirs || !pair.after)
        return !theirs && !pair.after;
    sp_error ignored;
    if (sp_comparable(theirs, pair.after, &ignored) && sp_identical(theirs, pair.after))
        return true;
    if (!result->counterexample || result->reversed ||
        !sp_comparable(pair.before, theirs, &ignored))
        return false;
    sp_runner *runner = sp_runner_new();
    bool shared =
        sp_shares_miscompile(runner, pair.before, pair.after, theirs, result->counterexample);
    sp_runner_free(runner);
    return shared;
}

static bool is_known(const sp_report *report, const json_t *record, sp_failure failure) {
    if (!report->known.findings)
        return false;
    sp_arena arena = {0};
    failure.pass = sp_json_member(record, "pass");
    if (report->target && !sp_shows_steps(report->target->compiler)) {
        failure.target = report->target->spec;
        failure.target.text = sp_record_target(&arena, report, record);
        failure.target.timeout = report->options->check.timeout;
        failure.target.isolated = false;
    }
    bool known = sp_known_has(&report->known, &failure, sp_now() + REDUCE_SECONDS);
    sp_arena_free(&arena);
    return known;
}

void sp_excuse_result(const sp_report *report, sp_baseline_run *baseline, sp_func_pair pair,
                      const sp_result *result, json_t *record) {
    sp_failure failure = {
        .before = pair.before, .after = pair.after, .counterexample = result->counterexample};
    if (is_inherited(run_baseline(report, baseline), pair, result))
        json_object_set_new(record, "inherited", json_true());
    else if (result->counterexample && is_known(report, record, failure))
        json_object_set_new(record, "known", json_true());
}

void sp_excuse_failure(const sp_report *report, const sp_target_outcome *outcome, json_t *record) {
    sp_fault_kind kind = sp_fault_of_status(outcome->status);
    if (!kind)
        return;
    sp_baseline_run run = {0};
    const sp_target_outcome *theirs = run_baseline(report, &run);
    if (theirs && theirs->status == outcome->status &&
        sp_same_complaint(kind, outcome->message, theirs->message))
        json_object_set_new(record, "inherited", json_true());
    else if (is_known(report, record, (sp_failure){.kind = kind, .message = outcome->message}))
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

bool *sp_excuse_changes(sp_arena *arena, const sp_report *report, const sp_llvm_changes *changes) {
    bool *inherited = SP_NEW_ARRAY(arena, bool, changes->count);
    sp_baseline_run run = {0};
    const sp_target_outcome *baseline = changes->count ? run_baseline(report, &run) : NULL;
    if (baseline && baseline->after && baseline->after->llvm) {
        const sp_llvm *theirs = baseline->after->llvm;
        sp_llvm_changes made = sp_llvm_module_changes(arena, report->before->llvm, theirs);
        sp_llvm_changes apart = sp_llvm_module_changes(arena, theirs, report->after->llvm);
        const sp_module *ours = sp_program_module(report->after, false);
        for (uint32_t i = 0; i < changes->count; i++) {
            const sp_llvm_change *change = &changes->at[i];
            const sp_func *func = change->symbol ? sp_module_func(ours, change->symbol) : NULL;
            inherited[i] = has_change(&made, change, true) && !has_change(&apart, change, false) &&
                           (!func || is_inherited(baseline, (sp_func_pair){func, func, NULL},
                                                  &(sp_result){0}));
        }
    }
    sp_target_outcome_free(&run.outcome);
    return inherited;
}
