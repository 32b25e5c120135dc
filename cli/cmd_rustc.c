// `storeproof rustc`: checks what the passes of rustc's LLVM do, and then compiles as rustc would.
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/llvm/runs/names.h"
#include "bridge/rust/rustc.h"
#include "bridge/system/foreground.h"
#include "cli/cc/compilation.h"
#include "cli/common/output.h"

static sp_exit check(const sp_options *options, sp_rustc *rustc) {
    sp_compilation compilation = {rustc->program,
                                  rustc->llvm_version,
                                  rustc->sources,
                                  rustc->outputs,
                                  &rustc->runs,
                                  sp_asked_by(&rustc->runs.arena, options),
                                  .seconds = rustc->seconds,
                                  .compiles_again = true};
    sp_error error;
    if (!sp_rustc_find_gaps(&compilation.asked, rustc, &error))
        return sp_complain(&error);
    return sp_check_compilation(options, &compilation) ? SP_EXIT_FOUND : SP_EXIT_OK;
}

static sp_exit compile(const sp_options *options, sp_rustc *rustc) {
    sp_words argv = {0};
    SP_PUSH(&rustc->runs.arena, argv, rustc->program);
    for (uint32_t i = 0; i < options->operands.count; i++)
        SP_PUSH(&rustc->runs.arena, argv, options->operands.at[i]);
    SP_PUSH(&rustc->runs.arena, argv, NULL);
    int status;
    sp_error error;
    if (!sp_foreground_run(&(sp_foreground){argv.at, (const char *const *)environ, {0}}, &status,
                           &error))
        return sp_complain(&error);
    if (WIFSIGNALED(status))
        return sp_refuse("%s died of signal %d (%s)", rustc->program, WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return status ? SP_EXIT_USAGE : SP_EXIT_OK;
}

// The checks come first, so that what fails them leaves no output. Where nothing was seen, the
// source may be at fault, and then only rustc has something to say.
static sp_exit check_and_compile(const sp_options *options, sp_rustc *rustc) {
    const char *passes = sp_option_text(options, "passes");
    sp_error error;
    if (!rustc->optimizes)
        return compile(options, rustc);
    if (!sp_llvm_available(&error) || !sp_are_known_passes(&rustc->runs.arena, passes, &error))
        return sp_complain(&error);
    sp_rustc_watch(rustc, passes ? passes : SP_WATCH_MEMORY);
    sp_exit status = (rustc->missed ? compile : check)(options, rustc);
    return status ? status : (rustc->missed ? check : compile)(options, rustc);
}

static sp_exit run(const sp_options *options) {
    if (options->target.text || options->target.opt)
        return sp_refuse("rustc checks its own pipeline: choose with --rustc and --passes");
    const char *program = sp_option_text(options, "rustc");
    sp_outlive_readers();
    sp_rustc rustc = sp_rustc_read(program ? program : "rustc",
                                   (sp_words){options->operands.at, options->operands.count, 0});
    sp_exit status = check_and_compile(options, &rustc);
    sp_arena_free(&rustc.runs.arena);
    return status;
}

const sp_command sp_command_rustc = {
    .name = "rustc",
    .summary = "compile Rust as rustc would, and check LLVM's memory passes",
    .usage = "ARGS...",
    .details =
        "Checks each run of a pass that changes a function's loads or stores in rustc's own\n"
        "LLVM, and then runs `rustc ARGS...`. The options below go ahead of `rustc`, or in\n"
        "the environment, as for `cc`.\n\n"
        "Exit status: 0 nothing harmful is refuted; 1 something is, and no output is made;\n"
        "2 rustc failed, or --passes or --function names nothing.\n",
    .options = (const sp_option[]){{"rustc", "PATH", "compile with this rustc", 0, 0},
                                   SP_BUILD_OPTIONS,
                                   {0}},
    .common = SP_USES_ALL & ~SP_USES_TARGET,
    .max_operands = UINT32_MAX,
    .passes_on = true,
    .is_compiler = true,
    .run = run,
};
