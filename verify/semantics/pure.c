// Ops that only compute ("Instruction Reference").
//
// Ops that move or mask bits carry undef exactly. What any other op makes of undef is a set that a
// mask cannot describe. Its mask is then an unknown function of the operands, so a proof holds
// whatever that set is.
#include <string.h>

#include "verify/semantics/semantics.h"

enum { MOST_OPERANDS = 3 };

static sp_term constant_bits(sp_terms *t, const sp_value *op, uint32_t width) {
    if (op->op != SP_OP_CONST || !op->words)
        return sp_t_const(t, width, 0);
    sp_term bits = sp_t_const(t, 64, op->words[0]);
    for (uint32_t word = 1; bits->width < width; word++)
        bits = sp_t_concat(t, sp_t_const(t, 64, op->words[word]), bits);
    return sp_t_extract(t, bits, 0, width);
}

value sp_e_constant(context *c, const sp_value *op) {
    lane *lanes = sp_e_new_value(c, op->type);
    for (uint32_t i = 0; i < op->type->lane_count; i++) {
        const sp_type *type = op->type->lanes[i].type;
        sp_term bits = constant_bits(c->t, op, type->bits);
        // No access goes through undef or poison, nor through null unless that is valid.
        bool reaches =
            op->op == SP_OP_CONST && (bits->value || c->symbolic.null_is_valid || type->space);
        lanes[i] = type->kind == SP_TYPE_PTR
                       ? sp_e_pointer(c, bits, sp_e_owner(c, bits, true),
                                      reaches ? c->origins.at[OUTSIDE].alone : c->none)
                       : sp_e_defined(c, bits);
        lanes[i].poison = sp_t_bool(c->t, op->op == SP_OP_POISON);
        lanes[i].varies = sp_t_bool(c->t, op->op == SP_OP_UNDEF);
        lanes[i].undef = sp_t_mask(c->t, lanes[i].varies, type->bits);
        lanes[i].mixed = op->op == SP_OP_UNDEF && sp_grants(c->granted, SP_LOOSE_UNDEF_USED_TWICE);
    }
    return lanes;
}

static sp_term leaves_object(void *given, sp_sym_lane unused, sp_term result) {
    const struct {
        struct context *c;
        lane pointer;
    } *of = given;
    (void)unused;
    return sp_t_not(of->c->t, sp_t_and(of->c->t, sp_e_within(of->c, of->pointer, of->pointer.bits),
                                       sp_e_within(of->c, of->pointer, result)));
}

// The op on one member of each operand's set.
static sp_sym_lane on_members(context *c, const sp_value *op, const lane *args) {
    struct {
        struct context *c;
        lane pointer;
    } of = {c, args[0]};
    sp_sym_lane members[MOST_OPERANDS];
    for (uint32_t i = 0; i < op->arg_count; i++)
        members[i] = sp_sym_defined(&c->symbolic, args[i].bits, args[i].object);
    c->symbolic.leaves_object = leaves_object;
    c->symbolic.context = &of;
    sp_sym_lane result = sp_sym_compute(&c->symbolic, op, members);
    c->symbolic.context = NULL;
    return result;
}

// An operand of a comparison is named by the numbers in its set, whatever their width. Those of a
// `sext` are its operand's, and the two widenings of the mask tell where a sign bit is undef.
static sp_term name_numbers(sp_terms *t, sp_term name, lane it, bool is_signed) {
    sp_term undef = it.undef,
            mask = undef->kind == SP_T_ITE && sp_t_is_false(undef->args[1]) ? undef->args[2] : NULL,
            set = mask && mask->kind == SP_T_APPLY ? mask->args[0] : NULL;
    if (is_signed && set && set->arg_count == 3 &&
        set->args[0] == sp_t_const(t, TOKEN_BITS, SP_OP_SEXT) &&
        mask == SP_T_CALL(t, "varying", mask->width, set) &&
        it.bits == sp_t_sext(t, set->args[1], mask->width))
        undef = sp_t_and(t, set->args[2],
                         sp_t_mask(t, sp_t_not(t, undef->args[0]), set->args[2]->width));
    sp_term (*widen)(sp_terms *, sp_term, uint32_t) = is_signed ? sp_t_sext : sp_t_zext;
    return SP_T_CALL(t, "numbers", TOKEN_BITS, name, widen(t, it.bits, 64), widen(t, undef, 64),
                     sp_t_zext(t, undef, 64));
}

