// Values to bytes and back, in the module's byte order.
#include "verify/symbolic/symbolic.h"

enum { BYTE = 8 };

sp_sym_lane *sp_sym_new_value(sp_symbolic *s, const sp_type *type) {
    return SP_NEW_ARRAY(&s->t->arena, sp_sym_lane, type->lane_count);
}

sp_sym_lane sp_sym_defined(sp_symbolic *s, sp_term bits, sp_term provenance) {
    return (sp_sym_lane){bits, sp_t_const(s->t, bits->width, 0), sp_t_bool(s->t, false),
                         .provenance = provenance};
}

sp_sym_byte sp_sym_data_byte(sp_symbolic *s, sp_term data) {
    sp_term none = sp_t_const(s->t, BYTE, 0);
    return (sp_sym_byte){data, none, none, sp_t_const(s->t, SP_PROVENANCE_BITS, 0),
                         sp_t_const(s->t, SP_PART_BITS, 0)};
}

sp_sym_byte sp_sym_undef_byte(sp_symbolic *s) {
    sp_sym_byte byte = sp_sym_data_byte(s, sp_t_const(s->t, BYTE, 0));
    byte.undef = sp_t_ones(s->t, BYTE);
    return byte;
}

sp_sym_byte sp_sym_poison_byte(sp_symbolic *s) {
    sp_sym_byte byte = sp_sym_undef_byte(s);
    if (sp_properties_of(s->module)->has_poison)
        byte = (sp_sym_byte){byte.data, byte.poison, byte.undef, byte.provenance, byte.part};
    return byte;
}

sp_sym_byte sp_sym_choose_byte(sp_symbolic *s, sp_term condition, sp_sym_byte then,
                               sp_sym_byte otherwise) {
    sp_terms *t = s->t;
    return (sp_sym_byte){sp_t_ite(t, condition, then.data, otherwise.data),
                         sp_t_ite(t, condition, then.undef, otherwise.undef),
                         sp_t_ite(t, condition, then.poison, otherwise.poison),
                         sp_t_ite(t, condition, then.provenance, otherwise.provenance),
                         sp_t_ite(t, condition, then.part, otherwise.part)};
}

static uint32_t unit_bytes(const sp_lane *lane) {
    return (lane->unit_bits + BYTE - 1) / BYTE;
}

// Converts between a byte's place in memory and its rank, lowest first. It is its own inverse.
static uint32_t reorder(const sp_symbolic *s, const sp_lane *lane, uint32_t index) {
    return s->module->big_endian ? unit_bytes(lane) - 1 - index : index;
}

static sp_term splice(sp_terms *t, sp_term byte, uint32_t at, sp_term piece) {
    uint32_t end = at + piece->width;
    if (at)
        piece = sp_t_concat(t, piece, sp_t_extract(t, byte, 0, at));
    return end < BYTE ? sp_t_concat(t, sp_t_extract(t, byte, end, BYTE - end), piece) : piece;
}

static void store_lane(sp_symbolic *s, const sp_lane *shape, sp_sym_lane lane, uint32_t rank,
                       sp_sym_byte *byte) {
    sp_terms *t = s->t;
    uint32_t shift = sp_lane_shift(shape, s->module->big_endian), lowest = rank * BYTE;
    uint32_t from = shift > lowest ? shift : lowest, to = shift + shape->type->bits;
    if (to > lowest + BYTE)
        to = lowest + BYTE;
    if (from >= to)
        return;
    byte->data =
        splice(t, byte->data, from - lowest, sp_t_extract(t, lane.bits, from - shift, to - from));
    byte->undef =
        splice(t, byte->undef, from - lowest, sp_t_extract(t, lane.undef, from - shift, to - from));
    if (shape->unit_bits == shape->type->bits)
        byte->poison = sp_t_mask(t, lane.poison, BYTE);
    else
        byte->poison = splice(t, byte->poison, from - lowest, sp_t_mask(t, lane.poison, to - from));
    if (lane.provenance && !sp_t_is_false(lane.provenance)) {
        byte->provenance = lane.provenance;
        byte->part = sp_t_const(t, SP_PART_BITS, (from - shift) / BYTE);
    }
}

sp_sym_byte sp_sym_byte_of(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                           uint64_t offset) {
    sp_sym_byte byte = sp_sym_undef_byte(s);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_lane *shape = &type->lanes[i];
        if (offset - shape->offset < unit_bytes(shape))
            store_lane(s, shape, value[i], reorder(s, shape, (uint32_t)(offset - shape->offset)),
                       &byte);
    }
    return byte;
}

static sp_term above(sp_terms *t, sp_term piece, sp_term lower) {
    return lower ? sp_t_concat(t, piece, lower) : piece;
}

static sp_sym_lane load_lane(sp_symbolic *s, const sp_lane *shape, const sp_sym_byte *unit) {
    sp_terms *t = s->t;
    uint32_t shift = sp_lane_shift(shape, s->module->big_endian), end = shift + shape->type->bits;
    sp_sym_lane lane = {.poison = sp_t_bool(t, false)};
    sp_term whole_pointer = sp_t_bool(t, shape->type->kind == SP_TYPE_PTR);
    sp_term provenance = unit[reorder(s, shape, shift / BYTE)].provenance;
    for (uint32_t bit = shift, width; bit < end; bit += width) {
        const sp_sym_byte *byte = &unit[reorder(s, shape, bit / BYTE)];
        uint32_t at = bit % BYTE;
        width = end - bit < BYTE - at ? end - bit : BYTE - at;
        lane.bits = above(t, sp_t_extract(t, byte->data, at, width), lane.bits);
        lane.undef = above(t, sp_t_extract(t, byte->undef, at, width), lane.undef);
        bool scalar = shape->unit_bits == shape->type->bits;
        sp_term poison = scalar ? byte->poison : sp_t_extract(t, byte->poison, at, width);
        lane.poison = sp_t_or(t, lane.poison, sp_t_nonzero(t, poison));
        if (!sp_t_is_false(whole_pointer))
            whole_pointer =
                SP_T_ALL(t, whole_pointer, sp_t_eq(t, byte->provenance, provenance),
                         sp_t_eq(t, byte->part, sp_t_const(t, SP_PART_BITS, (bit - shift) / BYTE)));
    }
    if (shape->type->kind == SP_TYPE_PTR)
        lane.provenance =
            sp_t_ite(t, whole_pointer, provenance, sp_t_const(t, SP_PROVENANCE_BITS, 0));
    return lane;
}

sp_sym_value sp_sym_from_bytes(sp_symbolic *s, const sp_type *type, const sp_sym_byte *bytes) {
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    for (uint32_t i = 0; i < type->lane_count; i++)
        lanes[i] = load_lane(s, &type->lanes[i], bytes + type->lanes[i].offset);
    return lanes;
}
