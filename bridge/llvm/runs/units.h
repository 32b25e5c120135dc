// The runs of passes that were seen in a real pipeline of LLVM, as units to check.
#ifndef SP_BRIDGE_LLVM_RUNS_UNITS_H
#define SP_BRIDGE_LLVM_RUNS_UNITS_H

#include "bridge/pairs/pairs.h"

// Each run is of a pass on one function, and must outlive the units. `target` has made them; with
// NULL a compiler has, in a build.
void sp_add_runs(sp_compiled *made, const sp_target *target, const sp_pass_run *runs,
                 uint32_t count);
// Reads the two sides of a run on a whole module into `files`, whose caller frees them, and gives
// it its step. Fails where they are not there, or cannot be read.
bool sp_read_module_run(sp_arena *arena, const sp_pass_run *run, sp_pair_files *files,
                        sp_error *error);

#endif
