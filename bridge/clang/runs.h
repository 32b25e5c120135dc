// The runs of the watched passes in one compilation, read from the plugin's log or from what
// Clang itself prints.
#ifndef SP_BRIDGE_CLANG_RUNS_H
#define SP_BRIDGE_CLANG_RUNS_H

#include <stdbool.h>
#include <stdio.h>

#include "core/base/arena.h"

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
    bool watched;       // a pipeline was seen to its end
} sp_clang_runs;

typedef SP_VEC(const char *) sp_clang_words;

// log.c

// An entry that is cut short is left out.
void sp_clang_read_log(FILE *log, sp_clang_runs *runs);

// dumps.c: the output of `-mllvm -print-changed=quiet`.

// The passes under both of the names that one version or another filters them by.
const char *sp_clang_pass_filter(sp_arena *arena, const char *passes);
// The functions that it has dumps of, each once.
sp_clang_words sp_clang_changed_functions(sp_arena *arena, FILE *dumps);
// It must have whole modules, before and after.
void sp_clang_read_dumps(FILE *dumps, sp_clang_runs *runs);

#endif
