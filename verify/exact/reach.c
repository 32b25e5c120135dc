// The bytes that a call may read and write, and what it leaves in them. A call of after does what
// its model in before does. Where it passes other memory in place of a local whose address the
// callee does not capture, the model's reads and writes move with the argument.
#include <stdio.h>

#include "verify/exact/encoder.h"

enum {
    IGNORES_ADDRESS = SP_ATTR_KEEPS_NO_ACCESS | SP_ATTR_KEEPS_NO_ADDRESS |
                      SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS,
};

static sp_term target(sp_encoder *x, const sp_x_call *call, uint32_t arg, uint32_t lane) {
    return sp_x_target(&x->sides[call->side], call->args[arg][lane]);
}

static sp_term initialized(sp_encoder *x, const sp_attrs *attrs, sp_term start, sp_term address) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < attrs->initializes_count; i++) {
        sp_byte_range range = attrs->initializes[i];
        any = sp_t_or(x->t, any,
                      sp_x_in_range(x, address, sp_t_offset(x->t, start, range.start),
                                    sp_x_word(x, (uint64_t)range.end - (uint64_t)range.start)));
    }
    return any;
}

// With no address, the question is about the object as a whole.
static sp_term through_lane(sp_encoder *x, const sp_x_call *call, uint32_t arg, uint32_t lane,
                            sp_x_place place, bool writes) {
    sp_terms *t = x->t;
    const sp_attrs *attrs = sp_arg_attrs(call->op, arg);
    sp_sym_lane pointer = call->args[arg][lane];
    sp_term reaches = sp_x_same_object(x, target(x, call, arg, lane), place.object);
    if (sp_t_is_false(reaches))
        return reaches;
    reaches = sp_x_unless(
        x, reaches,
        sp_t_or(t, pointer.poison, sp_x_forbidden(&x->sides[call->side], pointer, writes)));
    if (!place.address)
        return reaches;
    if (attrs->extent_arg && call->args[attrs->extent_arg]->bits->width <= x->width) {
        sp_term extent = sp_t_zext(t, call->args[attrs->extent_arg]->bits, x->width);
        reaches = sp_t_and(t, reaches, sp_x_in_range(x, place.address, pointer.bits, extent));
    }
    return writes ? reaches
                  : sp_x_unless(x, reaches, initialized(x, attrs, pointer.bits, place.address));
}

static sp_term through_arguments(sp_encoder *x, const sp_x_call *call, sp_x_place place,
                                 bool writes) {
    const sp_value *op = call->op;
    sp_term any = sp_x_false(x);
    if (call->effects & (writes ? SP_FN_NO_WRITE_ARG : SP_FN_NO_READ_ARG))
        return any;
    for (uint32_t i = op->op == SP_OP_CALL; i < op->arg_count; i++) {
        if (sp_arg_attrs(op, i)->flags &
            (SP_ATTR_BYVAL | (writes ? SP_ATTR_NO_WRITE : SP_ATTR_NO_READ)))
            continue;
        for (uint32_t lane = 0; lane < op->args[i]->type->lane_count; lane++)
            if (call->args[i][lane].provenance)
                any = sp_t_or(x->t, any, through_lane(x, call, i, lane, place, writes));
    }
    return any;
}

static sp_term through_others(sp_encoder *x, const sp_x_call *call, sp_term object, bool writes) {
    sp_x_escapes visible = call->visible;
    if (writes)
        visible.at = visible.writable;
    if (!(call->effects & (writes ? SP_FN_NO_WRITE_OTHER : SP_FN_NO_READ_OTHER)))
        return sp_x_is_shared(x, visible, object);
    if (call->effects & (writes ? SP_FN_NO_WRITE_ERRNO : SP_FN_NO_READ_ERRNO))
        return sp_x_false(x);
    return sp_t_and(x->t, sp_x_is_foreign(x, object), SP_T_CALL(x->t, "errno", SP_BOOL, object));
}

static sp_term may_touch(sp_encoder *x, const sp_x_call *call, sp_x_place place, bool writes) {
    sp_term any = through_others(x, call, place.object, writes);
    if (!sp_t_is_true(any))
        any = sp_t_or(x->t, any, through_arguments(x, call, place, writes));
    if (call->op->flags & SP_TAIL)
        any = sp_x_unless(x, any, sp_x_is_on_stack(x, place.object));
    if (call->own_length && place.address)
        any = sp_t_or(x->t, any, sp_x_covers(x, call->own, call->own_length, place));
    return any;
}

