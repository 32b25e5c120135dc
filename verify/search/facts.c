// Guesses facts and permits that hold at a cut point. Each is kept only if it is true of every
// arrival so far.
#include "verify/search/loops.h"

enum { MOST_FACTS = 40, MOST_PERMITS = 32 };

static bool is_true_of_all(merging *m, sp_term fact) {
    for (uint32_t i = 0; i < m->list.count; i++)
        if (m->values[i] && !sp_k_holds(m->k, m->list.at[i].state,
                                        sp_k_instance(m->k, m->j.cut, m->values[i], fact)))
            return sp_s_errs(m->s);
    return true;
}

bool sp_s_try_fact(merging *m, sp_term fact) {
    for (uint32_t i = 0; i < m->inv->facts.count; i++)
        if (m->inv->facts.at[i] == fact)
            return true;
    if (sp_t_is_const(fact) || m->inv->facts.count >= MOST_FACTS || !is_true_of_all(m, fact))
        return sp_t_is_true(fact);
    SP_PUSH(m->s->arena, m->inv->facts, fact);
    return true;
}

bool sp_s_try_permit(merging *m, claim wanted) {
    for (uint32_t i = 0; i < m->list.count; i++) {
        const state *at = m->list.at[i].state;
        claim own = wanted;
        own.region = m->values[i] ? sp_s_region_in(m, i, wanted.region) : own.region;
        if (m->values[i] && !sp_k_permitted(m->k, at, &own, at->barriers) && !sp_s_errs(m->s))
            return false;
    }
    SP_PUSH(m->s->arena, m->inv->permits, wanted);
    return true;
}

static const entry *past_of(const merging *m, const arrival *a) {
    return (a->past ? a->past : &m->j.cut->past)->history;
}

// Where paths join, one of them has been taken.
static void recall_paths(merging *m) {
    sp_terms *t = m->k->c.t;
    sp_term any = sp_t_bool(t, false);
    for (uint32_t i = 0; i < m->list.count; i++) {
        sp_term all = sp_t_bool(t, true);
        uint32_t count = 0;
        for (const entry *e = m->list.at[i].state->history; e != m->j.cut->past.history;
             e = (const entry *)e->link.older)
            if (e->kind == FACT && count++ < MOST_FACTS)
                all = sp_t_and(t, all, e->fact);
        for (uint32_t j = 0; j < m->j.cut->sources.count; j++) {
            lane it = m->j.cut->variables.at[j], now = m->values[i][j];
            all = SP_T_ALL(t, all, sp_t_eq(t, it.bits, now.bits));
            if (it.poison->kind == SP_T_VAR)
                all = sp_t_and(t, all, sp_t_eq(t, it.poison, now.poison));
            if (it.undef->kind == SP_T_VAR)
                all = SP_T_ALL(t, all, sp_t_eq(t, it.varies, now.varies),
                               sp_t_eq(t, it.undef, now.undef));
            if (it.object)
                all = sp_t_and(t, all, sp_t_eq(t, it.object, now.object));
        }
        any = sp_t_or(t, any, all);
    }
    sp_s_try_fact(m, any);
}

// What every path has shown by itself.
static void keep_common(merging *m) {
    kernel *k = m->k;
    const arrival *first = &m->list.at[m->loop ? m->list.count - 1 : 0];
    uint32_t permits = 0, facts = 0;
    k->effort = BY_FOLDING;
    for (const entry *e = first->state->history; !m->loop && e != past_of(m, first);
         e = (const entry *)e->link.older) {
        if (e->kind == FACT && facts++ < 4 * MOST_FACTS && e->fact->kind != SP_T_AND)
            sp_s_try_fact(m, e->fact);
        if (e->kind != PERMIT || !sp_k_size(e->permit->region) || permits++ > MOST_PERMITS)
            continue;
        // The same bytes, or those at a pointer that the paths hand on.
        for (uint32_t j = 0; j <= m->j.cut->sources.count; j++) {
            claim it = {e->permit->region, e->permit->right, e->permit->guard,
                        .labels = e->permit->labels};
            int64_t distance;
            if (j && (m->values[0][j - 1].object != it.region.object || sp_k_size(it.region) < 0 ||
                      !sp_k_distance(sp_e_region(m->values[0][j - 1], NULL), it.region, &distance)))
                continue;
            if (j)
                it.region = sp_k_part(k, sp_e_region(m->j.cut->variables.at[j - 1], NULL), distance,
                                      sp_k_size(it.region));
            if (!sp_s_try_permit(m, it) && it.labels)
                sp_s_try_permit(m, (claim){it.region, it.right, .guard = it.guard});
        }
    }
    // A pointer that the paths hand on is as aligned as on each.
    for (uint32_t j = 0; j < m->j.cut->sources.count; j++)
        for (uint64_t align = 2; m->j.cut->variables.at[j].object && align <= 16; align *= 2)
            sp_s_try_fact(m, sp_e_aligned(&k->c, m->j.cut->variables.at[j].bits, align));
}

void sp_s_guess_facts(merging *m) {
    if (sp_s_is_blunt(m))
        return;
    if (m->loop) {
        sp_s_guess_counters(m);
        sp_s_try_hopes(m);
        return;
    }
    sp_s_try_hopes(m);
    if ((m->s->guide->reshaped && !m->s->tactic.blunt) || m->s->tactic.facts)
        keep_common(m);
    m->k->effort = BY_SMALL_QUERY;
    if (m->s->tactic.facts)
        recall_paths(m);
}
