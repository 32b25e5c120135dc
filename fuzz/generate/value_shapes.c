// Accesses of aggregates, vectors and cast values, and the redundant values that clean-up passes
// remove.
#include "fuzz/generate/builder.h"

static sp_span wide_span(sp_gen *g) {
    return sp_gen_span(g, SP_PICK(g, 8, 2, 4, 8, 12, 16, 6), SP_TO_WRITE);
}

void sp_shape_aggregate_move(sp_gen *g) {
    sp_span to = wide_span(g);
    sp_span from = sp_gen_span(g, to.size, SP_TO_READ);
    sp_value *loaded = sp_gen_load(g, from, sp_gen_aggregate_type(g, to.size));
    sp_gen_gap(g, sp_gen_chance(g, 70) ? from : to);
    sp_gen_store(g, to, loaded);
    if (sp_gen_chance(g, 12))
        sp_gen_observe(g, loaded, false);
}

void sp_shape_aggregate_store(sp_gen *g) {
    sp_span span = wide_span(g);
    sp_gen_store(g, span, sp_gen_value(g, sp_gen_aggregate_type(g, span.size)));
}

static sp_span vector_span(sp_gen *g) {
    return sp_gen_span(g, SP_PICK(g, 4, 1, 2, 3, 4, 8, 8, 16), SP_TO_WRITE);
}

void sp_shape_vector_store(sp_gen *g) {
    sp_span span = vector_span(g);
    sp_gen_store(g, span, sp_gen_value(g, sp_gen_vector_type(g, span.size)));
}

// Loads a vector, and reads or replaces one lane.
void sp_shape_member_update(sp_gen *g) {
    sp_span span = vector_span(g);
    const sp_type *type = sp_gen_vector_type(g, span.size);
    sp_value *loaded = sp_gen_load(g, span, type);
    sp_gen_gap(g, span);
    uint32_t lane = sp_gen_below(g, type->count);
    if (sp_gen_chance(g, 30)) {
        sp_value *part = SP_EMIT(g->place, SP_OP_EXTRACT, type->element, loaded);
        part->aux = lane;
        sp_gen_observe(g, part, sp_span_is_written(span));
        return;
    }
    sp_value *part = sp_gen_value(g, type->element);
    sp_value *updated = SP_EMIT(g->place, SP_OP_INSERT, type, loaded, part);
    updated->aux = lane;
    sp_gen_store(g, span, updated);
}

static sp_value *draw_mask(sp_gen *g, const sp_type *data) {
    const sp_type *type = sp_type_vector(&g->module->arena, sp_gen_int(g, 1), data->count);
    return sp_gen_chance(g, 50) ? sp_gen_input(g, type) : sp_gen_constant(g, type);
}

static void masked_access(sp_gen *g, sp_span span, const sp_type *type, sp_value *mask) {
    sp_value *value = sp_gen_value(g, type);
    sp_value *address = sp_gen_address(g, span);
    bool stores = !sp_gen_chance(g, 35);
    sp_value *access =
        stores ? SP_EMIT(g->place, SP_OP_MASKED_STORE, &sp_void_type, address, value, mask)
               : SP_EMIT(g->place, SP_OP_MASKED_LOAD, type, address, mask, value);
    access->align = sp_gen_claimed_align(g, span);
    sp_gen_touch(g, span, SP_TO_READ);
    if (stores)
        return;
    sp_gen_gap(g, span);
    if (sp_gen_chance(g, 40)) {
        sp_value *other = sp_gen_value(g, type);
        access = SP_EMIT(g->place, SP_OP_SELECT, type, mask, access, other);
    }
    sp_gen_observe(g, access, false);
}

void sp_shape_masked_accesses(sp_gen *g) {
    uint32_t unit = SP_PICK(g, 1, 2, 4);
    uint32_t lanes = SP_PICK(g, 2, 4);
    sp_span span = sp_gen_span(g, unit * lanes, SP_TO_WRITE);
    const sp_type *type = sp_type_vector(&g->module->arena, sp_gen_int(g, 8 * unit), lanes);
    sp_value *mask = draw_mask(g, type);
    masked_access(g, span, type, mask);
    if (sp_gen_chance(g, 30))
        return;
    sp_gen_gap(g, span);
    if (sp_gen_chance(g, 20))
        span = sp_gen_span_near(g, span, span.size);
    masked_access(g, span, type, sp_gen_chance(g, 35) ? draw_mask(g, type) : mask);
}

static const sp_type *castable_type(sp_gen *g, uint32_t size, bool real) {
    if (SP_MAY(g, VECTORS, 50))
        return sp_gen_vector_type(g, size);
    return sp_scalar_type(g->module, real ? SP_TYPE_FLOAT : SP_TYPE_INT, 8 * size, 0);
}

// An integer and a vector of narrow lanes, which leave spare bits in their last byte.
static void odd_cast_store(sp_gen *g) {
    uint32_t lane_bits = SP_PICK(g, 1, 2, 4);
    uint32_t lanes = SP_PICK(g, 3, 5, 7);
    const sp_type *types[] = {sp_gen_int(g, lanes * lane_bits),
                              sp_type_vector(&g->module->arena, sp_gen_int(g, lane_bits), lanes)};
    bool from_vector = sp_gen_chance(g, 50);
    sp_span span = sp_gen_span(g, (uint32_t)types[0]->size, SP_TO_WRITE);
    sp_value *value = sp_gen_input(g, types[from_vector]);
    sp_gen_store(g, span, SP_EMIT(g->place, SP_OP_BITCAST, types[!from_vector], value));
}

void sp_shape_cast_store(sp_gen *g) {
    if (SP_HAS(g, VECTORS) && SP_MAY(g, ODD_WIDTHS, 50)) {
        odd_cast_store(g);
        return;
    }
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 8), SP_TO_WRITE);
    bool real = sp_gen_chance(g, 50);
    sp_value *value = sp_gen_input(g, castable_type(g, span.size, real));
    const sp_type *type = castable_type(g, span.size, !real);
    sp_gen_store(g, span, SP_EMIT(g->place, SP_OP_BITCAST, type, value));
}

void sp_shape_same_value_twice(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 1, 8), SP_TO_WRITE);
    sp_value *first = sp_gen_arithmetic(g, sp_gen_int(g, 8 * span.size));
    sp_gen_store(g, span, first);
    sp_gen_gap(g, span);
    // Swapped operands give the same value only where the op commutes.
    bool swap = first->args[1]->op != SP_OP_CONST && sp_gen_chance(g, 40);
    sp_value *second =
        SP_EMIT(g->place, first->op, first->type, first->args[swap], first->args[!swap]);
    second->flags = sp_gen_chance(g, 50) ? 0 : first->flags;
    sp_gen_observe(g, second, true);
}

void sp_shape_value_copies(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    sp_value *value = sp_gen_value(g, sp_gen_type(g, span.size));
    for (uint32_t left = SP_PICK(g, 1, 1, 2, 3); left--;)
        value = SP_EMIT(g->place, SP_OP_COPY, value->type, value);
    if (sp_gen_chance(g, 25))
        sp_gen_load(g, span, value->type);
    sp_gen_store(g, span, value);
}
