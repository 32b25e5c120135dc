// Reads the log that plugin.cpp writes.
#include "bridge/clang/log.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/clang/runs.h"

// NULL where the log ends first.
static const char *read_field(FILE *log, sp_arena *arena) {
    char *field = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&field, &room, 0, log);
    const char *kept = length > 0 && !field[length - 1] ? sp_strdup(arena, field) : NULL;
    free(field);
    return kept;
}

static bool read_pair(FILE *log, sp_clang_runs *runs) {
    sp_clang_pair pair;
    const char **fields[] = {&pair.pass,   &pair.function, &pair.demangled,
                             &pair.source, &pair.before,   &pair.after};
    for (size_t i = 0; i < SP_COUNT_OF(fields); i++) {
        *fields[i] = read_field(log, &runs->arena);
        if (!*fields[i])
            return false;
    }
    if (!strcmp(pair.demangled, pair.function))
        pair.demangled = NULL;
    // A pass may report a change where it made none.
    if (!strcmp(pair.before, pair.after))
        runs->unchanged++;
    else
        SP_PUSH(&runs->arena, runs->pairs, pair);
    return true;
}

static bool read_function(FILE *log, sp_clang_runs *runs) {
    const char *name = read_field(log, &runs->arena), *mark = read_field(log, &runs->arena);
    if (!name || !mark)
        return false;
    sp_clang_add_name(&runs->arena, &runs->functions, name);
    if (*mark)
        SP_PUSH(&runs->arena, runs->optnone, name);
    return true;
}

static bool read_entry(FILE *log, sp_clang_runs *runs) {
    const char *word = read_field(log, &runs->arena);
    if (!word)
        return false;
    if (!strcmp(word, SP_LOG_PAIR))
        return read_pair(log, runs);
    if (!strcmp(word, SP_LOG_FUNCTION))
        return read_function(log, runs);
    if (!strcmp(word, SP_LOG_LOOPS)) {
        runs->has_loops = true;
        return true;
    }
    const char *field = read_field(log, &runs->arena);
    if (field && !strcmp(word, SP_LOG_RAN)) {
        sp_clang_add_name(&runs->arena, &runs->passes, field);
        return true;
    }
    if (!field || strcmp(word, SP_LOG_END) != 0)
        return false;
    runs->unchanged += strtoull(field, NULL, 10);
    runs->pipelines++;
    return true;
}

void sp_clang_read_log(FILE *log, sp_clang_runs *runs) {
    while (read_entry(log, runs))
        continue;
}
