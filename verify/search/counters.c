// Guesses how a loop's counters stand to each other and to their bounds, and what falls each turn.
#include <stdlib.h>

#include "verify/search/loops.h"
#include "verify/smt/sums.h"

enum { MOST_COUNTERS = 40, MOST_BOUNDS = 8 };

// A variable that grows by a constant in each turn.
typedef struct counter {
    uint32_t index;
    sp_term now, first;
    int64_t increment;
} counter;

typedef SP_VEC(counter) counters;

// How far the counter has gone, at `stride` for each turn. NULL where that is no multiple of its
// own.
static sp_term scaled(sp_terms *t, counter by, int64_t stride, uint32_t width) {
    if (stride % by.increment)
        return NULL;
    // A narrow counter goes less than once round, so its distance is unsigned.
    bool is_down = by.now->width < width ? by.increment < 0 : stride / by.increment < 0;
    sp_term gone = is_down ? sp_t_sub(t, by.first, by.now) : sp_t_sub(t, by.now, by.first);
    int64_t factor = is_down ? -(stride / by.increment) : stride / by.increment;
    gone = sp_t_arith(t, SP_T_MUL, sp_t_zext(t, gone, width),
                      sp_t_const(t, width, (sp_u128)llabs(factor)));
    return factor < 0 ? sp_t_sub(t, sp_t_const(t, width, 0), gone) : gone;
}

static counters list_counters(merging *m, uint32_t turn) {
    counters list = {0};
    for (uint32_t i = 0; i < m->j.cut->sources.count && list.count < MOST_COUNTERS; i++) {
        sp_term first = m->values[0][i].bits,
                increment = sp_t_sub(m->k->c.t, m->values[turn][i].bits, first);
        if (!m->j.cut->sources.at[i].slot->op || !sp_t_is_const(increment) || !increment->value ||
            increment->width > 64 ||
            !sp_e_is_near(sp_sign_extend(increment->value, increment->width), 40))
            continue;
        SP_PUSH(m->s->arena, list,
                (counter){i, m->j.cut->variables.at[i].bits, first,
                          (int64_t)sp_sign_extend(increment->value, increment->width)});
    }
    return list;
}

// The one in whose terms the others are best put.
static counter basic_counter(counters list) {
    counter best = list.at[0];
    for (const counter *it = list.at + 1; it < list.at + list.count; it++)
        if (llabs(it->increment) != llabs(best.increment)
                ? llabs(it->increment) < llabs(best.increment)
            : it->now->width != best.now->width
                ? it->now->width > best.now->width
                : sp_t_is_false(it->first) && !sp_t_is_false(best.first))
            best = *it;
    return best;
}

// Signed and unsigned, and each as strong as it can be. A loop that is entered with no test keeps
// to its bound only once `at_start` is false. With no `at_start`, the order is not strict.
static void try_order(merging *m, sp_term low, sp_term high, sp_term at_start) {
    sp_terms *t = m->k->c.t;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        sp_term less = (is_signed ? sp_t_slt : sp_t_ult)(t, low, high),
                no_more = (is_signed ? sp_t_sle : sp_t_ule)(t, low, high);
        if (at_start && (sp_s_try_fact(m, less) || sp_s_try_fact(m, sp_t_or(t, at_start, less))))
            continue;
        if (!sp_s_try_fact(m, no_more) && at_start)
            sp_s_try_fact(m, sp_t_or(t, at_start, no_more));
    }
}

static void relate(merging *m, counter basic, counter it) {
    sp_terms *t = m->k->c.t;
    uint32_t width = it.now->width, facts = m->inv->facts.count;
    sp_term gone = scaled(t, basic, it.increment, width), narrowed = sp_t_zext(t, basic.now, width);
    bool is_narrower = width < basic.now->width && it.increment == basic.increment &&
                       it.first == sp_t_zext(t, basic.first, width);
    sp_term now = is_narrower ? narrowed : gone ? sp_t_add(t, it.first, gone) : NULL;
    if (!now || !sp_s_try_fact(m, sp_t_eq(t, it.now, now)))
        return;
    sp_s_substitute(m, it.now, now);
    m->j.is_subtle = true;
    for (uint32_t i = m->j.lonely.count; i--;)
        if (m->j.lonely.at[i].slot == m->j.cut->sources.at[it.index].slot ||
            m->j.lonely.at[i].slot == m->j.cut->sources.at[basic.index].slot)
            m->j.lonely.at[i] = m->j.lonely.at[--m->j.lonely.count];
    // Only a hole can still have the variable.
    if (!m->inv->holes.count)
        m->inv->facts.count = facts;
    if (is_narrower) {
        sp_s_try_fact(m, sp_t_eq(t, sp_t_sext(t, now, basic.now->width), basic.now));
        sp_s_try_fact(m, sp_t_eq(t, sp_t_zext(t, now, basic.now->width), basic.now));
    }
}

