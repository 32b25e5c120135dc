// Equality by structure, which holds across modules.
#ifndef SP_CORE_IR_COMPARE_H
#define SP_CORE_IR_COMPARE_H

#include "core/ir/ir.h"

// The op, its type, and its constant, global, text or other parameter. Not its operands, flags,
// alignment, attributes or tags.
bool sp_same_operation(const sp_value *x, const sp_value *y);

// The pairs of alias types found equal so far. A zeroed one is empty.
typedef sp_map sp_like_types;

bool sp_scopes_equal(const sp_scope *x, uint32_t x_count, const sp_scope *y, uint32_t y_count);
// Either may be NULL.
bool sp_tags_equal(sp_arena *arena, sp_like_types *like, const sp_tags *x, const sp_tags *y);

#endif
