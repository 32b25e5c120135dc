// Data that passes through memory on its way: copies of copies and of fills, and temporaries for
// the arguments and results of calls.
#include "fuzz/generate/builder.h"

static uint32_t temp_size(sp_gen *g) {
    return SP_HAS(g, COPIES) || SP_HAS(g, AGGREGATES) ? sp_gen_block_size(g) : SP_PICK(g, 4, 8);
}

// Mostly a new local of just this size.
static sp_span temporary(sp_gen *g, uint32_t size) {
    if (!SP_MAY(g, LOCALS, 85))
        return sp_gen_span(g, size, SP_TO_WRITE);
    uint32_t spare = sp_gen_chance(g, 15) ? sp_smaller(SP_PICK(g, 1, 4, 8), SP_MAX_SPAN - size) : 0;
    return sp_gen_span_inside(g, sp_whole(sp_gen_local(g, size + spare)), size);
}

// Mostly the span itself; otherwise a part of it, or one that sticks out.
static sp_span roughly(sp_gen *g, sp_span span) {
    if (!sp_gen_chance(g, 35))
        return span;
    uint32_t size = sp_gen_chance(g, 50) ? sp_gen_block_size(g) : sp_gen_access_size(g);
    return sp_gen_chance(g, 50) ? sp_gen_span_near(g, span, size)
                                : sp_gen_span_inside(g, span, size);
}

static sp_value *shared_length(sp_gen *g, sp_span span) {
    return SP_MAY(g, LENGTHS, 40) ? sp_gen_bounded(g, span.size) : NULL;
}

static void gap_at_either(sp_gen *g, sp_span a, sp_span b) {
    sp_gen_gap(g, sp_gen_chance(g, 50) ? a : b);
}

void sp_shape_copy(sp_gen *g) {
    sp_span to = sp_gen_span(g, sp_gen_block_size(g), SP_TO_WRITE);
    sp_gen_copy(g, to, sp_gen_span(g, to.size, SP_TO_READ), NULL);
}

// The last destination may be the first source.
void sp_shape_copy_chain(sp_gen *g) {
    sp_span source = sp_gen_span(g, sp_gen_block_size(g), SP_TO_READ);
    sp_span middle = temporary(g, source.size);
    sp_value *length = shared_length(g, middle);
    sp_gen_copy(g, middle, source, length);
    gap_at_either(g, source, middle);
    sp_span part = roughly(g, middle);
    g->focus = source;
    sp_span last = sp_gen_chance(g, 35) ? sp_gen_span(g, part.size, SP_TO_WRITE)
                                        : sp_gen_span_apart(g, part, part.size, SP_TO_WRITE);
    sp_gen_copy(g, last, part, part.size == middle.size ? length : NULL);
}

void sp_shape_copy_of_fill(sp_gen *g) {
    sp_span whole = temporary(g, sp_gen_block_size(g));
    sp_span filled = roughly(g, whole);
    sp_value *length = filled.size == whole.size ? shared_length(g, whole) : NULL;
    sp_gen_fill(g, filled, sp_gen_value(g, sp_gen_int(g, 8)), length);
    sp_span part = length ? whole : roughly(g, whole);
    sp_span to = sp_gen_chance(g, 20) ? sp_gen_span_near(g, part, part.size)
                                      : sp_gen_span_apart(g, part, part.size, SP_TO_WRITE);
    gap_at_either(g, whole, to);
    sp_gen_copy(g, to, part, length);
}

void sp_shape_copy_over_fill(sp_gen *g) {
    sp_span filled = sp_gen_span(g, sp_gen_block_size(g), SP_TO_WRITE);
    sp_span to =
        sp_part(filled, 0, sp_gen_chance(g, 50) ? 1 + sp_gen_below(g, filled.size) : filled.size);
    sp_span from = sp_gen_span_apart(g, filled, to.size, SP_TO_READ);
    if (SP_MAY(g, LOCALS, 50)) {
        from = temporary(g, to.size);
        sp_gen_write(g, from);
    }
    sp_gen_fill(g, filled, sp_gen_value(g, sp_gen_int(g, 8)), NULL);
    sp_gen_gap(g, filled);
    sp_gen_copy(g, to, from, NULL);
}

void sp_shape_copy_of_constant(sp_gen *g) {
    sp_span from = roughly(g, sp_whole(sp_gen_constant_region(g, sp_gen_block_size(g))));
    sp_gen_copy(g, sp_gen_span(g, from.size, SP_TO_WRITE), from, NULL);
}

static void use(sp_gen *g, sp_span span) {
    if (SP_MAY(g, CALLS, 35))
        sp_gen_call(g, SP_CALL_ANY, span);
    else if (sp_gen_chance(g, 25))
        sp_gen_write(g, sp_gen_span_inside(g, span, sp_gen_access_size(g)));
    else
        sp_gen_read(g, roughly(g, span));
}

// Two locals that could share one slot.
void sp_shape_local_to_local(sp_gen *g) {
    sp_span source = temporary(g, sp_gen_block_size(g));
    sp_span copy = temporary(g, source.size);
    if (SP_MAY(g, CALLS, 25))
        sp_gen_call(g, SP_CALL_FILLS, source);
    else if (!sp_gen_chance(g, 8))
        sp_gen_write(g, roughly(g, source));
    gap_at_either(g, source, copy);
    sp_gen_transfer(g, copy, source);
    for (uint32_t left = SP_PICK(g, 1, 1, 2, 3); left--;) {
        gap_at_either(g, source, copy);
        use(g, left && sp_gen_chance(g, 40) ? source : copy);
    }
}

void sp_shape_result_in_temp(sp_gen *g) {
    uint32_t size = temp_size(g);
    bool to_local = sp_gen_chance(g, 50);
    sp_span to = to_local ? temporary(g, size) : sp_gen_span(g, size, SP_TO_WRITE);
    if (to_local)
        sp_gen_gap(g, to);
    sp_span temp = sp_whole(sp_gen_local(g, size));
    if (sp_gen_chance(g, 70))
        temp.region->base->align = temp.region->align =
            sp_smaller(temp.region->align, sp_span_align(to));
    if (sp_gen_chance(g, 20))
        sp_gen_write(g, temp);
    else
        sp_gen_call(g, SP_CALL_FILLS, temp);
    gap_at_either(g, to, temp);
    sp_gen_transfer(g, to, temp);
    gap_at_either(g, to, temp);
    if (to_local)
        use(g, to);
}

void sp_shape_argument_in_temp(sp_gen *g) {
    uint32_t size = sp_gen_block_size(g);
    bool from_local = sp_gen_chance(g, 40);
    sp_span source = from_local ? temporary(g, size) : sp_gen_span(g, size, SP_TO_READ);
    if (from_local)
        sp_gen_write(g, source);
    sp_span temp = temporary(g, size);
    sp_gen_transfer(g, temp, source);
    gap_at_either(g, source, temp);
    sp_gen_call(g, SP_MAY(g, ATTRIBUTES, 50) ? SP_CALL_BYVAL : SP_CALL_READS, temp);
}