// Names the set that the op makes, but for its flags. A comparison has the name of its negation.
static sp_term name_set(context *c, const sp_value *op, const lane *args) {
    static const struct {
        uint8_t as;
        bool swapped;
    } comparisons[] = {[SP_EQ] = {SP_EQ, false},   [SP_NE] = {SP_EQ, false},
                       [SP_ULT] = {SP_ULT, false}, [SP_UGE] = {SP_ULT, false},
                       [SP_UGT] = {SP_ULT, true},  [SP_ULE] = {SP_ULT, true},
                       [SP_SLT] = {SP_SLT, false}, [SP_SGE] = {SP_SLT, false},
                       [SP_SGT] = {SP_SLT, true},  [SP_SLE] = {SP_SLT, true}};
    bool compares = op->op == SP_OP_CMP;
    uint64_t aux = compares ? comparisons[op->aux].as : op->aux;
    bool commutes = compares ? aux == SP_EQ : sp_has_trait(op, SP_COMMUTES);
    bool swapped =
        commutes ? args[0].bits->id > args[1].bits->id : compares && comparisons[op->aux].swapped;
    sp_term name = sp_t_const(c->t, TOKEN_BITS, aux << 16 | op->op);
    for (uint32_t i = 0; i < op->arg_count; i++)
        name = compares && aux != SP_EQ && args->bits->width <= 64
                   ? name_numbers(c->t, name, args[swapped ? !i : i], aux == SP_SLT)
                   : SP_T_CALL(c->t, "set", TOKEN_BITS, name, args[swapped ? !i : i].bits,
                               args[swapped ? !i : i].undef);
    return name;
}

// The bits of the result that vary, or NULL where the op mixes bits.
static sp_term exact_mask(context *c, const sp_value *op, const lane *args) {
    sp_terms *t = c->t;
    lane a = args[0], b = args[op->arg_count > 1];
    sp_term either = sp_t_or(t, a.undef, b.undef);
    // Parts of one set, picked anew and joined again, can make a value outside it.
    if (op->arg_count > 1 && a.mixed && b.mixed)
        return NULL;
    bool adds = op->op == SP_OP_ADD || op->op == SP_OP_SUB || op->op == SP_OP_PTRADD ||
                op->op == SP_OP_ASHR;
    if (sp_t_is_false(b.varies) && b.bits == sp_t_const(t, b.bits->width, !adds) &&
        (adds || op->op == SP_OP_MUL || op->op == SP_OP_UDIV))
        return a.undef;
    if (op->op == SP_OP_AND)
        return SP_T_ALL(t, either, sp_t_or(t, a.bits, a.undef), sp_t_or(t, b.bits, b.undef));
    if (op->op == SP_OP_OR)
        return sp_t_or(t, sp_t_and(t, a.undef, sp_t_implies(t, b.bits, b.undef)),
                       sp_t_and(t, b.undef, sp_t_implies(t, a.bits, a.undef)));
    if (op->op == SP_OP_XOR)
        return either;
    if ((op->op == SP_OP_SHL || op->op == SP_OP_LSHR) && sp_t_is_false(b.varies))
        return sp_t_arith(t, op->op == SP_OP_SHL ? SP_T_SHL : SP_T_LSHR, a.undef, b.bits);
    if (op->op != SP_OP_ZEXT && op->op != SP_OP_TRUNC && op->op != SP_OP_BSWAP &&
        op->op != SP_OP_BITREVERSE && op->op != SP_OP_PTRTOINT && op->op != SP_OP_INTTOPTR)
        return NULL;
    a.bits = a.undef;
    return on_members(c, op, &a).bits;
}

// Whether other members of an operand's set always give another result.
static bool is_one_to_one(const sp_value *op) {
    bool scales = (op->op == SP_OP_MUL || op->op == SP_OP_SHL) && op->flags & (SP_NSW | SP_NUW) &&
                  op->args[1]->op == SP_OP_CONST && sp_const_bits(op->args[1]);
    return scales || op->op == SP_OP_ADD || op->op == SP_OP_SUB || op->op == SP_OP_PTRADD ||
           op->op == SP_OP_XOR || op->op == SP_OP_ZEXT || op->op == SP_OP_SEXT ||
           op->op == SP_OP_BSWAP || op->op == SP_OP_PTRTOINT || op->op == SP_OP_INTTOPTR;
}

