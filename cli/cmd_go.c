// `storeproof go build`, and its kin: builds as Go would, and checks what its memory passes did.
#include "bridge/go/target/row.h"
#include "bridge/go/toolchain/build.h"
#include "checks/target.h"
#include "cli/check/target.h"

// Nearly every pair takes milliseconds, and the rest should not cost more than the build.
enum { DEFAULT_SECONDS = 2 };

static sp_exit build_and_check(const sp_options *options, const sp_go_build *build,
                               sp_report *report) {
    sp_go_toolchain go;
    sp_go_setup setup = {sp_go_build_flag(build, "overlay"), options->jobs, stderr,
                         sp_option_text(options, "passes"), NULL};
    sp_go_built built = {0};
    sp_error error;
    if (sp_go_open(&go, &setup, &error) && sp_go_run_build(&go, build, &built, &error)) {
        if (!options->json)
            fprintf(report->out, "%s for %s: the %spasses made %u changes in %u packages\n",
                    go.version, go.arch,
                    setup.passes && strcmp(setup.passes, "memory") != 0 ? "" : "memory ",
                    built.pairs.count, built.packages);
        sp_target target = {.compiler = &sp_go_compiler, .omission = sp_go_omission(setup.passes)};
        sp_compiled made = {0};
        sp_go_add_units(&made, &built.pairs);
        report->checks.plan.cache = go.folder;
        report->checks.plan.hurries = !sp_option_text(options, "timeout");
        if (!sp_check_compiled(&report->checks, &target, &made) && !report->checks.failed)
            sp_warn(SP_NOTHING_CHANGED);
        sp_compiled_free(&target, &made);
    } else {
        sp_checks_fail(&report->checks, &error);
    }
    sp_go_close(&go);
    sp_exit status = sp_report_close(report);
    if (status == SP_EXIT_OK || status == SP_EXIT_UNDECIDED)
        return built.failed ? SP_EXIT_USAGE : SP_EXIT_OK;
    return status;
}

static sp_exit run(const sp_options *options) {
    const sp_words *words = &options->operands;
    const char *verb = words->at[0];
    if (strchr(verb, ',') || !sp_lists("build,install,run,test", verb))
        return sp_refuse("`go %s` is not supported: use build, install, run or test", verb);
    if (options->target.text || options->target.opt)
        return sp_refuse("go %s checks the go on PATH, so give no --target or --opt", verb);
    sp_go_build build = {verb, words->at + 1, words->count - 1, options->json};
    if (sp_go_build_flag(&build, "toolexec") || sp_go_build_flag(&build, "debug-actiongraph"))
        return sp_refuse("storeproof needs -toolexec and -debug-actiongraph for itself");
    sp_options settled = *options;
    if (!sp_option_text(options, "timeout"))
        settled.check.timeout = DEFAULT_SECONDS;
    sp_report report;
    // A program's output stays its own.
    if (!sp_report_open(&report, &settled,
                        options->json || !sp_lists("run,test", verb) ? stdout : stderr))
        return SP_EXIT_USAGE;
    report.shown = sp_option_text(options, "summary") ? SP_SHOW_UNPROVED : SP_SHOW_TOTALS;
    return build_and_check(options, &build, &report);
}

const sp_command sp_command_go = {
    .name = "go",
    .summary = "build as Go would, and check the compiler's memory passes",
    .usage = "build ARGS...\ninstall ARGS...\nrun ARGS...\ntest ARGS...",
    .details =
        "Runs that command of the go on PATH, and checks each function whose loads\n"
        "or stores a pass changed. The options below go ahead of `go`. The first run with\n"
        "a toolchain builds its compiler anew. Here --timeout is 2 by default, and 0.25\n"
        "for the passes that rewrite by rules, such as opt.\n\n"
        "Exit status: 0 no refutation fails; 1 one does; 2 the build, a test or the program\n"
        "failed.\n"
        "Whatever is not proved gets one line on standard error.\n",
    .options =
        (const sp_option[]){
            {"passes", "memory|all|NAMES",
             "which to check (default memory); names are such as dse,late-opt", 0, 0},
            {"summary", NULL,
             "also print what is undecided, and which functions are left to suspect", 0, 0},
            {0}},
    .common = SP_USES_ALL & ~(SP_USES_TARGET | SP_USES_LLVM),
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .passes_on = true,
    .run = run,
};
