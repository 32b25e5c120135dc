// Tells GCC's faults apart, by the statement that the counterexample blames.
#ifndef SP_BRIDGE_GCC_TARGET_CAUSE_H
#define SP_BRIDGE_GCC_TARGET_CAUSE_H

#include "bridge/gcc/dump.h"
#include "verify/concrete/counterexample.h"

// A few words, such as "wrong bytes from a bit-field".
const char *sp_gcc_cause(sp_arena *arena, const sp_gcc_node *pair, const sp_counterexample *found);
// The same of a crash, from what the compiler printed.
const char *sp_gcc_crash_cause(sp_arena *arena, const char *errors);

#endif
