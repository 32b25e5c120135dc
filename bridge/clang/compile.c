// Clang 22 loads our plugin, and runs once. The plugin and its log are files in this process's
// memory, which Clang opens through /proc, so there is nothing to install and nothing to clean up.
//
// Any other Clang is asked to print the IR instead: once to learn which functions change, and once
// more for their modules. Those runs are silent and come first, so that the last run, with the
// user's words alone, makes every output and diagnostic. The plugin gets such a run too where the
// command line would show in the output.
#include "bridge/clang/compile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bridge/clang/plugin_image.h"
#include "bridge/clang/process.h"
#include "bridge/llvm/words.h"
#include "core/base/format.h"

#define PLUGIN_VERSION "22"
#define UNSEEN "does not show all that its passes do"

typedef struct compilation {
    const sp_clang *clang;
    const sp_clang_arguments *arguments;
    sp_clang_result *result;
    sp_arena *arena;
    const char *const *environment;
    FILE *nowhere, *plugin, *log;
    FILE *input; // a copy of standard input, where several runs need it
} compilation;

static void add(compilation *c, sp_clang_words *list, sp_clang_words more) {
    for (uint32_t i = 0; i < more.count; i++)
        SP_PUSH(c->arena, *list, more.at[i]);
}

#define WORDS(...)                                                                                 \
    ((sp_clang_words){(const char *[]){__VA_ARGS__}, SP_COUNT_OF(((const char *[]){__VA_ARGS__})), \
                      0})

static const char *const *command(compilation *c, sp_clang_words ours, sp_clang_words theirs) {
    sp_clang_words argv = {0};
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
    sp_clang_process process = {
        argv,
        c->environment,
        {c->input ? c->input : c->nowhere, out ? out : c->nowhere, errors ? errors : c->nowhere}};
    int status;
    sp_error error;
    bool succeeded = sp_clang_run(&process, &status, &error) && !status;
    for (size_t i = 0; i < SP_COUNT_OF(process.streams); i++)
        lseek(fileno(process.streams[i]), 0, SEEK_SET);
    return succeeded;
}

static FILE *memory_file(const char *name) {
    int file = memfd_create(name, MFD_CLOEXEC);
    return file < 0 ? NULL : fdopen(file, "r+");
}

static void close_file(FILE *file) {
    if (file)
        fclose(file);
}

// As other processes can open it. Without /proc, that is nothing that exists.
static const char *path_of(compilation *c, FILE *file) {
    char self[32] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0
               ? sp_format(c->arena, "/proc/%s/fd/%d", self, fileno(file))
               : "";
}

static bool prepare_plugin(compilation *c) {
    size_t size;
    const char *image = sp_clang_plugin_image(&size);
    c->plugin = memory_file("storeproof-plugin");
    c->log = memory_file("storeproof-log");
    if (!size || !c->plugin || !c->log || fwrite(image, 1, size, c->plugin) != size ||
        fprintf(c->plugin, "\n%s\n%s", path_of(c, c->log), c->clang->passes) < 0 ||
        fflush(c->plugin) || access(path_of(c, c->plugin), R_OK))
        return false;
    // The program may be ccache under Clang's name, and an object from its cache leaves no log.
    sp_clang_words variables = {0};
    SP_PUSH(c->arena, variables, "CCACHE_DISABLE=1");
    for (char **variable = environ; *variable; variable++)
        SP_PUSH(c->arena, variables, *variable);
    SP_PUSH(c->arena, variables, NULL);
    c->environment = variables.at;
    return true;
}

// With -Xclang, a linker is not told of the plugin.
static const char *const *with_plugin(compilation *c, sp_clang_words words) {
    const char *load = sp_format(c->arena, "-fpass-plugin=%s", path_of(c, c->plugin));
    return command(
        c, WORDS("--start-no-unused-arguments", "-Xclang", load, "--end-no-unused-arguments"),
        words);
}

static const char *ask_version(compilation *c) {
    char version[32] = "";
    FILE *out = memory_file("version");
    bool told =
        out && run_silently(c, command(c, WORDS("-dumpversion"), (sp_clang_words){0}), out, NULL) &&
        fgets(version, sizeof version, out);
    close_file(out);
    return told ? sp_strndup(c->arena, version, strcspn(version, "\r\n")) : NULL;
}

