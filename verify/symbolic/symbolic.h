// Values, their bytes, and the integer ops as terms.
#ifndef SP_VERIFY_SYMBOLIC_SYMBOLIC_H
#define SP_VERIFY_SYMBOLIC_SYMBOLIC_H

#include "core/ir/ir.h"
#include "verify/smt/term.h"

// A provenance is an object's number, under a tag for the parameter that the pointer is based on.
// Zero is no object.
enum {
    SP_OBJECT_BITS = 12,
    SP_TAG_BITS = 4,
    SP_PROVENANCE_BITS = SP_OBJECT_BITS + SP_TAG_BITS,
    SP_PART_BITS = 4
};

typedef struct sp_sym_lane {
    sp_term bits;
    sp_term undef;      // a mask: these bits are chosen at each use
    sp_term poison;     // a boolean
    sp_term provenance; // NULL but for pointers
} sp_sym_lane;

// One lane for each of the type's.
typedef const sp_sym_lane *sp_sym_value;

typedef struct sp_sym_byte {
    sp_term data, undef, poison; // the last two are masks
    sp_term provenance;          // zero for data
    sp_term part;                // which byte of the pointer, lowest first
} sp_sym_byte;

typedef struct sp_symbolic {
    sp_terms *t;
    const sp_module *module;
    bool null_is_valid;
    // Whether the pointer, or the address that `ptradd` makes of it, lies outside its object. Only
    // `inbounds` needs it.
    sp_term (*leaves_object)(void *context, sp_sym_lane pointer, sp_term result);
    void *context;
} sp_symbolic;

// bytes.c
sp_sym_lane *sp_sym_new_value(sp_symbolic *s, const sp_type *type);
sp_sym_lane sp_sym_defined(sp_symbolic *s, sp_term bits, sp_term provenance);
sp_sym_byte sp_sym_undef_byte(sp_symbolic *s);
sp_sym_byte sp_sym_poison_byte(sp_symbolic *s);
sp_sym_byte sp_sym_data_byte(sp_symbolic *s, sp_term data);
sp_sym_byte sp_sym_choose_byte(sp_symbolic *s, sp_term condition, sp_sym_byte then,
                               sp_sym_byte otherwise);
// The byte that storing the value leaves at this offset.
sp_sym_byte sp_sym_byte_of(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                           uint64_t offset);
sp_sym_value sp_sym_from_bytes(sp_symbolic *s, const sp_type *type, const sp_sym_byte *bytes);

// integers.c
// Whether the objects of this type of pointer are modelled. In most other address spaces they may
// lie at null.
bool sp_sym_has_objects(const sp_symbolic *s, const sp_type *pointer);
// A lanewise op on operands that are well defined. It may still give poison.
sp_sym_lane sp_sym_compute(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args);
sp_term sp_sym_compare(sp_terms *t, sp_predicate predicate, sp_term a, sp_term b);

#endif
