// The runs of the watched passes in one compilation, read from the plugin's log or from what
// Clang itself prints.
#ifndef SP_BRIDGE_CLANG_RUNS_H
#define SP_BRIDGE_CLANG_RUNS_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "core/base/map.h"

typedef SP_VEC(const char *) sp_clang_words;

// A run that changed its function.
typedef struct sp_clang_pair {
    const char *pass, *function;
    const char *demangled;      // may be NULL
    const char *source;         // the file that was compiled
    const char *before, *after; // modules as `.ll` text, in which the function is defined
} sp_clang_pair;

// A zeroed one is empty. Free its arena.
typedef struct sp_clang_runs {
    sp_arena arena;
    SP_VEC(sp_clang_pair) pairs;
    uint64_t unchanged; // runs that changed nothing; only the plugin counts them
    uint32_t pipelines; // that were seen to their end
    // Sets of names: the functions that were there to be optimized, and the passes seen to run.
    sp_map functions, passes;
    sp_clang_words optnone; // those of the functions that no pass may touch
    bool has_loops;         // some loop pass ran
} sp_clang_runs;

static inline bool sp_clang_has_name(const sp_map *set, const char *name) {
    return sp_map_get(set, name, strlen(name));
}

// Returns whether it is new.
static inline bool sp_clang_add_name(sp_arena *arena, sp_map *set, const char *name) {
    void **slot = sp_map_slot(arena, set, name, strlen(name));
    bool is_new = !*slot;
    *slot = set;
    return is_new;
}

// log.c

// An entry that is cut short is left out.
void sp_clang_read_log(FILE *log, sp_clang_runs *runs);

// dumps.c: the output of `-mllvm -print-changed=quiet` and `-Xclang -fdebug-pass-manager`.

// The passes under both of the names that one version or another filters them by.
const char *sp_clang_pass_filter(sp_arena *arena, const char *passes);
// Notes what ran, and counts the dumps. Returns the functions that they are of, each once.
sp_clang_words sp_clang_survey_dumps(FILE *dumps, sp_clang_runs *runs, uint32_t *changes);
// It must have whole modules, before and after.
void sp_clang_read_dumps(FILE *dumps, sp_clang_runs *runs);

#endif
