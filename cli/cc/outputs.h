// Keeps a compiler's outputs from looking up to date until they have passed their checks. They
// stay, to be looked at, but are dated 1970, or the next `make` would take them as done and
// succeed.
#ifndef SP_CLI_CC_OUTPUTS_H
#define SP_CLI_CC_OUTPUTS_H

#include <sys/types.h>

#include "bridge/llvm/watch/runs.h"
#include "core/base/error.h"

typedef struct sp_outputs {
    SP_VEC(struct sp_output) files;
    pid_t guard; // 0 where there are no files
    int to_guard, inherited;
} sp_outputs;

// Before the compiler starts. From now on, if this process dies, what the compiler wrote is dated.
bool sp_outputs_guard(sp_arena *arena, sp_words paths, sp_outputs *outputs, sp_error *error);
// Once the compiler has ended.
void sp_outputs_outdate(sp_outputs *outputs);
// Those that have passed get their own dates back.
void sp_outputs_release(sp_outputs *outputs, bool passed);

#endif
