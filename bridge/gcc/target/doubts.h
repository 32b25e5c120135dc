// What GCC may have ruled out, and no reading of the pair can say.
#ifndef SP_BRIDGE_GCC_TARGET_DOUBTS_H
#define SP_BRIDGE_GCC_TARGET_DOUBTS_H

#include "bridge/gcc/import.h"
#include "bridge/steps.h"
#include "verify/concrete/counterexample.h"

// Why the counterexample does not count, or NULL.
const char *sp_gcc_doubt(sp_arena *arena, const sp_gcc_import *import, const sp_step *step,
                         const sp_counterexample *found);

#endif
