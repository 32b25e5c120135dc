// Integer ops on one lane. With unknown bits in an operand, the result keeps what is still certain.
#include "verify/concrete/machine.h"

static sp_scalar known(sp_u128 bits, uint32_t width) {
    return (sp_scalar){.bits = bits & sp_low_bits(width)};
}

static bool is_negative(sp_u128 bits, uint32_t width) {
    return width && bits >> (width - 1) & 1;
}

bool sp_predicate_holds(sp_predicate predicate, sp_u128 a, sp_u128 b, uint32_t width) {
    if (predicate >= SP_SLT) {
        a ^= (sp_u128)1 << (width - 1);
        b ^= (sp_u128)1 << (width - 1);
    }
    switch (predicate) {
    case SP_EQ:
        return a == b;
    case SP_NE:
        return a != b;
    case SP_ULT:
    case SP_SLT:
        return a < b;
    case SP_ULE:
    case SP_SLE:
        return a <= b;
    case SP_UGT:
    case SP_SGT:
        return a > b;
    default:
        return a >= b;
    }
}

static bool overflows(sp_overflow kind, sp_u128 a, sp_u128 b, uint32_t width) {
    sp_i128 x = sp_sign_extend(a, width);
    sp_i128 y = sp_sign_extend(b, width);
    sp_u128 plain;
    sp_i128 wide;
    switch (kind) {
    case SP_UADD:
        return __builtin_add_overflow(a, b, &plain) || plain > sp_low_bits(width);
    case SP_USUB:
        return a < b;
    case SP_UMUL:
        return a && b > sp_low_bits(width) / a;
    case SP_SADD:
        return __builtin_add_overflow(x, y, &wide) || wide != sp_sign_extend((sp_u128)wide, width);
    case SP_SSUB:
        return __builtin_sub_overflow(x, y, &wide) || wide != sp_sign_extend((sp_u128)wide, width);
    default:
        return __builtin_mul_overflow(x, y, &wide) || wide != sp_sign_extend((sp_u128)wide, width);
    }
}

// `kind` is the unsigned overflow; the signed one follows it.
static sp_scalar wrapping(const sp_value *op, sp_overflow kind, sp_u128 a, sp_u128 b,
                          uint32_t width) {
    if (((op->flags & SP_NUW) && overflows(kind, a, b, width)) ||
        ((op->flags & SP_NSW) && overflows(kind + 1, a, b, width)))
        return sp_poison();
    return known(kind == SP_UADD ? a + b : kind == SP_USUB ? a - b : a * b, width);
}

static sp_scalar divide(const sp_value *op, sp_u128 a, sp_u128 b, uint32_t width) {
    bool is_signed = op->op == SP_OP_SDIV || op->op == SP_OP_SREM;
    sp_i128 x = sp_sign_extend(a, width);
    sp_i128 y = sp_sign_extend(b, width);
    sp_u128 quotient = !is_signed ? a / b : y == -1 ? -a : (sp_u128)(x / y);
    sp_scalar rest = known(a - quotient * b, width);
    if (op->op == SP_OP_UREM || op->op == SP_OP_SREM)
        return rest;
    return (op->flags & SP_EXACT) && rest.bits ? sp_poison() : known(quotient, width);
}

static sp_u128 shifted(sp_op op, sp_u128 a, sp_u128 by, uint32_t width) {
    if (op == SP_OP_ASHR && width)
        return (sp_u128)(sp_sign_extend(a, width) >> (by < width ? by : width - 1)) &
               sp_low_bits(width);
    if (by >= width)
        return 0;
    return op == SP_OP_SHL ? (a << by) & sp_low_bits(width) : a >> by;
}

static sp_scalar shift(const sp_machine *machine, const sp_value *op, sp_u128 a, sp_u128 by,
                       uint32_t width) {
    sp_u128 bits = shifted(op->op, a, by, width);
    if ((by >= width && sp_properties_of(machine->func->module)->has_poison) ||
        ((op->flags & SP_NUW) && shifted(SP_OP_LSHR, bits, by, width) != a) ||
        ((op->flags & SP_NSW) && shifted(SP_OP_ASHR, bits, by, width) != a) ||
        ((op->flags & SP_EXACT) && shifted(SP_OP_SHL, bits, by, width) != a))
        return sp_poison();
    return known(bits, width);
}

