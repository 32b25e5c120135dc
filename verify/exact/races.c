// A write that after invents, which another thread could race with.
#include "verify/exact/encoder.h"

static sp_term is_writable(sp_encoder *x, sp_x_place place) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE];
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < before->func->params.count; i++) {
        const sp_attrs *attrs = sp_result_attrs(before->func->params.at[i]);
        if (!(attrs->flags & SP_ATTR_WRITABLE) || !before->params[i]->provenance)
            continue;
        sp_x_place start =
            sp_x_at(sp_x_object_of(x, before->params[i]->provenance), before->params[i]->bits);
        any = sp_t_or(x->t, any,
                      sp_x_covers(x, start, sp_x_word(x, sp_attrs_dereferenceable(attrs)), place));
    }
    return any;
}

typedef struct writes {
    sp_encoder *x;
    sp_x_memory before, after;
    sp_x_escapes shared;
    sp_term guard;
} writes;

static sp_term write_is_added(const void *context, sp_x_place place) {
    const writes *w = context;
    sp_encoder *x = w->x;
    sp_term shared = sp_t_and(x->t, w->guard, sp_x_is_shared(x, w->shared, place.object));
    if (sp_t_is_false(shared))
        return shared;
    sp_term added = sp_x_unless(x, sp_x_wrote(x, w->after, place, SP_X_SINCE_SYNC, 0),
                                sp_x_wrote(x, w->before, place, SP_X_SINCE_SYNC, 0));
    added = sp_x_unless(x, added, is_writable(x, place));
    // A plain write races with a reader that an atomic one does not.
    if (x->has_unordered)
        added = sp_t_or(x->t, added,
                        SP_T_ALL(x->t, sp_x_wrote(x, w->after, place, SP_X_PLAINLY, 0),
                                 sp_x_wrote(x, w->before, place, SP_X_SINCE_SYNC, 0),
                                 sp_t_not(x->t, sp_x_wrote(x, w->before, place, SP_X_PLAINLY, 0))));
    return sp_t_and(x->t, shared, added);
}

void sp_x_compare_writes(sp_encoder *x, const sp_value *op, sp_x_memory before, sp_x_memory after,
                         sp_x_escapes shared, sp_term guard) {
    writes w = {x, before, after, shared, guard};
    sp_x_byte_rule rule = {"after adds a write that another thread could race with",
                           op,
                           SP_X_BEFORE,
                           before,
                           after,
                           write_is_added,
                           &w};
    for (uint32_t part = 0; part <= x->objects.count; part++)
        sp_x_oblige_bytes(x, &x->obligations, &rule, part);
}
