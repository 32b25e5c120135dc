// What a program can learn from addresses. Objects that are alive together lie apart. And a twin in
// before takes the address of its twin in after, which is a choice that before must really have.
#include "verify/exact/encoder.h"

// It has an address of its own from entry to exit. Both sides agree on this and on its size, so
// before can put it wherever after does.
static sp_term is_steady(sp_encoder *x, sp_term object) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < x->objects.count; i++)
        if (x->objects.at[i].steady)
            any = sp_t_or(x->t, any, sp_x_is_object(x, object, i));
    return any;
}

static sp_term ends_before(sp_x_side *side, sp_term first, sp_term second) {
    sp_encoder *x = side->x;
    return sp_t_ule(x->t, sp_t_add(x->t, sp_x_base(x, first), sp_x_size(side, first)),
                    sp_x_base(x, second));
}

static sp_term has_own_place(sp_x_side *side, sp_term object) {
    sp_encoder *x = side->x;
    sp_term lasting = sp_t_or(x->t, sp_x_is_foreign(x, object), is_steady(x, object));
    if (sp_t_is_false(lasting))
        return lasting;
    return SP_T_ALL(x->t, lasting, sp_x_alive(x, side->now.memory, object),
                    sp_t_nonzero(x->t, sp_x_size(side, object)));
}

static void oblige_apart(sp_encoder *x, const sp_value *op, sp_term broken) {
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){.what = "two objects may come to share an address",
                                  .op = op,
                                  .broken = broken});
}

// A callee's new object counts as alive from the start, so it is at a comparison, and not at their
// births, that it shows whether it was alive together with a local.
static void compare_lifetimes(sp_x_side *side, sp_term first, sp_term second) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    if (sp_t_is_true(sp_t_and(t, sp_x_is_foreign(x, first), sp_x_is_foreign(x, second))))
        return;
    sp_term together = sp_t_and(t, sp_x_alive(x, side->now.memory, first),
                                sp_x_alive(x, side->now.memory, second));
    bool in_order = first->id < second->id;
    sp_x_key key = {in_order ? first : second, in_order ? second : first, NULL, SP_X_MEMO_COMPARED,
                    0};
    sp_term in_before = sp_x_recall(x, key);
    if (side->index == SP_X_BEFORE) {
        together = sp_t_and(t, side->now.reach, together);
        sp_x_remember(x, key, in_before ? sp_t_or(t, in_before, together) : together);
    } else if (in_before) {
        sp_term parted = sp_x_unless(x, sp_t_and(t, side->now.reach, in_before), together);
        oblige_apart(x, side->op, parted);
    }
}

// The linker may merge such a constant with any other, or with the end of one.
static sp_term may_merge(sp_encoder *x, sp_term object, sp_term other) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < x->globals.count; i++)
        if (x->globals.at[i]->flags & SP_GLOBAL_UNNAMED_ADDR)
            any = sp_t_or(x->t, any,
                          sp_x_same_object(x, object, sp_t_const(x->t, SP_OBJECT_BITS, i + 1)));
    return sp_t_is_false(any) ? any : sp_t_and(x->t, any, sp_x_read_only(x, other));
}

static void keep_apart(sp_x_side *side, sp_sym_lane a, sp_sym_lane b) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_term first = sp_x_object_of(x, a.provenance), second = sp_x_object_of(x, b.provenance);
    if (sp_t_is_false(first) || sp_t_is_false(second))
        return;
    compare_lifetimes(side, first, second);
    sp_term distinct = SP_T_ALL(t, side->now.reach, sp_t_not(t, sp_x_same_object(x, first, second)),
                                has_own_place(side, first), has_own_place(side, second));
    distinct = sp_x_unless(x, distinct,
                           sp_t_or(t, may_merge(x, first, second), may_merge(x, second, first)));
    if (sp_t_is_false(distinct))
        return;
    sp_term apart = sp_t_or(t, ends_before(side, first, second), ends_before(side, second, first));
    SP_PUSH(&t->arena, x->axioms, sp_t_implies(t, distinct, apart));
}

void sp_x_show_address(sp_x_side *side, sp_sym_lane pointer) {
    sp_encoder *x = side->x;
    side->shown =
        sp_x_with_object(x, side->shown, sp_x_object_of(x, pointer.provenance), side->now.reach);
}

void sp_x_compare_pointers(sp_x_side *side, sp_sym_lane a, sp_sym_lane b) {
    sp_encoder *x = side->x;
    if (sp_t_is_false(a.bits) || sp_t_is_false(b.bits) ||
        sp_x_object_of(x, a.provenance) == sp_x_object_of(x, b.provenance))
        return;
    sp_x_show_address(side, a);
    sp_x_show_address(side, b);
    keep_apart(side, a, b);
}

// Whether before's behaviour may depend on where a part of the probe lies, and after has it too.
// Any other object is before's to put out of the way.
static sp_term is_pinned(sp_encoder *x, uint32_t part) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    const sp_x_object *object = part ? &x->objects.at[part - 1] : NULL;
    if (!object || (object->kind != SP_X_LOCAL && object->kind != SP_X_HEAP))
        return sp_x_true(x);
    if (!object->size[SP_X_BEFORE] || !object->size[SP_X_AFTER])
        return sp_x_false(x);
    return sp_t_or(x->t, sp_x_has_escaped(x, before->shown, object->number),
                   sp_x_ever_escapes(before, object->number));
}

static sp_term ever_together(const sp_x_side *side, sp_term first, sp_term second) {
    sp_encoder *x = side->x;
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < 2 * side->births.count; i++) {
        sp_x_birth birth = side->births.at[i / 2];
        sp_term born =
            sp_t_and(x->t, birth.reach, sp_x_same_object(x, birth.object, i % 2 ? first : second));
        if (!sp_t_is_false(born))
            any =
                sp_t_or(x->t, any,
                        sp_t_and(x->t, born, sp_x_alive(x, birth.memory, i % 2 ? second : first)));
    }
    return any;
}

// After's addresses suit before if no object is smaller, and after keeps apart, by having them
// alive together, each two that before does.
void sp_x_compare_layouts(sp_encoder *x) {
    sp_terms *t = x->t;
    sp_term *pinned = SP_NEW_ARRAY(&t->arena, sp_term, x->objects.count + 1);
    pinned[0] = is_pinned(x, 0);
    for (uint32_t part = 1; part <= x->objects.count && !sp_x_exhausted(x); part++) {
        const sp_x_object *object = &x->objects.at[part - 1];
        pinned[part] = is_pinned(x, part);
        if (sp_t_is_false(pinned[part]))
            continue;
        sp_term clashes = sp_t_ult(t, object->size[SP_X_AFTER], object->size[SP_X_BEFORE]);
        for (uint32_t older = 0; older < part; older++) {
            if (sp_t_is_false(pinned[older]))
                continue;
            sp_term other = sp_x_probe(x, older).object;
            sp_term parted =
                sp_x_unless(x, ever_together(&x->sides[SP_X_BEFORE], object->number, other),
                            ever_together(&x->sides[SP_X_AFTER], object->number, other));
            clashes = sp_t_or(t, clashes, sp_t_and(t, pinned[older], parted));
        }
        oblige_apart(x, object->op, sp_t_and(t, pinned[part], clashes));
    }
}
