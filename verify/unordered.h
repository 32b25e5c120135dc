// Where another thread writes, a plain load gives undef and an unordered one does not. The provers
// run one thread, and take the two for equal.
#ifndef SP_VERIFY_UNORDERED_H
#define SP_VERIFY_UNORDERED_H

#include "core/ir/intrinsics.h"
#include "verify/prints.h"

static inline bool sp_is_load(const sp_value *op) {
    return sp_plain_op(op->op) == SP_OP_LOAD || op->op == SP_OP_MASKED_LOAD;
}

// Whether after may use a plain load's value where before uses an unordered one's.
bool sp_takes_plain_for_unordered(sp_arena *arena, const sp_prints sides[2]);

#endif
