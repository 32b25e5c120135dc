// The bytes that an op reads or writes through its own operands. Calls are not accesses.
#ifndef SP_CORE_IR_ACCESSES_H
#define SP_CORE_IR_ACCESSES_H

#include "core/ir/intrinsics.h"

enum { SP_MOST_EXTENTS = 2 };

typedef struct sp_extent {
    uint32_t operand; // the pointer
    bool reads, writes;
    uint64_t size;    // with a mask, of each lane
    sp_value *length; // of a fill or a copy, in place of the size
    sp_value *mask;
} sp_extent;

// Returns how many there are. A copy's destination comes first.
uint32_t sp_extents_of(const sp_value *op, sp_extent extents[SP_MOST_EXTENTS]);

// Whether a `boundscheck` is of exactly these bytes.
bool sp_checks_extent(const sp_value *check, const sp_value *op, const sp_extent *extent);
// Whether the op's meaning is known, and its lanes are whole bytes if it has a mask.
bool sp_can_be_checked(const sp_value *op);
// Whether the checks that stand right ahead of the op include one of these bytes.
bool sp_is_checked(const sp_value *op, const sp_extent *extent);

// The scalar that holds this byte of the type, a vector if its lanes are not whole bytes, or NULL
// for padding.
const sp_type *sp_type_at(const sp_type *type, uint64_t offset);

#endif
