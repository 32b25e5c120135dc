// Free choices, and the making of objects, whose addresses are such choices. For every choice of
// after, some choice of before must match. Rather than quantify, before makes the choice of its
// twin in after, and a fixed one where it has none.
#include "verify/exact/encoder.h"

const sp_value *sp_x_twin_of(const sp_x_side *side) {
    return side->x->twins->of[side->index == SP_X_AFTER][side->op->id];
}

// Names the current execution of the current op, and the like execution of its twin.
static sp_x_key shared_key(const sp_x_side *side, sp_term detail) {
    const sp_value *twin = sp_x_twin_of(side);
    bool is_after = side->index == SP_X_AFTER;
    return (sp_x_key){is_after && twin ? twin : side->op, is_after && !twin ? side : NULL, detail,
                      SP_X_MEMO_TWIN, side->turns[side->op->id]};
}

sp_term sp_x_choice(sp_x_side *side, uint32_t lane, uint32_t width) {
    sp_encoder *x = side->x;
    if (side->index == SP_X_BEFORE && !sp_x_twin_of(side))
        return sp_t_const(x->t, width, 0);
    sp_x_key key = shared_key(side, sp_t_const(x->t, 64, (uint64_t)lane << 32 | width));
    sp_term choice = sp_x_recall(x, key);
    return choice ? choice : sp_x_remember(x, key, sp_t_var(x->t, "choice", width));
}

sp_sym_value sp_x_run_freeze(sp_x_side *side, sp_sym_value value) {
    sp_encoder *x = side->x;
    const sp_type *type = side->op->type;
    sp_sym_lane *choice = sp_sym_new_value(&side->symbolic, type);
    for (uint32_t i = 0; i < type->lane_count; i++)
        choice[i] = sp_sym_defined(&side->symbolic, sp_x_choice(side, i, value[i].bits->width),
                                   sp_t_const(x->t, SP_PROVENANCE_BITS, 0));
    SP_PUSH(&x->t->arena, side->steps,
            (sp_x_step){.op = side->op, .reach = side->now.reach, .value = choice});
    return sp_x_freeze(&side->symbolic, type, value, choice);
}

uint32_t sp_x_make_object(sp_x_side *side, sp_x_object_kind kind, uint64_t align, sp_term size) {
    sp_encoder *x = side->x;
    sp_term number = sp_x_recall(x, shared_key(side, NULL));
    uint32_t object =
        number ? (uint32_t)number->value - SP_X_MADE : sp_x_new_object(x, kind, side->op, align);
    sp_x_remember(x, shared_key(side, NULL), x->objects.at[object].number);
    sp_x_set_size(side, object, size);
    if (side->index == SP_X_BEFORE)
        x->objects.at[object].step = side->steps.count;
    return object;
}

void sp_x_set_life(sp_x_side *side, sp_term object, bool alive, sp_term guard,
                   const sp_sym_byte *byte) {
    sp_x_change_memory(
        side,
        (sp_x_change){.kind = SP_X_LIFE,
                      .guard = guard,
                      .to = sp_x_at(object, NULL),
                      .alive = alive,
                      .bytes = byte ? sp_memdup(&side->x->t->arena, byte, sizeof *byte) : NULL});
}

static void set_local_life(sp_x_side *side, sp_term object, bool alive) {
    sp_sym_byte byte = (alive ? sp_sym_undef_byte : sp_sym_poison_byte)(&side->symbolic);
    sp_x_set_life(side, object, alive, NULL, &byte);
}

sp_term sp_x_total_size(sp_encoder *x, sp_term a, sp_term b) {
    sp_terms *t = x->t;
    uint32_t wide = 2 * x->width;
    sp_term whole = sp_t_arith(t, SP_T_MUL, sp_t_zext(t, a, wide), sp_t_zext(t, b, wide));
    return sp_t_ite(t, sp_t_is_zero(t, sp_t_extract(t, whole, x->width, x->width)),
                    sp_t_extract(t, whole, 0, x->width), sp_t_ones(t, x->width));
}

static bool is_steady(const sp_value *local) {
    return !local->arg_count && !local->block->preds.count && !sp_x_has_markers(local);
}

sp_sym_value sp_x_run_local(sp_x_side *side, const sp_sym_value *args) {
    sp_encoder *x = side->x;
    const sp_value *op = side->op, *twin = sp_x_twin_of(side);
    if (op->type->bits != x->width || op->type->space) {
        sp_x_stop(x, "memory in other address spaces is not modelled");
        return NULL;
    }
    sp_term size = sp_x_word(x, op->aux);
    if (op->arg_count) {
        sp_x_undefined(side, sp_x_ill_defined(&side->symbolic, *args[0]));
        size = sp_x_total_size(x, size, args[0]->bits);
    }
    // After's local is aligned at least as far as its twin.
    uint64_t align = side->index == SP_X_BEFORE && twin ? twin->align : op->align;
    uint32_t object = sp_x_make_object(side, SP_X_LOCAL, align, size);
    x->objects.at[object].steady =
        is_steady(op) && (!twin || (is_steady(twin) && twin->aux == op->aux));
    SP_PUSH(&x->t->arena, side->steps, (sp_x_step){.op = op, .reach = side->now.reach});
    set_local_life(side, x->objects.at[object].number, !sp_x_has_markers(op));
    sp_sym_lane pointer = sp_x_pointer_to(side, object);
    return sp_memdup(&x->t->arena, &pointer, sizeof pointer);
}

void sp_x_run_marker(sp_x_side *side, sp_sym_lane pointer) {
    sp_term object = sp_x_object_of(side->x, pointer.provenance);
    set_local_life(side, object, side->op->op == SP_OP_LIFE_START);
    sp_x_forget_types(side, sp_x_true(side->x), sp_x_at(object, NULL), NULL);
}
