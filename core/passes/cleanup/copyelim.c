// copyelim: replaces each copy by its input.
#include "core/passes/run.h"

enum { REMOVE };
const char *const sp_copyelim_rule_names[] = {"remove-copies", NULL};

// Copies form a cycle only where they cannot be reached, so any value of the type will do.
static sp_value *stand_in(sp_func *func, const sp_value *copy) {
    sp_value *start = func->blocks.at[0]->first;
    if (copy->type->kind == SP_TYPE_MEMORY)
        return start;
    return sp_emit(sp_ahead_of(start->next), SP_OP_CONST, copy->type, 0, NULL);
}

void sp_run_copyelim(sp_run *run) {
    sp_func *func = run->func;
    // Each cycle adds one value at most.
    sp_value **replacements = SP_NEW_ARRAY(&run->arena, sp_value *, 2 * (size_t)func->value_limit);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(copy, block) {
            if (copy->op != SP_OP_COPY || copy->unmodelled)
                continue;
            sp_value *source = sp_replacement_of(replacements, copy->args[0]);
            replacements[copy->id] = source == copy ? stand_in(func, copy) : source;
        }
    }
    sp_replace_values(run, replacements, REMOVE);
}
