// libFuzzer's custom mutator and crossover, on the IR.
#include <string.h>

#include "fuzz/targets/signals.h"

enum { NUMBERS = 1 << 12, SITES = 1 << 14, COMPARANDS = 4, EDIT_PERCENT = 30, CROSS_PERCENT = 25 };

// The constants that a number was last compared with, and where. libFuzzer's own table is too
// small to keep them, and applies them to bytes.
static struct comparisons {
    uint64_t number, constants[COMPARANDS];
    uint32_t count, sites[COMPARANDS];
} compared[NUMBERS];
static uint64_t visits[SITES];
static bool has_compared;

static void note_comparison(uint64_t constant, uint64_t number, const void *caller) {
    uint32_t site = sp_hash_mix(0, (uintptr_t)caller) % SITES;
    visits[site]++;
    if (constant == number)
        return;
    struct comparisons *known = &compared[sp_hash_mix(0, number) % NUMBERS];
    if (known->number != number)
        *known = (struct comparisons){.number = number};
    for (uint32_t i = 0; i < COMPARANDS && i < known->count; i++)
        if (known->constants[i] == constant && known->sites[i] == site)
            return;
    known->sites[known->count % COMPARANDS] = site;
    known->constants[known->count++ % COMPARANDS] = constant;
    has_compared = true;
}

// The Makefile puts these in the place of libFuzzer's hooks, in fuzz_opt alone.
#define HOOK(bytes, type)                                                                          \
    void sp_compared_##bytes(type constant, type number);                                          \
    void sp_compared_##bytes(type constant, type number) {                                         \
        note_comparison(constant, number, __builtin_return_address(0));                            \
    }
// NOLINTBEGIN(misc-use-internal-linkage): the linker needs them
HOOK(1, uint8_t)
HOOK(2, uint16_t)
HOOK(4, uint32_t)
HOOK(8, uint64_t)
// NOLINTEND(misc-use-internal-linkage)

// A comparison that few runs reach lies behind others.
static double comparand(uint64_t number, sp_choices *choices, uint64_t *other) {
    const struct comparisons *known = &compared[sp_hash_mix(0, number) % NUMBERS];
    if (known->number != number || !known->count)
        return 0;
    uint32_t which = sp_choose(choices, known->count < COMPARANDS ? known->count : COMPARANDS);
    *other = known->constants[which];
    return 1 / (double)visits[known->sites[which]];
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t edited = 0;
    if (has_compared && sp_hash_mix(0, seed) % 100 < EDIT_PERCENT)
        edited = sp_edit_constant(&sp_harness_encoding, (sp_bytes){data, size}, comparand, seed,
                                  data, room);
    // Half of the time, decisions are left to libFuzzer's own edits.
    if (!edited && seed % 2 && size && !sp_is_program_text(data, size))
        edited = LLVMFuzzerMutate(data, size, room);
    return edited ? edited
                  : sp_mutate_encoded(&sp_harness_encoding, (sp_bytes){data, size}, (sp_bytes){0},
                                      seed, data, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t room, unsigned seed) {
    // libFuzzer asks for this half of the time, which is too often for runs as slow as LLVM's.
    if (sp_harness_encoding.settings.llvm_version && size <= room &&
        sp_hash_mix(1, seed) % 100 >= CROSS_PERCENT)
        return LLVMFuzzerCustomMutator(memmove(out, data, size), size, room, seed);
    return sp_mutate_encoded(&sp_harness_encoding, (sp_bytes){data, size},
                             (sp_bytes){donor, donor_size}, seed, out, room);
}
