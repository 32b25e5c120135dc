// GCC's passes that can be watched, by the names that -fdump-tree- takes.
#ifndef SP_BRIDGE_GCC_TARGET_PASSES_H
#define SP_BRIDGE_GCC_TARGET_PASSES_H

#include "core/base/arena.h"
#include "core/base/error.h"

typedef struct sp_gcc_passes {
    const char *names; // with commas between
    bool only_memory;  // just the runs that change a statement that touches memory
} sp_gcc_passes;

// `asked` is "memory", "all" or names with commas; NULL is "memory". Fails on a name of no pass.
bool sp_gcc_choose_passes(sp_arena *arena, const char *asked, sp_gcc_passes *passes,
                          sp_error *error);
// Whether the pass changes most functions, and most of a function.
bool sp_gcc_is_routine(const char *pass);

#endif
