// Runs loops that are out of step: unrolled, vectorized, or made one fill.
//
// Tgt leads, and each of its headers is a cut point. Src follows until it has done as much. This is
// for one such loop, or for all of a small function.
#include <string.h>

#include "verify/search/loops.h"

enum { MOST_NESTED = 8, MOST_RECENT = 24, MOST_GUESSES = 4, MOST_EXTRA_TURNS = 64 };

typedef struct recent {
    const struct recent *older;
    const sp_value *op;
} recent;

typedef struct walker {
    state *state;
    place released;
    const uint8_t *owed;  // by the rank of a header of src's: the turns that it has yet to take
    int64_t lead[WORKS];  // what tgt has done since the cut point, less what src has
    const recent *recent; // tgt's accesses and indexings since then
    uint32_t extra_turns;
    uint32_t lineage;  // only walkers of the same are joined
    bool is_uncounted; // src's loop has had a test that is no constant
    bool has_filled;   // so a loop of tgt's that does nothing is what is left of src's
} walker;

typedef SP_VEC(walker) walkers;

// A loop that is being run. A side with no loop stands still.
typedef struct course {
    place place;
    loop loops[2];
    uint32_t depth;
    loop bounds;        // of src's. The walk ends once both sides are past it, if it is one
    bool keeps_leavers; // of its inner loop, in place of walking them on
    walker start;
    walkers parked;         // at joins
    walkers returned, left; // in the latest round
} course;

static void walk(search *s, course *in, walker first);
static void drain(search *s, course *in);

static bool holds(const course *in, side which) {
    return in->depth && !in->loops[which].header;
}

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

