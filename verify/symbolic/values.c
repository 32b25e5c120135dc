// Unknown values, refinement between values, and the attributes that constrain them.
#include <stdio.h>

#include "verify/symbolic/symbolic.h"

sp_sym_lane *sp_sym_new_value(sp_symbolic *s, const sp_type *type) {
    return SP_NEW_ARRAY(&s->t->arena, sp_sym_lane, type->lane_count);
}

sp_sym_lane sp_sym_defined(sp_symbolic *s, sp_term bits, sp_term provenance) {
    return (sp_sym_lane){bits, sp_t_const(s->t, bits->width, 0), sp_t_bool(s->t, false),
                         .provenance = provenance};
}

static sp_term unknown_field(sp_symbolic *s, const char *name, const char *field, uint32_t width,
                             uint32_t count, const sp_term *args) {
    if (!count)
        return sp_t_var(s->t, field, width);
    int length = snprintf(NULL, 0, "%s %s", field, name);
    char *full = sp_alloc(&s->t->arena, 1, (size_t)length + 1);
    snprintf(full, (size_t)length + 1, "%s %s", field, name);
    return sp_t_apply(s->t, full, width, count, args);
}

sp_sym_lane sp_sym_unknown_lane(sp_symbolic *s, const char *name, const sp_type *type,
                                bool may_be_undef, uint32_t count, const sp_term *args) {
    sp_sym_lane lane =
        sp_sym_defined(s, unknown_field(s, name, "bits", type->bits, count, args), NULL);
    if (may_be_undef)
        lane.undef = unknown_field(s, name, "undef", type->bits, count, args);
    if (s->module->dialect == SP_DIALECT_LLVM)
        lane.poison = unknown_field(s, name, "poison", SP_BOOL, count, args);
    if (type->kind == SP_TYPE_PTR)
        lane.provenance = unknown_field(s, name, "provenance", SP_PROVENANCE_BITS, count, args);
    return lane;
}

sp_sym_lane *sp_sym_unknown(sp_symbolic *s, const char *name, const sp_type *type,
                            bool may_be_undef, uint32_t count, const sp_term *args) {
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    sp_term *numbered = SP_NEW_ARRAY(&s->t->arena, sp_term, count + 1);
    for (uint32_t i = 0; i < count; i++)
        numbered[i] = args[i];
    for (uint32_t i = 0; i < type->lane_count; i++) {
        numbered[count] = sp_t_const(s->t, 16, i);
        lanes[i] = sp_sym_unknown_lane(s, name, type->lanes[i].type, may_be_undef,
                                       count + (count && type->lane_count > 1), numbered);
    }
    return lanes;
}

sp_sym_lane sp_sym_choose(sp_symbolic *s, sp_term condition, sp_sym_lane then,
                          sp_sym_lane otherwise) {
    sp_terms *t = s->t;
    sp_sym_lane chosen = {
        sp_t_ite(t, condition, then.bits, otherwise.bits),
        sp_t_ite(t, condition, then.undef, otherwise.undef),
        sp_t_ite(t, condition, then.poison, otherwise.poison),
        then.provenance ? sp_t_ite(t, condition, then.provenance, otherwise.provenance) : NULL,
        .mixed = then.mixed | otherwise.mixed};
    return sp_sym_choose_bytes(s, chosen, condition, then, otherwise);
}

sp_sym_value sp_sym_choose_value(sp_symbolic *s, const sp_type *type, sp_term condition,
                                 sp_sym_value then, sp_sym_value otherwise) {
    if (then == otherwise)
        return then;
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    for (uint32_t i = 0; i < type->lane_count; i++)
        lanes[i] = sp_sym_choose(s, condition, then[i], otherwise[i]);
    return lanes;
}

sp_term sp_sym_ill_defined(sp_symbolic *s, sp_sym_lane lane) {
    return sp_t_or(s->t, lane.poison, sp_t_nonzero(s->t, lane.undef));
}

