// Finds the library of a tool whose LLVM is newer than ours, so that its IR can be read.
#ifndef SP_BRIDGE_LLVM_TARGET_NEWER_H
#define SP_BRIDGE_LLVM_TARGET_NEWER_H

#include <stddef.h>

#include "core/base/error.h"

// Chooses the newest libLLVM that the programs load, if that is newer than storeproof's own. A
// program may be NULL. One that is a script, or has LLVM linked into it, shows none. Where
// it fails, our own library stays in use.
bool sp_llvm_follow(const char *const *programs, size_t count, sp_error *error);

#endif
