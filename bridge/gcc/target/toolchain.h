// A GCC, and our plugin for it.
#ifndef SP_BRIDGE_GCC_TARGET_TOOLCHAIN_H
#define SP_BRIDGE_GCC_TARGET_TOOLCHAIN_H

#include <stdio.h>

#include "bridge/gcc/target/passes.h"
#include "bridge/llvm/watch/runs.h"

typedef struct sp_gcc {
    const char *program, *version; // such as "12.2.0"
    const char *plugin;
    sp_gcc_passes passes;
} sp_gcc;

// Whether this driver is GCC's.
bool sp_is_gcc(const char *program);
// Builds the plugin unless that has been done, and tells `progress`, which may be NULL. The rest of
// `gcc` must be set.
bool sp_gcc_find_plugin(sp_arena *arena, sp_gcc *gcc, FILE *progress, sp_error *error);

// A file for the plugin to write, which goes when it is closed. NULL on an error.
FILE *sp_gcc_open_log(sp_error *error);
// Adds the driver's options that load the plugin. `switches` are the plugin's, or NULL.
void sp_gcc_add_plugin(sp_arena *arena, const sp_gcc *gcc, FILE *log, const char *const *switches,
                       sp_words *argv);

#endif
