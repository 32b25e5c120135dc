#include "core/ir/ops.h"

const sp_op_info sp_ops[SP_OP_COUNT] = {
#define SP_OP(name, ...) {__VA_ARGS__},
#include "core/ir/ops.def"
#undef SP_OP
};
