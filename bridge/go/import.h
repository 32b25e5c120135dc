// Turns a pair of Go's SSA into two functions of our IR. docs/go.md gives the model.
#ifndef SP_BRIDGE_GO_IMPORT_H
#define SP_BRIDGE_GO_IMPORT_H

#include "bridge/go/dump.h"

typedef struct sp_go_import {
    sp_arena *arena;
    sp_go_pair *pair;
    sp_module *module; // the caller frees it; it points into the pair's arena
    sp_func *before, *after;
    // Why the pair cannot be checked, or NULL. The functions then mean nothing.
    const char *obstacle;
    // Why an access that only `after` makes may be safe though a run shows it is not, or NULL.
    const char *doubt;
    // Why no difference counts, or NULL: the pass has changed what we give no exact meaning.
    const char *blur;
    bool has_typed_accesses; // that Go's types may keep apart
    // What a proof of these functions would leave open, or NULL.
    const char *gap;
} sp_go_import;

// Values are named as in Go: `v12`.
sp_go_import sp_go_import_pair(sp_arena *arena, sp_go_pair *pair);
// The same pair again. Here before promises that a word which holds a pointer is not accessed
// through the type of memory that holds none, as Go's rules assume.
sp_go_import sp_go_import_with_types(const sp_go_import *plain);

#endif
