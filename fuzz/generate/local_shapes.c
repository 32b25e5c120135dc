// Locals that could live in registers, whole or in pieces.
#include "fuzz/generate/control.h"

// While it is listed, other shapes would take its address.
static sp_span unlisted_local(sp_gen *g, uint32_t size) {
    sp_span local = sp_whole(sp_gen_local(g, size));
    g->regions.count--;
    return local;
}

static void maybe_enclose(sp_gen *g) {
    if (SP_MAY(g, BRANCHES, 50))
        sp_gen_open_if(g, sp_gen_condition(g));
    else if (SP_MAY(g, LOOPS, 50))
        sp_gen_open_loop(g);
}

// A source variable, as a front end writes it.
void sp_shape_variable(sp_gen *g) {
    sp_span focus = g->focus, slot = unlisted_local(g, SP_PICK(g, 1, 2, 4, 4, 8));
    const sp_type *type = sp_gen_type(g, slot.size);
    const sp_construct *outer = g->open;
    bool clean = !sp_gen_chance(g, 15);
    if (clean)
        sp_gen_store(g, slot, sp_gen_value(g, type));
    for (uint32_t left = SP_PICK(g, 1, 2, 3); left--;) {
        g->focus = focus;
        maybe_enclose(g);
        sp_value *value = sp_gen_value(g, type);
        if (type->kind == SP_TYPE_INT && sp_gen_chance(g, 50))
            value = sp_gen_combine(g, sp_gen_load(g, slot, type), value);
        sp_gen_store(g, slot, value);
        sp_gen_obstacle(g, focus);
        sp_gen_close_to(g, outer);
    }
    sp_value *last = sp_gen_load(g, slot, type);
    g->focus = focus;
    sp_gen_observe(g, last, clean);
}

static void use_either_field(sp_gen *g, sp_span record, uint32_t size) {
    sp_span fields[2] = {sp_gen_span_inside(g, record, size)};
    fields[1] = sp_gen_chance(g, 50) ? sp_gen_span_inside(g, record, size)
                                     : sp_gen_span_apart(g, record, fields[0].size, SP_TO_WRITE);
    sp_value *addresses[2];
    for (int i = 0; i < 2; i++)
        addresses[i] = sp_gen_address(g, fields[i]);
    sp_value *condition = sp_gen_condition(g);
    sp_value *pointer =
        SP_MAY(g, BRANCHES, 50)
            ? sp_gen_either(g, condition, addresses[0], addresses[1])
            : SP_EMIT(g->place, SP_OP_SELECT, g->pointer, condition, addresses[0], addresses[1]);
    sp_span field = sp_gen_either_span(g, pointer, fields);
    sp_gen_obstacle(g, fields[0]);
    (sp_gen_chance(g, 70) ? sp_gen_read : sp_gen_write)(g, field);
}

// A struct or a union that is copied in, used in parts, and copied out.
void sp_shape_local_record(sp_gen *g) {
    sp_span record = sp_whole(sp_gen_local(g, SP_PICK(g, 4, 8, 8, 12, 16, 16, 24)));
    if (sp_gen_chance(g, 60))
        sp_gen_transfer(g, record, sp_gen_span_apart(g, record, record.size, SP_TO_READ));
    else if (sp_gen_chance(g, 80))
        sp_gen_write(g, record);
    const sp_construct *outer = g->open;
    for (uint32_t left = SP_PICK(g, 1, 2, 3, 4); left--;) {
        uint32_t way = sp_gen_below(g, 10), size = sp_gen_access_size(g);
        sp_span part = sp_gen_span_inside(g, record, size);
        if (sp_gen_chance(g, 40))
            maybe_enclose(g);
        if (way < 4)
            sp_gen_write(g, sp_gen_on_path(g, part));
        else if (way < 7)
            sp_gen_read(g, part);
        else if (way < 8)
            sp_gen_transfer(g, part, sp_gen_span_inside(g, record, part.size));
        else
            use_either_field(g, record, size);
        sp_gen_close_to(g, outer);
    }
    if (sp_gen_chance(g, 70))
        sp_gen_transfer(g, sp_gen_span_apart(g, record, record.size, SP_TO_WRITE), record);
}
