// Where pointers come from. An origin is a parameter, a global, or the op that makes an object, and
// each pointer carries the set of origins that it may be based on.
#ifndef SP_VERIFY_SEMANTICS_ORIGINS_H
#define SP_VERIFY_SEMANTICS_ORIGINS_H

#include <stdbool.h>

#include "core/base/map.h"

// Equal sets are one object.
typedef struct origins {
    uint32_t first, count; // of the words that are not all zero
    uint64_t words[];
} origins;

// Owns sets. A zeroed one is empty.
typedef struct origin_sets {
    sp_arena arena;
    sp_map known;
    SP_VEC(uint64_t) scratch;
} origin_sets;

#define NO_ORIGIN UINT32_MAX

const origins *sp_no_origins(origin_sets *sets);
const origins *sp_one_origin(origin_sets *sets, uint32_t origin);
const origins *sp_origins_or(origin_sets *sets, const origins *a, const origins *b);
const origins *sp_origins_and(origin_sets *sets, const origins *a, const origins *b);
const origins *sp_origins_without(origin_sets *sets, const origins *a, const origins *b);

bool sp_origins_meet(const origins *a, const origins *b);
bool sp_origins_within(const origins *part, const origins *whole);
// The lowest member that is at least `from`, or NO_ORIGIN.
uint32_t sp_next_origin(const origins *set, uint32_t from);
// NO_ORIGIN unless the set has exactly one member.
uint32_t sp_only_origin(const origins *set);

#define EACH_ORIGIN(name, set)                                                                     \
    for (uint32_t name = sp_next_origin(set, 0); (name) != NO_ORIGIN;                              \
         (name) = sp_next_origin(set, (name) + 1))

#endif
