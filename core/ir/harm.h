// How bad a difference between two functions is.
#ifndef SP_CORE_IR_HARM_H
#define SP_CORE_IR_HARM_H

#include <stdbool.h>
#include <stdint.h>

// Worst first, so that a harm which nobody set is never let by.
typedef enum sp_harm {
    SP_HARM_VALUE,     // other defined bytes, results or events, or another end
    SP_HARM_UNDEFINED, // undefined behaviour, or poison that the input did not bring
    SP_HARM_RACE,      // it shows only when another thread runs
    SP_HARM_TOLERATED, // it is one of the compiler's known loosenesses
    SP_HARMS
} sp_harm;

typedef enum sp_looseness {
#define SP_LOOSENESS(name, ...) SP_LOOSE_##name,
#include "core/ir/looseness.def"
#undef SP_LOOSENESS
    SP_LOOSENESSES
} sp_looseness;

// Sets, with the bit 1 << member for each.
typedef uint32_t sp_harms;
typedef uint32_t sp_loosenesses;

enum {
    SP_ALL_HARMS = (1 << SP_HARMS) - 1,
    SP_UNTOLERATED_HARMS = SP_ALL_HARMS & ~(1 << SP_HARM_TOLERATED),
    SP_LLVM_LOOSENESSES = (1 << SP_LOOSENESSES) - 1, // so far every row is LLVM's
};

static inline bool sp_harms_have(sp_harms harms, sp_harm harm) {
    return harms >> harm & 1;
}

static inline bool sp_grants(sp_loosenesses granted, sp_looseness looseness) {
    return granted >> looseness & 1;
}

// Such as "value".
const char *sp_harm_name(sp_harm harm);
// Leaves `harm` alone, and returns false, where the name is NULL or no harm's.
bool sp_harm_named(const char *name, sp_harm *harm);
// Such as "poison-spreads", and a clause that says what happens.
const char *sp_looseness_name(sp_looseness looseness);
const char *sp_looseness_words(sp_looseness looseness);

#endif
