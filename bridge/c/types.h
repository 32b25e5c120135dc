// The types of generated C, laid out as on 64-bit Linux, and the spots inside an object of one.
#ifndef SP_BRIDGE_C_TYPES_H
#define SP_BRIDGE_C_TYPES_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef enum sp_c_kind {
    SP_C_INTEGER,
    SP_C_BOOL,
    SP_C_REAL,
    SP_C_COMPLEX,
    SP_C_VECTOR,
    SP_C_ARRAY, // one of plain `char` is a string, whose last byte is always 0
    SP_C_STRUCT,
    SP_C_UNION,   // each member fills it with no padding, so any may be read
    SP_C_VARIANT, // a union of two, which holds its second member just if the input `c` is 1
} sp_c_kind;

// What a type has, at any depth.
enum {
    SP_C_HAS_PADDING = 1,
    SP_C_HAS_BAD_BITS = 2, // zeros are valid, but not every pattern is
    SP_C_HAS_REVERSED = 4,
    SP_C_HAS_VARIANT = 8,
};

typedef struct sp_c_member {
    const char *name; // NULL for a gap
    const struct sp_c_type *type;
    uint32_t width;  // of a bit-field; else 0
    uint32_t offset; // in bits
} sp_c_member;

typedef struct sp_c_type {
    const char *name; // NULL for an array
    sp_c_kind kind;
    uint32_t size, align;
    bool is_signed;
    const struct sp_c_type *element;
    uint32_t count; // of elements
    uint32_t traits;
    bool is_packed, is_reversed;
    SP_VEC(sp_c_member) members;
    uint32_t end; // of its members, in bits
} sp_c_type;

// A type that needs no declaration in a part. NULL for any other name.
const sp_c_type *sp_c_basic_type(const char *name);
const sp_c_type *sp_c_array_of(sp_arena *arena, const sp_c_type *element, uint32_t count);
// Lays the member out, after the others.
void sp_c_add_member(sp_arena *arena, sp_c_type *record, sp_c_member member);

bool sp_c_same_type(const sp_c_type *one, const sp_c_type *other);
bool sp_c_is_string(const sp_c_type *type);
// Its elements, but for the end of a string.
uint32_t sp_c_usable_count(const sp_c_type *type);
// Such as "short a[2][3]".
const char *sp_c_declarator(sp_arena *arena, const sp_c_type *type, const char *name);
// What a pointer to an object of the type points to: for an array, an element.
const sp_c_type *sp_c_pointee(const sp_c_type *type);

// Both take an lvalue, such as "u" or "*p".
const char *sp_c_member_of(sp_arena *arena, const char *whole, const char *member);
const char *sp_c_element_of(sp_arena *arena, const char *whole, const sp_c_type *type,
                            const char *index);

typedef enum sp_c_when { SP_C_ALWAYS, SP_C_UNLESS_C, SP_C_IF_C } sp_c_when;

// An object, or a member or element of it at any depth.
typedef struct sp_c_spot {
    const sp_c_type *type;
    const char *member;    // NULL for an element
    uint32_t index;        // of an element
    uint32_t up, inner;    // how far before it its parent is listed; how many after it are inside
    uint32_t offset, bits; // both in bits
    sp_c_when when;        // it may be used
    bool in_array, in_union;
    bool has_bytes;   // its address may be taken, to get at those
    bool has_pointer; // it may be reached by a pointer to its own type
} sp_c_spot;

typedef SP_VEC(sp_c_spot) sp_c_spots;

// The whole comes first, and each spot before those inside it.
sp_c_spots sp_c_spots_of(sp_arena *arena, const sp_c_type *type);
// The spot's lvalue, given that of the whole.
const char *sp_c_path(sp_arena *arena, const char *whole, const sp_c_spot *spot);

#endif