static bool is_past(const course *in, const walker *w, side which) {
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

// Whether tgt has no loop of that name.
static bool is_gone(const course *in) {
    const shape *shapes = in->bounds.header ? in->bounds.guide->shapes : NULL;
    const sp_block *namesake = shapes ? shapes[SRC].namesakes[in->bounds.header] : NULL;
    return shapes && !(namesake && shapes[TGT].is_header[shapes[TGT].cfg.rank[namesake->id]]);
}

static bool has_left(const course *in, const walker *w) {
    const state *at = w->state;
    side first = holds(in, TGT) ? SRC : TGT;
    return in->depth ? !sp_s_is_inside(in->loops[first], at->at[first])
                     : is_past(in, w, SRC) &&
                           (is_past(in, w, TGT) || (is_gone(in) && !sp_s_is_bulk(at->at[TGT])));
}

static bool is_final(const sp_value *op) {
    return sp_e_is_event(op) || sp_e_is_exit(op);
}

bool sp_s_is_bulk(const sp_value *op) {
    return (op->op == SP_OP_FILL || op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE) &&
           !sp_e_is_event(op);
}

// Tgt takes these only after src has done the like.
static bool lags(const sp_value *op) {
    return sp_s_is_bulk(op) || op->op == SP_OP_LIFE_END;
}

static bool waits_at_header(const search *s, const walker *w, side which) {
    return w->state->at[which] != w->released.at[which] && sp_s_is_at_header(s, w->state, which);
}

// What is left for a vectorized loop is run by one that is as src's.
static bool is_same_loop(const course *in, loop tgt) {
    const shape *shapes = tgt.guide->shapes;
    return in->bounds.header &&
           shapes[TGT].namesakes[tgt.header] == shapes[SRC].cfg.order[in->bounds.header] &&
           sp_s_turns_for_one(in->bounds, tgt) == 1 &&
           sp_s_turn_work(in->bounds, BYTES_STORED) == sp_s_turn_work(tgt, BYTES_STORED);
}

static bool waits_at_join(const search *s, const course *in, const walker *w, side which) {
    const sp_value *op = w->state->at[which];
    if (op == w->released.at[which] || !op->block || op->block->preds.count < 2 ||
        op != sp_e_skip(op->block->first) ||
        s->guide->shapes[which].is_header[sp_s_rank(&s->guide->shapes[which], op)])
        return false;
    return in->bounds.header ? !is_past(in, w, which) : sp_s_is_inside(in->loops[which], op);
}

static void align(search *s, state *at, effort most) {
    for (s->k->effort = BY_FOLDING; at->memory[SRC] != at->memory[TGT] && s->k->effort <= most;
         s->k->effort++)
        sp_k_align(s->k, at);
}

// The operand by which the op scales or moves a pointer, or NULL.
static const sp_value *index_in(const sp_value *op) {
    return op->op == SP_OP_MUL || op->op == SP_OP_SHL ? op->args[0]
           : op->op == SP_OP_PTRADD                   ? op->args[1]
                                                      : NULL;
}

// Src's value is made one of tgt's, where they are one in other words. The solver is slow to see
// that, once it lies deep in the bytes of memory.
static void match(search *s, const walker *w, const sp_value *own, const sp_value *user) {
    kernel *k = s->k;
    value wide = sp_k_value(k, w->state, SRC, own);
    op_list others = {0};
    int64_t distance;
    for (const recent *it = w->recent; wide && it && others.count < MOST_RECENT; it = it->older) {
        const sp_value *op = index_in(user) ? index_in(it->op) : it->op->args[0];
        value other = it->op->op == user->op ? sp_k_value(k, w->state, TGT, op) : NULL;
        if (!other || other->object != wide->object || !sp_type_equal(op->type, own->type))
            continue;
        if (sp_k_distance(sp_e_region(*wide, NULL), sp_e_region(*other, NULL), &distance))
            return;
        SP_PUSH(s->arena, others, op);
    }
    k->effort = s->tactic.guessed;
    k->only_counts = true;
    for (uint32_t i = 0; i < others.count && i < MOST_GUESSES && !sp_t_is_const(wide->bits); i++) {
        value other = sp_k_value(k, w->state, TGT, others.at[i]);
        if (sp_s_may_refine(s, w->state, own->type, wide, other) &&
            sp_k_narrow(k, w->state, own, other))
            break;
    }
    k->only_counts = false;
}

static bool is_latch_test(loop it, const sp_value *op) {
    const sp_block *body =
        it.header && op->op == SP_OP_BRANCH ? sp_s_past_test(it, op->block) : NULL;
    return body && it.guide->shapes[it.side].cfg.rank[body->id] == it.header;
}

// One fact of a range decides the test in this turn and in those that follow it.
static void look_ahead(search *s, state *at, loop it, const sp_value *test, uint32_t turns) {
    sp_terms *t = s->k->c.t;
    int64_t strides[2];
    if (test->op != SP_OP_CMP || test->aux > SP_NE ||
        !sp_s_stride(it, test->args[0], &strides[0]) ||
        !sp_s_stride(it, test->args[1], &strides[1]))
        return;
    bool rises = strides[0] > strides[1];
    sp_term left = sp_t_sub(t, sp_k_value(s->k, at, SRC, test->args[rises])->bits,
                            sp_k_value(s->k, at, SRC, test->args[!rises])->bits);
    sp_k_learn(
        s->k, at,
        sp_t_ult(t, sp_t_const(t, left->width, (sp_u128)(strides[!rises] - strides[rises]) * turns),
                 left));
}

// The test of the loop that leads is seldom decided, and that of the one that follows always is.
static void decide_branch(search *s, const course *in, const walker *w, side which) {
    kernel *k = s->k;
    state *at = w->state;
    const sp_value *op = at->at[which];
    loop it = sp_s_loop_of(s->guide, which, op);
    const sp_block *body = it.header ? sp_s_past_test(it, op->block) : NULL;
    value tested = sp_k_value(k, at, which, op->args[0]);
    if (!body || !tested) {
        sp_s_decide_branch(s, at, which);
        return;
    }
    if (which == TGT || (holds(in, TGT) && it.header == in->loops[SRC].header))
        return;
    // Tgt's fill stands for all turns, the first included.
    if (in->bounds.header && sp_s_is_bulk(at->at[TGT]))
        return;
    bool stays = w->lead[BYTES_STORED] > 0 || w->owed[it.header] > 1 ||
                 (at->at[TGT]->block && !sp_e_is_exit(at->at[TGT]) && !is_past(in, w, TGT));
    sp_term taken = sp_t_nonzero(k->c.t, tested->bits);
    sp_term likely = stays == (body == op->block->succs.at[0]) ? taken : sp_t_not(k->c.t, taken);
    k->effort = s->tactic.needed;
    k->only_counts = in->bounds.header;
    if (!sp_k_truth(k, at, taken) && w->owed[it.header] > 2)
        look_ahead(s, at, it, op->args[0], w->owed[it.header] - 2U);
    bool is_decided = sp_k_truth(k, at, taken) || sp_k_learn(k, at, likely) ||
                      sp_k_learn(k, at, sp_t_not(k->c.t, likely));
    k->only_counts = false;
    if (!is_decided && in->bounds.header && !is_gone(in) && !sp_k_learn(k, at, likely)) {
        sp_k_fail(k, op, "its loop is not shown to take as many turns as after's");
        sp_s_fail(s);
    }
}

static void step_side(search *s, const course *in, walker *w, side which) {
    state *at = w->state;
    const sp_value *op = at->at[which], *shared = op->op == SP_OP_LOAD || op->op == SP_OP_STORE
                                                      ? op->args[0]
                                                      : index_in(op);
    if (which == SRC && op->op == SP_OP_BRANCH && is_latch_test(in->bounds, op))
        w->is_uncounted |= !sp_t_is_const(sp_k_value(s->k, at, SRC, op->args[0])->bits);
    if (op->op == SP_OP_BRANCH || op->op == SP_OP_SWITCH)
        decide_branch(s, in, w, which);
    if (shared && which == SRC)
        match(s, w, shared, op);
    if (shared && which == TGT)
        w->recent = sp_memdup(s->arena, &(recent){w->recent, op}, sizeof(recent));
    for (work kind = BYTES_STORED; kind < WORKS; kind++)
        w->lead[kind] += which == TGT ? sp_s_work(op, kind) : -sp_s_work(op, kind);
    w->released.at[which] = NULL;
    // Tgt's vector load came ahead of the stores that src makes between its own loads.
    s->k->only_counts = s->k->parts_holes = which == SRC && op->op == SP_OP_LOAD;
    s->k->effort = s->k->parts_holes ? s->tactic.needed : s->tactic.guessed;
    if (at->status == OPEN && !sp_k_step(s->k, at, which))
        sp_s_fail(s);
    s->k->only_counts = s->k->parts_holes = false;
    if (at->status == OPEN && sp_s_work(op, BYTES_STORED) && !w->lead[BYTES_STORED])
        align(s, at, s->tactic.guessed);
}

static const uint8_t *with_owed(search *s, const uint8_t *owed, uint32_t header, uint32_t turns) {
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
    walk(s, in, first);
    drain(s, in);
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
            walk(s, outer, left.at[i]);
}

static void run_loop(search *s, course *outer, walker w, loop src, loop tgt) {
    course in = {sp_s_released(w.state).released,
                 {src, tgt},
                 .depth = outer->depth + 1,
                 .bounds = outer->bounds};
    uint32_t turns = src.header && tgt.header ? sp_s_turns_for_one(src, tgt) : 0;
    in.start = (walker){.released = in.place, .owed = with_owed(s, w.owed, src.header, turns)};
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
            !(tgt.header && is_same_loop(&in, tgt)) && !(outer->keeps_leavers && must_end);
        sp_s_close_loop(s, entries.at[i].state, &(arrivals){0}, !turns && !must_end, NULL,
                        run_round, &in);
        s->tactic = outer_tactic;
        hand_back(s, outer, in.left);
    }
}

