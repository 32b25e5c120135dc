#include "bridge/clang/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bridge/clang/bitcode.h"
#include "bridge/llvm/shell_words.h"
#include "core/base/format.h"
#include "core/base/words.h"

enum { MOST_RESPONSE_FILES = 64 };

// Options whose value is the next word, and might be taken for a source or an option.
static const char with_value[] =
    "-o --output -x -include -imacros -include-pch -MF -MT -MQ -MJ -Xclang -Xlinker -Xassembler "
    "-Xpreprocessor -mllvm -D -U -I -L -isystem -iquote -idirafter --serialize-diagnostics "
    "-target -arch -isysroot --sysroot --param --config --language -B -T -e -u -z";
static const char without_code[] =
    "-E -M -MM -fsyntax-only -### --analyze --precompile -emit-ast "
    "--preprocess --dependencies --user-dependencies --version --help -dumpversion -dumpmachine";
static const char recording[] = "-grecord-command-line -grecord-gcc-switches -frecord-command-line "
                                "-frecord-gcc-switches -gcodeview -gen-cdb-fragment-path -v "
                                "--verbose -### --driver-mode=cl";
static const char source_endings[] =
    "c i cc cp cpp cxx c++ C CC CPP CXX ii cppm m mm M mi mii ll bc cl";

static bool is_among(const char *words, const char *word) {
    return sp_among_words(words, word, strlen(word));
}

// NULL unless the file is of this type.
static char *read_response_file(sp_arena *arena, const char *word, mode_t type) {
    struct stat status;
    bool fits = *word == '@' && !stat(word + 1, &status) && (status.st_mode & S_IFMT) == type;
    FILE *in = fits ? fopen(word + 1, "re") : NULL;
    if (!in)
        return NULL;
    char *text = NULL;
    size_t room = 0;
    char *kept = sp_strdup(arena, getdelim(&text, &room, 0, in) > 0 ? text : "");
    free(text);
    fclose(in);
    return kept;
}

typedef struct expansion {
    mode_t type; // of the response files to read
    uint32_t files;
    sp_words words;
} expansion;

static void expand(sp_arena *arena, const char *word, expansion *e) {
    const char *text =
        e->files < MOST_RESPONSE_FILES ? read_response_file(arena, word, e->type) : NULL;
    e->files += text != NULL;
    if (!text)
        SP_PUSH(arena, e->words, word);
    while (text && (word = sp_next_shell_word(arena, &text, "")))
        expand(arena, word, e);
}

static sp_words expanded(sp_arena *arena, sp_words given, mode_t type) {
    expansion e = {.type = type};
    for (uint32_t i = 0; i < given.count; i++)
        expand(arena, given.at[i], &e);
    return e.words;
}

typedef struct scan {
    sp_clang_arguments found;
    const char *output;
    const char *ending;   // of the output of each source; NULL where they are linked
    const char *language; // NULL where the endings tell
    const char *level;    // what follows `-O`, or NULL
    bool stops_early;
} scan;

// A configuration file may hold any option, and the debug information of Windows has the command.
static bool may_record(const char *word, const char *value) {
    const char *target = sp_starts_with(word, "--target=") ? word
                         : !strcmp(word, "-target")        ? value
                                                           : NULL;
    if (target)
        return strstr(target, "-windows") || strstr(target, "-win32") || strstr(target, "-uefi");
    return is_among(recording, word) || sp_starts_with(word, "-MJ") ||
           sp_starts_with(word, "-fembed-bitcode") || sp_starts_with(word, "--config");
}

// As `<(...)` gives one. A silent run has standard streams of its own.
static bool names_pipe(const char *word) {
    struct stat status;
    return !is_among("/dev/stdin /dev/stdout /dev/stderr", word) &&
           !stat(word + (*word == '@'), &status) && S_ISFIFO(status.st_mode);
}

static bool names_plugin(const char *word) {
    return sp_starts_with(word, "-fpass-plugin") || sp_starts_with(word, "-fplugin") ||
           !strcmp(word, "-load");
}

