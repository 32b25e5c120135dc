// Takes an event or an exit: on both sides together, on one alone, or two calls crosswise.
#include "verify/search/moves.h"

enum { MOST_FAILED_MEETINGS = 50 };

static bool is_impossible(search *s, state *at) {
    const char *why = s->k->why;
    const sp_value *where = s->k->where;
    s->k->effort = s->tactic.guessed;
    bool closed = s->k->effort && sp_k_learn(s->k, at, sp_t_bool(s->k->c.t, false));
    sp_k_fail(s->k, where, why);
    return closed;
}

// Whether tgt's atomic stands for one that src is yet to come to, though a diff cannot pair them.
static bool has_like_atomic(const search *s, const state *at) {
    const sp_value *tgt = at->at[TGT];
    for (const sp_value *op = at->at[SRC]; tgt->ordering && op; op = op->next)
        if (sp_e_is_event(op))
            return op->op == tgt->op &&
                   partner_of(s, SRC, op) == (partner_of(s, TGT, tgt) ? tgt : NULL);
    return false;
}

// Takes two calls that tgt makes in the other order.
static bool cross(search *s, runner *r) {
    state *from = r->state;
    const sp_value *src = from->at[SRC], *tgt = from->at[TGT];
    if (src->op != SP_OP_CALL || tgt->op != SP_OP_CALL ||
        (partner_of(s, SRC, src) != sp_e_skip(tgt->next) &&
         partner_of(s, TGT, tgt) != sp_e_skip(src->next)))
        return false;
    s->k->effort = s->tactic.needed;
    r->state = sp_k_fork(s->k, from);
    if (!sp_k_cross(s->k, r->state))
        return false;
    r->released = (place){0};
    return true;
}

enum { BOTH = 2, MOVES };

// The order in which to try one side alone, the other alone, and both together.
static void order_moves(const search *s, const runner *r, bool paired, int moves[MOVES]) {
    int first = !sp_e_is_event(r->state->at[SRC]) || !sp_s_awaits(s, r, SRC) || paired ? SRC : TGT;
    int together = paired ? 0 : sp_s_awaits(s, r, (side)!first) ? 1 : 2;
    moves[together] = BOTH;
    moves[together == 0] = first;
    moves[together == 2 ? 1 : 2] = !first;
}

// Tries the moves that could take the event, each on a copy.
void sp_s_take_event(search *s, runner *r) {
    kernel *k = s->k;
    state *from = r->state;
    const sp_value *src = from->at[SRC], *tgt = from->at[TGT], *where = tgt;
    bool is_event[] = {sp_e_is_event(src), sp_e_is_event(tgt)};
    bool can_meet = is_event[SRC] ? is_event[TGT] : sp_e_is_exit(src) && sp_e_is_exit(tgt);
    bool is_awaited = has_like_atomic(s, from);
    bool is_copy = can_meet && s->guide->reshaped && src->op == SP_OP_CALL &&
                   !partner_of(s, TGT, tgt) && sp_s_kind_of(src) == sp_s_kind_of(tgt);
    bool paired = partner_of(s, SRC, src) == tgt || (is_awaited && can_meet) || is_copy;
    bool is_open[] = {is_event[SRC], is_event[TGT] && (can_meet || !is_awaited), can_meet};
    int moves[MOVES];
    order_moves(s, r, paired, moves);
    if (cross(s, r))
        return;
    const char *why = "src does something else at this point";
    if (paired)
        sp_s_equate_operands(s, from);
    for (const int *move = moves; move < moves + MOVES && sp_s_may_go_on(s); move++) {
        if (!is_open[*move])
            continue;
        r->state = sp_k_fork(k, from);
        k->effort = s->tactic.needed;
        if (*move == BOTH ? sp_k_meet(k, r->state) : sp_k_step(k, r->state, (side)*move)) {
            r->released = (place){{*move == TGT ? r->released.at[SRC] : NULL,
                                   *move == SRC ? r->released.at[TGT] : NULL}};
            return;
        }
        if (*move == BOTH || !can_meet) {
            why = k->why;
            where = k->where;
        }
        // A diff may pair the wrong calls, but seldom many. To go on would pile up holes.
        if (*move == BOTH && ++s->failed_meetings > MOST_FAILED_MEETINGS)
            break;
    }
    r->state = sp_k_fork(k, from);
    // The other side may yet come to a like event.
    if (!s->failed && (sp_s_runs_alone(src) || sp_s_runs_alone(tgt))) {
        sp_s_step_side(s, r, sp_s_runs_alone(src) ? SRC : TGT);
        return;
    }
    sp_k_fail(k, where, why);
    if (!is_impossible(s, r->state))
        sp_s_fail(s);
}
