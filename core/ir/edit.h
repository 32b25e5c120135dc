// Building and changing functions. None of these keeps the `mem` links right by itself: set them,
// or call sp_thread_memory when done.
#ifndef SP_CORE_IR_EDIT_H
#define SP_CORE_IR_EDIT_H

#include "core/ir/ir.h"

// Where a value goes: ahead of `next`, or with NULL at the end of the block.
typedef struct sp_place {
    sp_block *block;
    sp_value *next;
} sp_place;

static inline sp_place sp_ahead_of(sp_value *value) {
    return (sp_place){value->block, value};
}

// Names are not copied. `attrs` may be NULL.
sp_value *sp_add_param(sp_func *func, const char *name, const sp_type *type, const sp_attrs *attrs);
sp_block *sp_add_block(sp_func *func, const char *name);
// Leaves the phis of `to` for the caller to extend.
void sp_add_edge(sp_block *from, sp_block *to);
// Drops the edge's phi operands too. Later successors move down.
void sp_remove_edge(sp_block *from, uint32_t succ);

// `args` is copied; with NULL the operands are left for the caller to fill in. The value takes
// the position of `place.next`.
sp_value *sp_emit(sp_place place, sp_op op, const sp_type *type, uint32_t arg_count,
                  sp_value *const *args);
#define SP_EMIT(place, op, type, ...)                                                              \
    sp_emit(place, op, type, SP_COUNT_OF(((sp_value *[]){__VA_ARGS__})),                           \
            (sp_value *[]){__VA_ARGS__})
// `bits` is cut to the width of the scalar type.
sp_value *sp_emit_const(sp_place place, const sp_type *type, sp_u128 bits);

void sp_insert(sp_place place, sp_value *value);
void sp_unlink(sp_value *value);
// Turns a value that makes no memory into a copy of `source`.
void sp_become_copy(sp_value *value, sp_value *source);
// Turns an op with no used result into a copy of the memory state that it took.
void sp_become_memory_copy(sp_value *value);

// Rebuilds the `start` op, the memory phis and every `mem` link from the order of the values.
void sp_thread_memory(sp_func *func);

#endif
