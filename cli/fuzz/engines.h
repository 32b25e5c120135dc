// Finds the builds of the fuzz targets that libFuzzer and AFL++ run.
#ifndef SP_CLI_FUZZ_ENGINES_H
#define SP_CLI_FUZZ_ENGINES_H

#include "fuzz/campaign/engine.h"

// The folder with the engine's build of a fuzz target. In a source tree it is made or brought up
// to date. NULL on an error.
const char *sp_engine_binaries(sp_arena *arena, sp_engine_kind kind, const char *fuzz_target,
                               sp_error *error);

#endif
