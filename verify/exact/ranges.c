// Tests on ranges of addresses. With small constant offsets each is a comparison of one shared
// difference with a constant, which spares the solver an adder for every access.
#include <string.h>

#include "verify/exact/encoder.h"

sp_term sp_x_root(sp_term address) {
    if (sp_t_is_const(address))
        return NULL;
    return address->kind == SP_T_ADD && sp_t_is_const(address->args[1]) ? address->args[0]
                                                                        : address;
}

sp_i128 sp_x_offset(sp_term address) {
    if (sp_x_root(address) == address)
        return 0;
    return sp_sign_extend(sp_t_is_const(address) ? address->value : address->args[1]->value,
                          address->width);
}

static sp_term number(sp_encoder *x, sp_i128 value) {
    return sp_t_const(x->t, x->width, (sp_u128)value);
}

// Well within the margin that sp_x_largest_size leaves.
static bool is_small(const sp_encoder *x, sp_i128 value) {
    sp_i128 limit = (sp_i128)1 << (x->width - 1) >> 14;
    return value >= -limit && value <= limit;
}

static bool is_short(const sp_encoder *x, sp_term length) {
    return sp_t_is_const(length) && is_small(x, (sp_i128)length->value);
}

// A sum of terms, each added or subtracted. Written out in order, equal sums are one term.
enum { MOST_SUMMANDS = 16 };

typedef struct sum {
    uint32_t count, steps;
    sp_term terms[2 * MOST_SUMMANDS];
    bool negated[2 * MOST_SUMMANDS];
    sp_u128 constant;
} sum;

static void add_to(sum *s, sp_term term, bool negated) {
    if (sp_t_is_const(term)) {
        s->constant += negated ? -term->value : term->value;
        return;
    }
    if ((term->kind == SP_T_ADD || term->kind == SP_T_SUB) && s->steps++ < MOST_SUMMANDS) {
        add_to(s, term->args[0], negated);
        add_to(s, term->args[1], negated != (term->kind == SP_T_SUB));
        return;
    }
    uint32_t at = 0;
    while (at < s->count && s->terms[at]->id < term->id)
        at++;
    bool cancels = at < s->count && s->terms[at] == term && s->negated[at] != negated;
    size_t moved = s->count - at - cancels;
    memmove(&s->terms[at + !cancels], &s->terms[at + cancels], moved * sizeof(sp_term));
    memmove(&s->negated[at + !cancels], &s->negated[at + cancels], moved * sizeof(bool));
    s->count = cancels ? s->count - 1 : s->count + 1;
    if (!cancels) {
        s->terms[at] = term;
        s->negated[at] = negated;
    }
}

static sp_term total(sp_encoder *x, const sum *s) {
    sp_term parts[2] = {number(x, 0), number(x, 0)};
    for (uint32_t i = 0; i < s->count; i++)
        parts[s->negated[i]] = sp_t_add(x->t, parts[s->negated[i]], s->terms[i]);
    return sp_t_add(x->t, sp_t_sub(x->t, parts[0], parts[1]),
                    sp_t_const(x->t, x->width, s->constant));
}

static sum difference(sp_term a, sp_term b) {
    sum s = {0};
    add_to(&s, a, false);
    add_to(&s, b, true);
    return s;
}

static sp_term minus(sp_encoder *x, sp_term a, sp_term b) {
    sum s = difference(a, b);
    return total(x, &s);
}

sp_term sp_x_carried(sp_encoder *x, sp_term address, sp_term from, sp_term to) {
    sum s = difference(address, from);
    add_to(&s, to, false);
    return total(x, &s);
}

