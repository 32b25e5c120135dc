// Shorthands for the generators of source text. Each expects `w` to point to a struct with an
// `arena` and a `random`.
//
// C leaves the order of a call's arguments open, so no call may have two that draw random numbers.
#ifndef SP_BRIDGE_SOURCE_DRAWING_H
#define SP_BRIDGE_SOURCE_DRAWING_H

#include "core/base/format.h"
#include "core/base/map.h"
#include "core/base/random.h"

#define TEXT(...) sp_format(w->arena, __VA_ARGS__)
#define below(w, limit) sp_random_below(&(w)->random, limit)
#define chance(w, percent) sp_random_percent(&(w)->random, percent)
// All of the choices are evaluated.
#define ONE_OF(...)                                                                                \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[below(w, SP_COUNT_OF(((const char *const[]){__VA_ARGS__})))]

static inline sp_random sp_random_of_program(uint64_t seed, uint64_t index) {
    return (sp_random){sp_hash_mix(sp_hash_mix(0, seed), index)};
}

#endif