sp_term sp_x_may_read(sp_encoder *x, const sp_x_call *call, sp_x_place place) {
    return may_touch(x, call, place, false);
}

sp_term sp_x_may_write(sp_encoder *x, const sp_x_call *call, sp_x_place place) {
    sp_term may = may_touch(x, call, place, true);
    for (uint32_t i = 0; i < x->objects.count && !sp_t_is_false(may); i++)
        if (x->objects.at[i].never_written)
            may = sp_x_unless(x, may, sp_x_is_object(x, place.object, i));
    return sp_t_is_false(may) ? may : sp_x_unless(x, may, sp_x_read_only(x, place.object));
}

// LLVM takes a `dereferenceable` parameter to stay so until the function ends.
static sp_term stays_alive(sp_encoder *x, sp_term object) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < before->func->params.count; i++) {
        const sp_value *param = before->func->params.at[i];
        const sp_attrs *attrs = sp_result_attrs(param);
        if (param->type->kind == SP_TYPE_PTR &&
            (sp_attrs_dereferenceable(attrs) || attrs->dereferenceable_or_null))
            any = sp_t_or(
                x->t, any,
                sp_x_same_object(x, sp_x_object_of(x, before->params[i]->provenance), object));
    }
    return any;
}

sp_term sp_x_frees(sp_encoder *x, const sp_x_call *model, sp_term object) {
    sp_terms *t = x->t;
    bool by_others = model->effects & SP_FN_NOFREE;
    if ((by_others && !model->synchronizes) || sp_x_global_of(x, object))
        return sp_x_false(x);
    sp_term callers = sp_t_or(t, sp_x_is_foreign(x, object), sp_x_is_kind(x, object, SP_X_NOALIAS));
    sp_term freeable = sp_t_or(t, sp_x_is_kind(x, object, SP_X_HEAP),
                               sp_t_and(t, callers, SP_T_CALL(t, "freeable", SP_BOOL, object)));
    // A `nofree` callee may still have another thread free what that can reach.
    if (by_others)
        freeable = sp_t_and(t, freeable, sp_x_is_shared(x, model->known, object));
    if (sp_t_is_false(freeable))
        return freeable;
    char name[32];
    snprintf(name, sizeof name, "call %u frees", model->number);
    return SP_T_ALL(t, freeable, sp_x_may_write(x, model, sp_x_at(object, NULL)),
                    sp_t_not(t, stays_alive(x, object)), SP_T_CALL(t, name, SP_BOOL, object));
}

sp_term sp_x_moved(sp_encoder *x, const sp_x_call *model, const sp_x_call *call, uint32_t arg) {
    sp_terms *t = x->t;
    const sp_value *op = model->op;
    uint32_t flags = sp_arg_attrs(op, arg)->flags;
    if (model->side == call->side || op->op != SP_OP_CALL || sp_x_is_opaque(op) ||
        op->args[arg]->type->kind != SP_TYPE_PTR || op->args[arg]->type->space ||
        (flags & (IGNORES_ADDRESS | SP_ATTR_BYVAL | SP_ATTR_RETURNED)) != IGNORES_ADDRESS)
        return sp_x_false(x);
    sp_sym_lane before = *model->args[arg], after = *call->args[arg];
    sp_term object = sp_x_object_of(x, before.provenance);
    sp_term same = sp_t_and(t, sp_x_same_object(x, object, sp_x_object_of(x, after.provenance)),
                            sp_t_eq(t, before.bits, after.bits));
    return sp_x_unless(x, sp_x_is_on_stack(x, object), sp_t_or(t, before.poison, same));
}

// Carries a place in the object of one call's argument to that of the other's.
static sp_x_place carry(sp_encoder *x, const sp_x_call *from, const sp_x_call *to, uint32_t arg,
                        sp_term when, sp_x_place place, sp_x_place otherwise) {
    sp_terms *t = x->t;
    sp_term address = sp_x_carried(x, place.address, from->args[arg]->bits, to->args[arg]->bits);
    return sp_x_at(sp_t_ite(t, when, target(x, to, arg, 0), otherwise.object),
                   sp_t_ite(t, when, address, otherwise.address));
}

