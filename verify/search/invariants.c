// Guesses what holds at a cut point from the states that have come there: registers that are alike
// in all of them share a variable.
#include <string.h>

#include "verify/search/guide.h"

enum { MOST_GUESSES = 48, RECENT = 400 };

bool sp_s_is_rigid(const merging *m, sp_term term) {
    enum { MOST_TERMS = 64 };
    sp_term pending[MOST_TERMS] = {term};
    if (!term || !m->loop)
        return true;
    for (uint32_t next = 0, count = 1; next < count; next++) {
        term = pending[next];
        if (term->id < m->loop->terms)
            continue;
        if (term->kind == SP_T_VAR || count + term->arg_count > MOST_TERMS ||
            (term->kind == SP_T_APPLY && term->width == BYTE_BITS &&
             term->args[0]->value > m->loop->records))
            return false;
        for (uint32_t i = 0; i < term->arg_count; i++)
            pending[count++] = term->args[i];
    }
    return true;
}

// A register that is not the same in all arrivals.
typedef struct item {
    slot *slot;
    value *values; // for each arrival
    lane *general;
} item;

typedef SP_VEC(item) items;

static bool same_lane(lane a, lane b) {
    return a.bits == b.bits && a.undef == b.undef && a.varies == b.varies && a.poison == b.poison &&
           a.object == b.object;
}

static bool is_wanted(const merging *m, const slot *in) {
    const state *at = m->list.at->state;
    return in->op ? sp_s_is_live(&m->s->guide->shapes[in->side], in->op, at->at[in->side])
                  : in->type != m->k->choice_type;
}

// The same terms, with no more said of them than is true in every arrival.
static value weakest(const merging *m, const item *it) {
    uint32_t count = it->slot->type->lane_count;
    lane *lanes = sp_memdup(m->s->arena, it->values[0], count * sizeof *lanes);
    bool weakened = false;
    for (uint32_t i = 1; i < m->list.count; i++) {
        for (uint32_t j = 0; j < count; j++) {
            lane own = it->values[i][j], *all = &lanes[j];
            weakened |=
                own.mixed != all->mixed || own.origins != all->origins || own.bytes != all->bytes;
            all->mixed |= own.mixed;
            all->bytes = own.bytes == all->bytes ? own.bytes : NULL;
            all->origins =
                own.object ? sp_origins_or(&m->k->c.sets, all->origins, own.origins) : NULL;
        }
    }
    return weakened ? lanes : it->values[0];
}

static bool is_own_phi(const merging *m, const slot *in) {
    return in->op && in->op->op == SP_OP_PHI &&
           in->op->block == m->list.at->state->at[in->side]->block;
}

static void note_register(merging *m, slot *in, items *list) {
    item it = {in, SP_NEW_ARRAY(m->s->arena, value, m->list.count), NULL};
    bool known = is_wanted(m, in), same = !sp_s_is_blunt(m) || !is_own_phi(m, in);
    for (uint32_t i = 0; known && i < m->list.count; i++) {
        const arrival *a = &m->list.at[i];
        it.values[i] = sp_k_bound(a->state, in);
        value first = a->stale ? sp_k_bound(a->past, in) : it.values[0];
        known = it.values[i] && first;
        for (uint32_t j = 0; known && j < in->type->lane_count; j++)
            same &= same_lane(it.values[i][j], first[j]);
    }
    if (known && !same)
        SP_PUSH(m->s->arena, *list, it);
    else if (known || sp_k_bound(&m->j.cut->past, in))
        SP_PUSH(m->s->arena, m->inv->bindings, (binding){in, known ? weakest(m, &it) : NULL});
}

static items list_registers(merging *m) {
    items list = {0};
    uint32_t mark = ++m->k->marks;
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        const entry *end = a->past ? a->past->history : m->j.cut->past.history;
        for (const entry *e = a->state->history; e != end; e = (const entry *)e->link.older) {
            if (e->kind != BINDING || e->slot->mark == mark)
                continue;
            e->slot->mark = mark;
            note_register(m, e->slot, &list);
        }
    }
    for (side which = SRC; which <= TGT && sp_s_is_blunt(m); which++) {
        const sp_block *header = m->list.at->state->at[which]->block;
        for (const sp_value *op = header ? header->first : NULL; op && op->op == SP_OP_PHI;
             op = op->next)
            if (op->type->lane_count && sp_k_register(m->k, which, op)->mark != mark)
                note_register(m, sp_k_register(m->k, which, op), &list);
    }
    return list;
}

