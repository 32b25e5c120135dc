// Runs the compiler as a build tool would: in our process group, and with no time limit.
#ifndef SP_BRIDGE_SYSTEM_FOREGROUND_H
#define SP_BRIDGE_SYSTEM_FOREGROUND_H

#include <stdio.h>

#include "core/base/arena.h"
#include "core/base/error.h"

typedef struct sp_foreground {
    const char *const *argv; // looked up on PATH
    const char *const *envp;
    FILE *streams[3]; // its standard input, output and error; NULL for our own
} sp_foreground;

// Gives its wait status. A signal that would end this process goes to the compiler first, and takes
// effect once that has cleaned up and gone. Fails where it cannot be started.
bool sp_foreground_run(const sp_foreground *process, int *status, sp_error *error);

// Our environment, for a compiler that may be ccache under its name. An object from that cache
// would leave no log.
const char *const *sp_without_ccache(sp_arena *arena);

#endif
