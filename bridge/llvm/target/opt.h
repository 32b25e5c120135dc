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
// Whether one of the user's arguments has this in it.
bool sp_opt_is_given(const sp_target_spec *spec, const char *setting);
// An old `opt` takes no data layout from the triple, and so its output would be read with another
// than it has used. This argument prevents that. NULL where none is needed.
const char *sp_opt_layout_flag(sp_arena *arena, const sp_target_spec *spec, uint32_t version,
                               const sp_program *input);

#endif
