// Types. Every type flattens to lanes, its scalar leaves, and the checkers work lane by lane.
#ifndef SP_CORE_IR_TYPE_H
#define SP_CORE_IR_TYPE_H

#include <stdbool.h>

#include "core/base/arena.h"

enum { SP_MAX_INT_BITS = 1 << 16, SP_MAX_LANES = 4096 };

typedef enum sp_type_kind {
    SP_TYPE_VOID,
    SP_TYPE_MEMORY, // of phis and copies of memory states
    SP_TYPE_INT,
    SP_TYPE_FLOAT, // a bit pattern
    SP_TYPE_PTR,
    SP_TYPE_VECTOR,
    SP_TYPE_ARRAY,
    SP_TYPE_STRUCT,
} sp_type_kind;

typedef struct sp_type sp_type;

typedef struct sp_field {
    const sp_type *type;
    uint64_t offset;
} sp_field;

// A lane lies in a unit, the scalar or vector that is stored as one integer of `unit_bits` bits.
typedef struct sp_lane {
    const sp_type *type;
    uint64_t offset;    // of the unit, in bytes
    uint32_t unit_bits; // the unit takes (unit_bits + 7) / 8 bytes
    uint32_t index;     // among the unit's lanes
} sp_lane;

struct sp_type {
    sp_type_kind kind;
    uint32_t bits;          // of a scalar, or of a whole vector
    uint32_t space;         // a pointer's address space
    uint32_t count;         // of elements or fields
    const sp_type *element; // of a vector or array
    const sp_field *fields; // of a struct, by rising offset
    uint64_t size;          // bytes that a store writes, padding included
    uint32_t lane_count;
    const sp_lane *lanes;
};

extern const sp_type sp_void_type, sp_memory_type;

const sp_type *sp_type_scalar(sp_arena *arena, sp_type_kind kind, uint32_t bits, uint32_t space);
// These three return NULL past SP_MAX_LANES. An array's elements are size / count bytes apart.
const sp_type *sp_type_vector(sp_arena *arena, const sp_type *element, uint32_t count);
const sp_type *sp_type_array(sp_arena *arena, const sp_type *element, uint32_t count,
                             uint64_t stride);
const sp_type *sp_type_struct(sp_arena *arena, const sp_field *fields, uint32_t count,
                              uint64_t size);

// By structure, so it holds across modules.
bool sp_type_equal(const sp_type *a, const sp_type *b);
// An element or field with its offset in bytes, which for a vector counts whole bytes only.
sp_field sp_type_member(const sp_type *type, uint32_t index);
uint32_t sp_type_first_lane(const sp_type *type, uint32_t member);
bool sp_type_has_pointer(const sp_type *type);

static inline bool sp_type_is_scalar(const sp_type *type) {
    return type->kind == SP_TYPE_INT || type->kind == SP_TYPE_FLOAT || type->kind == SP_TYPE_PTR;
}

// Where the lane's lowest bit lies in its unit. Lane 0 of a big-endian vector is the highest.
static inline uint32_t sp_lane_shift(const sp_lane *lane, bool big_endian) {
    uint32_t shift = lane->index * lane->type->bits;
    return big_endian ? lane->unit_bits - lane->type->bits - shift : shift;
}

#endif
