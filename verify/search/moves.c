// Chooses the cheapest move that keeps the two functions level, and makes it.
#include "verify/search/walk.h"

enum { FEW_HOLES = 24, FEW_DEBTS = 8, MOST_FAILED_MEETINGS = 50 };

static bool forks(const sp_value *op) {
    return op->op == SP_OP_BRANCH || op->op == SP_OP_SWITCH;
}

static bool only_computes(const sp_value *op) {
    return !sp_s_acts(op) && (!sp_has_trait(op, SP_ENDS_BLOCK) || op->op == SP_OP_JUMP);
}

bool sp_s_runs_alone(const sp_value *op) {
    return !sp_e_is_event(op) && !sp_e_is_exit(op) && op->op != SP_OP_UNREACHABLE;
}

static const sp_value *partner_of(const search *s, side which, const sp_value *op) {
    return op->block ? s->guide->shapes[which].partner[op->id] : NULL;
}

// Whether the op's partner is yet to come.
static bool awaits(const search *s, const runner *r, side which) {
    const sp_value *partner = partner_of(s, which, r->state->at[which]),
                   *other = r->state->at[!which];
    if (!partner || !other->block || partner == r->forked[!which])
        return false;
    const shape *of = &s->guide->shapes[!which];
    if (partner->block == other->block)
        return of->order[partner->id] >= of->order[other->id];
    return sp_s_leads_to(s->guide, !which, other, partner) ||
           sp_s_shares_loop(s->guide, !which, partner, other);
}

static bool same_terms(const sp_type *type, value a, value b) {
    for (uint32_t i = 0; a != b && i < type->lane_count; i++)
        if (a[i].bits != b[i].bits || a[i].poison != b[i].poison || a[i].undef != b[i].undef ||
            a[i].object != b[i].object)
            return false;
    return true;
}

static bool try_to_equate(search *s, state *at, const sp_value *src, const sp_value *tgt) {
    kernel *k = s->k;
    value a = sp_k_value(k, at, SRC, src), b = sp_k_value(k, at, TGT, tgt);
    if (!a || !b || !sp_type_equal(src->type, tgt->type))
        return false;
    k->effort = s->tactic.guessed;
    return same_terms(src->type, a, b) ||
           (sp_s_may_refine(s, at, src->type, a, b) && sp_k_narrow(k, at, src, b));
}

static void equate_operands(search *s, state *at) {
    const sp_value *src = at->at[SRC], *tgt = at->at[TGT];
    for (uint32_t i = 0; src->arg_count == tgt->arg_count && i < src->arg_count; i++)
        try_to_equate(s, at, src->args[i], tgt->args[i]);
}

// Whether the other function has the branch's condition in a select, so that it may go both ways.
static bool is_selected(const search *s, side which, const sp_value *branch) {
    const sp_value *like = s->guide->namesakes[which][branch->args[0]->id];
    for (const sp_value *op = like; op && !partner_of(s, which, branch); op = op->next)
        if (op->op == SP_OP_SELECT && op->args[0] == like)
            return true;
    return false;
}

// Asks which way a branch goes, where the other side may have decided it in other words.
void sp_s_decide_branch(search *s, state *at, side which) {
    kernel *k = s->k;
    const sp_value *op = at->at[which];
    value tested = sp_k_value(k, at, which, op->args[0]);
    uint32_t count = op->op == SP_OP_SWITCH ? op->arg_count - 1 : 1;
    bool may_ask = (s->tactic.guessed || (s->tactic.needed && partner_of(s, which, op))) &&
                   !is_selected(s, which, op);
    for (k->effort = BY_FOLDING; tested && k->effort <= (may_ask ? BY_SMALL_QUERY : BY_FOLDING);
         k->effort++) {
        bool open = false;
        for (uint32_t i = 0; i < count; i++) {
            sp_term taken =
                op->op == SP_OP_SWITCH
                    ? sp_t_eq(k->c.t, tested->bits, sp_k_value(k, at, which, op->args[i + 1])->bits)
                    : sp_t_nonzero(k->c.t, tested->bits);
            truth known = sp_k_truth(k, at, taken);
            if (known == IS_TRUE || (!known && k->effort && sp_k_learn(k, at, taken)))
                return;
            open |= !known && !(k->effort && sp_k_learn(k, at, sp_t_not(k->c.t, taken)));
        }
        if (!open)
            return;
    }
}

