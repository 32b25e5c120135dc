// What the text of a loop says: its ops, its strides, and how it lines up with the other side's.
#include <stdlib.h>

#include "verify/search/loops.h"

enum { DEEPEST = 80, MOST_TURNS = 64, MOST_NEW_BLOCKS = 6, LARGEST_STRIDE = 1 << 24 };

static const shape *shape_of(loop it) {
    return &it.guide->shapes[it.side];
}

static const sp_block *header_of(loop it) {
    return shape_of(it)->cfg.order[it.header];
}

bool sp_s_is_inside(loop it, const sp_value *op) {
    return it.header && sp_s_in_loop(it.guide, it.side, it.header, op);
}

loop sp_s_loop_of(guide *g, side which, const sp_value *op) {
    const shape *of = &g->shapes[which];
    loop it = {g, which, op->block ? sp_s_rank(of, op) : 0};
    while (it.header && !(of->is_header[it.header] && sp_s_is_inside(it, op)))
        it.header = of->cfg.idom[it.header];
    return it;
}

op_list sp_s_own_ops(sp_arena *arena, loop of) {
    op_list ops = {0};
    if (!of.header)
        return ops;
    const sp_cfg *cfg = &shape_of(of)->cfg;
    uint32_t end = 0;
    for (uint32_t i = 0; i < header_of(of)->preds.count; i++) {
        uint32_t latch = cfg->rank[header_of(of)->preds.at[i]->id];
        end = latch != SP_UNREACHED && latch >= end ? latch + 1 : end;
    }
    for (uint32_t rank = of.header; rank < end; rank++)
        if (sp_s_is_inside(of, cfg->order[rank]->first) &&
            sp_s_loop_of(of.guide, of.side, cfg->order[rank]->first).header == of.header)
            SP_EACH_VALUE(op, cfg->order[rank])
                SP_PUSH(arena, ops, op);
    return ops;
}

int64_t sp_s_work(const sp_value *op, work kind) {
    if (kind == EVENTS || sp_e_is_event(op))
        return kind == EVENTS && sp_e_is_event(op);
    if (kind == BYTES_STORED && (op->op == SP_OP_STORE || op->op == SP_OP_MASKED_STORE))
        return (int64_t)op->args[1]->type->size;
    if (kind == BYTES_LOADED && (op->op == SP_OP_LOAD || op->op == SP_OP_MASKED_LOAD))
        return (int64_t)op->type->size;
    return 0;
}

int64_t sp_s_turn_work(loop of, work kind) {
    sp_arena scratch = {0};
    op_list ops = sp_s_own_ops(&scratch, of);
    int64_t total = 0;
    for (uint32_t i = 0; i < ops.count; i++)
        total += sp_s_work(ops.at[i], kind);
    sp_arena_free(&scratch);
    return total;
}

static bool is_small(const sp_value *op, int64_t *number) {
    if (op->op != SP_OP_CONST || op->type->kind != SP_TYPE_INT || op->type->bits > 64)
        return false;
    *number = (int64_t)sp_sign_extend(sp_const_bits(op), op->type->bits);
    return -LARGEST_STRIDE < *number && *number < LARGEST_STRIDE;
}

const sp_value *sp_s_without_offset(const sp_value *op, int64_t *offset) {
    for (int64_t added; (op->op == SP_OP_ADD || op->op == SP_OP_PTRADD || op->op == SP_OP_SUB) &&
                        is_small(op->args[1], &added);
         op = op->args[0])
        *offset += op->op == SP_OP_SUB ? -added : added;
    return op;
}

static bool step_of(loop in, const sp_value *phi, int64_t *increment) {
    for (uint32_t i = 0; phi->block == header_of(in) && i < phi->arg_count; i++) {
        *increment = 0;
        if (sp_s_is_inside(in, phi->block->preds.at[i]->last))
            return sp_s_without_offset(phi->args[i], increment) == phi;
    }
    return false;
}

