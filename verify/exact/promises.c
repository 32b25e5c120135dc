// Parameters, and the promises of attributes. Before's make it undefined or poison, and so do
// after's. A pointer carries a tag for its parameter where some promise depends on that.
//
// A promise that after adds about what callees do is checked by their attributes alone, so it may
// fail where it holds.
#include "verify/exact/encoder.h"

enum {
    ABOUT_USES = SP_ATTR_NO_READ | SP_ATTR_NO_WRITE | SP_ATTR_NOFREE | SP_ATTR_NOCAPTURE,
    ABOUT_EXITS = SP_ATTR_DEAD_ON_RETURN | SP_ATTR_DEAD_ON_UNWIND,
    LIMITS_MEMORY =
        SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG | SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER,
};

sp_term sp_x_has_tag(sp_encoder *x, sp_term provenance, uint32_t tag) {
    if (!x->tag_count)
        return sp_t_bool(x->t, !tag);
    return sp_t_eq(x->t, sp_t_extract(x->t, provenance, SP_OBJECT_BITS, SP_TAG_BITS),
                   sp_t_const(x->t, SP_TAG_BITS, tag));
}

static uint32_t stated_promises(const sp_x_side *side, uint32_t tag) {
    uint32_t flags = sp_x_tag_attrs(side, tag)->flags, effects = side->func->effects.flags;
    // The copy is the caller's, but LLVM's passes do not all agree, so only after is held to that.
    if (flags & SP_ATTR_BYVAL)
        effects &= side->index == SP_X_AFTER ? SP_FN_NO_WRITE_ARG : 0;
    return flags | (effects & SP_FN_NO_READ_ARG ? SP_ATTR_NO_READ : 0) |
           (effects & SP_FN_NO_WRITE_ARG ? SP_ATTR_NO_WRITE : 0);
}

// `writeonly` only says that no read shows outside. If after refines before, none of its does.
static uint32_t tag_promises(const sp_x_side *side, uint32_t tag) {
    uint32_t old = stated_promises(&side->x->sides[SP_X_BEFORE], tag);
    bool only_writes = (old & (SP_ATTR_NO_READ | SP_ATTR_NO_WRITE)) == SP_ATTR_NO_READ;
    return stated_promises(side, tag) & ~(uint32_t)(only_writes ? SP_ATTR_NO_READ : 0);
}

static uint32_t added_effects(const sp_x_side *side) {
    return side->func->effects.flags & ~side->x->sides[SP_X_BEFORE].func->effects.flags;
}

sp_term sp_x_forbidden(sp_x_side *side, sp_sym_lane pointer, bool writes) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_term any = sp_x_false(x);
    for (uint32_t tag = 1; tag <= x->tag_count; tag++)
        if (tag_promises(side, tag) & (writes ? SP_ATTR_NO_WRITE : SP_ATTR_NO_READ))
            any = sp_t_or(t, any, sp_x_has_tag(x, pointer.provenance, tag));
    uint32_t effects = side->func->effects.flags;
    uint32_t no_other = writes ? SP_FN_NO_WRITE_OTHER : SP_FN_NO_READ_OTHER;
    bool only_writes = (x->sides[SP_X_BEFORE].func->effects.flags &
                        (SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER)) == SP_FN_NO_READ_OTHER;
    if (!(effects & no_other) || (!writes && only_writes))
        return any;
    // A pointer without an object may have been made from an argument.
    sp_term object = sp_x_object_of(x, pointer.provenance);
    sp_term other =
        SP_T_ALL(t, sp_x_has_tag(x, pointer.provenance, 0), sp_x_is_foreign(x, object),
                 added_effects(side) & no_other ? sp_x_true(x) : sp_t_nonzero(t, object));
    if (!writes)
        other = sp_x_unless(x, other, sp_x_read_only(x, object));
    if (!(effects & (writes ? SP_FN_NO_WRITE_ERRNO : SP_FN_NO_READ_ERRNO)))
        other = sp_x_unless(x, other, SP_T_CALL(t, "errno", SP_BOOL, object));
    return sp_t_or(t, any, other);
}

