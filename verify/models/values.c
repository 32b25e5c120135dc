// Pure ops on values that may be poison or uninitialised. Ops that only move or mask bits carry
// uninitialised bits along, and any other spreads them over its whole result.
#include "verify/models/encoding.h"

enum { MOST_LANEWISE_OPERANDS = 3 };

sp_sym_lane *sp_m_unknown(sp_symbolic *s, const char *name, const sp_type *type, uint32_t count,
                          const sp_term *args) {
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    sp_term *numbered = SP_NEW_ARRAY(&s->t->arena, sp_term, count + 1);
    for (uint32_t i = 0; i < count; i++)
        numbered[i] = args[i];
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_type *scalar = type->lanes[i].type;
        numbered[count] = sp_t_const(s->t, 16, i);
        sp_term bits = count ? sp_t_apply(s->t, name, scalar->bits, count + 1, numbered)
                             : sp_t_var(s->t, name, scalar->bits);
        lanes[i] = sp_sym_defined(
            s, bits, scalar->kind == SP_TYPE_PTR ? sp_t_const(s->t, SP_PROVENANCE_BITS, 0) : NULL);
    }
    return lanes;
}

sp_sym_value sp_m_opaque(sp_symbolic *s, const sp_value *op, const sp_sym_value *args,
                         sp_term version) {
    SP_VEC(sp_term) terms = {0};
    SP_PUSH(&s->t->arena, terms, version);
    for (uint32_t i = 0; i < op->arg_count; i++)
        for (uint32_t j = 0; j < op->args[i]->type->lane_count; j++)
            SP_PUSH(&s->t->arena, terms, args[i][j].bits);
    return sp_m_unknown(s, op->text ? op->text : sp_ops[op->op].name, op->type, terms.count,
                        terms.at);
}

sp_sym_lane sp_m_choose(sp_terms *t, sp_term condition, sp_sym_lane then, sp_sym_lane otherwise) {
    return (sp_sym_lane){
        sp_t_ite(t, condition, then.bits, otherwise.bits),
        sp_t_ite(t, condition, then.undef, otherwise.undef),
        sp_t_ite(t, condition, then.poison, otherwise.poison),
        then.provenance ? sp_t_ite(t, condition, then.provenance, otherwise.provenance) : NULL};
}

sp_sym_value sp_m_choose_value(sp_symbolic *s, const sp_type *type, sp_term condition,
                               sp_sym_value then, sp_sym_value otherwise) {
    if (then == otherwise)
        return then;
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    for (uint32_t i = 0; i < type->lane_count; i++)
        lanes[i] = sp_m_choose(s->t, condition, then[i], otherwise[i]);
    return lanes;
}

sp_term sp_m_ill_defined(sp_terms *t, sp_sym_lane lane) {
    return sp_t_or(t, lane.poison, sp_t_nonzero(t, lane.undef));
}

sp_term sp_m_misaligned(sp_terms *t, sp_term address, uint64_t align) {
    return align <= 1 ? sp_t_bool(t, false)
                      : sp_t_nonzero(t, sp_t_zext(t, address, (uint32_t)__builtin_ctzll(align)));
}

// The result's uninitialised bits, or NULL where the op mixes bits.
static sp_term exact_mask(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args) {
    sp_terms *t = s->t;
    sp_sym_lane a = args[0], b = args[op->arg_count > 1];
    sp_term either = sp_t_or(t, a.undef, b.undef);
    switch (op->op) {
    case SP_OP_AND:
        return SP_T_ALL(t, either, sp_t_or(t, a.bits, a.undef), sp_t_or(t, b.bits, b.undef));
    case SP_OP_OR:
        return SP_T_ALL(t, either, sp_t_implies(t, a.bits, a.undef),
                        sp_t_implies(t, b.bits, b.undef));
    case SP_OP_XOR:
        return either;
    case SP_OP_SHL:
    case SP_OP_LSHR:
        return sp_t_is_false(b.undef)
                   ? sp_t_arith(t, op->op == SP_OP_SHL ? SP_T_SHL : SP_T_LSHR, a.undef, b.bits)
                   : NULL;
    case SP_OP_ZEXT:
    case SP_OP_SEXT:
    case SP_OP_TRUNC:
    case SP_OP_BSWAP:
    case SP_OP_BITREVERSE:
    case SP_OP_PTRTOINT:
    case SP_OP_INTTOPTR:
        return sp_sym_compute(s, op, (sp_sym_lane[]){sp_sym_defined(s, a.undef, a.provenance)})
            .bits;
    default:
        return NULL;
    }
}

static sp_sym_lane lanewise(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args) {
    sp_terms *t = s->t;
    sp_sym_lane result = sp_sym_compute(s, op, args);
    sp_term any_undef = sp_t_bool(t, false);
    for (uint32_t i = 0; i < op->arg_count; i++) {
        result.poison = sp_t_or(t, result.poison, args[i].poison);
        any_undef = sp_t_or(t, any_undef, sp_t_nonzero(t, args[i].undef));
    }
    sp_term mask = sp_t_is_false(any_undef) ? NULL : exact_mask(s, op, args);
    result.undef = mask ? mask : sp_t_mask(t, any_undef, result.bits->width);
    return result;
}

static sp_sym_lane select_lane(sp_terms *t, const sp_sym_lane *args) {
    sp_sym_lane chosen = sp_m_choose(t, sp_t_nonzero(t, args[0].bits), args[1], args[2]);
    chosen.undef = sp_t_or(t, chosen.undef, sp_t_sext(t, args[0].undef, chosen.bits->width));
    chosen.poison = sp_t_or(t, args[0].poison, chosen.poison);
    return chosen;
}