static sp_term in_moved(sp_encoder *x, const sp_x_call *model, const sp_x_call *call, uint32_t arg,
                        const sp_x_call *owner, sp_term object) {
    sp_term moved = sp_x_moved(x, model, call, arg);
    if (sp_t_is_false(moved))
        return moved;
    return sp_t_and(x->t, moved, sp_x_same_object(x, target(x, owner, arg, 0), object));
}

sp_x_place sp_x_moved_place(sp_encoder *x, const sp_x_call *model, const sp_x_call *call,
                            sp_x_place place) {
    sp_x_place moved = place;
    for (uint32_t i = 1; i < model->op->arg_count; i++) {
        sp_term when = in_moved(x, model, call, i, model, place.object);
        if (!sp_t_is_false(when))
            moved = carry(x, model, call, i, when, place, moved);
    }
    return moved;
}

static sp_term must_write(sp_encoder *x, const sp_x_call *model, sp_x_place place) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 1; model->op->op == SP_OP_CALL && i < model->op->arg_count; i++) {
        const sp_attrs *attrs = sp_arg_attrs(model->op, i);
        if (attrs->initializes_count && !(attrs->flags & SP_ATTR_BYVAL) &&
            model->op->args[i]->type->kind == SP_TYPE_PTR)
            any = sp_t_or(x->t, any,
                          sp_t_and(x->t, sp_x_same_object(x, target(x, model, i, 0), place.object),
                                   initialized(x, attrs, model->args[i]->bits, place.address)));
    }
    return sp_x_unless(x, any, sp_t_or(x->t, model->unwinds, model->never_returns));
}

// Adds a case to `byte` for the model's write to `place`, where `when` holds.
static sp_term model_writes(sp_encoder *x, const sp_x_call *model, sp_term when, sp_x_place place,
                            sp_sym_byte *byte) {
    sp_terms *t = x->t;
    sp_term may = sp_t_is_false(when) ? when : sp_t_and(t, when, sp_x_may_write(x, model, place));
    if (sp_t_is_false(may))
        return may;
    const sp_x_outside_byte *outside = sp_x_outside(x, model, place);
    sp_term writes = sp_t_and(t, may, sp_t_or(t, outside->written, must_write(x, model, place)));
    if (byte)
        *byte = byte->data ? sp_sym_choose_byte(&x->sides[SP_X_BEFORE].symbolic, writes,
                                                outside->byte, *byte)
                           : outside->byte;
    return writes;
}

static sp_term linked_writes(sp_encoder *x, const sp_x_call *model, const sp_x_call *call,
                             sp_term when, sp_x_place place, sp_sym_byte *byte) {
    sp_terms *t = x->t;
    sp_term any = sp_x_false(x), stays = when;
    for (uint32_t i = 1; i < model->op->arg_count; i++) {
        stays = sp_x_unless(x, stays, in_moved(x, model, call, i, model, place.object));
        sp_term arrived = sp_t_and(t, when, in_moved(x, model, call, i, call, place.object));
        if (sp_t_is_false(arrived))
            continue;
        sp_x_place source = carry(x, call, model, i, sp_x_true(x), place, place);
        arrived =
            sp_t_and(t, arrived, sp_x_inside(&x->sides[SP_X_BEFORE], source, sp_x_word(x, 1)));
        any = sp_t_or(t, any, model_writes(x, model, arrived, source, byte));
    }
    return sp_t_or(t, any, model_writes(x, model, stays, place, byte));
}

sp_term sp_x_call_writes(sp_encoder *x, const sp_x_call *call, sp_x_place place,
                         sp_sym_byte *byte) {
    sp_term any = sp_x_false(x), open = sp_x_true(x);
    if (byte)
        *byte = (sp_sym_byte){0};
    for (uint32_t i = 0; i < call->links.count; i++) {
        sp_x_link link = call->links.at[i];
        sp_term when = i + 1 < call->links.count ? sp_t_and(x->t, open, link.when) : open;
        any = sp_t_or(x->t, any, linked_writes(x, link.model, call, when, place, byte));
        open = sp_x_unless(x, open, link.when);
    }
    return any;
}
