// Cuts one function, and what it refers to, out of a module's text. It works on the text as it was
// written, so an older LLVM that reads the module reads the excerpt too. It parses very little:
// read the excerpt to learn whether it is valid.
#ifndef SP_BRIDGE_LLVM_EXCERPT_H
#define SP_BRIDGE_LLVM_EXCERPT_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef struct sp_llvm_outline sp_llvm_outline;

// Finds what the module defines, once for any number of excerpts. The text is not copied.
sp_llvm_outline *sp_llvm_outline_of(sp_arena *arena, const char *text);

typedef struct sp_llvm_excerpt {
    char *text; // the caller frees it; NULL where no such function is defined
    // It leaves out nothing that a pass could learn from: no callee's body, and no use of something
    // internal.
    bool is_closed;
} sp_llvm_excerpt;

// The function is named `as` there. Other functions are only declared, unless `with_callees` and
// their bodies are not empty. It takes time in proportion to its size.
sp_llvm_excerpt sp_llvm_excerpt_of(const sp_llvm_outline *outline, const char *function,
                                   const char *as, bool with_callees);

#endif
