// `storeproof opt`: runs the core's passes, and prints the result.
#include <stdlib.h>

#include "cli/check/checks.h"
#include "cli/common/output.h"
#include "cli/machine/machine.h"
#include "cli/remarks.h"
#include "core/text/text.h"

static bool log_rewrite(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    FILE *out = stderr;
    (void)context;
    sp_print_plain(out, rewrite->position.file ? rewrite->position.file : "?");
    fprintf(out, ":%u: @", rewrite->position.line);
    sp_print_plain(out, func->name);
    fprintf(out, ": %s: %s\n", rewrite->pass->name, rewrite->rule);
    return true;
}

static bool print_result(const sp_options *options, const sp_module *module, const sp_funcs *funcs,
                         sp_error *error) {
    const char *path = sp_option_text(options, "output");
    char *text = NULL;
    size_t size;
    if (options->json && !path)
        return true;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return sp_fail(error, NULL, 0, "out of memory");
    if (options->function)
        sp_print_funcs(out, (const sp_func *const *)funcs->at, funcs->count);
    else
        sp_print_module(out, module);
    fclose(out);
    bool written = sp_write_file(path ? path : "-", text, error);
    free(text);
    return written;
}

static sp_exit optimize(const sp_options *options, const sp_pipeline *pipeline,
                        sp_program *program) {
    bool prints = sp_option_text(options, "output") || !sp_pipeline_only_reports(pipeline);
    sp_remarks remarks = {stdout, options->json, prints && !sp_option_text(options, "output"),
                          false};
    const sp_observer observer = {sp_option_text(options, "log") ? log_rewrite : NULL, &remarks,
                                  sp_print_remark};
    sp_module *module = sp_program_module(program, false);
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_error error;
    sp_exit status = SP_EXIT_OK;
    if (!sp_select_funcs(&arena, module, options->function, &funcs, &error))
        status = sp_complain(&error);
    for (uint32_t i = 0; i < funcs.count && !status; i++) {
        if (sp_pipeline_run(pipeline, funcs.at[i], &observer, NULL, &error))
            continue;
        sp_complain(&error);
        status = SP_EXIT_FOUND;
    }
    status = remarks.refused ? SP_EXIT_USAGE : status;
    if (!status && prints && !print_result(options, module, &funcs, &error))
        status = sp_complain(&error);
    sp_arena_free(&arena);
    return status;
}

// Standard output is the program's, unless the verdicts are wanted as JSON.
static sp_exit check_rewrites(const sp_options *options, const char *passes, sp_program *program) {
    sp_arena arena = {0};
    sp_target_spec spec = options->target;
    spec.text = passes ? sp_format(&arena, "core:%s", passes) : "core";
    sp_exit status = sp_check_target(options, &spec, program, options->json ? stdout : stderr);
    sp_arena_free(&arena);
    return status;
}

static sp_exit opt_ssa(const sp_options *options, const char *passes, sp_program *program) {
    bool checks = sp_option_text(options, "check") != NULL;
    sp_error error;
    sp_pipeline *pipeline = sp_pipeline_parse(passes, &error);
    if (pipeline && options->json && !checks && !sp_pipeline_has_reports(pipeline)) {
        sp_pipeline_free(pipeline);
        return sp_refuse("--json prints the verdicts of --check, or an analysis's reports, so give "
                         "one of those too");
    }
    sp_exit status = !pipeline ? sp_complain(&error)
                     : checks  ? check_rewrites(options, passes, program)
                               : SP_EXIT_OK;
    if (status != SP_EXIT_USAGE) {
        sp_exit printed = optimize(options, pipeline, program);
        status = printed ? printed : status;
    }
    sp_pipeline_free(pipeline);
    return status;
}

static sp_exit run_opt(const sp_options *options) {
    const char *passes = sp_option_text(options, "passes");
    if (options->target.text)
        return sp_refuse("opt runs the core's passes: choose with --passes, or use check --target");
    sp_error error;
    sp_program *program = sp_load_any_program(options->operands.at[0], &error);
    if (!program)
        return sp_complain(&error);
    sp_exit status = (program->mach || sp_names_mach_pass(passes) ? sp_opt_machine : opt_ssa)(
        options, passes, program);
    sp_program_free(program);
    return status;
}

static const sp_option own_options[] = {
    {.name = "passes",
     .value = "A,B=N",
     .help = "the passes to run, in order; N limits a pass's rewrites in each function"},
    {.name = "check", .help = "check every rewrite, and report to standard error"},
    {.name = "log", .help = "list every rewrite on standard error"},
    {.name = "output", .value = "FILE", .help = "write the result there", .letter = 'o'},
    {0},
};

const sp_command sp_command_opt = {
    .name = "opt",
    .summary = "optimize with the core's passes",
    .usage = "FILE [--passes A,B=N] [--check]",
    .details =
        "Prints the optimized functions as .ssa text. The default passes are\n" SP_DEFAULT_PIPELINE
        ".\n"
        "An analysis prints its reports there too, as JSON with --json.\n"
        "After `lower`, or on a .mach file, the passes are peepholes and the text is .mach.\n"
        "With --check --json, standard output has the verdicts instead, and -o the result.\n"
        "The exit status is that of `check`.\n",
    .options = own_options,
    .common = SP_USES_ALL & ~(SP_USES_TARGET | SP_USES_FAIL_ON),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_opt,
};
