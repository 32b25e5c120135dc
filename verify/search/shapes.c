// The order, loops and uses of one function.
#include "verify/search/guide.h"

uint32_t sp_s_rank(const shape *of, const sp_value *op) {
    return op->block ? of->cfg.rank[op->block->id] : SP_UNREACHED;
}

static void survey(sp_arena *arena, shape *it, const sp_func *func) {
    it->func = func;
    it->cfg = sp_cfg_of(arena, func);
    it->order = SP_NEW_ARRAY(arena, uint32_t, func->value_limit);
    it->last_use = SP_NEW_ARRAY(arena, uint32_t, func->value_limit);
    it->partner = SP_NEW_ARRAY(arena, const sp_value *, func->value_limit);
    it->is_header = SP_NEW_ARRAY(arena, bool, it->cfg.count);
    it->namesakes = SP_NEW_ARRAY(arena, const sp_block *, it->cfg.count);
    it->cut_of = SP_NEW_ARRAY(arena, uint32_t, it->cfg.count);
    it->counterpart = SP_NEW_ARRAY(arena, const sp_value *, it->cfg.count);
    it->out_of_step = SP_NEW_ARRAY(arena, bool, it->cfg.count);
    it->needs_facts = SP_NEW_ARRAY(arena, bool, it->cfg.count);
    it->hopes = SP_NEW_ARRAY(arena, hope, func->value_limit);
    it->firsts = SP_NEW_ARRAY(arena, const sp_value *, it->cfg.count);
    it->loops = SP_NEW_ARRAY(arena, const bool *, it->cfg.count);
    for (uint32_t rank = 0; rank < it->cfg.count; rank++) {
        const sp_block *block = it->cfg.order[rank];
        it->firsts[rank] = sp_e_skip(block->first);
        for (uint32_t i = 0; i < block->succs.count; i++)
            if (it->cfg.rank[block->succs.at[i]->id] <= rank)
                it->is_header[it->cfg.rank[block->succs.at[i]->id]] = true;
        SP_EACH_VALUE(op, block) {
            it->order[op->id] = it->ops.count;
            for (uint32_t i = 0; i < op->arg_count; i++) {
                // A phi uses its operand at the end of the edge's block.
                const sp_block *user = op->op == SP_OP_PHI ? block->preds.at[i] : block;
                uint32_t place = user != op->args[i]->block ? UINT32_MAX
                                 : op->op == SP_OP_PHI      ? UINT32_MAX - 1
                                                            : it->ops.count;
                uint32_t *last = &it->last_use[op->args[i]->id];
                *last = place > *last ? place : *last;
            }
            SP_PUSH(arena, it->ops, op);
        }
    }
}

void sp_s_survey(guide *g, const sp_func *src, const sp_func *tgt) {
    survey(&g->arena, &g->shapes[SRC], src);
    survey(&g->arena, &g->shapes[TGT], tgt);
    sp_s_match(g);
    sp_s_pair_objects(g);
    sp_s_pair_loops(g);
    sp_s_find_hopes(g);
}

// A header's loop is the later blocks that lead back to it.
bool sp_s_in_loop(guide *g, side which, uint32_t header, const sp_value *op) {
    shape *it = &g->shapes[which];
    if (!it->loops[header]) {
        bool *members = SP_NEW_ARRAY(&g->arena, bool, it->cfg.count - header);
        SP_VEC(uint32_t) pending = {0};
        members[0] = true;
        SP_PUSH(&g->arena, pending, header);
        while (pending.count) {
            const sp_block *block = it->cfg.order[pending.at[--pending.count]];
            for (uint32_t i = 0; i < block->preds.count; i++) {
                uint32_t pred = it->cfg.rank[block->preds.at[i]->id];
                if (pred == SP_UNREACHED || pred < header || members[pred - header])
                    continue;
                members[pred - header] = true;
                SP_PUSH(&g->arena, pending, pred);
            }
        }
        it->loops[header] = members;
    }
    uint32_t rank = sp_s_rank(it, op);
    return rank != SP_UNREACHED && rank >= header && it->loops[header][rank - header];
}

static const uint64_t *find_reach(sp_arena *arena, const sp_cfg *cfg, size_t row) {
    uint64_t *reach = SP_NEW_ARRAY(arena, uint64_t, row * cfg->count);
    for (uint32_t rank = cfg->count; rank--;) {
        const sp_block *block = cfg->order[rank];
        reach[rank * row + rank / 64] = UINT64_C(1) << rank % 64;
        for (uint32_t i = 0; i < block->succs.count; i++) {
            // A latch leads on to wherever its loop does.
            uint32_t to = cfg->rank[block->succs.at[i]->id];
            for (size_t word = rank / 64; word < row; word++)
                reach[rank * row + word] |= to > rank ? reach[to * row + word] : UINT64_MAX;
        }
    }
    return reach;
}

bool sp_s_leads_to(guide *g, side which, const sp_value *a, const sp_value *b) {
    enum { MOST_BLOCKS = 4096 };
    shape *of = &g->shapes[which];
    size_t row = of->cfg.count / 64 + 1, from = sp_s_rank(of, a), to = sp_s_rank(of, b);
    if (of->order[b->id] < of->order[a->id] || !g->reshaped || of->cfg.count > MOST_BLOCKS)
        return of->order[b->id] >= of->order[a->id];
    of->reach = of->reach ? of->reach : find_reach(&g->arena, &of->cfg, row);
    return of->reach[from * row + to / 64] >> to % 64 & 1;
}

bool sp_s_shares_loop(guide *g, side which, const sp_value *a, const sp_value *b) {
    const shape *of = &g->shapes[which];
    for (uint32_t rank = sp_s_rank(of, a); of->cfg.has_cycle && rank; rank = of->cfg.idom[rank])
        if (of->is_header[rank] && sp_s_in_loop(g, which, rank, a))
            return rank == sp_s_rank(of, a) && sp_s_in_loop(g, which, rank, b);
    return false;
}

bool sp_s_is_live(const shape *of, const sp_value *it, const sp_value *place) {
    if (!it->block || !place->block)
        return !it->block;
    if (it->block != place->block)
        return of->last_use[it->id] == UINT32_MAX &&
               sp_dominates(&of->cfg, it->block, place->block);
    return of->order[it->id] < of->order[place->id] && of->last_use[it->id] >= of->order[place->id];
}

static bool has_float(const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (type->lanes[i].type->kind == SP_TYPE_FLOAT)
            return true;
    return false;
}

bool sp_s_acts(const sp_value *op) {
    if (op->op == SP_OP_OPAQUE)
        return has_float(op->type) && sp_properties_of(op->block->func->module)->floats_choose;
    return op->op == SP_OP_FREEZE || (op->op == SP_OP_LOCAL && !sp_e_is_fixed(op)) ||
           (sp_has_trait(op, SP_TAKES_MEMORY) && !sp_has_trait(op, SP_ENDS_BLOCK) &&
            op->op != SP_OP_LANDING && op->op != SP_OP_VARDEF && op->op != SP_OP_KEEPALIVE);
}

const sp_value *sp_s_underlying(const sp_value *pointer) {
    while (pointer->op == SP_OP_PTRADD || pointer->op == SP_OP_COPY ||
           pointer->op == SP_OP_NILCHECK)
        pointer = pointer->args[0];
    return pointer;
}
