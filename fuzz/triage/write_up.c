// Puts a fault as the facts and files of a finding.
#include "fuzz/triage/write_up.h"

#include <stdlib.h>
#include <string.h>

#include "results/cause.h"
#include "results/counterexample.h"
#include "results/family.h"
#include "results/harm.h"

void sp_note_opt(json_t *facts, const sp_target_spec *spec) {
    if (!spec->opt && !spec->opt_arg_count)
        return;
    json_t *args = json_array();
    for (uint32_t i = 0; i < spec->opt_arg_count; i++)
        json_array_append_new(args, sp_json_text(spec->opt_args[i]));
    if (spec->opt)
        json_object_set_new(facts, "opt", sp_json_text(spec->opt));
    json_object_set_new(facts, "opt_args", args);
}

static json_t *target_facts(const sp_context *ctx, const sp_subject *subject) {
    json_t *facts = json_pack("{so so so so ss}", "pass", sp_json_text(subject->pass), "target",
                              sp_json_text(ctx->whole.text), "version",
                              sp_json_text(subject->target->version), "reduced_target",
                              sp_json_text(subject->text), "language", subject->target->extension);
    sp_finding_note_llvm(facts);
    sp_note_opt(facts, &ctx->settings.target);
    return facts;
}

static bool is_needed(const sp_func *func, const sp_global *global) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->op != SP_OP_GLOBAL)
                continue;
            const sp_contents *contents = value->global->contents;
            if (value->global == global || (contents && contents->relocation_count))
                return true;
        }
    }
    return false;
}

char *sp_source_alone(const sp_subject *subject, const sp_func *func) {
    sp_func *alone = sp_func_clone(func);
    sp_module view = *func->module;
    view.globals.at = NULL;
    view.globals.count = view.globals.capacity = 0;
    for (uint32_t i = 0; i < func->module->globals.count; i++)
        if (is_needed(func, func->module->globals.at[i]))
            SP_PUSH(&alone->arena, view.globals, func->module->globals.at[i]);
    alone->module = &view;
    sp_error error;
    char *text = sp_target_source(subject->target, (const sp_func *[]){alone}, 1, &error);
    sp_func_free(alone);
    return text;
}

static void describe_cause(const sp_fault *fault, json_t *facts) {
    const sp_counterexample *found = fault->counterexample;
    sp_cause cause = sp_cause_of_rewrite(fault->before, fault->after, found);
    const char *family = sp_family_of_rewrite(fault->before, fault->after, found);
    json_object_set_new(facts, "cause", sp_json_text(family ? family : cause.text));
    if (family)
        json_object_set_new(facts, "trigger", sp_json_text(cause.text));
    sp_finding_set_change(facts, fault->before, fault->after, found);
}

static void describe_miscompile(const sp_subject *subject, const sp_fault *fault,
                                sp_finding *finding) {
    json_t *facts = finding->facts;
    const sp_counterexample *found = fault->counterexample;
    sp_finding_set_harm(facts, found);
    if (found->harm == SP_HARM_TOLERATED)
        json_object_set_new(facts, "cause", json_string(sp_looseness_words(found->looseness)));
    else if (fault->rule)
        json_object_set_new(facts, "cause", json_string(fault->rule));
    else
        describe_cause(fault, facts);
    json_object_set_new(facts, "summary", sp_json_text(found->summary));
    json_object_set_new(facts, "counterexample", sp_counterexample_json(found));
    if (fault->reversed)
        json_object_set_new(facts, "reversed", json_true());
    if (!fault->rule)
        return;
    json_object_set_new(facts, "pass", json_string(fault->pass));
    json_object_set_new(facts, "rule", json_string(fault->rule));
    free(finding->texts[SP_FILE_BEFORE]);
    finding->texts[SP_FILE_BEFORE] = sp_source_alone(subject, fault->before);
    finding->texts[SP_FILE_AFTER] = sp_source_alone(subject, fault->after);
}

static void describe_failure(const sp_trial *trial, const sp_fault *fault, sp_finding *finding) {
    sp_cause complaint = sp_cause_of_message(trial->message);
    const char *cause = fault->kind == SP_HANG ? "does not end" : complaint.text;
    json_object_set_new(finding->facts, "cause", sp_json_text(cause));
    json_object_set_new(finding->facts, "summary", sp_json_text(cause));
    json_object_set_new(finding->facts, "errors", sp_json_text(trial->message));
}

sp_finding sp_write_up(const sp_context *ctx, sp_trial *trial, const sp_fault *fault,
                       uint32_t instructions) {
    const char *output = fault->rule ? NULL : sp_trial_output(trial);
    sp_finding finding = {.facts = json_pack("{si ss si}", "format", SP_FINDING_FORMAT, "kind",
                                             sp_fault_name(fault->kind), "instructions",
                                             (int)instructions),
                          {[SP_FILE_BEFORE] = strdup(sp_program_text(trial->before)),
                           [SP_FILE_AFTER] = output ? strdup(output) : NULL}};
    json_object_update_new(finding.facts, target_facts(ctx, trial->subject));
    if (fault->kind == SP_MISCOMPILE)
        describe_miscompile(trial->subject, fault, &finding);
    else
        describe_failure(trial, fault, &finding);
    sp_finding_christen(finding.facts);
    return finding;
}
