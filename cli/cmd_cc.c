// `storeproof cc` and `storeproof c++`: compile as Clang would, and check what its memory passes
// did. Only a harmful refutation, a name that matches nothing or Clang's own failure may fail a
// build. Whatever else is not proved gets one line.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/llvm/target/newer.h"
#include "cli/cc/asked.h"
#include "cli/cc/caller.h"
#include "cli/cc/compilation.h"
#include "cli/cc/outputs.h"
#include "cli/check/runs.h"

typedef struct compilation {
    sp_arena arena;
    const sp_options *options;
    sp_clang_arguments arguments;
    sp_clang_result result;
    sp_gaps gaps;
    bool has_followed;
    sp_error misfit; // of Clang's own library
} compilation;

static void follow_clang(compilation *c) {
    const char *clang = sp_option_text(c->options, "clang");
    if (!c->has_followed && !sp_option_text(c->options, "llvm"))
        sp_llvm_follow(&clang, 1, &c->misfit);
    c->has_followed = true;
}

// Returns whether something fails the build.
static bool check_runs(compilation *c) {
    const sp_clang_arguments *arguments = &c->arguments;
    const sp_clang_result *result = &c->result;
    if (result->runs.pairs.count)
        follow_clang(c);
    if (*c->misfit.cause)
        sp_warn("%s", c->misfit.cause);
    // A link has no sources, and goes by its output.
    sp_words files = arguments->sources.count ? arguments->sources : arguments->outputs;
    return sp_check_compilation(
        c->options, &(sp_compilation){result->program, result->version, files, arguments->outputs,
                                      &result->runs, c->gaps, result->seconds, false});
}

// A probe must come out as with Clang alone, or the project would be configured otherwise and
// nobody told. What is found in it is still kept, for `report`.
static void check_probe(compilation *c) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0)
        return;
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
    if (c->result.runs.pairs.count)
        check_runs(c);
}

static sp_exit conclude(compilation *c) {
    int status = c->result.status;
    // As in `cc -E | head`, a broken pipe is no news.
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE)
        return sp_refuse("%s died of signal %d (%s)", c->result.program, WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    if (status)
        return SP_EXIT_USAGE;
    if (sp_is_probe(&c->arena, &c->arguments)) {
        check_probe(c);
        return SP_EXIT_OK;
    }
    sp_error error;
    if (!sp_find_gaps(&c->arena, c->options, &c->arguments, &c->result, &c->gaps, &error))
        return sp_complain(&error);
    return check_runs(c) ? SP_EXIT_FOUND : SP_EXIT_OK;
}

static sp_exit compile_and_check(compilation *c) {
    const char *passes = sp_option_text(c->options, "passes");
    sp_clang clang = {sp_option_text(c->options, "clang"), c->options->command == &sp_command_cxx,
                      passes ? passes : SP_WATCH_MEMORY, .may_narrow = !passes};
    sp_outputs outputs;
    sp_error error;
    if (passes && strcmp(passes, SP_WATCH_MEMORY) != 0 && strcmp(passes, SP_WATCH_ALL) != 0)
        follow_clang(c); // to look up their names
    if ((!sp_llvm_version() && !sp_llvm_available(&error)) ||
        !sp_are_known_passes(&c->arena, c->options, &error) ||
        !sp_outputs_guard(&c->arena, c->arguments.outputs, &outputs, &error))
        return sp_complain(&error);
    bool ran = sp_clang_compile(&clang, &c->arguments, &c->result, &error);
    sp_outputs_outdate(&outputs);
    sp_exit status = ran ? conclude(c) : sp_complain(&error);
    sp_outputs_release(&outputs, status == SP_EXIT_OK);
    return status;
}

static sp_exit run(const sp_options *options) {
    if (options->target.text || options->target.opt)
        return sp_refuse("%s checks Clang's own pipeline: choose with --clang and --passes",
                         options->command->name);
    sp_outlive_readers();
    compilation c = {.options = options};
    c.arguments = sp_clang_read_arguments(
        &c.arena, (sp_words){options->operands.at, options->operands.count, 0});
    sp_exit status = compile_and_check(&c);
    sp_arena_free(&c.result.runs.arena);
    sp_arena_free(&c.arena);
    return status;
}

static const sp_option own_options[] = {
    {"clang", "PATH", "compile with this Clang (default clang-22)", 0, 0},
    SP_BUILD_OPTIONS,
    {0},
};

#define DETAILS(name, program)                                                                     \
    "Runs `" program " ARGS...`, with the same outputs and diagnostics, and checks\n"              \
    "each run of a pass that changed a function's loads or stores. The options below\n"            \
    "go ahead of `" name "`, or in the environment: STOREPROOF_OUT=DIR for --out DIR,\n"           \
    "STOREPROOF_KEEP_GOING=1 for --keep-going, and so on. Results gather in that\n"                \
    "folder, by default ~/.cache/storeproof/builds, and what it holds is not checked\n"            \
    "again. Without --timeout, the checks of a file stop at about four times Clang's\n"            \
    "own time, and none takes over 2 s. --jobs is 1 by default.\n\n"                               \
    "Exit status: 0 nothing harmful is refuted, and a line tells of what is not\n"                 \
    "proved; 1 a refutation has a harm of --fail-on, by default any but `tolerated`;\n"            \
    "2 Clang failed, or --passes or --function names nothing.\n"

#define WRAPPER                                                                                    \
    .usage = "ARGS...", .options = own_options, .common = SP_USES_ALL & ~SP_USES_TARGET,           \
    .max_operands = UINT32_MAX, .passes_on = true, .is_compiler = true, .run = run

const sp_command sp_command_cc = {
    .name = "cc",
    .summary = "compile C as Clang would, and check its memory passes",
    .details = DETAILS("cc", "clang-22"),
    WRAPPER,
};

const sp_command sp_command_cxx = {
    .name = "c++",
    .summary = "compile C++ as Clang would, and check its memory passes",
    .details = DETAILS("c++", "clang++-22"),
    WRAPPER,
};
