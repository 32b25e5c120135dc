// What must be known of a target to open LLVM's own pipelines, such as `default<O2>`.
#ifndef SP_BRIDGE_LLVM_TARGET_WATCH_H
#define SP_BRIDGE_LLVM_TARGET_WATCH_H

#include "bridge/target.h"

// Whether our plugin works in the linked LLVM, or in the target's `opt`.
bool sp_takes_plugin(const sp_target *target);
// The pipeline with all of its passes, as the target prints it. NULL where it does not.
const char *sp_spell_pipeline(sp_arena *arena, const sp_target *target, const char *passes);

#endif
