// LLVM copies memory as integers, and cuts and joins them, as if each byte kept its own poison and
// provenance. Where that looseness is granted, a lane remembers its bytes for as long as ops only
// move them. Any other op sees the lane as the LangRef has it.
#include "verify/semantics/semantics.h"

enum { BYTE = 8, WIDEST = 512 };

static uint32_t byte_count(const context *c, lane it) {
    bool granted = sp_grants(c->granted, SP_LOOSE_POISON_SPREADS) &&
                   sp_grants(c->granted, SP_LOOSE_POINTER_AS_INTEGER);
    return granted && it.bits->width % BYTE == 0 && it.bits->width <= WIDEST ? it.bits->width / BYTE
                                                                             : 0;
}

// Poison that an op has just computed is no input's, so its spreading is not granted.
static bool is_movable(const context *c, lane it) {
    return byte_count(c, it) &&
           (it.bytes || !it.poison->arg_count || it.poison->kind == SP_T_APPLY);
}

static sp_sym_byte byte_at(context *c, lane it, uint32_t rank) {
    if (it.bytes)
        return it.bytes[rank];
    uint32_t offset = c->symbolic.module->big_endian ? byte_count(c, it) - 1 - rank : rank;
    return sp_e_byte_of(c, sp_type_scalar(c->arena, SP_TYPE_INT, it.bits->width, 0), &it, offset);
}

static lane with_bytes(context *c, lane it, const sp_sym_byte *bytes) {
    it.bytes = bytes;
    it.poison = sp_t_bool(c->t, false);
    for (uint32_t i = 0; i < byte_count(c, it); i++)
        it.poison = sp_t_or(c->t, it.poison, sp_t_nonzero(c->t, bytes[i].poison));
    return it;
}

static sp_sym_byte *new_bytes(context *c, lane it) {
    return SP_NEW_ARRAY(c->arena, sp_sym_byte, byte_count(c, it));
}

lane sp_e_keep_bytes(context *c, lane loaded, const sp_lane *shape, const sp_sym_byte *unit) {
    uint32_t count = byte_count(c, loaded);
    sp_sym_byte *bytes = new_bytes(c, loaded);
    for (uint32_t i = 0; i < count; i++)
        bytes[i] =
            unit[shape->index * count + (c->symbolic.module->big_endian ? count - 1 - i : i)];
    return count ? with_bytes(c, loaded, bytes) : loaded;
}

lane sp_e_choose_bytes(context *c, lane chosen, sp_term condition, lane then, lane otherwise) {
    if (!then.bytes && !otherwise.bytes)
        return chosen;
    sp_sym_byte *bytes = new_bytes(c, chosen);
    for (uint32_t i = 0; i < byte_count(c, chosen); i++)
        bytes[i] = sp_sym_choose_byte(&c->symbolic, condition, byte_at(c, then, i),
                                      byte_at(c, otherwise, i));
    return with_bytes(c, chosen, bytes);
}

static bool is_byte(sp_sym_byte byte, sp_u128 data) {
    return sp_t_is_const(byte.data) && byte.data->value == data && sp_t_is_false(byte.undef) &&
           sp_t_is_false(byte.poison);
}

static sp_sym_byte masked(context *c, sp_op op, const lane *args, lane result, uint32_t rank) {
    sp_sym_byte of[] = {byte_at(c, args[0], rank), byte_at(c, args[1], rank)};
    for (int i = 0; i < 2; i++) {
        if (is_byte(of[i], op == SP_OP_AND ? UINT8_MAX : 0))
            return of[!i];
        if (op == SP_OP_AND && is_byte(of[i], 0) && !sp_t_is_false(args[i].bits))
            return of[i];
    }
    sp_sym_byte byte = byte_at(c, result, rank);
    byte.poison =
        sp_t_mask(c->t, sp_t_nonzero(c->t, sp_t_or(c->t, of[0].poison, of[1].poison)), BYTE);
    return byte;
}

lane sp_e_move_bytes(context *c, const sp_value *op, const lane *args, lane result,
                     sp_term own_poison) {
    bool masks = op->op == SP_OP_AND || op->op == SP_OP_OR;
    bool shifts = (op->op == SP_OP_SHL || op->op == SP_OP_LSHR) && sp_t_is_const(args[1].bits) &&
                  sp_t_is_false(sp_e_ill_defined(c, args[1])) && args[1].bits->value % BYTE == 0 &&
                  args[1].bits->value < result.bits->width;
    bool casts = op->op == SP_OP_TRUNC || op->op == SP_OP_ZEXT || op->op == SP_OP_PTRTOINT ||
                 op->op == SP_OP_INTTOPTR;
    if (!(masks || shifts || casts) || !byte_count(c, result) || !is_movable(c, args[0]) ||
        (masks && !is_movable(c, args[1])))
        return result;
    uint32_t by = shifts ? (uint32_t)args[1].bits->value / BYTE : 0;
    sp_sym_byte *bytes = new_bytes(c, result);
    for (uint32_t i = 0; i < byte_count(c, result); i++) {
        uint32_t from = op->op == SP_OP_SHL ? i - by : i + by;
        bytes[i] = masks                           ? masked(c, op->op, args, result, i)
                   : from < byte_count(c, args[0]) ? byte_at(c, args[0], from)
                                                   : *c->zero_byte;
        bytes[i].poison = sp_t_or(c->t, bytes[i].poison, sp_t_mask(c->t, own_poison, BYTE));
    }
    return with_bytes(c, result, bytes);
}

lane sp_e_cast_bytes(context *c, lane result, uint32_t start, const sp_type *from, value source) {
    uint32_t size = from->lanes[0].type->bits;
    sp_sym_byte *bytes = new_bytes(c, result);
    for (uint32_t i = 0, bit = start; i < byte_count(c, result); i++, bit += BYTE) {
        lane piece =
            source[c->symbolic.module->big_endian ? from->lane_count - 1 - bit / size : bit / size];
        if (!is_movable(c, piece))
            return result;
        bytes[i] = byte_at(c, piece, bit % size / BYTE);
    }
    return byte_count(c, result) ? with_bytes(c, result, bytes) : result;
}

// Whether a pointer was made of the bytes of one that has this object.
sp_term sp_e_made_of(context *c, lane pointer, lane other) {
    sp_term all = sp_t_bool(c->t, pointer.bytes);
    for (uint32_t i = 0; pointer.bytes && i < byte_count(c, pointer); i++) {
        sp_sym_byte own = pointer.bytes[i], wanted = byte_at(c, other, i);
        all = SP_T_ALL(c->t, all, sp_t_eq(c->t, own.provenance, wanted.provenance),
                       sp_t_eq(c->t, own.part, wanted.part));
    }
    return all;
}