void sp_x_use_pointer(sp_x_side *side, sp_term provenance, uint32_t kept) {
    sp_encoder *x = side->x;
    for (uint32_t tag = 1; tag <= x->tag_count; tag++) {
        uint32_t added = tag_promises(side, tag) & ~tag_promises(&x->sides[SP_X_BEFORE], tag);
        if (added & ABOUT_USES & ~kept)
            sp_x_undefined(side, sp_x_has_tag(x, provenance, tag));
    }
}

void sp_x_lend_pointer(sp_x_side *side, sp_sym_lane pointer, uint32_t kept) {
    sp_terms *t = side->x->t;
    for (int writes = 0; writes < 2; writes++)
        if (added_effects(side) & (writes ? SP_FN_NO_WRITE_OTHER : SP_FN_NO_READ_OTHER) &&
            !(kept & (writes ? SP_ATTR_NO_WRITE : SP_ATTR_NO_READ)))
            sp_x_undefined(side, sp_t_and(t, sp_t_nonzero(t, sp_x_target(side, pointer)),
                                          sp_x_forbidden(side, pointer, writes)));
}

void sp_x_use_effects(sp_x_side *side, uint32_t kept) {
    uint32_t elsewhere = SP_FN_NORETURN | SP_FN_LIBRARY;
    if (side->op->op == SP_OP_CALL && kept & SP_FN_WILLRETURN)
        elsewhere |= SP_FN_MUSTPROGRESS;
    if (added_effects(side) & ~kept & ~elsewhere)
        sp_x_undefined(side, sp_x_true(side->x));
}

static void check_dereferenceable(sp_x_side *side, const sp_type *type, sp_sym_lane pointer,
                                  const sp_attrs *attrs) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    uint64_t sizes[] = {sp_attrs_dereferenceable(attrs), attrs->dereferenceable_or_null};
    for (size_t or_null = 0; or_null < SP_COUNT_OF(sizes); or_null++) {
        if (!sizes[or_null])
            continue;
        if (!sp_sym_has_objects(&side->symbolic, type) ||
            sizes[or_null] > sp_x_largest_size(x)->value) {
            sp_x_stop(x, "a dereferenceable pointer of this kind is not modelled");
            return;
        }
        sp_x_place place = sp_x_at(sp_x_target(side, pointer), pointer.bits);
        // A dead local can still be loaded from.
        sp_term holds = sp_t_and(t, sp_x_inside(side, place, sp_x_word(x, sizes[or_null])),
                                 sp_t_or(t, sp_x_alive(x, side->now.memory, place.object),
                                         sp_x_is_kind(x, place.object, SP_X_LOCAL)));
        if (attrs->flags & SP_ATTR_WRITABLE)
            holds = sp_x_unless(x, holds, sp_x_read_only(x, place.object));
        sp_x_undefined(
            side, sp_x_unless(x, or_null ? sp_t_nonzero(t, pointer.bits) : sp_x_true(x), holds));
    }
}

// One that is not modelled may give poison, as `nofpclass` does, or be undefined, as `byref`.
static void apply_unknown_attr(sp_x_side *side, const char *name, sp_sym_lane *lane) {
    sp_terms *t = side->x->t;
    sp_term provenance = lane->provenance ? lane->provenance : lane->bits;
    sp_x_undefined(side,
                   SP_T_CALL(t, name, SP_BOOL, lane->bits, lane->undef, lane->poison, provenance));
    lane->poison = sp_t_or(t, lane->poison, SP_T_CALL(t, name, SP_BOOL, lane->bits, lane->undef));
}

sp_sym_value sp_x_promised(sp_x_side *side, const sp_type *type, sp_sym_value value,
                           const sp_attrs *attrs) {
    sp_terms *t = side->x->t;
    if (attrs == &sp_no_attrs || !type->lane_count)
        return value;
    sp_sym_lane *lanes = sp_memdup(&t->arena, sp_x_with_attrs(&side->symbolic, type, value, attrs),
                                   type->lane_count * sizeof *lanes);
    for (uint32_t i = 0; attrs->unmodelled && i < type->lane_count; i++)
        apply_unknown_attr(side, attrs->unmodelled, &lanes[i]);
    sp_term ill_defined = sp_x_breaks_noundef(&side->symbolic, type, lanes, attrs);
    sp_x_undefined(side, ill_defined);
    if (type->kind == SP_TYPE_PTR)
        check_dereferenceable(side, type, *lanes, attrs);
    return lanes;
}

