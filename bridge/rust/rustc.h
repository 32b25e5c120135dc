// Collects what the passes of rustc's own LLVM do in a compilation.
#ifndef SP_BRIDGE_RUST_RUSTC_H
#define SP_BRIDGE_RUST_RUSTC_H

#include "bridge/gaps.h"
#include "bridge/llvm/watch/runs.h"

// Free the arena of its runs, which holds all of it.
typedef struct sp_rustc {
    const char *program;
    sp_words arguments; // with those of each `@FILE` in its place
    sp_words sources, outputs;
    bool optimizes; // it generates code, at a level above 0
    bool defers_to_linker;
    // The rest is from sp_rustc_watch.
    const char *llvm_version;
    const char *missed; // why the pipelines were not all seen; or NULL
    double seconds;     // of processor time that it would have taken unwatched
    sp_pass_runs runs;
} sp_rustc;

// The program may be a wrapper, whose first argument is then rustc.
sp_rustc sp_rustc_read(const char *program, sp_words arguments);
// Compiles in silence, and keeps no output. `passes` is as bridge/llvm/watch/log.h says.
void sp_rustc_watch(sp_rustc *rustc, const char *passes);

// Once it has been watched. Fails where what was asked for has turned out to name nothing.
bool sp_rustc_find_gaps(sp_asked *asked, const sp_rustc *rustc, sp_error *error);

#endif