// The looseness is for an input's undef, and not for one that the function spells out.
static bool picks_alike(const context *c, const sp_value *op, const lane *args) {
    bool alike = sp_grants(c->granted, SP_LOOSE_UNDEF_USED_TWICE);
    for (uint32_t i = 0; i < op->arg_count; i++)
        alike &= !args[i].mixed && !sp_t_is_true(args[i].varies);
    return alike;
}

// Where all uses of an undef pick the same, a mask says how a second run differs from the first.
static const lane *second_members(context *c, const sp_value *op, const lane *args, lane *members) {
    for (uint32_t i = 0; i < op->arg_count; i++) {
        members[i] = args[i];
        members[i].bits = sp_t_xor(c->t, args[i].bits, args[i].undef);
    }
    return members;
}

static void carry_undef(context *c, const sp_value *op, const lane *args, sp_term any,
                        lane *result) {
    sp_terms *t = c->t;
    bool same_picks = picks_alike(c, op, args),
         may_cancel = same_picks && op->arg_count > 1 && !sp_t_is_false(args[0].varies) &&
                      !sp_t_is_false(args[1].varies) && op->op != SP_OP_PTRADD;
    sp_term set = name_set(c, op, args),
            mask = may_cancel && args->bits->width > 1 ? NULL : exact_mask(c, op, args);
    bool is_exact = mask;
    if (!mask && same_picks)
        mask =
            sp_t_xor(t, result->bits,
                     on_members(c, op, second_members(c, op, args, (lane[MOST_OPERANDS]){0})).bits);
    uint32_t width = result->bits->width;
    result->undef =
        mask ? mask : sp_t_ite(t, any, SP_T_CALL(t, "varying", width, set), result->undef);
    result->varies = is_one_to_one(op) && !may_cancel ? any
                     : is_exact ? sp_t_nonzero(t, mask)
                                : sp_t_and(t, any, sp_t_nonzero(t, result->undef));
    // If these members are equal, others are not.
    if (op->op == SP_OP_CMP && op->aux <= SP_NE && !same_picks)
        result->varies =
            sp_t_or(t, result->varies, sp_t_and(t, any, sp_t_eq(t, args[0].bits, args[1].bits)));
    result->mixed = !mask || args[0].mixed || args[op->arg_count > 1].mixed;
    // Another member may break a flag, or shift too far.
    bool shifts = op->op == SP_OP_SHL || op->op == SP_OP_LSHR || op->op == SP_OP_ASHR;
    uint32_t flags = op->flags | (shifts && !sp_t_is_false(args[1].varies) ? SP_WEAK : 0);
    for (; flags && c->rules->has_poison && !same_picks; flags &= flags - 1) {
        sp_term breaks = SP_T_CALL(
            t, "a member breaks", SP_BOOL, set,
            sp_t_const(t, 128, ((sp_u128)width << 32 | args->bits->width) << 32 | (flags & -flags)),
            args[0].object ? args[0].object : set);
        result->poison = sp_t_or(t, result->poison, sp_t_and(t, any, breaks));
    }
}

static sp_term may_be(context *c, lane it, sp_term bits) {
    sp_terms *t = c->t;
    sp_term elsewhere =
        it.mixed || it.undef->kind == SP_T_ITE ? sp_e_other_member(c, it, bits) : it.varies;
    sp_term fixed_alike =
        sp_t_is_zero(t, sp_t_and(t, sp_t_xor(t, it.bits, bits), sp_t_not(t, it.undef)));
    return SP_T_ANY(t, it.poison, sp_t_eq(t, it.bits, bits), sp_t_and(t, elsewhere, fixed_alike));
}

static void require_divisible(step *s, const lane *args) {
    sp_terms *t = s->t;
    uint32_t width = args[1].bits->width;
    sp_c_require(s, sp_t_not(t, may_be(s->c, args[1], sp_t_const(t, width, 0))));
    if ((s->op->op != SP_OP_SDIV && s->op->op != SP_OP_SREM) || s->c->rules->quotient_wraps)
        return;
    sp_term lowest =
        sp_t_arith(t, SP_T_SHL, sp_t_const(t, width, 1), sp_t_const(t, width, width - 1));
    sp_c_require(s, sp_t_not(t, sp_t_and(t, may_be(s->c, args[0], lowest),
                                         may_be(s->c, args[1], sp_t_ones(t, width)))));
}

