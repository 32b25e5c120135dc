// `gen` and `opt` where the passes end in machine code.
#include "bridge/machine/tools.h"

#include <inttypes.h>

#include "bridge/core/tools.h"
#include "bridge/machine/generate.h"
#include "core/base/format.h"

enum { LARGEST_SIZE = SP_MAX_INSTRUCTIONS - 1024 };

// NULL on an error.
static sp_mach_pipeline *pipeline_for(const sp_gen_request *sample, sp_error *error) {
    if (sample->settings.size <= LARGEST_SIZE)
        return sp_mach_pipeline_parse(sample->settings.aim, error);
    sp_fail(error, NULL, 0, "--size is at most %d for machine code", LARGEST_SIZE);
    return NULL;
}

bool sp_machine_print(const sp_gen_request *sample, FILE *out, sp_error *error) {
    const sp_gen_settings *settings = &sample->settings;
    bool lowers = settings->aim && sp_names_pass(settings->aim, SP_LOWER->name), big_endian = false;
    if (sample->language ? strcmp(sample->language, "mach") != 0 : lowers)
        return sp_print_sample(sample, lowers ? sp_gen_lowerable : NULL, out, error);
    sp_mach_pipeline *pipeline = pipeline_for(sample, error);
    if (!pipeline)
        return false;
    sp_mach_pipeline_free(pipeline);
    for (uint64_t index = 0; index < sample->count; index++) {
        sp_arena arena = {0};
        sp_choices choices = sp_choices_of_seed(sample->seed, index);
        bool drawn = sp_gen_mach_order(settings, &choices);
        if (!index) // a file has one byte order
            sp_print_mach_header(out, big_endian = drawn);
        const char *name = index ? sp_format(&arena, "f%" PRIu64, index) : "f";
        sp_mach_func func = sp_gen_mach_func(&arena, name, big_endian, settings, &choices);
        sp_print_mach_func(out, &func);
        sp_arena_free(&arena);
    }
    return true;
}

// Runs all of the pipeline. A function in SSA is changed.
static sp_target_status run_passes(sp_arena *arena, const sp_mach_pipeline *pipeline,
                                   const sp_optimizing *how, const sp_mach_observer *observer,
                                   sp_any_func func, sp_mach_func *result, sp_error *error) {
    sp_func *source = (sp_func *)func.ssa;
    if (pipeline->ssa && !sp_optimize_func(pipeline->ssa, source, how, error))
        return SP_TARGET_INVALID;
    if (source && !sp_lower(arena, source, result, error))
        return SP_TARGET_REJECTED;
    if (source)
        observer->rewrote(observer->context, result,
                          &(sp_mach_rewrite){.pass = SP_LOWER, .line = result->line});
    else
        *result = sp_mach_copy(arena, func.code);
    bool valid = sp_mach_validate(result, error) &&
                 sp_run_peepholes(pipeline, result, observer, &(uint64_t){0}, error);
    return valid ? SP_TARGET_RAN : SP_TARGET_INVALID;
}

// The context has a bit for each rule that fired, by pass.
static bool note_rule(void *context, const sp_mach_func *func, const sp_mach_rewrite *rewrite) {
    (void)func;
    ((uint32_t *)context)[rewrite->pass - sp_mach_passes] |= 1U << rewrite->rule;
    return true;
}

static bool count_firings(const sp_mach_pipeline *pipeline, const sp_gen_request *sample,
                          uint64_t index, sp_pass_reach *reach, sp_error *error) {
    uint32_t fired[SP_MAX_PASSES] = {0};
    sp_drawn_func drawn = sp_draw_func(pipeline, &sample->settings, sample->seed, index);
    sp_mach_func result;
    sp_target_status end =
        run_passes(&drawn.arena, pipeline, &(sp_optimizing){0},
                   &(sp_mach_observer){note_rule, fired}, drawn.func, &result, error);
    sp_drawn_func_free(&drawn);
    for (uint32_t pass = 0; pass < sp_mach_pass_count; pass++) {
        reach->passes[pass] += fired[pass] != 0;
        for (uint32_t rule = 0; rule < SP_MAX_PASS_RULES; rule++)
            reach->rules[pass][rule] += fired[pass] >> rule & 1;
    }
    return end != SP_TARGET_INVALID;
}

bool sp_machine_measure(const sp_gen_request *sample, sp_shares *shares, sp_error *error) {
    sp_mach_pipeline *pipeline = pipeline_for(sample, error);
    sp_pass_reach reach = {0};
    bool valid = pipeline;
    for (uint64_t index = 0; index < sample->count && valid; index++)
        valid = count_firings(pipeline, sample, index, &reach, error);
    for (uint32_t index = 0; index < sp_mach_pass_count && valid; index++) {
        const sp_pass *pass = &sp_mach_passes[index];
        bool ran = pass == SP_LOWER && pipeline->lowers;
        for (uint32_t i = 0; i < pipeline->stages.count; i++)
            ran |= pipeline->stages.at[i].pass == pass;
        if (ran)
            sp_add_pass_shares(shares, pass, &reach, index);
    }
    sp_mach_pipeline_free(pipeline);
    return valid;
}

static bool log_rewrite(void *log, const sp_mach_func *func, const sp_mach_rewrite *rewrite) {
    return sp_log_rewrite(log, (sp_position){func->file, rewrite->line}, func->name,
                          rewrite->pass->name, rewrite->pass->rules[rewrite->rule]);
}

sp_target_status sp_machine_optimize(const sp_target *target, sp_program *program,
                                     const sp_optimizing *how, char **text, sp_error *error) {
    const sp_mach_pipeline *pipeline = ((sp_mach_target *)target->own)->pipeline;
    sp_arena arena = {0};
    sp_any_funcs funcs = {0};
    sp_target_status status = SP_TARGET_RAN;
    if (!sp_select_any_funcs(&arena, pipeline, program, how->function, &funcs, error))
        status = SP_TARGET_REJECTED;
    sp_mach_func *results = SP_NEW_ARRAY(&arena, sp_mach_func, funcs.count);
    for (uint32_t i = 0; i < funcs.count && !status; i++)
        status = run_passes(&arena, pipeline, how, &(sp_mach_observer){log_rewrite, how->log},
                            funcs.at[i], &results[i], error);
    *text = status ? NULL : sp_mach_text(results, funcs.count);
    sp_arena_free(&arena);
    return status;
}
