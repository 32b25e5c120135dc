// Loops that compute on arrays: what vectorizers widen, and what the passes on dependences reorder.
#include "fuzz/generate/sweep.h"

enum { MOST_ARRAYS = 3 };

typedef struct kernel {
    sp_sweep sweep;
    const sp_type *type; // of a field
    uint32_t unit, fields;
    uint32_t array_count;
    sp_array arrays[MOST_ARRAYS];
    sp_value *scalar; // the same on every turn
    sp_span cell;     // likewise
    sp_value *sum;    // a carried value, or NULL
    uint32_t plain;   // percent of its accesses that are simply of this turn's element
} kernel;

// A number below 100 that decides how an access is made. 50 stands for the plain way.
static uint32_t draw_way(sp_gen *g, const kernel *k) {
    return sp_gen_chance(g, k->plain) ? 50 : sp_gen_below(g, 100);
}

static kernel draw_kernel(sp_gen *g, uint32_t elements) {
    kernel k = {.unit = SP_PICK(g, 4, 4, 4, 8, 2, 1), .fields = SP_PICK(g, 1, 1, 1, 1, 2, 3, 4)};
    if (SP_MAY(g, ODD_WIDTHS, 15))
        k.unit = SP_PICK(g, 3, 6);
    k.plain = SP_PICK(g, 0, 0, 70);
    k.fields = sp_smaller(k.fields, SP_MAX_SPAN / 2 / k.unit);
    k.type = sp_gen_int(g, 8 * k.unit - (SP_MAY(g, ODD_WIDTHS, 20) ? SP_PICK(g, 1, 7) : 0));
    // An odd integer's slot in an array is larger than its bytes.
    if (!sp_is_power_of_two(k.unit) && sp_gen_chance(g, 50))
        k.unit += k.unit / 3;
    k.array_count = SP_PICK(g, 1, 2, 2, 2, MOST_ARRAYS);
    for (uint32_t i = 0; i < k.array_count; i++)
        k.arrays[i] = sp_gen_array(g, elements, k.unit * (sp_gen_chance(g, 80) ? k.fields : 1));
    k.scalar = sp_gen_value(g, k.type);
    k.cell = sp_gen_span(g, k.unit, SP_TO_WRITE);
    sp_gen_address(g, k.cell);
    return k;
}

static void publish(sp_gen *g, const kernel *k) {
    for (uint32_t i = 0; i < k->array_count; i++)
        sp_gen_publish(g, k->arrays[i]);
}

static sp_span any_element(sp_gen *g, const kernel *k, uint32_t array) {
    uint32_t ahead = draw_way(g, k) < 30 ? SP_PICK(g, 1, 1, 2, 3, 4, SP_MOST_AHEAD) : 0;
    return sp_gen_cursor(g, &k->sweep, k->arrays[array], ahead, k->arrays[array].stride);
}

static sp_span any_field(sp_gen *g, const kernel *k, sp_span element) {
    sp_span field = sp_part(element, sp_gen_below(g, element.size / k->unit) * k->unit, k->unit);
    return sp_gen_chance(g, 4) ? sp_gen_span_near(g, field, k->unit) : field;
}

// a[b[i] & 3]
static sp_span indirect_element(sp_gen *g, const kernel *k, sp_value *loaded) {
    sp_value *index = sp_gen_with_number(g, SP_OP_AND, sp_gen_resize(g, loaded, g->offset), 3);
    sp_array array = k->arrays[sp_gen_below(g, k->array_count)];
    sp_value *address = sp_gen_scaled(g, array.region->base, index, array.stride);
    return sp_gen_element(g, array, address, k->unit);
}

// The first array is the one that is mostly written, and too many dependences stop every pass.
static uint32_t source_array(sp_gen *g, const kernel *k) {
    return k->array_count == 1 || sp_gen_chance(g, 20) ? 0
                                                       : 1 + sp_gen_below(g, k->array_count - 1);
}

static sp_value *operand(sp_gen *g, const kernel *k) {
    uint32_t way = draw_way(g, k);
    if (way < 8)
        return sp_gen_load(g, k->cell, k->type);
    if (way < 14)
        return sp_gen_resize(g, k->sweep.index, k->type);
    sp_span field = any_field(g, k, any_element(g, k, source_array(g, k)));
    if (way < 22 && k->unit > 1)
        return sp_gen_resize(g, sp_gen_load(g, sp_part(field, 0, 1), sp_gen_int(g, 8)), k->type);
    sp_value *loaded = sp_gen_load(g, field, k->type);
    return way < 96 ? loaded : sp_gen_load(g, indirect_element(g, k, loaded), k->type);
}

static sp_value *expression(sp_gen *g, const kernel *k) {
    sp_value *left = operand(g, k);
    return sp_gen_combine(g, left, sp_gen_chance(g, 40) ? operand(g, k) : k->scalar);
}

