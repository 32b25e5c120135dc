// The exact encoder: symbolic execution of both whole functions over symbolic memory, with loops
// unrolled. It finds counterexamples in small pairs of any shape, and proves nothing.
// docs/exact.md describes the encoding.
#ifndef SP_VERIFY_EXACT_EXACT_H
#define SP_VERIFY_EXACT_EXACT_H

#include "verify/check.h"
#include "verify/concrete/concrete.h"
#include "verify/smt/solver.h"

typedef struct sp_exact_options {
    double deadline; // of sp_cpu_now
    bool arrays;     // hold memory in the solver's arrays of bytes: the plain encoding
    bool no_cache;
    sp_loosenesses granted;
    // Counterexamples with these harms are passed over.
    sp_harms ignored;
} sp_exact_options;

typedef struct sp_exact_result {
    sp_verdict verdict; // never `proved`
    bool found_none; // the solver has ruled out each difference that is encoded, within the bound
    bool out_of_time;
    char reason[256];
    sp_counterexample *counterexample; // for `refuted`; the caller frees it
} sp_exact_result;

// The functions must be valid and comparable, and neither `unsupported`. Globals of one name must
// agree in size, constness and contents.
sp_exact_result sp_exact_check(sp_solver *solver, sp_runner *runner, const sp_func *before,
                               const sp_func *after, const sp_exact_options *options);

// Whether one small question to the solver shows that the function is undefined on every input.
bool sp_exact_always_undefined(sp_solver *solver, const sp_func *func,
                               const sp_exact_options *options);

#endif
