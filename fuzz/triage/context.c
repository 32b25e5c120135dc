// Opens a target, each of its passes, and their twins in the baseline.
#include "fuzz/triage/context.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/system/disk.h"
#include "core/base/clock.h"
#include "core/base/words.h"

void sp_pulse_set(sp_pulse *pulse, sp_activity activity, double seconds) {
    if (!pulse)
        return;
    pulse->since = sp_now();
    pulse->seconds = seconds;
    pulse->activity = activity;
}

static sp_subject subject_of(sp_target *target) {
    const char *pass = sp_names_rewrites(target) ? target->whole.text
                       : target->whole.name      ? target->whole.name
                                                 : "command";
    return (sp_subject){target->spec.text, pass, target, NULL};
}

static bool open_subject(sp_subject *subject, sp_target_spec spec, const char *text,
                         sp_error *error) {
    spec.text = text;
    spec.is_written_for = true;
    sp_target *target = sp_target_open(&spec, error);
    if (!target)
        return false;
    *subject = subject_of(target);
    return true;
}

static bool open_passes(sp_context *ctx, sp_error *error) {
    const sp_target *target = ctx->whole.target;
    for (uint32_t i = 0; target->passes.count > 1 && i < target->passes.count; i++)
        SP_PUSH(&ctx->arena, ctx->passes,
                subject_of(sp_target_narrow(target, &target->passes.at[i])));
    for (uint32_t i = 0; i < target->parts.count; i++) {
        sp_subject pass;
        if (!open_subject(&pass, target->spec, target->parts.at[i], error))
            return false;
        SP_PUSH(&ctx->arena, ctx->passes, pass);
    }
    return true;
}

static sp_subject *open_twin(sp_context *ctx, const sp_target_spec *spec, const char *text) {
    sp_subject twin;
    sp_error lacking;
    return open_subject(&twin, *spec, text, &lacking) ? sp_memdup(&ctx->arena, &twin, sizeof twin)
                                                      : NULL;
}

// Another version of LLVM spells the parameters of its own pipelines in another way, so a pass's
// twin is the one of that name which has come as often.
static sp_subject *known_twin(sp_context *ctx, uint32_t index) {
    const sp_subject *theirs = ctx->whole.baseline;
    const char *name = ctx->passes.at[index].pass;
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < index; i++)
        earlier += !strcmp(ctx->passes.at[i].pass, name);
    const sp_target_step *found = NULL;
    for (uint32_t i = 0, seen = 0; theirs && i < theirs->target->passes.count && seen <= earlier;
         i++) {
        if (!strcmp(theirs->target->passes.at[i].name, name)) {
            found = &theirs->target->passes.at[i];
            seen++;
        }
    }
    if (!found)
        return NULL;
    sp_subject twin = subject_of(sp_target_narrow(theirs->target, found));
    return sp_memdup(&ctx->arena, &twin, sizeof twin);
}

static bool unusable(sp_error *error) {
    sp_error why = *error;
    return sp_fail(error, NULL, 0, "--baseline cannot be used: %s", why.cause);
}

// Passes that are built in have another build of storeproof as their baseline.
static bool is_storeproof(const char *path, sp_error *error) {
    sp_child_result said = sp_child_run(
        &(sp_child){(const char *[]){path, "--version", NULL}, .timeout = SP_PATIENCE_SECONDS});
    bool fits = sp_starts_with(said.output, "storeproof ");
    free(said.output);
    return fits || sp_fail(error, NULL, 0, "%s is no build of storeproof", path);
}

static bool open_baseline(sp_context *ctx, sp_error *error) {
    const sp_compiler *row = ctx->whole.target->compiler;
    const char *path = ctx->settings.baseline;
    if (!row->baseline && !sp_shows_steps(row))
        return sp_fail(error, NULL, 0, "--baseline needs a target of the form llvm:PASSES");
    if (!row->baseline)
        return is_storeproof(path, error) || unusable(error);
    sp_target_spec spec = ctx->settings.target;
    if (!row->baseline(&ctx->arena, path, &spec, error))
        return unusable(error);
    if (sp_shows_steps(row)) {
        ctx->whole.baseline = SP_NEW(&ctx->arena, sp_subject);
        return open_subject(ctx->whole.baseline, spec, spec.text, error) || unusable(error);
    }
    ctx->whole.baseline = open_twin(ctx, &spec, ctx->whole.text);
    const char *shared = NULL;
    for (uint32_t i = 0; i < ctx->passes.count; i++) {
        sp_subject *pass = &ctx->passes.at[i];
        pass->baseline = known_twin(ctx, i);
        if (!pass->baseline)
            pass->baseline = open_twin(ctx, &spec, pass->text);
        if (pass->baseline)
            shared = shared ? sp_format(&ctx->arena, "%s,%s", shared, pass->target->whole.text)
                            : pass->text;
    }
    if (!ctx->whole.baseline && shared)
        ctx->whole.baseline = open_twin(ctx, &spec, shared);
    return true;
}

static bool open_subjects(sp_context *ctx, sp_error *error) {
    const sp_target_spec *spec = &ctx->settings.target;
    return open_subject(&ctx->whole, *spec, spec->text, error) && open_passes(ctx, error) &&
           (!ctx->settings.baseline || open_baseline(ctx, error));
}

bool sp_context_open(sp_context *ctx, const sp_context_settings *settings, sp_error *error) {
    *ctx = (sp_context){.settings = *settings, .runner = sp_runner_new()};
    if (open_subjects(ctx, error))
        return true;
    sp_context_close(ctx);
    return false;
}

bool sp_context_prepare(const sp_context *ctx, const char *text, sp_error *error) {
    const sp_subject *whole = &ctx->whole;
    const sp_source_part *row = &whole->target->compiler->source;
    return !row->prepare ||
           (row->prepare(whole->target, text, error) &&
            (!whole->baseline || row->prepare(whole->baseline->target, text, error)));
}

static void close_subject(const sp_subject *subject) {
    sp_target_close(subject->target);
    if (subject->baseline)
        sp_target_close(subject->baseline->target);
}

void sp_context_close(sp_context *ctx) {
    for (uint32_t i = 0; i < ctx->passes.count; i++)
        close_subject(&ctx->passes.at[i]);
    close_subject(&ctx->whole);
    sp_runner_free(ctx->runner);
    if (ctx->checker)
        sp_checker_free(ctx->checker);
    sp_arena_free(&ctx->arena);
    *ctx = (sp_context){0};
}
