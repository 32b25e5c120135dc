// Where the generator and the mutator take their decisions from: a seed, or a string of bytes.
//
// A decision takes whole bytes, so that a fuzzing engine's edit of one byte changes one decision.
// Once the bytes run out, a seed derived from their number carries on.
#ifndef SP_FUZZ_GENERATE_CHOICES_H
#define SP_FUZZ_GENERATE_CHOICES_H

#include <stddef.h>

#include "core/base/map.h"
#include "core/base/random.h"

typedef struct sp_choices {
    const uint8_t *bytes;
    size_t left;
    sp_random random;
} sp_choices;

// The choices for the `index`th program of a seed.
static inline sp_choices sp_choices_of_seed(uint64_t seed, uint64_t index) {
    return (sp_choices){.random = {sp_hash_mix(sp_hash_mix(0, seed), index)}};
}

// The bytes are not copied.
static inline sp_choices sp_choices_of_bytes(const uint8_t *bytes, size_t size) {
    return (sp_choices){bytes, size, {size}};
}

static inline uint64_t sp_take_bytes(sp_choices *choices, size_t count) {
    uint64_t word = 0;
    for (; count && choices->left; count--, choices->left--)
        word = word << 8 | *choices->bytes++;
    return word;
}

// A number below `limit`, which is not 0.
static inline uint32_t sp_choose(sp_choices *choices, uint32_t limit) {
    if (!choices->left)
        return sp_random_below(&choices->random, limit);
    return (uint32_t)(sp_take_bytes(choices, limit <= 256 ? 1 : limit <= 65536 ? 2 : 4) % limit);
}

static inline bool sp_chance(sp_choices *choices, uint32_t percent) {
    return sp_choose(choices, 100) >= 100 - percent;
}

static inline uint64_t sp_choose_word(sp_choices *choices) {
    return choices->left ? sp_take_bytes(choices, 8) : sp_random_next(&choices->random);
}

// One of the listed values, which are all evaluated.
#define SP_ONE_OF(choices, type, ...)                                                              \
    ((type[]){__VA_ARGS__})[sp_choose(choices, SP_COUNT_OF(((type[]){__VA_ARGS__})))]

#endif
