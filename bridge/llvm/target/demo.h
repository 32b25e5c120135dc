#ifndef SP_BRIDGE_LLVM_TARGET_DEMO_H
#define SP_BRIDGE_LLVM_TARGET_DEMO_H

#include "bridge/demo.h"

// For the rows of LLVM's library and of `opt` alike: both are shown with an `opt`.
void sp_opt_demonstrate(sp_demo *demo);

#endif
