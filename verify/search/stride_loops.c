// Finds where a loop that is out of step begins and ends, goes into it, and closes it.
#include "verify/search/strides.h"

enum { MOST_NESTED = 8 };

// Whether a new block of tgt's stands ahead of a loop that src's goes straight on to.
static bool leads_to_next(loop src, const sp_block *block) {
    const shape *of = &src.guide->shapes[SRC];
    const sp_cfg *cfg = &src.guide->shapes[TGT].cfg;
    if (!of->namesakes[src.header] ||
        cfg->rank[block->id] < cfg->rank[of->namesakes[src.header]->id])
        return false;
    for (uint32_t rank = src.header + 1; rank < of->cfg.count; rank++) {
        const sp_block *next = of->cfg.order[rank];
        for (uint32_t i = 0; of->is_header[rank] && of->namesakes[rank] && i < next->preds.count;
             i++)
            if (sp_s_is_inside(src, next->preds.at[i]->last) && !sp_s_is_inside(src, next->first) &&
                sp_dominates(cfg, block, of->namesakes[rank]))
                return true;
    }
    return false;
}

bool sp_s_is_past(const course *in, const walker *w, side which) {
    const state *at = w->state;
    const shape *shapes = in->bounds.header ? in->bounds.guide->shapes : NULL;
    const sp_value *op = at->at[which];
    if (!shapes || !op->block)
        return shapes;
    const sp_block *block =
        which == SRC ? op->block : shapes[TGT].namesakes[sp_s_rank(&shapes[TGT], op)];
    if (!block)
        return leads_to_next(in->bounds, op->block);
    uint32_t rank = shapes[SRC].cfg.rank[block->id];
    return !sp_s_is_inside(in->bounds, block->first) &&
           (which == SRC || rank > in->bounds.header ||
            (shapes[SRC].is_header[rank] && op == sp_e_skip(op->block->first) &&
             op != w->released.at[TGT]));
}

bool sp_s_is_gone(const course *in) {
    const shape *shapes = in->bounds.header ? in->bounds.guide->shapes : NULL;
    const sp_block *namesake = shapes ? shapes[SRC].namesakes[in->bounds.header] : NULL;
    return shapes && !(namesake && shapes[TGT].is_header[shapes[TGT].cfg.rank[namesake->id]]);
}

bool sp_s_is_same_loop(const course *in, loop tgt) {
    const shape *shapes = tgt.guide->shapes;
    return in->bounds.header &&
           shapes[TGT].namesakes[tgt.header] == shapes[SRC].cfg.order[in->bounds.header] &&
           sp_s_turns_for_one(in->bounds, tgt) == 1 &&
           sp_s_turn_work(in->bounds, BYTES_STORED) == sp_s_turn_work(tgt, BYTES_STORED);
}

const uint8_t *sp_s_with_owed(search *s, const uint8_t *owed, uint32_t header, uint32_t turns) {
    uint8_t *copy = sp_memdup(s->arena, owed, s->guide->shapes[SRC].cfg.count);
    copy[header] = (uint8_t)turns;
    return copy;
}

static stage run_round(search *s, void *data, state *from) {
    course *in = data;
    stage done = {.s = s};
    walker first = in->start;
    first.state = sp_k_fork(s->k, from);
    in->returned = in->left = (walkers){0};
    sp_s_walk_course(s, in, first);
    sp_s_drain(s, in);
    for (uint32_t i = 0; i < in->returned.count; i++) {
        walker *it = &in->returned.at[i];
        it->state = holds(in, TGT) ? sp_s_merge_runs(s, it->state, in->start.state) : it->state;
        SP_PUSH(s->arena, done.returned, it->state);
    }
    return done;
}

// What a loop starts from may be poison or undef until the first turn has used it.
static bool starts_defined(search *s, const course *in, state *at) {
    for (uint32_t i = 0; holds(in, TGT) && sp_s_is_bulk(at->at[TGT]) && i < at->at[TGT]->arg_count;
         i++) {
        value it = sp_k_value(s->k, at, TGT, at->at[TGT]->args[i]);
        if (it && sp_k_truth(s->k, at, sp_e_ill_defined(&s->k->c, *it)) != IS_FALSE)
            return false;
    }
    for (side which = SRC; which <= TGT; which++) {
        op_list ops = sp_s_own_ops(s->arena, in->loops[which]);
        int64_t increment;
        for (uint32_t i = 0; i < ops.count && ops.at[i]->op == SP_OP_PHI; i++) {
            value it = sp_k_value(s->k, at, which, ops.at[i]);
            if (it && sp_s_stride(in->loops[which], ops.at[i], &increment) &&
                sp_k_truth(s->k, at, sp_e_ill_defined(&s->k->c, *it)) != IS_FALSE)
                return false;
        }
    }
    return true;
}

static void hand_back(search *s, course *outer, walkers left) {
    for (uint32_t i = 0; i < left.count; i++)
        if (outer->keeps_leavers)
            SP_PUSH(s->arena, outer->left, left.at[i]);
        else
            sp_s_walk_course(s, outer, left.at[i]);
}

