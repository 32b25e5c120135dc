// LLVM copies memory as integers, and cuts and joins them, as if each byte kept its own poison and
// provenance. Where that is granted, a lane of after remembers its bytes for as long as ops only
// move them. Any other op sees the lane as the LangRef has it.
#include "verify/symbolic/symbolic.h"

enum { BYTE = 8, WIDEST = 512 };

static bool fits(const sp_symbolic *s, uint32_t width) {
    return s->keeps_bytes && width % BYTE == 0 && width <= WIDEST;
}

static sp_sym_byte *new_bytes(sp_symbolic *s, sp_sym_lane lane) {
    return SP_NEW_ARRAY(&s->t->arena, sp_sym_byte, lane.bits->width / BYTE);
}

const sp_sym_byte *sp_sym_raw_bytes(sp_sym_lane lane) {
    return lane.raw && lane.raw->bits == lane.bits && lane.raw->poison == lane.poison
               ? lane.raw->bytes
               : NULL;
}

static sp_sym_byte byte_at(sp_symbolic *s, sp_sym_lane lane, uint32_t rank) {
    if (sp_sym_raw_bytes(lane))
        return sp_sym_raw_bytes(lane)[rank];
    sp_sym_byte byte = sp_sym_data_byte(s, sp_t_extract(s->t, lane.bits, rank * BYTE, BYTE));
    byte.undef = sp_t_extract(s->t, lane.undef, rank * BYTE, BYTE);
    byte.poison = sp_t_mask(s->t, lane.poison, BYTE);
    if (lane.provenance) {
        byte.provenance = lane.provenance;
        byte.part = sp_t_const(s->t, SP_PART_BITS, rank);
    }
    return byte;
}

sp_sym_lane sp_sym_with_bytes(sp_symbolic *s, sp_sym_lane lane, const sp_sym_byte *bytes) {
    if (!fits(s, lane.bits->width))
        return lane;
    lane.poison = sp_t_bool(s->t, false);
    for (uint32_t i = 0; i < lane.bits->width / BYTE; i++)
        lane.poison = sp_t_or(s->t, lane.poison, sp_t_nonzero(s->t, bytes[i].poison));
    struct sp_sym_raw raw = {lane.bits, lane.poison, bytes};
    lane.raw = sp_memdup(&s->t->arena, &raw, sizeof raw);
    return lane;
}

sp_sym_lane sp_sym_choose_bytes(sp_symbolic *s, sp_sym_lane chosen, sp_term condition,
                                sp_sym_lane then, sp_sym_lane otherwise) {
    if (!sp_sym_raw_bytes(then) && !sp_sym_raw_bytes(otherwise))
        return chosen;
    sp_sym_byte *bytes = new_bytes(s, chosen);
    for (uint32_t i = 0; i < chosen.bits->width / BYTE; i++)
        bytes[i] = sp_sym_choose_byte(s, condition, byte_at(s, then, i), byte_at(s, otherwise, i));
    return sp_sym_with_bytes(s, chosen, bytes);
}

// Poison that the function computes is no input's, so its spreading is not granted.
static bool is_movable(const sp_symbolic *s, sp_sym_lane lane) {
    return fits(s, lane.bits->width) &&
           (sp_sym_raw_bytes(lane) || sp_t_is_const(lane.poison) || lane.poison->kind == SP_T_VAR);
}

static bool is_byte(sp_sym_byte byte, sp_u128 value) {
    return sp_t_is_const(byte.data) && byte.data->value == value && sp_t_is_false(byte.undef) &&
           sp_t_is_false(byte.poison);
}

static sp_sym_byte masked(sp_symbolic *s, sp_op op, const sp_sym_lane *args, sp_sym_lane result,
                          uint32_t rank) {
    sp_sym_byte of[] = {byte_at(s, args[0], rank), byte_at(s, args[1], rank)};
    for (int i = 0; i < 2; i++) {
        if (is_byte(of[i], op == SP_OP_AND ? UINT8_MAX : 0))
            return of[!i];
        if (op == SP_OP_AND && is_byte(of[i], 0) && !sp_t_is_false(args[i].bits))
            return of[i];
    }
    sp_sym_byte byte = byte_at(s, result, rank);
    byte.poison =
        sp_t_mask(s->t, sp_t_nonzero(s->t, sp_t_or(s->t, of[0].poison, of[1].poison)), BYTE);
    return byte;
}

static sp_term provenance_of(sp_terms *t, const sp_sym_byte *bytes, uint32_t count) {
    sp_term whole = sp_t_bool(t, true);
    for (uint32_t i = 0; i < count; i++)
        whole = SP_T_ALL(t, whole, sp_t_eq(t, bytes[i].provenance, bytes[0].provenance),
                         sp_t_eq(t, bytes[i].part, sp_t_const(t, SP_PART_BITS, i)));
    return sp_t_ite(t, whole, bytes[0].provenance, sp_t_const(t, SP_PROVENANCE_BITS, 0));
}

sp_sym_lane sp_sym_move_bytes(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args,
                              sp_sym_lane result, sp_term own_poison) {
    bool masks = op->op == SP_OP_AND || op->op == SP_OP_OR;
    bool shifts = (op->op == SP_OP_SHL || op->op == SP_OP_LSHR) && sp_t_is_const(args[1].bits) &&
                  sp_t_is_false(sp_sym_ill_defined(s, args[1])) &&
                  args[1].bits->value % BYTE == 0 && args[1].bits->value < result.bits->width;
    bool casts = op->op == SP_OP_TRUNC || op->op == SP_OP_ZEXT || op->op == SP_OP_PTRTOINT ||
                 op->op == SP_OP_INTTOPTR;
    if (!(masks || shifts || casts) || !fits(s, result.bits->width) || !is_movable(s, args[0]) ||
        (masks && !is_movable(s, args[1])))
        return result;
    uint32_t count = result.bits->width / BYTE;
    uint32_t by = shifts ? (uint32_t)args[1].bits->value / BYTE : 0;
    sp_sym_byte *bytes = new_bytes(s, result);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t from = op->op == SP_OP_SHL ? i - by : i + by;
        bytes[i] = masks ? masked(s, op->op, args, result, i)
                   : from < args[0].bits->width / BYTE
                       ? byte_at(s, args[0], from)
                       : sp_sym_data_byte(s, sp_t_const(s->t, BYTE, 0));
        bytes[i].poison = sp_t_or(s->t, bytes[i].poison, sp_t_mask(s->t, own_poison, BYTE));
    }
    if (op->op == SP_OP_INTTOPTR && op->block->func == s->keeps_bytes)
        result.provenance = provenance_of(s->t, bytes, count);
    return sp_sym_with_bytes(s, result, bytes);
}

sp_sym_lane sp_sym_cast_bytes(sp_symbolic *s, sp_sym_lane result, uint32_t start,
                              const sp_type *from, sp_sym_value source) {
    uint32_t size = from->lanes[0].type->bits;
    if (!fits(s, result.bits->width) || !fits(s, size))
        return result;
    sp_sym_byte *bytes = new_bytes(s, result);
    for (uint32_t i = 0, bit = start; i < result.bits->width / BYTE; i++, bit += BYTE) {
        sp_sym_lane piece =
            source[s->module->big_endian ? from->lane_count - 1 - bit / size : bit / size];
        if (!is_movable(s, piece))
            return result;
        bytes[i] = byte_at(s, piece, bit % size / BYTE);
    }
    return sp_sym_with_bytes(s, result, bytes);
}
