// Straight-line code that does the same to neighbouring elements, and vectors that are put together
// from loads or taken apart into stores.
#include "fuzz/generate/builder.h"

enum { MOST_LANES = 8 };

typedef struct lanes {
    uint32_t unit, count;
    const sp_type *type;
} lanes;

static lanes draw_lanes(sp_gen *g) {
    lanes l = {.unit = SP_PICK(g, 4, 4, 4, 8, 2, 1)};
    l.unit = SP_MAY(g, ODD_WIDTHS, 10) ? 3 : l.unit;
    l.count = sp_smaller(SP_PICK(g, 4, 4, 4, 2, 3, MOST_LANES), SP_MAX_SPAN / l.unit);
    l.type = sp_gen_int(g, 8 * l.unit - (SP_MAY(g, ODD_WIDTHS, 15) ? SP_PICK(g, 1, 4, 7) : 0));
    return l;
}

// Mostly the lane's own element. `order` is drawn once for a row.
static sp_span element(sp_gen *g, lanes l, sp_span row, uint32_t lane, uint32_t order) {
    const uint32_t places[] = {lane, l.count - 1 - lane, (lane + 1) % l.count, lane / 2, 0};
    uint32_t place = order < SP_COUNT_OF(places) ? places[order] : sp_gen_below(g, l.count);
    return sp_part(row, place * l.unit, l.unit);
}

static uint32_t draw_order(sp_gen *g) {
    return sp_gen_chance(g, 30) ? sp_gen_below(g, 6) : 0;
}

static sp_span source_row(sp_gen *g, sp_span to) {
    sp_region *apart = sp_gen_chance(g, 50) ? sp_gen_array_param(g, SP_MAX_SPAN) : NULL;
    if (apart)
        return sp_part(sp_whole(apart), 0, to.size);
    return sp_gen_chance(g, 40) ? sp_gen_span_near(g, to, to.size)
                                : sp_gen_span_apart(g, to, to.size, SP_TO_READ);
}

typedef struct formula {
    sp_span rows[2]; // the second may have no region
    uint32_t orders[2];
    sp_op ops[2]; // of the even and the odd lanes
    const sp_type *wide;
    sp_op extension;
} formula;

static formula draw_formula(sp_gen *g, lanes l, sp_span to) {
    formula f = {.wide = l.type};
    for (uint32_t i = 0, rows = SP_PICK(g, 1, 2); i < rows; i++) {
        f.rows[i] = source_row(g, to);
        f.orders[i] = draw_order(g);
    }
    f.ops[0] = f.ops[1] = SP_PICK(g, SP_OP_ADD, SP_OP_SUB, SP_OP_XOR, SP_OP_AND, SP_OP_MUL,
                                  SP_OP_SMIN, SP_OP_UMAX, SP_OP_SHL, SP_OP_LSHR, SP_OP_ASHR);
    if (sp_gen_chance(g, 20))
        f.ops[1] = SP_PICK(g, SP_OP_ADD, SP_OP_SUB, SP_OP_OR, SP_OP_MUL, SP_OP_SHL);
    f.extension = sp_gen_chance(g, 50) ? SP_OP_SEXT : SP_OP_ZEXT;
    if (l.unit < 8 && sp_gen_chance(g, 30))
        f.wide = sp_gen_int(g, l.unit < 4 ? 32 : 64);
    return f;
}

static sp_value *term(sp_gen *g, lanes l, const formula *f, uint32_t lane, int row) {
    sp_value *loaded = sp_gen_load(g, element(g, l, f->rows[row], lane, f->orders[row]), l.type);
    if (f->wide == l.type)
        return loaded;
    return sp_gen_chance(g, 8) ? sp_gen_resize(g, loaded, f->wide)
                               : SP_EMIT(g->place, f->extension, f->wide, loaded);
}

static sp_value *compute(sp_gen *g, lanes l, const formula *f, uint32_t lane) {
    sp_op op = f->ops[lane % 2];
    sp_value *value = term(g, l, f, lane, 0);
    if (op == SP_OP_SHL || op == SP_OP_LSHR || op == SP_OP_ASHR) {
        value = sp_gen_with_number(g, op, value, sp_gen_below(g, f->wide->bits));
    } else if (!sp_gen_chance(g, 6)) {
        sp_value *right = f->rows[1].region ? term(g, l, f, lane, 1) : sp_gen_constant(g, f->wide);
        bool swapped = sp_gen_chance(g, 10);
        value = SP_EMIT(g->place, op, f->wide, swapped ? right : value, swapped ? value : right);
    }
    if (SP_MAY(g, POISON, 50) && value->op == op)
        value->flags = sp_ops[op].flags & (SP_NSW | SP_NUW | SP_EXACT) & sp_gen_below(g, 256);
    return sp_gen_resize(g, value, l.type);
}

