// Unknown values, choices between values, and the attributes that constrain them.
#include <stdio.h>

#include "verify/exact/values.h"

enum { BYTE = 8, UNKNOWN_BYTE_BITS = 2 * BYTE + SP_PROVENANCE_BITS + SP_PART_BITS };

static sp_term unknown_field(sp_symbolic *s, const char *name, const char *field, uint32_t width,
                             uint32_t count, const sp_term *args) {
    if (!count)
        return sp_t_var(s->t, field, width);
    int length = snprintf(NULL, 0, "%s %s", field, name);
    char *full = sp_alloc(&s->t->arena, 1, (size_t)length + 1);
    snprintf(full, (size_t)length + 1, "%s %s", field, name);
    return sp_t_apply(s->t, full, width, count, args);
}

sp_sym_lane sp_x_unknown_lane(sp_symbolic *s, const char *name, const sp_type *type,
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

sp_sym_lane *sp_x_unknown(sp_symbolic *s, const char *name, const sp_type *type, bool may_be_undef,
                          uint32_t count, const sp_term *args) {
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    sp_term *numbered = SP_NEW_ARRAY(&s->t->arena, sp_term, count + 1);
    for (uint32_t i = 0; i < count; i++)
        numbered[i] = args[i];
    for (uint32_t i = 0; i < type->lane_count; i++) {
        numbered[count] = sp_t_const(s->t, 16, i);
        lanes[i] = sp_x_unknown_lane(s, name, type->lanes[i].type, may_be_undef,
                                     count + (count && type->lane_count > 1), numbered);
    }
    return lanes;
}

sp_sym_byte sp_x_unknown_byte(sp_symbolic *s, const char *name, sp_term object, sp_term address) {
    sp_terms *t = s->t;
    sp_term all = SP_T_CALL(t, name, UNKNOWN_BYTE_BITS, object, address);
    sp_sym_byte byte = sp_sym_data_byte(s, sp_t_extract(t, all, 0, BYTE));
    if (s->module->dialect == SP_DIALECT_LLVM)
        byte.poison = sp_t_extract(t, all, BYTE, BYTE);
    byte.provenance = sp_t_extract(t, all, 2 * BYTE, SP_PROVENANCE_BITS);
    byte.part = sp_t_extract(t, all, 2 * BYTE + SP_PROVENANCE_BITS, SP_PART_BITS);
    return byte;
}

sp_sym_lane sp_x_choose(sp_symbolic *s, sp_term condition, sp_sym_lane then,
                        sp_sym_lane otherwise) {
    sp_terms *t = s->t;
    return (sp_sym_lane){
        sp_t_ite(t, condition, then.bits, otherwise.bits),
        sp_t_ite(t, condition, then.undef, otherwise.undef),
        sp_t_ite(t, condition, then.poison, otherwise.poison),
        then.provenance ? sp_t_ite(t, condition, then.provenance, otherwise.provenance) : NULL};
}

sp_sym_value sp_x_choose_value(sp_symbolic *s, const sp_type *type, sp_term condition,
                               sp_sym_value then, sp_sym_value otherwise) {
    if (then == otherwise)
        return then;
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    for (uint32_t i = 0; i < type->lane_count; i++)
        lanes[i] = sp_x_choose(s, condition, then[i], otherwise[i]);
    return lanes;
}

sp_term sp_x_ill_defined(sp_symbolic *s, sp_sym_lane lane) {
    return sp_t_or(s->t, lane.poison, sp_t_nonzero(s->t, lane.undef));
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
    return broken;
}

sp_sym_value sp_x_with_attrs(sp_symbolic *s, const sp_type *type, sp_sym_value value,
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

sp_term sp_x_breaks_noundef(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                            const sp_attrs *attrs) {
    sp_term any = sp_t_bool(s->t, false);
    if (!(attrs->flags & SP_ATTR_NOUNDEF) && !sp_attrs_dereferenceable(attrs) &&
        !attrs->dereferenceable_or_null)
        return any;
    for (uint32_t i = 0; i < type->lane_count; i++)
        any = sp_t_or(s->t, any, sp_x_ill_defined(s, value[i]));
    return any;
}
