// Objects that begin and end, addresses that escape, and pointers whose object or offset is not
// plain to see.
#include "fuzz/generate/builder.h"

static void write_part(sp_gen *g, sp_span span) {
    sp_gen_write(g, sp_gen_span_inside(g, span, sp_gen_access_size(g)));
}

void sp_shape_scratch_local(sp_gen *g) {
    sp_span local = sp_whole(sp_gen_local(g, SP_PICK(g, 8, 4, 16)));
    for (uint32_t left = SP_PICK(g, 1, 2, 2, 3); left--;) {
        write_part(g, local);
        sp_gen_gap(g, local);
    }
    if (sp_gen_chance(g, 20))
        sp_gen_read(g, local);
}

void sp_shape_new_life(sp_gen *g) {
    sp_region *local = g->focus.region;
    if (!(local->traits & SP_REGION_MARKED)) {
        local = sp_gen_local(g, SP_PICK(g, 8, 4, 16));
        sp_gen_write(g, sp_whole(local));
    }
    if (!(local->traits & SP_REGION_MARKED))
        return;
    if (sp_gen_chance(g, 80))
        SP_EMIT(g->place, SP_OP_LIFE_END, &sp_void_type, local->base);
    SP_EMIT(g->place, SP_OP_LIFE_START, &sp_void_type, local->base);
    local->fresh = UINT64_MAX;
    if (sp_gen_chance(g, 70))
        sp_gen_write(g, sp_whole(local));
    if (sp_gen_chance(g, 50))
        sp_gen_read(g, sp_whole(local));
}

static void let_escape(sp_gen *g, sp_span span) {
    if (span.region->traits & (SP_REGION_NO_CAPTURE | SP_REGION_READ_ONLY))
        return;
    if (SP_MAY(g, CALLS, 30)) {
        sp_gen_call(g, SP_CALL_ANY, span);
        return;
    }
    span.offset =
        sp_smaller(span.offset, span.region->size - sp_smaller(span.region->size, SP_POINTEE_SIZE));
    sp_value *address = sp_gen_address(g, span);
    if (span.region->size < SP_POINTEE_SIZE || sp_gen_chance(g, 8)) {
        sp_gen_observe(g, address, false);
    } else if (sp_gen_chance(g, 6)) {
        sp_gen_observe(g, SP_EMIT(g->place, SP_OP_PTRTOINT, g->offset, address), false);
    } else {
        sp_span slots = sp_whole(sp_gen_slots(g));
        sp_gen_store(g, sp_part(slots, sp_gen_chance(g, 25) * slots.size / 2, slots.size / 2),
                     address);
    }
}

void sp_shape_heap_block(sp_gen *g) {
    uint32_t size = sp_gen_block_size(g);
    sp_region *block = sp_gen_allocate(g, size, sp_gen_chance(g, 40));
    sp_span whole = sp_whole(block);
    if (SP_MAY(g, BRANCHES, 50))
        sp_gen_open_if(g, sp_gen_compare(g, SP_NE, block->base, sp_gen_constant(g, g->pointer)));
    sp_gen_gap(g, whole);
    if (SP_MAY(g, FILLS, 60)) {
        sp_span zeroed = sp_gen_span_inside(g, whole, sp_gen_chance(g, 25) ? size / 2 + 1 : size);
        sp_gen_fill(g, zeroed, sp_gen_number(g, sp_gen_int(g, 8), 0), NULL);
    }
    if (sp_gen_chance(g, 60))
        write_part(g, whole);
    sp_gen_gap(g, whole);
    if (SP_MAY(g, ESCAPES, 50))
        let_escape(g, whole);
    else if (sp_gen_chance(g, 60))
        sp_gen_read(g, whole);
}

void sp_shape_escape(sp_gen *g) {
    let_escape(g, sp_gen_span(g, 1, SP_TO_READ));
}

// Lists the region, and accesses it at once: by default at the start of the pointer.
static void use_derived(sp_gen *g, sp_region region) {
    region.traits |= SP_REGION_DERIVED;
    sp_region *added = sp_gen_add_region(g, region);
    sp_span span = sp_gen_span_inside(g, sp_whole(added), sp_gen_access_size(g));
    if (sp_gen_chance(g, 50))
        span.offset = sp_smaller((uint32_t)-region.start, region.size - span.size);
    if ((region.traits & SP_REGION_READ_ONLY) || sp_gen_chance(g, 50))
        sp_gen_read(g, span);
    else
        sp_gen_write(g, span);
}

