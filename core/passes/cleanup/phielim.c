// phielim: replaces each phi with one distinct input by that input.
#include "core/passes/run.h"

enum { REMOVE };
const char *const sp_phielim_rule_names[] = {"remove-phis", NULL};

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
