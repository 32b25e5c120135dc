// The `atomic.` ops, which a back end can emit as one instruction. Each means what its plain op
// does when that is aligned to its size, and has the same operands, flags and ordering.
#ifndef SP_CORE_IR_INTRINSICS_H
#define SP_CORE_IR_INTRINSICS_H

#include "core/ir/ir.h"

// Any other op is its own plain op.
static inline sp_op sp_plain_op(sp_op op) {
    switch (op) {
    case SP_OP_ATOMIC_LOAD:
        return SP_OP_LOAD;
    case SP_OP_ATOMIC_STORE:
        return SP_OP_STORE;
    case SP_OP_ATOMIC_RMW:
        return SP_OP_RMW;
    case SP_OP_ATOMIC_CAS:
        return SP_OP_CMPXCHG;
    default:
        return op;
    }
}

static inline bool sp_is_intrinsic(const sp_value *value) {
    return sp_plain_op(value->op) != value->op;
}

// Of a load, a store, an `rmw` or a `cmpxchg`, masked, intrinsic or neither.
static inline const sp_type *sp_accessed_type(const sp_value *access) {
    sp_op op = sp_plain_op(access->op);
    return op == SP_OP_LOAD || op == SP_OP_MASKED_LOAD ? access->type : access->args[1]->type;
}

static inline bool sp_fits_intrinsic(const sp_type *type) {
    return sp_type_is_scalar(type) &&
           (type->bits == 8 || type->bits == 16 || type->bits == 32 || type->bits == 64);
}

// Turns an intrinsic into the plain op that it means.
static inline void sp_make_plain(sp_value *intrinsic) {
    uint64_t size = sp_accessed_type(intrinsic)->size;
    intrinsic->op = sp_plain_op(intrinsic->op);
    intrinsic->align = size > 1 ? size : 0;
}

#endif
