// Which made objects have escaped. Ops are encoded in an order in which they can run, so an object
// has escaped here if any op encoded so far was reached and let it. A pointer stored in a private
// object is only held there, and escapes when others can load it.
//
// The answer may be yes too often, which gives callees more to see and to do, never less.
#include "verify/exact/encoder.h"

enum { MOST_HOLDINGS = 14, LONGEST_SEARCHED = 64 };

sp_term sp_x_has_escaped(sp_encoder *x, sp_x_escapes escapes, sp_term object) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < escapes.count; i++)
        if (!sp_t_is_false(escapes.at[i]))
            any = sp_t_or(x->t, any, sp_t_and(x->t, escapes.at[i], sp_x_is_object(x, object, i)));
    return any;
}

sp_term sp_x_is_shared(sp_encoder *x, sp_x_escapes escapes, sp_term object) {
    return sp_t_or(x->t, sp_x_is_foreign(x, object), sp_x_has_escaped(x, escapes, object));
}

static const sp_term *extended(sp_encoder *x, const sp_term *old, uint32_t count, sp_term object,
                               sp_term when) {
    sp_term *at = SP_NEW_ARRAY(&x->t->arena, sp_term, x->objects.count);
    for (uint32_t i = 0; i < x->objects.count; i++) {
        sp_term now = sp_t_and(x->t, when, sp_x_is_object(x, object, i));
        at[i] = i < count ? old[i] : sp_x_false(x);
        if (!sp_x_guard_implies(now, at[i]))
            at[i] = sp_t_or(x->t, at[i], now);
    }
    return at;
}

sp_x_escapes sp_x_with_object(sp_encoder *x, sp_x_escapes escapes, sp_term object, sp_term when) {
    if (sp_t_is_true(sp_x_is_foreign(x, object)))
        return escapes;
    return (sp_x_escapes){x->objects.count, extended(x, escapes.at, escapes.count, object, when),
                          extended(x, escapes.writable, escapes.count, object, when)};
}

// `followed` has a bit for each holding whose holder is on the way here, which ends cycles.
static void spill(sp_x_side *side, sp_term holder, sp_term when, uint32_t followed) {
    sp_encoder *x = side->x;
    for (uint32_t i = 0; i < side->holdings.count; i++) {
        sp_x_holding holding = side->holdings.at[i];
        sp_term found =
            SP_T_ALL(x->t, when, holding.when, sp_x_is_object(x, holder, holding.holder));
        if (followed >> i & 1 || sp_t_is_false(found))
            continue;
        uint32_t siblings = 0;
        for (uint32_t j = 0; j < side->holdings.count; j++)
            siblings |= (uint32_t)(side->holdings.at[j].holder == holding.holder) << j;
        sp_term held = x->objects.at[holding.held].number;
        side->escaped = sp_x_with_object(x, side->escaped, held, found);
        spill(side, held, found, followed | siblings);
    }
}

static void escape_when(sp_x_side *side, sp_term object, sp_term when) {
    if (sp_t_is_false(when))
        return;
    side->escaped = sp_x_with_object(side->x, side->escaped, object, when);
    spill(side, object, when, 0);
}

void sp_x_escape(sp_x_side *side, sp_term object) {
    escape_when(side, object, side->now.reach);
}

void sp_x_escape_for_reading(sp_x_side *side, sp_term object) {
    sp_encoder *x = side->x;
    sp_x_escapes old = side->escaped;
    side->escaped =
        (sp_x_escapes){x->objects.count, extended(x, old.at, old.count, object, side->now.reach),
                       extended(x, old.writable, old.count, object, sp_x_false(x))};
    sp_x_spill(side, object);
}

void sp_x_escape_value(sp_x_side *side, const sp_type *type, sp_sym_value value) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (value[i].provenance)
            sp_x_escape(side, sp_x_object_of(side->x, value[i].provenance));
}

void sp_x_spill(sp_x_side *side, sp_term holder) {
    spill(side, holder, side->now.reach, 0);
}

static void add_holding(sp_x_side *side, sp_x_holding holding) {
    sp_encoder *x = side->x;
    for (uint32_t i = 0; i < side->holdings.count; i++) {
        sp_x_holding *old = &side->holdings.at[i];
        if (old->holder == holding.holder && old->held == holding.held) {
            old->when = sp_t_or(x->t, old->when, holding.when);
            return;
        }
    }
    if (side->holdings.count < MOST_HOLDINGS)
        SP_PUSH(&x->t->arena, side->holdings, holding);
    else
        escape_when(side, x->objects.at[holding.held].number, holding.when);
}

static void hold_when(sp_x_side *side, sp_term holder, sp_term held, sp_term when) {
    sp_encoder *x = side->x;
    if (sp_t_is_false(when) || sp_t_is_true(sp_x_is_foreign(x, held)))
        return;
    escape_when(side, held, sp_t_and(x->t, when, sp_x_is_shared(x, side->escaped, holder)));
    for (uint32_t i = 0; i < x->objects.count; i++) {
        sp_term in_it = sp_t_and(x->t, when, sp_x_is_object(x, holder, i));
        for (uint32_t j = 0; j < x->objects.count && !sp_t_is_false(in_it); j++) {
            sp_term holds = sp_t_and(x->t, in_it, sp_x_is_object(x, held, j));
            if (!sp_t_is_false(holds))
                add_holding(side, (sp_x_holding){i, j, holds});
        }
    }
}

void sp_x_hold(sp_x_side *side, sp_term holder, sp_term held) {
    hold_when(side, holder, held, side->now.reach);
}

// Whether some byte of the range is part of a pointer to the object. A long range may always be.
static sp_term points_to(sp_x_side *side, sp_x_place start, sp_term length, uint32_t object) {
    sp_encoder *x = side->x;
    if (!sp_t_is_const(length) || length->value > LONGEST_SEARCHED)
        return sp_x_true(x);
    sp_term any = sp_x_false(x);
    for (uint64_t i = 0; i < length->value; i++) {
        sp_sym_byte byte = sp_x_read(x, side->now.memory, sp_x_further(x, start, i));
        any = sp_t_or(x->t, any, sp_x_is_object(x, sp_x_object_of(x, byte.provenance), object));
    }
    return any;
}

void sp_x_hold_copy(sp_x_side *side, sp_term to, sp_x_place from, sp_term length) {
    sp_encoder *x = side->x;
    for (uint32_t i = 0, count = side->holdings.count; i < count; i++) {
        sp_x_holding holding = side->holdings.at[i];
        sp_term there = SP_T_ALL(x->t, side->now.reach, holding.when,
                                 sp_x_is_object(x, from.object, holding.holder));
        if (!sp_t_is_false(there))
            hold_when(side, to, x->objects.at[holding.held].number,
                      sp_t_and(x->t, there, points_to(side, from, length, holding.held)));
    }
}
