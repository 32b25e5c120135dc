// Lets LLVM's library in this process run the passes of a user's plugins.
#ifndef SP_BRIDGE_LLVM_TARGET_HOST_H
#define SP_BRIDGE_LLVM_TARGET_HOST_H

#include "bridge/target.h"

// For the plugins that the spec's arguments load. NULL on an error, which any other argument is.
sp_llvm_host *sp_open_host(sp_arena *arena, const sp_target_spec *spec, sp_error *error);

#endif
