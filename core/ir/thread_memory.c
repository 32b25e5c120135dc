// Derives memory SSA from the order of the values, so that front ends need only emit in order.
#include "core/ir/cfg.h"
#include "core/ir/edit.h"

static void remove_memory_plumbing(sp_func *func) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->type->kind == SP_TYPE_MEMORY)
                sp_unlink(value);
        }
    }
}

static sp_value *start_of(sp_func *func) {
    sp_block *entry = func->blocks.at[0];
    if (entry->first && entry->first->op == SP_OP_START)
        return entry->first;
    return sp_emit((sp_place){entry, entry->first}, SP_OP_START, &sp_void_type, 0, NULL);
}

static sp_value *thread_block(sp_block *block, sp_value *state) {
    SP_EACH_VALUE(value, block) {
        value->mem = sp_has_trait(value, SP_TAKES_MEMORY) ? state : NULL;
        if (sp_makes_memory(value))
            state = value;
    }
    return state;
}

static sp_value *state_on_entry(sp_block *block, sp_value *start, sp_value *const *last) {
    if (!block->preds.count)
        return start;
    sp_value *shared = last[block->preds.at[0]->id];
    for (uint32_t i = 1; i < block->preds.count; i++)
        if (last[block->preds.at[i]->id] != shared)
            shared = NULL;
    return shared ? shared
                  : sp_emit((sp_place){block, block->first}, SP_OP_PHI, &sp_memory_type,
                            block->preds.count, NULL);
}

void sp_thread_memory(sp_func *func) {
    sp_arena scratch = {0};
    remove_memory_plumbing(func);
    sp_value *start = start_of(func);
    sp_value **last = SP_NEW_ARRAY(&scratch, sp_value *, func->block_limit);
    sp_cfg cfg = sp_cfg_of(&scratch, func);
    for (uint32_t i = 0; i < cfg.count; i++)
        last[cfg.order[i]->id] =
            thread_block(cfg.order[i], state_on_entry(cfg.order[i], start, last));
    SP_EACH_BLOCK(block, func) {
        if (!last[block->id])
            last[block->id] = thread_block(block, state_on_entry(block, start, last));
    }
    SP_EACH_BLOCK(block, func) {
        if (block->first && block->first->type->kind == SP_TYPE_MEMORY)
            for (uint32_t i = 0; i < block->preds.count; i++)
                block->first->args[i] = last[block->preds.at[i]->id];
    }
    sp_arena_free(&scratch);
}
