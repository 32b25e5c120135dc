// `storeproof opt` where the result is machine code.
#include <stdlib.h>

#include "cli/check/checks.h"
#include "cli/machine/machine.h"

static void log_line(const char *file, uint32_t line, const char *func, const char *pass,
                     const char *rule) {
    sp_arena arena = {0};
    sp_print_plain(stderr, sp_format(&arena, "%s:%u: @%s: %s: %s\n", file ? file : "?", line, func,
                                     pass, rule));
    sp_arena_free(&arena);
}

static bool log_peephole(void *context, const sp_mach_func *func, const sp_mach_rewrite *rewrite) {
    (void)context;
    log_line(func->file, rewrite->line, func->name, rewrite->pass->name,
             rewrite->pass->rules[rewrite->rule]);
    return true;
}

static bool log_ssa(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    (void)context;
    log_line(rewrite->position.file, rewrite->position.line, func->name, rewrite->pass->name,
             rewrite->rule);
    return true;
}

// A function that cannot be lowered is bad input, and an invalid result is a fault of the passes.
static sp_exit optimize(sp_arena *arena, const sp_mach_pipeline *pipeline, bool logs,
                        sp_any_func func, sp_mach_func *result, sp_error *error) {
    sp_func *source = (sp_func *)func.ssa;
    if (pipeline->ssa &&
        !sp_pipeline_run(pipeline->ssa, source, &(sp_observer){.rewrote = logs ? log_ssa : NULL},
                         NULL, error))
        return SP_EXIT_FOUND;
    if (source && !sp_lower(arena, source, result, error))
        return SP_EXIT_USAGE;
    if (!source)
        *result = sp_mach_copy(arena, func.code);
    else if (logs)
        log_line(result->file, result->line, result->name, SP_LOWER->name, SP_LOWER->rules[0]);
    const sp_mach_observer log = {log_peephole, NULL};
    return sp_mach_validate(result, error) &&
                   sp_run_peepholes(pipeline, result, logs ? &log : NULL, &(uint64_t){0}, error)
               ? SP_EXIT_OK
               : SP_EXIT_FOUND;
}

static sp_exit print_optimized(const sp_options *options, const sp_mach_pipeline *pipeline,
                               sp_program *program) {
    const char *path = sp_option_text(options, "output");
    sp_arena arena = {0};
    sp_any_funcs funcs = {0};
    sp_error error;
    sp_exit status = sp_select_any_funcs(&arena, program, options->function, &funcs, &error)
                         ? SP_EXIT_OK
                         : SP_EXIT_USAGE;
    sp_mach_func *results = SP_NEW_ARRAY(&arena, sp_mach_func, funcs.count);
    for (uint32_t i = 0; i < funcs.count && !status; i++)
        status = optimize(&arena, pipeline, sp_option_text(options, "log") != NULL, funcs.at[i],
                          &results[i], &error);
    char *text = status || (options->json && !path) ? NULL : sp_mach_text(results, funcs.count);
    if (text && !sp_write_file(path ? path : "-", text, &error))
        status = SP_EXIT_USAGE;
    if (status)
        sp_complain(&error);
    free(text);
    sp_arena_free(&arena);
    return status;
}

sp_exit sp_opt_machine(const sp_options *options, const char *passes, sp_program *program) {
    bool checks = sp_option_text(options, "check") != NULL;
    if (options->json && !checks)
        return sp_refuse("--json prints the verdicts of --check, so give that too");
    sp_arena arena = {0};
    sp_error error;
    sp_target_spec spec = options->target;
    spec.text = passes ? sp_format(&arena, "core:%s", passes) : "core";
    sp_mach_pipeline *pipeline = sp_mach_pipeline_parse(passes, &error);
    sp_exit status =
        !pipeline || !sp_mach_pipeline_takes(pipeline, program, &error) ? sp_complain(&error)
        : checks ? sp_check_target(options, &spec, program, options->json ? stdout : stderr)
                 : SP_EXIT_OK;
    if (pipeline && status != SP_EXIT_USAGE) {
        sp_exit printed = print_optimized(options, pipeline, program);
        status = printed ? printed : status;
    }
    sp_mach_pipeline_free(pipeline);
    sp_arena_free(&arena);
    return status;
}
