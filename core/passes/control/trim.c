// trim: removes the blocks that only jump, by leading their predecessors straight to the successor.
// The successor's phis then take the inputs of the removed block's phis. Where the removed block
// dominated its successor, its phis may have other uses, so they move there.
#include "core/passes/control/edges.h"

enum { REMOVE_EMPTY, MERGE_PHIS };
const char *const sp_trim_rule_names[] = {"remove-empty", "merge-phis", NULL};

// Each edge that is added copies the successor's phis.
enum { MOST_EDGES = 256 };

static bool only_jumps(const sp_block *block) {
    SP_EACH_VALUE(value, block) {
        bool idle = value->op == SP_OP_PHI || value->op == SP_OP_JUMP || sp_is_literal(value) ||
                    sp_is_memory_state(value);
        if (!idle || value->unmodelled || value->text)
            return false;
    }
    return block->succs.at[0] != block;
}

// Two edges between one pair of blocks stay out of phis, which most compilers cannot express.
static bool can_lead_past(const sp_block *block) {
    const sp_block *next = block->succs.at[0];
    bool has_phis = sp_has_value_phi(block) || sp_has_value_phi(next);
    if (block->preds.count > 1 && block->preds.count + next->preds.count > MOST_EDGES)
        return false;
    for (uint32_t i = 0; i < block->preds.count; i++)
        if (sp_is_unwinding_edge(block, i) || (has_phis && sp_also_leads_to(block, i, next)))
            return false;
    return true;
}

// Its other edges come from inside a loop, where the value stays as it is.
static void carry_into(sp_block *next, sp_value *phi, sp_value **replacements) {
    sp_value *carried =
        sp_emit((sp_place){next, next->first}, SP_OP_PHI, phi->type, next->preds.count, NULL);
    for (uint32_t i = 0; i < next->preds.count; i++)
        carried->args[i] = next->preds.at[i] == phi->block ? phi : carried;
    carried->name = phi->name;
    carried->position = phi->position;
    replacements[phi->id] = carried;
}

static void remove_block(sp_run *run, sp_block *block) {
    sp_hoist_literals(block);
    while (block->preds.count)
        sp_bypass(block, 0, 0, NULL);
    sp_abandon(run, block);
}

static void remove_empty_blocks(sp_run *run) {
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    for (uint32_t rank = cfg.count; rank-- > 1;) {
        sp_block *block = cfg.order[rank];
        if (only_jumps(block) && !sp_has_value_phi(block) && can_lead_past(block))
            remove_block(run, block);
    }
    sp_rewrote_graph(run, REMOVE_EMPTY);
}

// Blocks go from last to first, and one dominates only later ones, so a phi is carried once.
static void merge_phis(sp_run *run) {
    sp_func *func = run->func;
    sp_cfg cfg = sp_cfg_of(&run->arena, func);
    sp_value **replacements = SP_NEW_ARRAY(&run->arena, sp_value *, 2 * (size_t)func->value_limit);
    for (uint32_t rank = cfg.count; rank-- > 1;) {
        sp_block *block = cfg.order[rank];
        if (!only_jumps(block) || !can_lead_past(block))
            continue;
        sp_block *next = block->succs.at[0];
        bool dominates = sp_dominates(&cfg, block, next);
        SP_EACH_PHI(phi, block)
            if (dominates && !sp_is_memory_state(phi))
                carry_into(next, phi, replacements);
        remove_block(run, block);
    }
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(user, block)
            for (uint32_t i = 0; i < user->arg_count; i++)
                user->args[i] = sp_replacement_of(replacements, user->args[i]);
    sp_rewrote_graph(run, MERGE_PHIS);
}

void sp_run_trim(sp_run *run) {
    remove_empty_blocks(run);
    if (!run->stopped)
        merge_phis(run);
}