static sp_value *test_of(sp_gen *g, const kernel *k) {
    sp_value *left = operand(g, k);
    if (sp_gen_chance(g, 50))
        return sp_gen_compare(g, SP_PICK(g, SP_SLT, SP_UGT, SP_NE), left, k->scalar);
    sp_value *bit = sp_gen_with_number(g, SP_OP_AND, left, 1);
    return sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_NE), bit, sp_gen_number(g, k->type, 0));
}

// Writes one field, or a run of them.
static void assign(sp_gen *g, const kernel *k) {
    sp_value *value = k->sum && sp_gen_chance(g, 15) ? k->sum : expression(g, k);
    uint32_t way = draw_way(g, k);
    if (way < 8) {
        sp_gen_store(g, way < 5 ? k->cell : indirect_element(g, k, operand(g, k)), value);
        return;
    }
    bool is_first = sp_gen_chance(g, 85) || k->array_count < 2;
    sp_span element = any_element(g, k, is_first ? 0 : k->array_count - 1);
    uint32_t fields = element.size / k->unit, first = sp_gen_below(g, fields);
    for (uint32_t i = 0, count = fields - sp_gen_chance(g, 30); !i || i < count; i++) {
        if (i)
            value = sp_gen_chance(g, 35) ? expression(g, k) : sp_gen_combine(g, value, k->scalar);
        sp_gen_store(g, sp_part(element, (first + i) % fields * k->unit, k->unit), value);
    }
}

static void assign_if(sp_gen *g, const kernel *k) {
    sp_construct *branch = sp_gen_open_if(g, test_of(g, k));
    assign(g, k);
    if (sp_gen_chance(g, 30)) {
        sp_gen_else(g, branch);
        assign(g, k);
    }
    sp_gen_close_to(g, k->sweep.outer);
}

// A reduction, the last value that passes a test, or just the last turn's value.
static void advance_sum(sp_gen *g, const kernel *k) {
    sp_value *term = operand(g, k), *next = term;
    uint32_t way = sp_gen_below(g, 10);
    if (way < 7)
        next = sp_gen_combine(g, k->sum, term);
    if (way >= 6 && way < 8) {
        sp_value *test = test_of(g, k);
        next = SP_EMIT(g->place, SP_OP_SELECT, k->type, test, next, k->sum);
    }
    k->sum->args[1] = next;
    if (sp_gen_chance(g, 30))
        sp_gen_store(g, k->cell, next);
}

static void run_kernel(sp_gen *g, kernel *k, sp_bounds bounds, uint32_t guarded_percent) {
    k->sweep = sp_gen_open_sweep(g, bounds);
    k->sum = draw_way(g, k) < 30 ? sp_gen_carried(&k->sweep, k->scalar) : NULL;
    for (uint32_t left = SP_PICK(g, 1, 1, 2); left--;)
        (sp_gen_chance(g, guarded_percent) ? assign_if : assign)(g, k);
    if (draw_way(g, k) < 45)
        sp_gen_obstacle(g, g->focus);
    if (k->sum)
        advance_sum(g, k);
    sp_gen_close_sweep(g, &k->sweep);
}

static void observe_sum(sp_gen *g, const kernel *k) {
    if (k->sum)
        sp_gen_observe(g, sp_gen_final(&k->sweep, k->sum), true);
}

static void map_arrays(sp_gen *g, uint32_t guarded_percent) {
    sp_bounds bounds = sp_gen_bounds(g, true);
    kernel k = draw_kernel(g, bounds.limit);
    run_kernel(g, &k, bounds, guarded_percent);
    observe_sum(g, &k);
    publish(g, &k);
}

void sp_shape_mapped_arrays(sp_gen *g) {
    map_arrays(g, 0);
}

void sp_shape_filtered_arrays(sp_gen *g) {
    map_arrays(g, 75);
}

// Two loops in a row that make the same turns.
void sp_shape_twin_sweeps(sp_gen *g) {
    sp_bounds bounds = sp_gen_bounds(g, false);
    bounds.tests_first &= sp_gen_chance(g, 30);
    kernel first = draw_kernel(g, bounds.limit);
    first.array_count = sp_gen_chance(g, 70) ? 1 : first.array_count;
    kernel second = sp_gen_chance(g, 25) ? draw_kernel(g, bounds.limit) : first;
    first.plain = second.plain = 80;
    run_kernel(g, &first, bounds, 0);
    if (sp_gen_chance(g, 50))
        sp_gen_obstacle(g, sp_gen_chance(g, 50) ? first.cell : second.cell);
    run_kernel(g, &second, bounds, 0);
    observe_sum(g, &first);
    observe_sum(g, &second);
    publish(g, &first);
}

