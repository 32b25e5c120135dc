// Where a function is undefined if it runs for ever with no event ("mustprogress", and
// "'llvm.loop.mustprogress' Metadata").
#include <string.h>

#include "core/ir/cfg.h"
#include "verify/semantics/semantics.h"

const char sp_e_progress_mark[] = "llvm.loop.mustprogress";

// A latch of several loops surely marks the innermost, and LLVM takes it to mark them all. A loop
// of several latches is surely marked only if they all are.
enum { MARKED = 1, DOUBTFUL = 2 };

static void mark_loops(const sp_cfg *cfg, const sp_block *latch, uint8_t *marks) {
    bool is_marked = latch->last->text && strstr(latch->last->text, sp_e_progress_mark);
    uint32_t innermost = 0;
    for (uint32_t i = 0; i < latch->succs.count; i++) {
        if (!sp_dominates(cfg, latch->succs.at[i], latch))
            continue;
        uint32_t header = cfg->rank[latch->succs.at[i]->id];
        marks[header] |= is_marked ? MARKED : DOUBTFUL;
        if (header != innermost)
            marks[header < innermost ? header : innermost] |= DOUBTFUL;
        innermost = header > innermost ? header : innermost;
    }
}

const uint32_t *sp_e_finite_parts(context *c, const frame *f, const sp_cfg *cfg) {
    const sp_func *func = f->func;
    uint32_t *parts = SP_NEW_ARRAY(c->arena, uint32_t, func->block_limit);
    uint8_t *marks = SP_NEW_ARRAY(c->arena, uint8_t, cfg->count);
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        const sp_block *block = cfg->order[rank];
        parts[block->id] = (func->effects.flags & (SP_FN_MUSTPROGRESS | SP_FN_WILLRETURN)) != 0;
        mark_loops(cfg, block, marks);
    }
    // An outer loop comes first, and takes in those that it holds.
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        const sp_block *header = cfg->order[rank];
        SP_VEC(const sp_block *) pending = {0};
        if ((f->side == SRC ? marks[rank] == MARKED : marks[rank] & MARKED) && !parts[header->id])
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
