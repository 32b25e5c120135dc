// How a fuzzing engine's byte strings stand for programs. It needs only libc.
#ifndef SP_FUZZ_CAMPAIGN_ENCODING_H
#define SP_FUZZ_CAMPAIGN_ENCODING_H

#include <stddef.h>

#include "core/ir/ir.h"

// Never NULL, and with at least one function: `.ssa` text stands for itself, and any other string
// holds the generator's decisions.
sp_module *sp_decode_program(const uint8_t *data, size_t size);
// Whether the bytes look like text, so that editing them as bytes would only spoil them.
bool sp_is_program_text(const uint8_t *data, size_t size);

typedef struct sp_bytes {
    const uint8_t *data;
    size_t size;
} sp_bytes;

// Writes a mutant of `input` to `out`, which may overlap it, and returns its size: 1 to `room`.
// With a donor, whose data may be NULL, it is a crossover. It is the same for the same seed.
size_t sp_mutate_encoded(sp_bytes input, sp_bytes donor, uint64_t seed, uint8_t *out, size_t room);

#endif
