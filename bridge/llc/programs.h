// The programs that a campaign gives to llc: made, put together, and reduced.
#ifndef SP_BRIDGE_LLC_PROGRAMS_H
#define SP_BRIDGE_LLC_PROGRAMS_H

#include "bridge/llc/toolchain.h"
#include "fuzz/reduce/text.h"

// A whole module, with one function.
const char *sp_llc_generate(sp_arena *arena, const sp_llc *llc, uint64_t seed, uint64_t index);
// Where there are several parts, the symbols of each end in a dot and its number.
const char *sp_llc_assemble(sp_arena *arena, const char *const *parts, uint32_t count);
uint32_t sp_llc_part_of(const char *function);
// The caller frees the result.
char *sp_llc_reduce(const char *text, const sp_text_oracle *oracle);

#endif
