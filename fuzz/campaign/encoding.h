// How a fuzzing engine's byte strings stand for programs. It needs only libc.
#ifndef SP_FUZZ_CAMPAIGN_ENCODING_H
#define SP_FUZZ_CAMPAIGN_ENCODING_H

#include <stddef.h>

#include "bridge/lineup.h"
#include "fuzz/generate/generate.h"

// What the programs are for. A zeroed one is for the core.
typedef struct sp_coding {
    sp_gen_settings settings;
    const sp_lineups *lineups; // may be NULL
} sp_coding;

// The number of the lineup that a program is for, which its name holds, so that its mutants keep
// it. It is never that of the whole target, whose faults could not be told apart by pass.
uint64_t sp_lineup_of(const sp_coding *encoding, const sp_func *func);

// Never NULL, and with at least one function: `.ssa` text stands for itself, and any other string
// holds the generator's decisions.
sp_module *sp_decode_program(const sp_coding *encoding, const uint8_t *data, size_t size);
// Whether the bytes look like text, so that editing them as bytes would only spoil them.
bool sp_is_program_text(const uint8_t *data, size_t size);

typedef struct sp_bytes {
    const uint8_t *data;
    size_t size;
} sp_bytes;

// Writes a mutant of `input` to `out`, which may overlap it, and returns its size: 1 to `room`.
// With a donor, whose data may be NULL, it is a crossover. It is the same for the same seed.
size_t sp_mutate_encoded(const sp_coding *encoding, sp_bytes input, sp_bytes donor, uint64_t seed,
                         uint8_t *out, size_t room);

// Sets `other` to a number that the target has compared this one with. Returns how promising that
// is, or 0 where there is none.
typedef double sp_comparand(uint64_t number, sp_choices *choices, uint64_t *other);
// Changes a constant of the program to such a number. Returns 0 where that gives no new program.
size_t sp_edit_constant(const sp_coding *encoding, sp_bytes input, sp_comparand *comparand,
                        uint64_t seed, uint8_t *out, size_t room);

#endif
