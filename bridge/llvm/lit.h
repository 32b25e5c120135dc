// Reads what the `RUN` lines of a lit test ask `opt` to do with it. No command in them is run.
#ifndef SP_BRIDGE_LLVM_LIT_H
#define SP_BRIDGE_LLVM_LIT_H

#include "core/base/arena.h"

typedef struct sp_lit_run {
    uint32_t line;
    const char *passes;             // as for `-passes=`, less those that only print or verify
    SP_VEC(const char *) arguments; // that may change what the passes do
    const char *obstacle;           // why it cannot be repeated, or NULL
} sp_lit_run;

typedef SP_VEC(sp_lit_run) sp_lit_runs;

// Each different way in which `opt` is to optimize the file itself, and succeed.
sp_lit_runs sp_lit_read(sp_arena *arena, const char *text);

#endif