bool sp_s_may_refine(search *s, const state *at, const sp_type *type, value src, value tgt) {
    kernel *k = s->k;
    for (uint32_t i = 0; k->effort && i < (type ? type->lane_count : 1); i++) {
        sp_term is_free = sp_t_is_true(src[i].varies) ? src[i].varies : src[i].poison;
        if (!sp_k_holds(k, at, sp_t_or(k->c.t, is_free, sp_t_eq(k->c.t, src[i].bits, tgt[i].bits))))
            return false;
    }
    k->effort = k->effort && k->effort < s->tactic.needed ? BY_SMALL_QUERY : k->effort;
    return true;
}

static bool refines(merging *m, uint32_t at, lane src, lane tgt) {
    const state *in = m->list.at[at].state;
    effort guessed = m->k->effort;
    bool holds =
        same_lane(src, tgt) || (src.bits->width == tgt.bits->width && !src.object == !tgt.object &&
                                sp_s_may_refine(m->s, in, NULL, &src, &tgt) &&
                                sp_k_holds(m->k, in, sp_e_refines(&m->k->c, src, tgt)));
    m->j.is_subtle |= holds && m->k->effort > guessed;
    m->k->effort = guessed;
    return holds;
}

// The lanes that share a variable, and their values in each arrival.
typedef struct class {
    source source;
    lane *values;
    const origins *origins;
    bool mixed, has_src, has_tgt;
    slot *phis[2]; // of the cut point's own blocks
    lane variable;
} class;

typedef struct member {
    lane *general;
    uint32_t class;
} member;

typedef struct partition {
    SP_VEC(class) classes;
    SP_VEC(member) members;
    sp_map by_values;
} partition;

static void add_member(merging *m, partition *p, uint32_t index, const item *it, uint32_t at) {
    class *to = &p->classes.at[index];
    for (uint32_t i = 0; i < m->list.count; i++) {
        to->mixed |= it->values[i][at].mixed;
        if (to->origins)
            to->origins = sp_origins_or(&m->k->c.sets, to->origins, it->values[i][at].origins);
    }
    *(it->slot->op && it->slot->side == SRC ? &to->has_src : &to->has_tgt) = true;
    if (is_own_phi(m, it->slot))
        to->phis[it->slot->side] = it->slot;
    SP_PUSH(m->s->arena, p->members, (member){&it->general[at], index});
}

static bool fits_class(merging *m, const class *of, const item *it, uint32_t at) {
    for (uint32_t i = 0; i < m->list.count; i++)
        if (!refines(m, i, it->values[i][at], of->values[i]))
            return sp_s_errs(m->s) && it->values[i][at].bits->width == of->values[i].bits->width &&
                   !of->origins == !it->values[i][at].object;
    return true;
}

// A register of one side may be what the other has had since before the paths parted.
static slot *find_earlier(merging *m, const item *it, uint32_t *guesses) {
    side other = !it->slot->side;
    const state *past = &m->j.cut->past;
    uint32_t seen = 0;
    for (const entry *e = past->history; e && seen++ < RECENT && *guesses && !m->loop;
         e = (const entry *)e->link.older) {
        slot *in = e->slot;
        if (e->kind != BINDING || !in->op || in->side != other ||
            !sp_type_equal(in->type, it->slot->type) || !is_wanted(m, in) || !e->value ||
            e->value != sp_k_bound(m->list.at->state, in) || e->value->bits->kind == SP_T_VAR ||
            (!m->k->effort && e->value->bits->kind != SP_T_ITE))
            continue;
        bool fits = true;
        --*guesses;
        for (uint32_t i = 0; fits && i < m->list.count; i++)
            for (uint32_t j = 0; fits && j < in->type->lane_count; j++)
                fits = other == TGT ? refines(m, i, it->values[i][j], e->value[j])
                                    : refines(m, i, e->value[j], it->values[i][j]);
        if (fits)
            return in;
    }
    return NULL;
}

