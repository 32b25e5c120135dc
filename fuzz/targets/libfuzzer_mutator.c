// libFuzzer's custom mutator and crossover, on the IR.
#include "fuzz/campaign/encoding.h"
#include "fuzz/targets/engines.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    // Half of the time, decisions are left to libFuzzer's own edits.
    size_t edited = 0;
    if (seed % 2 && size && !sp_is_program_text(data, size))
        edited = LLVMFuzzerMutate(data, size, room);
    return edited ? edited
                  : sp_mutate_encoded((sp_bytes){data, size}, (sp_bytes){0}, seed, data, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t room, unsigned seed) {
    return sp_mutate_encoded((sp_bytes){data, size}, (sp_bytes){donor, donor_size}, seed, out,
                             room);
}
