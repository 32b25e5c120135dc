// Runs of narrow adjacent accesses that one wide access could replace, and their near misses.
#include "fuzz/generate/builder.h"

enum { MOST_PIECES = 8 };

typedef struct run {
    sp_span whole;
    uint32_t size, count;         // of the pieces
    uint32_t order[MOST_PIECES];  // in which they are accessed
    uint32_t flawed;              // the piece that does not fit the pattern, if below `count`
    uint32_t gap;                 // the step that a gap comes before
    const sp_type *narrow, *wide; // of a piece, and of all
} run;

static run draw_run(sp_gen *g, sp_intent intent) {
    run r = {.size = SP_PICK(g, 1, 1, 1, 2, 2, 4)};
    r.count = sp_smaller(SP_PICK(g, 2, 2, 2, 4, 4, 3, 8), 8 / r.size);
    r.whole = sp_gen_span(g, r.size * r.count, intent);
    r.narrow = sp_gen_int(g, 8 * r.size);
    r.wide = sp_gen_int(g, r.count == 3 ? 32 * r.size : 8 * r.whole.size);
    r.flawed = sp_gen_chance(g, 20) ? sp_gen_below(g, r.count) : r.count;
    r.gap = 1 + sp_gen_below(g, r.count - 1);
    uint32_t way = sp_gen_below(g, 4);
    for (uint32_t i = 0; i < r.count; i++) {
        uint32_t other = way < 2 ? i : way == 2 ? 0 : sp_gen_below(g, i + 1);
        for (uint32_t j = i; j > other; j--)
            r.order[j] = r.order[j - 1];
        r.order[other] = i;
    }
    return r;
}

static sp_span piece_at(sp_gen *g, const run *r, sp_span whole, uint32_t step) {
    sp_span piece = sp_part(whole, r->order[step] * r->size, r->size);
    if (r->order[step] == r->flawed && sp_gen_chance(g, 40))
        return sp_gen_span_near(g, piece, piece.size);
    return piece;
}

static void maybe_gap(sp_gen *g, const run *r, sp_span whole, uint32_t step) {
    if (step == r->gap)
        sp_gen_gap(g, whole);
}

// How far the piece is shifted within the wide value.
static uint32_t shift_at(sp_gen *g, const run *r, uint32_t step, bool high_first, uint32_t bits) {
    uint32_t index = r->order[step];
    uint32_t shift = 8 * r->size * (high_first ? r->count - 1 - index : index);
    if (index == r->flawed && sp_gen_chance(g, 60))
        shift = (shift + SP_PICK(g, 1, 4, 8, 8)) % bits;
    return shift;
}

void sp_shape_constant_run(sp_gen *g) {
    run r = draw_run(g, SP_TO_WRITE);
    for (uint32_t step = 0; step < r.count; step++) {
        maybe_gap(g, &r, r.whole, step);
        sp_span piece = piece_at(g, &r, r.whole, step);
        sp_gen_store(g, piece, sp_gen_constant(g, r.narrow));
    }
}

void sp_shape_shifted_run(sp_gen *g) {
    run r = draw_run(g, SP_TO_WRITE);
    bool high_first = sp_gen_chance(g, 45), wider = sp_gen_chance(g, 25);
    sp_value *source = sp_gen_input(g, wider ? sp_gen_int(g, 64) : r.wide);
    uint32_t bits = source->type->bits;
    uint32_t base = wider ? SP_PICK(g, 0, 8, 16, 3) : 0;
    for (uint32_t step = 0; step < r.count; step++) {
        maybe_gap(g, &r, r.whole, step);
        uint32_t shift = (base + shift_at(g, &r, step, high_first, bits)) % bits;
        sp_op op = sp_gen_chance(g, 12) ? SP_OP_ASHR : SP_OP_LSHR;
        sp_value *shifted = shift ? sp_gen_with_number(g, op, source, shift) : source;
        sp_value *narrow = SP_EMIT(g->place, SP_OP_TRUNC, r.narrow, shifted);
        sp_gen_store(g, piece_at(g, &r, r.whole, step), narrow);
    }
}

