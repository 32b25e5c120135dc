// Text for commands that a user will paste.
#ifndef SP_BRIDGE_SYSTEM_SHELL_H
#define SP_BRIDGE_SYSTEM_SHELL_H

#include "core/base/arena.h"

// The text as one word of a shell, in quotes where it needs them.
const char *sp_shell_word(sp_arena *arena, const char *text);

#endif
