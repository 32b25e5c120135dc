// Where a call's exception can go.
#include <string.h>

#include "core/ir/ir.h"

// Clauses are spelt as in LLVM. A landing without any takes every exception.
static bool takes_all(const char *clauses) {
    return !clauses || !strncmp(clauses, "cleanup", strlen("cleanup")) ||
           strstr(clauses, "catch ptr null") || strstr(clauses, "filter [0 x ");
}

bool sp_may_unwind_out(const sp_value *call) {
    if (sp_call_effects(call)->flags & SP_FN_NOUNWIND)
        return false;
    if (call->next->op != SP_OP_CAUGHT)
        return true;
    const sp_value *landing = call->block->succs.at[1]->first;
    while (landing && landing->op != SP_OP_LANDING)
        landing = landing->next;
    return landing && !takes_all(landing->text);
}
