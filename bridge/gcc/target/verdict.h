// Decides one run of a pass.
#ifndef SP_BRIDGE_GCC_TARGET_VERDICT_H
#define SP_BRIDGE_GCC_TARGET_VERDICT_H

#include "bridge/gcc/dump.h"
#include "bridge/steps.h"

// The module of the result points into the arena.
sp_judged sp_gcc_judge(sp_arena *arena, const sp_gcc_node *pair, const sp_step *step,
                       const sp_judging *judging);

#endif