void sp_shape_copied_run(sp_gen *g) {
    run r = draw_run(g, SP_TO_WRITE);
    sp_span from = sp_gen_chance(g, 20) ? sp_gen_span_near(g, r.whole, r.whole.size)
                                        : sp_gen_span_apart(g, r.whole, r.whole.size, SP_TO_READ);
    sp_value *loaded[MOST_PIECES] = {0};
    if (sp_gen_chance(g, 65))
        for (uint32_t step = 0; step < r.count; step++)
            loaded[step] = sp_gen_load(g, piece_at(g, &r, from, step), r.narrow);
    for (uint32_t step = 0; step < r.count; step++) {
        maybe_gap(g, &r, from, step);
        if (!loaded[step])
            loaded[step] = sp_gen_load(g, piece_at(g, &r, from, step), r.narrow);
        sp_gen_store(g, piece_at(g, &r, r.whole, step), loaded[step]);
    }
}

void sp_shape_gathered_loads(sp_gen *g) {
    run r = draw_run(g, SP_TO_READ);
    bool high_first = sp_gen_chance(g, 45);
    const sp_type *type = sp_gen_chance(g, 20) ? sp_gen_int(g, 64) : r.wide;
    sp_value *sum = NULL;
    for (uint32_t step = 0; step < r.count; step++) {
        maybe_gap(g, &r, r.whole, step);
        sp_value *piece = sp_gen_load(g, piece_at(g, &r, r.whole, step), r.narrow);
        bool signs = r.order[step] == r.flawed && sp_gen_chance(g, 50);
        piece = SP_EMIT(g->place, signs ? SP_OP_SEXT : SP_OP_ZEXT, type, piece);
        uint32_t shift = shift_at(g, &r, step, high_first, type->bits);
        if (shift)
            piece = sp_gen_with_number(g, SP_OP_SHL, piece, shift);
        sum = sum ? SP_EMIT(g->place, SP_OP_OR, type, sum, piece) : piece;
    }
    sp_gen_observe(g, sum, sp_span_is_written(r.whole));
}

static void write_repeated(sp_gen *g, sp_span span, uint32_t byte, sp_value *variable) {
    const sp_type *i8 = sp_gen_int(g, 8);
    if (variable && span.size == 1) {
        sp_gen_store(g, span, variable);
    } else if (SP_MAY(g, FILLS, variable ? 100 : 25)) {
        sp_gen_fill(g, span, variable ? variable : sp_gen_number(g, i8, byte), NULL);
    } else {
        const sp_type *type = sp_gen_type(g, span.size);
        if (byte && type->kind != SP_TYPE_INT && type->kind != SP_TYPE_FLOAT)
            type = sp_gen_int(g, 8 * span.size);
        sp_gen_store(g, span, sp_gen_number(g, type, ~(sp_u128)0 / 0xFF * byte));
    }
}

void sp_shape_repeated_byte(sp_gen *g) {
    uint32_t byte = SP_PICK(g, 0, 0, 0xFF, 0xA0), count = 0, total = 0, sizes[5];
    for (uint32_t wanted = 2 + sp_gen_below(g, 4); count < wanted; total += sizes[count++])
        sizes[count] = SP_PICK(g, 1, 2, 4, 4, count < 2 ? 8 : 1);
    sp_span whole = sp_gen_span(g, total, SP_TO_WRITE);
    sp_value *variable = sp_gen_chance(g, 12) ? sp_gen_input(g, sp_gen_int(g, 8)) : NULL;
    uint32_t gap = 1 + sp_gen_below(g, count - 1);
    bool backwards = sp_gen_chance(g, 30);
    for (uint32_t i = 0, at = 0; i < count; at += sizes[i++]) {
        if (i == gap)
            sp_gen_gap(g, whole);
        sp_span piece = sp_part(whole, backwards ? total - at - sizes[i] : at, sizes[i]);
        if (sp_gen_chance(g, 8))
            piece = sp_gen_span_near(g, piece, piece.size);
        write_repeated(g, piece, sp_gen_chance(g, 6) ? byte ^ 1 : byte, variable);
    }
}
