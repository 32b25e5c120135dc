#include "core/ir/cfg.h"

// Successors are visited last first, which keeps the order close to that of the source.
static void order_blocks(sp_arena *arena, const sp_func *func, sp_cfg *cfg) {
    uint32_t total = func->blocks.count, depth = 0;
    sp_block **stack = SP_NEW_ARRAY(arena, sp_block *, total);
    sp_block **end = SP_NEW_ARRAY(arena, sp_block *, total) + total;
    uint32_t *visited_succs = SP_NEW_ARRAY(arena, uint32_t, func->block_limit);
    cfg->order = end;
    stack[depth++] = func->blocks.at[0];
    cfg->rank[stack[0]->id] = 0;
    while (depth) {
        sp_block *block = stack[depth - 1];
        if (visited_succs[block->id] == block->succs.count) {
            *--cfg->order = stack[--depth];
            continue;
        }
        sp_block *succ = block->succs.at[block->succs.count - ++visited_succs[block->id]];
        if (cfg->rank[succ->id] == SP_UNREACHED) {
            cfg->rank[succ->id] = 0;
            stack[depth++] = succ;
        }
    }
    cfg->count = (uint32_t)(end - cfg->order);
    for (uint32_t i = 0; i < cfg->count; i++)
        cfg->rank[cfg->order[i]->id] = i;
}

static uint32_t common_dominator(const sp_cfg *cfg, uint32_t a, uint32_t b) {
    while (a != b) {
        if (a > b)
            a = cfg->idom[a];
        else
            b = cfg->idom[b];
    }
    return a;
}

// The iteration of Cooper, Harvey and Kennedy.
static void find_dominators(sp_cfg *cfg) {
    for (uint32_t i = 1; i < cfg->count; i++)
        cfg->idom[i] = SP_UNREACHED;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < cfg->count; i++) {
            uint32_t idom = SP_UNREACHED;
            for (uint32_t p = cfg->order[i]->preds.count; p--;) {
                uint32_t pred = cfg->rank[cfg->order[i]->preds.at[p]->id];
                if (pred == SP_UNREACHED)
                    continue;
                cfg->has_cycle |= pred >= i;
                if (cfg->idom[pred] != SP_UNREACHED)
                    idom = idom == SP_UNREACHED ? pred : common_dominator(cfg, idom, pred);
            }
            changed |= cfg->has_cycle && idom != cfg->idom[i];
            cfg->idom[i] = idom;
        }
    }
}

static void number_subtrees(sp_arena *arena, sp_cfg *cfg) {
    uint32_t *size = SP_NEW_ARRAY(arena, uint32_t, cfg->count);
    for (uint32_t i = cfg->count; i--;) {
        size[i]++;
        if (i)
            size[cfg->idom[i]] += size[i];
    }
    // Until a block's children are all placed, `leave` is where its next child goes.
    cfg->leave[0] = 1;
    for (uint32_t i = 1; i < cfg->count; i++) {
        cfg->enter[i] = cfg->leave[cfg->idom[i]];
        cfg->leave[cfg->idom[i]] += size[i];
        cfg->leave[i] = cfg->enter[i] + 1;
    }
}

sp_cfg sp_cfg_of(sp_arena *arena, const sp_func *func) {
    sp_cfg cfg = {.rank = SP_NEW_ARRAY(arena, uint32_t, func->block_limit)};
    for (uint32_t i = 0; i < func->block_limit; i++)
        cfg.rank[i] = SP_UNREACHED;
    order_blocks(arena, func, &cfg);
    cfg.idom = SP_NEW_ARRAY(arena, uint32_t, cfg.count);
    cfg.enter = SP_NEW_ARRAY(arena, uint32_t, cfg.count);
    cfg.leave = SP_NEW_ARRAY(arena, uint32_t, cfg.count);
    find_dominators(&cfg);
    number_subtrees(arena, &cfg);
    return cfg;
}
