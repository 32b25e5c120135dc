// A type tag also speaks to callers and callees, so before must give the same bytes that type,
// between the same two calls. Each byte is asked about at the probe.
#include "verify/exact/encoder.h"
#include "verify/symbolic/tags.h"

static sp_term touches_alongside(sp_encoder *x, const sp_x_touch *touch, const sp_x_touch *other,
                                 sp_x_place byte) {
    return sp_t_and(x->t, sp_t_eq(x->t, touch->calls, other->calls), sp_x_touches(x, touch, byte));
}

// Whether the side writes the byte between the nth access and the next call, or the one before.
static sp_term is_written(const sp_x_side *side, uint32_t index, bool later, sp_x_place byte) {
    const sp_x_touch *all = side->touches.at;
    sp_term any = sp_x_false(side->x);
    for (uint32_t i = later ? index + 1 : 0; i < (later ? side->touches.count : index); i++)
        if (all[i].writes)
            any = sp_t_or(side->x->t, any, touches_alongside(side->x, &all[i], &all[index], byte));
    return any;
}

static sp_byte_range bytes_within(const sp_x_touch *old, const sp_x_touch *new) {
    if (sp_x_root(old->place.address) != sp_x_root(new->place.address) ||
        !sp_t_is_const(new->length) || new->length->value > INT32_MAX)
        return (sp_byte_range){0};
    int32_t start = (int32_t)(sp_x_offset(new->place.address) - sp_x_offset(old->place.address));
    return (sp_byte_range){start, start + (int64_t)new->length->value};
}

// Others see the type of the last write, and are seen by the reads ahead of the first.
static void compare_type(sp_encoder *x, uint32_t index) {
    const sp_x_side *before = &x->sides[SP_X_BEFORE], *after = &x->sides[SP_X_AFTER];
    const sp_x_touch *new = &after->touches.at[index];
    sp_x_place byte = sp_x_at(new->place.object, x->probe.address);
    sp_term hidden = is_written(after, index, new->writes, byte), bare = sp_x_touches(x, new, byte);
    if (!after->calls.count)
        bare = sp_x_unless(x, bare, sp_x_is_on_stack(x, byte.object));
    for (uint32_t i = 0; i < before->touches.count && !sp_t_is_false(bare); i++) {
        const sp_x_touch *old = &before->touches.at[i];
        if (old->writes != new->writes ||
            !sp_type_follows(old->op, bytes_within(old, new), new->op))
            continue;
        sp_term shows = sp_t_implies(x->t, is_written(before, i, new->writes, byte), hidden);
        bare = sp_x_unless(x, bare, sp_t_and(x->t, touches_alongside(x, old, new, byte), shows));
    }
    sp_x_oblige(x, &x->obligations,
                (sp_x_obligation){.what = "a type tag that before does not give those bytes",
                                  .op = new->op,
                                  .broken = bare});
}

void sp_x_compare_types(sp_encoder *x) {
    const sp_x_side *after = &x->sides[SP_X_AFTER];
    for (uint32_t i = 0; i < after->touches.count && !sp_x_exhausted(x); i++)
        if (sp_has_type_tag(after->touches.at[i].op) && !after->symbolic.only_values)
            compare_type(x, i);
}
