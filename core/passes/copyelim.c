// copyelim and phielim: replace each copy, and each phi with one distinct input, by that input.
#include "core/passes/run.h"

enum { REMOVE };
const char *const sp_copyelim_rule_names[] = {"remove-copies", NULL};
const char *const sp_phielim_rule_names[] = {"remove-phis", NULL};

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

// NULL where the phi has several, or none but itself.
static sp_value *only_input(sp_value **replacements, const sp_value *phi) {
    sp_value *only = NULL;
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        sp_value *input = sp_replacement_of(replacements, phi->args[i]);
        if (input != phi && only && input != only)
            return NULL;
        only = input == phi ? only : input;
    }
    return only;
}

// Blocks are in order, so a further round is needed only for each level of nested loops.
void sp_run_phielim(sp_run *run) {
    sp_value **replacements = SP_NEW_ARRAY(&run->arena, sp_value *, run->func->value_limit);
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < cfg.count; i++) {
            for (sp_value *phi = cfg.order[i]->first; phi->op == SP_OP_PHI; phi = phi->next) {
                if (replacements[phi->id] || phi->unmodelled)
                    continue;
                replacements[phi->id] = only_input(replacements, phi);
                changed |= replacements[phi->id] != NULL;
            }
        }
    }
    sp_replace_values(run, replacements, REMOVE);
}
