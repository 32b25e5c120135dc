// The promise of a parameter that `initializes` some bytes. Each awaits its value until a plain
// write through that parameter. Till then it reads as poison, and on return it is uninitialised.
#include "verify/exact/encoder.h"

sp_term sp_x_awaits_value(sp_x_side *side, sp_x_memory memory, uint32_t tag, sp_x_place place) {
    sp_encoder *x = side->x;
    const sp_attrs *attrs = sp_x_tag_attrs(side, tag);
    sp_sym_lane param = *side->params[x->param_of_tag[tag]];
    sp_term listed = sp_x_false(x);
    for (uint32_t i = 0; i < attrs->initializes_count && param.provenance; i++) {
        sp_byte_range range = attrs->initializes[i];
        sp_x_place start = sp_x_at(sp_x_object_of(x, param.provenance),
                                   sp_t_offset(x->t, param.bits, range.start));
        sp_term length = sp_x_word(x, (uint64_t)range.end - (uint64_t)range.start);
        listed = sp_t_or(x->t, listed, sp_x_covers(x, start, length, place));
    }
    if (sp_t_is_false(listed))
        return listed;
    return sp_x_unless(x, listed, sp_x_wrote(x, memory, place, SP_X_ANY_BY, tag));
}

sp_term sp_x_awaits_through(sp_x_side *side, sp_sym_lane pointer, sp_x_place place) {
    sp_encoder *x = side->x;
    sp_term any = sp_x_false(x);
    for (uint32_t tag = 1; tag <= x->tag_count; tag++) {
        sp_term tagged = sp_x_has_tag(x, pointer.provenance, tag);
        if (!sp_t_is_false(tagged))
            any = sp_t_or(
                x->t, any,
                sp_t_and(x->t, tagged, sp_x_awaits_value(side, side->now.memory, tag, place)));
    }
    return any;
}

// A copy of such a byte gives poison, and a volatile or atomic write to it is undefined. Before may
// be taken to copy or write it like any other. After must not copy it, nor write it so unless
// before does.
void sp_x_check_early_access(sp_x_side *side, sp_sym_lane pointer, sp_x_tagged access) {
    sp_encoder *x = side->x;
    const sp_value *op = access.op;
    bool copies = op->op != SP_OP_LOAD && op->op != SP_OP_MASKED_LOAD && side->index == SP_X_AFTER;
    bool is_plain = !op->ordering && !(op->flags & SP_VOLATILE);
    if (!copies && is_plain)
        return;
    sp_x_place place = sp_x_at(access.place.object, x->probe.address);
    sp_term early = sp_x_awaits_through(side, pointer, place);
    if (sp_t_is_false(early))
        return;
    early = sp_t_and(x->t, sp_x_covers(x, access.place, access.length, place), early);
    sp_term written = is_plain ? sp_x_false(x) : sp_t_and(x->t, access.writes, early);
    if (side->index == SP_X_BEFORE) {
        SP_PUSH(&x->t->arena, x->early_writes, sp_t_and(x->t, access.reach, written));
        return;
    }
    sp_term excused = sp_t_join(x->t, SP_T_OR, x->early_writes.count, x->early_writes.at);
    sp_x_undefined(side, sp_x_unless(x, written, excused));
    if (copies)
        sp_x_undefined(side, sp_t_and(x->t, access.reads, early));
}

sp_term sp_x_awaits_at_call(sp_encoder *x, const sp_x_call *call, sp_x_place place) {
    sp_term any = sp_x_false(x);
    for (uint32_t tag = 1; tag <= x->tag_count; tag++)
        any = sp_t_or(x->t, any,
                      sp_x_awaits_value(&x->sides[call->side], call->state.memory, tag, place));
    return any;
}
