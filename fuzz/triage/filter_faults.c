#include "fuzz/triage/filter_faults.h"

#include "core/base/clock.h"
#include "fuzz/reduce/listing.h"
#include "results/counterexample.h"
#include "results/harm.h"
#include "verify/identity.h"

enum { RUNS = 2048 };

// The LLVM that made a finding cannot have fixed it. If its pass now does something else, that is
// because it runs alone, without the build's options and analyses.
static bool is_out_of_context(const sp_case *c, const sp_trial *trial) {
    const sp_target *target = trial->subject->target;
    if (!c->as_stored || !target->compiler->ir.apply || sp_names_rewrites(target) ||
        trial->count != 1 || !trial->pairs[0].after ||
        strcmp(sp_json_member(c->stored, "kind"), "miscompile") != 0 ||
        strcmp(sp_json_member(c->stored, "version"), target->version) != 0)
        return false;
    sp_program *programs[2];
    const sp_func *stored[2];
    bool differs = sp_finding_pair(c->as_stored, programs, stored) &&
                   !sp_identical(stored[1], sp_module_func(sp_program_module(trial->after, false),
                                                           trial->pairs[0].after->name));
    sp_program_free(programs[0]);
    sp_program_free(programs[1]);
    return differs;
}

static uint32_t count_instructions(const sp_trial *trial, const char *text) {
    uint32_t count = 0;
    if (trial->before && !trial->before->llvm) {
        const sp_module *module = sp_program_module(trial->before, false);
        for (uint32_t i = 0; i < module->funcs.count; i++)
            count += sp_count_instructions(module->funcs.at[i]);
        return count;
    }
    sp_arena arena = {0};
    sp_listing lines = sp_listing_of(&arena, text);
    for (uint32_t i = 0; i < lines.count; i++)
        if (sp_begins(lines.at[i], "define "))
            for (uint32_t end = sp_function_end(lines, i); ++i < end;)
                count += !sp_is_label(lines.at[i]);
    sp_arena_free(&arena);
    return count;
}

static void describe(const sp_trial *trial, const sp_fault *fault, uint32_t index,
                     sp_diagnosis *found) {
    const sp_counterexample *shown = fault->counterexample;
    const char *summary = fault->kind == SP_HANG ? "it does not end" : found->reason;
    json_t *facts = found->finding.facts =
        json_pack("{ss ss so so sI}", "kind", sp_fault_name(fault->kind), "harm",
                  sp_harm_name(sp_fault_harm(fault)), "pass", sp_json_text(trial->subject->pass),
                  "summary", sp_json_text(strndupa(summary, strcspn(summary, "\n"))),
                  "instructions", (json_int_t)found->size);
    found->culprit = trial->subject->target;
    found->runs = fault->runs;
    found->likeness = sp_likeness_of(trial, fault);
    found->likeness.rule = NULL; // runs alone blame none
    if (!shown)
        return;
    sp_finding_set_harm(facts, shown);
    json_object_set_new(facts, "function", sp_json_text(trial->pairs[index].before->name));
    json_object_set_new(facts, "counterexample", sp_counterexample_json(shown));
    found->text = sp_counterexample_text(shown);
}

static sp_diagnosis judge(sp_context *ctx, const sp_trial *trial, const char *text,
                          const sp_fault_search *search, const sp_effort *effort, double deadline) {
    const sp_likeness *likeness = search->likeness;
    uint32_t index = 0;
    sp_fault fault = likeness && likeness->kind != SP_MISCOMPILE && trial->end == SP_TARGET_RAN
                         ? (sp_fault){.verdict = SP_UNKNOWN}
                         : sp_judge_all(ctx, trial, effort, deadline, &index);
    sp_diagnosis found = {fault.verdict, .ran = trial->end == SP_TARGET_RAN,
                          .otherwise_proved = fault.otherwise_proved,
                          .size = search->quick ? 0 : count_instructions(trial, text)};
    snprintf(found.reason, sizeof found.reason, "%.255s",
             fault.counterexample ? fault.counterexample->summary : fault.reason);
    for (uint32_t i = 0; i < trial->count; i++)
        found.changed |= trial->pairs[i].changed;
    if (fault.kind && (!likeness || (search->quick ? sp_is_like(likeness, trial, &fault)
                                                   : sp_has_like_harm(likeness, &fault))))
        describe(trial, &fault, index, &found);
    sp_fault_free(&fault);
    return found;
}

static sp_harms harm_sought(const json_t *like) {
    return json_object_get(like, "counterexample") ? 1U << sp_finding_harm(like) : 0;
}

sp_diagnosis sp_judge_filtered(sp_context *ctx, const sp_subject *subject, const char *file,
                               const char *text, const sp_fault_search *search) {
    sp_arena arena = {0};
    sp_trial trial;
    sp_try_text(ctx, subject, file, text, search->function, &trial);
    sp_effort effort = {sp_stored_input(&arena, search->like), search->quick ? search->runs : RUNS,
                        .sought = harm_sought(search->like), .solver = !search->only_runs,
                        .polish = !search->quick};
    sp_diagnosis found = judge(ctx, &trial, text, search, &effort, 0);
    sp_trial_free(&trial);
    sp_arena_free(&arena);
    return found;
}

bool sp_judge_filtered_case(const sp_case *c, bool to_reduce, sp_diagnosis *found,
                            sp_error *error) {
    sp_arena arena = {0};
    sp_trial trial;
    bool was_guarded = c->ctx->guarded;
    c->ctx->guarded |= to_reduce;
    sp_try_text(c->ctx, &c->ctx->whole, c->file, c->text, c->function, &trial);
    c->ctx->guarded = was_guarded;
    sp_effort effort = {sp_stored_input(&arena, c->stored), RUNS,
                        .sought = to_reduce ? harm_sought(c->stored) : 0, .solver = true,
                        .polish = !to_reduce};
    // The solver gets half of a reduction's time.
    *found = judge(c->ctx, &trial, c->text, &(sp_fault_search){0}, &effort,
                   to_reduce ? (sp_now() + c->deadline) / 2 : 0);
    if ((found->verdict == SP_PROVED || found->otherwise_proved) && is_out_of_context(c, &trial) &&
        !(found->finding.facts && sp_finding_harm(c->stored) == SP_HARM_TOLERATED)) {
        sp_diagnosis_free(found);
        *found = (sp_diagnosis){SP_UNKNOWN,
                                "this is the LLVM that had the fault, but the pass does something "
                                "else when it runs alone: check the build again",
                                .ran = true};
    }
    bool taken = trial.end != SP_TARGET_REJECTED || sp_fail(error, c->file, 0, "%s", trial.message);
    sp_trial_free(&trial);
    sp_arena_free(&arena);
    return taken;
}
