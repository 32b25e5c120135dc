// A pass of a real pipeline has parameters that nobody is told of. To run it alone, as `reduce`,
// `recheck` and --baseline do, we look for the spelling under which it does the same again.
#ifndef SP_BRIDGE_LLVM_RUNS_LONE_PASS_H
#define SP_BRIDGE_LLVM_RUNS_LONE_PASS_H

#include "bridge/pairs/pairs.h"

// The pass of this name, with no parameters.
sp_target_step sp_plain_pass(sp_arena *arena, const char *name);
// Of a pair whose files have such a step. `seconds` is for a run of the pass.
sp_target_step sp_find_lone_pass(const sp_judged *judged, double seconds);

#endif
