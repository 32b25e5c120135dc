// The table of the machine's passes, and pipelines of them.
#include "core/passes/machine/pipeline.h"

#include <ctype.h>
#include <string.h>

#include "core/passes/machine/peephole.h"

static const char *const lower_rule_names[] = {"lower", NULL};

const sp_pass sp_mach_passes[] = {
    {.name = "lower",
     .summary = "translates SSA to the register machine, and allocates registers",
     .rules = lower_rule_names},
#define SP_PEEPHOLE(identifier, text, does)                                                        \
    {.name = (text), .summary = (does), .rules = sp_##identifier##_rule_names},
#include "core/passes/machine/peepholes.def"
#undef SP_PEEPHOLE
};
const uint32_t sp_mach_pass_count = SP_COUNT_OF(sp_mach_passes);

static void (*const bodies[])(sp_peephole *run, sp_instr *instr) = {
    NULL,
#define SP_PEEPHOLE(identifier, ...) sp_run_##identifier,
#include "core/passes/machine/peepholes.def"
#undef SP_PEEPHOLE
};

const sp_pass *sp_listed_pass(uint32_t index) {
    if (index < sp_pass_count)
        return &sp_passes[index];
    return index - sp_pass_count < sp_mach_pass_count ? &sp_mach_passes[index - sp_pass_count]
                                                      : NULL;
}

static const sp_pass *mach_pass_named(const char *name, size_t length) {
    for (const sp_pass *pass = sp_mach_passes; pass < sp_mach_passes + sp_mach_pass_count; pass++)
        if (strlen(pass->name) == length && strncmp(pass->name, name, length) == 0)
            return pass;
    return NULL;
}

const sp_pass *sp_listed_pass_named(const char *name) {
    const sp_pass *pass = sp_pass_named(name);
    return pass ? pass : mach_pass_named(name, strlen(name));
}

bool sp_is_mach_pass(const sp_pass *pass) {
    return mach_pass_named(pass->name, strlen(pass->name)) != NULL;
}

uint32_t sp_listed_index(const sp_pass *pass) {
    return sp_is_mach_pass(pass) ? sp_pass_count + (uint32_t)(pass - sp_mach_passes)
                                 : (uint32_t)(pass - sp_passes);
}

static const char *next_stage(const char *text) {
    const char *comma = strchr(text, ',');
    return comma ? comma + 1 : NULL;
}

static bool stage_is(const char *text, const char *name) {
    return strcspn(text, ",") == strlen(name) && strncmp(text, name, strlen(name)) == 0;
}

bool sp_names_mach_pass(const char *text) {
    for (; text; text = next_stage(text))
        if (mach_pass_named(text, strcspn(text, ",=")) || stage_is(text, "peepholes"))
            return true;
    return false;
}

static bool refuse_stage(const char *name, sp_error *error) {
    if (strcmp(name, SP_LOWER->name) == 0)
        return sp_fail(error, NULL, 0, "`lower` comes once, and takes no number");
    if (sp_pass_named(name))
        return sp_fail(error, NULL, 0,
                       "`%s` works on SSA and not on machine code: it must come ahead of `lower`",
                       name);
    return sp_fail(error, NULL, 0, "there is no pass `%s`; `storeproof passes` lists them", name);
}

static bool add_stages(sp_mach_pipeline *pipeline, const char *text, sp_error *error) {
    for (; text; text = next_stage(text)) {
        if (stage_is(text, "peepholes") || stage_is(text, "all") || stage_is(text, "default")) {
            add_stages(pipeline, SP_PEEPHOLE_PIPELINE, error);
            continue;
        }
        size_t name = strcspn(text, ",="), whole = strcspn(text, ",");
        sp_mach_stage stage = {mach_pass_named(text, name), UINT64_MAX};
        if (!stage.pass || stage.pass == SP_LOWER)
            return refuse_stage(sp_strndup(&pipeline->arena, text, name), error);
        if (name < whole && (!isdigit((unsigned char)text[name + 1]) ||
                             !sp_read_word(text + name + 1, whole - name - 1, &stage.allowed)))
            return sp_fail(error, NULL, 0, "in `%.*s`, expected a number of rewrites", (int)whole,
                           text);
        SP_PUSH(&pipeline->arena, pipeline->stages, stage);
    }
    return true;
}

static bool read_pipeline(sp_mach_pipeline *pipeline, const char *text, sp_error *error) {
    const char *lower = text;
    while (lower && !stage_is(lower, SP_LOWER->name))
        lower = next_stage(lower);
    pipeline->lowers = lower != NULL;
    if (lower && lower != text) {
        pipeline->ssa_text = sp_strndup(&pipeline->arena, text, (size_t)(lower - text - 1));
        if (sp_names_mach_pass(pipeline->ssa_text))
            return sp_fail(error, NULL, 0, "the peepholes must come after `lower`");
        pipeline->ssa = sp_pipeline_parse(pipeline->ssa_text, error);
        if (!pipeline->ssa)
            return false;
    }
    return add_stages(pipeline, lower ? next_stage(lower) : text, error) &&
           sp_definitions_read(pipeline->definitions, error);
}

sp_mach_pipeline *sp_mach_pipeline_parse(const char *text, sp_error *error) {
    sp_arena arena = {0};
    sp_mach_pipeline *pipeline = SP_NEW(&arena, sp_mach_pipeline);
    pipeline->definitions = SP_NEW(&arena, sp_definitions);
    pipeline->arena = arena;
    if (read_pipeline(pipeline, text ? text : SP_PEEPHOLE_PIPELINE, error))
        return pipeline;
    sp_mach_pipeline_free(pipeline);
    return NULL;
}

void sp_mach_pipeline_free(sp_mach_pipeline *pipeline) {
    if (!pipeline)
        return;
    sp_arena arena = pipeline->arena;
    sp_pipeline_free(pipeline->ssa);
    sp_arena_free(&pipeline->definitions->language.arena);
    sp_arena_free(&arena);
}

static uint64_t run_stage(const sp_mach_pipeline *pipeline, sp_mach_stage stage, sp_mach_func *func,
                          const sp_mach_observer *observer, bool *cancelled) {
    sp_peephole run = {
        .func = func,
        .rules = {pipeline->definitions, {.mask = UINT64_MAX, .big_endian = func->big_endian}, 64},
        .stopped = !stage.allowed,
        .stage = stage,
        .observer = observer};
    sp_survey_labels(&run);
    for (uint32_t i = 0; i < func->code.count && !run.stopped; i++)
        bodies[stage.pass - sp_mach_passes](&run, &func->code.at[i]);
    sp_arena_free(&run.arena);
    sp_drop_nops(func);
    *cancelled = run.cancelled;
    return run.made;
}

uint64_t sp_run_peephole(const sp_mach_pipeline *pipeline, sp_mach_stage stage, sp_mach_func *func,
                         const sp_mach_observer *observer) {
    return run_stage(pipeline, stage, func, observer, &(bool){false});
}

bool sp_run_peepholes(const sp_mach_pipeline *pipeline, sp_mach_func *func,
                      const sp_mach_observer *observer, uint64_t *rewrites, sp_error *error) {
    bool cancelled = false;
    for (uint32_t i = 0; i < pipeline->stages.count && !cancelled; i++) {
        sp_mach_stage stage = pipeline->stages.at[i];
        uint64_t made = run_stage(pipeline, stage, func, observer, &cancelled);
        *rewrites += made;
        sp_error invalid;
        if (made && !sp_mach_validate(func, &invalid))
            return sp_fail(error, invalid.file, invalid.line, "after pass %s: %s", stage.pass->name,
                           invalid.cause);
    }
    return true;
}