static uint32_t find_class(merging *m, partition *p, const item *it, uint32_t at) {
    const sp_value *op = it->slot->op;
    const sp_value *partner =
        op && it->slot->side == SRC ? m->s->guide->shapes[SRC].partner[op->id] : NULL;
    uint32_t guesses = MOST_GUESSES;
    for (int round = !partner; op && it->slot->side == SRC && round < 4; round++) {
        m->k->effort = round % 2 && round < 3 ? BY_FOLDING : m->s->tactic.guessed;
        for (uint32_t i = 0; i < p->classes.count && guesses && round != 2; i++) {
            const class *of = &p->classes.at[i];
            if (!of->has_tgt || of->values->bits->width != it->values[0][at].bits->width ||
                (round ? of->has_src && round == 3
                       : of->source.slot->op != partner || of->source.lane != at))
                continue;
            if (round == 3 && of->source.slot->type->lane_count != it->slot->type->lane_count)
                continue;
            guesses -= round == 3;
            if (fits_class(m, of, it, at))
                return i;
        }
    }
    return UINT32_MAX;
}

// False where it would be a class of its own, and `may_found` is not set.
static bool classify(merging *m, partition *p, const item *it, uint32_t at, bool may_found) {
    lane *values = SP_NEW_ARRAY(m->s->arena, lane, m->list.count);
    sp_term *key = SP_NEW_ARRAY(m->s->arena, sp_term, 4 * m->list.count + 1), *end = key;
    for (uint32_t i = 0; i < m->list.count; i++) {
        values[i] = it->values[i][at];
        end = mempcpy(
            (void *)end,
            (sp_term[]){values[i].bits, values[i].undef, values[i].poison, values[i].object},
            4 * sizeof(sp_term));
    }
    // Phis that start alike need not stay so, unless they are partners.
    if (sp_s_is_blunt(m) && is_own_phi(m, it->slot)) {
        const sp_value *op = it->slot->op;
        op = it->slot->side == SRC ? m->s->guide->shapes[SRC].partner[op->id] : op;
        *end++ = sp_e_word(&m->k->c, op ? (uint64_t)op->id << 8 ^ at : UINT32_MAX);
    }
    size_t size = (size_t)(end - key) * sizeof(sp_term);
    const uint32_t *known = sp_map_get(&p->by_values, (const void *)key, size);
    uint32_t index = known ? *known : may_found ? UINT32_MAX : find_class(m, p, it, at);
    if (index == UINT32_MAX && may_found) {
        index = p->classes.count;
        SP_PUSH(m->s->arena, p->classes,
                (class){.source = {it->slot, at}, .values = values, .origins = values->origins});
        *sp_map_slot(m->s->arena, &p->by_values, (const void *)key, size) =
            sp_memdup(m->s->arena, &index, sizeof index);
    }
    if (index != UINT32_MAX)
        add_member(m, p, index, it, at);
    return index != UINT32_MAX;
}

// What is false or the same in all arrivals needs no variable.
static void make_variable(merging *m, class *of) {
    kernel *k = m->k;
    lane like = sp_e_defined(&k->c, of->values->bits);
    like.object = of->values->object;
    for (uint32_t i = 0; i < m->list.count; i++) {
        const arrival *a = &m->list.at[i];
        value first =
            a->stale ? sp_k_bound(a->past, of->source.slot) + of->source.lane : of->values;
        if (sp_k_truth(k, a->state, of->values[i].poison) != IS_FALSE)
            like.poison = NULL;
        if (sp_k_truth(k, a->state, of->values[i].varies) != IS_FALSE)
            like.undef = like.varies = NULL;
        if (of->values[i].object != first->object)
            like.object = NULL;
    }
    like.origins = of->origins;
    if (sp_s_is_blunt(m)) {
        like.poison = like.object = NULL;
        like.origins = of->origins ? sp_origins_or(&k->c.sets, of->origins, k->c.outer) : NULL;
    }
    like.mixed = of->mixed;
    of->variable = sp_k_variable(k, m->j.cut, of->source, like);
}

