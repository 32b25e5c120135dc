// Sums in a normal form, so that two ways to compute an address or a counter give one term.
#ifndef SP_VERIFY_SMT_SUMS_H
#define SP_VERIFY_SMT_SUMS_H

#include "verify/smt/term.h"

// `a * of_a + b * of_b`, with like summands gathered and any constant last. NULL where there are
// too many.
sp_term sp_t_combine(sp_terms *t, sp_term a, sp_u128 of_a, sp_term b, sp_u128 of_b);
// Takes from both sides of an equation what they have in common. False where there is too much.
bool sp_t_cancel(sp_terms *t, sp_term sides[2]);

// How many of the lowest bits are plainly zero.
uint32_t sp_t_low_zeros(sp_term a);

static inline bool sp_t_is_sum(sp_term a) {
    return a->kind == SP_T_ADD || a->kind == SP_T_SUB || a->kind == SP_T_MUL;
}

#endif
