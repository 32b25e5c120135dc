// Constructors of arithmetic and of slices. Sums are kept as `base + constant`, so that two
// addresses with one base compare without the solver, and a value cut into bytes joins up again.
#include "verify/smt/sums.h"

typedef struct sum {
    sp_term base; // NULL for a constant
    sp_u128 constant;
} sum;

static sum split(sp_term a) {
    if (a->width <= SP_WORD_BITS && sp_t_is_const(a))
        return (sum){NULL, a->value};
    if (a->width <= SP_WORD_BITS && a->kind == SP_T_ADD && sp_t_is_const(a->args[1]))
        return (sum){a->args[0], a->args[1]->value};
    return (sum){a, 0};
}

static sp_term binary(sp_terms *t, sp_term_kind kind, sp_term a, sp_term b) {
    return sp_t_node(t, kind, a->width, 0, 2, (sp_term[]){a, b});
}

static sp_term plus_constant(sp_terms *t, sp_term base, uint32_t width, sp_u128 bits) {
    sp_term constant = sp_t_const(t, width, bits);
    if (!base)
        return constant;
    return constant->value ? binary(t, SP_T_ADD, base, constant) : base;
}

static sp_term fold_add(sp_terms *t, sp_term a, sp_term b) {
    sum x = split(a), y = split(b);
    if (!x.base || !y.base)
        return plus_constant(t, x.base ? x.base : y.base, a->width, x.constant + y.constant);
    sp_term gathered = sp_t_combine(t, a, 1, b, 1);
    return gathered        ? gathered
           : a->id < b->id ? binary(t, SP_T_ADD, a, b)
                           : binary(t, SP_T_ADD, b, a);
}

static sp_term fold_sub(sp_terms *t, sp_term a, sp_term b) {
    sum x = split(a), y = split(b);
    if (!y.base || x.base == y.base)
        return plus_constant(t, y.base ? NULL : x.base, a->width, x.constant - y.constant);
    // To take a remainder away rounds down.
    uint32_t low = b->kind == SP_T_CONCAT ? b->args[1]->width : 0;
    if (low && sp_t_is_false(b->args[0]) && b->args[1] == sp_t_extract(t, a, 0, low))
        return sp_t_concat(t, sp_t_extract(t, a, low, a->width - low), sp_t_const(t, low, 0));
    sp_term gathered = sp_t_combine(t, a, 1, b, ~(sp_u128)0);
    return gathered ? gathered : binary(t, SP_T_SUB, a, b);
}

sp_term sp_t_offset(sp_terms *t, sp_term a, int64_t by) {
    return sp_t_add(t, a, sp_t_sext(t, sp_t_const(t, 64, (uint64_t)by), a->width));
}

static sp_term shift_by_constant(sp_terms *t, sp_term_kind kind, sp_term a, sp_u128 amount) {
    uint32_t width = a->width;
    if (amount >= width && kind != SP_T_ASHR)
        return sp_t_const(t, width, 0);
    uint32_t by = amount >= width ? width - 1 : (uint32_t)amount;
    if (!by)
        return a;
    if (kind == SP_T_SHL)
        return sp_t_concat(t, sp_t_extract(t, a, 0, width - by), sp_t_const(t, by, 0));
    sp_term kept = sp_t_extract(t, a, by, width - by);
    return kind == SP_T_LSHR ? sp_t_zext(t, kept, width) : sp_t_sext(t, kept, width);
}

static bool is_power_of_two(sp_term a) {
    return sp_t_is_const(a) && a->value && a->value <= UINT64_MAX && !(a->value & (a->value - 1));
}

static sp_term multiply(sp_terms *t, sp_term a, sp_term b) {
    if (sp_t_is_const(a) && sp_t_is_const(b) && a->width <= SP_WORD_BITS)
        return sp_t_const(t, a->width, a->value * b->value);
    if (sp_t_is_const(a) == sp_t_is_const(b) ? a->id > b->id : sp_t_is_const(a))
        return multiply(t, b, a);
    if (sp_t_is_false(b))
        return b;
    if (is_power_of_two(b))
        return shift_by_constant(t, SP_T_SHL, a, (unsigned)__builtin_ctzll((uint64_t)b->value));
    sum parts = split(a);
    if (!sp_t_is_const(b) || a->width > SP_WORD_BITS)
        return binary(t, SP_T_MUL, a, b);
    sp_term product = binary(t, SP_T_MUL, parts.base, b),
            gathered = sp_t_combine(t, product, 1, b, parts.constant);
    return gathered ? gathered : binary(t, SP_T_MUL, a, b);
}

