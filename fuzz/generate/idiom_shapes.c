// Loops that one call could replace: fills, copies, and scans for the end of a string.
#include "fuzz/generate/sweep.h"

// Mostly the elements touch, and otherwise they overlap or leave holes.
static uint32_t stride_for(sp_gen *g, uint32_t size) {
    if (!sp_gen_chance(g, 15))
        return size;
    return SP_PICK(g, size + 1, 2 * size, (size + 1) / 2, (size + 3) & ~3U);
}

static sp_value *filler(sp_gen *g, uint32_t size, uint32_t byte) {
    const sp_type *type = sp_gen_type(g, size);
    if (sp_gen_chance(g, size == 1 ? 50 : 15))
        return sp_gen_value(g, type);
    if (type->kind != SP_TYPE_INT && type->kind != SP_TYPE_FLOAT)
        return sp_emit(g->place, SP_OP_CONST, type, 0, NULL);
    return sp_gen_number(g, type, ~(sp_u128)0 / 0xFF * byte);
}

static void use_afterwards(sp_gen *g, sp_array array) {
    sp_gen_obstacle(g, sp_part(sp_whole(array.region), 0, 4));
    sp_gen_publish(g, array);
}

// Each element is written whole, or a field at a time.
void sp_shape_filled_array(sp_gen *g) {
    enum { MOST_FIELDS = 3 };
    uint32_t unit = sp_gen_access_size(g), byte = SP_PICK(g, 0, 0, 0xFF, 0xA0);
    uint32_t fields = unit > 4 ? 1 : SP_PICK(g, 1, 1, 1, 2, MOST_FIELDS);
    bool in_blocks = SP_MAY(g, FILLS, 25), backwards = sp_gen_chance(g, 30);
    sp_value *values[MOST_FIELDS];
    for (uint32_t i = 0; i < fields; i++)
        values[i] = in_blocks ? sp_gen_value(g, sp_gen_int(g, 8)) : filler(g, unit, byte);
    sp_bounds bounds = sp_gen_bounds(g, false);
    sp_array array = sp_gen_array(g, bounds.limit, stride_for(g, fields * unit));
    sp_sweep sweep = sp_gen_open_sweep(g, bounds);
    sp_span element = sp_gen_cursor(g, &sweep, array, SP_PICK(g, 0, 0, 1), fields * unit);
    for (uint32_t i = 0, gap = sp_gen_below(g, fields + 1); i <= fields; i++) {
        if (i == gap)
            sp_gen_obstacle(g, element);
        sp_span field = sp_part(element, (backwards ? fields - 1 - i : i) * unit, unit);
        if (i < fields && in_blocks)
            sp_gen_fill(g, field, values[i], NULL);
        else if (i < fields)
            sp_gen_store(g, field, values[i]);
    }
    if (SP_MAY(g, BRANCHES, 10))
        sp_gen_break(g, &sweep, sp_gen_condition(g));
    sp_gen_close_sweep(g, &sweep);
    use_afterwards(g, array);
}

// Rows of a length that only the caller knows, each filled by a call or by an inner loop.
void sp_shape_filled_rows(sp_gen *g) {
    sp_bounds rows = sp_gen_bounds(g, false), columns = sp_gen_bounds(g, false);
    if (columns.wraps)
        columns =
            (sp_bounds){sp_gen_number(g, g->offset, 0), sp_gen_number(g, g->offset, 3), .limit = 3};
    uint32_t unit = SP_PICK(g, 1, 1, 2, 4);
    sp_value *length = sp_gen_resize(g, columns.end, g->offset), *value = filler(g, unit, 0);
    sp_value *pitch = sp_gen_chance(g, 20) ? sp_gen_with_number(g, SP_OP_OR, length, 1) : length;
    sp_array array = sp_gen_array(g, (rows.limit + 1) * (columns.limit + 1), unit);
    sp_sweep outer = sp_gen_open_sweep(g, rows);
    sp_value *first = SP_EMIT(g->place, SP_OP_MUL, g->offset, outer.index, pitch);
    first->flags = SP_PICK(g, 0, SP_NSW, SP_NSW | SP_NUW);
    sp_value *row = sp_gen_scaled(g, array.region->base, first, unit);
    if (unit == 1 && SP_MAY(g, FILLS, 70)) {
        sp_gen_fill(g, sp_gen_element(g, array, row, 1), sp_gen_value(g, sp_gen_int(g, 8)), length);
    } else {
        sp_sweep inner = sp_gen_open_sweep(g, columns);
        sp_value *address = sp_gen_scaled(g, row, inner.index, unit);
        sp_gen_store(g, sp_gen_element(g, array, address, unit), value);
        sp_gen_close_sweep(g, &inner);
    }
    sp_gen_obstacle(g, sp_part(sp_whole(array.region), 0, 4));
    sp_gen_close_sweep(g, &outer);
    use_afterwards(g, array);
}

