// Proves that lifted machine code refines a function with the same branches and merge points.
#ifndef SP_VERIFY_MACHINE_LOCKSTEP_H
#define SP_VERIFY_MACHINE_LOCKSTEP_H

#include "core/ir/ir.h"
#include "core/machine/machine.h"
#include "verify/smt/solver.h"

typedef struct sp_lockstep_job {
    const sp_func *before, *after; // the latter is lifted
    // Where `before` is not lifted but the input of `lower`, the machine code of `after`.
    const sp_mach_func *lowered;
    sp_solver *solver; // with NULL, only equal terms agree
    double deadline;
} sp_lockstep_job;

typedef struct sp_lockstep_result {
    const char *doubt; // the first thing that it could not show, or NULL for a proof
    uint32_t line;     // in after
    bool solver_may_help;
} sp_lockstep_result;

sp_lockstep_result sp_prove_in_lockstep(const sp_lockstep_job *job);

#endif