// a[0] = b[0] + c[0]; a[1] = b[1] + c[1]; and so on. The results may be summed instead.
void sp_shape_parallel_lanes(sp_gen *g) {
    lanes l = draw_lanes(g);
    sp_span to = sp_gen_span(g, l.unit * l.count, SP_TO_WRITE);
    formula f = draw_formula(g, l, to);
    sp_value *values[MOST_LANES] = {0}, *sum = NULL;
    for (uint32_t i = 0, ahead = sp_gen_chance(g, 65) ? l.count : 0; i < ahead; i++)
        values[i] = compute(g, l, &f, i);
    bool sums = sp_gen_chance(g, 15);
    sp_op sum_op = SP_PICK(g, SP_OP_ADD, SP_OP_XOR, SP_OP_OR, SP_OP_UMIN);
    uint32_t gap = sp_gen_below(g, l.count), order = sp_gen_chance(g, 25) ? SP_PICK(g, 1, 2) : 0;
    for (uint32_t i = 0; i < l.count; i++) {
        if (i == gap)
            sp_gen_obstacle(g, sp_gen_chance(g, 50) ? to : f.rows[0]);
        values[i] = values[i] ? values[i] : compute(g, l, &f, i);
        if (sums)
            sum = sum ? SP_EMIT(g->place, sum_op, l.type, sum, values[i]) : values[i];
        else
            sp_gen_store(g, element(g, l, to, i, order), values[i]);
    }
    if (sum || sp_gen_chance(g, 20))
        sp_gen_observe(g, sum ? sum : values[gap], false);
}

// Neighbours of any one type, such as pointers or structs, that are only moved or set.
void sp_shape_moved_lanes(sp_gen *g) {
    lanes l = draw_lanes(g);
    l.type = sp_gen_type(g, l.unit);
    sp_span to = sp_gen_span(g, l.unit * l.count, SP_TO_WRITE), from = source_row(g, to);
    sp_value *values[MOST_LANES] = {0};
    bool loads = sp_gen_chance(g, 75);
    uint32_t order = draw_order(g), gap = sp_gen_below(g, 2 * l.count);
    for (uint32_t i = 0; i < l.count; i++) {
        if (i == gap)
            sp_gen_obstacle(g, from);
        const sp_type *type = sp_gen_chance(g, 10) ? sp_gen_type(g, l.unit) : l.type;
        values[i] =
            loads ? sp_gen_load(g, element(g, l, from, i, order), type) : sp_gen_value(g, type);
    }
    for (uint32_t i = 0; i < l.count; i++) {
        if (l.count + i == gap)
            sp_gen_obstacle(g, to);
        sp_gen_store(g, element(g, l, to, i, 0), values[i]);
    }
}

static sp_value *with_lane(sp_gen *g, sp_value *vector, sp_value *value, uint32_t lane) {
    sp_value *updated = SP_EMIT(g->place, SP_OP_INSERT, vector->type, vector, value);
    updated->aux = lane;
    return updated;
}

static const sp_type *vector_of(sp_gen *g, lanes l) {
    return sp_type_vector(&g->module->arena, l.type, l.count);
}

// Some lanes of a vector come from scalar loads, and the rest are left as they were.
void sp_shape_gathered_lanes(sp_gen *g) {
    lanes l = draw_lanes(g);
    const sp_type *type = vector_of(g, l);
    sp_span to = sp_gen_span(g, l.unit * l.count, SP_TO_WRITE), from = source_row(g, to);
    uint32_t order = draw_order(g), count = SP_PICK(g, 1, 1, l.count, l.count - 1);
    sp_value *vector = sp_gen_chance(g, 60) ? sp_emit(g->place, SP_OP_UNDEF, type, 0, NULL)
                                            : sp_gen_value(g, type);
    for (uint32_t i = 0, gap = sp_gen_below(g, count); i < count; i++) {
        sp_value *loaded = sp_gen_load(g, element(g, l, from, i, order), l.type);
        if (i == gap)
            sp_gen_obstacle(g, from);
        vector = with_lane(g, vector, loaded, i);
    }
    sp_gen_store(g, sp_part(to, 0, (uint32_t)type->size), vector);
}

// A vector is loaded only for some of its lanes, or to have one replaced.
void sp_shape_scattered_lanes(sp_gen *g) {
    lanes l = draw_lanes(g);
    const sp_type *type = vector_of(g, l);
    sp_span from = sp_gen_span(g, (uint32_t)type->size, SP_TO_WRITE);
    sp_value *vector = sp_gen_load(g, from, type);
    sp_gen_obstacle(g, from);
    if (sp_gen_chance(g, 30)) {
        sp_value *value = sp_gen_value(g, l.type);
        sp_gen_store(g, from, with_lane(g, vector, value, sp_gen_below(g, l.count)));
        return;
    }
    if (sp_gen_chance(g, 15) && type->bits <= 64) {
        sp_value *whole = SP_EMIT(g->place, SP_OP_BITCAST, sp_gen_int(g, type->bits), vector);
        sp_gen_observe(g, whole, sp_span_is_written(from));
        return;
    }
    if (sp_gen_chance(g, 20) && l.unit < 8) {
        l.type = sp_gen_int(g, 16 * l.unit);
        vector = SP_EMIT(g->place, SP_OP_ZEXT, vector_of(g, l), vector);
    }
    for (uint32_t left = SP_PICK(g, 1, 1, 2, l.count); left--;) {
        sp_value *lane = SP_EMIT(g->place, SP_OP_EXTRACT, l.type, vector);
        lane->aux = sp_gen_chance(g, 50) ? left : sp_gen_below(g, l.count);
        sp_gen_observe(g, lane, sp_span_is_written(from));
    }
}
