// Seeded random numbers (SplitMix64): the same on every machine.
#ifndef SP_CORE_BASE_RANDOM_H
#define SP_CORE_BASE_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sp_random {
    uint64_t state;
} sp_random;

static inline uint64_t sp_random_next(sp_random *random) {
    uint64_t word = random->state += 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
    return word ^ (word >> 31);
}

static inline uint32_t sp_random_below(sp_random *random, uint32_t limit) {
    return (uint32_t)(((sp_random_next(random) >> 32) * limit) >> 32);
}

static inline bool sp_random_percent(sp_random *random, uint32_t percent) {
    return sp_random_below(random, 100) < percent;
}

#endif