// Gives src's register what one of tgt's has had all along.
static bool take_earlier(merging *m, const item *it, uint32_t *guesses) {
    m->k->effort = m->s->tactic.guessed;
    const slot *earlier = find_earlier(m, it, guesses);
    uint32_t count = it->slot->type->lane_count;
    if (!earlier)
        return false;
    lane *lanes =
        memcpy(it->general, sp_k_bound(m->list.at->state, earlier), count * sizeof *lanes);
    for (uint32_t i = 0; i < m->list.count; i++) {
        for (uint32_t j = 0; j < count; j++) {
            lanes[j].mixed |= it->values[i][j].mixed;
            lanes[j].bytes = NULL;
            if (lanes[j].object)
                lanes[j].origins =
                    sp_origins_or(&m->k->c.sets, lanes[j].origins, it->values[i][j].origins);
        }
    }
    return true;
}

static void place_register(merging *m, partition *p, item *it, bool of_src, uint32_t *guesses) {
    it->general = sp_e_new_value(&m->k->c, it->slot->type);
    for (uint32_t at = 0; at < it->slot->type->lane_count; at++) {
        if (of_src && classify(m, p, it, at, false))
            continue;
        if (of_src && !at && take_earlier(m, it, guesses))
            break;
        classify(m, p, it, at, true);
    }
    SP_PUSH(m->s->arena, m->inv->bindings, (binding){it->slot, it->general});
}

// Adds to a class of tgt's alone a register that src has had all along.
static void adopt_earlier(merging *m, partition *p, uint32_t index, uint32_t *guesses) {
    const class *of = &p->classes.at[index];
    slot *own = of->source.slot;
    if (of->has_src || !own->op || own->type->lane_count > 1)
        return;
    item it = {own, SP_NEW_ARRAY(m->s->arena, value, m->list.count), NULL};
    for (uint32_t j = 0; j < m->list.count; j++)
        it.values[j] = &of->values[j];
    m->k->effort = m->s->tactic.guessed;
    it.slot = find_earlier(m, &it, guesses);
    if (!it.slot)
        return;
    it.general = sp_e_new_value(&m->k->c, own->type);
    for (uint32_t j = 0; j < m->list.count; j++)
        it.values[j] = sp_k_bound(m->list.at[j].state, it.slot);
    add_member(m, p, index, &it, 0);
    SP_PUSH(m->s->arena, m->inv->bindings, (binding){it.slot, it.general});
}

static void guess_registers(merging *m) {
    items list = list_registers(m);
    partition p = {0};
    uint32_t guesses = MOST_GUESSES;
    for (int of_src = 0; of_src < 2; of_src++)
        for (item *it = list.at; it < list.at + list.count; it++)
            if ((it->slot->op && it->slot->side == SRC) == of_src)
                place_register(m, &p, it, of_src, &guesses);
    for (uint32_t i = 0; i < p.members.count; i++)
        adopt_earlier(m, &p, p.members.at[i].class, &guesses);
    for (class *of = p.classes.at; of < p.classes.at + p.classes.count; of++) {
        make_variable(m, of);
        if (of->source.slot->op && of->has_src != of->has_tgt)
            SP_PUSH(m->s->arena, m->j.lonely, of->source);
        else if (of->phis[TGT] && !of->phis[SRC] && of->phis[TGT]->type->lane_count == 1)
            SP_PUSH(m->s->arena, m->j.unpaired, (source){of->phis[TGT], 0});
    }
    for (uint32_t i = 0; i < p.members.count; i++)
        *p.members.at[i].general = p.classes.at[p.members.at[i].class].variable;
}

static debts all_debts(const merging *m) {
    SP_VEC(const debt *) owed = {0};
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        for (uint32_t i = 0, j; i < a->state->owed.count; i++) {
            for (j = 0; j < owed.count && owed.at[j] != a->state->owed.at[i];)
                j++;
            if (j == owed.count)
                SP_PUSH(m->s->arena, owed, a->state->owed.at[i]);
        }
    }
    return (debts){owed.count, owed.at};
}

