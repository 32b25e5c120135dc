// Clang 22 loads our plugin, and runs once.
//
// Any other Clang is asked to print the IR instead: once to learn which functions change, and once
// more for their modules. Those runs are silent and come first, so that the last run, with the
// user's words alone, makes every output and diagnostic. The plugin gets such a run too where the
// command line would show in the output.
#include "bridge/clang/compile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bridge/llvm/llvm.h"
#include "bridge/llvm/watch/classes.h"
#include "bridge/llvm/watch/dumps.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "bridge/system/foreground.h"
#include "core/base/clock.h"
#include "core/base/format.h"
#include "core/base/words.h"

#define UNSEEN "does not show all that its passes do"

// Each run of a pass makes Clang print the whole module twice. This many are a dozen functions'.
enum { MOST_DUMPED_RUNS = 2000 };

typedef struct compilation {
    const sp_clang *clang;
    const sp_clang_arguments *arguments;
    sp_clang_result *result;
    sp_arena *arena;
    const char *const *environment;
    sp_plugin plugin;
    FILE *nowhere;
    FILE *input; // a copy of standard input, where several runs need it
} compilation;

static void add(compilation *c, sp_words *list, sp_words more) {
    for (uint32_t i = 0; i < more.count; i++)
        SP_PUSH(c->arena, *list, more.at[i]);
}

static const char *const *command(compilation *c, sp_words ours, sp_words theirs) {
    sp_words argv = {0};
    SP_PUSH(c->arena, argv, c->result->program);
    if (c->clang->is_cxx && !strstr(basename(argv.at[0]), "++") && !c->arguments->is_internal)
        SP_PUSH(c->arena, argv, "--driver-mode=g++");
    add(c, &argv, ours);
    add(c, &argv, theirs);
    SP_PUSH(c->arena, argv, NULL);
    return argv.at;
}

// `out` and `errors` may be NULL, to drop what it prints. They are left ready to read.
static bool run_silently(compilation *c, const char *const *argv, FILE *out, FILE *errors) {
    sp_foreground process = {
        argv,
        c->environment,
        {c->input ? c->input : c->nowhere, out ? out : c->nowhere, errors ? errors : c->nowhere}};
    int status;
    sp_error error;
    bool succeeded = sp_foreground_run(&process, &status, &error) && !status;
    for (size_t i = 0; i < SP_COUNT_OF(process.streams); i++)
        lseek(fileno(process.streams[i]), 0, SEEK_SET);
    return succeeded;
}

static void close_file(FILE *file) {
    if (file)
        fclose(file);
}

static bool prepare_plugin(compilation *c) {
    if (!sp_plugin_open(&c->plugin, c->clang->passes))
        return false;
    // The program may be ccache under Clang's name, and an object from its cache leaves no log.
    sp_words variables = {0};
    SP_PUSH(c->arena, variables, "CCACHE_DISABLE=1");
    for (char **variable = environ; *variable; variable++)
        SP_PUSH(c->arena, variables, *variable);
    SP_PUSH(c->arena, variables, NULL);
    c->environment = variables.at;
    return true;
}

// With -Xclang, a linker is not told of the plugin.
static const char *const *with_plugin(compilation *c, sp_words words) {
    const char *load = sp_format(c->arena, "-fpass-plugin=%s", c->plugin.path);
    return command(
        c, SP_WORDS("--start-no-unused-arguments", "-Xclang", load, "--end-no-unused-arguments"),
        words);
}

static const char *ask_version(compilation *c) {
    char version[32] = "";
    FILE *out = sp_memory_file("version");
    bool told = out &&
                run_silently(c, command(c, SP_WORDS("-dumpversion"), (sp_words){0}), out, NULL) &&
                fgets(version, sizeof version, out);
    close_file(out);
    return told ? sp_strndup(c->arena, version, strcspn(version, "\r\n")) : NULL;
}

// Another build of Clang 22 may have been configured in a way that the plugin does not fit.
static bool takes_plugin(compilation *c) {
    if (!c->clang->path)
        return prepare_plugin(c);
    const char *version = c->result->version = ask_version(c);
    if (!sp_plugin_fits(version) || !prepare_plugin(c))
        return false;
    const char *language = c->clang->is_cxx ? "-xc++" : "-xc";
    return run_silently(c, with_plugin(c, SP_WORDS("-S", "-o", "-", language, "/dev/null")), NULL,
                        NULL) &&
           sp_plugin_was_heard(&c->plugin);
}

static void add_for_llvm(compilation *c, sp_words *words, sp_words options) {
    for (uint32_t i = 0; i < options.count; i++)
        add(c, words, SP_WORDS("-mllvm", options.at[i]));
}

// `watched` is as for sp_dumps_open.
static bool run_with_dumps(compilation *c, sp_words options, const char *watched,
                           sp_dump_counts *counts) {
    sp_words ours = {0};
    add(c, &ours, SP_WORDS("-w", "-Xclang", "-fdebug-pass-manager"));
    add_for_llvm(c, &ours, options);
    FILE *dumps = tmpfile();
    bool ran = dumps && run_silently(c, command(c, ours, c->arguments->given), NULL, dumps);
    sp_dump_reader *reader = sp_dumps_open(&c->result->runs, watched);
    char buffer[1 << 16];
    for (size_t size; ran && (size = fread(buffer, 1, sizeof buffer, dumps));)
        sp_dumps_feed(reader, buffer, size);
    *counts = sp_dumps_close(reader, NULL);
    close_file(dumps);
    return ran;
}