// Stops at the first element that passes a test.
void sp_shape_searched_array(sp_gen *g) {
    sp_bounds bounds = sp_gen_bounds(g, true);
    kernel k = draw_kernel(g, bounds.limit);
    k.sweep = sp_gen_open_sweep(g, bounds);
    sp_value *found = operand(g, &k), *wanted = sp_gen_chance(g, 40) ? operand(g, &k) : k.scalar;
    sp_gen_break(g, &k.sweep, sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_NE, SP_ULT), found, wanted));
    if (sp_gen_chance(g, 20))
        assign(g, &k);
    sp_gen_close_sweep(g, &k.sweep);
    sp_gen_observe(g, k.sweep.counter, true);
    publish(g, &k);
}

// Each turn loads what an earlier one has stored.
void sp_shape_carried_element(sp_gen *g) {
    sp_bounds bounds = sp_gen_bounds(g, sp_gen_chance(g, 20));
    kernel k = draw_kernel(g, bounds.limit);
    sp_array array = k.arrays[0];
    array.stride = sp_gen_chance(g, 90) ? k.unit : array.stride;
    uint32_t distance = SP_PICK(g, 1, 1, 1, 1, 1, 2, 4);
    k.sweep = sp_gen_open_sweep(g, bounds);
    sp_span old = sp_gen_cursor(g, &k.sweep, array, bounds.descends ? distance : 0, k.unit);
    sp_span new = sp_gen_cursor(g, &k.sweep, array, bounds.descends ? 0 : distance, k.unit);
    bool stores_first = sp_gen_chance(g, 35);
    if (stores_first)
        sp_gen_store(g, new, expression(g, &k));
    const sp_type *type = stores_first && sp_gen_chance(g, 40) ? sp_gen_type(g, k.unit) : k.type;
    sp_value *loaded = sp_gen_load(g, old, type);
    if (sp_gen_chance(g, 50))
        sp_gen_obstacle(g, sp_gen_chance(g, 50) ? old : new);
    if (sp_gen_chance(g, 20))
        assign(g, &k);
    if (stores_first)
        sp_gen_store(g, sp_gen_cursor(g, &k.sweep, k.arrays[k.array_count - 1], 2, k.unit), loaded);
    else
        sp_gen_store(g, new, sp_gen_combine(g, loaded, k.scalar));
    sp_gen_close_sweep(g, &k.sweep);
    publish(g, &k);
}

static sp_span cell_of_grid(sp_gen *g, const kernel *k, sp_array array, uint32_t row_length,
                            sp_value *const indexes[2], uint32_t moved_percent) {
    sp_value *address = array.region->base;
    for (int i = 0; i < 2; i++) {
        sp_value *index = indexes[i];
        if (sp_gen_chance(g, moved_percent)) {
            index = sp_gen_with_number(g, SP_OP_ADD, index, SP_PICK(g, 1, 1, 2));
            index->flags = SP_NSW | SP_NUW;
        }
        address = sp_gen_scaled(g, address, index, array.stride * (i ? 1 : row_length));
    }
    return sp_gen_element(g, array, address, k->unit);
}

static sp_bounds side_of_grid(sp_gen *g) {
    uint32_t length = SP_PICK(g, 2, 3, 4, 4);
    sp_value *first = sp_gen_number(g, g->offset, 0);
    return (sp_bounds){first, sp_gen_number(g, g->offset, length), length,
                       .descends = sp_gen_chance(g, 15)};
}

// a[j][i] from its neighbours, mostly down the columns.
void sp_shape_swept_grid(sp_gen *g) {
    enum { ROWS = 7, LONGEST_ROW = 32 };
    uint32_t row_length = SP_PICK(g, 4, 8, 16, LONGEST_ROW);
    sp_bounds sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = side_of_grid(g);
    kernel k = draw_kernel(g, ROWS * row_length);
    sp_sweep outer = sp_gen_open_sweep(g, sides[0]);
    if (sp_gen_chance(g, 15))
        sp_gen_obstacle(g, k.cell);
    k.sweep = sp_gen_open_sweep(g, sides[1]);
    bool by_rows = sp_gen_chance(g, 20);
    sp_value *const indexes[] = {by_rows ? outer.index : k.sweep.index,
                                 by_rows ? k.sweep.index : outer.index};
    sp_value *value = k.scalar;
    for (uint32_t left = SP_PICK(g, 0, 1, 1, 2); left--;) {
        sp_array from = k.arrays[sp_gen_chance(g, 70) ? 0 : k.array_count - 1];
        sp_span cell = cell_of_grid(g, &k, from, row_length, indexes, 30);
        value = sp_gen_combine(g, sp_gen_load(g, cell, k.type), value);
    }
    sp_gen_store(g, cell_of_grid(g, &k, k.arrays[0], row_length, indexes, 15), value);
    if (sp_gen_chance(g, 40))
        sp_gen_obstacle(g, sp_gen_chance(g, 50) ? g->focus : k.cell);
    sp_gen_close_sweep(g, &k.sweep);
    sp_gen_close_sweep(g, &outer);
    publish(g, &k);
}
