// What a program can learn from addresses: objects that are alive together lie apart.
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

// The linker may merge such a constant with any other, or with the end of one.
static sp_term may_merge(sp_encoder *x, sp_term object, sp_term other) {
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < x->globals.count; i++)
        if (x->globals.at[i]->flags & SP_GLOBAL_UNNAMED_ADDR)
            any = sp_t_or(x->t, any,
                          sp_x_same_object(x, object, sp_t_const(x->t, SP_OBJECT_BITS, i + 1)));
    return sp_t_is_false(any) ? any : sp_t_and(x->t, any, sp_x_read_only(x, other));
}

void sp_x_compare_pointers(sp_x_side *side, sp_sym_lane a, sp_sym_lane b) {
    sp_encoder *x = side->x;
    sp_terms *t = x->t;
    sp_term first = sp_x_object_of(x, a.provenance), second = sp_x_object_of(x, b.provenance);
    if (sp_t_is_false(a.bits) || sp_t_is_false(b.bits) || sp_t_is_false(first) ||
        sp_t_is_false(second) || first == second)
        return;
    sp_term distinct = SP_T_ALL(t, side->now.reach, sp_t_not(t, sp_x_same_object(x, first, second)),
                                has_own_place(side, first), has_own_place(side, second));
    distinct = sp_x_unless(x, distinct,
                           sp_t_or(t, may_merge(x, first, second), may_merge(x, second, first)));
    if (sp_t_is_false(distinct))
        return;
    sp_term apart = sp_t_or(t, ends_before(side, first, second), ends_before(side, second, first));
    SP_PUSH(&t->arena, x->axioms, sp_t_implies(t, distinct, apart));
}