static bool is_impossible(search *s, state *at) {
    const char *why = s->k->why;
    const sp_value *where = s->k->where;
    s->k->effort = s->tactic.guessed;
    bool closed = s->k->effort && sp_k_learn(s->k, at, sp_t_bool(s->k->c.t, false));
    sp_k_fail(s->k, where, why);
    return closed;
}

static const sp_value *counterpart_of(const search *s, side which, const sp_value *op) {
    if (op->op == SP_OP_PARAM)
        return s->guide->shapes[!which].func->params.at[op->aux];
    return partner_of(s, which, op) ? partner_of(s, which, op) : s->guide->namesakes[which][op->id];
}

// Src's `freeze` of undef may give anything. Passes take zero.
static void pick_member(search *s, state *at, const sp_value *frozen) {
    value own = sp_k_value(s->k, at, SRC, frozen);
    if (!own || frozen->type->kind != SP_TYPE_INT ||
        !sp_t_is_true(sp_e_ill_defined(&s->k->c, *own)))
        return;
    lane zero = sp_e_defined(&s->k->c, sp_t_const(s->k->c.t, frozen->type->bits, 0));
    sp_k_narrow(s->k, at, frozen, sp_memdup(s->arena, &zero, sizeof zero));
}

// Src may then pick what tgt has frozen. If tgt used the value elsewhere too, that would lose what
// src goes on to require of it.
static bool is_only_frozen(const search *s, const sp_value *frozen) {
    const shape *of = &s->guide->shapes[TGT];
    for (uint32_t i = of->order[frozen->id] + 1; i < of->ops.count; i++)
        for (uint32_t j = 0; j < of->ops.at[i]->arg_count; j++)
            if (of->ops.at[i]->args[j] == frozen->args[0])
                return false;
    return true;
}

// The value of the last store that a load of src's may meet, where the load's bytes held it before.
static value stored_again(search *s, const state *at, const sp_value *load) {
    enum { MOST_STORES = 3 };
    kernel *k = s->k;
    value pointer = sp_k_value(k, at, SRC, load->args[0]), stored = NULL;
    region from = sp_e_region(*pointer, sp_e_word(&k->c, load->type->size));
    const labels *with = sp_k_labels_of(k, at, from);
    state before = *at;
    k->effort = BY_FOLDING;
    for (int i = 0; i < MOST_STORES; i++) {
        const record *by = sp_k_writer(k, at, before.memory[SRC], from, with);
        if (!by->link.older || by->maybe || by->is_cell || by->region.address == from.address ||
            by->content.kind != OF_VALUE || !sp_type_equal(by->content.type, load->type) ||
            (stored && !same_terms(load->type, stored, by->content.value)))
            return NULL;
        stored = by->content.value;
        before.memory[SRC] = (const record *)by->link.older;
        if (same_terms(load->type, stored, sp_k_peek(k, &before, SRC, from, with, load->type)))
            return stored;
    }
    return NULL;
}

static bool step_side(search *s, runner *r, side which) {
    s->k->effort = s->tactic.guessed;
    const sp_value *op = r->state->at[which];
    if (forks(op) || op->op == SP_OP_NILCHECK) {
        r->forked[which] =
            r->forked[!which] && r->forked[!which] == partner_of(s, which, op) ? NULL : op;
        r->forked[!which] = r->forked[which] ? r->forked[!which] : NULL;
    }
    r->released.at[which] = NULL;
    r->unaligned += sp_makes_memory(op);
    bool freezes = op->op == SP_OP_FREEZE && !partner_of(s, which, op);
    if (freezes && which == SRC)
        pick_member(s, r->state, op->args[0]);
    if (!sp_k_step(s->k, r->state, which))
        return sp_s_fail(s);
    bool is_dropped = which == SRC && op->op == SP_OP_LOAD && !partner_of(s, SRC, op);
    value kept = is_dropped && s->tactic.guessed && r->state->status == OPEN
                     ? stored_again(s, r->state, op)
                     : NULL;
    s->k->effort = kept ? BY_ANY_QUERY : s->tactic.guessed;
    if (kept)
        sp_k_narrow(s->k, r->state, op, kept);
    const sp_value *thawed = freezes && which == TGT ? counterpart_of(s, TGT, op->args[0]) : NULL;
    if (thawed && r->state->status == OPEN && !try_to_equate(s, r->state, thawed, op) &&
        s->tactic.guessed && is_only_frozen(s, op) && sp_type_equal(thawed->type, op->type)) {
        s->k->effort = BY_SMALL_QUERY;
        sp_k_narrow(s->k, r->state, thawed, sp_k_value(s->k, r->state, TGT, op));
    }
    return true;
}