static sp_term divide(sp_terms *t, sp_term_kind kind, sp_term a, sp_term b) {
    if (is_power_of_two(b) && kind == SP_T_UDIV)
        return shift_by_constant(t, SP_T_LSHR, a, (unsigned)__builtin_ctzll((uint64_t)b->value));
    if (is_power_of_two(b) && kind == SP_T_UREM)
        return sp_t_and(t, a, sp_t_const(t, a->width, b->value - 1));
    if (!sp_t_is_const(a) || !sp_t_is_const(b) || !b->value || a->width > 64)
        return binary(t, kind, a, b);
    bool is_signed = kind == SP_T_SDIV || kind == SP_T_SREM;
    sp_i128 x = is_signed ? sp_sign_extend(a->value, a->width) : (sp_i128)a->value;
    sp_i128 y = is_signed ? sp_sign_extend(b->value, b->width) : (sp_i128)b->value;
    return sp_t_const(t, a->width,
                      (sp_u128)(kind == SP_T_UDIV || kind == SP_T_SDIV ? x / y : x % y));
}

static sp_term fold_arith(sp_terms *t, sp_term_kind kind, sp_term a, sp_term b) {
    switch (kind) {
    case SP_T_ADD:
        return sp_t_add(t, a, b);
    case SP_T_SUB:
        return sp_t_sub(t, a, b);
    case SP_T_MUL:
        return multiply(t, a, b);
    case SP_T_SHL:
    case SP_T_LSHR:
    case SP_T_ASHR:
        if (sp_t_is_const(b))
            return shift_by_constant(t, kind, a, b->value);
        return sp_t_is_false(a) ? a : binary(t, kind, a, b);
    default:
        return divide(t, kind, a, b);
    }
}

// One term for two slices that lie side by side, or NULL.
static sp_term joined(sp_terms *t, sp_term high, sp_term low) {
    uint32_t width = high->width + low->width;
    if (sp_t_is_const(high) && sp_t_is_const(low) && (width <= SP_WORD_BITS || !high->value))
        return sp_t_const(t, width,
                          high->value ? high->value << low->width | low->value : low->value);
    if (high->kind == SP_T_EXTRACT && low->kind == SP_T_EXTRACT && high->args[0] == low->args[0] &&
        high->value == low->value + low->width)
        return sp_t_extract(t, low->args[0], (uint32_t)low->value, width);
    if (high->kind == SP_T_ITE && low->kind == SP_T_ITE && high->args[0] == low->args[0]) {
        sp_term then = joined(t, high->args[1], low->args[1]);
        sp_term otherwise = then ? joined(t, high->args[2], low->args[2]) : NULL;
        return otherwise ? sp_t_ite(t, low->args[0], then, otherwise) : NULL;
    }
    return NULL;
}

static sp_term fold_concat(sp_terms *t, sp_term high, sp_term low) {
    sp_term whole = joined(t, high, low);
    if (whole)
        return whole;
    // Nesting only to the right gives the same pieces one term, however they were put together.
    if (high->kind == SP_T_CONCAT)
        return sp_t_concat(t, high->args[0], sp_t_concat(t, high->args[1], low));
    if (high->kind == SP_T_EXTRACT && high->value == low->width && sp_t_is_false(low) &&
        sp_t_low_zeros(high->args[0]) >= low->width)
        return sp_t_extract(t, high->args[0], 0, high->width + low->width);
    // A sum that is shifted left stays a sum.
    uint32_t width = high->width + low->width;
    sum parts = high->kind == SP_T_EXTRACT && !high->value ? split(high->args[0]) : (sum){0};
    if (parts.base && parts.constant && parts.base->width == width && sp_t_is_false(low))
        return sp_t_add(t, sp_t_concat(t, sp_t_extract(t, parts.base, 0, high->width), low),
                        sp_t_const(t, width, parts.constant << low->width));
    whole = low->kind == SP_T_CONCAT ? joined(t, high, low->args[0]) : NULL;
    if (whole)
        return sp_t_concat(t, whole, low->args[1]);
    return sp_t_node(t, SP_T_CONCAT, width, 0, 2, (sp_term[]){high, low});
}

