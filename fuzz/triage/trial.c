// Passes on our own IR rewrite clones directly, with no text in between. Every other target is
// given one file with all the functions, and they are compared as that file reads.
#include "fuzz/triage/trial.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "verify/identity.h"

void sp_silence_errors(void) {
    int null = open("/dev/null", O_WRONLY);
    if (null < 0)
        return;
    dup2(null, STDERR_FILENO);
    close(null);
}

static void begin(sp_trial *trial, const sp_subject *subject) {
    trial->subject = subject;
    trial->end = SP_TARGET_RAN;
    trial->message[0] = '\0';
    trial->count = 0;
    trial->pairs = NULL;
    trial->before = trial->after = NULL;
    trial->output = NULL;
}

static void make_room(sp_trial *trial, uint32_t count) {
    trial->pairs = calloc(count + 1, sizeof *trial->pairs);
    if (!trial->pairs)
        abort();
}

static void end_with(sp_trial *trial, sp_target_status status, const char *message) {
    trial->end = status;
    snprintf(trial->message, sizeof trial->message, "%.*s", SP_MESSAGE_SIZE - 1, message);
}

static void run_target(sp_context *ctx, sp_trial *trial) {
    sp_target target = *trial->subject->target;
    target.in_process &= !ctx->guarded;
    // A child's timeout is kept here, and it may be run twice; our own is kept by the supervisor.
    double timeout = target.spec.timeout;
    sp_pulse_set(ctx->pulse, SP_IN_TARGET,
                 target.in_process ? timeout : 2 * timeout + SP_PATIENCE_SECONDS);
    sp_target_outcome outcome = sp_target_run(&target, &target.whole, trial->before);
    sp_pulse_set(ctx->pulse, SP_CHECKING, SP_PATIENCE_SECONDS);
    end_with(trial, outcome.status, outcome.message);
    trial->after = outcome.after;
    trial->output = outcome.output;
}

typedef struct watcher {
    const sp_trial_options *options;
    const sp_func *original;
} watcher;

static bool watch(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    const watcher *w = context;
    return w->options->visit(w->options->context, w->original, func, rewrite);
}

static bool needs_no_text(const sp_trial *trial) {
    return trial->subject->target->compiler->ir.rewrite;
}

static void rewrite(sp_context *ctx, const sp_func *func, const sp_trial_options *options,
                    sp_trial *trial) {
    const sp_target *target = trial->subject->target;
    sp_observer observer = {.rewrote = watch, .context = &(watcher){options, func}};
    sp_error error;
    sp_pulse_set(ctx->pulse, SP_IN_TARGET, target->spec.timeout);
    sp_rewritten made =
        target->compiler->ir.rewrite(target, func, options ? &observer : NULL, &error);
    sp_pulse_set(ctx->pulse, SP_CHECKING, SP_PATIENCE_SECONDS);
    if (made.status)
        end_with(trial, made.status, error.cause);
    trial->pairs[trial->count++] = (sp_pair){func, made.after, made.changed, made.rewrites};
}

static void pair_up(sp_trial *trial, const sp_func *before) {
    bool bodies_used = trial->subject->target->whole.sees_callees;
    const sp_func *after =
        sp_module_func(sp_program_module(trial->after, bodies_used), before->name);
    sp_error error;
    if (after && !sp_comparable(before, after, &error))
        after = NULL;
    trial->pairs[trial->count++] =
        (sp_pair){before, after, !after || !sp_identical(before, after), 0};
}

static const sp_module *input_module(const sp_trial *trial) {
    return sp_program_module(trial->before, trial->subject->target->whole.sees_callees);
}

static void collect(sp_context *ctx, const sp_func *const *funcs, uint32_t count,
                    const sp_trial_options *options, sp_trial *trial) {
    for (uint32_t i = 0; i < count && trial->end == SP_TARGET_RAN; i++) {
        if (needs_no_text(trial)) {
            rewrite(ctx, funcs[i], options, trial);
            continue;
        }
        const sp_func *before = sp_module_func(input_module(trial), funcs[i]->name);
        if (before)
            pair_up(trial, before);
        else
            end_with(trial, SP_TARGET_REJECTED, "a function is missing from the target's input");
    }
}

void sp_try(sp_context *ctx, const sp_subject *subject, const sp_func *const *funcs, uint32_t count,
            const sp_trial_options *options, sp_trial *trial) {
    begin(trial, subject);
    make_room(trial, count);
    if (!needs_no_text(trial) || ctx->guarded) {
        sp_error error;
        trial->before = sp_target_program(subject->target, funcs, count, &error);
        if (trial->before)
            run_target(ctx, trial);
        else
            end_with(trial, SP_TARGET_REJECTED, error.cause);
        // A finding is written up from its own text.
        if (trial->after)
            trial->before->without_lines = trial->after->without_lines = true;
    }
    collect(ctx, funcs, count, options, trial);
}

void sp_try_text(sp_context *ctx, const sp_subject *subject, const char *file, const char *text,
                 const char *function, sp_trial *trial) {
    begin(trial, subject);
    sp_error error;
    trial->before = sp_program_read(file, text, strlen(text), subject->target->language, &error);
    if (!trial->before) {
        end_with(trial, SP_TARGET_REJECTED, error.cause);
        return;
    }
    const sp_module *module = input_module(trial);
    const sp_func *named = function ? sp_module_func(module, function) : NULL;
    if (function && !named) {
        sp_fail(&error, NULL, 0, "it has no function @%s", function);
        end_with(trial, SP_TARGET_REJECTED, error.cause);
        return;
    }
    const sp_func *const *funcs = named ? &named : (const sp_func *const *)module->funcs.at;
    uint32_t count = named ? 1 : module->funcs.count;
    make_room(trial, count);
    run_target(ctx, trial);
    if (trial->end == SP_TARGET_RAN && !count)
        end_with(trial, SP_TARGET_REJECTED, "it holds no function");
    collect(ctx, funcs, count, NULL, trial);
}

const char *sp_trial_output(sp_trial *trial) {
    return trial->after ? sp_program_text(trial->after) : trial->output;
}

void sp_trial_free(sp_trial *trial) {
    for (uint32_t i = 0; i < trial->count && needs_no_text(trial); i++)
        sp_func_free((sp_func *)trial->pairs[i].after);
    sp_program_free(trial->before);
    sp_program_free(trial->after);
    free(trial->output);
    free(trial->pairs);
    begin(trial, NULL);
}
