// Compiles as GCC would, and collects what the watched passes did on the way.
#ifndef SP_BRIDGE_GCC_TARGET_BUILD_H
#define SP_BRIDGE_GCC_TARGET_BUILD_H

#include "bridge/compiler.h"
#include "bridge/gcc/target/toolchain.h"

typedef struct sp_gcc_build {
    sp_gcc gcc;        // with no plugin, nothing is watched
    int status;        // as from wait
    double seconds;    // of processor time that it would have taken unwatched
    sp_compiled made;  // its arena holds all of this
    sp_pass_runs seen; // the names and counts; the runs themselves are units
} sp_gcc_build;

// `named` may be NULL. For C++, a GCC's own g++ is beside it.
const char *sp_gcc_driver(sp_arena *arena, const char *named, bool is_cxx);
// GCC has our standard streams. Fails only where it cannot be started.
bool sp_gcc_run_build(sp_gcc_build *build, sp_words arguments, sp_error *error);

#endif
