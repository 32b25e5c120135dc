// Gives a finding's reduced input to a filter of IR again.
#include "fuzz/triage/diagnosis.h"
#include "fuzz/triage/fault.h"
#include "results/counterexample.h"
#include "results/harm.h"
#include "verify/identity.h"

enum { RUNS = 1024 };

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

void sp_take_ir_fault(const sp_fault *fault, sp_diagnosis *found) {
    const sp_counterexample *shown = fault->counterexample;
    sp_diagnosis_free(found);
    found->verdict = fault->verdict;
    found->otherwise_proved = fault->otherwise_proved;
    snprintf(found->reason, sizeof found->reason, "%.255s", shown ? shown->summary : fault->reason);
    if (!fault->kind)
        return;
    json_t *facts = found->finding.facts = json_pack("{ss ss}", "kind", sp_fault_name(fault->kind),
                                                     "harm", sp_harm_name(sp_fault_harm(fault)));
    if (!shown)
        return;
    sp_finding_set_harm(facts, shown);
    json_object_set_new(facts, "counterexample", sp_counterexample_json(shown));
    found->text = sp_counterexample_text(shown);
}

void sp_diagnose_ir(const sp_case *c, sp_diagnosis *found) {
    sp_arena arena = {0};
    sp_trial trial;
    sp_try_text(c->ctx, &c->ctx->whole, c->file, c->text, c->function, &trial);
    sp_effort effort = {sp_stored_input(&arena, c->stored), RUNS, .polish = true};
    sp_fault fault = sp_judge_all(c->ctx, &trial, &effort, 0, &(uint32_t){0});
    if ((fault.verdict == SP_PROVED || fault.otherwise_proved) && is_out_of_context(c, &trial) &&
        !(fault.kind && sp_finding_harm(c->stored) == SP_HARM_TOLERATED)) {
        sp_fault_free(&fault);
        fault = (sp_fault){.verdict = SP_UNKNOWN,
                           .reason = "this is the LLVM that had the fault, but the pass does "
                                     "something else when it runs alone: check the build again"};
    }
    sp_take_ir_fault(&fault, found);
    found->ran = trial.end == SP_TARGET_RAN;
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    sp_arena_free(&arena);
}
