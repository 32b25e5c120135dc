// Random Go functions, made to set off the compiler's four memory passes. Each is deterministic,
// and ends.
#ifndef SP_BRIDGE_GO_GENERATE_GENERATE_H
#define SP_BRIDGE_GO_GENERATE_GENERATE_H

#include "core/base/arena.h"

// A body for sp_go_program. The same seed and index give the same one on every machine.
const char *sp_go_generate(sp_arena *arena, uint64_t seed, uint64_t index);

#endif
