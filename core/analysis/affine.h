// Integers and addresses as sums that are linear in the numbers of the loops' turns. A coefficient
// may be a product of symbols, values that the function computes at most once. Sums wrap.
#ifndef SP_CORE_ANALYSIS_AFFINE_H
#define SP_CORE_ANALYSIS_AFFINE_H

#include "core/analysis/loops.h"

enum { SP_MOST_SYMBOLS = 3, SP_MOST_MONOMIALS = 8 };

typedef enum sp_extension { SP_AS_IT_IS, SP_SIGN_EXTENDED, SP_ZERO_EXTENDED } sp_extension;

typedef struct sp_symbol {
    const sp_value *value;
    sp_extension extension;
} sp_symbol;

typedef struct sp_monomial {
    uint64_t factor;
    const sp_loop *loop; // times the turns that it has finished; may be NULL
    uint32_t symbol_count;
    sp_symbol symbols[SP_MOST_SYMBOLS]; // by rising id
} sp_monomial;

typedef struct sp_affine {
    uint32_t count;
    sp_monomial terms[SP_MOST_MONOMIALS];
} sp_affine;

// These return false where the result has no such form, or too many parts.
bool sp_affine_add(sp_affine *sum, sp_monomial term);
// Of an integer, as the block `at` sees it, and modulo its width.
bool sp_affine_of(const sp_loops *loops, const sp_block *at, const sp_value *value, sp_affine *sum);
// The base is set in any case, and has the pointer's object.
bool sp_affine_address(const sp_loops *loops, const sp_block *at, const sp_value *pointer,
                       const sp_value **base, sp_affine *offset);
// Takes the divisor's symbols out of the term, if it has them all.
bool sp_remove_symbols(sp_monomial *term, const sp_monomial *divisor);

// It has one value throughout a run.
bool sp_is_fixed(const sp_loops *loops, const sp_value *value);

#endif
