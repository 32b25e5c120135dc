// Which of the programs that findings name this user has run. A finding may come from anywhere, so
// the record of that lies outside it, in $XDG_STATE_HOME/storeproof or ~/.local/state/storeproof.
#ifndef SP_RESULTS_TRUST_H
#define SP_RESULTS_TRUST_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/arena.h"

typedef enum sp_runnable {
    SP_RUNNABLE_COMMAND,   // a whole `cmd:` or `cmd-ll:` target
    SP_RUNNABLE_OPT,       // its path
    SP_RUNNABLE_ARGUMENTS, // all of an opt's, which can load plugins and write files
    SP_RUNNABLE_SOURCE,    // of a program that is built and run
    SP_RUNNABLE_LIBRARY,   // the path of a libLLVM
} sp_runnable;

// Where the record cannot be written, the words are not trusted later, and no more.
void sp_trust(sp_runnable what, const char *const *words, uint32_t count);
bool sp_is_trusted(sp_runnable what, const char *const *words, uint32_t count);
// Whether one of the words, or a part of one, is the relative path of a file that exists.
bool sp_names_file_from_here(sp_arena *arena, const char *const *words, uint32_t count);

#endif
