// Whether two functions, and the globals that they use, are the same but for names and positions.
#ifndef SP_VERIFY_IDENTITY_H
#define SP_VERIFY_IDENTITY_H

#include "core/ir/ir.h"

bool sp_identical(const sp_func *before, const sp_func *after);
// The name of a global that either function can reach and that is not one object in the two
// modules, or NULL. After may align a global that it defines more strictly.
const char *sp_changed_global(const sp_func *before, const sp_func *after);
// For a pair that is not identical: what stands in the way of any proof, such as a function's
// `unmodelled` or `kept` text, or NULL.
const char *sp_unmodelled_change(const sp_func *before, const sp_func *after);
// Of two ops, with all their flags and promises. `like_types` is as for sp_tags_equal.
bool sp_identical_but_operands(sp_arena *arena, sp_map *like_types, const sp_value *x,
                               const sp_value *y);

#endif
