// Loads, stores, fills and copies of spans. Any of them may turn out volatile, atomic, aligned or
// tagged, so every shape meets every such variant.
#include "fuzz/generate/builder.h"

static bool can_be_atomic(sp_span span, const sp_type *type) {
    return sp_type_is_scalar(type) && type->bits == 8 * span.size && span.size <= 8 &&
           sp_is_power_of_two(span.size) && sp_span_align(span) >= span.size;
}

static void dress(sp_gen *g, sp_value *access, sp_span span) {
    access->align = sp_gen_claimed_align(g, span);
    if (SP_MAY(g, VOLATILE, g->oddity))
        access->flags |= SP_VOLATILE;
    if (span.region->tags && sp_gen_chance(g, 80))
        access->tags = span.region->tags;
}

static void dress_single(sp_gen *g, sp_value *access, sp_span span, const sp_type *type) {
    dress(g, access, span);
    if (g->whole_atomics && !can_be_atomic(span, type))
        access->flags &= ~(uint32_t)SP_VOLATILE;
    else if (g->whole_atomics && (access->flags & SP_VOLATILE))
        access->align = span.size;
    if (SP_MAY(g, NONTEMPORAL, g->oddity))
        access->flags |= SP_NONTEMPORAL;
    if (SP_HAS(g, ATOMICS) && can_be_atomic(span, type) && sp_gen_chance(g, 2 * g->oddity)) {
        sp_ordering half = access->op == SP_OP_LOAD ? SP_ACQUIRE : SP_RELEASE;
        access->ordering = SP_PICK(g, SP_UNORDERED, SP_UNORDERED, SP_MONOTONIC, half, SP_SEQ_CST);
        access->align = sp_span_align(span);
    }
}

sp_value *sp_gen_load(sp_gen *g, sp_span span, const sp_type *type) {
    static const sp_attrs noundef = {.flags = SP_ATTR_NOUNDEF};
    sp_value *address = sp_gen_address(g, span);
    sp_value *load = SP_EMIT(g->place, SP_OP_LOAD, type, address);
    dress_single(g, load, span, type);
    if (sp_type_is_scalar(type) && sp_span_is_written(span) && !SP_HAS(g, POISON) &&
        SP_MAY(g, ATTRIBUTES, 5))
        load->attrs = &noundef;
    else if (g->for_llvm_passes && SP_MAY(g, ATTRIBUTES, g->oddity / 2))
        load->attrs = sp_gen_value_promises(g, type);
    sp_gen_touch(g, span, SP_TO_READ);
    return load;
}

sp_value *sp_gen_store(sp_gen *g, sp_span span, sp_value *value) {
    sp_value *address = sp_gen_address(g, span);
    sp_value *store = SP_EMIT(g->place, SP_OP_STORE, &sp_void_type, address, value);
    dress_single(g, store, span, value->type);
    sp_gen_touch(g, span, SP_TO_WRITE);
    return store;
}

static sp_value *length_of(sp_gen *g, sp_span span) {
    if (!SP_MAY(g, LENGTHS, 20))
        return sp_gen_number(g, g->offset, span.size);
    return sp_gen_chance(g, 25) ? sp_gen_number(g, g->offset, 0) : sp_gen_bounded(g, span.size);
}

// `from` has no region for a fill.
static void add_pointer_attrs(sp_gen *g, sp_value *op, sp_span to, sp_span from) {
    op->flags |= sp_gen_tail_flag(g, to, from);
    if (!SP_MAY(g, ATTRIBUTES, 50))
        return;
    sp_attrs *attrs = SP_NEW_ARRAY(&g->module->arena, sp_attrs, op->arg_count);
    attrs[0] = sp_gen_pointer_attrs(g, to);
    if (from.region)
        attrs[1] = sp_gen_pointer_attrs(g, from);
    op->arg_attrs = attrs;
}

