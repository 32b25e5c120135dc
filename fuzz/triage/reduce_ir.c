// The failing function is reduced in our IR, as a campaign's findings are. Where it does not fail
// the same way there, the file's text is reduced instead.

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "fuzz/reduce/listing.h"
#include "fuzz/reduce/text.h"
#include "fuzz/triage/diagnosis.h"
#include "fuzz/triage/triage.h"
#include "results/harm.h"

enum { FIRST_RUNS = 2048, LEAST_RUNS = 96, RUNS_MARGIN = 4 };

// A fault, by what must stay the same of it.
typedef struct hunt {
    const sp_case *job;
    sp_context *ctx;
    const sp_subject *subject;
    const char *function; // of a miscompilation
    sp_likeness like;
    sp_effort effort;
    sp_arena arena, hints;
} hunt;

static const sp_module *module_of(const sp_trial *trial, sp_program *program) {
    return sp_program_module(program, trial->subject->target->whole.sees_callees);
}

static bool text_fails(void *context, const char *text) {
    hunt *h = context;
    sp_trial trial;
    sp_try_text(h->ctx, h->subject, h->job->file, text, h->function, &trial);
    sp_fault fault = h->like.kind == SP_MISCOMPILE || trial.end != SP_TARGET_RAN
                         ? sp_judge(h->ctx, &trial, 0, &h->effort)
                         : (sp_fault){0};
    bool fails = sp_is_like(&h->like, &trial, &fault);
    if (fails)
        sp_take_hint(&h->effort, &h->hints, &fault);
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    return fails;
}

// A finding's own fault, and otherwise the worst of the file. The solver gets half of the time.
static sp_fault find_fault(hunt *h, const sp_trial *trial) {
    const json_t *stored = h->job->stored;
    bool is_wrong = json_object_get(stored, "counterexample");
    sp_effort effort = {sp_stored_input(&h->arena, stored), FIRST_RUNS,
                        .sought = is_wrong ? 1U << sp_finding_harm(stored) : 0};
    uint32_t index;
    sp_fault fault =
        sp_judge_all(h->ctx, trial, &effort, (sp_now() + h->job->deadline) / 2, &index);
    if (fault.kind == SP_MISCOMPILE)
        h->function = sp_strdup(&h->arena, trial->pairs[index].before->name);
    return fault;
}

static void settle(hunt *h, const sp_trial *trial, const sp_fault *fault) {
    h->like = sp_likeness_of(trial, fault);
    h->like.rule = NULL; // runs alone blame none
    h->effort = (sp_effort){.runs = LEAST_RUNS + RUNS_MARGIN * fault->runs,
                            .sought = 1U << h->like.harm,
                            .solver = !fault->runs};
    h->ctx->guarded |= h->like.kind == SP_CRASH || h->like.kind == SP_HANG;
    sp_take_hint(&h->effort, &h->hints, fault);
}

static const sp_subject *subject_named(const sp_context *ctx, const char *text) {
    for (uint32_t i = 0; i < ctx->passes.count; i++)
        if (strcmp(ctx->passes.at[i].text, text) == 0)
            return &ctx->passes.at[i];
    return &ctx->whole;
}

static char *reduce_func(hunt *h, const sp_func *func) {
    sp_trial trial;
    sp_try(h->ctx, &h->ctx->whole, &func, 1, NULL, &trial);
    sp_effort effort = h->like.kind == SP_MISCOMPILE ? h->effort : (sp_effort){0};
    sp_fault fault = sp_judge(h->ctx, &trial, 0, &effort);
    sp_finding finding = {0};
    char *text = NULL;
    fault.runs = h->effort.solver ? fault.runs : h->effort.runs / RUNS_MARGIN;
    sp_triage_plan plan = {h->job->deadline, .keeps_harm = true};
    if (sp_is_like(&h->like, &trial, &fault) &&
        sp_triage(h->ctx, func, &fault, &plan, &finding) == SP_TRIAGE_FOUND) {
        h->subject = subject_named(h->ctx, sp_json_member(finding.facts, "reduced_target"));
        h->function = NULL;
        h->effort.hint = sp_stored_input(&h->arena, finding.facts);
        text = strdup(finding.texts[SP_FILE_BEFORE]);
    }
    sp_finding_free(&finding);
    sp_fault_free(&fault);
    sp_trial_free(&trial);
    return text;
}

