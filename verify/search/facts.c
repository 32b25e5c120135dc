// Guesses facts and permits that hold at a cut point, and measures that fall round a loop. Each is
// kept only if it is true of every arrival so far.
#include "verify/search/guide.h"

enum { MOST_FACTS = 40, MOST_PERMITS = 32, MOST_COUNTERS = 6 };

static bool is_true_of_all(merging *m, sp_term fact) {
    for (uint32_t i = 0; i < m->list.count; i++)
        if (m->values[i] && !sp_k_holds(m->k, m->list.at[i].state,
                                        sp_k_instance(m->k, m->j.cut, m->values[i], fact)))
            return sp_s_errs(m->s);
    return true;
}

static void try_fact(merging *m, sp_term fact) {
    for (uint32_t i = 0; i < m->inv->facts.count; i++)
        if (m->inv->facts.at[i] == fact)
            return;
    if (!sp_t_is_const(fact) && m->inv->facts.count < MOST_FACTS && is_true_of_all(m, fact))
        SP_PUSH(m->s->arena, m->inv->facts, fact);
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
    try_fact(m, any);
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
            try_fact(m, e->fact);
        if (e->kind != PERMIT || permits++ > MOST_PERMITS)
            continue;
        // The same bytes, or those at a pointer that the paths hand on.
        for (uint32_t j = 0; j <= m->j.cut->sources.count; j++) {
            claim it = {.region = e->permit->region,
                        .right = e->permit->right,
                        .labels = e->permit->labels,
                        .guard = e->permit->guard};
            int64_t distance;
            if (j && (m->values[0][j - 1].object != it.region.object || sp_k_size(it.region) < 0 ||
                      !sp_k_distance(sp_e_region(m->values[0][j - 1], NULL), it.region, &distance)))
                continue;
            bool holds = false;
            for (int bare = 0; bare < 2 && !holds; bare++) {
                it.labels = bare ? NULL : it.labels;
                holds = true;
                for (uint32_t i = 0; holds && i < m->list.count; i++) {
                    if (j)
                        it.region = sp_k_part(k, sp_e_region(m->values[i][j - 1], NULL), distance,
                                              sp_k_size(it.region));
                    if (j)
                        it.region.origins = m->j.cut->variables.at[j - 1].origins;
                    holds = sp_k_permitted(k, m->list.at[i].state, &it,
                                           m->list.at[i].state->barriers) ||
                            sp_s_errs(m->s);
                }
            }
            if (j)
                it.region = sp_k_part(k, sp_e_region(m->j.cut->variables.at[j - 1], NULL), distance,
                                      sp_k_size(it.region));
            if (holds)
                SP_PUSH(m->s->arena, m->inv->permits, it);
        }
    }
    // A pointer that the paths hand on is as aligned as on each.
    for (uint32_t j = 0; j < m->j.cut->sources.count; j++)
        for (uint64_t align = 2; m->j.cut->variables.at[j].object && align <= 16; align *= 2)
            try_fact(m, sp_e_aligned(&k->c, m->j.cut->variables.at[j].bits, align));
}

static void add_measure(merging *m, sp_term measure) {
    for (uint32_t i = 0; i < m->j.measures.count; i++)
        if (m->j.measures.at[i] == measure)
            return;
    SP_PUSH(m->s->arena, m->j.measures, measure);
}

// A counter is compared with a bound on the way round.
static void follow_tests(merging *m, uint32_t index) {
    sp_terms *t = m->k->c.t;
    sp_term counter = m->j.cut->variables.at[index].bits;
    for (uint32_t i = 1; i < m->list.count; i++) {
        const arrival *a = &m->list.at[i];
        sp_i128 offset, now_offset;
        for (const entry *e = a->state->history; m->values[i] && e != past_of(m, a);
             e = (const entry *)e->link.older) {
            sp_term atom = e->kind != FACT             ? NULL
                           : e->fact->kind == SP_T_NOT ? e->fact->args[0]
                                                       : e->fact;
            if (!atom ||
                (atom->kind != SP_T_ULT && atom->kind != SP_T_SLT && atom->kind != SP_T_EQ) ||
                atom->args[0]->width != counter->width)
                continue;
            for (int at = 0; at < 2; at++) {
                sp_term bound = atom->args[!at];
                if (sp_e_split(atom->args[at], &offset) !=
                        sp_e_split(m->values[i][index].bits, &now_offset) ||
                    !sp_s_is_rigid(m, bound) ||
                    (sp_t_is_const(atom->args[at]) && offset != now_offset))
                    continue;
                add_measure(
                    m, sp_t_offset(t, sp_t_sub(t, bound, counter), offset == now_offset ? -1 : 0));
                add_measure(
                    m, sp_t_offset(t, sp_t_sub(t, counter, bound), offset == now_offset ? -1 : 0));
                for (int kind = 0; kind < 8 && m->s->tactic.facts; kind++) {
                    sp_term low = kind & 1 ? bound : counter, high = kind & 1 ? counter : bound;
                    try_fact(m,
                             (sp_term(*[])(sp_terms *, sp_term, sp_term)){
                                 sp_t_ult, sp_t_slt, sp_t_ule, sp_t_sle}[kind / 2](t, low, high));
                }
            }
        }
    }
}