// Returns whether it saw a pipeline, and every change that it heard of.
static bool watch_by_dumps(compilation *c) {
    sp_pass_runs *runs = &c->result->runs;
    const char *watched = c->clang->passes;
    bool is_wide = sp_watches_any_pass(watched);
    const char *filter =
        sp_format(c->arena, "-filter-passes=%s",
                  sp_passes_and_classes(c->arena, is_wide ? SP_WATCH_MEMORY_PASSES : watched));
    sp_dump_counts survey, dumped = {0};
    if (!run_with_dumps(c, SP_WORDS("-print-changed=quiet", filter), NULL, &survey))
        return false;
    // Nothing is asked at `-O0`, unless a wrapper has made that another level.
    if (!c->arguments->optimizes && runs->passes.count &&
        !sp_has_name(&runs->passes, "simplifycfg")) {
        *runs = (sp_pass_runs){.arena = runs->arena, .pipelines = c->arguments->sources.count};
        return true;
    }
    if (is_wide && c->clang->may_narrow && survey.runs > MOST_DUMPED_RUNS) {
        watched = c->result->narrowed = SP_WATCH_MEMORY_PASSES;
        is_wide = false;
    }
    sp_words options = {0};
    add(c, &options, SP_WORDS(SP_DUMP_OPTIONS));
    if (!is_wide)
        add(c, &options, SP_WORDS(filter));
    for (uint32_t i = 0; !is_wide && i < survey.changed.count; i++)
        add(c, &options,
            SP_WORDS(sp_format(c->arena, "-filter-print-funcs=%s", survey.changed.at[i])));
    bool has_work = is_wide ? runs->functions.count > runs->optnone.count : survey.changes;
    if (!runs->passes.count || (has_work && !run_with_dumps(c, options, watched, &dumped)) ||
        dumped.changes < survey.changes)
        return false;
    runs->pipelines = c->arguments->sources.count;
    return true;
}

static bool copy_input(compilation *c) {
    char buffer[1 << 16];
    c->input = sp_memory_file("input");
    for (size_t size; c->input && (size = fread(buffer, 1, sizeof buffer, stdin));)
        fwrite(buffer, 1, size, c->input);
    return c->input && !fseek(c->input, 0, SEEK_SET);
}

// Returns what stood in the way, or NULL.
static const char *watch_silently(compilation *c, bool has_plugin) {
    const sp_clang_arguments *arguments = c->arguments;
    if (arguments->is_internal)
        return "is given -cc1";
    if (arguments->uses_pipe)
        return "would have to run twice, and the command names a pipe";
    bool watched = (!arguments->reads_input || copy_input(c)) &&
                   (has_plugin ? run_silently(c, with_plugin(c, arguments->given), NULL, NULL)
                               : watch_by_dumps(c));
    return watched ? NULL : UNSEEN;
}

// Returns the command of the run that the user sees.
static const char *const *watch(compilation *c) {
    const sp_clang_arguments *arguments = c->arguments;
    // The plugin does no harm where nothing is compiled, and there may be a source that we missed.
    bool worth_trying = !arguments->is_internal && (arguments->compiles || !c->clang->path);
    bool has_plugin = worth_trying && takes_plugin(c);
    if (has_plugin && !arguments->is_recorded)
        return with_plugin(c, arguments->given);
    if (arguments->compiles)
        c->result->missed = watch_silently(c, has_plugin);
    return command(c, (sp_words){0}, arguments->given);
}

bool sp_clang_compile(const sp_clang *clang, const sp_clang_arguments *arguments,
                      sp_clang_result *result, sp_error *error) {
    *result = (sp_clang_result){.program = clang->path};
    if (!clang->path)
        result->program = sp_format(&result->runs.arena, "clang%s-%u", clang->is_cxx ? "++" : "",
                                    sp_llvm_built_for());
    compilation c = {clang,
                     arguments,
                     result,
                     &result->runs.arena,
                     (const char *const *)environ,
                     .nowhere = fopen("/dev/null", "r+e")};
    if (!c.nowhere)
        return sp_fail(error, "/dev/null", 0, "cannot open: %s", strerror(errno));
    const char *const *argv = watch(&c);
    double earlier = sp_children_seconds();
    bool ran =
        sp_foreground_run(&(sp_foreground){argv, c.environment, {c.input}}, &result->status, error);
    result->seconds = sp_children_seconds() - earlier;
    if (!ran)
        sp_fail(error, NULL, 0, "%s. Install it, or name another with --clang or STOREPROOF_CLANG",
                sp_strdup(c.arena, error->cause));
    if (ran && c.plugin.log)
        sp_plugin_read_log(&c.plugin, &result->runs);
    if (!arguments->is_recorded)
        result->seconds -= result->runs.plugin_seconds;
    if (arguments->compiles && !result->missed && result->runs.pipelines < arguments->sources.count)
        result->missed = UNSEEN;
    sp_plugin_close(&c.plugin);
    close_file(c.nowhere);
    close_file(c.input);
    return ran;
}