static char *reduce_some_func(hunt *h, const sp_module *module) {
    const char *wanted = h->function ? h->function : h->job->function;
    char *text = NULL;
    for (uint32_t i = 0; !text && i < module->funcs.count && sp_now() < h->job->deadline; i++)
        if (!wanted || strcmp(module->funcs.at[i]->name, wanted) == 0)
            text = reduce_func(h, module->funcs.at[i]);
    return text;
}

// Runs the passes one at a time, and returns the input of the first to have the fault.
static const char *narrow_text(hunt *h, const char *original) {
    const char *text = original;
    for (uint32_t i = 0; text && i < h->ctx->passes.count; i++) {
        h->subject = &h->ctx->passes.at[i];
        if (text_fails(h, text))
            return text;
        sp_trial trial;
        sp_try_text(h->ctx, h->subject, h->job->file, text, NULL, &trial);
        text = trial.end == SP_TARGET_RAN ? sp_strdup(&h->arena, sp_trial_output(&trial)) : NULL;
        sp_trial_free(&trial);
    }
    h->subject = &h->ctx->whole;
    return original;
}

static char *reduce_text(hunt *h) {
    if (h->ctx->whole.target->language != SP_LANGUAGE_LL)
        return strdup(h->job->text);
    return sp_reduce_text(narrow_text(h, h->job->text),
                          &(sp_text_oracle){text_fails, h, .deadline = h->job->deadline});
}

static uint32_t count_instructions(const sp_trial *trial, const char *text) {
    uint32_t count = 0;
    if (trial->before && !trial->before->llvm) {
        const sp_module *module = module_of(trial, trial->before);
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

// From the reduced text itself, so that the lines are its own.
static void describe(hunt *h, char *text, sp_diagnosis *found) {
    bool finished = sp_now() < h->job->deadline;
    sp_trial trial;
    sp_try_text(h->ctx, h->subject, h->job->reduced_file, text, h->function, &trial);
    h->effort = (sp_effort){.hint = h->effort.hint,
                            .runs = FIRST_RUNS,
                            .sought = h->effort.sought,
                            .solver = true,
                            .polish = true};
    sp_fault fault = sp_judge(h->ctx, &trial, 0, &h->effort);
    const char *summary = fault.counterexample      ? fault.counterexample->summary
                          : h->like.kind == SP_HANG ? "it does not end"
                                                    : trial.message;
    fault.kind = h->like.kind;
    sp_take_ir_fault(&fault, found);
    found->culprit = h->subject->target;
    found->finding.texts[SP_FILE_BEFORE] = text;
    json_object_update_new(
        found->finding.facts,
        json_pack("{so so sI sb}", "pass", sp_json_text(h->subject->pass), "summary",
                  sp_json_text(sp_strndup(&h->arena, summary, strcspn(summary, "\n"))),
                  "instructions", (json_int_t)count_instructions(&trial, text), "reduced",
                  finished));
    sp_fault_free(&fault);
    sp_trial_free(&trial);
}

static void reduce_trial(hunt *h, sp_trial *trial, sp_diagnosis *found) {
    sp_fault fault = find_fault(h, trial);
    sp_take_ir_fault(&fault, found);
    found->size = count_instructions(trial, h->job->text);
    for (uint32_t i = 0; i < trial->count; i++)
        found->changed |= trial->pairs[i].changed;
    settle(h, trial, &fault);
    sp_fault_free(&fault);
    if (!found->finding.facts || sp_drop_other_fault(h->job->stored, found))
        return;
    char *text = reduce_some_func(h, module_of(trial, trial->before));
    describe(h, text ? text : reduce_text(h), found);
}

bool sp_reduce_ir(const sp_case *job, sp_diagnosis *found, sp_error *error) {
    hunt h = {.job = job, .ctx = job->ctx, .subject = &job->ctx->whole};
    sp_trial trial;
    bool guarded = h.ctx->guarded;
    h.ctx->guarded = true;
    sp_try_text(h.ctx, h.subject, job->file, job->text, job->function, &trial);
    h.ctx->guarded = guarded;
    bool runs =
        trial.end != SP_TARGET_REJECTED || sp_fail(error, job->file, 0, "%s", trial.message);
    if (runs)
        reduce_trial(&h, &trial, found);
    sp_trial_free(&trial);
    sp_arena_free(&h.hints);
    sp_arena_free(&h.arena);
    return runs;
}
