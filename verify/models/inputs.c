// Reads the solver's model as an input for the interpreter. A wrong input only fails to replay.
#include "verify/models/encoding.h"

enum { BYTE = 8, MOST_BYTES = 2048 };

typedef struct reader {
    encoding *e;
    sp_solver *solver;
    sp_input input;
    uint32_t listed[FIRST_MADE];  // by number: the place among the input's objects, plus one
    uint64_t origins[FIRST_MADE]; // and the address of its offset 0
} reader;

static uint64_t value_of(reader *r, sp_term term) {
    return (uint64_t)sp_model_value(r->solver, term);
}

// The caller's objects start where the input first points into them, and grow as src needs.
static sp_input_lane lane_in(reader *r, uint64_t number, uint64_t address) {
    if (!number || number >= r->e->outer_count)
        return (sp_input_lane){.bits = address};
    if (!r->listed[number]) {
        const sp_global *global = r->e->objects[number].global;
        uint64_t base = number << r->e->slot_bits;
        bool is_inside = (address - base) >> (r->e->slot_bits - 2) == 0;
        sp_input_object added = {global ? global->name : NULL,
                                 global || !is_inside ? base : address, .fitted = true};
        SP_PUSH(r->e->arena, r->input.objects, added);
        r->listed[number] = r->input.objects.count;
        r->origins[number] = added.address;
    }
    uint32_t index = r->listed[number] - 1;
    sp_i128 offset = sp_sign_extend(address - r->origins[number], r->e->width);
    return (sp_input_lane){(uint64_t)offset, SP_LANE_OBJECT, .index = index};
}

static sp_input_lane lane_at(reader *r, uint64_t address) {
    return lane_in(r, address >> r->e->slot_bits, address);
}

static void read_lanes(reader *r, const sp_type *type, sp_sym_value value, sp_input_lanes *lanes) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_input_lane lane = {.bits = sp_model_value(r->solver, value[i].bits)};
        if (value[i].provenance)
            lane = lane_in(r, value_of(r, value[i].provenance), (uint64_t)lane.bits);
        SP_PUSH(r->e->arena, *lanes, lane);
    }
}

// Bytes that the input holds already keep their value.
static void add_piece(reader *r, pointer place, sp_input_lane value, uint8_t size) {
    sp_input_lane at = lane_at(r, value_of(r, place.bits));
    if (at.kind != SP_LANE_OBJECT || !r->input.objects.at)
        return;
    const sp_global *global = r->e->objects[value_of(r, place.bits) >> r->e->slot_bits].global;
    sp_pieces *pieces = &r->input.objects.at[at.index].bytes;
    int64_t offset = (int64_t)at.bits;
    for (uint32_t i = 0; i < pieces->count; i++)
        if (pieces->at[i].offset < offset + size &&
            offset < pieces->at[i].offset + pieces->at[i].size)
            return;
    if (!global || (sp_global_starts_free(global) && (uint64_t)offset < global->size))
        SP_PUSH(r->e->arena, *pieces, (sp_piece){value, offset, size, 0});
}

static void read_memory(reader *r) {
    encoding *e = r->e;
    for (uint32_t i = 0; i < e->pointer_cells.count && i < MOST_BYTES; i++) {
        pointer cell = e->pointer_cells.at[i];
        sp_input_lane held = lane_at(r, value_of(r, sp_m_initial_address(e, cell)));
        if (held.kind == SP_LANE_OBJECT)
            add_piece(r, cell, held, (uint8_t)(e->width / BYTE));
    }
    for (uint32_t i = 0; i < e->initial_bytes.count && i < MOST_BYTES; i++) {
        pointer at = e->initial_bytes.at[i];
        add_piece(r, at, (sp_input_lane){.bits = value_of(r, sp_m_initial_data(e, at.bits))}, 1);
    }
}

static sp_write read_write(reader *r, const change *made) {
    encoding *e = r->e;
    sp_write write = {.to = {.kind = SP_LANE_OPERAND, .index = made->operand}};
    if (!made->operand)
        write.to = lane_at(r, value_of(r, made->to.bits));
    while (write.size < made->length->value &&
           value_of(r, sp_m_inside(e, made->to, sp_m_word(e, write.size + 1)))) {
        sp_term data = sp_m_callees_data(e, made, sp_m_word(e, write.size));
        SP_PUSH(e->arena, write.bytes,
                (sp_piece){{.bits = value_of(r, data)}, (int64_t)write.size++, 1, 0});
    }
    return write;
}

static void read_calls(reader *r, const sp_func *src) {
    encoding *e = r->e;
    uint32_t *turns = SP_NEW_ARRAY(e->arena, uint32_t, src->value_limit);
    for (uint32_t i = 0; i < e->calls.count; i++) {
        const call *made = &e->calls.at[i];
        if (!value_of(r, made->reach))
            continue;
        sp_script script = {.site = sp_site_of(made->op, turns[made->op->id]++)};
        uint32_t flags = sp_call_effects(made->op)->flags;
        if (value_of(r, made->unwinds))
            script.ending = SP_UNWINDS;
        else if (flags & SP_FN_NORETURN)
            script.ending = flags & SP_FN_WILLRETURN ? SP_UNWINDS : SP_NEVER_RETURNS;
        read_lanes(r, made->op->type, made->result, &script.result);
        for (const change *write = made->writes; write != made->older; write = write->older)
            if (value_of(r, write->guard))
                SP_PUSH(e->arena, script.writes, read_write(r, write));
        SP_PUSH(e->arena, r->input.scripts, script);
    }
}

sp_input sp_m_input_of_model(encoding *e, sp_solver *solver, const sp_func *src) {
    reader r = {.e = e, .solver = solver};
    for (uint32_t i = 0; i < src->params.count; i++)
        read_lanes(&r, src->params.at[i]->type, e->input[i], &r.input.args);
    for (uint32_t i = 0; i < e->outer_count; i++)
        if (e->objects[i].global && sp_module_global(src->module, e->objects[i].global->name))
            lane_at(&r, (uint64_t)i << e->slot_bits);
    read_memory(&r);
    read_calls(&r, src);
    return r.input;
}
