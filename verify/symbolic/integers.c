// The lanewise ops on well-defined operands, and the flags that make their results poison.
#include "core/ir/spaces.h"
#include "verify/symbolic/symbolic.h"

static sp_term sign_of(sp_terms *t, sp_term a) {
    return sp_t_nonzero(t, sp_t_extract(t, a, a->width - 1, 1));
}

static sp_term overflows(sp_terms *t, sp_overflow which, sp_term a, sp_term b) {
    bool is_signed = which == SP_SADD || which == SP_SSUB || which == SP_SMUL;
    sp_term_kind kind = which <= SP_SADD ? SP_T_ADD : which <= SP_SSUB ? SP_T_SUB : SP_T_MUL;
    sp_term result = sp_t_arith(t, kind, a, b);
    if (kind != SP_T_MUL && !is_signed)
        return kind == SP_T_ADD ? sp_t_ult(t, result, a) : sp_t_ult(t, a, b);
    if (kind != SP_T_MUL) {
        sp_term signs_differ = sp_t_xor(t, sign_of(t, a), sign_of(t, b));
        return sp_t_and(t, kind == SP_T_ADD ? sp_t_not(t, signs_differ) : signs_differ,
                        sp_t_xor(t, sign_of(t, result), sign_of(t, a)));
    }
    // To scale an index is by far the most common, and needs no wide product.
    sp_u128 most = sp_low_bits(a->width) >> is_signed;
    if (sp_t_is_const(b) && b->value > 1 && b->value <= most && a->width <= 64) {
        sp_u128 below = is_signed ? (most + 1) / b->value : 0;
        return sp_t_ult(t, sp_t_const(t, a->width, most / b->value + below),
                        sp_t_add(t, a, sp_t_const(t, a->width, below)));
    }
    sp_term (*widen)(sp_terms *, sp_term, uint32_t) = is_signed ? sp_t_sext : sp_t_zext;
    uint32_t wide = 2 * a->width;
    return sp_t_ne(t, sp_t_arith(t, kind, widen(t, a, wide), widen(t, b, wide)),
                   widen(t, result, wide));
}

sp_term sp_sym_compare(sp_terms *t, sp_predicate predicate, sp_term a, sp_term b) {
    static sp_term (*const tests[])(sp_terms *, sp_term, sp_term) = {
        [SP_EQ] = sp_t_eq,   [SP_NE] = sp_t_ne,   [SP_ULT] = sp_t_ult, [SP_ULE] = sp_t_ule,
        [SP_UGT] = sp_t_ult, [SP_UGE] = sp_t_ule, [SP_SLT] = sp_t_slt, [SP_SLE] = sp_t_sle,
        [SP_SGT] = sp_t_slt, [SP_SGE] = sp_t_sle};
    bool swapped = predicate == SP_UGT || predicate == SP_UGE || predicate >= SP_SGT;
    return swapped ? tests[predicate](t, b, a) : tests[predicate](t, a, b);
}

static sp_term reverse(sp_terms *t, sp_term a, uint32_t piece) {
    sp_term result = sp_t_extract(t, a, a->width - piece, piece);
    for (uint32_t at = a->width - piece; at; at -= piece)
        result = sp_t_concat(t, sp_t_extract(t, a, at - piece, piece), result);
    return result;
}

static sp_term count_bits(sp_terms *t, sp_op op, sp_term a) {
    uint32_t width = a->width;
    sp_term count = sp_t_const(t, width, op == SP_OP_CTPOP ? 0 : width);
    for (uint32_t i = width; i--;) {
        sp_term bit = sp_t_extract(t, a, op == SP_OP_CTLZ ? width - 1 - i : i, 1);
        count = op == SP_OP_CTPOP
                    ? sp_t_add(t, count, sp_t_zext(t, bit, width))
                    : sp_t_ite(t, sp_t_nonzero(t, bit), sp_t_const(t, width, i), count);
    }
    return count;
}

