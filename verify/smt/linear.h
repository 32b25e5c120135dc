// Bit-vectors as integers that wrap. Z3 decides sums and comparisons far sooner so than by their
// bits.
#ifndef SP_VERIFY_SMT_LINEAR_H
#define SP_VERIFY_SMT_LINEAR_H

#include "verify/smt/formula.h"

typedef struct sp_linear {
    sp_term formula; // it can hold if the given one can
    bool exact;      // and only then
} sp_linear;

// Restates the last term of the list in `t`. What is not linear becomes a variable.
sp_linear sp_linearize(sp_terms *t, const sp_formula *given);

#endif