// Whether src leaves the loop before it comes round or has a choice.
static bool leaves_at_once(search *s, const course *in, walker w, loop it) {
    const sp_value *header = w.state->at[SRC];
    w.state = sp_k_copy(s->k, w.state);
    do {
        if (is_final(w.state->at[SRC]) || !sp_s_may_go_on(s))
            return false;
        step_side(s, in, &w, SRC);
    } while (w.state->status == OPEN && w.state->at[SRC] != header &&
             sp_s_is_inside(it, w.state->at[SRC]));
    return w.state->status == OPEN && w.state->at[SRC] != header;
}

// Whether a counter of src's has yet to get to where its namesake starts.
static bool counts_less(search *s, const state *at, loop src) {
    int64_t stride, distance;
    for (const sp_value *phi = at->at[SRC]->block->first; phi->op == SP_OP_PHI; phi = phi->next) {
        const sp_value *like = s->guide->namesakes[SRC][phi->id];
        value own = sp_k_value(s->k, at, SRC, phi),
              other = like && like->block == at->at[TGT]->block ? sp_k_value(s->k, at, TGT, like)
                                                                : NULL;
        if (own && other && sp_s_stride(src, phi, &stride) && stride &&
            sp_k_distance(sp_e_region(*own, NULL), sp_e_region(*other, NULL), &distance))
            return distance / stride > 0;
    }
    return false;
}