static void align_soon(search *s, runner *r) {
    const state *at = r->state;
    uint32_t holes =
        at->aligned[SRC] ? at->aligned[SRC]->link.depth - at->aligned[TGT]->link.depth : 0;
    if (holes > FEW_HOLES && r->unaligned < holes)
        return;
    // What both have written is likely to agree, and is easiest to show at once.
    bool both = at->memory[SRC] != at->aligned[SRC] && at->memory[TGT] != at->aligned[TGT];
    s->k->effort = BY_FOLDING;
    sp_k_align(s->k, r->state);
    if ((both || !holes) && s->tactic.guessed &&
        at->memory[SRC]->link.depth - at->memory[TGT]->link.depth != holes) {
        s->k->effort = s->tactic.guessed < BY_SMALL_QUERY ? s->tactic.guessed : BY_SMALL_QUERY;
        sp_k_align(s->k, r->state);
    }
    r->unaligned = 0;
}

// The latest write that src's load may meet and tgt's memory has not, or NULL.
static const record *hole_met(search *s, const state *at, const sp_value *load, region *from) {
    kernel *k = s->k;
    value pointer = sp_k_value(k, at, SRC, load->args[0]);
    if (!pointer || at->memory[SRC] == at->memory[TGT])
        return NULL;
    *from = sp_e_region(*pointer, sp_e_word(&k->c, load->type->size));
    k->effort = BY_FOLDING;
    const record *writer = sp_k_writer(k, at, at->memory[SRC], *from, NULL);
    return sp_k_descends(at->memory[TGT], writer) ? NULL : writer;
}

// Whether the load may meet a hole, but only at some offset.
static bool is_doubtful(search *s, const state *at, const sp_value *load) {
    region from;
    const record *writer = hole_met(s, at, load, &from);
    int64_t distance;
    return writer && writer->region.object == from.object && writer->region.length &&
           !sp_k_distance(from, writer->region, &distance);
}

// A load that passes all that src has written alone needs no alignment, and an early one can lose
// the proof: where src has stored back an integer, it would take the pointer that tgt has there
// yet.
static bool needs_alignment(search *s, const state *at, const sp_value *op) {
    return at->memory[SRC] != at->memory[TGT] &&
           (op->op != SP_OP_LOAD || !sp_k_descends(at->memory[SRC], at->memory[TGT]) ||
            hole_met(s, at, op, &(region){0}));
}

// Src is about to require its address to be defined. That is best known ahead of comparing it.
static state *with_defined_address(search *s, state *at) {
    kernel *k = s->k;
    value src = sp_k_value(k, at, SRC, at->at[SRC]->args[0]),
          tgt = sp_k_value(k, at, TGT, at->at[TGT]->args[0]);
    sp_term doubt = src && tgt ? sp_e_ill_defined(&k->c, *src) : NULL;
    if (!doubt || !s->guide->reshaped || same_terms(at->at[SRC]->args[0]->type, src, tgt) ||
        sp_k_truth(k, at, doubt))
        return at;
    sp_k_split(k, at, doubt);
    state *undefined = at->next.at[0], *defined = at->next.at[1];
    k->effort = BY_FOLDING;
    if (undefined->status == OPEN)
        sp_k_step(k, undefined, SRC);
    return undefined->status == CLOSED && defined->status == OPEN ? defined : sp_k_fork(k, at);
}