static sp_u128 funnel(sp_op op, sp_u128 high, sp_u128 low, sp_u128 by, uint32_t width) {
    by %= width;
    if (!by)
        return op == SP_OP_FSHL ? high : low;
    by = op == SP_OP_FSHL ? by : width - by;
    return high << by | low >> (width - by);
}

static sp_u128 reversed(sp_u128 bits, uint32_t width, uint32_t grain) {
    sp_u128 result = 0;
    for (uint32_t at = 0; at < width; at += grain)
        result = result << grain | (bits >> at & sp_low_bits(grain));
    return result;
}

static sp_scalar count_bits(const sp_value *op, sp_u128 a, uint32_t width) {
    if (!a && (op->flags & SP_NONZERO))
        return sp_poison();
    a = op->op == SP_OP_CTLZ ? reversed(a, width, 1) : a;
    uint32_t count = 0;
    for (uint32_t i = 0; i < width && (op->op == SP_OP_CTPOP || !(a >> i & 1)); i++)
        count += op->op != SP_OP_CTPOP || (a >> i & 1);
    return known(count, width);
}

static sp_scalar resize(const sp_value *op, sp_u128 a, uint32_t from) {
    uint32_t to = sp_lane_type(op->type)->bits;
    sp_scalar result = known(op->op == SP_OP_SEXT ? (sp_u128)sp_sign_extend(a, from) : a, to);
    if (((op->flags & SP_NNEG) && is_negative(a, from)) ||
        ((op->flags & SP_NUW) && result.bits != a) ||
        ((op->flags & SP_NSW) && sp_sign_extend(result.bits, to) != sp_sign_extend(a, from)))
        return sp_poison();
    return result;
}

static sp_scalar compute(const sp_machine *machine, const sp_value *op, const sp_scalar *args,
                         uint32_t width) {
    sp_u128 a = args[0].bits;
    sp_u128 b = args[1].bits;
    switch (op->op) {
    case SP_OP_ADD:
        return wrapping(op, SP_UADD, a, b, width);
    case SP_OP_SUB:
        return wrapping(op, SP_USUB, a, b, width);
    case SP_OP_MUL:
        return wrapping(op, SP_UMUL, a, b, width);
    case SP_OP_UDIV:
    case SP_OP_SDIV:
    case SP_OP_UREM:
    case SP_OP_SREM:
        return divide(op, a, b, width);
    case SP_OP_AND:
        return known(a & b, width);
    case SP_OP_OR:
        return (op->flags & SP_DISJOINT) && (a & b) ? sp_poison() : known(a | b, width);
    case SP_OP_XOR:
        return known(a ^ b, width);
    case SP_OP_SHL:
    case SP_OP_LSHR:
    case SP_OP_ASHR:
        return shift(machine, op, a, b, width);
    case SP_OP_UMIN:
    case SP_OP_UMAX:
        return known((a < b) == (op->op == SP_OP_UMIN) ? a : b, width);
    case SP_OP_SMIN:
    case SP_OP_SMAX:
        return known(sp_predicate_holds(SP_SLT, a, b, width) == (op->op == SP_OP_SMIN) ? a : b,
                     width);
    case SP_OP_FSHL:
    case SP_OP_FSHR:
        return known(funnel(op->op, a, b, args[2].bits, width), width);
    case SP_OP_ABS:
        return is_negative(a, width) ? wrapping(op, SP_USUB, 0, a, width) : known(a, width);
    case SP_OP_CTPOP:
    case SP_OP_CTLZ:
    case SP_OP_CTTZ:
        return count_bits(op, a, width);
    case SP_OP_BSWAP:
    case SP_OP_BITREVERSE:
        return known(reversed(a, width, op->op == SP_OP_BSWAP ? 8 : 1), width);
    case SP_OP_CMP:
        if ((op->flags & SP_SAMESIGN) && is_negative(a ^ b, width))
            return sp_poison();
        return known(sp_predicate_holds((sp_predicate)op->aux, a, b, width), 1);
    case SP_OP_OVERFLOWS:
        return known(overflows((sp_overflow)op->aux, a, b, width), 1);
    default:
        return resize(op, a, width);
    }
}