// Tgt has stopped. Returns whether the walker has come to a cut point, and been dealt with.
static bool stops_src(search *s, course *in, walker *w) {
    const state *at = w->state;
    loop src = sp_s_loop_of(s->guide, SRC, at->at[SRC]),
         tgt = sp_s_loop_of(s->guide, TGT, at->at[TGT]);
    if (!src.header || is_past(in, w, SRC) || w->released.at[SRC] || w->owed[src.header])
        return false;
    bool is_back = in->depth && at->at[TGT] == in->place.at[TGT];
    bool meets = !is_back && waits_at_header(s, w, TGT) && !is_past(in, w, TGT);
    if (is_back && src.header == in->loops[SRC].header) {
        if (at->at[SRC] == in->place.at[SRC])
            SP_PUSH(s->arena, in->returned, *w);
        return at->at[SRC] == in->place.at[SRC];
    }
    if (meets ? at->at[SRC] != sp_s_anchor(src, tgt) : !sp_s_is_at_header(s, at, SRC))
        return false;
    // Tgt may have taken turns outside any loop.
    work kind = sp_s_turn_work(src, BYTES_STORED) || (meets && !in->bounds.header) ? BYTES_STORED
                                                                                   : BYTES_LOADED;
    bool is_unrolled = !meets && is_gone(in) && !w->is_uncounted && !sp_s_is_bulk(at->at[TGT]);
    if ((is_unrolled || (w->lead[kind] > 0 && sp_s_turn_work(src, kind)) ||
         (meets ? counts_less(s, at, src) : sp_s_turn_work(src, EVENTS))) &&
        w->extra_turns++ < MOST_EXTRA_TURNS)
        return false;
    if (!meets && leaves_at_once(s, in, *w, src))
        return false;
    run_loop(s, in, *w, src, meets ? tgt : (loop){0});
    return true;
}

static bool is_idle(loop it) {
    return !sp_s_turn_work(it, EVENTS) && !sp_s_turn_work(it, BYTES_STORED);
}

static void take_fill(search *s, const course *in, walker *w) {
    w->state = sp_s_gather_run(s, w->state);
    w->has_filled = true;
    w->lead[BYTES_STORED] = w->lead[BYTES_LOADED] = 0;
    step_side(s, in, w, TGT);
    align(s, w->state, s->tactic.guessed);
}

// Whether src has yet to do what tgt has done on its way to a join.
static bool is_behind(search *s, const course *in, const walker *w) {
    const sp_value *op = w->state->at[SRC];
    loop it = sp_s_loop_of(s->guide, SRC, op);
    bool is_ahead = w->lead[BYTES_STORED] > 0 || w->lead[BYTES_LOADED] > 0;
    if (!it.header || sp_s_is_at_header(s, w->state, SRC))
        return it.header && (w->owed[it.header] || is_ahead);
    return !is_latch_test(it, op) || is_ahead || w->owed[it.header] > 1 ||
           sp_s_is_inside(in->loops[TGT], w->state->at[TGT]);
}

// Src goes first where both ways of tgt's last test would otherwise have it take the same turns.
static side leader(const course *in, const walker *w) {
    const sp_value *src = w->state->at[SRC];
    uint32_t owed = w->owed[in->loops[SRC].header];
    bool is_due =
        is_latch_test(in->loops[TGT], w->state->at[TGT]) && in->bounds.header &&
        sp_s_is_inside(in->loops[SRC], src) &&
        (owed > 1 ||
         (owed && !(src->op == SP_OP_BRANCH && sp_s_past_test(in->loops[SRC], src->block))));
    return w->lead[BYTES_STORED] > 0 || is_due ? SRC : TGT;
}

