// Mutations of the control flow graph.
#include "fuzz/mutate/mutator.h"

static bool is_two_way(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_BRANCH && value->block->succs.at[0] != value->block->succs.at[1];
}

static sp_value *swap_arms(sp_mutator *m) {
    sp_value *branch = sp_mut_pick(m, is_two_way);
    if (branch) {
        sp_block **arms = branch->block->succs.at, *first = arms[0];
        arms[0] = arms[1];
        arms[1] = first;
    }
    return branch;
}

bool sp_mutate_swap_arms(sp_mutator *m) {
    return swap_arms(m) != NULL;
}

bool sp_mutate_invert_branch(sp_mutator *m) {
    sp_value *branch = swap_arms(m);
    if (branch)
        branch->args[0] = sp_gen_with_number(&m->g, SP_OP_XOR, branch->args[0], 1);
    return branch != NULL;
}

// The edge stays, so that every block keeps its predecessors.
bool sp_mutate_fix_branch(sp_mutator *m) {
    sp_value *branch = sp_mut_pick(m, is_two_way);
    if (!branch || branch->args[0]->op == SP_OP_CONST)
        return false;
    branch->args[0] = sp_gen_number(&m->g, branch->args[0]->type, sp_gen_below(&m->g, 2));
    return true;
}

static bool is_mixed_phi(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_PHI && value->arg_count > 1 && value->args[0] != value->args[1];
}

// One input becomes another that is there on its edge too.
bool sp_mutate_change_phi(sp_mutator *m) {
    sp_value *phi = sp_mut_pick(m, is_mixed_phi);
    if (!phi)
        return false;
    uint32_t changed = sp_gen_below(&m->g, 2);
    const sp_block *from = phi->block->preds.at[changed];
    sp_value *other = phi->args[!changed];
    if (m->cfg.rank[from->id] == SP_UNREACHED ||
        m->cfg.rank[phi->block->preds.at[!changed]->id] == SP_UNREACHED ||
        !sp_mut_is_available(m, other, from->last))
        return false;
    phi->args[changed] = other;
    return true;
}

bool sp_mutate_split_block(sp_mutator *m) {
    sp_value *anchor = SP_ALLOWS(m, BRANCHES) ? sp_mut_pick(m, sp_mut_can_be_preceded) : NULL;
    if (!anchor)
        return false;
    sp_block *head = anchor->block;
    sp_add_edge(head, sp_split_ahead_of(anchor));
    sp_emit((sp_place){head, NULL}, SP_OP_JUMP, &sp_void_type, 0, NULL);
    return true;
}