static uint32_t tag_for(sp_encoder *x, uint32_t index) {
    bool needed = false;
    for (int side = 0; side < 2; side++) {
        const sp_func *func = x->sides[side].func;
        const sp_attrs *attrs = sp_result_attrs(func->params.at[index]);
        needed |= func->effects.flags & LIMITS_MEMORY ||
                  attrs->flags & (ABOUT_USES | ABOUT_EXITS) || attrs->initializes_count;
    }
    if (!needed || !sp_type_has_pointer(x->sides[SP_X_BEFORE].func->params.at[index]->type))
        return 0;
    if (x->tag_count + 1 == SP_X_TAGS) {
        sp_x_stop(x, "too many pointer parameters have promises");
        return 0;
    }
    x->param_of_tag[++x->tag_count] = index;
    return x->tag_count;
}

static sp_sym_lane private_param(sp_encoder *x, const sp_value *param, sp_sym_lane unknown,
                                 uint32_t tag) {
    sp_terms *t = x->t;
    const sp_attrs *attrs = sp_result_attrs(param);
    bool byval = attrs->flags & SP_ATTR_BYVAL;
    uint32_t index =
        byval ? sp_x_new_object(x, SP_X_BYVAL, param, attrs->align) : sp_x_new_noalias(x, param);
    for (int side = 0; byval && side < 2; side++)
        sp_x_set_size(&x->sides[side], index, sp_x_word(x, attrs->pointee_size));
    sp_x_object *object = &x->objects.at[index];
    object->steady = byval;
    object->never_written = !byval && attrs->flags & SP_ATTR_NO_WRITE;
    sp_term provenance = sp_t_concat(t, sp_t_const(t, SP_TAG_BITS, tag), object->number);
    if (byval)
        return sp_sym_defined(&x->sides[SP_X_BEFORE].symbolic, object->base, provenance);
    // Null keeps the object, in which it reaches no byte.
    unknown.provenance = provenance;
    return unknown;
}

static sp_sym_value input_for(sp_encoder *x, uint32_t index) {
    sp_x_side *before = &x->sides[SP_X_BEFORE];
    const sp_value *param = before->func->params.at[index];
    const sp_type *type = param->type;
    uint32_t tag = tag_for(x, index), flags = sp_result_attrs(param)->flags;
    sp_sym_lane *lanes = sp_x_unknown(&before->symbolic, "argument", type, false, 0, NULL);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        if (flags & SP_ATTR_NOUNDEF)
            lanes[i].poison = sp_x_false(x);
        if (type->kind == SP_TYPE_PTR && !type->space && flags & (SP_ATTR_BYVAL | SP_ATTR_NOALIAS))
            lanes[i] = private_param(x, param, lanes[i], tag);
        else if (lanes[i].provenance)
            lanes[i] = sp_x_input_pointer(x, lanes[i], type->lanes[i].type, tag);
    }
    return lanes;
}

void sp_x_enter(sp_encoder *x) {
    uint32_t count = x->sides[SP_X_BEFORE].func->params.count;
    x->inputs = SP_NEW_ARRAY(&x->t->arena, sp_sym_value, count);
    for (uint32_t i = 0; i < count; i++)
        x->inputs[i] = input_for(x, i);
}

void sp_x_take_params(sp_x_side *side) {
    sp_encoder *x = side->x;
    side->params = SP_NEW_ARRAY(&x->t->arena, sp_sym_value, side->func->params.count);
    for (uint32_t i = 0; i < side->func->params.count; i++) {
        side->op = side->func->params.at[i];
        side->params[i] =
            sp_x_promised(side, side->op->type, x->inputs[i], sp_result_attrs(side->op));
    }
}
