// The paired prover: for two functions with one control flow graph, it asks only about their
// difference, and needs no bound on loops. It never refutes. docs/proofs.md gives its argument.
#ifndef SP_VERIFY_PAIRED_PAIRED_H
#define SP_VERIFY_PAIRED_PAIRED_H

#include "core/ir/ir.h"
#include "verify/smt/solver.h"

typedef struct sp_paired_options {
    double deadline; // of sp_cpu_now
    bool no_cache;
    bool thorough; // ask the solver about every two accesses to one object: slower, and proves more
    sp_loosenesses granted;
} sp_paired_options;

typedef struct sp_paired_result {
    bool proved;
    // The pair does what no run can show to be wrong, but no pass may do. Nothing may prove it.
    bool doubtful;
    bool may_try_harder; // `thorough` could help
    char reason[256];    // the first obligation that was not shown
} sp_paired_result;

// Globals of one name must be the same global.
sp_paired_result sp_paired_prove(sp_solver *solver, const sp_func *before, const sp_func *after,
                                 const sp_paired_options *options);

// Whether the function both writes memory and promises that some never changes. Only this prover
// shows that the promise is kept.
bool sp_may_break_invariance(const sp_func *func);

#endif