static sp_term funnel(sp_terms *t, bool left, const sp_sym_lane *args) {
    uint32_t width = args[0].bits->width;
    sp_term amount = sp_t_arith(t, SP_T_UREM, args[2].bits, sp_t_const(t, width, width));
    sp_term shifted =
        sp_t_arith(t, left ? SP_T_SHL : SP_T_LSHR, sp_t_concat(t, args[0].bits, args[1].bits),
                   sp_t_zext(t, amount, 2 * width));
    return sp_t_extract(t, shifted, left ? width : 0, width);
}

static sp_term bits_of(sp_terms *t, const sp_value *op, const sp_sym_lane *args) {
    static const sp_term_kind arithmetic[SP_OP_COUNT] = {
        [SP_OP_ADD] = SP_T_ADD,   [SP_OP_SUB] = SP_T_SUB,   [SP_OP_MUL] = SP_T_MUL,
        [SP_OP_UDIV] = SP_T_UDIV, [SP_OP_SDIV] = SP_T_SDIV, [SP_OP_UREM] = SP_T_UREM,
        [SP_OP_SREM] = SP_T_SREM, [SP_OP_SHL] = SP_T_SHL,   [SP_OP_LSHR] = SP_T_LSHR,
        [SP_OP_ASHR] = SP_T_ASHR, [SP_OP_PTRADD] = SP_T_ADD};
    sp_term a = args[0].bits, b = op->arg_count > 1 ? args[1].bits : a;
    uint32_t width = op->type->lanes[0].type->bits;
    switch (op->op) {
    case SP_OP_AND:
        return sp_t_and(t, a, b);
    case SP_OP_OR:
        // It is a sum wherever it is not poison, and is often a part of an address.
        return op->flags & SP_DISJOINT && sp_t_is_const(b) ? sp_t_add(t, a, b) : sp_t_or(t, a, b);
    case SP_OP_XOR:
        return sp_t_xor(t, a, b);
    case SP_OP_UMIN:
        return sp_t_ite(t, sp_t_ult(t, a, b), a, b);
    case SP_OP_UMAX:
        return sp_t_ite(t, sp_t_ult(t, a, b), b, a);
    case SP_OP_SMIN:
        return sp_t_ite(t, sp_t_slt(t, a, b), a, b);
    case SP_OP_SMAX:
        return sp_t_ite(t, sp_t_slt(t, a, b), b, a);
    case SP_OP_FSHL:
    case SP_OP_FSHR:
        return funnel(t, op->op == SP_OP_FSHL, args);
    case SP_OP_ABS:
        return sp_t_ite(t, sign_of(t, a), sp_t_sub(t, sp_t_const(t, width, 0), a), a);
    case SP_OP_CTPOP:
    case SP_OP_CTLZ:
    case SP_OP_CTTZ:
        return count_bits(t, op->op, a);
    case SP_OP_BSWAP:
    case SP_OP_BITREVERSE:
        return reverse(t, a, op->op == SP_OP_BSWAP ? 8 : 1);
    case SP_OP_CMP:
        return sp_t_mask(t, sp_sym_compare(t, (sp_predicate)op->aux, a, b), 1);
    case SP_OP_OVERFLOWS:
        return sp_t_mask(t, overflows(t, (sp_overflow)op->aux, a, b), 1);
    case SP_OP_SEXT:
        return sp_t_sext(t, a, width);
    case SP_OP_ZEXT:
    case SP_OP_TRUNC:
    case SP_OP_PTRTOINT:
    case SP_OP_INTTOPTR:
        return sp_t_zext(t, a, width);
    default:
        return sp_t_arith(t, arithmetic[op->op], a, b);
    }
}

static sp_term wraps(sp_terms *t, sp_op op, bool is_signed, sp_term a, sp_term b, sp_term result) {
    switch (op) {
    case SP_OP_ADD:
    case SP_OP_PTRADD:
        return overflows(t, is_signed ? SP_SADD : SP_UADD, a, b);
    case SP_OP_SUB:
        return overflows(t, is_signed ? SP_SSUB : SP_USUB, a, b);
    case SP_OP_MUL:
        return overflows(t, is_signed ? SP_SMUL : SP_UMUL, a, b);
    case SP_OP_SHL:
        if (sp_t_is_const(b) && b->value && b->value + 1 < a->width && a->width <= 64)
            return wraps(t, SP_OP_MUL, is_signed, a,
                         sp_t_const(t, a->width, (sp_u128)1 << b->value), result);
        return sp_t_ne(t, sp_t_arith(t, is_signed ? SP_T_ASHR : SP_T_LSHR, result, b), a);
    case SP_OP_ABS:
        return sign_of(t, result);
    default:
        return sp_t_ne(t, (is_signed ? sp_t_sext : sp_t_zext)(t, result, a->width), a);
    }
}

