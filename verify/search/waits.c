// Chooses the op of each block at which a side waits for other paths. That is the first, unless a
// pass has turned a load into a phi, or the reverse. Each path then makes that load by itself, and
// has the value in a register on both sides when they join.
#include "verify/search/guide.h"

static bool has_own_phi(const guide *g, side which, const sp_block *block) {
    for (const sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next) {
        const sp_value *namesake = g->namesakes[which][phi->id];
        if (phi->type->lane_count && (!namesake || namesake->op != SP_OP_PHI) &&
            (namesake || !g->shapes[which].partner[phi->id]))
            return true;
    }
    return false;
}

// The first op that the other side has too, or that does more than load or compute.
static const sp_value *past_own_loads(const shape *of, const sp_value *op, bool *has_load) {
    for (; !sp_has_trait(op, SP_ENDS_BLOCK); op = sp_e_skip(op->next)) {
        bool is_own = op->op == SP_OP_LOAD && !sp_e_is_event(op) && !of->partner[op->id];
        if (!is_own && sp_s_acts(op))
            break;
        *has_load |= is_own;
    }
    return op;
}

void sp_s_place_waits(guide *g) {
    shape *src = &g->shapes[SRC], *tgt = &g->shapes[TGT];
    for (uint32_t rank = 1; rank < src->cfg.count; rank++) {
        const sp_block *block = src->cfg.order[rank], *namesake = src->namesakes[rank];
        if (!namesake || block->preds.count < 2 || namesake->preds.count < 2 ||
            src->out_of_step[rank])
            continue;
        const sp_value **first[] = {&src->firsts[rank], &tgt->firsts[tgt->cfg.rank[namesake->id]]};
        bool loads[2] = {0};
        const sp_value *later[] = {past_own_loads(src, *first[SRC], &loads[SRC]),
                                   past_own_loads(tgt, *first[TGT], &loads[TGT])};
        // A local's value is better known as a hole.
        bool is_moved = (loads[SRC] && has_own_phi(g, TGT, namesake) && !g->promotes) ||
                        (loads[TGT] && has_own_phi(g, SRC, block));
        for (side which = SRC; which <= TGT && is_moved; which++)
            *first[which] = later[which];
    }
}
