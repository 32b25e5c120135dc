// Asks the solver for inputs that runs are unlikely to hit, such as the one number that takes a
// branch. Its encoding is rough, so a model is only a hint for the interpreter, and the lack of one
// means nothing. docs/counterexamples.md says what is encoded.
#ifndef SP_VERIFY_MODELS_MODELS_H
#define SP_VERIFY_MODELS_MODELS_H

#include "verify/concrete/concrete.h"
#include "verify/smt/solver.h"

typedef struct sp_model_options {
    double deadline;  // of sp_cpu_now
    sp_harms ignored; // counterexamples with these are passed over
} sp_model_options;

// The worst counterexample that a model leads to, which the caller frees; or NULL. The functions
// must be valid and comparable.
sp_counterexample *sp_refute_by_model(sp_solver *solver, sp_runner *runner, const sp_func *src,
                                      const sp_func *tgt, const sp_model_options *options);

#endif