static bool stride_of(loop in, const sp_value *op, int64_t *stride, uint32_t *fuel) {
    int64_t strides[2] = {0}, factor;
    *stride = 0;
    if (!sp_s_is_inside(in, op) || sp_e_is_fixed(op))
        return true;
    if (op->op == SP_OP_PHI)
        return step_of(in, op, stride);
    if (!*fuel || sp_s_acts(op) || op->arg_count > 2)
        return false;
    --*fuel;
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (!stride_of(in, op->args[i], &strides[i], fuel))
            return false;
    if (op->op == SP_OP_ADD || op->op == SP_OP_PTRADD || op->op == SP_OP_OR)
        *stride = strides[0] + strides[1];
    else if (op->op == SP_OP_SUB)
        *stride = strides[0] - strides[1];
    else if (op->op == SP_OP_MUL && is_small(op->args[1], &factor))
        *stride = strides[0] * factor;
    else if (op->op == SP_OP_SHL && is_small(op->args[1], &factor) && factor >= 0 && factor < 24)
        *stride = strides[0] * (INT64_C(1) << factor);
    else if (op->op == SP_OP_SEXT || op->op == SP_OP_ZEXT || op->op == SP_OP_TRUNC ||
             op->op == SP_OP_COPY)
        *stride = strides[0];
    else
        return !strides[0] && !strides[1];
    return llabs(*stride) < LARGEST_STRIDE;
}

bool sp_s_stride(loop in, const sp_value *op, int64_t *stride) {
    uint32_t fuel = DEEPEST;
    return stride_of(in, op, stride, &fuel);
}

// Of its counters. 0 where it has none.
static int64_t least_step(loop of) {
    int64_t least = 0, increment;
    for (const sp_value *phi = header_of(of)->first; phi->op == SP_OP_PHI; phi = phi->next)
        if (step_of(of, phi, &increment) && increment && (!least || llabs(increment) < least))
            least = llabs(increment);
    return least;
}

uint32_t sp_s_turns_for_one(loop src, loop tgt) {
    for (work kind = EVENTS; kind <= WORKS; kind++) {
        int64_t part = kind < WORKS ? sp_s_turn_work(src, kind) : least_step(src),
                whole = kind < WORKS ? sp_s_turn_work(tgt, kind) : least_step(tgt);
        if (part && whole && whole % part == 0 && whole / part <= MOST_TURNS)
            return (uint32_t)(whole / part);
    }
    return 1;
}

const sp_block *sp_s_past_test(loop it, const sp_block *block) {
    if (block->last->op != SP_OP_BRANCH)
        return NULL;
    bool stays[] = {sp_s_is_inside(it, block->succs.at[0]->first),
                    sp_s_is_inside(it, block->succs.at[1]->first)};
    return stays[0] == stays[1] ? NULL : block->succs.at[stays[1]];
}

static bool is_in_every_turn(loop it, const sp_block *block) {
    const sp_block *header = header_of(it);
    for (uint32_t i = 0; i < header->preds.count; i++)
        if (sp_s_is_inside(it, header->preds.at[i]->last) &&
            !sp_dominates(&shape_of(it)->cfg, block, header->preds.at[i]))
            return false;
    return true;
}

static void add_inputs(sp_arena *arena, loop of, const sp_value *op, op_list *inputs) {
    enum { MOST_INPUTS = 16 };
    if (sp_e_is_fixed(op) || op->type->lane_count != 1 || inputs->count == MOST_INPUTS)
        return;
    if (!sp_s_is_inside(of, op) || (op->op == SP_OP_PHI && op->block == header_of(of)))
        SP_PUSH(arena, *inputs, op);
    else if (op->op != SP_OP_PHI && !sp_s_acts(op))
        for (uint32_t i = 0; i < op->arg_count; i++)
            add_inputs(arena, of, op->args[i], inputs);
}

op_list sp_s_inputs_of(sp_arena *arena, loop of) {
    op_list ops = sp_s_own_ops(arena, of), inputs = {0};
    for (uint32_t i = 0; i < ops.count; i++)
        if (ops.at[i]->op == SP_OP_BRANCH && sp_s_past_test(of, ops.at[i]->block))
            add_inputs(arena, of, ops.at[i]->args[0], &inputs);
    for (uint32_t i = 0; i < ops.count; i++)
        if ((ops.at[i]->op == SP_OP_LOAD || ops.at[i]->op == SP_OP_STORE) &&
            is_in_every_turn(of, ops.at[i]->block))
            add_inputs(arena, of, ops.at[i]->args[0], &inputs);
    return inputs;
}

static bool is_tested_last(loop it) {
    const sp_block *header = header_of(it);
    for (uint32_t i = 0; i < header->preds.count; i++) {
        const sp_block *latch = header->preds.at[i];
        if (latch->last->op == SP_OP_JUMP && sp_e_skip(latch->first) == latch->last &&
            latch->preds.count == 1)
            latch = latch->preds.at[0];
        if (sp_s_is_inside(it, latch->last) && sp_s_past_test(it, latch))
            return true;
    }
    return false;
}

