// Runs the compiler as a build tool would: in our process group, and with no time limit.
#ifndef SP_BRIDGE_CLANG_PROCESS_H
#define SP_BRIDGE_CLANG_PROCESS_H

#include <stdio.h>

#include "core/base/error.h"

typedef struct sp_clang_process {
    const char *const *argv; // looked up on PATH
    const char *const *envp;
    FILE *streams[3]; // its standard input, output and error; NULL for our own
} sp_clang_process;

// Gives its wait status. A signal that would end this process goes to the compiler first, and takes
// effect once that has cleaned up and gone. Fails where it cannot be started.
bool sp_clang_run(const sp_clang_process *process, int *status, sp_error *error);

#endif
