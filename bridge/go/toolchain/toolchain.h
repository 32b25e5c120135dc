// The `go` on PATH, and a copy of its compiler with the exporter in it, which is built once.
#ifndef SP_BRIDGE_GO_TOOLCHAIN_TOOLCHAIN_H
#define SP_BRIDGE_GO_TOOLCHAIN_TOOLCHAIN_H

#include <stdio.h>

#include "bridge/system/disk.h"

typedef struct sp_go_toolchain {
    sp_arena arena;
    const char *program;        // its `go`
    const char *root, *version; // such as "go1.26.3"
    const char *os, *arch;      // that it compiles for
    const char *host_os, *host_arch;
    const char *folder;   // of this toolchain in our cache
    const char *compiler; // in that folder
    const char *watched;  // as sp_go_watched_passes gives it
} sp_go_toolchain;

typedef struct sp_go_setup {
    // As for `go build -overlay`; with NULL, that of GOFLAGS. The files that it replaces under
    // GOROOT/src/cmd go into the compiler.
    const char *overlay;
    uint32_t jobs;
    FILE *progress;
    const char *passes;  // as for sp_go_watched_passes
    const char *program; // another `go` than the one on PATH; may be NULL
} sp_go_setup;

// Close it whatever the result.
bool sp_go_open(sp_go_toolchain *go, const sp_go_setup *setup, sp_error *error);
void sp_go_close(sp_go_toolchain *go);

#endif
