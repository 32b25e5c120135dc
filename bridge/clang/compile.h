// Compiles as Clang would, and collects what some passes of its pipeline did on the way.
#ifndef SP_BRIDGE_CLANG_COMPILE_H
#define SP_BRIDGE_CLANG_COMPILE_H

#include "bridge/clang/arguments.h"
#include "core/base/error.h"

typedef struct sp_clang {
    const char *path; // NULL for Clang 22 on PATH
    bool is_cxx;
    const char *passes; // what to watch, as bridge/llvm/watch/log.h says
    bool may_narrow;    // to a few passes, where watching more would take far longer than the build
} sp_clang;

typedef struct sp_clang_result {
    int status;           // as from wait
    const char *program;  // that was run
    const char *version;  // of a Clang that was named, where it was asked; or NULL
    const char *missed;   // why some source was not watched to its end; or NULL
    const char *narrowed; // the passes that were watched, if that is less than was asked; or NULL
    double seconds;       // of processor time that it would have taken unwatched
    sp_pass_runs runs;    // its arena holds all of this
} sp_clang_result;

// Clang has our standard streams. Fails only where it cannot be started. Free the result's arena in
// any case.
bool sp_clang_compile(const sp_clang *clang, const sp_clang_arguments *arguments,
                      sp_clang_result *result, sp_error *error);

#endif
