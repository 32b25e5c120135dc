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

// Twins share an address. Before can take after's only if after keeps apart, by having them alive
// together, the two objects that before does.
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
        sp_x_oblige(x, &x->obligations,
                    (sp_x_obligation){.what = "two objects may come to share an address",
                                      .op = side->op,
                                      .broken = parted});
    }
}

void sp_x_keep_apart(sp_x_side *side, sp_sym_lane a, sp_sym_lane b) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_term first = sp_x_object_of(x, a.provenance), second = sp_x_object_of(x, b.provenance);
    if (first == second || sp_t_is_false(first) || sp_t_is_false(second))
        return;
    compare_lifetimes(side, first, second);
    sp_term distinct = SP_T_ALL(t, side->now.reach, sp_t_not(t, sp_x_same_object(x, first, second)),
                                has_own_place(side, first), has_own_place(side, second));
    if (sp_t_is_false(distinct))
        return;
    sp_term apart = sp_t_or(t, ends_before(side, first, second), ends_before(side, second, first));
    SP_PUSH(&t->arena, x->axioms, sp_t_implies(t, distinct, apart));
}
