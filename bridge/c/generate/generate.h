// Random C functions, made to set off the passes that move, merge and remove loads and stores. Each
// is deterministic, ends, and is defined on the inputs that bridge/c/program.h gives it.
#ifndef SP_BRIDGE_C_GENERATE_GENERATE_H
#define SP_BRIDGE_C_GENERATE_GENERATE_H

#include "core/base/arena.h"

// A part for sp_c_program. The same seed and index give the same one on every machine.
const char *sp_c_generate(sp_arena *arena, uint64_t seed, uint64_t index);
// The same, with more of the shapes that these passes match. `aim` has GCC's or LLVM's names for
// them, with commas between. It may be NULL, and other names are ignored.
const char *sp_c_generate_for(sp_arena *arena, const char *aim, uint64_t seed, uint64_t index);

// A program of so many parts, whose `main` calls each on a few inputs: a row's `sample`.
const char *sp_c_sample(sp_arena *arena, uint64_t seed, uint32_t count);

#endif
