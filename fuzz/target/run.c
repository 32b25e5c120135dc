// Runs a target on a program, and tells its faults from our own limits.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/watch/dumps.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "core/base/format.h"
#include "core/text/text.h"
#include "fuzz/target/opt.h"

// What a shell exits with. It reports a command's signal as SIGNAL_BASE plus its number.
enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNAL_BASE = 128, LAST_SIGNAL = 31 };

// The exit status of an isolated run is the outcome's, plus this unless it ran.
enum { STATUS_BASE = 100 };

typedef struct run_job {
    const sp_target *target;
    const sp_target_step *step;
    sp_program *before;
    const char *plugin;    // to watch it with, or NULL
    sp_dump_reader *dumps; // likewise
    char output_name[128];
} run_job;

__attribute__((format(printf, 2, 3))) static sp_target_outcome failure(sp_target_status status,
                                                                       const char *format, ...) {
    sp_target_outcome outcome = {.status = status};
    va_list args;
    va_start(args, format);
    vsnprintf(outcome.message, sizeof outcome.message, format, args);
    va_end(args);
    return outcome;
}

// Takes over the text.
static sp_target_outcome read_output(const run_job *job, char *text, size_t size) {
    const sp_target *target = job->target;
    sp_error error;
    sp_program *after = sp_program_read(job->output_name, text, size, target->language, &error);
    if (after) {
        free(text);
        return (sp_target_outcome){.after = after};
    }
    // An opt has verified its output, by the rules of its own version.
    bool accepted = target->kind == SP_TARGET_OPT || target->kind == SP_TARGET_LLVM;
    sp_target_outcome outcome =
        failure(accepted ? SP_TARGET_UNREADABLE : SP_TARGET_INVALID, "its output %s: line %u: %s",
                accepted ? "cannot be read" : "is not valid", error.line, error.cause);
    outcome.output = text;
    return outcome;
}

static sp_target_outcome run_core(const run_job *job) {
    const sp_module *module = sp_program_module(job->before, false);
    uint32_t count = module->funcs.count;
    sp_arena arena = {0};
    sp_func **funcs = SP_NEW_ARRAY(&arena, sp_func *, count);
    sp_error error;
    bool valid = true;
    for (uint32_t i = 0; valid && i < count; i++) {
        funcs[i] = sp_func_clone(module->funcs.at[i]);
        valid = sp_pipeline_run(job->target->pipeline, funcs[i], NULL, NULL, &error);
    }
    char *text =
        valid ? sp_target_source(job->target, (const sp_func *const *)funcs, count, &error) : NULL;
    for (uint32_t i = 0; i < count; i++)
        sp_func_free(funcs[i]);
    sp_arena_free(&arena);
    return text ? read_output(job, text, strlen(text))
                : failure(SP_TARGET_INVALID, "%s", error.cause);
}

static sp_target_outcome run_llvm(const run_job *job, sp_llvm *llvm) {
    sp_error error;
    sp_llvm_outcome ran = sp_llvm_run_watched(llvm, job->step->text, job->plugin, &error);
    if (ran == SP_LLVM_RAN)
        return (sp_target_outcome){.after = sp_program_of_llvm(job->output_name, llvm)};
    sp_llvm_free(llvm);
    return failure(ran == SP_LLVM_INVALID ? SP_TARGET_INVALID : SP_TARGET_REJECTED, "%s",
                   error.cause);
}

// Runs in a fork, which has its own copy of the module to change.
static int run_and_print(void *context) {
    const run_job *job = context;
    sp_target_outcome outcome =
        job->target->kind == SP_TARGET_CORE ? run_core(job) : run_llvm(job, job->before->llvm);
    if (outcome.after)
        return fputs(sp_program_text(outcome.after), stdout) < 0;
    fputs(outcome.message, stderr);
    return STATUS_BASE + (int)outcome.status;
}

static void hear_dumps(void *context, const char *bytes, size_t size) {
    sp_dumps_feed(context, bytes, size);
}

static sp_child_result start_opt(const run_job *job, const char *step_text, sp_child child) {
    char load[128];
    snprintf(load, sizeof load, "-load-pass-plugin=%s", job->plugin ? job->plugin : "");
    if (!job->dumps)
        return sp_opt_run(job->target, step_text, job->plugin ? SP_WORDS(load) : (sp_words){0},
                          child);
    child.hear = hear_dumps;
    child.context = job->dumps;
    return sp_opt_run(job->target, step_text, SP_WORDS("-debug-pass-manager", SP_DUMP_OPTIONS),
                      child);
}