static bool is_shift(const sp_value *op) {
    return op->op == SP_OP_SHL || op->op == SP_OP_LSHR || op->op == SP_OP_ASHR;
}

// The bits of the result that the operands' unknown bits can change.
static sp_u128 spread(const sp_value *op, const sp_scalar *args, uint32_t width) {
    sp_u128 a = args[0].unknown;
    sp_u128 b = args[1].unknown;
    sp_u128 either = a | b;
    if (is_shift(op))
        return b ? ~(sp_u128)0 : shifted(op->op, a, args[1].bits, width);
    switch (op->op) {
    case SP_OP_AND:
        return either & (args[0].bits | a) & (args[1].bits | b);
    case SP_OP_OR:
        return either & (~args[0].bits | a) & (~args[1].bits | b);
    case SP_OP_XOR:
    case SP_OP_ZEXT:
    case SP_OP_TRUNC:
        return either;
    case SP_OP_SEXT:
        return (sp_u128)sp_sign_extend(a, width);
    case SP_OP_ADD:
    case SP_OP_SUB:
    case SP_OP_MUL:
        return either | -either;
    case SP_OP_BSWAP:
        return reversed(a, width, 8);
    case SP_OP_CMP:
        return op->aux > SP_NE || !((args[0].bits ^ args[1].bits) & ~either);
    default:
        return ~(sp_u128)0;
    }
}

static bool may_be_poison(const sp_value *op, const sp_scalar *args, uint32_t width) {
    sp_u128 a = args[0].bits | args[0].unknown;
    sp_u128 b = args[1].bits | args[1].unknown;
    if (is_shift(op) && args[1].unknown)
        return true;
    if (op->flags == SP_DISJOINT)
        return a & b;
    if (op->op == SP_OP_SHL && op->flags && b < width) {
        uint32_t room = width - (uint32_t)b - (op->flags & SP_NSW ? 1 : 0);
        return a > sp_low_bits(room);
    }
    return op->flags;
}

static bool check_division(sp_machine *machine, const sp_value *op, const sp_scalar *args,
                           uint32_t width) {
    bool is_unsigned = op->op == SP_OP_UDIV || op->op == SP_OP_UREM;
    if (is_unsigned && !(args[1].flags & SP_IS_UNUSABLE) && (args[1].bits & ~args[1].unknown))
        return true;
    if (!sp_need_known(machine, &args[1], "the divisor is poison or uninitialised"))
        return false;
    if (!args[1].bits)
        return sp_stop_undefined(machine, "it divides by zero");
    if (is_unsigned || args[1].bits != sp_low_bits(width))
        return true;
    if (!sp_is_known(&args[0]))
        return sp_stop_doubtful(machine, "the division may overflow");
    return args[0].bits != (sp_u128)1 << (width - 1) ||
           sp_properties_of(machine->func->module)->quotient_wraps ||
           sp_stop_undefined(machine, "the division overflows");
}

// An address plus or less a number is an address in the same object, and the distance between two
// is known even where they are not.
static bool address_arithmetic(const sp_value *op, const sp_scalar *args, uint32_t width,
                               sp_scalar *result) {
    if (op->op == SP_OP_SUB && args[0].object == args[1].object && args[0].unknown && !op->flags) {
        *result = known(args[0].bits - args[1].bits, width);
        return true;
    }
    const sp_scalar *address = args[0].object ? &args[0] : &args[1];
    const sp_scalar *number = args[0].object ? &args[1] : &args[0];
    if (number->object || number->unknown || (address->unknown && op->flags) ||
        (op->op != SP_OP_ADD && (op->op != SP_OP_SUB || address != args)))
        return false;
    *result =
        wrapping(op, op->op == SP_OP_ADD ? SP_UADD : SP_USUB, args[0].bits, args[1].bits, width);
    if (!result->flags) {
        result->object = address->object;
        result->unknown = address->unknown;
        result->param = address->param;
    }
    return true;
}

