// Shapes for the passes that serve a runtime: reference counts, collected pointers and atomics.
#include "core/ir/spaces.h"
#include "fuzz/generate/control.h"

enum { MOST_PARAMS = 8 };

static sp_value *cast_to(sp_gen *g, sp_value *pointer, uint32_t space) {
    const sp_type *type = sp_scalar_type(g->module, SP_TYPE_PTR, g->pointer->bits, space);
    return SP_EMIT(g->place, SP_OP_SPACECAST, type, pointer);
}

static void count(sp_gen *g, sp_op op, sp_value *object) {
    if (sp_gen_chance(g, 20))
        object = sp_gen_chance(g, 50) ? SP_EMIT(g->place, SP_OP_COPY, object->type, object)
                                      : cast_to(g, object, SP_SPACE_TRACKED);
    SP_EMIT(g->place, op, &sp_void_type, object);
    g->ops++;
}

// The caller's memory at an address that is sure to be inside its object.
static sp_region *counted_region(sp_gen *g) {
    sp_region *region = g->regions.at[sp_gen_below(g, sp_smaller(g->regions.count, 3))];
    bool suits = (region->traits & SP_REGION_FOREIGN) && !(region->traits & SP_REGION_READ_ONLY);
    return suits ? region : g->regions.at[0];
}

static void use_object(sp_gen *g, sp_region *region, sp_value *object) {
    uint32_t way = sp_gen_below(g, 10);
    if (way == 9)
        count(g, sp_gen_chance(g, 50) ? SP_OP_KEEPALIVE : SP_OP_REF_UNOWNED, object);
    else if (way >= 6)
        sp_gen_small_statement(g, sp_part(sp_whole(region), 0, 4));
    else
        (way % 2 ? sp_gen_read : sp_gen_write)(g, sp_part(sp_whole(region), 0, 4));
}

// An object is held while it is used. A second, which may be the same, is held inside or across
// that.
void sp_shape_held_object(sp_gen *g) {
    sp_region *regions[2];
    sp_value *objects[2];
    uint32_t held = SP_PICK(g, 1, 2, 2);
    for (uint32_t i = 0; i < held; i++) {
        regions[i] = counted_region(g);
        objects[i] = sp_gen_address(g, sp_whole(regions[i]));
        count(g, SP_OP_REF_RETAIN, objects[i]);
        if (sp_gen_chance(g, 60))
            use_object(g, regions[i], objects[i]);
    }
    for (uint32_t left = held, i = sp_gen_below(g, held); left--; i = (i + 1) % held) {
        if (sp_gen_chance(g, 70))
            use_object(g, regions[i], objects[i]);
        if (sp_gen_chance(g, 30))
            sp_gen_arithmetic(g, g->offset);
        if (sp_gen_chance(g, 92))
            count(g, SP_OP_REF_RELEASE, objects[i]);
    }
}

// Two arguments that nothing else uses, and that may be one object. The caller's reference to the
// second is the function's to release, and may be the last.
void sp_shape_handed_over(sp_gen *g) {
    if (g->func->params.count > MOST_PARAMS - 2) {
        sp_shape_held_object(g);
        return;
    }
    sp_value *used = sp_add_param(g->func, NULL, g->pointer, NULL);
    sp_value *given = sp_add_param(g->func, NULL, g->pointer, NULL);
    bool is_held = sp_gen_chance(g, 50);
    if (is_held) {
        count(g, SP_OP_REF_RETAIN, used);
        count(g, SP_OP_REF_RELEASE, given);
    }
    sp_value *field = SP_EMIT(g->place, SP_OP_LOAD, sp_gen_int(g, 8), used);
    if (sp_gen_chance(g, 50))
        sp_gen_arithmetic(g, field->type);
    count(g, SP_OP_REF_RELEASE, is_held ? used : given);
    sp_gen_observe(g, field, true);
}

// The function's own reference to a new block, or to an argument that it was given to keep, ends.
void sp_shape_last_release(sp_gen *g) {
    sp_pool_mark mark = sp_gen_mark(g);
    sp_span focus = g->focus;
    sp_region *region = sp_gen_allocate(g, 8, false);
    bool is_used = sp_gen_chance(g, 50);
    if (is_used)
        sp_gen_store(g, sp_whole(region), sp_gen_constant(g, sp_gen_int(g, 64)));
    if (is_used && sp_gen_chance(g, 60))
        sp_gen_read(g, sp_whole(region));
    g->regions.count = mark.regions;
    g->addresses.count = mark.addresses;
    g->focus = focus;
    if (sp_gen_chance(g, 40))
        sp_shape_write(g);
    count(g, SP_OP_REF_RELEASE, region->base);
}

static sp_value *offset_by(sp_gen *g, sp_value *pointer, uint32_t offset) {
    sp_value *by = sp_gen_number(g, g->offset, offset);
    return SP_EMIT(g->place, SP_OP_PTRADD, pointer->type, pointer, by);
}

