// Pure ops on values that may be poison or uninitialised.
//
// Ops that only move or mask bits carry uninitialised bits exactly. The result of any other op on
// such bits is a set that a mask cannot describe. It becomes an unknown function of the operands,
// the same on both sides.
#include <stdio.h>

#include "verify/exact/values.h"

enum { MOST_LANEWISE_OPERANDS = 3, TERMS_PER_LANE = 4 };

bool sp_x_is_pure(const sp_value *op) {
    return op->op != SP_OP_PARAM && op->op != SP_OP_GLOBAL && op->type->kind > SP_TYPE_MEMORY &&
           !sp_has_trait(op, SP_UNIQUE | SP_KEPT | SP_TAKES_MEMORY);
}

static uint32_t flatten(sp_sym_lane lane, sp_term *terms) {
    terms[0] = lane.bits;
    terms[1] = lane.undef;
    terms[2] = lane.poison;
    terms[3] = lane.provenance;
    return lane.provenance ? TERMS_PER_LANE : TERMS_PER_LANE - 1;
}

static sp_sym_lane of_uninitialised(sp_symbolic *s, const sp_value *op, const sp_type *type,
                                    const sp_sym_lane *args) {
    char name[64];
    snprintf(name, sizeof name, "%s %u %u", sp_ops[op->op].name, op->flags, (unsigned)op->aux);
    sp_term terms[MOST_LANEWISE_OPERANDS * TERMS_PER_LANE];
    uint32_t count = 0;
    for (uint32_t i = 0; i < op->arg_count; i++)
        count += flatten(args[i], terms + count);
    return sp_x_unknown_lane(s, name, type, true, count, terms);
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

// An arithmetic shift copies the sign, so it is exact where that one bit is initialised.
static sp_term mixes_uninitialised(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args,
                                   sp_sym_lane *result) {
    sp_terms *t = s->t;
    sp_term mask = args[0].undef;
    if (op->op != SP_OP_SEXT && (op->op != SP_OP_ASHR || !sp_t_is_false(args[1].undef)))
        return NULL;
    result->undef = op->op == SP_OP_SEXT ? sp_t_zext(t, mask, result->bits->width)
                                         : sp_t_arith(t, SP_T_LSHR, mask, args[1].bits);
    return sp_t_nonzero(t, sp_t_extract(t, mask, mask->width - 1, 1));
}

// The bits that a sign extension only moves stay exact even where the sign is uninitialised.
static void keep_moved_bits(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args,
                            sp_sym_lane exact, sp_sym_lane *unknown) {
    sp_terms *t = s->t;
    sp_term all = sp_t_ones(t, args[0].bits->width);
    sp_term moved = op->op == SP_OP_SEXT ? sp_t_zext(t, all, exact.bits->width)
                                         : sp_t_arith(t, SP_T_LSHR, all, args[1].bits);
    sp_term rest = sp_t_not(t, moved);
    unknown->bits = sp_t_or(t, sp_t_and(t, exact.bits, moved), sp_t_and(t, unknown->bits, rest));
    unknown->undef = sp_t_or(t, exact.undef, sp_t_and(t, unknown->undef, rest));
}

static sp_sym_lane lanewise(sp_symbolic *s, const sp_value *op, const sp_sym_lane *args) {
    sp_terms *t = s->t;
    sp_sym_lane result = sp_sym_compute(s, op, args);
    sp_term poison = sp_t_bool(t, false), undef = poison;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        poison = sp_t_or(t, poison, args[i].poison);
        undef = sp_t_or(t, undef, sp_t_nonzero(t, args[i].undef));
    }
    if (!sp_t_is_false(undef)) {
        sp_sym_lane unknown = of_uninitialised(s, op, op->type->lanes[0].type, args);
        bool shifts = op->op >= SP_OP_SHL && op->op <= SP_OP_ASHR && !sp_t_is_false(args[1].undef);
        // The bits under the mask are one of the choices, so poison from them is certain.
        sp_term made_poison = op->flags || shifts
                                  ? sp_t_or(t, result.poison, sp_t_and(t, undef, unknown.poison))
                                  : result.poison;
        sp_term mask = exact_mask(s, op, args),
                mixed = mask ? NULL : mixes_uninitialised(s, op, args, &result);
        if (mixed)
            keep_moved_bits(s, op, args, result, &unknown);
        unknown.provenance = result.provenance;
        if (mask)
            result.undef = mask;
        else
            result = sp_x_choose(s, mixed ? mixed : undef, unknown, result);
        result.poison = made_poison;
    }
    result.poison = sp_t_or(t, poison, result.poison);
    return result;
}