static bool is_mask(const sp_value *operand, const sp_scalar *lane, sp_u128 absorbing) {
    return (operand->op == SP_OP_CONST || operand->op == SP_OP_BUILD) && sp_is_known(lane) &&
           lane->bits != absorbing;
}

// Those that the largest product may have.
static sp_u128 bits_of_product(const sp_scalar *args) {
    sp_u128 most;
    if (__builtin_mul_overflow(args[0].bits | args[0].unknown, args[1].bits, &most))
        return ~(sp_u128)0;
    for (uint32_t shift = 1; shift < SP_WORD_BITS; shift *= 2)
        most |= most >> shift;
    return most;
}

// Only the ops that pack and unpack bytes keep poison apart from its neighbours. An `and` with a
// variable does not, as it may stand for a `select`.
sp_scalar sp_confine_poison(const sp_machine *machine, const sp_value *op, const sp_scalar *args) {
    uint32_t width = sp_lane_type(op->args[0]->type)->bits;
    sp_u128 all = sp_low_bits(sp_lane_type(op->type)->bits);
    sp_u128 mask = all;
    if (op->op == SP_OP_AND || op->op == SP_OP_OR) {
        sp_u128 absorbing = op->op == SP_OP_AND ? 0 : all;
        bool masks =
            is_mask(op->args[0], &args[0], absorbing) || is_mask(op->args[1], &args[1], absorbing);
        mask = masks ? spread(op, args, width) : args[0].unknown | args[1].unknown;
    } else if ((op->op == SP_OP_ADD || op->op == SP_OP_SUB) && sp_is_null(&args[1])) {
        mask = args[0].unknown; // a vectorizer's lane that is only copied
    } else if (op->op == SP_OP_MUL && sp_is_known(&args[1])) {
        mask = spread(op, args, width) & bits_of_product(args) & all; // SROA's way to repeat a byte
    } else if (is_shift(op) || op->op == SP_OP_XOR || op->op == SP_OP_ADD || op->op == SP_OP_ZEXT ||
               op->op == SP_OP_SEXT || op->op == SP_OP_TRUNC || op->op == SP_OP_BSWAP) {
        mask = spread(op, args, width) & all;
    }
    if (mask == all)
        return sp_partly_poison(0, all);
    sp_scalar rest = compute(machine, op, args, width);
    return rest.flags ? rest : sp_partly_poison(rest.bits, mask);
}

// `args` has three elements, zeroed past the op's operands.
sp_scalar sp_integer_op(sp_machine *machine, const sp_value *op, const sp_scalar *args) {
    uint32_t width = sp_lane_type(op->args[0]->type)->bits;
    if (sp_has_trait(op, SP_TRAPS) && !check_division(machine, op, args, width))
        return sp_vague();
    uint16_t flags = args[0].flags | args[1].flags | args[2].flags;
    if (flags & SP_IS_UNUSABLE)
        return flags & SP_IS_POISON ? sp_poison() : sp_vague();
    if (op->op == SP_OP_CMP && !op->flags && (args[0].flags & SP_IS_NONZERO) &&
        sp_is_null(&args[1]) && (op->aux < SP_SLT || !is_negative(args[0].unknown, width)))
        return compute(machine, op, args, width);
    if ((op->op == SP_OP_XOR || op->op == SP_OP_SUB) && op->arg_count == 2 &&
        op->args[0] == op->args[1] && machine->cautious && args[0].unknown &&
        !(flags & SP_IS_UNDEF))
        return known(0, width);
    sp_scalar result;
    if ((args[0].object || args[1].object) && address_arithmetic(op, args, width, &result))
        return result;
    result = compute(machine, op, args, width);
    if (!(args[0].unknown | args[1].unknown | args[2].unknown))
        return result;
    if (result.flags || may_be_poison(op, args, width))
        return sp_vague();
    result.unknown = spread(op, args, width) & sp_low_bits(sp_lane_type(op->type)->bits);
    result.flags = result.unknown ? flags & SP_IS_UNDEF : 0;
    return result;
}
