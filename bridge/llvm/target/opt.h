// The user's own build of LLVM's `opt`.
#ifndef SP_BRIDGE_LLVM_TARGET_OPT_H
#define SP_BRIDGE_LLVM_TARGET_OPT_H

#include "bridge/system/child.h"
#include "bridge/target.h"

// Of any of LLVM's programs. NULL where it tells none, or one whose major version is too old.
const char *sp_llvm_version_of(sp_arena *arena, const char *program, uint32_t oldest,
                               sp_error *error);
// Fills in the target's versions, and tries its passes on an empty module.
bool sp_opt_probe(sp_target *target, sp_error *error);
// The child's input is text or bitcode. `more` follows the user's own arguments.
sp_child_result sp_opt_run(const sp_target *target, const char *passes, sp_words more,
                           sp_child child);
// The `-passes=` that runs them as this target does.
const char *sp_opt_passes_flag(sp_arena *arena, const sp_target *target, const char *passes);

// A module to try a pipeline on. Some passes refuse to run for no machine.
#define SP_PROBE_MODULE "target triple = \"x86_64-unknown-linux-gnu\"\n"

#endif
