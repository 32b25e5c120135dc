// Chooses the cheapest move that keeps the two functions level.
#include "verify/search/moves.h"

enum { FEW_DEBTS = 8 };

bool sp_s_runs_alone(const sp_value *op) {
    return !sp_e_is_event(op) && !sp_e_is_exit(op) && op->op != SP_OP_UNREACHABLE;
}

bool sp_s_awaits(const search *s, const runner *r, side which) {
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
        return sp_s_is_decided(s, at, TGT) && sp_s_step_side(s, r, TGT);
    if (sp_s_awaited_cut(s, at, which) && sp_s_runs_alone(op)) {
        if (forks(op))
            sp_s_decide_branch(s, at, which);
        if (at->status == OPEN)
            sp_s_step_side(s, r, which);
        return true;
    }
    // A branch whose partner has been taken has been decided.
    if ((forks(op) || op->op == SP_OP_NILCHECK) && !sp_s_awaits(s, r, which) &&
        partner_of(s, which, op))
        sp_s_decide_branch(s, at, which);
    if (at->status != OPEN)
        return true;
    if (sp_s_is_decided(s, at, which) ||
        (forks(op) && partner_of(s, which, op) && !sp_s_awaits(s, r, which)))
        return sp_s_step_side(s, r, which), true;
    if (!sp_s_acts(op) || op->op == SP_OP_NILCHECK ||
        (!sp_s_awaited_cut(s, at, which) &&
         (sp_s_awaits(s, r, which) || is_copy_of_next(s, at, which))))
        return false;
    if (!sp_e_is_event(op))
        return sp_s_step_side(s, r, which), true;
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

// The constants among the offsets from the underlying pointer.
static int64_t fixed_offset(const sp_value *pointer) {
    uint64_t sum = 0;
    for (; pointer->op == SP_OP_PTRADD; pointer = pointer->args[0])
        sum += pointer->args[1]->op == SP_OP_CONST ? (uint64_t)sp_const_bits(pointer->args[1]) : 0;
    return (int64_t)sum;
}

// Whether tgt's load seems to read some of the bytes that src's copy does.
static bool shares_source(const search *s, const sp_value *copy, const sp_value *load) {
    const sp_value *own = sp_s_underlying(copy->args[1]), *other = sp_s_underlying(load->args[0]);
    uint64_t distance =
        (uint64_t)fixed_offset(load->args[0]) - (uint64_t)fixed_offset(copy->args[1]);
    return (own->op == SP_OP_GLOBAL ? own->global == other->global
                                    : sp_s_counterpart_of(s, TGT, other) == own) &&
           (distance < sp_const_bits(copy->args[2]) || -distance < load->type->size);
}

// Whether src is about to rewrite bytes, as it does around a bit-field, that a new load of tgt's is
// yet to read. What src's read finds of their type does not last past its write.
static bool rewrites_too_soon(const search *s, const state *at) {
    const sp_value *src = at->at[SRC];
    if (!s->k->c.rules->stores_set_types || src->op != SP_OP_MEMMOVE || !src->tags ||
        src->args[0] != src->args[1] || src->args[2]->op != SP_OP_CONST || partner_of(s, SRC, src))
        return false;
    for (const sp_value *op = at->at[TGT]; op && op->block && sp_s_runs_alone(op); op = op->next)
        if (op->op == SP_OP_LOAD && op->tags && !partner_of(s, TGT, op) &&
            shares_source(s, src, op))
            return true;
    return false;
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

// Both sides are at ops that do more than compute, and neither waits.
static void act(search *s, runner *r) {
    state *at = r->state;
    const sp_value *src = at->at[SRC], *tgt = at->at[TGT];
    bool paired = (tgt->block && partner_of(s, SRC, src) == tgt) || are_alike(s, at);
    if (sp_s_errs(s) && sp_s_runs_alone(tgt)) {
        sp_s_step_side(s, r, TGT);
        return;
    }
    for (side which = SRC; which <= TGT && !paired; which++)
        if (sp_s_is_decided(s, at, which)) {
            sp_s_step_side(s, r, which);
            return;
        }
    if (paired && sp_s_runs_alone(src) && sp_s_runs_alone(tgt) && !forks(src)) {
        sp_s_step_pair(s, r);
        return;
    }
    if (paired && forks(src))
        sp_s_try_to_equate(s, at, src->args[0], tgt->args[0]);
    // Tgt moves as late as it can, so that src has shown what it needs.
    // Its store may be a field of src's copy, whose tags are true only from that copy on.
    bool is_field = tgt->op == SP_OP_STORE && tgt->tags && !partner_of(s, TGT, tgt) && src->tags &&
                    src->tags->field_count;
    side which = paired || is_field || !sp_s_awaits(s, r, SRC) ? SRC : TGT;
    if (starts_too_soon(s, at) || rewrites_too_soon(s, at))
        which = TGT;
    // What tgt does in place of a library call is defined only by what that call requires.
    bool is_folded = src->op == SP_OP_CALL && sp_call_effects(src)->flags & SP_FN_LIBRARY &&
                     !sp_call_effects(src)->heap && !partner_of(s, SRC, src) && !sp_e_is_event(tgt);
    if (!sp_s_runs_alone(at->at[which]) && !is_folded &&
        (!sp_e_is_event(at->at[which]) || sp_s_awaits(s, r, which) || !sp_s_awaits(s, r, !which)))
        which = !which;
    if (!sp_s_runs_alone(at->at[which])) {
        sp_s_take_event(s, r);
        return;
    }
    if (forks(at->at[which]) && !(which == SRC && (paired || sp_s_awaits(s, r, SRC))))
        sp_s_decide_branch(s, at, which);
    if (at->status == OPEN)
        sp_s_step_side(s, r, which);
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
        waits[which] = !sp_s_is_threaded(s, at, which);
    // Src may take tgt's pick only ahead of using the value.
    if (!waits[TGT] && sp_s_is_thawed(s, at))
        return sp_s_step_side(s, r, TGT), true;
    bool is_held = sp_s_nears_strides(s, at) && at->at[TGT]->op != SP_OP_JUMP;
    if (!waits[TGT] && !is_held && only_computes(at->at[TGT]) && at->at[TGT]->op != SP_OP_JUMP)
        return sp_s_compute(s, r, TGT), true;
    if ((!waits[SRC] && only_computes(at->at[SRC])) || at->at[SRC]->op == SP_OP_UNREACHABLE)
        return sp_s_compute(s, r, SRC), true;
    if (!waits[TGT] && !(is_held && waits[SRC]) && only_computes(at->at[TGT]))
        return sp_s_step_side(s, r, TGT), true;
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