// The low bits of a shift by a constant are moved ones, whatever it fills in above them.
static lane low_bits(step *s, lane whole) {
    const sp_value *op = s->op, *shift = op->args[0];
    if (shift->op != SP_OP_ASHR || shift->block != op->block || op->type->lane_count > 1 ||
        op->flags || shift->args[1]->op != SP_OP_CONST || shift->unmodelled ||
        sp_const_bits(shift->args[1]) > shift->type->bits - op->type->bits || !whole.mixed)
        return whole;
    lane moved = *sp_c_get(s, shift->args[0]);
    whole.undef = sp_t_arith(s->t, SP_T_LSHR, moved.undef, sp_c_get(s, shift->args[1])->bits);
    whole.varies = sp_t_nonzero(s->t, whole.undef);
    whole.mixed = moved.mixed;
    return whole;
}

static lane lanewise(step *s, lane *args) {
    context *c = s->c;
    const sp_value *op = s->op;
    if (op->op == SP_OP_TRUNC)
        args[0] = low_bits(s, args[0]);
    if (sp_has_trait(op, SP_TRAPS))
        require_divisible(s, args);
    sp_sym_lane computed = on_members(c, op, args);
    lane result = sp_e_defined(c, computed.bits);
    sp_term poison = result.poison, any = result.varies;
    result.poison = computed.poison;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        poison = sp_t_or(c->t, poison, args[i].poison);
        any = sp_t_or(c->t, any, args[i].varies);
        if (op->op == SP_OP_CMP && args[i].object)
            sp_e_look_at(s, args[i], false);
    }
    if (!sp_t_is_false(any))
        carry_undef(c, op, args, any, &result);
    sp_term own_poison = result.poison;
    if (c->rules->overflow_is_undefined && op->flags) {
        sp_c_require(s, sp_t_implies(c->t, own_poison, poison));
        own_poison = poison;
    }
    result.poison = sp_t_or(c->t, poison, own_poison);
    // A cast of src's may reach any exposed object, so the pointer that it came from is no match.
    if (op->op != SP_OP_INTTOPTR || s->frame->side == TGT)
        result = sp_e_move_bytes(c, op, args, result, own_poison);
    if (op->op == SP_OP_CMP && args[0].object)
        sp_e_tell_apart(s, args[0], args[1]);
    if (op->op == SP_OP_PTRTOINT)
        sp_e_look_at(s, args[0], true);
    if (op->op == SP_OP_PTRADD || op->op == SP_OP_INTTOPTR) {
        result.object = args[0].object ? args[0].object : sp_e_owner(c, result.bits, true);
        result.origins = args[0].object ? args[0].origins
                                        : sp_origins_or(&c->sets, s->escapes->readable, c->exposed);
    }
    return result;
}

static lane select_lane(context *c, const sp_value *op, const lane *args) {
    sp_terms *t = c->t;
    lane chosen = sp_e_choose(c, sp_t_nonzero(t, args[0].bits), args[1], args[2]), either = chosen;
    if (!sp_t_is_false(args[0].varies)) {
        sp_term set = name_set(c, op, args);
        if (chosen.object) {
            set = sp_e_pair(c, sp_e_pair(c, set, args[1].object), args[2].object);
            either.origins = sp_origins_or(&c->sets, args[1].origins, args[2].origins);
        }
        const lane *second = second_members(c, op, args, (lane[MOST_OPERANDS]){0});
        either.undef = picks_alike(c, op, args)
                           ? sp_t_xor(t, chosen.bits,
                                      sp_t_ite(t, sp_t_nonzero(t, second[0].bits), second[1].bits,
                                               second[2].bits))
                           : SP_T_CALL(t, "varying", chosen.bits->width, set);
        either.bytes = NULL;
        either.varies = sp_t_nonzero(t, either.undef);
        either.poison = sp_t_or(t, args[1].poison, args[2].poison);
        either.mixed = !picks_alike(c, op, args);
        chosen = sp_e_choose(c, args[0].varies, either, chosen);
    }
    lane poison = sp_e_pointer(c, chosen.bits, chosen.object, chosen.origins);
    poison.poison = sp_t_bool(t, true);
    if (chosen.bytes)
        return sp_e_choose(c, args[0].poison, poison, chosen);
    chosen.poison = sp_t_or(t, args[0].poison, chosen.poison);
    return chosen;
}

