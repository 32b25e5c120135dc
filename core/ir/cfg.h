// The order and the dominator tree of a function's reachable blocks.
#ifndef SP_CORE_IR_CFG_H
#define SP_CORE_IR_CFG_H

#include "core/ir/ir.h"

#define SP_UNREACHED UINT32_MAX

typedef struct sp_cfg {
    uint32_t count;
    sp_block **order; // reverse postorder: every cycle has an edge that does not go forwards in it
    uint32_t *rank;   // by block id: the place in `order`, or SP_UNREACHED
    uint32_t *idom;   // by rank: the rank of the immediate dominator; the entry's is itself
    uint32_t *enter, *leave; // by rank: the span of the block's subtree in the dominator tree
    bool has_cycle;
} sp_cfg;

sp_cfg sp_cfg_of(sp_arena *arena, const sp_func *func);

static inline bool sp_rank_dominates(const sp_cfg *cfg, uint32_t a, uint32_t b) {
    return cfg->enter[a] <= cfg->enter[b] && cfg->enter[b] < cfg->leave[a];
}

// A block dominates itself. Both must be reachable.
static inline bool sp_dominates(const sp_cfg *cfg, const sp_block *a, const sp_block *b) {
    return sp_rank_dominates(cfg, cfg->rank[a->id], cfg->rank[b->id]);
}

#endif