void sp_s_run_course(search *s, course *outer, walker w, loop src, loop tgt) {
    course in = {sp_s_released(w.state).released,
                 {src, tgt},
                 .depth = outer->depth + 1,
                 .bounds = outer->bounds};
    uint32_t turns = src.header && tgt.header ? sp_s_turns_for_one(src, tgt) : 0;
    in.start = (walker){.released = in.place, .owed = sp_s_with_owed(s, w.owed, src.header, turns)};
    s->failed |= s->gave_up |= in.depth > MOST_NESTED;
    bool must_end = src.header && s->k->frames[SRC].finite_parts[w.state->at[SRC]->block->id];
    walkers entries = {0};
    SP_PUSH(s->arena, entries, w);
    s->k->effort = s->tactic.guessed;
    if (!sp_k_settle(s->k, w.state) || !starts_defined(s, &in, w.state)) {
        run_round(s, &in, w.state);
        entries = in.returned;
        hand_back(s, outer, in.left);
    }
    for (uint32_t i = 0; i < entries.count && !s->failed; i++) {
        // While one side stands still, the solver would find nothing to agree.
        tactic outer_tactic = s->tactic;
        in.start.state = entries.at[i].state;
        s->tactic.guessed = turns ? s->tactic.guessed : BY_FOLDING;
        s->tactic.facts =
            !(tgt.header && sp_s_is_same_loop(&in, tgt)) && !(outer->keeps_leavers && must_end);
        sp_s_close_loop(s, entries.at[i].state, &(arrivals){0}, !turns && !must_end, NULL,
                        run_round, &in);
        s->tactic = outer_tactic;
        hand_back(s, outer, in.left);
    }
}

void sp_s_stride_through(search *s, state *first) {
    const uint8_t *owed = SP_NEW_ARRAY(s->arena, uint8_t, s->guide->shapes[SRC].cfg.count);
    course whole = {0};
    sp_s_walk_course(s, &whole, (walker){.state = first, .owed = owed});
    sp_s_drain(s, &whole);
}

bool sp_s_is_out_of_step(const search *s, const state *at) {
    return s->guide->has_strides && !s->tactic.in_step && !s->tactic.unrolled &&
           sp_s_is_at_header(s, at, SRC) &&
           s->guide->shapes[SRC].out_of_step[sp_s_rank(&s->guide->shapes[SRC], at->at[SRC])];
}

bool sp_s_nears_strides(const search *s, const state *at) {
    if (!s->guide->has_strides)
        return false;
    state there = *at;
    const sp_value *op = at->at[SRC];
    while (op->next && !sp_s_acts(op))
        op = op->next;
    there.at[SRC] = op->op == SP_OP_JUMP ? sp_e_skip(op->block->succs.at[0]->first) : op;
    return sp_s_is_out_of_step(s, at) || (op->op == SP_OP_JUMP && sp_s_is_out_of_step(s, &there));
}

// Whether src is undefined, or never ends, once it goes into the loop.
static bool never_leaves(search *s, state *at, loop it) {
    const uint8_t *owed = SP_NEW_ARRAY(s->arena, uint8_t, s->guide->shapes[SRC].cfg.count);
    course alone = {.bounds = it, .keeps_leavers = true};
    sp_s_run_course(s, &alone, (walker){.state = at, .owed = owed}, it, (loop){0});
    bool never = !s->failed;
    s->k->effort = s->tactic.needed;
    for (uint32_t i = 0; never && i < alone.left.count; i++)
        never = sp_k_learn(s->k, alone.left.at[i].state, sp_t_bool(s->k->c.t, false));
    s->failed = s->out_of_time || s->gave_up;
    return never;
}

// Tgt counts the turns ahead of the loop. Where what it counts from is poison or undef, src is
// undefined too, but only in its last turn.
static state *with_defined_bounds(search *s, state *at, loop it) {
    op_list inputs = sp_s_inputs_of(s->arena, it);
    for (uint32_t i = 0; i < inputs.count && !s->failed; i++) {
        value bound = sp_k_value(s->k, at, SRC, inputs.at[i]);
        sp_term doubt = bound ? sp_e_ill_defined(&s->k->c, *bound) : NULL;
        s->k->effort = BY_SMALL_QUERY;
        if (!doubt || sp_k_learn(s->k, at, sp_t_not(s->k->c.t, doubt)))
            continue;
        sp_k_split(s->k, at, doubt);
        state *defined = at->next.at[1];
        at = at->next.at[0]->status == CLOSED || never_leaves(s, at->next.at[0], it)
                 ? defined
                 : sp_k_fork(s->k, at);
    }
    return at->status == OPEN ? sp_s_forget_doubts(s, at) : at;
}

runners sp_s_stride_past(search *s, state *entry_state) {
    const uint8_t *owed = SP_NEW_ARRAY(s->arena, uint8_t, s->guide->shapes[SRC].cfg.count);
    course whole = {.bounds = sp_s_loop_of(s->guide, SRC, entry_state->at[SRC])};
    tactic outer = s->tactic;
    if (outer.needed)
        s->tactic = (tactic){outer.needed, BY_SMALL_QUERY, .facts = true, .strided = true};
    sp_s_walk_course(s, &whole,
                     (walker){.state = with_defined_bounds(s, entry_state, whole.bounds),
                              .released.at[TGT] = entry_state->at[TGT],
                              .owed = owed});
    sp_s_drain(s, &whole);
    s->tactic = outer;
    runners left = {0};
    for (uint32_t i = 0; i < whole.left.count; i++)
        SP_PUSH(s->arena, left, (runner){.state = whole.left.at[i].state});
    return left;
}
