// Words as signed integers. Solvers decide sums and comparisons of integers far faster than those
// of 64-bit vectors, and the wrapping is spelled out, so nothing is lost.
#ifndef SP_VERIFY_RULES_INTEGERS_H
#define SP_VERIFY_RULES_INTEGERS_H

#include "core/rules/expr.h"
#include "verify/smt/term.h"

sp_term sp_integer(sp_terms *t, sp_i128 value);
sp_term sp_integer_between(sp_terms *t, sp_term a, int64_t low, int64_t high);
sp_term sp_integer_choice(sp_terms *t, sp_term condition, sp_term then, sp_term otherwise);
// Any operation from SP_X_EQ on. NULL where it has no linear form, as for `a & b`.
sp_term sp_on_integers(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term b);
// The same operations on bit-vectors.
sp_term sp_on_bits(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term b);

#endif