const sp_value *sp_s_anchor(loop src, loop tgt) {
    const sp_block *body = sp_s_past_test(src, header_of(src));
    bool is_rotated = body && !is_tested_last(src) && is_tested_last(tgt);
    return shape_of(src)->firsts[is_rotated ? shape_of(src)->cfg.rank[body->id] : src.header];
}

// The loop of src's that has the block of the header's name, or else the like of one of its ops.
static loop like_loop(loop tgt, bool by_name) {
    guide *g = tgt.guide;
    const sp_block *namesake = shape_of(tgt)->namesakes[tgt.header];
    if (by_name)
        return namesake ? sp_s_loop_of(g, SRC, namesake->first) : (loop){0};
    op_list ops = sp_s_own_ops(&g->arena, tgt);
    while (ops.count) {
        const sp_value *partner = shape_of(tgt)->partner[ops.at[--ops.count]->id];
        if (partner && sp_s_loop_of(g, SRC, partner).header)
            return sp_s_loop_of(g, SRC, partner);
    }
    return (loop){0};
}

// Equal for loops that count and test alike.
static uint64_t outline_of(loop it) {
    int64_t increment;
    uint64_t outline = 0;
    op_list ops = sp_s_own_ops(&it.guide->arena, it);
    for (uint32_t i = 0; i < ops.count; i++) {
        const sp_value *op = ops.at[i];
        if (op->op == SP_OP_PHI && step_of(it, op, &increment) && increment)
            outline += sp_hash_mix(op->type->bits + 3, (uint64_t)increment);
        if (sp_s_past_test(it, op->block) && op == op->block->last->args[0])
            outline += sp_hash_mix(3, op->op == SP_OP_CMP && op->aux <= SP_NE);
    }
    return outline;
}

// Tgt may count on the counters of the loops around one that it has changed.
static void note_changed(loop src) {
    const shape *of = shape_of(src);
    for (; src.header;
         src = sp_s_loop_of(src.guide, SRC, of->cfg.order[of->cfg.idom[src.header]]->first))
        of->needs_facts[src.header] = true;
}

static void pair_loop(loop tgt, bool by_name) {
    shape *shapes = tgt.guide->shapes;
    loop src = like_loop(tgt, by_name);
    if (!src.header || shapes[SRC].cut_of[src.header] != src.header ||
        shapes[SRC].counterpart[src.header] || shapes[SRC].out_of_step[src.header])
        return;
    const sp_block *from =
        by_name ? shapes[TGT].namesakes[tgt.header] : sp_s_anchor(src, tgt)->block;
    // Blocks that are merged may get the name of the last.
    for (const sp_value *op = header_of(tgt)->first; op && by_name; op = op->next) {
        const sp_value *like = shapes[TGT].partner[op->id] ? shapes[TGT].partner[op->id]
                                                           : tgt.guide->namesakes[TGT][op->id];
        if (op->op == SP_OP_PHI || !like || !sp_s_is_inside(src, like))
            continue;
        from = sp_dominates(&shapes[SRC].cfg, like->block, from) ? like->block : from;
        break;
    }
    uint32_t rank = is_in_every_turn(src, from) ? shapes[SRC].cfg.rank[from->id] : src.header;
    if (outline_of(src) != outline_of(tgt))
        note_changed(src);
    shapes[SRC].cut_of[src.header] = 0;
    shapes[SRC].cut_of[rank] = src.header;
    shapes[SRC].counterpart[rank] = shapes[TGT].firsts[tgt.header];
    shapes[TGT].counterpart[tgt.header] = shapes[SRC].firsts[rank];
}

static bool has_new_bulk(const shape *tgt, const sp_block *block) {
    SP_EACH_VALUE(op, block)
        if (sp_s_is_bulk(op) && !tgt->partner[op->id])
            return true;
    return false;
}

// Whether new blocks lead from a new loop of tgt's to this block.
static bool follows_new_loop(loop it, const sp_block *block, uint32_t depth) {
    const shape *tgt = shape_of(it);
    for (uint32_t i = 0; depth && i < block->preds.count; i++) {
        uint32_t rank = tgt->cfg.rank[block->preds.at[i]->id];
        if (rank < tgt->cfg.rank[block->id] && !tgt->namesakes[rank] &&
            ((tgt->is_header[rank] && !sp_s_in_loop(it.guide, TGT, rank, block->first)) ||
             follows_new_loop(it, block->preds.at[i], depth - 1)))
            return true;
    }
    return false;
}

