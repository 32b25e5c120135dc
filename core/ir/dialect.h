// The points on which compilers' IRs differ in meaning. Code asks for a property, never for a
// dialect. docs/semantics.md explains each.
#ifndef SP_CORE_IR_DIALECT_H
#define SP_CORE_IR_DIALECT_H

#include "core/ir/harm.h"

typedef enum sp_dialect { SP_DIALECT_LLVM, SP_DIALECT_GO, SP_DIALECT_GCC, SP_DIALECTS } sp_dialect;

typedef struct sp_properties {
    const char *name;
    bool has_poison;            // and a shift by the width or more gives it
    bool has_vague_inputs;      // an argument, memory or a callee may bring poison or undef
    bool overflow_is_undefined; // a broken `nsw` or the like is, at once, and gives no poison
    bool quotient_wraps;        // for the lowest integer divided by -1
    bool floats_choose;         // a NaN's bits, and within their fast-math flags
    bool floats_are_named;      // as in LLVM, so that some of their meaning is known
    bool casts_pick_objects;    // `inttoptr` may give another object than loading the integer does
    bool odd_loads_are_typed;   // a load of a width such as i12 needs a store of that type
    bool callees_are_declared;  // a direct call may carry promises that an indirect one lacks
    bool stores_set_types;      // any store may give its bytes a new type, so tags bind only loads
    bool library_looks_ahead;   // its functions are known to touch nothing below their pointers
    sp_loosenesses inherent;    // what would be loose in LLVM is the rule
} sp_properties;

extern const sp_properties sp_dialects[SP_DIALECTS];

#endif