static sp_term constant_bits(sp_terms *t, const sp_value *op, uint32_t width) {
    if (op->op != SP_OP_CONST || !op->words)
        return sp_t_const(t, width, 0);
    sp_term bits = sp_t_const(t, 64, op->words[0]);
    for (uint32_t word = 1; bits->width < width; word++)
        bits = sp_t_concat(t, sp_t_const(t, 64, op->words[word]), bits);
    return sp_t_extract(t, bits, 0, width);
}

static sp_sym_lane constant_lane(sp_symbolic *s, const sp_value *op, const sp_type *type) {
    sp_term provenance = type->kind == SP_TYPE_PTR ? sp_t_const(s->t, SP_PROVENANCE_BITS, 0) : NULL;
    sp_sym_lane lane = sp_sym_defined(s, constant_bits(s->t, op, type->bits), provenance);
    lane.poison = sp_t_bool(s->t, op->op == SP_OP_POISON);
    if (op->op == SP_OP_UNDEF)
        lane.undef = sp_t_ones(s->t, type->bits);
    return lane;
}

static sp_sym_lane bitcast_lane(sp_symbolic *s, const sp_lane *shape, const sp_type *from,
                                sp_sym_value source) {
    sp_terms *t = s->t;
    bool big_endian = s->module->big_endian;
    uint32_t size = from->lanes[0].type->bits, start = sp_lane_shift(shape, big_endian);
    sp_sym_lane lane = {.poison = sp_t_bool(t, false)};
    for (uint32_t bit = start, end = start + shape->type->bits, width; bit < end; bit += width) {
        sp_sym_lane piece = source[big_endian ? from->lane_count - 1 - bit / size : bit / size];
        width = end - bit < size - bit % size ? end - bit : size - bit % size;
        sp_term bits = sp_t_extract(t, piece.bits, bit % size, width);
        sp_term undef = sp_t_extract(t, piece.undef, bit % size, width);
        lane.bits = lane.bits ? sp_t_concat(t, bits, lane.bits) : bits;
        lane.undef = lane.undef ? sp_t_concat(t, undef, lane.undef) : undef;
        lane.poison = sp_t_or(t, lane.poison, piece.poison);
    }
    return lane;
}

static sp_sym_lane lane_of(sp_symbolic *s, const sp_value *op, const sp_sym_value *args,
                           uint32_t index) {
    const sp_lane *shape = &op->type->lanes[index];
    if (!op->arg_count)
        return constant_lane(s, op, shape->type);
    if (op->op == SP_OP_BITCAST)
        return bitcast_lane(s, shape, op->args[0]->type, args[0]);
    if (op->op == SP_OP_INSERT) {
        uint32_t within = index - sp_type_first_lane(op->type, (uint32_t)op->aux);
        return within < op->args[1]->type->lane_count ? args[1][within] : args[0][index];
    }
    sp_sym_lane lanes[MOST_LANEWISE_OPERANDS];
    for (uint32_t i = 0; i < MOST_LANEWISE_OPERANDS; i++) {
        uint32_t operand = i < op->arg_count ? i : 0;
        lanes[i] = args[operand][op->args[operand]->type->lane_count > 1 ? index : 0];
    }
    return op->op == SP_OP_SELECT ? select_lane(s->t, lanes) : lanewise(s, op, lanes);
}

sp_sym_value sp_m_pure(sp_symbolic *s, const sp_value *op, const sp_sym_value *args) {
    if (op->op == SP_OP_COPY)
        return args[0];
    if (op->op == SP_OP_EXTRACT)
        return args[0] + sp_type_first_lane(op->args[0]->type, (uint32_t)op->aux);
    sp_sym_lane *lanes = sp_sym_new_value(s, op->type), *next = lanes;
    if (op->op != SP_OP_BUILD)
        for (uint32_t i = 0; i < op->type->lane_count; i++)
            lanes[i] = lane_of(s, op, args, i);
    else
        for (uint32_t i = 0; i < op->arg_count; i++)
            for (uint32_t j = 0; j < op->args[i]->type->lane_count; j++)
                *next++ = args[i][j];
    return lanes;
}

static sp_term can_be(sp_symbolic *s, sp_sym_lane lane, sp_term bits) {
    sp_terms *t = s->t;
    sp_term differing = sp_t_and(t, sp_t_xor(t, lane.bits, bits), sp_t_not(t, lane.undef));
    return sp_t_or(t, lane.poison, sp_t_is_zero(t, differing));
}

sp_term sp_m_traps(sp_symbolic *s, const sp_value *op, const sp_sym_value *args) {
    sp_terms *t = s->t;
    sp_term any = sp_t_bool(t, false);
    for (uint32_t i = 0; sp_has_trait(op, SP_TRAPS) && i < op->type->lane_count; i++) {
        uint32_t width = args[1][i].bits->width;
        any = sp_t_or(t, any, can_be(s, args[1][i], sp_t_const(t, width, 0)));
        // In Go the one quotient that overflows wraps.
        if ((op->op != SP_OP_SDIV && op->op != SP_OP_SREM) ||
            sp_properties_of(s->module)->quotient_wraps)
            continue;
        sp_term lowest =
            sp_t_arith(t, SP_T_SHL, sp_t_const(t, width, 1), sp_t_const(t, width, width - 1));
        any = sp_t_or(
            t, any,
            sp_t_and(t, can_be(s, args[0][i], lowest), can_be(s, args[1][i], sp_t_ones(t, width))));
    }
    return any;
}
