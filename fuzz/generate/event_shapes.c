// Ops that see memory, or seem to: calls, synchronisation, and markers.
#include "fuzz/generate/builder.h"

void sp_shape_call(sp_gen *g) {
    sp_span span = {0};
    if (sp_gen_chance(g, 60))
        span = sp_gen_span(g, SP_PICK(g, 4, 8, 8, 16), SP_TO_READ);
    bool by_value = span.region && SP_MAY(g, ATTRIBUTES, 10);
    sp_gen_call(g, by_value ? SP_CALL_BYVAL : SP_CALL_ANY, span);
}

static sp_value *exchange_if_equal(sp_gen *g, sp_value *address, sp_value *value) {
    const sp_type *type = value->type;
    sp_field fields[] = {{type, 0}, {sp_gen_int(g, 1), type->size}};
    const sp_type *pair = sp_type_struct(&g->module->arena, fields, 2, 2 * type->size);
    sp_value *expected = sp_gen_input(g, type);
    sp_value *exchange = SP_EMIT(g->place, SP_OP_CMPXCHG, pair, address, expected, value);
    exchange->aux = SP_MONOTONIC;
    return exchange;
}

void sp_shape_synchronise(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 1, 2), SP_TO_WRITE);
    sp_ordering ordering = SP_PICK(g, SP_ACQUIRE, SP_RELEASE, SP_ACQ_REL, SP_SEQ_CST);
    if (sp_span_align(span) < span.size || !sp_span_is_written(span) || sp_gen_chance(g, 50)) {
        sp_emit(g->place, SP_OP_FENCE, &sp_void_type, 0, NULL)->ordering = ordering;
        g->ops++;
        return;
    }
    sp_value *value = sp_gen_value(g, sp_gen_int(g, 8 * span.size));
    sp_value *address = sp_gen_address(g, span), *access, *old;
    if (sp_gen_chance(g, 30)) {
        access = exchange_if_equal(g, address, value);
        old = SP_EMIT(g->place, SP_OP_EXTRACT, value->type, access);
    } else {
        old = access = SP_EMIT(g->place, SP_OP_RMW, value->type, address, value);
        access->text = SP_ONE_OF(g->choices, const char *, "xchg", "add", "or");
    }
    access->ordering = sp_gen_chance(g, 35) ? SP_MONOTONIC : ordering;
    access->align = span.size;
    sp_gen_touch(g, span, SP_TO_WRITE);
    if (sp_gen_chance(g, 60))
        sp_gen_observe(g, old, true);
}

// An atomic update whose operand or unused result lets it become a load, a store or an exchange.
void sp_shape_idle_update(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 1, 2, 4), SP_TO_WRITE);
    if (sp_span_align(span) < span.size || !sp_span_is_written(span))
        return;
    const sp_type *type = sp_gen_int(g, 8 * span.size);
    sp_u128 top = (sp_u128)1 << (type->bits - 1);
    sp_value *operand =
        sp_gen_number(g, type, SP_ONE_OF(g->choices, sp_u128, 0, 0, ~(sp_u128)0, top, top - 1));
    sp_value *address = sp_gen_address(g, span);
    sp_value *update = SP_EMIT(g->place, SP_OP_RMW, type, address, operand);
    update->text = SP_ONE_OF(g->choices, const char *, "xchg", "add", "sub", "and", "nand", "or",
                             "xor", "max", "min", "umax", "umin");
    update->ordering = SP_PICK(g, SP_MONOTONIC, SP_ACQUIRE, SP_RELEASE, SP_ACQ_REL, SP_SEQ_CST);
    update->flags = SP_MAY(g, VOLATILE, 30) ? SP_VOLATILE : 0;
    update->align = span.size;
    sp_gen_touch(g, span, SP_TO_WRITE);
    if (sp_gen_chance(g, 50))
        sp_gen_observe(g, update, true);
}

// Checks a pointer that may well be null, and sometimes goes on through the checked one.
static void check_for_nil(sp_gen *g, const sp_region *region) {
    bool own = !sp_gen_chance(g, 50);
    sp_value *pointer = region->base;
    if (!own && !g->fixed_frame && g->func->params.count < SP_MOST_PARAMS)
        pointer = sp_add_param(g->func, NULL, g->pointer, NULL);
    sp_value *checked = SP_EMIT(g->place, SP_OP_NILCHECK, g->pointer, pointer);
    g->ops++;
    if (pointer != region->base || !sp_gen_chance(g, 40))
        return;
    sp_region same = *region;
    same.base = checked;
    same.traits &= ~(uint32_t)(SP_REGION_LOCAL | SP_REGION_MARKED | SP_REGION_HEAP);
    same.traits |= SP_REGION_DERIVED;
    g->focus.region = sp_gen_add_region(g, same);
}

void sp_shape_marker(sp_gen *g) {
    const sp_region *region = g->focus.region;
    if ((region->traits & SP_REGION_LOCAL) && sp_gen_chance(g, 65)) {
        sp_op op = sp_gen_chance(g, 40) ? SP_OP_KEEPALIVE : SP_OP_VARDEF;
        SP_EMIT(g->place, op, &sp_void_type, region->base);
    } else {
        check_for_nil(g, region);
    }
}

// A fact about loaded bytes that nearly always holds.
void sp_shape_assumption(sp_gen *g) {
    sp_span span = sp_gen_span(g, SP_PICK(g, 4, 1, 2), SP_TO_READ);
    if (!sp_span_is_written(span))
        return;
    sp_value *loaded = sp_gen_load(g, span, sp_gen_int(g, 8 * span.size));
    sp_value *rare = sp_gen_number(g, loaded->type, 0x5A5A5A5BU);
    sp_value *fact = sp_gen_compare(g, SP_NE, loaded, rare);
    SP_EMIT(g->place, SP_OP_ASSUME, &sp_void_type, fact);
}
