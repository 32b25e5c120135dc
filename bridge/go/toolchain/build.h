// Runs the user's `go build`, `install`, `run` or `test` with the exporter in place of the
// compiler.
#ifndef SP_BRIDGE_GO_TOOLCHAIN_BUILD_H
#define SP_BRIDGE_GO_TOOLCHAIN_BUILD_H

#include "bridge/go/dump.h"
#include "bridge/go/toolchain/toolchain.h"

typedef struct sp_go_build {
    const char *verb;
    const char *const *args; // those after it
    uint32_t arg_count;
    bool keeps_off_stdout; // what Go prints there goes to standard error
} sp_go_build;

// The value of one of the build's flags, such as "overlay": "" where it ends the line, else NULL.
const char *sp_go_build_flag(const sp_go_build *build, const char *name);

typedef struct sp_go_built {
    sp_go_index pairs; // of every package in the build, whether it was compiled now or earlier
    uint32_t packages;
    bool failed; // the program or a test did, once it was built
} sp_go_built;

// Fails where the build does, or where a package's pairs cannot be had.
bool sp_go_run_build(sp_go_toolchain *go, const sp_go_build *build, sp_go_built *result,
                     sp_error *error);

#endif
