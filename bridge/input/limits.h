// The limits on text that must hold before a parser sees it. docs/command.md states them.
#ifndef SP_BRIDGE_INPUT_LIMITS_H
#define SP_BRIDGE_INPUT_LIMITS_H

#include "core/base/error.h"

// For any language: the lines of one function. Both take terminated text, and one quick pass.
bool sp_check_function_sizes(const char *file, const char *text, sp_error *error);
// What would overflow the stack of LLVM's reader, or take it minutes or gigabytes.
bool sp_check_llvm_limits(const char *file, const char *text, sp_error *error);

#endif
