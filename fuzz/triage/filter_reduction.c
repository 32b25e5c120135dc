// Takes a filter's fault as far as it goes without reducing any text.
#include <string.h>

#include "core/base/clock.h"
#include "fuzz/triage/filter_faults.h"
#include "fuzz/triage/triage.h"

static const sp_subject *subject_named(const sp_context *ctx, const char *text) {
    for (uint32_t i = 0; i < ctx->passes.count; i++)
        if (strcmp(ctx->passes.at[i].text, text) == 0)
            return &ctx->passes.at[i];
    return &ctx->whole;
}

static sp_narrowed reduce_func(const sp_case *c, const sp_fault_search *search, sp_arena *arena,
                               const sp_func *func) {
    sp_trial trial;
    sp_try(c->ctx, &c->ctx->whole, &func, 1, NULL, &trial);
    sp_effort effort = {0};
    if (search->likeness->kind == SP_MISCOMPILE)
        effort = (sp_effort){sp_stored_input(arena, search->like), search->runs,
                             .sought = 1U << search->likeness->harm, .solver = !search->only_runs};
    sp_fault fault = sp_judge(c->ctx, &trial, 0, &effort);
    // The hint showed it at the first run, which says nothing of how rare it is.
    fault.runs = search->only_runs ? search->runs / SP_RUNS_MARGIN : fault.runs;
    sp_finding finding = {0};
    sp_narrowed narrowed = {0};
    sp_triage_plan plan = {c->deadline, .keeps_harm = true};
    if (sp_is_like(search->likeness, &trial, &fault) &&
        sp_triage(c->ctx, func, &fault, &plan, &finding) == SP_TRIAGE_FOUND)
        narrowed = (sp_narrowed){
            subject_named(c->ctx, sp_json_member(finding.facts, "reduced_target")),
            sp_strdup(arena, finding.texts[SP_FILE_BEFORE]), json_incref(finding.facts)};
    sp_finding_free(&finding);
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    return narrowed;
}

static sp_narrowed reduce_some_func(const sp_case *c, const sp_fault_search *search,
                                    sp_arena *arena) {
    const sp_target *target = c->ctx->whole.target;
    const char *wanted = search->function ? search->function : c->function;
    sp_program *program =
        sp_program_read(c->file, c->text, strlen(c->text), target->language, &(sp_error){0});
    sp_narrowed narrowed = {0};
    if (!program)
        return narrowed;
    const sp_module *module = sp_program_module(program, target->whole.sees_callees);
    for (uint32_t i = 0; !narrowed.text && i < module->funcs.count && sp_now() < c->deadline; i++)
        if (!wanted || strcmp(module->funcs.at[i]->name, wanted) == 0)
            narrowed = reduce_func(c, search, arena, module->funcs.at[i]);
    sp_program_free(program);
    return narrowed;
}

// Runs the passes one at a time, up to the first that has the fault.
static sp_narrowed find_pass(const sp_case *c, const sp_fault_search *search, sp_arena *arena) {
    const char *text = c->text;
    for (uint32_t i = 0; text && i < c->ctx->passes.count; i++) {
        const sp_subject *pass = &c->ctx->passes.at[i];
        sp_diagnosis found = sp_judge_filtered(c->ctx, pass, c->file, text, search);
        bool fails = found.finding.facts;
        sp_diagnosis_free(&found);
        if (fails)
            return (sp_narrowed){pass, text, NULL};
        sp_trial trial;
        sp_try_text(c->ctx, pass, c->file, text, NULL, &trial);
        text = trial.end == SP_TARGET_RAN ? sp_strdup(arena, sp_trial_output(&trial)) : NULL;
        sp_trial_free(&trial);
    }
    return (sp_narrowed){&c->ctx->whole, c->text, NULL};
}

sp_narrowed sp_narrow_filtered(const sp_case *c, const sp_fault_search *search, sp_arena *arena) {
    c->ctx->guarded |= search->likeness->kind == SP_CRASH || search->likeness->kind == SP_HANG;
    sp_narrowed narrowed = reduce_some_func(c, search, arena);
    return narrowed.text ? narrowed : find_pass(c, search, arena);
}
