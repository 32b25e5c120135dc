// A yield changes nothing that a program can see, and whether one is due is a free choice. A branch
// on that choice whose two ways do the same is no branch, and its blocks fold away.
#include "core/ir/compare.h"
#include "verify/derived/steps.h"

static bool only_jumps(const sp_block *block) {
    SP_EACH_VALUE(op, block)
        if (op->type->kind != SP_TYPE_MEMORY &&
            (op->op != SP_OP_JUMP || op->unmodelled || op->text))
            return false;
    return block->preds.count == 1 && block->succs.at[0] != block;
}

static bool are_alike(const sp_value *a, const sp_value *b) {
    bool is_literal = a->op >= SP_OP_CONST && a->op <= SP_OP_GLOBAL && !a->unmodelled;
    return a == b || (is_literal && sp_same_operation(a, b));
}

static bool ways_agree(const sp_block *test) {
    const sp_block *pause = test->succs.at[0], *head = test->succs.at[1];
    if (pause == head || !only_jumps(pause) || pause->succs.at[0] != head)
        return false;
    uint32_t paused = sp_edge_index(pause, 0), direct = sp_edge_index(test, 1);
    for (const sp_value *phi = head->first; phi->op == SP_OP_PHI; phi = phi->next)
        if (phi->type->kind != SP_TYPE_MEMORY && !are_alike(phi->args[paused], phi->args[direct]))
            return false;
    return true;
}

// Two edges between one pair of blocks would have to stay in order, so those are left.
static bool splice_out(sp_block *block) {
    sp_block *from = block->preds.at[0], *to = block->succs.at[0];
    uint32_t succ = 0;
    for (uint32_t i = 0; i < from->succs.count; i++) {
        if (from->succs.at[i] == to || from->last->op == SP_OP_CAUGHT)
            return false;
        succ = from->succs.at[i] == block ? i : succ;
    }
    to->preds.at[sp_edge_index(block, 0)] = from;
    from->succs.at[succ] = to;
    return true;
}

static void fold(sp_block *test, bool *gone) {
    sp_block *pause = test->succs.at[0];
    sp_value *branch = test->last;
    sp_remove_edge(pause, 0);
    sp_remove_edge(test, 0);
    gone[pause->id] = true;
    sp_unlink(branch->args[0]);
    branch->op = SP_OP_JUMP;
    branch->arg_count = 0;
    gone[test->id] = only_jumps(test) && splice_out(test);
}

static bool is_due(const sp_value *op) {
    return op->op == SP_OP_YIELD_DUE && !op->unmodelled;
}

void sp_restate_yields(sp_func *func) {
    if (!sp_derived_has(func, SP_OP_YIELD) && !sp_derived_has(func, SP_OP_YIELD_DUE))
        return;
    bool *gone = SP_NEW_ARRAY(&func->arena, bool, func->block_limit);
    const uint32_t *uses = sp_derived_uses(func);
    SP_EACH_OP(op, func)
        if (op->op == SP_OP_YIELD && !op->unmodelled)
            sp_unlink(op);
    SP_EACH_BLOCK(block, func) {
        const sp_value *last = block->last;
        if (last->op == SP_OP_BRANCH && !last->unmodelled && is_due(last->args[0]) &&
            uses[last->args[0]->id] == 1 && ways_agree(block))
            fold(block, gone);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < func->blocks.count; i++)
        if (!gone[func->blocks.at[i]->id])
            func->blocks.at[kept++] = func->blocks.at[i];
    func->blocks.count = kept;
    SP_EACH_OP(op, func) {
        if (!is_due(op))
            continue;
        // A register, unlike a constant, can be narrowed to the choice that a proof needs.
        sp_value *any = sp_emit(sp_ahead_of(op), SP_OP_UNDEF, op->type, 0, NULL);
        sp_become_copy(op, sp_emit(sp_ahead_of(op), SP_OP_COPY, op->type, 1, &any));
        op->op = SP_OP_FREEZE;
    }
}
