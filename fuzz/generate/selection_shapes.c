// What a back end matches as it selects instructions: accesses that it narrows, folds into another
// op, pairs up, or gives an addressing mode.
#include "fuzz/generate/sweep.h"

enum { MOST_STEPS = 4 };

static const sp_type *word_type(sp_gen *g) {
    return sp_gen_int(g, SP_PICK(g, 8, 16, 32, 32, 64, 64));
}

static sp_value *load_word(sp_gen *g, const sp_type *type, sp_span *span) {
    *span = sp_gen_span(g, (uint32_t)type->size, SP_TO_READ);
    return sp_gen_load(g, *span, type);
}

// A run of bits, which mostly begins and ends with a byte.
static sp_u128 field_of(sp_gen *g, uint32_t bits, uint32_t *shift) {
    uint32_t width = sp_smaller(SP_PICK(g, 8, 8, 16, 32, 1, 5, 24), bits);
    *shift = sp_gen_below(g, bits - width + 1);
    if (sp_gen_chance(g, 80))
        *shift -= *shift % 8;
    return sp_low_bits(width) << *shift;
}

// As for a bit-field: only a part of what is stored is new.
void sp_shape_field_update(sp_gen *g) {
    uint32_t size = sp_gen_chance(g, 70) ? SP_PICK(g, 2, 4, 8) : sp_gen_access_size(g), shift;
    const sp_type *type = sp_gen_int(g, 8 * size);
    sp_span span = sp_gen_span(g, size, SP_TO_WRITE);
    sp_value *value = sp_gen_load(g, span, type), *old = value;
    sp_u128 field = field_of(g, type->bits, &shift);
    sp_op op = SP_PICK(g, SP_OP_OR, SP_OP_XOR, SP_OP_AND, SP_OP_ADD, SP_OP_COPY, SP_OP_COPY);
    if (op == SP_OP_COPY) {
        sp_value *part = sp_gen_input(g, sp_gen_int(g, SP_PICK(g, 8, 8, 16, 32)));
        part = sp_gen_with_number(g, SP_OP_SHL, sp_gen_resize(g, part, type), shift);
        if (sp_gen_chance(g, 50))
            part = sp_gen_with_number(g, SP_OP_AND, part, field);
        value = sp_gen_with_number(g, SP_OP_AND, value, ~field);
        value = SP_EMIT(g->place, SP_OP_OR, type, value, part);
    } else {
        field &= sp_gen_chance(g, 50) ? field : sp_gen_edge_bits(g->choices, type->bits);
        value = sp_gen_with_number(g, op, value, op == SP_OP_AND ? ~field : field);
    }
    sp_gen_obstacle(g, span);
    sp_span to = sp_gen_chance(g, 12) ? sp_gen_span_near(g, span, size) : span;
    sp_gen_store(g, to.size == size ? to : span, value);
    if (sp_gen_chance(g, 20))
        sp_gen_observe(g, sp_gen_chance(g, 50) ? old : value, sp_span_is_written(span));
}

// Only parts of a wide load are used.
void sp_shape_sliced_load(sp_gen *g) {
    uint32_t size = sp_gen_chance(g, 70) ? SP_PICK(g, 2, 4, 8) : sp_gen_access_size(g), shift;
    sp_span span;
    sp_value *whole = load_word(g, sp_gen_int(g, 8 * size), &span);
    bool is_clean = sp_span_is_written(span);
    if (sp_gen_chance(g, 20))
        whole = sp_gen_resize(g, whole, sp_gen_int(g, 64));
    for (uint32_t left = SP_PICK(g, 1, 1, 2, 3); left--;) {
        sp_gen_obstacle(g, span);
        sp_u128 field = field_of(g, whole->type->bits, &shift);
        sp_op op = SP_PICK(g, SP_OP_LSHR, SP_OP_LSHR, SP_OP_ASHR, SP_OP_SHL, SP_OP_AND);
        sp_value *part = sp_gen_with_number(g, op, whole, op == SP_OP_AND ? field : shift);
        if (sp_gen_chance(g, 35))
            part = sp_gen_with_number(g, SP_OP_AND, part, field >> shift);
        if (sp_gen_chance(g, 60))
            part = sp_gen_resize(g, part, word_type(g));
        if (sp_gen_chance(g, 25)) {
            sp_value *number = sp_gen_constant(g, part->type);
            part = sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_NE, SP_SLT, SP_UGT), part, number);
        }
        sp_gen_observe(g, part, is_clean);
    }
}

static sp_value *word_operand(sp_gen *g, const sp_type *type, bool *is_clean) {
    if (sp_gen_chance(g, 40))
        return sp_gen_value(g, type);
    sp_span span;
    sp_value *loaded = load_word(g, type, &span);
    *is_clean &= sp_span_is_written(span);
    sp_gen_obstacle(g, span);
    return loaded;
}