static void guess_ghosts(merging *m) {
    origin_sets *sets = &m->k->c.sets;
    invariant *inv = m->inv;
    inv->escapes = m->list.at->state->escapes;
    // What is done to the stack is kept apart, so that it ends no claim about other memory.
    for (int i = 0; i < 2; i++)
        SP_PUSH(m->s->arena, inv->barriers, (barrier){.origins = m->k->c.none});
    if (sp_s_is_blunt(m))
        *inv->barriers.at =
            (barrier){.origins = sp_origins_or(sets, m->k->c.all, m->k->c.origins.at[HIDDEN].alone),
                      .kinds = ~(uint64_t)KILLS};
    inv->moved[SRC] = inv->moved[TGT] = UINT32_MAX;
    for (const arrival *a = m->list.at; a < m->list.at + m->list.count; a++) {
        const state *at = a->state;
        inv->escapes = (escapes){sp_origins_or(sets, inv->escapes.readable, at->escapes.readable),
                                 sp_origins_or(sets, inv->escapes.writable, at->escapes.writable),
                                 sp_origins_or(sets, inv->escapes.stored, at->escapes.stored),
                                 sp_origins_or(sets, inv->escapes.holders, at->escapes.holders)};
        const barrier *end = a->past ? a->past->barriers : m->j.cut->past.barriers;
        for (const barrier *it = at->barriers; it != end; it = (const barrier *)it->link.older) {
            barrier *all = &inv->barriers.at[sp_origins_within(it->origins, m->k->c.stack)];
            all->kinds |= it->kinds;
            all->origins = sp_origins_or(sets, all->origins, it->origins);
        }
        for (side which = SRC; which <= TGT && !a->stale; which++)
            inv->moved[which] =
                at->moved[which] < inv->moved[which] ? at->moved[which] : inv->moved[which];
        uint32_t strayed = a->from && at->strayed >= a->from->number ? UINT32_MAX
                           : a->stale                                ? 0
                                                                     : at->strayed;
        inv->strayed = strayed > inv->strayed && !sp_s_errs(m->s) ? strayed : inv->strayed;
    }
    inv->owed = m->loop ? (debts){0} : all_debts(m);
    if (sp_origins_meet(inv->escapes.readable, inv->escapes.holders)) {
        inv->escapes.readable = sp_origins_or(sets, inv->escapes.readable, inv->escapes.stored);
        inv->escapes.writable = sp_origins_or(sets, inv->escapes.writable, inv->escapes.stored);
    }
    if (sp_s_errs(m->s))
        inv->escapes = m->list.at->state->escapes;
    if (sp_s_errs(m->s))
        inv->barriers.count = 0;
    if (sp_s_errs(m->s))
        inv->owed.count = 0;
}

junction sp_s_generalize(search *s, arrivals list, const age *loop, uint32_t measure) {
    kernel *k = s->k;
    sp_s_write_off(s, list.at->state);
    for (const arrival *a = list.at; a < list.at + list.count; a++) {
        if (a->stale)
            continue;
        k->effort = s->tactic.guessed;
        sp_k_align(k, a->state);
        k->effort = s->tactic.needed;
        sp_k_settle(k, a->state);
    }
    state past = *list.at->state;
    for (const arrival *a = list.at + 1; !loop && a < list.at + list.count; a++) {
        past.history = sp_k_common(past.history, a->state->history);
        past.memory[TGT] = sp_k_common(past.memory[TGT], a->state->memory[TGT]);
        past.barriers = sp_k_common(past.barriers, a->state->barriers);
    }
    merging m = {.s = s, .k = k, .list = list, .loop = loop, .j.cut = sp_k_open_cut(k, &past)};
    m.inv = &m.j.cut->invariant;
    guess_registers(&m);
    if (s->guide->reshaped)
        sp_s_derive_registers(&m);
    guess_ghosts(&m);
    m.values = SP_NEW_ARRAY(s->arena, const lane *, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        m.values[i] = list.at[i].stale ? NULL : sp_k_sources(k, m.j.cut, list.at[i].state);
    sp_s_guess_memory(&m);
    if (loop && s->tactic.strided)
        sp_s_tie_reductions(&m);
    else
        sp_s_tie_lonely(&m);
    sp_s_guess_facts(&m);
    if (measure && measure <= m.j.measures.count)
        m.inv->measure = m.j.measures.at[measure - 1];
    if (m.inv->bindings.count && sp_s_errs(s))
        m.inv->bindings.count--;
    sp_k_seal(k, m.j.cut);
    return m.j;
}
