// Words for the things of a run. All text lives in the arena.
#ifndef SP_VERIFY_CONCRETE_SHOW_H
#define SP_VERIFY_CONCRETE_SHOW_H

#include "core/base/format.h"
#include "verify/concrete/runner.h"

const char *sp_value_name(sp_arena *arena, const sp_value *value);
// Such as "store" or "call @f".
const char *sp_op_words(sp_arena *arena, const sp_value *op);
const char *sp_object_words(sp_arena *arena, const sp_world *world, const sp_object *object);
// Such as "%p+3".
const char *sp_place_words(sp_arena *arena, const sp_world *world, const sp_object *object,
                           int64_t offset);
const char *sp_scalar_words(sp_arena *arena, const sp_world *world, const sp_scalar *scalar,
                            const sp_type *type);
const char *sp_cell_words(sp_arena *arena, const sp_world *world, const sp_cell *cell);
// Such as "returns".
const char *sp_ending_words(sp_run_end end);

#endif
