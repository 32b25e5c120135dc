// Writes that later writes cover, in whole or in part, and values that are already in memory.
#include "fuzz/generate/builder.h"

static uint32_t any_size(sp_gen *g) {
    bool blocks = SP_HAS(g, FILLS) || SP_HAS(g, COPIES);
    return blocks && sp_gen_chance(g, 15) ? sp_gen_block_size(g) : sp_gen_access_size(g);
}

void sp_shape_write(sp_gen *g) {
    sp_gen_write(g, sp_gen_span(g, any_size(g), SP_TO_WRITE));
}

void sp_shape_read(sp_gen *g) {
    sp_gen_read(g, sp_gen_span(g, any_size(g), SP_TO_READ));
}

void sp_shape_overwrite(sp_gen *g) {
    sp_span later = sp_gen_span(g, any_size(g), SP_TO_WRITE), first = later;
    if (sp_gen_chance(g, 25))
        first = sp_gen_span_near(g, later, sp_gen_access_size(g));
    else if (sp_gen_chance(g, 40))
        first = sp_gen_span_inside(g, later, sp_gen_access_size(g));
    sp_gen_write(g, first);
    sp_gen_gap(g, first);
    sp_gen_write(g, later);
}

// The pieces come in any order, and sometimes leave one byte out.
void sp_shape_cover_in_pieces(sp_gen *g) {
    enum { MOST = 4 };
    sp_span whole = sp_gen_span(g, SP_PICK(g, 4, 2, 4, 8, 8, 12), SP_TO_WRITE), pieces[MOST];
    uint32_t count = 0;
    for (uint32_t at = 0; at < whole.size && count < MOST; count++) {
        uint32_t size = sp_smaller(SP_PICK(g, 2, 1, 2, 4, 4), whole.size - 1);
        if (count == MOST - 1)
            size = whole.size - at;
        at = sp_smaller(at, whole.size - size);
        pieces[count] = sp_part(whole, at, size);
        at += size + sp_gen_chance(g, 12);
    }
    sp_gen_write(g, whole);
    while (count) {
        uint32_t next = sp_gen_below(g, count);
        if (sp_gen_chance(g, 50))
            sp_gen_gap(g, whole);
        sp_gen_write(g, pieces[next]);
        pieces[next] = pieces[--count];
    }
}

void sp_shape_cover_one_end(sp_gen *g) {
    sp_span block = sp_gen_span(g, sp_gen_block_size(g), SP_TO_WRITE);
    if (SP_MAY(g, COPIES, 45))
        sp_gen_copy(g, block, sp_gen_span(g, block.size, SP_TO_READ), NULL);
    else
        sp_gen_fill(g, block, sp_gen_value(g, sp_gen_int(g, 8)), NULL);
    for (uint32_t ends = SP_PICK(g, 1, 1, 1, 2); ends--;) {
        sp_gen_gap(g, block);
        uint32_t size = any_size(g);
        sp_gen_write(g, sp_gen_chance(g, 25) ? sp_gen_span_near(g, block, size)
                                             : sp_gen_span_inside(g, block, size));
    }
}

// A wide constant, and then a narrow one within it.
void sp_shape_patch_constant(sp_gen *g) {
    sp_span wide = sp_gen_span(g, SP_PICK(g, 4, 2, 4, 8), SP_TO_WRITE);
    sp_gen_store(g, wide, sp_gen_constant(g, sp_gen_type(g, wide.size)));
    sp_gen_gap(g, wide);
    sp_span narrow = sp_gen_span_inside(g, wide, SP_PICK(g, 1, 1, 2, 4));
    sp_gen_store(g, narrow, sp_gen_constant(g, sp_gen_type(g, narrow.size)));
}

// Mostly the very same span.
static sp_span again(sp_gen *g, sp_span span) {
    return sp_gen_chance(g, 15) ? sp_gen_span_near(g, span, span.size) : span;
}

void sp_shape_store_back(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    sp_value *loaded = sp_gen_load(g, span, sp_gen_type(g, span.size));
    sp_gen_gap(g, span);
    sp_gen_store(g, again(g, span), loaded);
}

void sp_shape_write_again(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    bool zeroes = SP_MAY(g, FILLS, 30);
    const sp_type *type = sp_gen_type(g, span.size);
    sp_value *value =
        zeroes ? sp_emit(g->place, SP_OP_CONST, type, 0, NULL) : sp_gen_value(g, type);
    if (zeroes) {
        sp_span block = sp_gen_span_near(g, span, sp_gen_block_size(g));
        sp_gen_fill(g, block, sp_gen_number(g, sp_gen_int(g, 8), 0), NULL);
    } else {
        sp_gen_store(g, span, value);
    }
    if (sp_gen_chance(g, 70))
        sp_gen_read(g, span);
    sp_gen_gap(g, span);
    sp_gen_store(g, again(g, span), value);
}

void sp_shape_reload(sp_gen *g) {
    sp_span span = sp_gen_span(g, sp_gen_access_size(g), SP_TO_WRITE);
    const sp_type *type = sp_gen_type(g, span.size);
    if (sp_gen_chance(g, 20))
        sp_gen_read(g, span);
    else
        sp_gen_store(g, span, sp_gen_value(g, type));
    sp_gen_gap(g, span);
    if (sp_gen_chance(g, 50))
        sp_gen_read(g, sp_gen_span_inside(g, span, sp_gen_access_size(g)));
    else
        sp_gen_observe(g, sp_gen_load(g, again(g, span), type), sp_span_is_written(span));
}

static void write_length(sp_gen *g, sp_span span, sp_value *length) {
    if (SP_MAY(g, COPIES, 50))
        sp_gen_copy(g, span, sp_gen_span_apart(g, span, span.size, SP_TO_READ), length);
    else if (SP_HAS(g, FILLS))
        sp_gen_fill(g, span, sp_gen_value(g, sp_gen_int(g, 8)), length);
    else
        sp_gen_write(g, span);
}

// Two blocks whose lengths are one variable, or unrelated.
void sp_shape_variable_lengths(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 7, 3, 8, 15), SP_TO_WRITE);
    sp_value *length = sp_gen_bounded(g, span.size);
    write_length(g, span, length);
    sp_gen_gap(g, span);
    span = again(g, span);
    write_length(g, span, sp_gen_chance(g, 35) ? NULL : length);
}

// Accesses whose offsets agree in their low bits only, and blocks longer than those bits can count.
void sp_shape_far_apart(sp_gen *g) {
    sp_region *near = g->regions.at[0];
    if (!(near->traits & SP_REGION_FOREIGN)) {
        sp_shape_overwrite(g);
        return;
    }
    uint32_t power = sp_smaller(SP_PICK(g, 16, 8, 15, 16, 16, 32), g->module->pointer_bits - 3);
    sp_region twin = *near;
    twin.start += (uint64_t)1 << power;
    twin.traits |= SP_REGION_FAR;
    sp_span first = sp_gen_span_near(g, (sp_span){near, 4, 4}, sp_gen_access_size(g));
    sp_span second = sp_gen_span_near(g, first, first.size);
    second.region = sp_gen_add_region(g, twin);
    bool far_first = sp_gen_chance(g, 50);
    sp_gen_write(g, far_first ? second : first);
    sp_gen_gap(g, far_first ? second : first);
    if (power <= 16 && SP_MAY(g, FILLS, 25)) {
        sp_value *length = sp_gen_number(g, g->offset, (1U << power) + sp_gen_below(g, 12) - 2);
        sp_gen_fill(g, first, sp_gen_value(g, sp_gen_int(g, 8)), length);
    }
    sp_gen_write(g, far_first ? first : second);
}