static lane bitcast_lane(context *c, const sp_lane *shape, const sp_type *from, value source) {
    sp_terms *t = c->t;
    bool big_endian = c->symbolic.module->big_endian;
    uint32_t size = from->lanes[0].type->bits, start = sp_lane_shift(shape, big_endian), mixed = 0;
    if (size == shape->type->bits)
        return source[shape->index];
    lane result = {.poison = sp_t_bool(t, false)};
    for (uint32_t bit = start, end = start + shape->type->bits, width; bit < end; bit += width) {
        lane piece = source[big_endian ? from->lane_count - 1 - bit / size : bit / size];
        width = end - bit < size - bit % size ? end - bit : size - bit % size;
        sp_term bits = sp_t_extract(t, piece.bits, bit % size, width);
        sp_term undef = sp_t_extract(t, piece.undef, bit % size, width);
        result.bits = result.bits ? sp_t_concat(t, bits, result.bits) : bits;
        result.undef = result.undef ? sp_t_concat(t, undef, result.undef) : undef;
        result.poison = sp_t_or(t, result.poison, piece.poison);
        mixed += piece.mixed;
    }
    result.varies = sp_t_nonzero(t, result.undef);
    result.mixed = mixed;
    if (mixed > 1)
        result.undef = sp_t_ite(
            t, result.varies, SP_T_CALL(t, "joined", shape->type->bits, result.bits, result.undef),
            result.undef);
    return sp_e_cast_bytes(c, result, start, from, source);
}

value sp_e_compute(step *s, const value *args) {
    const sp_value *op = s->op;
    if (op->op == SP_OP_OPAQUE || op->unmodelled)
        return sp_e_opaque(s, args, op->arg_count, op->text);
    if (op->op == SP_OP_COPY)
        return args[0];
    if (op->op == SP_OP_EXTRACT)
        return args[0] + sp_type_first_lane(op->args[0]->type, (uint32_t)op->aux);
    lane *lanes = sp_e_new_value(s->c, op->type), *next = lanes;
    if (op->op == SP_OP_BUILD || op->op == SP_OP_INSERT) {
        for (uint32_t i = 0; i < op->arg_count; i++) {
            if (i && op->op == SP_OP_INSERT)
                next = lanes + sp_type_first_lane(op->type, (uint32_t)op->aux);
            next = mempcpy(next, args[i], op->args[i]->type->lane_count * sizeof *next);
        }
        return lanes;
    }
    for (uint32_t index = 0; index < op->type->lane_count; index++) {
        lane operands[MOST_OPERANDS];
        for (uint32_t i = 0; i < MOST_OPERANDS; i++) {
            uint32_t from = i < op->arg_count ? i : 0;
            operands[i] = args[from][index < op->args[from]->type->lane_count ? index : 0];
        }
        lanes[index] = op->op == SP_OP_BITCAST
                           ? bitcast_lane(s->c, &op->type->lanes[index], op->args[0]->type, args[0])
                       : op->op == SP_OP_SELECT ? select_lane(s->c, op, operands)
                                                : lanewise(s, operands);
    }
    return lanes;
}

// 'freeze'. A pointer that is made of poison or undef may be any pointer.
value sp_e_freeze(step *s, value operand) {
    context *c = s->c;
    sp_terms *t = c->t;
    const sp_type *type = s->op->type;
    sp_term token = sp_c_choose(s, sp_e_with_value(c, sp_e_name(c, "freeze"), type, operand));
    value any = sp_e_unknown(c, "frozen", token, type, s->escapes->readable);
    lane *lanes = sp_e_new_value(c, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lane it = operand[i];
        sp_term free_bits = sp_t_or(t, it.undef, sp_t_mask(t, it.poison, it.bits->width));
        lane picked = sp_e_defined(c, sp_t_or(t, sp_t_and(t, it.bits, sp_t_not(t, free_bits)),
                                              sp_t_and(t, any[i].bits, free_bits)));
        lane kept = sp_e_pointer(c, it.bits, it.object, it.origins);
        if (it.object)
            picked = sp_e_pointer(c, picked.bits, any[i].object,
                                  sp_origins_or(&c->sets, it.origins, any[i].origins));
        lanes[i] = sp_e_choose(c, sp_e_ill_defined(c, it), picked, kept);
    }
    return lanes;
}
