// The table of passes, and pipelines.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/ir/validate.h"
#include "core/passes/run.h"

const sp_pass sp_passes[] = {
#define SP_PASS(identifier, kind, name, summary)                                                   \
    {name, summary, sp_##identifier##_rule_names, sp_run_##identifier, SP_PASS_##kind},
#include "core/passes/passes.def"
#undef SP_PASS
};
const uint32_t sp_pass_count = SP_COUNT_OF(sp_passes);

typedef struct stage {
    const sp_pass *pass;
    uint64_t allowed;
} stage;

struct sp_pipeline {
    sp_arena arena;
    sp_definitions definitions;
    SP_VEC(stage) stages;
};

const sp_pass *sp_pass_named(const char *name) {
    for (uint32_t i = 0; i < sp_pass_count; i++)
        if (strcmp(sp_passes[i].name, name) == 0)
            return &sp_passes[i];
    return NULL;
}

static bool add_stages(sp_pipeline *pipeline, const char *text, sp_error *error);

static bool add_stage(sp_pipeline *pipeline, char *name, sp_error *error) {
    if (strcmp(name, "default") == 0)
        return add_stages(pipeline, SP_DEFAULT_PIPELINE, error);
    if (strcmp(name, "all") == 0)
        return add_stages(pipeline, SP_FULL_PIPELINE, error);
    if (strcmp(name, "late") == 0)
        return add_stages(pipeline, SP_LATE_PIPELINE, error);
    stage added = {.allowed = UINT64_MAX};
    char *limit = strchr(name, '=');
    if (limit) {
        char *end;
        *limit++ = '\0';
        errno = 0;
        added.allowed = strtoull(limit, &end, 10);
        if (!isdigit((unsigned char)*limit) || *end || errno)
            return sp_fail(error, NULL, 0, "in `%s=%s`, expected a number of rewrites", name,
                           limit);
    }
    added.pass = sp_pass_named(name);
    if (!added.pass)
        return sp_fail(error, NULL, 0, "there is no pass `%s`; `storeproof passes` lists them",
                       name);
    SP_PUSH(&pipeline->arena, pipeline->stages, added);
    return true;
}

static bool add_stages(sp_pipeline *pipeline, const char *text, sp_error *error) {
    for (;; text++) {
        size_t length = strcspn(text, ",");
        if (!add_stage(pipeline, sp_strndup(&pipeline->arena, text, length), error))
            return false;
        text += length;
        if (!*text)
            return true;
    }
}

sp_pipeline *sp_pipeline_parse(const char *text, sp_error *error) {
    sp_arena arena = {0};
    sp_pipeline *pipeline = SP_NEW(&arena, sp_pipeline);
    pipeline->arena = arena;
    if (add_stages(pipeline, text ? text : SP_DEFAULT_PIPELINE, error) &&
        sp_definitions_read(&pipeline->definitions, error))
        return pipeline;
    sp_pipeline_free(pipeline);
    return NULL;
}

void sp_pipeline_free(sp_pipeline *pipeline) {
    if (!pipeline)
        return;
    sp_arena arena = pipeline->arena;
    sp_arena_free(&pipeline->definitions.language.arena);
    sp_arena_free(&arena);
}

const sp_pass *sp_pipeline_pass(const sp_pipeline *pipeline, uint32_t index) {
    return index < pipeline->stages.count ? pipeline->stages.at[index].pass : NULL;
}

bool sp_stage_reports(const sp_pipeline *pipeline, uint32_t index) {
    const stage *at = &pipeline->stages.at[index];
    return at->pass->kind == SP_PASS_REPORTS ||
           (at->pass->kind == SP_PASS_MUTATES && at->allowed == UINT64_MAX);
}

void sp_pipeline_report(const sp_pipeline *pipeline, const sp_pass *analysis, sp_func *func,
                        const sp_observer *observer) {
    sp_run run = {.func = func,
                  .rules = sp_rules_for(&pipeline->definitions, func->module),
                  .pass = analysis,
                  .observer = observer,
                  .allowed = UINT64_MAX};
    analysis->run(&run);
    sp_arena_free(&run.arena);
}

bool sp_pipeline_run(const sp_pipeline *pipeline, sp_func *func, const sp_observer *observer,
                     uint64_t *rewrites, sp_error *error) {
    for (uint32_t i = 0; i < pipeline->stages.count && !func->unsupported; i++) {
        sp_run run = {.func = func,
                      .rules = sp_rules_for(&pipeline->definitions, func->module),
                      .pass = pipeline->stages.at[i].pass,
                      .observer = observer,
                      .allowed = pipeline->stages.at[i].allowed};
        if (run.allowed)
            run.pass->run(&run);
        sp_arena_free(&run.arena);
        if (rewrites)
            *rewrites += run.made;
        sp_error invalid;
        if ((run.made && !sp_validate(func, &invalid)) ||
            (run.leaves && !run.stopped && !run.leaves(func, &invalid)))
            return sp_fail(error, invalid.file, invalid.line, "after pass %s: %s", run.pass->name,
                           invalid.cause);
        if (run.cancelled)
            break;
    }
    return true;
}