// The counter as it is best written: with the zeros that its steps leave in plain sight.
static counter in_whole_steps(merging *m, counter it) {
    sp_terms *t = m->k->c.t;
    uint32_t zeros = (uint32_t)__builtin_ctzll((uint64_t)it.increment);
    if (!zeros || zeros >= it.now->width || m->inv->holes.count)
        return it;
    sp_term start = sp_t_low_zeros(it.first) < zeros ? it.first : sp_t_const(t, it.now->width, 0),
            steps = sp_t_and(t, sp_t_sub(t, it.now, start),
                             sp_t_const(t, it.now->width, ~(sp_u128)0 << zeros)),
            now = sp_t_add(t, start, steps);
    uint32_t facts = m->inv->facts.count;
    if (!sp_s_try_fact(m, sp_t_eq(t, it.now, now)))
        return it;
    m->inv->facts.count = facts;
    sp_s_substitute(m, it.now, now);
    it.now = now;
    return it;
}

static void keep_start(merging *m, counter it) {
    sp_terms *t = m->k->c.t;
    uint32_t zeros = (uint32_t)__builtin_ctzll((uint64_t)it.increment);
    try_order(m, it.increment > 0 ? it.first : it.now, it.increment > 0 ? it.now : it.first, NULL);
    if (zeros && zeros < it.now->width)
        sp_s_try_fact(
            m, sp_t_eq(t, sp_t_extract(t, it.now, 0, zeros), sp_t_extract(t, it.first, 0, zeros)));
}

static void add_measure(merging *m, sp_term measure) {
    for (uint32_t i = 0; i < m->j.measures.count; i++)
        if (m->j.measures.at[i] == measure)
            return;
    SP_PUSH(m->s->arena, m->j.measures, measure);
}

// Where a counter is compared with what stays the same, the test of the turn before still holds.
static bool follow_test(merging *m, loop in, const sp_value *tested, const sp_value *bound,
                        const state *turn) {
    sp_terms *t = m->k->c.t;
    int64_t offset = 0, increment, still;
    const sp_value *cast = sp_s_without_offset(tested, &offset), *phi = cast;
    if (cast->op == SP_OP_SEXT || cast->op == SP_OP_ZEXT || cast->op == SP_OP_TRUNC)
        phi = sp_s_without_offset(cast->args[0], &offset);
    value general = sp_s_value_at_cut(m, in.side, phi),
          limit = sp_k_value(m->k, turn, in.side, bound);
    if (!general || !limit || !sp_s_stride(in, phi, &increment) || !increment ||
        (sp_s_stride(in, bound, &still) && still) || !sp_s_is_rigid(m, limit->bits))
        return false;
    sp_term now =
        (cast->op == SP_OP_SEXT ? sp_t_sext : sp_t_zext)(t, general->bits, limit->bits->width);
    sp_term left = increment > 0 ? sp_t_sub(t, limit->bits, now) : sp_t_sub(t, now, limit->bits);
    add_measure(m, sp_t_offset(t, left, offset ? -1 : 0));
    add_measure(m, sp_t_offset(t, left, offset ? 0 : -1));
    add_measure(m, sp_t_offset(t, left, llabs(increment)));
    for (int earlier = 0; m->counts && earlier <= (offset != increment); earlier++) {
        sp_term it = sp_t_offset(t, now, earlier ? offset - increment : 0);
        try_order(m, increment > 0 ? it : limit->bits, increment > 0 ? limit->bits : it,
                  sp_t_eq(t, it, sp_k_instance(m->k, m->j.cut, m->values[0], it)));
    }
    return true;
}