static sp_value *word_op(sp_gen *g, sp_value *left, sp_value *right) {
    const sp_type *type = left->type;
    uint32_t way = sp_gen_below(g, 10);
    if (way < 3)
        return sp_gen_combine(g, left, right);
    if (way < 6) {
        sp_value *condition = way == 3 ? sp_gen_compare(g, SP_PICK(g, SP_SLT, SP_UGT), left, right)
                                       : sp_gen_condition(g);
        return SP_EMIT(g->place, SP_OP_SELECT, type, condition, left, right);
    }
    if (way == 6 && type->bits > 8)
        return SP_EMIT(g->place, SP_OP_BSWAP, type, left);
    if (way == 7) {
        sp_value *by = sp_gen_number(g, type, type->bits / SP_PICK(g, 2, 2, 4));
        return SP_EMIT(g->place, SP_OP_FSHL, type, left, sp_gen_chance(g, 60) ? left : right, by);
    }
    if (way == 8 || type->bits == 64)
        return sp_gen_resize(g, left, word_type(g));
    // Two halves, which may be stored one by one.
    const sp_type *wide = sp_gen_int(g, 2 * type->bits);
    sp_value *low = SP_EMIT(g->place, SP_OP_ZEXT, wide, left);
    sp_value *high = sp_gen_with_number(g, SP_OP_SHL, sp_gen_resize(g, right, wide), type->bits);
    return SP_EMIT(g->place, SP_OP_OR, wide, low, high);
}

// An op that an instruction may do on memory itself, or as it loads or stores.
void sp_shape_memory_operand(sp_gen *g) {
    const sp_type *type = word_type(g);
    bool is_clean = true;
    sp_value *left = word_operand(g, type, &is_clean);
    sp_value *right = word_operand(g, type, &is_clean);
    sp_value *result = word_op(g, left, right);
    if (sp_gen_chance(g, 40))
        sp_gen_store(g, sp_gen_span(g, (uint32_t)result->type->size, SP_TO_WRITE), result);
    else
        sp_gen_observe(g, result, is_clean);
}

// Stores one of the values that were loaded, or a number that its neighbours may share.
static void step_on(sp_gen *g, sp_span span, uint32_t style, sp_value **loaded) {
    const sp_type *type = sp_gen_int(g, 8 * span.size);
    if (style == 0 && !(*loaded && sp_gen_chance(g, 50))) {
        *loaded = sp_gen_load(g, span, type);
        sp_gen_observe(g, *loaded, sp_span_is_written(span));
        return;
    }
    sp_value *value = style == 0   ? sp_gen_resize(g, *loaded, type)
                      : style == 1 ? sp_gen_number(g, type, 0)
                      : style == 2 ? sp_gen_constant(g, type)
                                   : sp_gen_value(g, type);
    sp_gen_store(g, span, value);
}

// Elements of one array, each at a constant, an index, or an index and a constant.
void sp_shape_addressed_run(sp_gen *g) {
    enum { ELEMENTS = 16 };
    uint32_t size = SP_PICK(g, 1, 2, 4, 8), style = sp_gen_below(g, 4);
    sp_array array = sp_gen_array(g, ELEMENTS, size);
    sp_value *indexed = NULL, *loaded = NULL;
    uint32_t first = sp_gen_below(g, 3), count = 2 + sp_gen_below(g, MOST_STEPS - 1);
    bool descends = sp_gen_chance(g, 30);
    for (uint32_t step = 0; step < count; step++) {
        if (sp_gen_chance(g, indexed ? 15 : 45))
            indexed = sp_gen_scaled(g, array.region->base, sp_gen_bounded(g, 7), size);
        sp_value *address = indexed && sp_gen_chance(g, 60) ? indexed : array.region->base;
        uint32_t place = first + (descends ? count - 1 - step : step);
        if (place)
            address = sp_gen_scaled(g, address, sp_gen_number(g, g->offset, place), size);
        sp_span span = sp_gen_element(g, array, address, size);
        step_on(g, span, style, &loaded);
        sp_gen_obstacle(g, span);
    }
    sp_gen_publish(g, array);
}

// Whole registers side by side, and then maybe the pointer past them.
void sp_shape_paired_words(sp_gen *g) {
    uint32_t size = SP_PICK(g, 4, 8, 8), count = SP_PICK(g, 2, 2, 3, MOST_STEPS);
    uint32_t style = sp_gen_below(g, 4), first = sp_gen_below(g, count);
    sp_span whole = sp_gen_span(g, size * count, SP_TO_WRITE);
    sp_span from = sp_gen_chance(g, 30) ? sp_gen_span_near(g, whole, whole.size)
                                        : sp_gen_span_apart(g, whole, whole.size, SP_TO_READ);
    bool copies = from.size == whole.size && sp_gen_chance(g, 40);
    const sp_type *type = sp_gen_type(g, size);
    sp_value *values[MOST_STEPS] = {0}, *loaded = NULL;
    for (uint32_t i = 0; copies && i < count; i++)
        values[i] = sp_gen_load(g, sp_part(from, i * size, size), type);
    for (uint32_t i = 0; i < count; i++) {
        sp_span piece = sp_part(whole, (first + i) % count * size, size);
        sp_gen_obstacle(g, whole);
        if (copies)
            sp_gen_store(g, piece, values[(first + i + (style == 3)) % count]);
        else
            step_on(g, piece, style, &loaded);
    }
    if (!(whole.region->traits & SP_REGION_NO_CAPTURE) && SP_MAY(g, ESCAPES, 50))
        sp_gen_observe(g, sp_gen_address(g, sp_part(whole, size, size)), false);
}
