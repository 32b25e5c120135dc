// The provers know no op with the trait SP_DERIVED. This restates a pair that has some in terms of
// the other ops, so that a proof of the restated pair is one of the real pair. The interpreter
// runs the real ops, so every counterexample is of the real pair. docs/proofs.md has the argument.
#ifndef SP_VERIFY_DERIVED_DERIVED_H
#define SP_VERIFY_DERIVED_DERIVED_H

#include "core/ir/ir.h"
#include "verify/smt/solver.h"

typedef struct sp_restated {
    sp_func *before, *after; // NULL where there is an obstacle, or no need
    const char *obstacle;
    bool proved; // they differ in nothing else
    // Unknown calls stand for some ops. Only the paired prover, which keeps each call in its place
    // among all the other ops, may be given such a pair.
    bool has_stand_ins;
} sp_restated;

bool sp_has_derived_ops(const sp_func *func);
// `settings` has the deadline and cache setting for any questions to the solver.
sp_restated sp_restate(sp_solver *solver, const sp_query *settings, const sp_func *before,
                       const sp_func *after);
void sp_restated_free(sp_restated *restated);

#endif