static void step_pair(search *s, runner *r) {
    const sp_value *src = r->state->at[SRC], *tgt = r->state->at[TGT];
    if (src->op == SP_OP_LOAD || src->op == SP_OP_STORE)
        r->state = with_defined_address(s, r->state);
    state *at = r->state;
    // Tgt's choice is made first, and its local must be alive first.
    // So is its copy, where src's own write would end the type that its read has found.
    bool copies =
        (src->op == SP_OP_MEMCPY || src->op == SP_OP_MEMMOVE) && s->k->c.rules->stores_set_types;
    side first = copies || src->op == SP_OP_LIFE_START ||
                         (src->ordering && src->op == SP_OP_LOAD) ||
                         !sp_has_trait(src, SP_TAKES_MEMORY)
                     ? TGT
                     : SRC;
    if (src->op != SP_OP_LIFE_START && src->op != SP_OP_LIFE_END)
        equate_operands(s, at);
    if (src->op == SP_OP_NILCHECK) {
        step_side(s, r, SRC);
        return;
    }
    if (needs_alignment(s, at, src))
        align_soon(s, r);
    bool doubts = src->op == SP_OP_LOAD && is_doubtful(s, at, src);
    effort guessed = s->tactic.guessed;
    s->tactic.guessed = doubts ? s->tactic.needed : guessed;
    s->k->parts_holes = doubts;
    bool goes_on = step_side(s, r, first) && at->status == OPEN && step_side(s, r, !first) &&
                   at->status == OPEN;
    s->tactic.guessed = guessed;
    s->k->parts_holes = false;
    if (!goes_on)
        return;
    // That calls for facts about the offset.
    if (src->type->lane_count && !try_to_equate(s, at, src, tgt) && doubts && !s->tactic.facts &&
        !s->tactic.parted && !s->guide->reshaped) {

        sp_k_fail(s->k, src, "it may read bytes that are not shown to be tgt's");
        sp_s_fail(s);
    }
    if (sp_makes_memory(src))
        align_soon(s, r);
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
    int first = !sp_e_is_event(r->state->at[SRC]) || !awaits(s, r, SRC) || paired ? SRC : TGT;
    int together = paired ? 0 : awaits(s, r, (side)!first) ? 1 : 2;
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
        equate_operands(s, from);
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
        step_side(s, r, sp_s_runs_alone(src) ? SRC : TGT);
        return;
    }
    sp_k_fail(k, where, why);
    if (!is_impossible(s, r->state))
        sp_s_fail(s);
}

static bool is_decided(search *s, const state *at, side which) {
    const sp_value *op = at->at[which];
    value tested =
        forks(op) || op->op == SP_OP_NILCHECK ? sp_k_value(s->k, at, which, op->args[0]) : NULL;
    if (!tested || op->op != SP_OP_SWITCH)
        return tested && sp_k_truth(s->k, at, sp_t_nonzero(s->k->c.t, tested->bits));
    bool all_false = true;
    for (uint32_t i = 1; i < op->arg_count; i++) {
        truth taken = sp_k_truth(
            s->k, at,
            sp_t_eq(s->k->c.t, tested->bits, sp_k_value(s->k, at, which, op->args[i])->bits));
        if (taken == IS_TRUE)
            return true;
        all_false &= taken == IS_FALSE;
    }
    return all_false;
}

bool sp_s_is_on_way_to(const search *s, const state *at, side which) {
    const sp_block *block = at->at[which]->block,
                   *namesake =
                       at->at[!which]->block
                           ? s->guide->shapes[!which]
                                 .namesakes[sp_s_rank(&s->guide->shapes[!which], at->at[!which])]
                           : NULL;
    for (const uint32_t *rank = s->guide->shapes[which].cfg.rank;
         block && namesake && block->last->op == SP_OP_JUMP &&
         rank[block->id] < rank[namesake->id] && rank[block->id] < rank[block->succs.at[0]->id];) {
        block = block->succs.at[0];
        if (block == namesake)
            return true;
    }
    return false;
}

// Whether the op is a copy of the next that the other side will run, as in a threaded block.
static bool is_copy_of_next(const search *s, const state *at, side which) {
    const sp_value *op = at->at[which], *next = at->at[!which];
    while (next && !sp_s_acts(next))
        next = next->next;
    const sp_value *partner = next ? partner_of(s, !which, next) : NULL;
    return next && s->guide->reshaped && next->op == op->op &&
           sp_type_equal(next->type, op->type) && !(partner && partner->block == op->block) &&
           !sp_s_is_on_way_to(s, at, which);
}

