// A reduced input as others want it: with the command that shows its fault, or as a lit test.
#ifndef SP_CLI_FINDINGS_REPRODUCER_H
#define SP_CLI_FINDINGS_REPRODUCER_H

#include "cli/findings/reduction.h"

// Runs the pass at fault on the file, without storeproof where the target is an `opt`.
const char *sp_reproducer_command(sp_arena *arena, const sp_reduction *reduction, const char *file);
// The caller frees it. The target must be LLVM's. NULL on an error.
char *sp_lit_test(const sp_reduction *reduction, sp_error *error);

#endif
