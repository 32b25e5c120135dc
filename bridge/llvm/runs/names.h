// The names of LLVM's passes that a build is given.
#ifndef SP_BRIDGE_LLVM_RUNS_NAMES_H
#define SP_BRIDGE_LLVM_RUNS_NAMES_H

#include "bridge/gaps.h"

// Before the compiler runs: fails on a name that is no pass. `passes` may be NULL.
bool sp_are_known_passes(sp_arena *arena, const char *passes, sp_error *error);
// After it has run: adds a gap for each that did not. Fails where one is no pass after all.
bool sp_find_idle_passes(sp_asked *asked, const sp_pass_runs *runs, const char *compiler,
                         bool loads_plugin, sp_error *error);

#endif
