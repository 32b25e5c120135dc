// A stable rustc loads a plugin only when it is told that it is unstable, and a finding needs line
// tables, which a release build lacks. Neither may reach the user's program. So the watched run is
// one of its own, whose outputs go to a temporary folder.
#include "bridge/rust/rustc.h"

#include <stdlib.h>
#include <unistd.h>

#include "bridge/llvm/llvm.h"
#include "bridge/llvm/runs/names.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "bridge/system/child.h"
#include "bridge/system/disk.h"
#include "bridge/system/foreground.h"
#include "core/base/clock.h"
#include "core/base/words.h"

enum { VERSION_SECONDS = 60 };

typedef struct option {
    const char *name;  // such as "--emit" or "-C"; NULL for an operand
    const char *value; // may be empty
    uint32_t words;
} option;

static option option_at(sp_arena *arena, sp_words words, uint32_t index) {
    static const char with_values[] =
        " --allow --cap-lints --cfg --check-cfg --codegen --color --crate-name --crate-type --deny"
        " --diagnostic-width --edition --emit --env-set --error-format --explain --extern --forbid"
        " --force-warn --json --out-dir --print --remap-path-prefix --remap-path-scope --sysroot"
        " --target --warn -A -C -D -F -L -W -Z -l -o ";
    const char *word = words.at[index];
    if (*word != '-' || !word[1])
        return (option){NULL, word, 1};
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *name = sp_strndup(arena, word, length);
    name = strcmp(name, "--codegen") != 0 ? name : "-C";
    if (word[length] || index + 1 == words.count || !sp_among_words(with_values, word, length))
        return (option){name, word + length + (word[length] == '='), 1};
    return (option){name, words.at[index + 1], 2};
}

static bool is(option o, const char *name) {
    return o.name && !strcmp(o.name, name);
}

// The value of `-C KEY=VALUE`, in whose key `_` and `-` are the same. NULL for any other option.
static const char *codegen(option o, const char *key) {
    const char *at = is(o, "-C") ? o.value : "";
    for (; *key && (*at == *key || (*at == '_' && *key == '-')); key++)
        at++;
    return *key || (*at && *at != '=') ? NULL : at + (*at == '=');
}

static bool is_wrapped(const sp_rustc *rustc) {
    return rustc->arguments.count && !strcmp(basename(rustc->arguments.at[0]), "rustc");
}

static bool emits_code(sp_arena *arena, const char *kinds) {
    for (char *rest = sp_strdup(arena, kinds); rest;) {
        const char *kind = strsep(&rest, ",");
        if (!sp_among_words(" dep-info metadata mir ", kind, strcspn(kind, "=")))
            return true;
    }
    return false;
}

// A file that cannot be read is left for rustc to complain of.
static void add_argument(sp_rustc *rustc, const char *word) {
    sp_arena *arena = &rustc->runs.arena;
    char *lines = *word == '@' ? sp_disk_read(word + 1, &(sp_error){0}) : NULL;
    if (!lines)
        SP_PUSH(arena, rustc->arguments, word);
    for (char *rest = sp_strdup(arena, lines); rest && *rest;) {
        char *line = strsep(&rest, "\n");
        SP_PUSH(arena, rustc->arguments, sp_strndup(arena, line, strcspn(line, "\r")));
    }
    free(lines);
}

sp_rustc sp_rustc_read(const char *program, sp_words arguments) {
    sp_rustc rustc = {.program = program};
    sp_arena *arena = &rustc.runs.arena;
    for (uint32_t i = 0; i < arguments.count; i++)
        add_argument(&rustc, arguments.at[i]);
    bool names_kinds = false, makes_code = false, only_prints = false;
    option o;
    for (uint32_t i = is_wrapped(&rustc); i < rustc.arguments.count; i += o.words) {
        o = option_at(arena, rustc.arguments, i);
        const char *level = is(o, "-O") ? "3" : codegen(o, "opt-level");
        rustc.optimizes = level ? strcmp(level, "0") != 0 : rustc.optimizes;
        rustc.defers_to_linker |= codegen(o, "linker-plugin-lto") != NULL;
        only_prints |= is(o, "--print") && !sp_among_words(" link-args native-static-libs ",
                                                           o.value, strcspn(o.value, "="));
        names_kinds |= is(o, "--emit");
        makes_code |= is(o, "--emit") && emits_code(arena, o.value);
        if (!o.name && *o.value != '+')
            SP_PUSH(arena, rustc.sources, o.value);
        if (is(o, "-o") || codegen(o, "extra-filename"))
            SP_PUSH(arena, rustc.outputs, o.value);
    }
    // Cargo says so of each library whose code rustc itself will link, and watch, later.
    rustc.defers_to_linker &= !getenv("CARGO_CRATE_NAME");
    rustc.optimizes &= rustc.sources.count && !only_prints && (makes_code || !names_kinds);
    return rustc;
}

