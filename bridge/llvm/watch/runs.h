// The runs of the watched passes in a real pipeline, read from the plugin's log or from what LLVM
// itself prints.
#ifndef SP_BRIDGE_LLVM_WATCH_RUNS_H
#define SP_BRIDGE_LLVM_WATCH_RUNS_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "bridge/llvm/watch/log.h"
#include "core/base/format.h"
#include "core/base/map.h"

// A run that changed something.
typedef struct sp_pass_run {
    const char *pass;
    const char *function;  // NULL for a pass on a whole module
    const char *demangled; // may be NULL
    const char *source;    // the file that was compiled
    // Modules as `.ll` text, in which the function is defined; or NULL where the change was not
    // seen. Where one run begins as the last one ended, they may share the text.
    const char *before, *after;
    bool changes_memory; // as SP_WATCH_MEMORY means it
    bool is_named;       // the pass is watched by its name
    bool on_call_graph;  // so it sees the bodies of callees
} sp_pass_run;

// A zeroed one is empty. Free its arena.
typedef struct sp_pass_runs {
    sp_arena arena;
    SP_VEC(sp_pass_run) pairs;
    uint64_t unchanged; // runs that changed nothing; only the plugin counts them
    uint32_t pipelines; // that were seen to their end
    // Sets of names: the functions that were there to be optimized, and the passes seen to run.
    sp_map functions, passes;
    sp_words optnone;       // those of the functions that no pass may touch
    bool has_loops;         // some loop pass ran
    const char *last_begun; // the pass to blame for a crash, where that is known; or NULL
    double plugin_seconds;  // of the host's processor time
    double dump_seconds;    // that it took to have the IR printed, and to read it
} sp_pass_runs;

static inline bool sp_has_name(const sp_map *set, const char *name) {
    return sp_map_get(set, name, strlen(name));
}

// Returns whether it is new.
static inline bool sp_add_name(sp_arena *arena, sp_map *set, const char *name) {
    void **slot = sp_map_slot(arena, set, name, strlen(name));
    bool is_new = !*slot;
    *slot = set;
    return is_new;
}

// Whether a list with commas has the name.
static inline bool sp_lists(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; length && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

// Whether what is to be watched is more than some passes' names.
static inline bool sp_watches_any_pass(const char *watched) {
    return sp_lists(watched, SP_WATCH_MEMORY) || sp_lists(watched, SP_WATCH_ALL) ||
           sp_lists(watched, SP_WATCH_PIPELINE);
}

#endif