static sp_child_result start(const run_job *job, const char *step_text) {
    sp_program *before = job->before;
    sp_child child = {.timeout = job->target->spec.timeout};
    if (job->target->kind <= SP_TARGET_LLVM) {
        child.body = run_and_print;
        child.context = (void *)job;
        return sp_child_run(&child);
    }
    bool is_opt = job->target->kind == SP_TARGET_OPT, as_read = is_opt && before->data;
    child.input = as_read ? before->data : sp_program_text(before);
    child.input_size = as_read ? before->size : strlen(child.input);
    if (is_opt)
        return start_opt(job, step_text, child);
    const char *argv[] = {"/bin/sh", "-c", step_text, NULL};
    child.argv = argv;
    return sp_child_run(&child);
}

// An opt that fails even with no pass to run has refused the input, not crashed on it.
static bool refuses_input(const run_job *job, const sp_child_result *result) {
    if (job->target->kind != SP_TARGET_OPT)
        return result->code == CANNOT_RUN || result->code == NOT_FOUND;
    sp_child_result idle = start(job, "verify");
    free(idle.output);
    return idle.end == SP_CHILD_EXITED && idle.code;
}

static sp_target_outcome explain(const run_job *job, const sp_child_result *result) {
    const char *errors = result->errors;
    int code = result->code;
    if (result->end == SP_CHILD_NOT_STARTED)
        return failure(SP_TARGET_REJECTED, "it cannot be started: %s", strerror(code));
    if (result->end == SP_CHILD_TIMED_OUT)
        return failure(SP_TARGET_HUNG, "it did not end within %g s\n%s", job->target->spec.timeout,
                       errors);
    if (result->end == SP_CHILD_FLOODED)
        return failure(SP_TARGET_INVALID, "its output is past the limit of %d MiB",
                       SP_MAX_INPUT_BYTES >> 20);
    bool exited = result->end == SP_CHILD_EXITED;
    if (exited && job->target->kind <= SP_TARGET_LLVM && code > STATUS_BASE &&
        code <= STATUS_BASE + SP_TARGET_REJECTED)
        return failure((sp_target_status)(code - STATUS_BASE), "%s", errors);
    if (exited && refuses_input(job, result))
        return failure(SP_TARGET_REJECTED, "%s", errors);
    if (strstr(errors, "Broken module found") || strstr(errors, "Broken function found"))
        return failure(SP_TARGET_INVALID, "its verifier rejects its output\n%s", errors);
    if (exited && (code <= SIGNAL_BASE || code > SIGNAL_BASE + LAST_SIGNAL))
        return failure(SP_TARGET_CRASHED, "it exited with status %d\n%s", code, errors);
    code %= SIGNAL_BASE;
    return failure(SP_TARGET_CRASHED, "it died of signal %d (%s)\n%s", code, strsignal(code),
                   errors);
}

static run_job new_job(const sp_target *target, const sp_target_step *step, sp_program *before) {
    run_job job = {.target = target, .step = step, .before = before};
    if (target->spec.isolated && step->name)
        snprintf(job.output_name, sizeof job.output_name, "<after %.100s>", step->name);
    else
        snprintf(job.output_name, sizeof job.output_name, "after.%s", target->extension);
    return job;
}

static sp_target_outcome run_in_child(const run_job *job) {
    sp_child_result result = start(job, job->step->text);
    if (result.end == SP_CHILD_EXITED && !result.code)
        return read_output(job, result.output, result.output_size);
    free(result.output);
    return explain(job, &result);
}

sp_target_outcome sp_target_run(const sp_target *target, const sp_target_step *step,
                                sp_program *before) {
    run_job job = new_job(target, step, before);
    if (!target->in_process)
        return run_in_child(&job);
    return target->kind == SP_TARGET_CORE ? run_core(&job)
                                          : run_llvm(&job, sp_llvm_clone(before->llvm));
}

// Watching takes time, and its dumps crowd out an error. So only a run without it shows a failure.
sp_target_outcome sp_target_watch(const sp_target *target, const sp_target_step *step,
                                  sp_program *before, sp_pass_runs *runs) {
    run_job job = new_job(target, step, before), plain = job;
    sp_plugin plugin = {0};
    if (target->takes_plugin &&
        sp_plugin_open(&plugin, sp_format(&runs->arena, "%s," SP_WATCH_BLAME, step->watched)))
        job.plugin = plugin.path;
    else if (target->kind == SP_TARGET_OPT)
        job.dumps = sp_dumps_open(runs, step->watched);
    sp_target_outcome outcome = run_in_child(&job);
    if (job.plugin)
        sp_plugin_read_log(&plugin, runs);
    if (job.dumps) {
        sp_dumps_close(job.dumps, outcome.after ? sp_program_text(outcome.after) : outcome.output);
        runs->pipelines = outcome.after && runs->last_begun;
    }
    sp_plugin_close(&plugin);
    if (outcome.after)
        return outcome;
    sp_target_outcome_free(&outcome);
    return run_in_child(&plain);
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
