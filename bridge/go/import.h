// Turns a pair of Go's SSA into two functions of our IR. docs/go.md gives the model.
#ifndef SP_BRIDGE_GO_IMPORT_H
#define SP_BRIDGE_GO_IMPORT_H

#include "bridge/go/dump.h"

typedef struct sp_go_import {
    sp_module *module; // the caller frees it; it points into the pair's arena
    sp_func *before, *after;
    // Why the pair cannot be checked, or NULL. The functions then mean nothing.
    const char *obstacle;
    // Why an access that only `after` makes may be safe though a run shows it is not, or NULL.
    const char *doubt;
    // What a proof of these functions would leave open, or NULL.
    const char *gap;
} sp_go_import;

// It schedules the pair, so import a pair only once. Values are named as in Go: `v12`.
sp_go_import sp_go_import_pair(sp_arena *arena, sp_go_pair *pair);

#endif
