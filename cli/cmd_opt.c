// `storeproof opt`: runs the core's passes, and prints the result.
#include <stdlib.h>

#include "cli/check/target.h"
#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/remarks.h"

// A function that the passes refuse is bad input, and an invalid result is a fault of theirs.
static sp_exit optimize(const sp_options *options, const sp_target *target, sp_program *program) {
    const char *path = sp_option_text(options, "output");
    bool prints = path || !target->only_reports;
    sp_remarks remarks = {stdout, options->json, prints && !path, false};
    sp_optimizing how = {options->function, sp_option_text(options, "log") ? stderr : NULL,
                         sp_print_remark, &remarks};
    char *text = NULL;
    sp_error error;
    sp_target_status end = target->compiler->tools->optimize(target, program, &how, &text, &error);
    bool writes = !end && !remarks.refused && prints && (path || !options->json);
    bool failed = end || (writes && !sp_write_file(path ? path : "-", text, &error));
    free(text);
    if (failed)
        sp_complain(&error);
    if (end == SP_TARGET_INVALID && !remarks.refused)
        return SP_EXIT_FOUND;
    return failed || remarks.refused ? SP_EXIT_USAGE : SP_EXIT_OK;
}

static sp_exit check_and_optimize(const sp_options *options, const sp_target *target,
                                  sp_program *program) {
    bool checks = sp_option_text(options, "check");
    if (options->json && !checks && !target->has_reports)
        return sp_refuse("--json prints the verdicts of --check, or an analysis's reports, so give "
                         "one of those too");
    // Standard output is the program's, unless the verdicts are wanted as JSON.
    sp_exit checked =
        checks ? sp_check_target(options, &target->spec, program, options->json ? stdout : stderr)
               : SP_EXIT_OK;
    sp_exit printed = checked == SP_EXIT_USAGE ? checked : optimize(options, target, program);
    return printed ? printed : checked;
}

static sp_exit run_opt(const sp_options *options) {
    if (options->target.text)
        return sp_refuse("opt runs the core's passes: choose with --passes, or use check --target");
    sp_error error;
    sp_program *program = sp_load_any_program(options->operands.at[0], &error);
    if (!program)
        return sp_complain(&error);
    sp_arena arena = {0};
    sp_target_spec spec =
        sp_built_in(&arena, sp_option_text(options, "passes"), sp_program_extension(program));
    spec.timeout = options->target.timeout;
    sp_target *target = sp_target_open(&spec, &error);
    sp_exit status = target ? check_and_optimize(options, target, program) : sp_complain(&error);
    sp_target_close(target);
    sp_program_free(program);
    sp_arena_free(&arena);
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