// Whether `address - start` is from `low` to `high`, which are small.
static sp_term distance_within(sp_encoder *x, sp_term address, sp_term start, sp_i128 low,
                               sp_i128 high) {
    sp_terms *t = x->t;
    sum s = difference(address, start);
    // Two roots are always subtracted in one order.
    if (s.count && s.negated[s.count - 1]) {
        for (uint32_t i = 0; i < s.count; i++)
            s.negated[i] = !s.negated[i];
        s.constant = -s.constant;
        sp_i128 lowest = -high;
        high = -low;
        low = lowest;
    }
    sp_term distance = total(x, &s), root = sp_x_root(distance);
    sp_i128 offset = sp_x_offset(distance);
    if (!root)
        return sp_t_bool(t, low <= offset && offset <= high);
    if (low == high)
        return sp_t_eq(t, root, number(x, low - offset));
    if (!is_small(x, offset))
        return sp_t_ule(t, sp_t_sub(t, distance, number(x, low)), number(x, high - low));
    return sp_x_unless(x, sp_t_slt(t, root, number(x, high + 1 - offset)),
                       sp_t_slt(t, root, number(x, low - offset)));
}

sp_term sp_x_in_range(sp_encoder *x, sp_term address, sp_term start, sp_term length) {
    if (!sp_t_is_false(length) && is_short(x, length))
        return distance_within(x, address, start, 0, (sp_i128)length->value - 1);
    return sp_t_ult(x->t, minus(x, address, start), length);
}

sp_term sp_x_covers(sp_encoder *x, sp_x_place start, sp_term length, sp_x_place place) {
    sp_term same = sp_x_same_object(x, start.object, place.object);
    if (sp_t_is_false(same))
        return same;
    return sp_t_and(x->t, same, sp_x_in_range(x, place.address, start.address, length));
}

sp_term sp_x_overlap(sp_encoder *x, sp_x_place a, sp_term a_length, sp_x_place b,
                     sp_term b_length) {
    sp_terms *t = x->t;
    sp_term possible = SP_T_ALL(t, sp_x_same_object(x, a.object, b.object),
                                sp_t_nonzero(t, a_length), sp_t_nonzero(t, b_length));
    if (sp_t_is_false(possible))
        return possible;
    if (is_short(x, a_length) && is_short(x, b_length))
        return sp_t_and(t, possible,
                        distance_within(x, a.address, b.address, 1 - (sp_i128)a_length->value,
                                        (sp_i128)b_length->value - 1));
    return sp_t_and(t, possible,
                    sp_t_or(t, sp_x_in_range(x, a.address, b.address, b_length),
                            sp_x_in_range(x, b.address, a.address, a_length)));
}

sp_term sp_x_inside(sp_x_side *side, sp_x_place place, sp_term length) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_term offset = minus(x, place.address, sp_x_base(x, place.object));
    sp_term size = sp_x_size(side, place.object), root = sp_x_root(offset);
    sp_i128 step = sp_x_offset(offset);
    if (!root || !is_small(x, step)) {
        root = offset;
        step = 0;
    }
    sp_term starts_inside = sp_t_sle(t, number(x, -step), root);
    sp_term room = sp_t_sub(t, size, root);
    if (!is_short(x, length)) {
        sp_term left = sp_t_sub(t, room, number(x, step));
        return SP_T_ALL(t, starts_inside, sp_t_sle(t, number(x, step), room),
                        sp_t_ule(t, length, left));
    }
    sp_i128 end = step + (sp_i128)length->value;
    if (sp_t_is_const(size))
        return sp_t_and(t, starts_inside, sp_t_sle(t, root, number(x, (sp_i128)size->value - end)));
    return sp_t_and(t, starts_inside, sp_t_sle(t, number(x, end), room));
}

sp_term sp_x_aligned(sp_encoder *x, sp_term address, uint64_t align) {
    sp_term root = sp_x_root(address);
    if (align <= 1)
        return sp_x_true(x);
    uint32_t bits = (uint32_t)__builtin_ctzll(align);
    if (!root || bits > x->width)
        return sp_t_is_zero(x->t, sp_t_zext(x->t, address, bits));
    return sp_t_eq(x->t, sp_t_extract(x->t, root, 0, bits),
                   sp_t_const(x->t, bits, (sp_u128)-sp_x_offset(address)));
}
