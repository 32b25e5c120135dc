#ifndef SP_BRIDGE_CLANG_BITCODE_H
#define SP_BRIDGE_CLANG_BITCODE_H

#include <stdbool.h>

// Whether this is a plain file of LLVM's bitcode, as `-flto` makes, or an archive with one in it.
bool sp_holds_bitcode(const char *path);

#endif
