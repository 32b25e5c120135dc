// Turns the values that refute a claim into a program.
#ifndef SP_VERIFY_RULES_EXAMPLE_H
#define SP_VERIFY_RULES_EXAMPLE_H

#include "verify/rules/encode.h"
#include "verify/smt/solver.h"

// Leaves the solver with a model of the claim's failure whose values are as plain as they can be.
// Fails where it gives none in time.
bool sp_find_plain_model(sp_solver *solver, sp_encoder *encoder, const sp_claim *claim,
                         double deadline);
// A module whose valid function `src` has the claim's example in that model, or NULL.
sp_module *sp_example_of(sp_solver *solver, sp_encoder *encoder, const sp_claim *claim);

#endif
