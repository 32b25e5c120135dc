// Runs functions whose loops are out of step: rotated, unrolled, vectorized, or made one fill.
//
// Tgt leads, and each of its headers is a cut point. Src follows until it has done as much. Paths
// are not joined, so this is for small functions.
#include "verify/search/loops.h"

enum { MOST_NESTED = 8, MOST_RECENT = 24, MOST_EXTRA_TURNS = 64 };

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
    bool has_filled; // so a loop of tgt's that does nothing is what is left of src's
} walker;

typedef SP_VEC(walker) walkers;

// A loop that is being run. A side with no loop stands still.
typedef struct course {
    place place;
    loop loops[2];
    uint32_t depth;
    walker start;
    walkers returned, left; // in the latest round
} course;

static void walk(search *s, course *in, walker first);

static bool holds(const course *in, side which) {
    return in->depth && !in->loops[which].header;
}

static bool has_left(const course *in, const state *at) {
    side leader = holds(in, TGT) ? SRC : TGT;
    return in->depth && !sp_s_is_inside(in->loops[leader], at->at[leader]);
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
    for (uint32_t i = 0;
         i < others.count &&
         !sp_k_narrow(k, w->state, own, sp_k_value(k, w->state, TGT, others.at[i]));)
        i++;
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
    bool stays = w->lead[BYTES_STORED] > 0 || w->owed[it.header] > 1 ||
                 (at->at[TGT]->block && !sp_e_is_exit(at->at[TGT]));
    sp_term taken = sp_t_nonzero(k->c.t, tested->bits);
    sp_term likely = stays == (body == op->block->succs.at[0]) ? taken : sp_t_not(k->c.t, taken);
    k->effort = s->tactic.needed;
    if (!sp_k_truth(k, at, taken) && !sp_k_learn(k, at, likely))
        sp_k_learn(k, at, sp_t_not(k->c.t, likely));
}

static void step_side(search *s, const course *in, walker *w, side which) {
    state *at = w->state;
    const sp_value *op = at->at[which], *shared = op->op == SP_OP_LOAD || op->op == SP_OP_STORE
                                                      ? op->args[0]
                                                      : index_in(op);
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
    s->k->effort = which == SRC && op->op == SP_OP_LOAD ? s->tactic.needed : s->tactic.guessed;
    if (at->status == OPEN && !sp_k_step(s->k, at, which))
        sp_s_fail(s);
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
        walk(s, outer, left.at[i]);
}

static void run_loop(search *s, course *outer, walker w, loop src, loop tgt) {
    course in = {sp_s_released(w.state).released, {src, tgt}, .depth = outer->depth + 1};
    uint32_t turns = src.header && tgt.header ? sp_s_turns_for_one(src, tgt) : 0;
    in.start = (walker){.released = in.place, .owed = with_owed(s, w.owed, src.header, turns)};
    s->failed |= s->gave_up |= in.depth > MOST_NESTED;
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
        effort guessed = s->tactic.guessed;
        in.start.state = entries.at[i].state;
        s->tactic.guessed = turns ? guessed : BY_FOLDING;
        sp_s_close_loop(s, entries.at[i].state, &(arrivals){0}, !turns, NULL, run_round, &in);
        s->tactic.guessed = guessed;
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

// Tgt has stopped. Returns whether the walker has come to a cut point, and been dealt with.
static bool stops_src(search *s, course *in, walker *w) {
    const state *at = w->state;
    loop src = sp_s_loop_of(s->guide, SRC, at->at[SRC]),
         tgt = sp_s_loop_of(s->guide, TGT, at->at[TGT]);
    if (!src.header || w->released.at[SRC] || w->owed[src.header])
        return false;
    bool is_back = in->depth && at->at[TGT] == in->place.at[TGT];
    bool meets = !is_back && waits_at_header(s, w, TGT);
    if (is_back && src.header == in->loops[SRC].header) {
        if (at->at[SRC] == in->place.at[SRC])
            SP_PUSH(s->arena, in->returned, *w);
        return at->at[SRC] == in->place.at[SRC];
    }
    if (meets ? at->at[SRC] != sp_s_anchor(src, tgt) : !sp_s_is_at_header(s, at, SRC))
        return false;
    // Tgt may have taken turns outside any loop.
    work kind = sp_s_turn_work(src, BYTES_STORED) || meets ? BYTES_STORED : BYTES_LOADED;
    if (((w->lead[kind] > 0 && sp_s_turn_work(src, kind)) ||
         (!meets && sp_s_turn_work(src, EVENTS))) &&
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

// Makes one move. False where the walker has been dealt with.
static bool move(search *s, course *in, walker *w) {
    const sp_value *src = w->state->at[SRC], *tgt = w->state->at[TGT];
    bool at_header = waits_at_header(s, w, TGT), src_stays = is_final(src) || holds(in, SRC);
    if (!holds(in, TGT) && !at_header && !is_final(tgt) && !lags(tgt) &&
        tgt->op != SP_OP_UNREACHABLE)
        return step_side(s, in, w, w->lead[BYTES_STORED] > 0 && !src_stays ? SRC : TGT), true;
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
        if (has_left(in, w.state)) {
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

void sp_s_stride_through(search *s, state *first) {
    const uint8_t *owed = SP_NEW_ARRAY(s->arena, uint8_t, s->guide->shapes[SRC].cfg.count);
    walk(s, &(course){0}, (walker){.state = first, .owed = owed});
}