static sp_term inexact(sp_terms *t, sp_op op, sp_term a, sp_term b, sp_term result) {
    if (op == SP_OP_LSHR || op == SP_OP_ASHR)
        return sp_t_ne(t, sp_t_arith(t, SP_T_SHL, result, b), a);
    return sp_t_nonzero(t, sp_t_arith(t, op == SP_OP_UDIV ? SP_T_UREM : SP_T_SREM, a, b));
}

bool sp_sym_has_objects(const sp_symbolic *s, const sp_type *pointer) {
    return pointer->bits == s->module->pointer_bits && !sp_null_is_valid_in(pointer->space);
}

static bool is_held_to_object(const sp_symbolic *s, const sp_value *op) {
    return op->flags & SP_INBOUNDS && sp_sym_has_objects(s, op->type->lanes[0].type);
}

static sp_term leaves_object(sp_symbolic *s, const sp_value *op, sp_sym_lane pointer,
                             sp_term result) {
    sp_terms *t = s->t;
    if (!is_held_to_object(s, op))
        return SP_T_CALL(t, "leaves object", SP_BOOL, pointer.provenance, pointer.bits, result);
    return s->leaves_object(s->context, pointer, result);
}

static sp_term breaks_flag(sp_symbolic *s, const sp_value *op, uint32_t flag,
                           const sp_sym_lane *args, sp_term result) {
    sp_terms *t = s->t;
    sp_term a = args[0].bits, b = op->arg_count > 1 ? args[1].bits : a;
    switch (flag) {
    case SP_NUW:
        // Within an object, which does not wrap, only a step back can.
        if (is_held_to_object(s, op))
            return sign_of(t, b);
        return wraps(t, op->op, false, a, b, result);
    case SP_NSW:
        return wraps(t, op->op, true, a, b, result);
    case SP_EXACT:
        return inexact(t, op->op, a, b, result);
    case SP_DISJOINT:
        return sp_t_nonzero(t, sp_t_and(t, a, b));
    case SP_NNEG:
        return sign_of(t, a);
    case SP_SAMESIGN:
        return sp_t_xor(t, sign_of(t, a), sign_of(t, b));
    case SP_NONZERO:
        return sp_t_is_zero(t, a);
    case SP_INBOUNDS:
        return sp_t_and(t, sp_t_nonzero(t, b), leaves_object(s, op, args[0], result));
    case SP_NUSW:
        if (is_held_to_object(s, op))
            return sp_t_bool(t, false);
        return sp_t_xor(t, sign_of(t, b), sp_t_ult(t, result, a));
    default:
        return sp_t_bool(t, false);
    }
}

sp_sym_lane sp_sym_compute(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args) {
    sp_terms *t = s->t;
    sp_sym_lane lane = sp_sym_defined(s, bits_of(t, op, args), NULL);
    if (op->op == SP_OP_PTRADD)
        lane.provenance = args[0].provenance;
    else if (op->op == SP_OP_INTTOPTR)
        lane.provenance = sp_t_const(t, SP_PROVENANCE_BITS, 0);
    bool shifts = op->op == SP_OP_SHL || op->op == SP_OP_LSHR || op->op == SP_OP_ASHR;
    if (shifts && sp_properties_of(s->module)->has_poison)
        lane.poison = sp_t_ule(t, sp_t_const(t, lane.bits->width, lane.bits->width), args[1].bits);
    for (uint32_t flags = op->flags; flags; flags &= flags - 1)
        lane.poison = sp_t_or(t, lane.poison, breaks_flag(s, op, flags & -flags, args, lane.bits));
    return lane;
}