sp_value *sp_gen_fill(sp_gen *g, sp_span span, sp_value *byte, sp_value *length) {
    if (!length)
        length = length_of(g, span);
    sp_value *address = sp_gen_address(g, span);
    sp_value *fill = SP_EMIT(g->place, SP_OP_FILL, &sp_void_type, address, byte, length);
    dress(g, fill, span);
    add_pointer_attrs(g, fill, span, (sp_span){0});
    sp_gen_touch(g, span, SP_TO_WRITE);
    return fill;
}

static bool might_overlap_in_part(sp_span a, sp_span b) {
    if (a.region != b.region)
        return (a.region->traits | b.region->traits) & SP_REGION_DERIVED;
    return a.offset != b.offset && sp_spans_overlap(a, b);
}

sp_value *sp_gen_copy(sp_gen *g, sp_span to, sp_span from, sp_value *length) {
    if (!length)
        length = length_of(g, to);
    sp_value *source = sp_gen_address(g, from);
    sp_value *destination = sp_gen_address(g, to);
    bool moves = might_overlap_in_part(to, from) || sp_gen_chance(g, 18);
    sp_value *copy = SP_EMIT(g->place, moves ? SP_OP_MEMMOVE : SP_OP_MEMCPY, &sp_void_type,
                             destination, source, length);
    dress(g, copy, to);
    if (to.region->tags != from.region->tags)
        copy->tags = NULL;
    copy->source_align = sp_gen_claimed_align(g, from);
    add_pointer_attrs(g, copy, to, from);
    sp_gen_touch(g, to, sp_span_is_written(from) ? SP_TO_WRITE : SP_TO_READ);
    return copy;
}

// The first of the accesses that make up a span.
static sp_span first_piece(sp_gen *g, sp_span span) {
    while (!sp_gen_is_access_size(g, span.size))
        span.size--;
    return span;
}

static sp_span rest_after(sp_span span, sp_span piece) {
    return sp_part(span, piece.size, span.size - piece.size);
}

void sp_gen_write(sp_gen *g, sp_span span) {
    bool one_store = sp_gen_is_access_size(g, span.size);
    if (SP_MAY(g, COPIES, one_store ? 8 : 35)) {
        sp_gen_copy(g, span, sp_gen_span_apart(g, span, span.size, SP_TO_READ), NULL);
    } else if (SP_MAY(g, FILLS, one_store ? 12 : 95)) {
        sp_gen_fill(g, span, sp_gen_value(g, sp_gen_int(g, 8)), NULL);
    } else {
        while (span.size) {
            sp_span piece = first_piece(g, span);
            sp_gen_store(g, piece, sp_gen_value(g, sp_gen_type(g, piece.size)));
            span = rest_after(span, piece);
        }
    }
}

void sp_gen_read(sp_gen *g, sp_span span) {
    if (SP_MAY(g, COPIES, sp_gen_is_access_size(g, span.size) ? 10 : 70)) {
        sp_gen_copy(g, sp_gen_span_apart(g, span, span.size, SP_TO_WRITE), span, NULL);
        return;
    }
    sp_span piece = sp_gen_span_inside(g, span, first_piece(g, span).size);
    sp_gen_observe(g, sp_gen_load(g, piece, sp_gen_type(g, piece.size)), sp_span_is_written(piece));
}

void sp_gen_transfer(sp_gen *g, sp_span to, sp_span from) {
    bool one_store = sp_gen_is_access_size(g, to.size);
    if (SP_MAY(g, COPIES, one_store || SP_HAS(g, AGGREGATES) ? 75 : 100)) {
        sp_gen_copy(g, to, from, NULL);
        return;
    }
    bool whole = !one_store && SP_HAS(g, AGGREGATES);
    to = whole ? to : first_piece(g, to);
    const sp_type *type = whole ? sp_gen_aggregate_type(g, to.size) : sp_gen_type(g, to.size);
    sp_gen_store(g, to, sp_gen_load(g, sp_part(from, 0, to.size), type));
}