static void take_optimization(scan *s, const char *word) {
    if (sp_starts_with(word, "-O") && !sp_starts_with(word, "-ObjC"))
        s->level = word + strlen("-O");
    else if (sp_starts_with(word, "--optimize"))
        s->level = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    else if (is_among("-flto -fno-lto", word) || sp_starts_with(word, "-flto="))
        s->found.has_lto = strcmp(word, "-fno-lto") != 0;
}

static void take_option(scan *s, const char *word, const char *value) {
    s->found.is_recorded |= may_record(word, value);
    s->stops_early |= is_among(without_code, word);
    s->found.emits_llvm |= !strcmp(word, "-emit-llvm");
    s->found.loads_plugin |= names_plugin(value ? value : word);
    take_optimization(s, word);
    if (is_among("-S --assemble", word))
        s->ending = "s";
    else if (is_among("-c --compile", word) && !s->ending)
        s->ending = "o";
    else if (sp_starts_with(word, "--output"))
        s->output = value ? value : strrchr(word, '=') ? strchr(word, '=') + 1 : s->output;
    else if (sp_starts_with(word, "-o") && !sp_starts_with(word, "-obj"))
        s->output = value ? value : word + 2;
    else if (sp_starts_with(word, "-x") || sp_starts_with(word, "--language"))
        s->language = value ? value : strchr(word, '=') ? strchr(word, '=') + 1 : word + 2;
    if (s->language && !strcmp(s->language, "none"))
        s->language = NULL;
}

static bool is_source(const scan *s, const char *word, const char *ending) {
    struct stat status;
    // The value of an option that is not listed above is seldom a file.
    if (strcmp(word, "-") != 0 && (stat(word, &status) || S_ISDIR(status.st_mode)))
        return false;
    return s->language ? !strstr(s->language, "assembler") && !strstr(s->language, "header")
                       : is_among(source_endings, ending);
}

static void take_operand(sp_arena *arena, scan *s, const char *word) {
    const char *dot = strrchr(word, '.'), *ending = dot ? dot + 1 : "";
    if (is_source(s, word, ending)) {
        SP_PUSH(arena, s->found.sources, word);
        s->found.reads_input |= is_among("- /dev/stdin", word);
    } else {
        s->found.links_objects |= is_among("o a obj lib", ending);
        s->found.links_bitcode = s->found.links_bitcode || sp_holds_bitcode(word);
    }
}

static void name_outputs(sp_arena *arena, scan *s) {
    if (s->stops_early)
        return;
    if (s->output || !s->ending) {
        SP_PUSH(arena, s->found.outputs, s->output ? s->output : "a.out");
        return;
    }
    const char *ending = !s->found.emits_llvm ? s->ending : *s->ending == 's' ? "ll" : "bc";
    for (uint32_t i = 0; i < s->found.sources.count; i++) {
        const char *name = basename(s->found.sources.at[i]), *dot = strrchr(name, '.');
        int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
        SP_PUSH(arena, s->found.outputs, sp_format(arena, "%.*s.%s", stem, name, ending));
    }
}

sp_clang_arguments sp_clang_read_arguments(sp_arena *arena, sp_words given) {
    given = expanded(arena, given, S_IFIFO);
    sp_words words = expanded(arena, given, S_IFREG);
    scan s = {.found.given = given,
              .found.is_recorded = getenv("CCC_OVERRIDE_OPTIONS") || getenv("RC_DEBUG_OPTIONS")};
    for (uint32_t i = 0; i < words.count; i++)
        s.found.uses_pipe |= names_pipe(words.at[i]);
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        if (word[0] != '-' || !word[1])
            take_operand(arena, &s, word);
        else if (is_among(with_value, word) && i + 1 < words.count)
            take_option(&s, word, words.at[++i]);
        else
            take_option(&s, word, NULL);
    }
    name_outputs(arena, &s);
    s.found.is_internal = words.count && sp_starts_with(words.at[0], "-cc1");
    s.found.compiles = s.found.sources.count && !s.stops_early;
    bool links = !s.ending && !s.stops_early, at_zero = s.level && !strcmp(s.level, "0");
    s.found.optimizes = s.level && !at_zero;
    s.found.has_lto &= !at_zero && !s.stops_early;
    s.found.links = links;
    s.found.links_objects &= links;
    s.found.links_bitcode &= links && !at_zero;
    return s.found;
}
