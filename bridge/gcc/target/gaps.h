// What a run of GCC has left unchecked.
#ifndef SP_BRIDGE_GCC_TARGET_GAPS_H
#define SP_BRIDGE_GCC_TARGET_GAPS_H

#include "bridge/clang/arguments.h"
#include "bridge/gaps.h"

// After it has succeeded. Fails where what was asked for has turned out to name nothing.
bool sp_gcc_find_gaps(sp_asked *asked, const sp_clang_arguments *arguments,
                      const sp_pass_runs *runs, sp_error *error);

#endif