// One side waits at a join. Returns whether the other has moved towards its own.
static bool catch_up(search *s, course *in, walker *w, bool tgt_leads, bool src_stays) {
    const sp_value *tgt = w->state->at[TGT];
    bool src_waits = waits_at_join(s, in, w, SRC);
    if (src_waits ? tgt_leads && (!sp_has_trait(tgt, SP_ENDS_BLOCK) || tgt->op == SP_OP_JUMP)
                  : !src_stays && is_behind(s, in, w))
        return step_side(s, in, w, src_waits ? TGT : SRC), true;
    bool is_last = tgt->op == SP_OP_JUMP &&
                   is_same_loop(in, sp_s_loop_of(s->guide, TGT, tgt->block->succs.at[0]->first));
    // Between two turns, each path knows best how many are left.
    if (!src_waits && !sp_s_is_inside(in->loops[TGT], tgt) && !is_last) {
        w->released.at[TGT] = tgt;
        w->lineage = (uint32_t)s->steps;
        return true;
    }
    if (is_last && !src_waits && is_latch_test(in->bounds, w->state->at[SRC]))
        return step_side(s, in, w, SRC), true;
    w->lineage = is_last && !src_waits ? 0 : w->lineage;
    SP_PUSH(s->arena, in->parked, *w);
    return false;
}

// Tgt has stopped. False where the walker has been dealt with.
static bool follow(search *s, course *in, walker *w, bool src_stays) {
    const sp_value *src = w->state->at[SRC], *tgt = w->state->at[TGT];
    bool at_header = waits_at_header(s, w, TGT);
    if (holds(in, SRC) && tgt == in->place.at[TGT]) {
        SP_PUSH(s->arena, in->returned, *w);
        return false;
    }
    loop of_tgt = sp_s_loop_of(s->guide, TGT, tgt);
    if (at_header && w->has_filled && is_idle(of_tgt))
        return run_loop(s, in, *w, (loop){0}, of_tgt), false;
    if (!holds(in, TGT) && !at_header && sp_s_is_bulk(tgt) && sp_s_has_written(s->k, w->state))
        return take_fill(s, in, w), true;
    if (!holds(in, SRC) && stops_src(s, in, w))
        return false;
    if (!src_stays) {
        step_side(s, in, w, SRC);
        if (src->op == tgt->op && lags(src) && !at_header && w->state->status == OPEN)
            step_side(s, in, w, TGT);
    } else if (at_header && !holds(in, TGT) && tgt != in->place.at[TGT]) {
        return run_loop(s, in, *w, (loop){0}, of_tgt), false;
    } else if (lags(tgt) && !holds(in, TGT)) {
        step_side(s, in, w, TGT);
    } else {
        runner r = {.state = w->state};
        sp_s_take_event(s, &r);
        for (side which = SRC; which <= TGT; which++)
            w->released.at[which] = NULL;
        w->state = r.state;
    }
    return true;
}

// Makes one move. False where the walker has been dealt with.
static bool move(search *s, course *in, walker *w) {
    const sp_value *src = w->state->at[SRC], *tgt = w->state->at[TGT];
    bool at_header = waits_at_header(s, w, TGT),
         at_join = waits_at_join(s, in, w, TGT) && !holds(in, TGT),
         is_through = is_past(in, w, TGT),
         src_stays = is_final(src) || holds(in, SRC) || is_past(in, w, SRC),
         tgt_leads = !holds(in, TGT) && !at_header && !at_join && !is_through && !is_final(tgt) &&
                     !lags(tgt) && tgt->op != SP_OP_UNREACHABLE;
    if (at_join || waits_at_join(s, in, w, SRC))
        return catch_up(s, in, w, tgt_leads, src_stays);
    if (tgt_leads)
        return step_side(s, in, w, src_stays ? TGT : leader(in, w)), true;
    if (is_through)
        return !stops_src(s, in, w) && (step_side(s, in, w, SRC), true);
    return follow(s, in, w, src_stays);
}

