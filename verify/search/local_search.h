// Most of what the search asks is false, and Z3 takes far longer to say so than it takes to find a
// model by repairing one value after another. To answer "satisfiable" never makes a proof.
#ifndef SP_VERIFY_SEARCH_LOCAL_SEARCH_H
#define SP_VERIFY_SEARCH_LOCAL_SEARCH_H

#include "verify/smt/formula.h"

// The last model, from which the next is sought. A zeroed one is empty.
typedef struct sp_local_search {
    sp_arena arena;
    sp_map leaves; // by a hash of the variable, or of the function and its arguments
    SP_VEC(struct node) nodes;
    uint64_t dice;
} sp_local_search;

// Whether a model of the formula's last term is found within a few hundred moves.
bool sp_s_satisfy(void *local_search, const sp_formula *formula);

#endif
