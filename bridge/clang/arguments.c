#include "bridge/clang/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bridge/llvm/shell_words.h"
#include "bridge/llvm/words.h"
#include "core/base/format.h"

enum { MOST_RESPONSE_FILES = 64 };

// Options whose value is the next word, and might be taken for a source or an option.
static const char with_value[] =
    "-o --output -x -include -imacros -include-pch -MF -MT -MQ -MJ -Xclang -Xlinker -Xassembler "
    "-Xpreprocessor -mllvm -D -U -I -L -isystem -iquote -idirafter --serialize-diagnostics "
    "-target";
static const char without_code[] = "-E -M -MM -fsyntax-only -### --analyze --precompile";
static const char recording[] = "-grecord-command-line -grecord-gcc-switches -frecord-command-line "
                                "-frecord-gcc-switches -gcodeview -gen-cdb-fragment-path -v "
                                "--verbose -### --driver-mode=cl";
static const char source_endings[] = "c i cc cp cpp cxx c++ C CC CPP CXX ii cppm m mm M ll bc";

static bool is_among(const char *words, const char *word) {
    return sp_among_words(words, word, strlen(word));
}

// NULL unless it is a plain file: reading a pipe would take its words from Clang.
static char *read_response_file(sp_arena *arena, const char *path) {
    struct stat status;
    FILE *in = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!in)
        return NULL;
    char *text = NULL;
    size_t room = 0;
    char *kept = sp_strdup(arena, getdelim(&text, &room, 0, in) > 0 ? text : "");
    free(text);
    fclose(in);
    return kept;
}

static void expand(sp_arena *arena, const char *word, uint32_t *files, sp_clang_words *words) {
    const char *text = *word == '@' && ++*files <= MOST_RESPONSE_FILES
                           ? read_response_file(arena, word + 1)
                           : NULL;
    if (!text)
        SP_PUSH(arena, *words, word);
    while (text && (word = sp_next_shell_word(arena, &text, "")))
        expand(arena, word, files, words);
}

typedef struct scan {
    sp_clang_arguments found;
    const char *output;
    const char *ending; // of the output of each source; NULL where they are linked
    bool language_given, stops_early, emits_llvm;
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

static void take_option(scan *s, const char *word, const char *value) {
    s->found.is_recorded |= may_record(word, value);
    s->stops_early |= is_among(without_code, word);
    s->emits_llvm |= !strcmp(word, "-emit-llvm");
    if (!strcmp(word, "-S") || (!strcmp(word, "-c") && !s->ending))
        s->ending = word[1] == 'S' ? "s" : "o";
    else if (sp_starts_with(word, "--output"))
        s->output = value ? value : strrchr(word, '=') ? strchr(word, '=') + 1 : s->output;
    else if (sp_starts_with(word, "-o") && !sp_starts_with(word, "-obj"))
        s->output = value ? value : word + 2;
    else if (sp_starts_with(word, "-x"))
        s->language_given = strcmp(value ? value : word + 2, "none") != 0;
}

static void take_operand(sp_arena *arena, scan *s, const char *word) {
    const char *dot = strrchr(word, '.');
    if (!s->language_given && !(dot && is_among(source_endings, dot + 1)))
        return;
    SP_PUSH(arena, s->found.sources, word);
    s->found.reads_input |= is_among("- /dev/stdin", word);
}

static void name_outputs(sp_arena *arena, scan *s) {
    if (s->output || !s->ending) {
        SP_PUSH(arena, s->found.outputs, s->output ? s->output : "a.out");
        return;
    }
    const char *ending = !s->emits_llvm ? s->ending : *s->ending == 's' ? "ll" : "bc";
    for (uint32_t i = 0; i < s->found.sources.count; i++) {
        const char *name = basename(s->found.sources.at[i]), *dot = strrchr(name, '.');
        int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
        SP_PUSH(arena, s->found.outputs, sp_format(arena, "%.*s.%s", stem, name, ending));
    }
}

sp_clang_arguments sp_clang_read_arguments(sp_arena *arena, sp_clang_words given) {
    sp_clang_words words = {0};
    uint32_t files = 0;
    for (uint32_t i = 0; i < given.count; i++)
        expand(arena, given.at[i], &files, &words);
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
    s.found.compiles = s.found.sources.count && !s.stops_early && !s.found.is_internal;
    return s.found;
}
