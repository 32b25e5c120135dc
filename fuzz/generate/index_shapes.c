// Addresses that are computed: pairs whose distance an alias analysis must work out, and entries of
// constant tables.
#include "fuzz/generate/sweep.h"

// The index is at most 7, and stays below 128.
static sp_value *moved_index(sp_gen *g, sp_value *index) {
    sp_op op = SP_PICK(g, SP_OP_ADD, SP_OP_ADD, SP_OP_OR, SP_OP_XOR, SP_OP_MUL, SP_OP_SHL);
    sp_value *moved = sp_gen_with_number(g, op, index, SP_PICK(g, 1, 1, 2, 3));
    moved->flags = sp_ops[op].flags & SP_PICK(g, 0, SP_NSW, SP_NUW, SP_NSW | SP_NUW);
    return moved;
}

// Any number, in arithmetic that may wrap before or after it is widened.
static sp_value *wrapped_index(sp_gen *g, sp_value *index) {
    for (uint32_t left = SP_PICK(g, 0, 1, 1, 2); left--;) {
        uint32_t bits = index->type->bits;
        sp_op op = SP_PICK(g, SP_OP_ADD, SP_OP_ADD, SP_OP_SUB, SP_OP_MUL, SP_OP_SHL, SP_OP_OR);
        sp_u128 number = op == SP_OP_SHL        ? sp_gen_below(g, bits)
                         : sp_gen_chance(g, 60) ? SP_PICK(g, 1, 2, 3)
                                                : sp_gen_edge_bits(g->choices, bits);
        index = sp_gen_with_number(g, op, index, number);
        index->flags = sp_ops[op].flags & SP_PICK(g, 0, 0, SP_NSW, SP_NUW);
        if (sp_gen_chance(g, 30))
            index = sp_gen_resize(g, index, sp_gen_int(g, SP_PICK(g, 8, 16, 32)));
    }
    return index;
}

// a[i] is written, then a[i + 1] or the like, and then a[i] is read or written again.
void sp_shape_related_indexes(sp_gen *g) {
    enum { ELEMENTS = 64 };
    uint32_t size = SP_PICK(g, 1, 2, 4, 4, 8);
    sp_array array = sp_gen_array(g, ELEMENTS, sp_gen_chance(g, 25) ? SP_PICK(g, 1, 3, 4) : size);
    bool wild = (array.region->traits & SP_REGION_FOREIGN) && sp_gen_chance(g, 50);
    sp_value *index = sp_gen_input(g, sp_gen_int(g, SP_PICK(g, 8, 32, 64)));
    if (!wild)
        index = sp_gen_with_number(g, SP_OP_AND, index, 7);
    sp_span spans[2];
    for (int i = 0; i < 2; i++) {
        sp_value *own = wild                        ? wrapped_index(g, index)
                        : i || sp_gen_chance(g, 30) ? moved_index(g, index)
                                                    : index;
        own = sp_gen_resize(g, own, g->offset);
        spans[i] =
            sp_gen_element(g, array, sp_gen_scaled(g, array.region->base, own, array.stride), size);
    }
    if (sp_gen_chance(g, 25))
        spans[1] = sp_gen_span_near(g, spans[1], size);
    const sp_type *type = sp_gen_int(g, 8 * size);
    sp_gen_store(g, spans[0], sp_gen_value(g, type));
    bool reloads = sp_gen_chance(g, 60);
    (reloads ? sp_gen_write : sp_gen_read)(g, spans[1]);
    if (reloads)
        sp_gen_observe(g, sp_gen_load(g, spans[0], type), true);
    else
        sp_gen_write(g, spans[0]);
    sp_gen_publish(g, array);
}

// table[i], which is mostly only compared with a number.
void sp_shape_table_lookup(sp_gen *g) {
    uint32_t size = SP_PICK(g, 1, 1, 2, 4),
             stride = sp_gen_chance(g, 25) ? SP_PICK(g, 1, 3, 4) : size;
    sp_span table = sp_whole(sp_gen_constant_region(g, SP_MAX_SPAN));
    const uint8_t *data = table.region->base->global->contents->data;
    if (SP_MAY(g, LOCALS, 25)) {
        sp_span own = sp_whole(sp_gen_local(g, SP_MAX_SPAN));
        sp_gen_copy(g, own, table, NULL);
        sp_gen_obstacle(g, own);
        table = own;
    }
    sp_value *index = sp_gen_chance(g, 40) ? sp_gen_input(g, g->offset) : sp_gen_bounded(g, 6);
    sp_value *address = sp_gen_scaled(g, table.region->base, index, stride);
    sp_pool_mark mark = sp_gen_mark(g);
    sp_span entry = sp_gen_element(g, (sp_array){table.region, SP_MAX_SPAN, stride}, address, size);
    sp_value *value = sp_gen_load(g, entry, sp_gen_int(g, 8 * size));
    sp_gen_release(g, mark.regions);
    if (sp_gen_chance(g, 70)) {
        sp_u128 like_entry = ~(sp_u128)0 / 0xFF * data[sp_gen_below(g, 8)];
        sp_value *number = sp_gen_number(g, value->type, like_entry);
        value = sp_gen_compare(g, (sp_predicate)sp_gen_below(g, SP_SGE + 1), value, number);
    }
    sp_gen_observe(g, value, true);
}