// Src pays a turn each time that it comes to the header.
static void count_turn(search *s, walker *w, const sp_value *from) {
    const sp_value *now = w->state->at[SRC];
    uint32_t rank = sp_s_rank(&s->guide->shapes[SRC], now);
    if (!w->released.at[SRC] && now != from && sp_s_is_at_header(s, w->state, SRC) && w->owed[rank])
        w->owed = with_owed(s, w->owed, rank, w->owed[rank] - 1U);
}

static void walk(search *s, course *in, walker first) {
    walkers pending = {0};
    SP_PUSH(s->arena, pending, first);
    while (pending.count && sp_s_may_go_on(s)) {
        walker w = pending.at[--pending.count];
        const sp_value *from = w.state->at[SRC];
        if (w.state->status != OPEN)
            continue;
        if (has_left(in, &w)) {
            SP_PUSH(s->arena, in->left, w);
            continue;
        }
        if (!move(s, in, &w))
            continue;
        bool forks = w.state->status == JUSTIFIED;
        for (uint32_t i = 0; i < (forks ? w.state->next.count : 1); i++) {
            walker next = w;
            next.state = forks ? w.state->next.at[i] : w.state;
            count_turn(s, &next, from);
            SP_PUSH(s->arena, pending, next);
        }
    }
}

// Negative where a is to go on first, and zero where the two may be joined.
static int compare_walkers(const search *s, const walker *a, const walker *b) {
    int orders[2];
    for (side which = SRC; which <= TGT; which++) {
        const sp_value *x = a->state->at[which], *y = b->state->at[which];
        const uint32_t *order = s->guide->shapes[which].order;
        orders[which] = x == y                                                   ? 0
                        : !y->block || (x->block && order[x->id] < order[y->id]) ? -1
                                                                                 : 1;
    }
    int turns = memcmp(b->owed, a->owed, s->guide->shapes[SRC].cfg.count);
    return orders[TGT]   ? orders[TGT]
           : turns       ? turns
           : orders[SRC] ? orders[SRC]
                         : (a->lineage > b->lineage) - (a->lineage < b->lineage);
}

static void drain(search *s, course *in) {
    while (in->parked.count && !s->failed) {
        walker first = in->parked.at[0];
        states alike = {0};
        for (const walker *it = in->parked.at; it < in->parked.at + in->parked.count; it++)
            first = compare_walkers(s, it, &first) < 0 ? *it : first;
        for (uint32_t i = in->parked.count; i--;) {
            if (compare_walkers(s, &in->parked.at[i], &first))
                continue;
            SP_PUSH(s->arena, alike, in->parked.at[i].state);
            in->parked.at[i] = in->parked.at[--in->parked.count];
        }
        tactic outer = s->tactic;
        if (in->bounds.header && s->tactic.needed)
            s->tactic = (tactic){outer.needed, .guessed = BY_LOCAL_QUERY};
        alike = sp_s_join_alike(s, alike);
        s->tactic = outer;
        for (side which = SRC; which <= TGT; which++)
            if (waits_at_join(s, in, &first, which))
                first.released.at[which] = first.state->at[which];
        for (uint32_t i = 0; i < alike.count && !s->failed; i++) {
            first.state = alike.at[i];
            walk(s, in, first);
        }
    }
}

void sp_s_stride_through(search *s, state *first) {
    const uint8_t *owed = SP_NEW_ARRAY(s->arena, uint8_t, s->guide->shapes[SRC].cfg.count);
    course whole = {0};
    walk(s, &whole, (walker){.state = first, .owed = owed});
    drain(s, &whole);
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
    run_loop(s, &alone, (walker){.state = at, .owed = owed}, it, (loop){0});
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
    walk(s, &whole,
         (walker){.state = with_defined_bounds(s, entry_state, whole.bounds),
                  .released.at[TGT] = entry_state->at[TGT],
                  .owed = owed});
    drain(s, &whole);
    s->tactic = outer;
    runners left = {0};
    for (uint32_t i = 0; i < whole.left.count; i++)
        SP_PUSH(s->arena, left, (runner){.state = whole.left.at[i].state});
    return left;
}