// Whether some block of the loop has kept its name, and is still in a loop that is not an outer
// one.
static bool survives(loop src) {
    const shape *of = shape_of(src), *tgt = &src.guide->shapes[TGT];
    for (uint32_t rank = src.header; rank < of->cfg.count; rank++) {
        if (!of->namesakes[rank] || !sp_s_is_inside(src, of->cfg.order[rank]->first))
            continue;
        loop like = sp_s_loop_of(src.guide, TGT, of->namesakes[rank]->first);
        if (like.header && (!tgt->namesakes[like.header] ||
                            sp_s_is_inside(src, tgt->namesakes[like.header]->first)))
            return true;
    }
    return false;
}

static uint32_t count_acts(op_list ops) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < ops.count; i++)
        count += sp_s_acts(ops.at[i]);
    return count;
}

// Whether new blocks ahead of tgt's loop do about as much as a turn, and the loop no less.
static bool is_peeled(loop src, loop tgt) {
    const shape *of = shape_of(tgt);
    uint32_t own = count_acts(sp_s_own_ops(&src.guide->arena, src)), ahead = 0, first = tgt.header;
    while (first && (first == tgt.header || !of->namesakes[first]))
        first = of->cfg.idom[first];
    for (uint32_t rank = first + 1; rank < tgt.header; rank++)
        if (!of->namesakes[rank] && sp_rank_dominates(&of->cfg, first, rank))
            SP_EACH_VALUE(op, of->cfg.order[rank])
                ahead += sp_s_acts(op) && sp_s_leads_to(src.guide, TGT, op, header_of(tgt)->first);
    return own && ahead >= own && count_acts(sp_s_own_ops(&src.guide->arena, tgt)) >= own;
}

// It has been peeled, unrolled, vectorized or made a fill.
static bool is_out_of_step(loop src) {
    const shape *of = &src.guide->shapes[TGT];
    const sp_block *namesake = shape_of(src)->namesakes[src.header];
    loop tgt = {src.guide, TGT, namesake ? of->cfg.rank[namesake->id] : 0};
    if (!namesake || !of->is_header[tgt.header])
        return src.guide->has_names && sp_s_lasting(header_of(src)->name) && !survives(src);
    int64_t stored[] = {sp_s_turn_work(src, BYTES_STORED), sp_s_turn_work(tgt, BYTES_STORED)};
    return (least_step(src) && least_step(tgt) > least_step(src) &&
            sp_s_own_ops(&src.guide->arena, tgt).count >
                sp_s_own_ops(&src.guide->arena, src).count) ||
           (stored[TGT] < stored[SRC] &&
            has_new_bulk(of, of->cfg.order[of->cfg.idom[tgt.header]])) ||
           follows_new_loop(tgt, namesake, MOST_NEW_BLOCKS) || is_peeled(src, tgt);
}

void sp_s_pair_loops(guide *g) {
    for (loop it = {g, SRC, 1}; it.header < g->shapes[SRC].cfg.count; it.header++) {
        g->shapes[SRC].out_of_step[it.header] =
            g->shapes[SRC].is_header[it.header] && is_out_of_step(it);
        g->has_strides |= g->shapes[SRC].out_of_step[it.header];
        if (g->shapes[SRC].out_of_step[it.header])
            note_changed(it);
    }
    const shape *tgt = &g->shapes[TGT];
    for (shape *of = g->shapes; of <= tgt; of++)
        for (uint32_t rank = 0; rank < of->cfg.count; rank++)
            of->cut_of[rank] = of->is_header[rank] ? rank : 0;
    sp_s_place_waits(g);
    for (int by_name = 1; by_name >= 0; by_name--)
        for (loop it = {g, TGT, 1}; it.header < tgt->cfg.count; it.header++)
            if (tgt->is_header[it.header] && !tgt->counterpart[it.header])
                pair_loop(it, by_name);
}

static uint64_t outline_of_all(guide *g, side which) {
    uint64_t outline = 0;
    for (loop it = {g, which, 1}; it.header < g->shapes[which].cfg.count; it.header++)
        if (g->shapes[which].is_header[it.header])
            outline += outline_of(it) + sp_hash_mix(1, is_tested_last(it)) +
                       sp_hash_mix(2, sp_s_turn_work(it, BYTES_STORED) > 0);
    return outline;
}

bool sp_s_loops_differ(guide *g) {
    return outline_of_all(g, SRC) != outline_of_all(g, TGT);
}
