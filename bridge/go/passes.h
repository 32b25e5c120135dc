// The passes of Go's compiler that can be checked, and how the exporter is told which to watch.
#ifndef SP_BRIDGE_GO_PASSES_H
#define SP_BRIDGE_GO_PASSES_H

#include "core/base/arena.h"
#include "core/base/error.h"

// The variable that tells the exporter.
#define SP_GO_PASSES_VARIABLE "STOREPROOF_GO_PASSES"
// Those that only delete or merge accesses, which campaigns aim at.
#define SP_GO_NARROW_PASSES "dead auto elim,dse,memcombine,elim unread autos"
// What `all` leaves out.
#define SP_GO_UNMODELLED_PASSES                                                                    \
    "Go's passes that expand calls, add barriers, or lower and follow that"

// `list` has `memory`, `all` and passes' names, with commas; NULL is `memory`. In a name, `-` and
// `_` may stand for spaces. Gives the variable's value, or NULL on an error.
const char *sp_go_watched_passes(sp_arena *arena, const char *list, sp_error *error);
// These two take such values.
bool sp_go_watches(const char *watched, const char *pass);
bool sp_go_is_part_of(const char *watched, const char *more);
// Whether the pass may change any op, and is none of SP_GO_NARROW_PASSES.
bool sp_go_pass_rewrites(const char *pass);
// Whether `memory` has it. Any other may use facts that the model lacks, and is never refuted.
bool sp_go_is_memory_pass(const char *pass);

#endif
