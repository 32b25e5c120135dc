// Clang 22 loads our plugin, and runs once.
//
// Any other Clang is asked to print the IR instead, in runs that are silent and come first. So the
// last run, with the user's words alone, makes every output and diagnostic. The plugin gets such a
// run too where the command line would show in the output.
#include "bridge/clang/compile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bridge/clang/printing.h"
#include "bridge/llvm/llvm.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "bridge/system/foreground.h"
#include "core/base/clock.h"
#include "core/base/format.h"
#include "core/base/words.h"

#define UNSEEN "does not show all that its passes do"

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
    c->environment = sp_without_ccache(c->arena);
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

static bool run_printing(void *context, sp_words options, const char *last, FILE *errors) {
    compilation *c = context;
    sp_words ours = {0};
    add(c, &ours, SP_WORDS("-w", "-Xclang", "-fdebug-pass-manager"));
    // Numbers change with every pass, and names tell a proof which values belong together.
    add(c, &ours, SP_WORDS("-fno-discard-value-names"));
    for (uint32_t i = 0; i < options.count; i++)
        add(c, &ours, SP_WORDS("-mllvm", options.at[i]));
    add(c, &ours, c->arguments->given);
    return run_silently(c, command(c, ours, last ? SP_WORDS(last) : (sp_words){0}), NULL, errors);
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
    sp_printing_clang printing = {c->clang, arguments, c->result, run_printing, c};
    bool watched = (!arguments->reads_input || copy_input(c)) &&
                   (has_plugin ? run_silently(c, with_plugin(c, arguments->given), NULL, NULL)
                               : sp_watch_by_dumps(&printing));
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
