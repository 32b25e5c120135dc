// Where the tools that storeproof builds for a compiler are kept: STOREPROOF_CACHE, or else the
// user's cache.
#ifndef SP_BRIDGE_SYSTEM_TOOL_CACHE_H
#define SP_BRIDGE_SYSTEM_TOOL_CACHE_H

#include <stdio.h>

#include "core/base/arena.h"
#include "core/base/error.h"

// Makes the folder for one version of a tool, and gives its whole path. NULL on an error.
const char *sp_tool_folder(sp_arena *arena, const char *name, uint64_t key, sp_error *error);
// Waits for any other process that builds there, and says so. Close the result when the tool is
// built. It is negative on an error.
int sp_tool_lock(const char *folder, const char *tool, FILE *progress, sp_error *error);

#endif