static sp_term extract_from_concat(sp_terms *t, sp_term a, uint32_t lowest, uint32_t width) {
    uint32_t seam = a->args[1]->width;
    if (lowest >= seam)
        return sp_t_extract(t, a->args[0], lowest - seam, width);
    if (lowest + width <= seam)
        return sp_t_extract(t, a->args[1], lowest, width);
    return sp_t_concat(t, sp_t_extract(t, a->args[0], 0, lowest + width - seam),
                       sp_t_extract(t, a->args[1], lowest, seam - lowest));
}

static sp_term fold_extract(sp_terms *t, sp_term a, uint32_t lowest, uint32_t width) {
    if (width == a->width)
        return a;
    if (sp_t_is_const(a))
        return sp_t_const(t, width, lowest < SP_WORD_BITS ? a->value >> lowest : 0);
    if (a->kind == SP_T_EXTRACT)
        return sp_t_extract(t, a->args[0], lowest + (uint32_t)a->value, width);
    if (a->kind == SP_T_CONCAT)
        return extract_from_concat(t, a, lowest, width);
    // A summand with enough zeros leaves the low bits alone.
    for (int i = 0; i < 2 && (a->kind == SP_T_ADD || a->kind == SP_T_SUB) && width < 8; i++)
        if ((i || a->kind == SP_T_ADD) && sp_t_low_zeros(a->args[i]) >= lowest + width)
            return sp_t_extract(t, a->args[!i], lowest, width);
    if (a->kind == SP_T_NOT)
        return sp_t_not(t, sp_t_extract(t, a->args[0], lowest, width));
    if (a->kind == SP_T_SEXT && lowest + width <= a->args[0]->width)
        return sp_t_extract(t, a->args[0], lowest, width);
    if (a->kind == SP_T_SEXT && width == 1)
        return sp_t_extract(t, a->args[0], a->args[0]->width - 1, 1);
    if (a->kind == SP_T_ITE && sp_t_is_const(a->args[1]) && sp_t_is_const(a->args[2]))
        return sp_t_ite(t, a->args[0], sp_t_extract(t, a->args[1], lowest, width),
                        sp_t_extract(t, a->args[2], lowest, width));
    return sp_t_node(t, SP_T_EXTRACT, width, lowest, 1, &a);
}

sp_term sp_t_zext(sp_terms *t, sp_term a, uint32_t width) {
    if (width <= a->width)
        return sp_t_extract(t, a, 0, width);
    return sp_t_concat(t, sp_t_const(t, width - a->width, 0), a);
}

sp_term sp_t_sext(sp_terms *t, sp_term a, uint32_t width) {
    if (width <= a->width)
        return sp_t_extract(t, a, 0, width);
    if (sp_t_is_const(a) && (width <= SP_WORD_BITS || !a->value))
        return SP_T_FOLDED(t, sp_t_const(t, width, (sp_u128)sp_sign_extend(a->value, a->width)),
                           SP_T_SEXT, 0, a);
    if (a->kind == SP_T_SEXT)
        return SP_T_FOLDED(t, sp_t_sext(t, a->args[0], width), SP_T_SEXT, 0, a);
    if (a->kind == SP_T_CONCAT && sp_t_is_false(a->args[0]))
        return SP_T_FOLDED(t, sp_t_zext(t, a, width), SP_T_SEXT, 0, a);
    return sp_t_node(t, SP_T_SEXT, width, 0, 1, &a);
}

sp_term sp_t_arith(sp_terms *t, sp_term_kind kind, sp_term a, sp_term b) {
    return SP_T_FOLDED(t, fold_arith(t, kind, a, b), kind, 0, a, b);
}

sp_term sp_t_extract(sp_terms *t, sp_term a, uint32_t lowest, uint32_t width) {
    return SP_T_FOLDED(t, fold_extract(t, a, lowest, width), SP_T_EXTRACT, lowest, a);
}

SP_T_BINARY(sp_t_add, fold_add, SP_T_ADD)
SP_T_BINARY(sp_t_sub, fold_sub, SP_T_SUB)
SP_T_BINARY(sp_t_concat, fold_concat, SP_T_CONCAT)
