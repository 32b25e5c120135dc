// Rewrites the text of older LLVM versions where LLVM 22's parser no longer takes it.
#ifndef SP_BRIDGE_LLVM_UPGRADE_H
#define SP_BRIDGE_LLVM_UPGRADE_H

#include "core/base/arena.h"

// Every line keeps its number. NULL where there is nothing to rewrite.
const char *sp_llvm_upgrade_text(sp_arena *arena, const char *text);

#endif
