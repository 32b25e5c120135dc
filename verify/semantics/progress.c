// Where a function is undefined if it runs for ever with no event ("mustprogress", and
// "'llvm.loop.mustprogress' Metadata").
#include <string.h>

#include "core/ir/cfg.h"
#include "verify/semantics/semantics.h"

const char sp_e_progress_mark[] = "llvm.loop.mustprogress";

// A latch of several loops surely marks the innermost, and LLVM takes it to mark them all.
static void mark_loops(const sp_cfg *cfg, const sp_block *latch, side which, bool *is_marked) {
    uint32_t innermost = 0;
    for (uint32_t i = 0; i < latch->succs.count; i++) {
        uint32_t header =
            sp_dominates(cfg, latch->succs.at[i], latch) ? cfg->rank[latch->succs.at[i]->id] : 0;
        is_marked[header] |= which == TGT;
        innermost = header > innermost ? header : innermost;
    }
    is_marked[innermost] = true;
}

const uint32_t *sp_e_finite_parts(context *c, const frame *f, const sp_cfg *cfg) {
    const sp_func *func = f->func;
    uint32_t *parts = SP_NEW_ARRAY(c->arena, uint32_t, func->block_limit);
    bool *is_marked = SP_NEW_ARRAY(c->arena, bool, cfg->count);
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        const sp_block *block = cfg->order[rank];
        parts[block->id] = (func->effects.flags & (SP_FN_MUSTPROGRESS | SP_FN_WILLRETURN)) != 0;
        if (block->last->text && strstr(block->last->text, sp_e_progress_mark))
            mark_loops(cfg, block, f->side, is_marked);
    }
    // An outer loop comes first, and takes in those that it holds.
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        const sp_block *header = cfg->order[rank];
        SP_VEC(const sp_block *) pending = {0};
        if (is_marked[rank] && !parts[header->id])
            SP_PUSH(c->arena, pending, header);
        while (pending.count) {
            const sp_block *block = pending.at[--pending.count];
            if (parts[block->id] || cfg->rank[block->id] == SP_UNREACHED ||
                !sp_dominates(cfg, header, block))
                continue;
            parts[block->id] = rank;
            for (uint32_t i = 0; i < block->preds.count; i++)
                SP_PUSH(c->arena, pending, block->preds.at[i]);
        }
    }
    return parts;
}
