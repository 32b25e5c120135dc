// What a run of Clang has left unchecked.
#ifndef SP_BRIDGE_CLANG_GAPS_H
#define SP_BRIDGE_CLANG_GAPS_H

#include "bridge/clang/compile.h"
#include "bridge/gaps.h"

// After it has succeeded. Fails where what was asked for has turned out to name nothing.
bool sp_clang_find_gaps(sp_asked *asked, const sp_clang_arguments *arguments,
                        const sp_clang_result *result, sp_error *error);

#endif
