// A reduced input as others want it: with the command that shows its fault, or as a lit test.
#ifndef SP_BRIDGE_LLVM_TARGET_REPRODUCER_H
#define SP_BRIDGE_LLVM_TARGET_REPRODUCER_H

#include <jansson.h>

#include "bridge/target.h"

const char *sp_opt_command(sp_arena *arena, const sp_target *target, const char *file);
// `facts` are those of the fault. The caller frees the test. NULL on an error.
char *sp_lit_test(const sp_target *target, const json_t *facts, const char *input, sp_error *error);

#endif