// Another build of Clang 22 may have been configured in a way that the plugin does not fit.
static bool takes_plugin(compilation *c) {
    if (!c->clang->path)
        return prepare_plugin(c);
    const char *version = c->result->version = ask_version(c);
    if (!version || !sp_starts_with(version, PLUGIN_VERSION ".") || !prepare_plugin(c))
        return false;
    const char *language = c->clang->is_cxx ? "-xc++" : "-xc";
    return run_silently(c, with_plugin(c, WORDS("-S", "-o", "-", language, "/dev/null")), NULL,
                        NULL) &&
           lseek(fileno(c->log), 0, SEEK_END) > 0 && !ftruncate(fileno(c->log), 0);
}

// Returns what it printed, or NULL where it failed.
static FILE *run_with_dumps(compilation *c, sp_clang_words more) {
    sp_clang_words ours = {0};
    const char *filter = sp_clang_pass_filter(c->arena, c->clang->passes);
    add(c, &ours,
        WORDS("-w", "-mllvm", "-print-changed=quiet", "-mllvm",
              sp_format(c->arena, "-filter-passes=%s", filter)));
    add(c, &ours, more);
    FILE *dumps = tmpfile();
    if (dumps && run_silently(c, command(c, ours, c->arguments->given), NULL, dumps))
        return dumps;
    close_file(dumps);
    return NULL;
}

// Returns whether it saw a pipeline, and every change that it heard of.
static bool watch_by_dumps(compilation *c) {
    sp_clang_runs *runs = &c->result->runs;
    FILE *dumps = run_with_dumps(c, WORDS("-Xclang", "-fdebug-pass-manager"));
    if (!dumps)
        return false;
    uint32_t changes = 0;
    sp_clang_words changed = sp_clang_survey_dumps(dumps, runs, &changes), options = {0};
    fclose(dumps);
    for (uint32_t i = 0; i < changed.count; i++)
        add(c, &options,
            WORDS("-mllvm", sp_format(c->arena, "-filter-print-funcs=%s", changed.at[i])));
    add(c, &options, WORDS("-mllvm", "-print-before-changed", "-mllvm", "-print-module-scope"));
    dumps = changes ? run_with_dumps(c, options) : NULL;
    if (dumps)
        sp_clang_read_dumps(dumps, runs);
    close_file(dumps);
    if (!runs->passes.count || runs->pairs.count < changes)
        return false;
    // At `-O0` every function is marked `optnone`, and nothing is asked of it.
    if (!c->arguments->optimizes && runs->optnone.count == runs->functions.count)
        *runs = (sp_clang_runs){.arena = runs->arena};
    runs->pipelines = c->arguments->sources.count;
    return true;
}

static bool copy_input(compilation *c) {
    char buffer[1 << 16];
    c->input = memory_file("input");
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
    return command(c, (sp_clang_words){0}, arguments->given);
}

bool sp_clang_compile(const sp_clang *clang, const sp_clang_arguments *arguments,
                      sp_clang_result *result, sp_error *error) {
    const char *usual = clang->is_cxx ? "clang++-" PLUGIN_VERSION : "clang-" PLUGIN_VERSION;
    *result = (sp_clang_result){.program = clang->path ? clang->path : usual};
    compilation c = {clang,
                     arguments,
                     result,
                     &result->runs.arena,
                     (const char *const *)environ,
                     .nowhere = fopen("/dev/null", "r+e")};
    if (!c.nowhere)
        return sp_fail(error, "/dev/null", 0, "cannot open: %s", strerror(errno));
    const char *const *argv = watch(&c);
    bool ran =
        sp_clang_run(&(sp_clang_process){argv, c.environment, {c.input}}, &result->status, error);
    if (ran && c.log && !fseek(c.log, 0, SEEK_SET))
        sp_clang_read_log(c.log, &result->runs);
    if (arguments->compiles && !result->missed && result->runs.pipelines < arguments->sources.count)
        result->missed = UNSEEN;
    FILE *files[] = {c.nowhere, c.plugin, c.log, c.input};
    for (size_t i = 0; i < SP_COUNT_OF(files); i++)
        close_file(files[i]);
    return ran;
}
