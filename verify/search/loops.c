// A loop is run once as it comes, and then from a cut point that grows weaker until it closes.
#include "verify/search/loops.h"

enum { MOST_TRIES = 12, MOST_NESTED = 64 };

typedef struct experience {
    arrivals lessons;
    bool wants_peeling;
} experience;

// Adds to `all` each path that has come round and does not fit. Returns whether one lacks a
// measure.
static bool come_round(search *s, states returned, const junction *j, arrivals *all,
                       arrivals *lessons) {
    kernel *k = s->k;
    const state *entered = all->at->state;
    bool endless = false;
    for (uint32_t i = 0; i < returned.count && !s->failed; i++) {
        k->effort = s->tactic.needed;
        if (!sp_k_settle(k, returned.at[i]))
            sp_s_fail(s);
        if (j->cut && sp_s_enter(s, returned.at[i], j))
            continue;
        endless |= j->cut && k->endless;
        arrival it = {returned.at[i], entered, j->cut,
                      j->cut ? sp_k_sources(k, j->cut, entered) : NULL, false};
        SP_PUSH(s->arena, *all, it);
        if (lessons->count < MOST_TRIES)
            SP_PUSH(s->arena, *lessons, it);
    }
    return endless;
}

runners sp_s_close_loop(search *s, state *entry_state, arrivals *lessons, bool one_sided,
                        bool *wants_peeling, round_runner run_round, void *data) {
    kernel *k = s->k;
    k->effort = BY_FOLDING;
    sp_k_align(k, entry_state);
    age born = {k->terms.count, k->records};
    arrivals all = {0};
    SP_PUSH(s->arena, all, (arrival){.state = entry_state, .past = entry_state});
    for (uint32_t i = 0; i < lessons->count; i++)
        SP_PUSH(
            s->arena, all,
            (arrival){.state = lessons->at[i].state, .past = lessons->at[i].past, .stale = true});
    for (uint32_t tries = 0, measure = one_sided; !s->failed; tries++) {
        junction j = all.count > 1 || s->tactic.blunt ? sp_s_generalize(s, all, &born, measure)
                                                      : (junction){0};
        if (j.lonely.count && wants_peeling) {
            *wants_peeling = true;
            break;
        }
        if (tries == MOST_TRIES || (j.cut && !sp_s_enter(s, entry_state, &j))) {
            sp_s_fail(s);
            break;
        }
        stage turn = run_round(s, data, j.cut ? j.cut->state : entry_state);
        uint32_t known = all.count;
        if (come_round(s, turn.returned, &j, &all, lessons) && ++measure > j.measures.count)
            sp_s_fail(s);
        if (all.count == known)
            return turn.left;
    }
    return (runners){0};
}

static stage run_round(search *s, void *h, state *from) {
    stage in = {.s = s, .head = h};
    sp_s_run(&in, sp_s_released(sp_k_fork(s->k, from)));
    sp_s_finish(&in);
    return in;
}

static bool has_partners(search *s, const head *h) {
    const shape *of = &s->guide->shapes[SRC];
    for (uint32_t rank = h->header; rank < of->cfg.count; rank++)
        if (sp_s_in_loop(s->guide, SRC, h->header, of->cfg.order[rank]->first))
            SP_EACH_VALUE(op, of->cfg.order[rank])
                if (of->partner[op->id] && (sp_e_is_event(op) || op->op == SP_OP_PHI))
                    return true;
    return false;
}

static void hand_back(stage *outer, runners left) {
    for (uint32_t i = 0; i < left.count && !outer->s->failed; i++)
        sp_s_run(outer, left.at[i]);
}

void sp_s_run_loop(stage *outer, state *entry_state) {
    search *s = outer->s;
    kernel *k = s->k;
    if (sp_s_is_out_of_step(s, entry_state)) {
        hand_back(outer, sp_s_stride_past(s, entry_state));
        return;
    }
    side which = sp_s_loop_cut_at(s, entry_state, SRC) && !(sp_s_loop_cut_at(s, entry_state, TGT) &&
                                                            sp_s_awaited_cut(s, entry_state, TGT))
                     ? SRC
                     : TGT;
    head h = {outer->head,
              sp_s_released(entry_state).released,
              which,
              sp_s_loop_cut_at(s, entry_state, which),
              outer->head ? outer->head->depth + 1 : 0,
              false};
    h.holds_tgt = which == SRC && !sp_s_is_at_header(s, entry_state, TGT) && !has_partners(s, &h);
    s->failed |= s->gave_up |= h.depth > MOST_NESTED;
    k->effort = s->tactic.needed;
    void **found = sp_map_slot(s->arena, &s->lessons, &h.place, sizeof h.place);
    experience *known = *found ? *found : (*found = SP_NEW(s->arena, experience));
    // What tgt has done ahead of the loop, src may do in its first turn.
    bool peels = !sp_k_settle(k, entry_state) || s->tactic.peeled || known->wants_peeling;
    if (!peels) {
        runners left = sp_s_close_loop(
            s, entry_state, &known->lessons, false,
            s->guide->reshaped && !s->tactic.blunt ? &known->wants_peeling : NULL, run_round, &h);
        hand_back(outer, left);
        if (!known->wants_peeling)
            return;
    }
    stage first = run_round(s, &h, entry_state);
    entry_state = first.returned.count && !s->failed ? sp_s_join(s, first.returned) : NULL;
    hand_back(outer, first.left);
    if (entry_state)
        hand_back(outer,
                  sp_s_close_loop(s, entry_state, &known->lessons, false, NULL, run_round, &h));
}
