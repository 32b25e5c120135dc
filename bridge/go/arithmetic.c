// Go's generic integer ops. Those that are not here, such as floats, stay opaque.
#include <ctype.h>
#include <stdlib.h>

#include "bridge/go/importer.h"

typedef enum form {
    BINARY,
    DIVIDE,
    ROTATE,
    COMPARE,
    SHIFT,
    RESIZE,
    UNARY,
    COUNT,
    LENGTH,
    MASK,
    FROM_ZERO,
    FLIP,
    TEST
} form;

// A row's name is the op's without its digits. The first number there is the operands' width.
static const struct row {
    const char *name;
    form form;
    int code;      // an op or a predicate
    uint32_t bits; // where the name has no number; 0 for a word
} rows[] = {
    {"Add", BINARY, SP_OP_ADD, 0},
    {"Sub", BINARY, SP_OP_SUB, 0},
    {"Mul", BINARY, SP_OP_MUL, 0},
    {"And", BINARY, SP_OP_AND, 0},
    {"Or", BINARY, SP_OP_OR, 0},
    {"Xor", BINARY, SP_OP_XOR, 0},
    {"Div", DIVIDE, SP_OP_SDIV, 0},
    {"Divu", DIVIDE, SP_OP_UDIV, 0},
    {"Mod", DIVIDE, SP_OP_SREM, 0},
    {"Modu", DIVIDE, SP_OP_UREM, 0},
    {"RotateLeft", ROTATE, SP_OP_FSHL, 0},
    {"Ctz", COUNT, SP_OP_CTTZ, 0},
    {"PopCount", COUNT, SP_OP_CTPOP, 0},
    {"BitLen", LENGTH, SP_OP_CTLZ, 0},
    {"Slicemask", MASK, SP_OP_ASHR, 0},
    {"AndB", BINARY, SP_OP_AND, 8},
    {"OrB", BINARY, SP_OP_OR, 8},
    {"Eq", COMPARE, SP_EQ, 0},
    {"Neq", COMPARE, SP_NE, 0},
    {"EqB", COMPARE, SP_EQ, 8},
    {"NeqB", COMPARE, SP_NE, 8},
    {"Less", COMPARE, SP_SLT, 0},
    {"Leq", COMPARE, SP_SLE, 0},
    {"LessU", COMPARE, SP_ULT, 0},
    {"LeqU", COMPARE, SP_ULE, 0},
    {"IsInBounds", COMPARE, SP_ULT, 0},
    {"IsSliceInBounds", COMPARE, SP_ULE, 0},
    {"Lshx", SHIFT, SP_OP_SHL, 0},
    {"RshUx", SHIFT, SP_OP_LSHR, 0},
    {"Rshx", SHIFT, SP_OP_ASHR, 0},
    {"ZeroExtto", RESIZE, SP_OP_ZEXT, 0},
    {"SignExtto", RESIZE, SP_OP_SEXT, 0},
    {"Truncto", RESIZE, SP_OP_TRUNC, 0},
    {"Bswap", UNARY, SP_OP_BSWAP, 0},
    {"Neg", FROM_ZERO, SP_OP_SUB, 0},
    {"Com", FLIP, SP_OP_XOR, 0},
    {"Not", TEST, SP_EQ, 8},
};

typedef struct spelling {
    char letters[24];
    uint32_t numbers[2];
} spelling;

static spelling spell(const char *op) {
    spelling s = {0};
    for (size_t letters = 0, numbers = 0; *op && letters + 1 < sizeof s.letters;) {
        if (isdigit((unsigned char)*op) && numbers < 2) {
            char *end = NULL;
            unsigned long bits = strtoul(op, &end, 10);
            if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
                return (spelling){0};
            s.numbers[numbers++] = (uint32_t)bits;
            op = end;
        } else {
            s.letters[letters++] = *op++;
        }
    }
    return s;
}

// A count of the width or more gives zero, or the sign, unless the shift claims to have none.
static sp_value *shift(importer *m, sp_op op, sp_value *value, sp_value *count, bool claims_bound) {
    const sp_type *type = value->type;
    sp_value *most = sp_go_constant(m, type, type->bits - 1);
    if (count->op == SP_OP_CONST && sp_const_bits(count) < type->bits) {
        sp_value *amount = sp_go_constant(m, type, (int64_t)sp_const_bits(count));
        return sp_go_emit(m, op, type, 2, (sp_value *[]){value, amount});
    }
    sp_value *beyond =
        op == SP_OP_ASHR ? EMIT(m, ASHR, type, value, most) : sp_go_constant(m, type, 0);
    if (claims_bound) {
        beyond = EMIT(m, OPAQUE, type, value, count);
        beyond->text = "a shift whose count is out of its bound";
    }
    if (count->op == SP_OP_CONST)
        return beyond;
    sp_value *fits = sp_go_compare(m, SP_ULT, count, sp_go_constant(m, count->type, type->bits));
    count =
        count->type->bits < type->bits ? EMIT(m, ZEXT, type, count) : sp_go_coerce(m, count, type);
    sp_value *amount = EMIT(m, AND, type, count, most);
    sp_value *shifted = sp_go_emit(m, op, type, 2, (sp_value *[]){value, amount});
    return EMIT(m, SELECT, type, fits, shifted, beyond);
}