static sp_sym_lane select_lane(sp_symbolic *s, const sp_value *op, const sp_type *type,
                               const sp_sym_lane *args) {
    sp_terms *t = s->t;
    sp_sym_lane chosen = sp_x_choose(s, sp_t_nonzero(t, args[0].bits), args[1], args[2]);
    if (!sp_t_is_false(args[0].undef))
        chosen = sp_x_choose(s, sp_t_nonzero(t, args[0].undef), of_uninitialised(s, op, type, args),
                             chosen);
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

static sp_sym_value opaque(sp_symbolic *s, const sp_value *op, const sp_sym_value *args) {
    SP_VEC(sp_term) terms = {0};
    // The op's names go in as numbers too, which gives a function of no operands an argument.
    const char *names[] = {op->text ? op->text : "", op->unmodelled ? op->unmodelled : ""};
    sp_term shape =
        sp_t_const(s->t, 128, (sp_u128)op->aux << 64 | (uint64_t)op->flags << 32 | op->op);
    SP_PUSH(&s->t->arena, terms, sp_t_apply(s->t, names[1], 32, 1, &shape));
    bool may_be_undef = op->unmodelled;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        for (uint32_t j = 0; j < op->args[i]->type->lane_count; j++) {
            sp_term fields[TERMS_PER_LANE];
            for (uint32_t k = 0, count = flatten(args[i][j], fields); k < count; k++)
                SP_PUSH(&s->t->arena, terms, fields[k]);
            may_be_undef |= !sp_t_is_false(args[i][j].undef);
        }
    }
    return sp_x_unknown(s, names[0], op->type, may_be_undef, terms.count, terms.at);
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
    return op->op == SP_OP_SELECT ? select_lane(s, op, shape->type, lanes) : lanewise(s, op, lanes);
}

sp_sym_value sp_x_pure(sp_symbolic *s, const sp_value *op, const sp_sym_value *args) {
    if (op->op == SP_OP_OPAQUE || op->unmodelled)
        return opaque(s, op, args);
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

sp_term sp_x_traps(sp_symbolic *s, const sp_value *op, const sp_sym_value *args) {
    sp_terms *t = s->t;
    sp_term any = sp_t_bool(t, false);
    for (uint32_t i = 0; sp_has_trait(op, SP_TRAPS) && i < op->type->lane_count; i++) {
        uint32_t width = args[1][i].bits->width;
        any = sp_t_or(t, any, can_be(s, args[1][i], sp_t_const(t, width, 0)));
        // In Go the one quotient that overflows wraps.
        if ((op->op != SP_OP_SDIV && op->op != SP_OP_SREM) || s->module->dialect == SP_DIALECT_GO)
            continue;
        sp_term lowest =
            sp_t_arith(t, SP_T_SHL, sp_t_const(t, width, 1), sp_t_const(t, width, width - 1));
        any = sp_t_or(
            t, any,
            sp_t_and(t, can_be(s, args[0][i], lowest), can_be(s, args[1][i], sp_t_ones(t, width))));
    }
    return any;
}

sp_sym_value sp_x_freeze(sp_symbolic *s, const sp_type *type, sp_sym_value value,
                         sp_sym_value choice) {
    sp_terms *t = s->t;
    sp_sym_lane *lanes = sp_sym_new_value(s, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_sym_lane lane = value[i];
        sp_term free_bits = sp_t_or(t, lane.undef, sp_t_mask(t, lane.poison, lane.bits->width));
        sp_term bits = sp_t_or(t, sp_t_and(t, lane.bits, sp_t_not(t, free_bits)),
                               sp_t_and(t, choice[i].bits, free_bits));
        if (lane.provenance)
            lane.provenance = sp_t_ite(t, sp_t_is_zero(t, sp_t_not(t, free_bits)),
                                       choice[i].provenance, lane.provenance);
        lanes[i] = sp_sym_defined(s, bits, lane.provenance);
    }
    return lanes;
}