// One side waits at a join. Returns whether the other has moved towards its own.
static bool catch_up(stage *in, runner *r, side which) {
    search *s = in->s;
    state *at = r->state;
    const sp_value *op = at->at[which];
    if (which == TGT && in->head && in->head->holds_tgt && in->head->place.at[TGT] == op)
        return false;
    if (which == TGT && sp_s_is_out_of_step(s, at))
        return is_decided(s, at, TGT) && step_side(s, r, TGT);
    if (sp_s_awaited_cut(s, at, which) && sp_s_runs_alone(op)) {
        if (forks(op))
            sp_s_decide_branch(s, at, which);
        if (at->status == OPEN)
            step_side(s, r, which);
        return true;
    }
    // A branch whose partner has been taken has been decided.
    if ((forks(op) || op->op == SP_OP_NILCHECK) && !awaits(s, r, which) && partner_of(s, which, op))
        sp_s_decide_branch(s, at, which);
    if (at->status != OPEN)
        return true;
    if (is_decided(s, at, which) || (forks(op) && partner_of(s, which, op) && !awaits(s, r, which)))
        return step_side(s, r, which), true;
    if (!sp_s_acts(op) || op->op == SP_OP_NILCHECK ||
        (!sp_s_awaited_cut(s, at, which) && (awaits(s, r, which) || is_copy_of_next(s, at, which))))
        return false;
    if (!sp_e_is_event(op))
        return step_side(s, r, which), true;
    s->k->effort = s->tactic.needed;
    r->state = sp_k_fork(s->k, at);
    if (sp_k_step(s->k, r->state, which))
        return r->released.at[which] = NULL, true;
    r->state = sp_k_fork(s->k, at);
    return false;
}

// Whether src is about to start a lifetime that tgt starts later in its block.
static bool starts_too_soon(const search *s, const state *at) {
    const sp_value *src = at->at[SRC],
                   *local = src->op == SP_OP_LIFE_START ? partner_of(s, SRC, src->args[0]) : NULL;
    uint32_t index = local ? s->k->frames[TGT].origin_of[local->id] : 0;
    value alive = index && sp_e_is_fixed(local) ? sp_k_bound(at, &s->k->lives[TGT][index]) : NULL;
    for (const sp_value *op = at->at[TGT];
         alive && sp_t_is_false(alive->bits) && op && op->block && sp_s_runs_alone(op);
         op = op->next)
        if (op->op == SP_OP_LIFE_START && op->args[0] == local)
            return true;
    return false;
}

// A value that tgt computes in another way is best made one with src's before more depends on it.
static void compute(search *s, runner *r, side which) {
    const shape *other = &s->guide->shapes[!which];
    const sp_value *op = r->state->at[which], *like = s->guide->namesakes[which][op->id],
                   *there = r->state->at[!which];
    if (!step_side(s, r, which) || r->state->status != OPEN)
        return;
    if (like && like->block == there->block && other->order[like->id] < other->order[there->id])
        try_to_equate(s, r->state, which == SRC ? op : like, which == SRC ? like : op);
    if (op->op != (which == SRC ? SP_OP_SEXT : SP_OP_ZEXT) || !s->tactic.guessed ||
        (like && like->op == op->op))
        return;
    // What cannot be negative is widened with zeros, under a new name.
    value narrow = sp_k_value(s->k, r->state, which, op->args[0]);
    uint32_t key[] = {narrow->bits->id, narrow->poison->id, narrow->undef->id, op->type->bits};
    void **widened = sp_map_slot(s->arena, &s->widenings, key, sizeof key);
    if (which == TGT)
        *widened = (void *)op;
    else if (*widened)
        try_to_equate(s, r->state, op, *widened);
}

// A pass that copies a block leaves a diff more than one op to choose from.
static bool are_alike(search *s, const state *at) {
    const sp_value *src = at->at[SRC], *tgt = at->at[TGT];
    if (src->op != tgt->op || !s->guide->reshaped || !sp_type_equal(src->type, tgt->type) ||
        (src->op != SP_OP_BRANCH && !sp_s_acts(src)) || src->arg_count != tgt->arg_count ||
        sp_e_is_event(src) || sp_e_is_event(tgt))
        return false;
    for (uint32_t i = 0; i < src->arg_count; i++) {
        value a = sp_k_value(s->k, at, SRC, src->args[i]),
              b = sp_k_value(s->k, at, TGT, tgt->args[i]);
        if (!a || !b || !sp_type_equal(src->args[i]->type, tgt->args[i]->type) ||
            a->bits != b->bits)
            return false;
    }
    return true;
}

// Whether the other side has skipped this block, whose branch the path has decided already.
static bool is_threaded(search *s, const state *at, side which) {
    const shape *other = &s->guide->shapes[!which];
    const sp_value *op = at->at[which];
    const sp_block *ahead =
        at->at[!which]->block ? other->namesakes[sp_s_rank(other, at->at[!which])] : NULL;
    if (!ahead || ahead == op->block || sp_s_loop_cut_at(s, at, which) ||
        !sp_s_leads_to(s->guide, which, op, ahead->first))
        return false;
    while (op->next && only_computes(op))
        op = op->next;
    if (!forks(op))
        return false;
    state *copy = sp_k_copy(s->k, at);
    s->k->effort = BY_FOLDING;
    while (copy->status == OPEN && copy->at[which] != op && sp_k_step(s->k, copy, which))
        ;
    return copy->status == OPEN && is_decided(s, copy, which);
}

