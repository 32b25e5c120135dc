// A formula as a flat list, so that no walk over it needs a deep stack.
#ifndef SP_VERIFY_SMT_FORMULA_H
#define SP_VERIFY_SMT_FORMULA_H

#include "verify/smt/term.h"

// A zeroed one is empty. It can be cleared and used again at a cost that follows its length.
typedef struct sp_formula {
    sp_arena arena;
    SP_VEC(sp_term) terms;   // each after its operands
    SP_VEC(uint32_t) ids;    // of `terms`, which may be freed before the list is cleared
    SP_VEC(uint32_t) places; // by term id: the place in `terms`, plus one
    SP_VEC(sp_term) stack;
    SP_VEC(uint32_t) key;
} sp_formula;

void sp_formula_clear(sp_formula *formula);
// Appends the parts of the term that are not yet listed.
void sp_formula_add(sp_formula *formula, sp_term term);

static inline uint32_t sp_formula_place(const sp_formula *formula, sp_term term) {
    return formula->places.at[term->id] - 1;
}

// Fills `key` with words that are equal only for formulas that differ in nothing but names.
void sp_formula_make_key(sp_formula *formula);

#endif
