// storeproof's own passes, which name each of their rewrites.
#include "bridge/compiler.h"
#include "core/base/format.h"
#include "core/base/version.h"
#include "core/base/words.h"

#define PREFIX "core:"

static bool claims(const sp_target_spec *spec) {
    return !strcmp(spec->text, "core") || sp_starts_with(spec->text, PREFIX);
}

static bool open_core(sp_target *target, sp_error *error) {
    const char *colon = strchr(target->spec.text, ':');
    const char *passes = colon ? colon + 1 : SP_DEFAULT_PIPELINE;
    target->version = SP_VERSION;
    target->aim = target->whole.text = passes;
    for (char *rest = strchr(passes, ',') ? sp_strdup(&target->arena, passes) : NULL; rest;) {
        const char *part = sp_format(&target->arena, PREFIX "%s", strsep(&rest, ","));
        SP_PUSH(&target->arena, target->parts, part);
    }
    target->pipeline = sp_pipeline_parse(passes, error);
    return target->pipeline;
}

static void close_core(sp_target *target) {
    sp_pipeline_free(target->pipeline);
}

static sp_target_outcome apply(const sp_filter_job *job, bool in_place) {
    (void)in_place;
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
    return text ? sp_filter_read(job, text, strlen(text))
                : sp_filter_failure(SP_TARGET_INVALID, "%s", error.cause);
}

const sp_compiler sp_core_compiler = {
    "core, core:PASSES", claims, open_core, close_core, .pass_prefix = PREFIX, .ir.apply = apply,
};