static void follow_tests(merging *m, side which, const state *turn) {
    loop in = sp_s_loop_of(m->s->guide, which, turn->at[which]);
    op_list ops = sp_s_own_ops(m->s->arena, in);
    for (uint32_t i = 0, bounds = 0; i < ops.count && bounds < MOST_BOUNDS; i++) {
        const sp_value *op = ops.at[i];
        if (op->op == SP_OP_CMP && op->type->lane_count == 1)
            bounds += follow_test(m, in, op->args[0], op->args[1], turn) ||
                      follow_test(m, in, op->args[1], op->args[0], turn);
    }
}

// That a counter does not wrap is far easier to show than that a difference falls.
static void prefer_plain_measure(merging *m, counter it) {
    sp_terms *t = m->k->c.t;
    sp_term now = it.now;
    bool is_unsigned = false;
    for (uint32_t i = 0; i < m->inv->facts.count; i++) {
        sp_term fact = m->inv->facts.at[i];
        is_unsigned |= fact->kind == SP_T_ULT && fact->args[it.increment < 0] == now;
    }
    if (!is_unsigned)
        now = sp_t_xor(t, now, sp_t_const(t, now->width, (sp_u128)1 << (now->width - 1)));
    add_measure(m, it.increment > 0 ? sp_t_not(t, now) : now);
    sp_term first = m->j.measures.at[0];
    m->j.measures.at[0] = m->j.measures.at[m->j.measures.count - 1];
    m->j.measures.at[m->j.measures.count - 1] = first;
}

// A flag such as nsw makes a counter poison only if it wraps, which its bounds may rule out.
static void keep_defined(merging *m, counter it) {
    sp_terms *t = m->k->c.t;
    sp_term poison = m->j.cut->variables.at[it.index].poison;
    if (poison->kind == SP_T_VAR && sp_s_try_fact(m, sp_t_not(t, poison)))
        sp_s_substitute(m, poison, sp_t_bool(t, false));
}

// A store whose address moves will not keep to the bytes that it wrote in the first turn.
static void widen_changes(merging *m, const state *turn) {
    loop in = sp_s_loop_of(m->s->guide, TGT, turn->at[TGT]);
    op_list ops = sp_s_own_ops(m->s->arena, in);
    for (uint32_t i = 0; i < ops.count; i++) {
        int64_t stride;
        if (!sp_s_work(ops.at[i], BYTES_STORED) || !sp_s_stride(in, ops.at[i]->args[0], &stride) ||
            !stride)
            continue;
        value to = sp_k_value(m->k, turn, TGT, sp_s_underlying(ops.at[i]->args[0]));
        for (hole *it = m->inv->changed.at; to && it < m->inv->changed.at + m->inv->changed.count;
             it++)
            if (it->region.object == to->object)
                it->region.address = it->region.length = NULL;
    }
}

void sp_s_guess_counters(merging *m) {
    uint32_t turn = 1;
    while (turn < m->list.count && !m->values[turn])
        turn++;
    if (turn == m->list.count || !m->values[0])
        return;
    loop own = sp_s_loop_of(m->s->guide, SRC, m->list.at->state->at[SRC]);
    m->counts = m->s->tactic.facts || (m->s->guide->shapes[SRC].needs_facts[own.header] &&
                                       m->s->tactic.needed && !m->s->tactic.strided);
    m->k->effort = BY_SMALL_QUERY;
    m->k->only_counts = !sp_s_is_bulk(m->list.at->state->at[TGT]);
    counters list = list_counters(m, turn);
    counter basic = list.count ? basic_counter(list) : (counter){0};
    if (list.count && m->s->tactic.strided)
        basic = in_whole_steps(m, basic);
    for (const counter *it = list.at; m->counts && it < list.at + list.count; it++) {
        keep_defined(m, *it);
        if (it->index != basic.index)
            relate(m, basic, *it);
        else if (!sp_s_is_bulk(m->list.at->state->at[TGT]) || it->now->width < m->k->c.width)
            keep_start(m, basic);
    }
    for (side which = SRC; which <= TGT; which++)
        follow_tests(m, which, m->list.at[turn].state);
    m->k->only_counts = false;
    if (list.count && m->counts)
        prefer_plain_measure(m, basic);
    if (m->s->tactic.strided && !sp_s_is_bulk(m->list.at->state->at[TGT]))
        widen_changes(m, m->list.at[turn].state);
    if (list.count && m->s->tactic.strided)
        sp_s_guess_runs(m, sp_t_eq(m->k->c.t, basic.now, basic.first), m->list.at[turn].state);
}
