// Runs a filter of IR on a program, and tells its faults from our own limits.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/compiler.h"
#include "core/base/format.h"
#include "core/text/text.h"

// A shell reports a command's signal as SIGNAL_BASE plus its number.
enum { SIGNAL_BASE = 128, LAST_SIGNAL = 31 };
// The exit status of an isolated run is the outcome's, plus this unless it ran.
enum { STATUS_BASE = 100 };

sp_target_outcome sp_filter_failure(sp_target_status status, const char *format, ...) {
    sp_target_outcome outcome = {.status = status};
    va_list args;
    va_start(args, format);
    vsnprintf(outcome.message, sizeof outcome.message, format, args);
    va_end(args);
    return outcome;
}

sp_target_outcome sp_filter_read(const sp_filter_job *job, char *text, size_t size) {
    const sp_target *target = job->target;
    sp_error error;
    sp_program *after = sp_program_read(job->output_name, text, size, target->language, &error);
    if (after) {
        free(text);
        return (sp_target_outcome){.after = after};
    }
    bool accepted = target->compiler->ir.verifies_output;
    sp_target_outcome outcome = sp_filter_failure(
        accepted ? SP_TARGET_UNREADABLE : SP_TARGET_INVALID, "its output %s: line %u: %s",
        accepted ? "cannot be read" : "is not valid", error.line, error.cause);
    outcome.output = text;
    return outcome;
}

sp_target_outcome sp_filter_rewrite(const sp_filter_job *job, bool in_place) {
    (void)in_place;
    const sp_target *target = job->target;
    const sp_module *module = sp_program_module(job->before, false);
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_error error;
    sp_rewritten made = {0};
    while (!made.status && funcs.count < module->funcs.count) {
        made = target->compiler->ir.rewrite(target, module->funcs.at[funcs.count], NULL, &error);
        SP_PUSH(&arena, funcs, made.after);
    }
    char *text = made.status ? NULL
                             : sp_target_source(target, (const sp_func *const *)funcs.at,
                                                funcs.count, &error);
    for (uint32_t i = 0; i < funcs.count; i++)
        sp_func_free(funcs.at[i]);
    sp_arena_free(&arena);
    return text ? sp_filter_read(job, text, strlen(text))
                : sp_filter_failure(made.status, "%s", error.cause);
}

// Runs in a fork, which has its own copy of the module to change.
static int run_and_print(void *context) {
    const sp_filter_job *job = context;
    sp_target_outcome outcome = job->target->compiler->ir.apply(job, true);
    if (outcome.after)
        return fputs(sp_program_text(outcome.after), stdout) < 0;
    fputs(outcome.message, stderr);
    return STATUS_BASE + (int)outcome.status;
}

static sp_child_result start(const sp_filter_job *job) {
    const sp_ir_part *row = &job->target->compiler->ir;
    sp_child child = {.timeout = job->target->spec.timeout};
    if (row->start)
        return row->start(job, child);
    child.body = run_and_print;
    child.context = (void *)job;
    return sp_child_run(&child);
}

static sp_target_outcome explain(const sp_filter_job *job, const sp_child_result *result) {
    const sp_ir_part *row = &job->target->compiler->ir;
    const char *errors = result->errors;
    int code = result->code;
    if (result->end == SP_CHILD_NOT_STARTED)
        return sp_filter_failure(SP_TARGET_REJECTED, "it cannot be started: %s", strerror(code));
    if (result->end == SP_CHILD_TIMED_OUT)
        return sp_filter_failure(SP_TARGET_HUNG, "it did not end within %g s\n%s",
                                 job->target->spec.timeout, errors);
    if (result->end == SP_CHILD_FLOODED)
        return sp_filter_failure(SP_TARGET_INVALID, "its output is past the limit of %d MiB",
                                 SP_MAX_INPUT_BYTES >> 20);
    bool exited = result->end == SP_CHILD_EXITED;
    if (exited && row->apply && code > STATUS_BASE && code <= STATUS_BASE + SP_TARGET_REJECTED)
        return sp_filter_failure((sp_target_status)(code - STATUS_BASE), "%s", errors);
    if (exited && row->start && row->refuses(job, result))
        return sp_filter_failure(SP_TARGET_REJECTED, "%s", errors);
    if (strstr(errors, "Broken module found") || strstr(errors, "Broken function found"))
        return sp_filter_failure(SP_TARGET_INVALID, "its verifier rejects its output\n%s", errors);
    if (exited && (code <= SIGNAL_BASE || code > SIGNAL_BASE + LAST_SIGNAL))
        return sp_filter_failure(SP_TARGET_CRASHED, "it exited with status %d\n%s", code, errors);
    code %= SIGNAL_BASE;
    return sp_filter_failure(SP_TARGET_CRASHED, "it died of signal %d (%s)\n%s", code,
                             strsignal(code), errors);
}

static sp_filter_job new_job(const sp_target *target, const sp_target_step *step,
                             sp_program *before) {
    sp_filter_job job = {.target = target, .step = step, .before = before};
    if (target->spec.isolated && step->name)
        snprintf(job.output_name, sizeof job.output_name, "<after %.100s>", step->name);
    else
        snprintf(job.output_name, sizeof job.output_name, "after.%s", target->extension);
    return job;
}

sp_target_outcome sp_filter_run_in_child(const sp_filter_job *job) {
    sp_child_result result = start(job);
    if (result.end == SP_CHILD_EXITED && !result.code)
        return sp_filter_read(job, result.output, result.output_size);
    free(result.output);
    return explain(job, &result);
}

sp_target_outcome sp_target_run(const sp_target *target, const sp_target_step *step,
                                sp_program *before) {
    sp_filter_job job = new_job(target, step, before);
    return target->in_process ? target->compiler->ir.apply(&job, false)
                              : sp_filter_run_in_child(&job);
}

sp_target_outcome sp_target_watch(const sp_target *target, const sp_target_step *step,
                                  sp_program *before, sp_pass_runs *runs) {
    return target->compiler->ir.watch(new_job(target, step, before), runs);
}

void sp_target_outcome_free(sp_target_outcome *outcome) {
    sp_program_free(outcome->after);
    free(outcome->output);
    outcome->after = NULL;
    outcome->output = NULL;
}

const char *sp_target_fault(sp_target_status status) {
    static const char *const names[SP_TARGET_REJECTED + 1] = {
        [SP_TARGET_CRASHED] = "crash", [SP_TARGET_HUNG] = "hang", [SP_TARGET_INVALID] = "invalid"};
    return names[status];
}
