// Values, bytes and pure ops as terms. Both provers take their meaning from here.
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
    // A bit for each result of arithmetic on uninitialised bits that it has a part of. Such parts
    // do not vary freely, as a mask would have it.
    uint64_t mixed;
    const struct sp_sym_raw *raw; // may be NULL
} sp_sym_lane;

// One lane for each of the type's.
typedef const sp_sym_lane *sp_sym_value;

typedef struct sp_sym_byte {
    sp_term data, undef, poison; // the last two are masks
    sp_term provenance;          // zero for data
    sp_term part;                // which byte of the pointer, lowest first
} sp_sym_byte;

// A lane's bytes, lowest first. They count while the lane has these bits and this poison.
struct sp_sym_raw {
    sp_term bits, poison;
    const sp_sym_byte *bytes;
};

typedef struct sp_symbolic {
    sp_terms *t;
    const sp_module *module;
    bool null_is_valid;
    sp_loosenesses granted;
    const sp_func *keeps_bytes; // after, where raw.c applies; else NULL
    // Poison in after counts as agreeing, for a search for other bits.
    bool only_values;
    // Each uninitialised bit is picked twice for the whole run, and a mask says where the two runs
    // differ. That shows what is undefined, through any arithmetic, but not what refines.
    bool two_picks;
    sp_map mixes;           // by term: its bit of `mixed`
    SP_VEC(sp_term) axioms; // what holds of every object mentioned so far
    sp_map sizes;           // by object term
    // For a prover with objects of its own: whether the pointer, or the address that `ptradd` makes
    // of it, lies outside its object. May be NULL.
    sp_term (*leaves_object)(void *context, sp_sym_lane pointer, sp_term result);
    void *context;
} sp_symbolic;

static inline bool sp_grants_raw_bytes(sp_loosenesses granted) {
    return sp_grants(granted, SP_LOOSE_POISON_SPREADS) &&
           sp_grants(granted, SP_LOOSE_POINTER_AS_INTEGER);
}

// values.c
sp_sym_lane *sp_sym_new_value(sp_symbolic *s, const sp_type *type);
sp_sym_lane sp_sym_defined(sp_symbolic *s, sp_term bits, sp_term provenance);
// The unknown function `name` of the arguments, or with none a new unknown. It may be poison.
sp_sym_lane sp_sym_unknown_lane(sp_symbolic *s, const char *name, const sp_type *type,
                                bool may_be_undef, uint32_t count, const sp_term *args);
sp_sym_lane *sp_sym_unknown(sp_symbolic *s, const char *name, const sp_type *type,
                            bool may_be_undef, uint32_t count, const sp_term *args);
sp_sym_lane sp_sym_choose(sp_symbolic *s, sp_term condition, sp_sym_lane then,
                          sp_sym_lane otherwise);
sp_sym_value sp_sym_choose_value(sp_symbolic *s, const sp_type *type, sp_term condition,
                                 sp_sym_value then, sp_sym_value otherwise);
// Poison, or with an uninitialised bit.
sp_term sp_sym_ill_defined(sp_symbolic *s, sp_sym_lane lane);
// Whether `after` refines `before`.
sp_term sp_sym_refines(sp_symbolic *s, const sp_type *type, sp_sym_value before,
                       sp_sym_value after);
// Poison where `nonnull`, `align` or `range` is broken.
sp_sym_value sp_sym_with_attrs(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                               const sp_attrs *attrs);
// Whether the value, with its attributes applied, breaks their promise that it is well defined.
sp_term sp_sym_breaks_noundef(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                              const sp_attrs *attrs);

// objects.c
// Whether the objects of this type of pointer are modelled. In most other address spaces they may
// lie at null.
bool sp_sym_has_objects(const sp_symbolic *s, const sp_type *pointer);
sp_term sp_sym_tag(sp_symbolic *s, sp_term provenance);
// The object that a pointer reaches: its own, or without one, the object at its address.
sp_term sp_sym_target(sp_symbolic *s, sp_sym_lane pointer);
sp_term sp_sym_inside(sp_symbolic *s, sp_term object, sp_term address, sp_term length);

// bytes.c
sp_sym_byte sp_sym_undef_byte(sp_symbolic *s);
sp_sym_byte sp_sym_poison_byte(sp_symbolic *s);
sp_sym_byte sp_sym_data_byte(sp_symbolic *s, sp_term data);
sp_sym_byte sp_sym_unknown_byte(sp_symbolic *s, const char *name, bool may_be_undef, uint32_t count,
                                const sp_term *args);
sp_sym_byte sp_sym_choose_byte(sp_symbolic *s, sp_term condition, sp_sym_byte then,
                               sp_sym_byte otherwise);
// The byte that storing the value leaves at this offset.
sp_sym_byte sp_sym_byte_of(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                           uint64_t offset);
sp_sym_value sp_sym_from_bytes(sp_symbolic *s, const sp_type *type, const sp_sym_byte *bytes);
sp_term sp_sym_byte_refines(sp_symbolic *s, sp_sym_byte before, sp_sym_byte after);

// raw.c
// NULL where the lane has none.
const sp_sym_byte *sp_sym_raw_bytes(sp_sym_lane lane);
// These give their first lane the bytes that it is made of, where it may keep them.
sp_sym_lane sp_sym_with_bytes(sp_symbolic *s, sp_sym_lane lane, const sp_sym_byte *bytes);
sp_sym_lane sp_sym_choose_bytes(sp_symbolic *s, sp_sym_lane chosen, sp_term condition,
                                sp_sym_lane then, sp_sym_lane otherwise);
sp_sym_lane sp_sym_cast_bytes(sp_symbolic *s, sp_sym_lane result, uint32_t start,
                              const sp_type *from, sp_sym_value source);
// The same for a lanewise op's result. `own_poison` is what its flags make.
sp_sym_lane sp_sym_move_bytes(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args,
                              sp_sym_lane result, sp_term own_poison);

// pure.c
// Whether the op's result is a function of its operands that sp_sym_pure knows.
bool sp_is_pure(const sp_value *op);
sp_sym_value sp_sym_pure(sp_symbolic *s, const sp_value *op, const sp_sym_value *args);
// Whether a pure op is undefined on these operands.
sp_term sp_sym_traps(sp_symbolic *s, const sp_value *op, const sp_sym_value *args);
sp_sym_value sp_sym_freeze(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                           sp_sym_value choice);

// integers.c
// A lanewise op on operands that are well defined. It may still give poison.
sp_sym_lane sp_sym_compute(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args);

#endif
