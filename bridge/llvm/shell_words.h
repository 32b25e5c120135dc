// Splits text into words as a shell would, for Clang's response files and the `RUN` lines of lit
// tests. Nothing is expanded.
#ifndef SP_BRIDGE_LLVM_SHELL_WORDS_H
#define SP_BRIDGE_LLVM_SHELL_WORDS_H

#include "core/base/arena.h"

// The word at `*text`, less its quotes and backslashes, or NULL at the end. Outside quotes, each
// character of `operators` is a word of its own.
char *sp_next_shell_word(sp_arena *arena, const char **text, const char *operators);

#endif