// How two counters move against each other, or how one is the other made wider.
static void relate(merging *m, uint32_t i, uint32_t j) {
    sp_terms *t = m->k->c.t;
    sp_term a = m->j.cut->variables.at[i].bits, b = m->j.cut->variables.at[j].bits;
    sp_term a0 = m->values[0][i].bits, b0 = m->values[0][j].bits;
    if (a->width < b->width) {
        try_fact(m, sp_t_eq(t, sp_t_sext(t, a, b->width), b));
        try_fact(m, sp_t_eq(t, sp_t_zext(t, a, b->width), b));
        try_fact(m, sp_t_eq(t, a, sp_t_zext(t, b, a->width)));
    }
    if (a->width != b->width)
        return;
    // The steps that they took in one turn give the ratio.
    for (uint32_t n = 1; n < m->list.count; n++) {
        sp_term steps[] = {m->values[n] ? sp_t_sub(t, m->values[n][i].bits, a0) : a,
                           m->values[n] ? sp_t_sub(t, m->values[n][j].bits, b0) : b};
        if (!sp_t_is_const(steps[0]) || !sp_t_is_const(steps[1]) || !steps[0]->value ||
            a->width > 64)
            continue;
        int64_t own = (int64_t)sp_sign_extend(steps[0]->value, a->width),
                other = (int64_t)sp_sign_extend(steps[1]->value, a->width);
        if (own != -1 && other % own)
            return;
        sp_term ratio =
            sp_t_const(t, a->width, (sp_u128)(own == -1 ? -(sp_i128)other : other / own));
        sp_term moved = sp_t_sub(t, a, a0);
        try_fact(m, sp_t_eq(t, b,
                            sp_t_is_true(ratio)
                                ? sp_t_sub(t, b0, moved)
                                : sp_t_add(t, b0, sp_t_arith(t, SP_T_MUL, moved, ratio))));
        return;
    }
}

static void bound_counters(merging *m) {
    sp_terms *t = m->k->c.t;
    m->k->effort = BY_SMALL_QUERY;
    for (uint32_t i = 0, counters = 0; i < m->j.cut->sources.count && counters < MOST_COUNTERS;
         i++) {
        lane it = m->j.cut->variables.at[i];
        sp_term first = m->values[0][i].bits;
        bool counts = false;
        for (uint32_t n = 1; n < m->list.count; n++)
            counts |= m->values[n] && sp_t_is_const(sp_t_sub(t, m->values[n][i].bits, first));
        if (!m->j.cut->sources.at[i].slot->op || !counts)
            continue;
        counters++;
        follow_tests(m, i);
        if (!m->s->tactic.facts)
            continue;
        try_fact(m, sp_t_ule(t, first, it.bits));
        try_fact(m, sp_t_sle(t, first, it.bits));
        try_fact(m, sp_t_ule(t, it.bits, first));
        try_fact(m, sp_t_sle(t, it.bits, first));
        try_fact(m, sp_t_eq(t, sp_t_extract(t, it.bits, 0, 1), sp_t_extract(t, first, 0, 1)));
        for (uint32_t j = 0; j < m->j.cut->sources.count; j++)
            if (j != i && m->j.cut->sources.at[j].slot->op &&
                m->j.cut->sources.at[i].slot->side != m->j.cut->sources.at[j].slot->side)
                relate(m, i, j);
    }
}

void sp_s_guess_facts(merging *m) {
    if (m->loop) {
        bound_counters(m);
        return;
    }
    if (m->s->guide->has_new_accesses || m->s->tactic.facts)
        keep_common(m);
    m->k->effort = BY_SMALL_QUERY;
    if (m->s->tactic.facts)
        recall_paths(m);
}

// A loop of src's alone that writes the next bytes in each turn has written all from the first on.
bool sp_s_guess_run(merging *m, uint32_t from, const record *written, region *run) {
    (void)m, (void)from, (void)written, (void)run;
    return false;
}