static const char *ask_llvm_version(sp_rustc *rustc) {
    static const char lead[] = "LLVM version: ";
    const char *first = rustc->arguments.at[0];
    bool leads = is_wrapped(rustc) || *first == '+';
    const char *argv[] = {rustc->program, leads ? first : "-vV", leads ? "-vV" : NULL, NULL};
    sp_child_result said = sp_child_run(&(sp_child){argv, .timeout = VERSION_SECONDS});
    const char *at = strstr(said.output, lead);
    at = at ? at + strlen(lead) : "none";
    const char *version = sp_strndup(&rustc->runs.arena, at, strcspn(at, "\r\n"));
    free(said.output);
    return version;
}

// Without the paths, as in `link=a.out`.
static const char *kinds_alone(sp_arena *arena, const char *kinds) {
    const char *alone = "--emit";
    for (char *rest = sp_strdup(arena, kinds); rest;) {
        const char *kind = strsep(&rest, ",");
        alone = sp_format(arena, "%s%c%.*s", alone, strchr(alone, '=') ? ',' : '=',
                          (int)strcspn(kind, "="), kind);
    }
    return alone;
}

static sp_words watched_command(sp_rustc *rustc, const char *folder, const char *plugin) {
    sp_arena *arena = &rustc->runs.arena;
    sp_words argv = {0};
    SP_PUSH(arena, argv, "env");
    SP_PUSH(arena, argv, "RUSTC_BOOTSTRAP=1");
    SP_PUSH(arena, argv, rustc->program);
    bool has_lines = false, names_file = false;
    option o;
    for (uint32_t i = 0; i < rustc->arguments.count; i += o.words) {
        o = option_at(arena, rustc->arguments, i);
        const char *level = is(o, "-g") ? "2" : codegen(o, "debuginfo");
        has_lines = level ? strcmp(level, "0") != 0 && strcmp(level, "none") != 0 : has_lines;
        names_file |= is(o, "-o");
        if (is(o, "--emit"))
            SP_PUSH(arena, argv, kinds_alone(arena, o.value));
        else if (codegen(o, "incremental"))
            SP_PUSH(arena, argv, sp_format(arena, "-Cincremental=%s/incremental", folder));
        else if (!is(o, "-o") && !is(o, "--out-dir"))
            for (uint32_t j = 0; j < o.words; j++)
                SP_PUSH(arena, argv, rustc->arguments.at[i + j]);
    }
    if (!has_lines)
        SP_PUSH(arena, argv, "-Cdebuginfo=line-tables-only");
    SP_PUSH(arena, argv, sp_format(arena, names_file ? "-o%s/output" : "--out-dir=%s", folder));
    SP_PUSH(arena, argv, sp_format(arena, "-Zllvm-plugins=%s", plugin));
    SP_PUSH(arena, argv, NULL);
    return argv;
}

// Returns whether rustc succeeded.
static bool run_watched(sp_rustc *rustc, const char *folder, sp_plugin *plugin) {
    FILE *nowhere = fopen("/dev/null", "r+e");
    if (!nowhere)
        return false;
    sp_foreground process = {watched_command(rustc, folder, plugin->path).at,
                             (const char *const *)environ,
                             {nowhere, nowhere, nowhere}};
    double earlier = sp_children_seconds();
    int status;
    bool succeeded = sp_foreground_run(&process, &status, &(sp_error){0}) && !status;
    fclose(nowhere);
    if (succeeded)
        sp_plugin_read_log(plugin, &rustc->runs);
    rustc->seconds = sp_children_seconds() - earlier - rustc->runs.plugin_seconds;
    return succeeded;
}

void sp_rustc_watch(sp_rustc *rustc, const char *passes) {
    sp_arena *arena = &rustc->runs.arena;
    sp_plugin plugin = {0};
    sp_error error;
    const char *folder = sp_disk_temporary(arena, "storeproof-rustc", &error);
    rustc->llvm_version = ask_llvm_version(rustc);
    if (!sp_plugin_fits(rustc->llvm_version))
        rustc->missed = sp_format(arena,
                                  "this rustc has LLVM %s, and storeproof can watch only the "
                                  "version that it was built for, %u",
                                  rustc->llvm_version, sp_llvm_built_for());
    else if (!strcmp(rustc->sources.at[0], "-"))
        rustc->missed = "rustc would have to run twice, and its source is standard input";
    else if (!folder || !sp_plugin_open(&plugin, passes) || !run_watched(rustc, folder, &plugin) ||
             !rustc->runs.pipelines)
        rustc->missed = "rustc does not show all that its passes do";
    // The plugin knows only the name of a codegen unit.
    for (uint32_t i = 0; i < rustc->runs.pairs.count; i++)
        rustc->runs.pairs.at[i].source = rustc->sources.at[0];
    if (folder)
        sp_disk_remove(folder);
    sp_plugin_close(&plugin);
}

bool sp_rustc_find_gaps(sp_asked *asked, const sp_rustc *rustc, sp_error *error) {
    const sp_pass_runs *runs = &rustc->runs;
    if (rustc->defers_to_linker)
        sp_add_gap(asked, "the passes that linker-plugin-lto leaves to the linker");
    if (rustc->missed)
        sp_add_gap(asked, "%s", rustc->missed);
    return rustc->missed ||
           (sp_find_missing_function(asked, runs, error) &&
            (!runs->functions.count || sp_find_idle_passes(asked, runs, "rustc", false, error)));
}
