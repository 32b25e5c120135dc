// `storeproof cc` and `storeproof c++`: compile as Clang would, and check what its memory passes
// did. Nothing but a refutation or Clang's own failure may fail a build, or add to what Clang
// prints.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/clang/compile.h"
#include "cli/check/clang.h"

#define MEMORY_PASSES "dse,memcpyopt"

// Nearly every pair takes milliseconds, and the rest should not cost more than the build.
enum { DEFAULT_SECONDS = 2 };

static bool is_known_pass(sp_arena *arena, const char *name, sp_error *error) {
    if (!*name || name[strcspn(name, "<>() ")])
        return sp_fail(error, NULL, 0, "--passes needs plain names with commas, not `%s`", name);
    // With a capital it is the class of a plugin's pass.
    if (name[strcspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")])
        return true;
    sp_target_spec spec = {.text = sp_format(arena, "llvm:function(%s)", name)};
    sp_target *target = sp_target_open(&spec, error);
    sp_target_close(target);
    return target || sp_fail(error, NULL, 0, "--passes: `%s` is no function or loop pass", name);
}

// A misspelt pass would never run, and the build would look clean.
static bool are_known_passes(sp_arena *arena, const char *passes, sp_error *error) {
    for (char *rest = sp_strdup(arena, passes); rest;)
        if (!is_known_pass(arena, strsep(&rest, ","), error))
            return false;
    return true;
}

// NULL where there is none that can be written to.
static const char *results_folder(sp_arena *arena, const char *given) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME"), *folder = given;
    if (!folder && cache && *cache == '/')
        folder = sp_format(arena, "%s/storeproof/builds", cache);
    else if (!folder && home && *home)
        folder = sp_format(arena, "%s/.cache/storeproof/builds", home);
    sp_error error;
    if (!folder || (sp_disk_make_folder(folder, &error) && !access(folder, W_OK)))
        return folder;
    if (given)
        sp_warn("no results are kept, since %s cannot be written to: %s", given, strerror(errno));
    return NULL;
}

static void describe_unit(sp_arena *arena, sp_records *records, const sp_clang_arguments *arguments,
                          const sp_clang_result *result) {
    sp_texts sources = {0};
    for (uint32_t i = 0; i < arguments->sources.count; i++) {
        char *whole = realpath(arguments->sources.at[i], NULL);
        SP_PUSH(arena, sources, sp_strdup(arena, whole ? whole : arguments->sources.at[i]));
        free(whole);
    }
    sp_record_set(records->header, "unit", sp_join(arena, sources));
    sp_record_set(records->header, "compiler", result->program);
    json_object_set_new(records->header, "unchanged",
                        json_integer((json_int_t)result->runs.unchanged));
    records->identity = sources;
    for (uint32_t i = 0; i < arguments->outputs.count; i++)
        SP_PUSH(arena, records->identity, arguments->outputs.at[i]);
}

// Returns whether something is refuted.
static bool check_runs(sp_arena *arena, const sp_options *given,
                       const sp_clang_arguments *arguments, const sp_clang_result *result) {
    sp_options options = *given;
    options.out = results_folder(arena, given->out);
    if (!sp_option_text(given, "timeout"))
        options.check.timeout = DEFAULT_SECONDS;
    if (!sp_option_text(given, "jobs"))
        options.jobs = 1; // the build tool runs the compilers side by side
    sp_report report;
    sp_report_open_shared(&report, &options, options.json ? stdout : stderr);
    report.shown = sp_option_text(given, "summary") ? SP_SHOW_UNPROVED : SP_SHOW_REFUTED;
    report.llvm_version = result->version ? result->version : sp_llvm_version();
    report.tally.unchanged = result->runs.unchanged;
    if (report.records)
        describe_unit(arena, report.records, arguments, result);
    sp_check_clang_runs(&report, &result->runs);
    sp_report_close(&report);
    return report.tally.failing;
}

// The wrong code stays, to be looked at. But it is dated 1970, or the next `make` would take it as
// done and succeed.
static void outdate(const sp_clang_words *outputs) {
    const struct timespec long_ago[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}};
    for (uint32_t i = 0; i < outputs->count; i++) {
        struct stat status;
        if (!lstat(outputs->at[i], &status) && S_ISREG(status.st_mode))
            utimensat(AT_FDCWD, outputs->at[i], long_ago, 0);
    }
}

static sp_exit conclude(sp_arena *arena, const sp_options *options,
                        const sp_clang_arguments *arguments, const sp_clang_result *result) {
    // As in `cc -E | head`, a broken pipe is no news.
    if (WIFSIGNALED(result->status) && WTERMSIG(result->status) != SIGPIPE)
        return sp_refuse("%s died of signal %d (%s)", result->program, WTERMSIG(result->status),
                         strsignal(WTERMSIG(result->status)));
    if (result->status)
        return SP_EXIT_USAGE;
    if (result->missed)
        sp_warn("nothing is checked, since %s %s", result->program, result->missed);
    if ((!result->runs.watched && !result->runs.pairs.count) ||
        !check_runs(arena, options, arguments, result) || sp_option_text(options, "keep-going"))
        return SP_EXIT_OK;
    outdate(&arguments->outputs);
    return SP_EXIT_FOUND;
}

static sp_exit run(const sp_options *options) {
    const char *passes = sp_option_text(options, "passes");
    if (options->target.text || options->target.opt)
        return sp_refuse("%s checks Clang's own pipeline: choose with --clang and --passes",
                         options->command->name);
    sp_clang clang = {sp_option_text(options, "clang"), options->command == &sp_command_cxx,
                      passes ? passes : MEMORY_PASSES};
    sp_arena arena = {0};
    sp_clang_arguments arguments = sp_clang_read_arguments(
        &arena, (sp_clang_words){options->operands.at, options->operands.count, 0});
    sp_clang_result result = {0};
    sp_error error;
    bool ran = sp_llvm_available(&error) && (!passes || are_known_passes(&arena, passes, &error)) &&
               sp_clang_compile(&clang, &arguments, &result, &error);
    sp_exit status = ran ? conclude(&arena, options, &arguments, &result) : sp_complain(&error);
    sp_arena_free(&result.runs.arena);
    sp_arena_free(&arena);
    return status;
}

static const sp_option own_options[] = {
    {"clang", "PATH", "compile with this Clang (default clang-22)", 0, 0},
    {"passes", "LIST", "check these function or loop passes (default " MEMORY_PASSES ")", 0, 0},
    {"keep-going", NULL, "report a refutation, but let the build go on", 0, 0},
    {"summary", NULL, "also print what is undecided, and the totals", 0, 0},
    {0},
};

#define DETAILS(name, program)                                                                     \
    "Runs `" program " ARGS...`, with the same outputs and diagnostics, and checks\n"              \
    "each run of dse and memcpyopt that changed a function. The options below go\n"                \
    "ahead of `" name "`, or in the environment: STOREPROOF_OUT=DIR for --out DIR,\n"              \
    "STOREPROOF_KEEP_GOING=1 for --keep-going, and so on. Results gather in that\n"                \
    "folder, by default ~/.cache/storeproof/builds, and what it holds is not checked\n"            \
    "again. Here --timeout is 2 and --jobs is 1 by default.\n\n"                                   \
    "Exit status: 0 nothing refuted; 1 something refuted; 2 Clang failed.\n"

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
