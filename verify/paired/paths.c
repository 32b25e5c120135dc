// Questions about all that can run between a position and one that it dominates.
#include "verify/paired/product.h"

static bool run_is_quiet(product *p, uint32_t from, uint32_t to, const span *piece,
                         disturbs_fn *disturbs, uint32_t detail) {
    for (uint32_t index = from; index < to; index++)
        if (!sp_pair_work(p) || disturbs(p, index, piece, detail))
            return false;
    return true;
}

bool sp_pair_undisturbed(product *p, uint32_t from, uint32_t to, span piece, disturbs_fn *disturbs,
                         uint32_t detail) {
    uint32_t top = p->steps.at[from].block, bottom = p->steps.at[to].block;
    if (top == bottom)
        return run_is_quiet(p, from, to, &piece, disturbs, detail);
    sp_arena scratch = {0};
    SP_VEC(uint32_t) between = {0};
    uint32_t visit = ++p->visit;
    for (uint32_t next = 0, rank = bottom;; rank = between.at[next++]) {
        const block *b = &p->a->blocks[rank];
        for (uint32_t i = 0; i < b->preds.count; i++) {
            uint32_t pred = b->preds.at[i].from;
            piece = sp_pair_across(piece, &b->preds.at[i]);
            if (pred != top && p->block_visit[pred] != visit)
                SP_PUSH(&scratch, between, pred);
            p->block_visit[pred] = visit;
        }
        if (next == between.count)
            break;
    }
    bool quiet = run_is_quiet(p, p->a->blocks[bottom].first, to, &piece, disturbs, detail) &&
                 run_is_quiet(p, from, p->a->blocks[top].end, &piece, disturbs, detail);
    for (uint32_t i = 0; quiet && i < between.count; i++)
        quiet = run_is_quiet(p, p->a->blocks[between.at[i]].first, p->a->blocks[between.at[i]].end,
                             &piece, disturbs, detail);
    sp_arena_free(&scratch);
    return quiet;
}

static bool writes(product *p, uint32_t index, const span *piece, uint32_t s) {
    return p->steps.at[index].result == piece->base->stem ||
           sp_pair_touches(p, index, (side)s, piece, WRITES);
}

uint32_t sp_pair_unwritten_since(product *p, side s, uint32_t position, const span *piece) {
    for (;;) {
        uint32_t rank = p->steps.at[position].block;
        for (; position > p->a->blocks[rank].first; position--)
            if (!sp_pair_work(p) || writes(p, position - 1, piece, s))
                return position;
        uint32_t above = p->a->blocks[p->a->cfg.idom[rank]].end - 1;
        if (!rank || !sp_pair_undisturbed(p, above, position, *piece, writes, s))
            return position;
        position = above;
    }
}