// Between two arrays, or along one in either direction.
void sp_shape_copied_array(sp_gen *g) {
    uint32_t size = sp_gen_access_size(g), stride = stride_for(g, size);
    sp_bounds bounds = sp_gen_bounds(g, sp_gen_chance(g, 40));
    sp_array to = sp_gen_array(g, bounds.limit, stride);
    sp_array from = sp_gen_chance(g, 40) ? to : sp_gen_array(g, bounds.limit, stride);
    sp_sweep sweep = sp_gen_open_sweep(g, bounds);
    sp_span source = sp_gen_cursor(g, &sweep, from, SP_PICK(g, 0, 1, 1, 2, 4), size);
    sp_span target = sp_gen_cursor(g, &sweep, to, SP_PICK(g, 0, 0, 1, 3), size);
    if (sp_gen_chance(g, 12))
        source = sp_gen_span_near(g, source, size);
    if (SP_MAY(g, COPIES, 30)) {
        sp_gen_obstacle(g, source);
        sp_value *copy = sp_gen_copy(g, target, source, NULL);
        copy->op = sp_gen_chance(g, 85) ? SP_OP_MEMCPY : copy->op;
    } else {
        sp_value *loaded = sp_gen_load(g, source, sp_gen_type(g, size));
        sp_gen_obstacle(g, sp_gen_chance(g, 50) ? source : target);
        sp_gen_store(g, target, loaded);
        if (sp_gen_chance(g, 10))
            sp_gen_observe(g, loaded, false);
    }
    sp_gen_close_sweep(g, &sweep);
    use_afterwards(g, to);
}

// Counts up to the first zero, which is planted first.
void sp_shape_scanned_string(sp_gen *g) {
    uint32_t unit = SP_PICK(g, 1, 1, 1, 2, 4, 4), length = sp_gen_below(g, 7);
    const sp_type *type = sp_gen_int(g, 8 * unit);
    sp_array array = sp_gen_array(g, length + 1, sp_gen_chance(g, 8) ? 2 : unit);
    sp_span end = {array.region, length * array.stride, unit};
    sp_gen_store(g, end, sp_gen_number(g, type, 0));
    const sp_type *counts = sp_gen_chance(g, 30) ? sp_gen_int(g, SP_PICK(g, 32, 8)) : g->offset;
    sp_value *zero = sp_gen_number(g, counts, 0), *digest = g->digest;
    sp_pool_mark mark = sp_gen_mark(g);
    sp_block *head = sp_gen_enter_new(g, sp_gen_jump(g, NULL));
    sp_value *counter = sp_gen_phi(g, zero, NULL);
    g->digest = NULL;
    sp_value *index = sp_gen_resize(g, counter, g->offset);
    sp_value *address = sp_gen_scaled(g, array.region->base, index, array.stride);
    sp_value *loaded = sp_gen_load(g, sp_gen_element(g, array, address, unit), type);
    if (sp_gen_chance(g, 30))
        sp_gen_obstacle(g, sp_part(sp_whole(g->regions.at[0]), SP_MAX_SPAN - 4, 4));
    sp_gen_leave(g, mark);
    counter->args[1] = sp_gen_with_number(g, SP_OP_ADD, counter, 1);
    counter->args[1]->flags = SP_PICK(g, 0, SP_NSW, SP_NSW | SP_NUW);
    sp_block *latch = sp_gen_branch(g, sp_gen_compare(g, SP_NE, loaded, sp_gen_number(g, type, 0)));
    sp_add_edge(latch, head);
    sp_gen_enter_new(g, latch);
    g->digest = digest;
    sp_gen_observe(g, sp_gen_chance(g, 30) ? counter->args[1] : counter, true);
}
