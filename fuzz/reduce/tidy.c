// Clears up after a step: unreachable blocks, chains of jumps, unused values and parameters.
#include "core/ir/cfg.h"
#include "fuzz/reduce/steps.h"

void sp_replace_uses(sp_func *func, const sp_value *old, sp_value *replacement) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(user, block)
            for (uint32_t i = 0; i < user->arg_count; i++)
                if (user->args[i] == old)
                    user->args[i] = replacement;
}

static void drop_empty_blocks(sp_func *func) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < func->blocks.count; i++)
        if (func->blocks.at[i]->first)
            func->blocks.at[kept++] = func->blocks.at[i];
    func->blocks.count = kept;
}

static void remove_unreachable(sp_arena *scratch, sp_func *func) {
    sp_cfg cfg = sp_cfg_of(scratch, func);
    SP_EACH_BLOCK(block, func)
        while (cfg.rank[block->id] == SP_UNREACHED && block->succs.count)
            sp_remove_edge(block, 0);
    SP_EACH_BLOCK(block, func)
        if (cfg.rank[block->id] == SP_UNREACHED)
            block->first = block->last = NULL;
    drop_empty_blocks(func);
}

static void absorb(sp_block *block, sp_block *next) {
    sp_unlink(block->last);
    SP_EACH_VALUE(value, next) {
        sp_unlink(value);
        if (value->op == SP_OP_PHI)
            sp_replace_uses(block->func, value, value->args[0]);
        else
            sp_insert((sp_place){block, NULL}, value);
    }
    block->succs = next->succs;
    for (uint32_t s = 0; s < block->succs.count; s++) {
        sp_block *succ = block->succs.at[s];
        for (uint32_t p = 0; p < succ->preds.count; p++)
            if (succ->preds.at[p] == next)
                succ->preds.at[p] = block;
    }
}

static void join_blocks(sp_func *func) {
    SP_EACH_BLOCK(block, func)
        while (block->last && block->last->op == SP_OP_JUMP && block->succs.at[0]->preds.count == 1)
            absorb(block, block->succs.at[0]);
    drop_empty_blocks(func);
}

static bool is_root(const sp_value *value, bool keep_unused) {
    return sp_has_trait(value, SP_TAKES_MEMORY | SP_KEPT | SP_ENDS_BLOCK) ||
           (keep_unused && value->arg_count && value->type->kind != SP_TYPE_MEMORY);
}

static const bool *find_used(sp_arena *scratch, const sp_func *func, bool keep_unused) {
    bool *used = SP_NEW_ARRAY(scratch, bool, func->value_limit);
    const sp_value **stack = SP_NEW_ARRAY(scratch, const sp_value *, func->value_limit);
    uint32_t depth = 0;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            used[value->id] = is_root(value, keep_unused);
            if (used[value->id])
                stack[depth++] = value;
        }
    }
    while (depth) {
        const sp_value *value = stack[--depth];
        for (uint32_t i = 0; i < value->arg_count; i++) {
            if (!used[value->args[i]->id])
                stack[depth++] = value->args[i];
            used[value->args[i]->id] = true;
        }
    }
    return used;
}

static void remove_unused(sp_arena *scratch, sp_func *func, bool keep_unused) {
    const bool *used = find_used(scratch, func, keep_unused);
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (!used[value->id])
                sp_unlink(value);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < func->params.count; i++) {
        sp_value *param = func->params.at[i];
        param->aux = kept;
        if (used[param->id])
            func->params.at[kept++] = param;
    }
    func->params.count = kept;
}

void sp_tidy(sp_func *func, uint32_t keep) {
    sp_arena scratch = {0};
    remove_unreachable(&scratch, func);
    if (!(keep & SP_KEEP_JUMPS))
        join_blocks(func);
    remove_unused(&scratch, func, keep & SP_KEEP_UNUSED);
    sp_thread_memory(func);
    sp_arena_free(&scratch);
}