// Only a constant divisor is sure not to trap. Division by any other stays opaque.
static sp_value *divide(importer *m, sp_op op, sp_value *left, sp_value *right) {
    sp_u128 divisor = right->op == SP_OP_CONST ? sp_const_bits(right) : 0;
    return divisor && divisor != sp_low_bits(left->type->bits)
               ? sp_go_emit(m, op, left->type, 2, (sp_value *[]){left, right})
               : NULL;
}

static sp_value *count_bits(importer *m, const struct row *row, const sp_go_value *value,
                            sp_value *operand) {
    const sp_type *type = operand->type, *result = sp_go_type_of(m, value);
    sp_value *count = sp_go_emit(m, (sp_op)row->code, type, 1, &operand);
    if (row->form == LENGTH)
        count = EMIT(m, SUB, type, sp_go_constant(m, type, type->bits), count);
    return result->kind == SP_TYPE_INT && result->bits > type->bits
               ? EMIT(m, ZEXT, result, count)
               : sp_go_coerce(m, count, result);
}

static bool had_claim(const importer *m, const sp_go_value *shift) {
    const sp_go_value *old = sp_go_value_at(&m->pair->sides[SP_GO_BEFORE], shift->id);
    return old && old->aux_int && !strncmp(old->op, shift->op, strcspn(shift->op, "x"));
}

static sp_value *apply(importer *m, const struct row *row, const sp_go_value *value,
                       const sp_type *type, const sp_type *second) {
    const sp_type *byte = sp_int_type(m->module, 8);
    sp_value *left = sp_go_operand(m, value, 0, type), *right = NULL;
    if (row->form <= SHIFT)
        right = sp_go_operand(m, value, 1, row->form == ROTATE ? NULL : second);
    if (row->bits == 8) {
        sp_go_know_truth(m, left);
        sp_go_know_truth(m, right);
    }
    switch (row->form) {
    case DIVIDE:
        return divide(m, (sp_op)row->code, left, right);
    case ROTATE: // only the count's low bits matter
        right = right->type->kind == SP_TYPE_INT && right->type->bits < type->bits
                    ? EMIT(m, ZEXT, type, right)
                    : sp_go_coerce(m, right, type);
        return EMIT(m, FSHL, type, left, left, right);
    case COUNT:
    case LENGTH:
        return count_bits(m, row, value, left);
    case MASK:
        return EMIT(m, ASHR, type, EMIT(m, SUB, type, sp_go_constant(m, type, 0), left),
                    sp_go_constant(m, type, type->bits - 1));
    case BINARY:
        return sp_go_emit(m, (sp_op)row->code, type, 2, (sp_value *[]){left, right});
    case TEST:
    case COMPARE:
        right = right ? right : sp_go_constant(m, type, 0);
        return EMIT(m, ZEXT, byte, sp_go_compare(m, (sp_predicate)row->code, left, right));
    case SHIFT:
        // Before's claims rest on what earlier passes knew, so only a new one is in question.
        return shift(m, (sp_op)row->code, left, right,
                     value->aux_int && m->which == SP_GO_AFTER &&
                         !(m->rewrites && had_claim(m, value)) &&
                         sp_go_is_changed(m, SP_GO_AFTER, value));
    case FROM_ZERO:
        return EMIT(m, SUB, type, sp_go_constant(m, type, 0), left);
    case FLIP:
        return EMIT(m, XOR, type, left, sp_go_constant(m, type, -1));
    default:
        return sp_go_emit(m, (sp_op)row->code, second, 1, &left);
    }
}

sp_value *sp_go_arithmetic(importer *m, const sp_go_value *value) {
    spelling s = spell(value->op);
    for (const struct row *row = rows; row < rows + SP_COUNT_OF(rows); row++) {
        if (strcmp(row->name, s.letters) != 0)
            continue;
        uint32_t bits = s.numbers[0] ? s.numbers[0] : row->bits;
        const sp_type *type = bits ? sp_int_type(m->module, bits) : m->word;
        return apply(m, row, value, type,
                     s.numbers[1] ? sp_int_type(m->module, s.numbers[1]) : type);
    }
    return NULL;
}
