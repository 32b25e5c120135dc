#include "verify/smt/sums.h"

enum { MOST_SUMMANDS = 96, LARGEST_FACTOR = 1 << 20 };

typedef struct summand {
    sp_term term;
    sp_u128 factor;
} summand;

// All of it counts modulo 2^width.
typedef struct sum {
    sp_terms *t;
    uint32_t width, count, fuel;
    sp_u128 constant;
    summand parts[MOST_SUMMANDS];
} sum;

static bool is_negative(const sum *s, sp_u128 factor) {
    return sp_sign_extend(factor, s->width) < 0;
}

static bool add_summand(sum *s, sp_term term, sp_u128 factor) {
    if (sp_t_is_const(term))
        return s->constant += term->value * factor, true;
    uint32_t i = 0;
    while (i < s->count && s->parts[i].term != term)
        i++;
    if (i == MOST_SUMMANDS)
        return false;
    s->parts[i] = (summand){term, factor + (i < s->count ? s->parts[i].factor : 0)};
    s->count += i == s->count;
    if (!(s->parts[i].factor & sp_low_bits(s->width)))
        s->parts[i] = s->parts[--s->count];
    return true;
}

// Only the low bits of `a` count, so it may be wider than the sum.
static bool collect(sum *s, sp_term a, sp_u128 factor) {
    sp_term last = a;
    while (last->kind == SP_T_CONCAT)
        last = last->args[1];
    if (!s->fuel--)
        return false;
    if (sp_t_is_const(a))
        return add_summand(s, a, factor);
    if (a->kind == SP_T_ADD || a->kind == SP_T_SUB)
        return collect(s, a->args[0], factor) &&
               collect(s, a->args[1], a->kind == SP_T_ADD ? factor : -factor);
    if (a->kind == SP_T_NOT)
        return s->constant -= factor, collect(s, a->args[0], -factor);
    if (a->kind == SP_T_EXTRACT && !a->value && sp_t_is_sum(a->args[0]))
        return collect(s, a->args[0], factor);
    // A hash's multiplier is not spread over a sum, since each copy would cost the solver dear.
    if (a->kind == SP_T_MUL && sp_t_is_const(a->args[1]))
        return ((a->args[1]->value + LARGEST_FACTOR) & sp_low_bits(s->width)) < 2 * LARGEST_FACTOR
                   ? collect(s, a->args[0], factor * a->args[1]->value)
                   : add_summand(s, sp_t_zext(s->t, a->args[0], s->width),
                                 factor * a->args[1]->value);
    if (!sp_t_is_const(last) || last->width >= s->width)
        return add_summand(s, sp_t_zext(s->t, a, s->width), factor);
    // A shift to the left.
    sp_term high = sp_t_extract(s->t, a, last->width, a->width - last->width);
    bool is_cut = high->kind == SP_T_EXTRACT && !high->value && high->args[0]->width == a->width;
    s->constant += last->value * factor;
    return collect(s, is_cut ? high->args[0] : sp_t_zext(s->t, high, s->width),
                   factor << last->width);
}

static sp_term node(const sum *s, sp_term_kind kind, sp_term a, sp_term b) {
    return sp_t_node(s->t, kind, s->width, 0, 2, (sp_term[]){a, b});
}

static sp_term scaled(const sum *s, summand it) {
    sp_u128 size = (is_negative(s, it.factor) ? -it.factor : it.factor) & sp_low_bits(s->width);
    if (size > UINT64_MAX || size & (size - 1))
        return node(s, SP_T_MUL, it.term, sp_t_const(s->t, s->width, size));
    return sp_t_arith(s->t, SP_T_SHL, it.term,
                      sp_t_const(s->t, s->width, (unsigned)__builtin_ctzll((uint64_t)size)));
}

// Leaves only the sign in each factor, and puts the oldest term first.
static void put_in_order(sum *s) {
    uint32_t count = s->count;
    s->count = 0;
    for (uint32_t i = 0, j; i < count; i++) {
        summand it = {scaled(s, s->parts[i]), is_negative(s, s->parts[i].factor) ? ~(sp_u128)0 : 1};
        if (sp_t_is_const(it.term)) {
            s->constant += it.term->value * it.factor;
            continue;
        }
        for (j = s->count++; j && s->parts[j - 1].term->id > it.term->id; j--)
            s->parts[j] = s->parts[j - 1];
        s->parts[j] = it;
    }
}

// The summands that have this factor, or NULL.
static sp_term total(const sum *s, sp_u128 factor) {
    sp_term all = NULL;
    for (const summand *it = s->parts; it < s->parts + s->count; it++)
        if (it->factor == factor)
            all = all ? node(s, SP_T_ADD, all, it->term) : it->term;
    return all;
}

static sp_term plus_constant(const sum *s, sp_term base, sp_u128 bits) {
    sp_term constant = sp_t_const(s->t, s->width, bits);
    return base ? sp_t_add(s->t, base, constant) : constant;
}

static bool gather(sum *s, sp_terms *t, summand a, summand b) {
    s->t = t;
    s->width = a.term->width;
    s->constant = s->count = 0;
    s->fuel = 4 * MOST_SUMMANDS;
    if (s->width > SP_WORD_BITS || !collect(s, a.term, a.factor) || !collect(s, b.term, b.factor))
        return false;
    put_in_order(s);
    return true;
}

sp_term sp_t_combine(sp_terms *t, sp_term a, sp_u128 of_a, sp_term b, sp_u128 of_b) {
    sum s;
    if (!gather(&s, t, (summand){a, of_a}, (summand){b, of_b}))
        return NULL;
    sp_term added = total(&s, 1), taken = total(&s, ~(sp_u128)0);
    if (taken)
        added = node(&s, SP_T_SUB, added ? added : sp_t_const(t, s.width, 0), taken);
    return plus_constant(&s, added, s.constant);
}

bool sp_t_cancel(sp_terms *t, sp_term sides[2]) {
    sum s;
    if (!gather(&s, t, (summand){sides[0], 1}, (summand){sides[1], ~(sp_u128)0}))
        return false;
    sp_u128 sign = s.count ? s.parts[0].factor : 1;
    sides[0] = plus_constant(&s, total(&s, sign), 0);
    sides[1] = plus_constant(&s, total(&s, -sign), -sign * s.constant);
    return true;
}

static uint32_t low_zeros(sp_term a, uint32_t depth) {
    if (sp_t_is_const(a))
        return !a->value            ? a->width
               : (uint64_t)a->value ? (uint32_t)__builtin_ctzll((uint64_t)a->value)
                                    : 0;
    if (!depth || (a->kind != SP_T_CONCAT && !sp_t_is_sum(a)))
        return 0;
    uint32_t low = low_zeros(a->args[1], depth - 1);
    if (a->kind == SP_T_CONCAT || a->kind == SP_T_MUL || !low)
        return low;
    uint32_t other = low_zeros(a->args[0], depth - 1);
    return low < other ? low : other;
}

uint32_t sp_t_low_zeros(sp_term a) {
    enum { DEEPEST = 10 };
    return low_zeros(a, DEEPEST);
}
