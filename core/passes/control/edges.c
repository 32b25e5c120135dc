// An edge is a place in one block's successors and another's predecessors, and an operand of each
// of that block's phis. All three change together here.
#include "core/passes/control/edges.h"

#include <string.h>

bool sp_has_value_phi(const sp_block *block) {
    SP_EACH_PHI(phi, block)
        if (!sp_is_memory_state(phi))
            return true;
    return false;
}

// The inverse of sp_edge_index.
static uint32_t succ_index(const sp_block *block, uint32_t pred) {
    const sp_block *from = block->preds.at[pred];
    uint32_t succ = 0;
    while (from->succs.at[succ] != block || sp_edge_index(from, succ) != pred)
        succ++;
    return succ;
}

bool sp_is_unwinding_edge(const sp_block *block, uint32_t pred) {
    return block->preds.at[pred]->last->op == SP_OP_CAUGHT && succ_index(block, pred) == 1;
}

bool sp_also_leads_to(const sp_block *block, uint32_t pred, const sp_block *target) {
    const sp_block *from = block->preds.at[pred];
    for (uint32_t i = 0; i < from->succs.count; i++)
        if (from->succs.at[i] == target)
            return true;
    return false;
}

void sp_add_pred_like(sp_block *to, sp_block *from, uint32_t like) {
    sp_arena *arena = &to->func->arena;
    SP_PUSH(arena, to->preds, from);
    SP_EACH_PHI(phi, to) {
        sp_value **args = SP_NEW_ARRAY(arena, sp_value *, to->preds.count);
        memcpy((void *)args, (const void *)phi->args, phi->arg_count * sizeof *args);
        args[phi->arg_count++] = args[like];
        phi->args = args;
    }
}

static void drop_pred(sp_block *block, uint32_t pred, uint32_t *uses) {
    uint32_t later = --block->preds.count - pred;
    memmove((void *)&block->preds.at[pred], (const void *)&block->preds.at[pred + 1],
            later * sizeof(sp_block *));
    SP_EACH_PHI(phi, block) {
        if (uses)
            uses[phi->args[pred]->id]--;
        memmove((void *)&phi->args[pred], (const void *)&phi->args[pred + 1],
                later * sizeof(sp_value *));
        phi->arg_count--;
    }
}

// Where the block's last edge in skips its only edge out, the one takes the other's place.
void sp_bypass(sp_block *block, uint32_t pred, uint32_t succ, uint32_t *uses) {
    sp_block *from = block->preds.at[pred], *to = block->succs.at[succ];
    uint32_t place = sp_edge_index(block, succ);
    bool replaces =
        block->preds.count == 1 && block->succs.count == 1 && !sp_also_leads_to(block, pred, to);
    from->succs.at[succ_index(block, pred)] = to;
    if (replaces) {
        to->preds.at[place] = from;
        block->succs.count = 0;
    } else {
        sp_add_pred_like(to, from, place);
        place = to->preds.count - 1;
    }
    SP_EACH_PHI(phi, to) {
        sp_value *input = phi->args[place];
        if (uses && replaces)
            uses[input->id]--;
        if (input->op == SP_OP_PHI && input->block == block)
            phi->args[place] = input->args[pred];
        if (uses)
            uses[phi->args[place]->id]++;
    }
    drop_pred(block, pred, uses);
}

void sp_hoist_literals(sp_block *block) {
    sp_value *start = block->func->blocks.at[0]->first;
    SP_EACH_VALUE(value, block) {
        if (!sp_is_literal(value))
            continue;
        sp_unlink(value);
        sp_insert(sp_ahead_of(start->next), value);
    }
}

void sp_abandon(sp_run *run, sp_block *block) {
    while (block->succs.count)
        sp_remove_edge(block, block->succs.count - 1);
    SP_EACH_VALUE_BACKWARDS(value, block) {
        sp_touch(run, value);
        sp_unlink(value);
    }
}

// Only code that cannot be reached can still use a value that is gone, so any other will do.
static void mend_uses(sp_func *func) {
    sp_value *start = func->blocks.at[0]->first;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(user, block) {
            for (uint32_t i = 0; i < user->arg_count && !sp_is_memory_state(user); i++) {
                const sp_value *used = user->args[i];
                if (!used->block && used->op != SP_OP_PARAM)
                    user->args[i] =
                        sp_emit(sp_ahead_of(start->next), SP_OP_CONST, used->type, 0, NULL);
            }
        }
    }
}

void sp_rewrote_graph(sp_run *run, uint32_t rule) {
    sp_func *func = run->func;
    uint32_t kept = 0;
    if (!run->touched.count)
        return;
    for (uint32_t i = 0; i < func->blocks.count; i++)
        if (func->blocks.at[i]->first)
            func->blocks.at[kept++] = func->blocks.at[i];
    func->blocks.count = kept;
    mend_uses(func);
    sp_rewrote_order(run, rule);
}
