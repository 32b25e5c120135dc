// What `llvm:memory` is in a campaign. It needs only libc.
#ifndef SP_BRIDGE_LLVM_TARGET_LINEUPS_H
#define SP_BRIDGE_LLVM_TARGET_LINEUPS_H

#include "bridge/lineup.h"

extern const sp_lineups sp_llvm_memory_lineups;

#endif