// What a pointer into the region keeps of its traits.
static uint32_t inherited(const sp_region *region) {
    return region->traits & (SP_REGION_READ_ONLY | SP_REGION_NO_CAPTURE | SP_REGION_FAR);
}

void sp_shape_loaded_pointer(sp_gen *g) {
    if (sp_gen_chance(g, 50))
        sp_shape_escape(g);
    sp_span slots = sp_whole(sp_gen_slots(g));
    sp_span slot = sp_part(slots, sp_gen_chance(g, 25) * slots.size / 2, slots.size / 2);
    sp_value *pointer = sp_gen_load(g, slot, g->pointer);
    use_derived(g, (sp_region){.base = pointer, .size = SP_POINTEE_SIZE, .align = 1});
}

void sp_shape_returned_pointer(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 1, 8), SP_TO_READ);
    bool passes = !sp_gen_chance(g, 20);
    sp_value *pointer = sp_gen_call(g, SP_CALL_RETURNS_POINTER, passes ? span : (sp_span){0});
    use_derived(g, (sp_region){pointer, 0, span.size, 1, inherited(span.region), 0, NULL});
}

// One of two addresses. The window reaches as far to either side as both allow.
void sp_shape_chosen_pointer(sp_gen *g) {
    sp_span a = sp_gen_span(g, SP_PICK(g, 4, 2, 8), SP_TO_READ);
    sp_span b = sp_gen_span_apart(g, a, a.size, SP_TO_READ);
    sp_value *condition = sp_gen_condition(g);
    sp_value *first = sp_gen_address(g, a);
    sp_value *second = sp_gen_address(g, b);
    uint32_t back = sp_smaller(a.offset, b.offset);
    uint32_t ahead = sp_smaller(a.region->size - a.offset, b.region->size - b.offset);
    a.offset -= back;
    b.offset -= back;
    sp_value *pointer = SP_MAY(g, BRANCHES, 50)
                            ? sp_gen_either(g, condition, first, second)
                            : SP_EMIT(g->place, SP_OP_SELECT, g->pointer, condition, first, second);
    use_derived(g, (sp_region){pointer, -(uint64_t)back, back + ahead,
                               sp_smaller(sp_span_align(a), sp_span_align(b)),
                               inherited(a.region) | inherited(b.region),
                               a.region->fresh || b.region->fresh ? UINT64_MAX : 0, NULL});
}

// An offset that may wrap round on its way, into memory whose size is the caller's to choose.
static sp_value *wild_offset(sp_gen *g) {
    const sp_type *type = sp_gen_chance(g, 30) ? sp_gen_int(g, SP_PICK(g, 8, 32)) : g->offset;
    sp_value *index = sp_gen_input(g, type);
    if (sp_gen_chance(g, 70)) {
        sp_op op = SP_PICK(g, SP_OP_OR, SP_OP_OR, SP_OP_ADD, SP_OP_XOR);
        index = sp_gen_with_number(g, op, index, sp_gen_edge_bits(g->choices, type->bits));
    }
    if (sp_gen_chance(g, 75))
        index = sp_gen_with_number(g, SP_OP_SHL, index, SP_PICK(g, 1, 2, 3, 4, 7));
    return sp_gen_resize(g, index, g->offset);
}

void sp_shape_indexed_pointer(sp_gen *g) {
    sp_span span = sp_gen_span(g, 8, SP_TO_READ);
    const sp_region *outer = span.region;
    sp_region region = {.align = 1, .traits = inherited(outer), .tags = outer->tags};
    sp_value *offset;
    if ((outer->traits & SP_REGION_FOREIGN) && sp_gen_chance(g, 35)) {
        offset = wild_offset(g);
        region.size = span.size;
        region.traits |= SP_REGION_FAR;
    } else {
        uint32_t shift = SP_PICK(g, 0, 1, 2), room = outer->size - span.offset;
        uint32_t most = sp_smaller(SP_PICK(g, 1, 3, 7), (room - 1) >> shift);
        offset = sp_gen_bounded(g, most);
        if (shift)
            offset = sp_gen_with_number(g, SP_OP_SHL, offset, shift);
        region.size = room - (most << shift);
        region.align = sp_smaller(sp_span_align(span), 1U << shift);
        region.fresh = outer->fresh ? UINT64_MAX : 0;
    }
    sp_value *address = sp_gen_address(g, span);
    region.base = sp_gen_ptradd(g, &region, address, offset);
    use_derived(g, region);
}
