// What the engines call, and what they offer. Neither installs a header for it.
#ifndef SP_FUZZ_TARGETS_ENGINES_H
#define SP_FUZZ_TARGETS_ENGINES_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t room, unsigned seed);

void *afl_custom_init(void *afl, unsigned seed);
size_t afl_custom_fuzz(void *state, const uint8_t *data, size_t size, uint8_t **out,
                       const uint8_t *donor, size_t donor_size, size_t room);
void afl_custom_deinit(void *state);

#endif
