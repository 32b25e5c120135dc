// The op table, which the parser, printer, validity check and generator all read.
#ifndef SP_CORE_IR_OPS_H
#define SP_CORE_IR_OPS_H

#include <stdint.h>

typedef enum sp_op {
#define SP_OP(name, ...) SP_OP_##name,
#include "core/ir/ops.def"
#undef SP_OP
    SP_OP_COUNT
} sp_op;

// What all uses of an op have in common.
enum {
    SP_LANEWISE = 1 << 0,
    SP_COMMUTES = 1 << 1,
    SP_UNIQUE = 1 << 2, // two with equal operands may differ
    SP_TRAPS = 1 << 3,  // undefined on some operands, though it may go when unused
    SP_KEPT = 1 << 4,   // stays when unused
    SP_TAKES_MEMORY = 1 << 5,
    SP_MAKES_MEMORY = 1 << 6,
    SP_ENDS_BLOCK = 1 << 7,
    SP_DERIVED = 1 << 8, // the provers know it only as verify/derived restates it
    SP_EFFECT = SP_TAKES_MEMORY | SP_MAKES_MEMORY | SP_KEPT,
};

// The flags of one value.
enum {
    SP_NSW = 1 << 0,
    SP_NUW = 1 << 1,
    SP_EXACT = 1 << 2,
    SP_DISJOINT = 1 << 3,
    SP_NNEG = 1 << 4,
    SP_SAMESIGN = 1 << 5,
    SP_NONZERO = 1 << 6,
    SP_INBOUNDS = 1 << 7, // implies SP_NUSW
    SP_NUSW = 1 << 8,
    SP_TAIL = 1 << 9, // it touches none of this function's locals
    SP_VOLATILE = 1 << 10,
    SP_NONTEMPORAL = 1 << 11,
    SP_WEAK = 1 << 12,
    SP_ACCESS_FLAGS = SP_VOLATILE | SP_NONTEMPORAL,
    // Breaking one of these gives poison or undefined behaviour, so dropping one is always right.
    SP_PROMISE_FLAGS = SP_VOLATILE - 1,
};

typedef enum sp_predicate {
    SP_EQ,
    SP_NE,
    SP_ULT,
    SP_ULE,
    SP_UGT,
    SP_UGE,
    SP_SLT,
    SP_SLE,
    SP_SGT,
    SP_SGE,
} sp_predicate;

typedef enum sp_overflow { SP_UADD, SP_SADD, SP_USUB, SP_SSUB, SP_UMUL, SP_SMUL } sp_overflow;

typedef enum sp_ordering {
    SP_NOT_ATOMIC,
    SP_UNORDERED,
    SP_MONOTONIC,
    SP_ACQUIRE,
    SP_RELEASE,
    SP_ACQ_REL,
    SP_SEQ_CST,
} sp_ordering;

typedef struct sp_op_info {
    const char *name;
    const char *operands;
    char result;
    uint32_t traits;
    uint32_t flags;
} sp_op_info;

extern const sp_op_info sp_ops[SP_OP_COUNT];

#endif
