#include "core/ir/edit.h"

typedef struct cloner {
    sp_func *clone;
    sp_value **values; // by id
    sp_block **blocks;
} cloner;

static sp_value *clone_value(cloner *c, const sp_value *value) {
    sp_value *copy = sp_memdup(&c->clone->arena, value, sizeof *value);
    copy->args = sp_memdup(&c->clone->arena, value->args, value->arg_count * sizeof(sp_value *));
    return c->values[value->id] = copy;
}

static void relink(cloner *c, const sp_block *original) {
    sp_arena *arena = &c->clone->arena;
    sp_block *block = c->blocks[original->id];
    for (uint32_t i = 0; i < original->preds.count; i++)
        SP_PUSH(arena, block->preds, c->blocks[original->preds.at[i]->id]);
    for (uint32_t i = 0; i < original->succs.count; i++)
        SP_PUSH(arena, block->succs, c->blocks[original->succs.at[i]->id]);
    SP_EACH_VALUE(value, block) {
        for (uint32_t i = 0; i < value->arg_count; i++)
            value->args[i] = c->values[value->args[i]->id];
        if (value->mem)
            value->mem = c->values[value->mem->id];
    }
}

sp_func *sp_func_clone(const sp_func *func) {
    sp_arena arena = {0}, scratch = {0};
    sp_func *clone = sp_memdup(&arena, func, sizeof *func);
    clone->arena = arena;
    clone->params.at = NULL;
    clone->blocks.at = NULL;
    clone->params.count = clone->params.capacity = clone->blocks.count = clone->blocks.capacity = 0;
    cloner c = {clone, SP_NEW_ARRAY(&scratch, sp_value *, func->value_limit),
                SP_NEW_ARRAY(&scratch, sp_block *, func->block_limit)};
    for (uint32_t i = 0; i < func->params.count; i++)
        SP_PUSH(&clone->arena, clone->params, clone_value(&c, func->params.at[i]));
    SP_EACH_BLOCK(original, func) {
        sp_block *block = c.blocks[original->id] = SP_NEW(&clone->arena, sp_block);
        *block = (sp_block){.id = original->id, .name = original->name, .func = clone};
        SP_PUSH(&clone->arena, clone->blocks, block);
        SP_EACH_VALUE(value, original)
            sp_insert((sp_place){block, NULL}, clone_value(&c, value));
    }
    SP_EACH_BLOCK(original, func)
        relink(&c, original);
    sp_arena_free(&scratch);
    return clone;
}

void sp_func_free(sp_func *func) {
    if (!func)
        return;
    sp_arena arena = func->arena;
    sp_arena_free(&arena);
}

void sp_func_replace(sp_func *func, sp_func *clone) {
    sp_arena_free(&func->arena);
    *func = *clone;
    SP_EACH_BLOCK(block, func)
        block->func = func;
}
