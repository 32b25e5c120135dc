// Lets runs go through the module's own internal functions.
#ifndef SP_VERIFY_CONCRETE_BODIES_H
#define SP_VERIFY_CONCRETE_BODIES_H

#include "core/ir/ir.h"

// Gives clones of before and after with all such calls inlined, which the caller frees. Both are
// NULL where there is no such call, or one that cannot be: a side that ran through a callee could
// not be compared with one that only called it.
void sp_inline_bodies(const sp_func *const pair[2], sp_func *inlined[2]);

#endif