// Both sides are at ops that do more than compute, and neither waits.
static void act(search *s, runner *r) {
    state *at = r->state;
    const sp_value *src = at->at[SRC], *tgt = at->at[TGT];
    bool paired = partner_of(s, SRC, src) == tgt || are_alike(s, at);
    if (sp_s_errs(s) && sp_s_runs_alone(tgt)) {
        step_side(s, r, TGT);
        return;
    }
    for (side which = SRC; which <= TGT && !paired; which++)
        if (is_decided(s, at, which)) {
            step_side(s, r, which);
            return;
        }
    if (paired && sp_s_runs_alone(src) && sp_s_runs_alone(tgt) && !forks(src)) {
        step_pair(s, r);
        return;
    }
    if (paired && forks(src))
        try_to_equate(s, at, src->args[0], tgt->args[0]);
    // Tgt moves as late as it can, so that src has shown what it needs.
    side which = paired || !awaits(s, r, SRC) ? SRC : TGT;
    if (starts_too_soon(s, at))
        which = TGT;
    // What tgt does in place of a library call is defined only by what that call requires.
    bool is_folded = src->op == SP_OP_CALL && sp_call_effects(src)->flags & SP_FN_LIBRARY &&
                     !sp_call_effects(src)->heap && !partner_of(s, SRC, src) && !sp_e_is_event(tgt);
    if (!sp_s_runs_alone(at->at[which]) && !is_folded &&
        (!sp_e_is_event(at->at[which]) || awaits(s, r, which) || !awaits(s, r, !which)))
        which = !which;
    if (!sp_s_runs_alone(at->at[which])) {
        sp_s_take_event(s, r);
        return;
    }
    if (forks(at->at[which]) && !(which == SRC && (paired || awaits(s, r, SRC))))
        sp_s_decide_branch(s, at, which);
    if (at->status == OPEN)
        step_side(s, r, which);
}

// Whether tgt is about to freeze a value of which src has its own already.
static bool is_thawed(search *s, const state *at) {
    const sp_value *op = at->at[TGT], *own = op->op == SP_OP_FREEZE && !partner_of(s, TGT, op)
                                                 ? counterpart_of(s, TGT, op->args[0])
                                                 : NULL;
    return own && at->at[SRC]->op != SP_OP_FREEZE && sp_k_value(s->k, at, SRC, own) &&
           is_only_frozen(s, op);
}

bool sp_s_move(stage *in, runner *r) {
    search *s = in->s;
    state *at = r->state;
    sp_s_write_off(s, at);
    if (at->owed.count > 2 * r->unpaid + FEW_DEBTS) {
        s->k->effort = BY_FOLDING;
        sp_k_settle(s->k, at);
        r->unpaid = at->owed.count;
    }
    bool waits[] = {sp_s_must_wait(s, r, SRC), sp_s_must_wait(s, r, TGT)};
    for (side which = SRC; which <= TGT && waits[SRC] && waits[TGT]; which++)
        waits[which] = !is_threaded(s, at, which);
    // Src may take tgt's pick only ahead of using the value.
    if (!waits[TGT] && is_thawed(s, at))
        return step_side(s, r, TGT), true;
    bool is_held = sp_s_nears_strides(s, at) && at->at[TGT]->op != SP_OP_JUMP;
    if (!waits[TGT] && !is_held && only_computes(at->at[TGT]) && at->at[TGT]->op != SP_OP_JUMP)
        return compute(s, r, TGT), true;
    if ((!waits[SRC] && only_computes(at->at[SRC])) || at->at[SRC]->op == SP_OP_UNREACHABLE)
        return compute(s, r, SRC), true;
    if (!waits[TGT] && !(is_held && waits[SRC]) && only_computes(at->at[TGT]))
        return step_side(s, r, TGT), true;
    if (waits[SRC] || waits[TGT]) {
        side other = waits[SRC] ? TGT : SRC;
        if (waits[other] || catch_up(in, r, other))
            return !waits[other];
        // It would come back to the same place.
        if (r->released.at[other] != at->at[other] || sp_s_loop_cut_at(s, at, !other) ||
            (in->head && in->head->holds_tgt))
            return false;
        r->released.at[!other] = at->at[!other];
        return true;
    }
    act(s, r);
    return true;
}