static sp_term lane_refines(sp_symbolic *s, sp_sym_lane before, sp_sym_lane after) {
    sp_terms *t = s->t;
    sp_term fixed = sp_t_not(t, before.undef);
    if (sp_grants(s->granted, SP_LOOSE_UNINIT_TO_POISON))
        before.poison = sp_t_or(t, before.poison, sp_t_is_zero(t, fixed));
    if (s->only_values)
        before.poison = sp_t_or(t, before.poison, after.poison);
    sp_term agrees =
        SP_T_ALL(t, sp_t_is_zero(t, sp_t_and(t, after.undef, fixed)),
                 sp_t_eq(t, sp_t_and(t, before.bits, fixed), sp_t_and(t, after.bits, fixed)));
    if (before.provenance)
        agrees = sp_t_and(
            t, agrees,
            sp_t_or(t, sp_t_is_zero(t, fixed), sp_t_eq(t, before.provenance, after.provenance)));
    if (before.poison == after.poison)
        return sp_t_or(t, before.poison, agrees);
    return sp_t_or(t, before.poison, sp_t_and(t, sp_t_not(t, after.poison), agrees));
}

sp_term sp_sym_refines(sp_symbolic *s, const sp_type *type, sp_sym_value before,
                       sp_sym_value after) {
    sp_term all = sp_t_bool(s->t, true);
    for (uint32_t i = 0; i < type->lane_count; i++)
        all = sp_t_and(s->t, all, lane_refines(s, before[i], after[i]));
    return all;
}

static sp_term is_aligned(sp_symbolic *s, sp_term address, uint64_t align) {
    if (align <= 1)
        return sp_t_bool(s->t, true);
    uint32_t bits = (uint32_t)__builtin_ctzll(align);
    return sp_t_is_zero(s->t, sp_t_zext(s->t, address, bits));
}

static sp_term in_ranges(sp_terms *t, sp_term bits, const sp_attrs *attrs) {
    sp_term any = sp_t_bool(t, false);
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        sp_term low = sp_t_const(t, bits->width, attrs->ranges[i].low);
        sp_term high = sp_t_const(t, bits->width, attrs->ranges[i].high);
        any = sp_t_or(t, any, sp_t_ult(t, sp_t_sub(t, bits, low), sp_t_sub(t, high, low)));
    }
    return any;
}

// A term that is the same for the same `nonnull`, `align` and `range`.
static sp_term describe_attrs(sp_terms *t, const sp_attrs *attrs) {
    sp_term all = sp_t_const(t, SP_WORD_BITS,
                             (sp_u128)attrs->align << 1 | !!(attrs->flags & SP_ATTR_NONNULL));
    for (uint32_t i = 0; i < attrs->range_count; i++)
        all = SP_T_CALL(t, "and range", SP_WORD_BITS, all,
                        sp_t_const(t, SP_WORD_BITS, attrs->ranges[i].low),
                        sp_t_const(t, SP_WORD_BITS, attrs->ranges[i].high));
    return all;
}

static sp_term breaks_attrs(sp_symbolic *s, sp_sym_lane lane, const sp_attrs *attrs) {
    sp_terms *t = s->t;
    sp_term broken = sp_t_bool(t, false);
    if (lane.provenance) {
        broken = sp_t_not(t, is_aligned(s, lane.bits, attrs->align));
        if (attrs->flags & SP_ATTR_NONNULL)
            broken = sp_t_or(t, broken, sp_t_is_zero(t, lane.bits));
    } else if (attrs->range_count) {
        broken = sp_t_not(t, in_ranges(t, lane.bits, attrs));
    }
    if (sp_t_is_false(lane.undef) ||
        (lane.provenance ? attrs->align <= 1 && !(attrs->flags & SP_ATTR_NONNULL)
                         : !attrs->range_count))
        return broken;
    // Some other choice of the uninitialised bits may break them too.
    sp_term elsewhere = SP_T_CALL(t, "another choice breaks", SP_BOOL, lane.bits, lane.undef,
                                  describe_attrs(t, attrs));
    return sp_t_or(t, broken, sp_t_and(t, sp_t_nonzero(t, lane.undef), elsewhere));
}

sp_sym_value sp_sym_with_attrs(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                               const sp_attrs *attrs) {
    if (attrs == &sp_no_attrs)
        return value;
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lanes[i] = value[i];
        lanes[i].poison = sp_t_or(s->t, value[i].poison, breaks_attrs(s, value[i], attrs));
    }
    return lanes;
}

sp_term sp_sym_breaks_noundef(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                              const sp_attrs *attrs) {
    sp_term any = sp_t_bool(s->t, false);
    if (!(attrs->flags & SP_ATTR_NOUNDEF) && !sp_attrs_dereferenceable(attrs) &&
        !attrs->dereferenceable_or_null)
        return any;
    for (uint32_t i = 0; i < type->lane_count; i++)
        any = sp_t_or(s->t, any, sp_sym_ill_defined(s, value[i]));
    return any;
}