static sp_value *collected_address(sp_gen *g, sp_span span, uint32_t space) {
    uint32_t back = sp_gen_below(g, span.offset + 1);
    sp_value *pointer = sp_gen_address(g, (sp_span){span.region, span.offset - back, span.size});
    if (sp_gen_chance(g, 50))
        pointer = cast_to(g, pointer, SP_SPACE_TRACKED);
    pointer = cast_to(g, pointer, space);
    return back ? offset_by(g, pointer, back) : pointer;
}

// A pointer that moves on by a byte with each of two turns.
static void walk_collected(sp_gen *g, sp_value *start) {
    sp_value *zero = sp_gen_number(g, g->offset, 0), *byte = sp_gen_constant(g, sp_gen_int(g, 8));
    sp_block *head = sp_gen_enter_new(g, sp_gen_jump(g, NULL));
    sp_value *cursor = sp_gen_phi(g, start, NULL), *counter = sp_gen_phi(g, zero, NULL);
    SP_EMIT(g->place, SP_OP_STORE, &sp_void_type, cursor, byte);
    cursor->args[1] = offset_by(g, cursor, 1);
    counter->args[1] = sp_gen_with_number(g, SP_OP_ADD, counter, 1);
    sp_value *two = sp_gen_number(g, g->offset, 2);
    sp_add_edge(sp_gen_branch(g, sp_gen_compare(g, SP_ULT, counter->args[1], two)), head);
    sp_gen_enter_new(g, head);
}

// An access through a collected pointer, which mostly comes from plain ones.
void sp_shape_collected_access(sp_gen *g) {
    uint32_t space =
        SP_PICK(g, SP_SPACE_DERIVED, SP_SPACE_DERIVED, SP_SPACE_TRACKED, SP_SPACE_LOADED);
    sp_span span = sp_gen_span(g, SP_PICK(g, 2, 4, 8), SP_TO_WRITE);
    sp_value *pointer = collected_address(g, span, space);
    if (sp_gen_chance(g, 45)) {
        bool is_foreign = sp_gen_chance(g, 25) && g->func->params.count < MOST_PARAMS;
        sp_value *other = is_foreign
                              ? sp_add_param(g->func, NULL, pointer->type, NULL)
                              : collected_address(g, sp_gen_span(g, span.size, SP_TO_WRITE), space);
        sp_value *test = sp_gen_condition(g);
        pointer = SP_MAY(g, BRANCHES, 60)
                      ? sp_gen_either(g, test, pointer, other)
                      : SP_EMIT(g->place, SP_OP_SELECT, pointer->type, test, pointer, other);
    }
    const sp_type *type = sp_gen_int(g, 8 * span.size);
    g->ops++;
    if (SP_MAY(g, LOOPS, 40)) {
        walk_collected(g, pointer);
    } else if (sp_gen_chance(g, 60)) {
        sp_value *value = sp_gen_value(g, type);
        SP_EMIT(g->place, SP_OP_STORE, &sp_void_type, pointer, value);
    } else {
        sp_gen_observe(g, SP_EMIT(g->place, SP_OP_LOAD, type, pointer), false);
    }
}

// A collected pointer is stored, or stored through.
void sp_shape_collected_store(sp_gen *g) {
    uint32_t size = (uint32_t)g->pointer->size;
    sp_span target = sp_gen_span(g, 1, SP_TO_READ), slot = sp_gen_span(g, size, SP_TO_WRITE);
    uint32_t space = SP_SPACE_TRACKED + sp_gen_below(g, 4);
    sp_value *stored = target.region->traits & SP_REGION_NO_CAPTURE
                           ? sp_gen_constant(g, g->offset)
                           : collected_address(g, target, space);
    sp_value *through = collected_address(
        g, slot, SP_PICK(g, SP_SPACE_DERIVED, SP_SPACE_DERIVED, SP_SPACE_CALLEE_ROOTED));
    SP_EMIT(g->place, SP_OP_STORE, &sp_void_type, through, stored);
    sp_gen_touch(g, slot, SP_TO_WRITE);
}

// An atomic or volatile access that is aligned to its size.
void sp_shape_whole_atomic(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 8, 4, 2, 1), SP_TO_WRITE);
    while (sp_span_align(span) < span.size)
        span.size /= 2;
    const sp_type *type = span.size >= 4 && sp_gen_chance(g, 40)
                              ? sp_scalar_type(g->module, SP_TYPE_FLOAT, 8 * span.size, 0)
                              : sp_gen_int(g, 8 * span.size);
    bool loads = sp_gen_chance(g, 45), is_written = sp_span_is_written(span);
    sp_value *access =
        loads ? sp_gen_load(g, span, type) : sp_gen_store(g, span, sp_gen_value(g, type));
    access->align = span.size;
    if (SP_MAY(g, VOLATILE, 35))
        access->flags |= SP_VOLATILE;
    else
        access->ordering =
            SP_PICK(g, SP_SEQ_CST, SP_UNORDERED, SP_MONOTONIC, loads ? SP_ACQUIRE : SP_RELEASE);
    if (loads)
        sp_gen_observe(g, access, is_written);
}
