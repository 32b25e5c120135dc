// Chooses the moves in loops that are out of step: unrolled, vectorized, or made one fill.
//
// Tgt leads, and each of its headers is a cut point. Src follows until it has done as much. This is
// for one such loop, or for all of a small function.
#include "verify/search/strides.h"

#include <string.h>

enum { MOST_EXTRA_TURNS = 64 };

static bool has_left(const course *in, const walker *w) {
    const state *at = w->state;
    side first = holds(in, TGT) ? SRC : TGT;
    return in->depth
               ? !sp_s_is_inside(in->loops[first], at->at[first])
               : sp_s_is_past(in, w, SRC) &&
                     (sp_s_is_past(in, w, TGT) || (sp_s_is_gone(in) && !sp_s_is_bulk(at->at[TGT])));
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

static bool waits_at_join(const search *s, const course *in, const walker *w, side which) {
    const sp_value *op = w->state->at[which];
    if (op == w->released.at[which] || !op->block || op->block->preds.count < 2 ||
        op != sp_e_skip(op->block->first) ||
        s->guide->shapes[which].is_header[sp_s_rank(&s->guide->shapes[which], op)])
        return false;
    return in->bounds.header ? !sp_s_is_past(in, w, which) : sp_s_is_inside(in->loops[which], op);
}

// Whether src leaves the loop before it comes round or has a choice.
static bool leaves_at_once(search *s, const course *in, walker w, loop it) {
    const sp_value *header = w.state->at[SRC];
    w.state = sp_k_copy(s->k, w.state);
    do {
        if (is_final(w.state->at[SRC]) || !sp_s_may_go_on(s))
            return false;
        sp_s_step_walker(s, in, &w, SRC);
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
    if (!src.header || sp_s_is_past(in, w, SRC) || w->released.at[SRC] || w->owed[src.header])
        return false;
    bool is_back = in->depth && at->at[TGT] == in->place.at[TGT];
    bool meets = !is_back && waits_at_header(s, w, TGT) && !sp_s_is_past(in, w, TGT);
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
    bool is_unrolled = !meets && sp_s_is_gone(in) && !w->is_uncounted && !sp_s_is_bulk(at->at[TGT]);
    if ((is_unrolled || (w->lead[kind] > 0 && sp_s_turn_work(src, kind)) ||
         (meets ? counts_less(s, at, src) : sp_s_turn_work(src, EVENTS))) &&
        w->extra_turns++ < MOST_EXTRA_TURNS)
        return false;
    if (!meets && leaves_at_once(s, in, *w, src))
        return false;
    sp_s_run_course(s, in, *w, src, meets ? tgt : (loop){0});
    return true;
}

static bool is_idle(loop it) {
    return !sp_s_turn_work(it, EVENTS) && !sp_s_turn_work(it, BYTES_STORED);
}

static void take_fill(search *s, const course *in, walker *w) {
    w->state = sp_s_gather_run(s, w->state);
    w->has_filled = true;
    w->lead[BYTES_STORED] = w->lead[BYTES_LOADED] = 0;
    sp_s_step_walker(s, in, w, TGT);
    sp_s_align(s, w->state, s->tactic.guessed);
}

// Whether src has yet to do what tgt has done on its way to a join.
static bool is_behind(search *s, const course *in, const walker *w) {
    const sp_value *op = w->state->at[SRC];
    loop it = sp_s_loop_of(s->guide, SRC, op);
    bool is_ahead = w->lead[BYTES_STORED] > 0 || w->lead[BYTES_LOADED] > 0;
    if (!it.header || sp_s_is_at_header(s, w->state, SRC))
        return it.header && (w->owed[it.header] || is_ahead);
    return !sp_s_is_latch_test(it, op) || is_ahead || w->owed[it.header] > 1 ||
           sp_s_is_inside(in->loops[TGT], w->state->at[TGT]);
}

// Src goes first where both ways of tgt's last test would otherwise have it take the same turns.
static side leader(const course *in, const walker *w) {
    const sp_value *src = w->state->at[SRC];
    uint32_t owed = w->owed[in->loops[SRC].header];
    bool is_due =
        sp_s_is_latch_test(in->loops[TGT], w->state->at[TGT]) && in->bounds.header &&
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
        return sp_s_step_walker(s, in, w, src_waits ? TGT : SRC), true;
    bool is_last =
        tgt->op == SP_OP_JUMP &&
        sp_s_is_same_loop(in, sp_s_loop_of(s->guide, TGT, tgt->block->succs.at[0]->first));
    // Between two turns, each path knows best how many are left.
    if (!src_waits && !sp_s_is_inside(in->loops[TGT], tgt) && !is_last) {
        w->released.at[TGT] = tgt;
        w->lineage = (uint32_t)s->steps;
        return true;
    }
    if (is_last && !src_waits && sp_s_is_latch_test(in->bounds, w->state->at[SRC]))
        return sp_s_step_walker(s, in, w, SRC), true;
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
        return sp_s_run_course(s, in, *w, (loop){0}, of_tgt), false;
    if (!holds(in, TGT) && !at_header && sp_s_is_bulk(tgt) && sp_s_has_written(s->k, w->state))
        return take_fill(s, in, w), true;
    if (!holds(in, SRC) && stops_src(s, in, w))
        return false;
    if (!src_stays) {
        sp_s_step_walker(s, in, w, SRC);
        if (src->op == tgt->op && lags(src) && !at_header && w->state->status == OPEN)
            sp_s_step_walker(s, in, w, TGT);
    } else if (at_header && !holds(in, TGT) && tgt != in->place.at[TGT]) {
        return sp_s_run_course(s, in, *w, (loop){0}, of_tgt), false;
    } else if (lags(tgt) && !holds(in, TGT)) {
        sp_s_step_walker(s, in, w, TGT);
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
         is_through = sp_s_is_past(in, w, TGT),
         src_stays = is_final(src) || holds(in, SRC) || sp_s_is_past(in, w, SRC),
         tgt_leads = !holds(in, TGT) && !at_header && !at_join && !is_through && !is_final(tgt) &&
                     !lags(tgt) && tgt->op != SP_OP_UNREACHABLE;
    if (at_join || waits_at_join(s, in, w, SRC))
        return catch_up(s, in, w, tgt_leads, src_stays);
    if (tgt_leads)
        return sp_s_step_walker(s, in, w, src_stays ? TGT : leader(in, w)), true;
    if (is_through)
        return !stops_src(s, in, w) && (sp_s_step_walker(s, in, w, SRC), true);
    return follow(s, in, w, src_stays);
}

// Src pays a turn each time that it comes to the header.
static void count_turn(search *s, walker *w, const sp_value *from) {
    const sp_value *now = w->state->at[SRC];
    uint32_t rank = sp_s_rank(&s->guide->shapes[SRC], now);
    if (!w->released.at[SRC] && now != from && sp_s_is_at_header(s, w->state, SRC) && w->owed[rank])
        w->owed = sp_s_with_owed(s, w->owed, rank, w->owed[rank] - 1U);
}

void sp_s_walk_course(search *s, course *in, walker first) {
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

void sp_s_drain(search *s, course *in) {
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
            sp_s_walk_course(s, in, first);
        }
    }
}
