// Schedules the states. They wait where blocks join, and go on from there as one.
#include "verify/search/walk.h"
#include "core/base/clock.h"

bool sp_s_fail(search *s) {
    if (!s->failed) {
        s->why = s->k->why;
        s->where = s->k->where;
    }
    s->failed = true;
    return false;
}

bool sp_s_errs(search *s) {
    s->dice = s->dice ? sp_hash_mix(s->dice, 1) | 1 : 0;
    return s->dice && s->dice % 16 == 1;
}

bool sp_s_may_go_on(search *s) {
    if (++s->steps % 64 == 0 && sp_cpu_now() > s->options->deadline)
        s->out_of_time = true;
    s->gave_up |= s->steps > s->most_steps;
    s->failed |= s->out_of_time || s->gave_up;
    return !s->failed;
}

static bool starts_block(const search *s, side which, const sp_value *op) {
    const shape *of = &s->guide->shapes[which];
    return op->block && of->firsts[sp_s_rank(of, op)] == op;
}

bool sp_s_is_at_header(const search *s, const state *at, side which) {
    const shape *of = &s->guide->shapes[which];
    return starts_block(s, which, at->at[which]) && of->is_header[sp_s_rank(of, at->at[which])];
}

uint32_t sp_s_loop_cut_at(const search *s, const state *at, side which) {
    const shape *of = &s->guide->shapes[which];
    return starts_block(s, which, at->at[which]) ? of->cut_of[sp_s_rank(of, at->at[which])] : 0;
}

const sp_value *sp_s_awaited_cut(const search *s, const state *at, side which) {
    const shape *own = &s->guide->shapes[!which], *of = &s->guide->shapes[which];
    const sp_value *op = at->at[which],
                   *cut_op = sp_s_loop_cut_at(s, at, !which)
                                 ? own->counterpart[sp_s_rank(own, at->at[!which])]
                                 : NULL;
    return cut_op && op != cut_op && op->block &&
                   (of->order[op->id] < of->order[cut_op->id] ||
                    sp_s_in_loop(s->guide, which, of->cut_of[sp_s_rank(of, cut_op)], op))
               ? cut_op
               : NULL;
}

bool sp_s_must_wait(const search *s, const runner *r, side which) {
    const sp_value *op = r->state->at[which];
    if (op == r->released.at[which] || !starts_block(s, which, op) || s->tactic.unrolled)
        return false;
    return sp_s_loop_cut_at(s, r->state, which) ||
           (which == SRC && sp_s_is_out_of_step(s, r->state)) ||
           (op->block->preds.count > 1 && !sp_s_is_at_header(s, r->state, which));
}

static bool is_at(const state *at, place it) {
    return at->at[SRC] == it.at[SRC] && at->at[TGT] == it.at[TGT];
}

static void park(stage *in, runner r) {
    state *at = r.state;
    search *s = in->s;
    const head *h = in->head;
    bool leaves =
        h && !is_at(at, h->place) && !sp_s_in_loop(s->guide, h->side, h->header, at->at[h->side]);
    for (const head *outer = h ? h->outer : NULL; outer; outer = outer->outer)
        leaves |= is_at(at, outer->place);
    if (leaves) {
        SP_PUSH(s->arena, in->left, r);
        return;
    }
    states *list = h && is_at(at, h->place) ? &in->returned : NULL;
    if (!list) {
        void **found = sp_map_slot(s->arena, &in->by_place, (const void *)at->at, sizeof at->at);
        list = *found ? *found : (*found = SP_NEW(s->arena, states));
        if (!list->count)
            SP_PUSH(s->arena, in->waiting, list);
    }
    SP_PUSH(s->arena, *list, at);
}

// A path that has left the loop is put off until the loop's invariant stands.
static bool has_left(const stage *in, const state *at) {
    const head *h = in->head;
    return h && at->at[h->side]->block && starts_block(in->s, h->side, at->at[h->side]) &&
           !sp_s_in_loop(in->s->guide, h->side, h->header, at->at[h->side]);
}

void sp_s_run(stage *in, runner first) {
    search *s = in->s;
    runners pending = {0};
    SP_PUSH(s->arena, pending, first);
    while (pending.count && !s->failed) {
        runner r = pending.at[--pending.count];
        bool moves = true;
        while (r.state->status == OPEN && sp_s_may_go_on(s) && !has_left(in, r.state) &&
               (moves = sp_s_move(in, &r)))
            ;
        if (r.state->status == OPEN && moves)
            SP_PUSH(s->arena, in->left, r);
        else if (r.state->status == OPEN)
            park(in, r);
        for (uint32_t i = 0; r.state->status == JUSTIFIED && i < r.state->next.count; i++)
            SP_PUSH(s->arena, pending,
                    (runner){r.state->next.at[i],
                             r.released,
                             {r.forked[SRC], r.forked[TGT]},
                             r.unaligned,
                             r.unpaid});
    }
}

runner sp_s_released(state *at) {
    return (runner){at, .released = {{at->at[SRC], at->at[TGT]}}};
}

static bool comes_first(const search *s, const state *a, const state *b) {
    for (side which = SRC; which <= TGT; which++) {
        const uint32_t *order = s->guide->shapes[which].order;
        uint32_t x = a->at[which]->block ? order[a->at[which]->id] : UINT32_MAX;
        uint32_t y = b->at[which]->block ? order[b->at[which]->id] : UINT32_MAX;
        if (x != y)
            return x < y;
    }
    return false;
}

// A side stays where it is while the other is on its way to the like place.
static void go_on_from(stage *in, state *at) {
    runner r = sp_s_released(at);
    if (sp_s_is_out_of_step(in->s, at)) {
        sp_s_run_loop(in, at);
        return;
    }
    bool cuts[] = {sp_s_loop_cut_at(in->s, at, SRC), sp_s_loop_cut_at(in->s, at, TGT)};
    for (side which = SRC; which <= TGT; which++) {
        if (!cuts[!which] && sp_s_must_wait(in->s, &(runner){.state = at}, !which) &&
            sp_s_runs_alone(at->at[!which]) &&
            (sp_s_awaited_cut(in->s, at, !which) || sp_s_is_on_way_to(in->s, at, !which))) {
            r.released.at[which] = NULL;
            cuts[which] = false;
            break;
        }
    }
    if (cuts[SRC] || cuts[TGT])
        sp_s_run_loop(in, at);
    else
        sp_s_run(in, r);
}

void sp_s_finish(stage *in) {
    search *s = in->s;
    while (in->waiting.count && !s->failed) {
        uint32_t next = 0;
        for (uint32_t i = 1; i < in->waiting.count; i++)
            next = comes_first(s, in->waiting.at[i]->at[0], in->waiting.at[next]->at[0]) ? i : next;
        states list = *in->waiting.at[next];
        *in->waiting.at[next] = (states){0};
        in->waiting.at[next] = in->waiting.at[--in->waiting.count];
        sp_s_write_off(s, list.at[0]);
        states joined = sp_s_join_alike(s, list);
        for (uint32_t i = 0; i < joined.count && !s->failed; i++) {
            go_on_from(in, joined.at[i]);
        }
    }
}

void sp_s_walk(search *s, state *first) {
    stage in = {.s = s};
    sp_s_run(&in, (runner){.state = first});
    sp_s_finish(&in);
}
