// Constructors of boolean and bitwise terms, choices and comparisons.
#include "verify/smt/sums.h"

static bool foldable(sp_term a, sp_term b) {
    return sp_t_is_const(a) && sp_t_is_const(b) && a->width <= SP_WORD_BITS;
}

static bool opposite(sp_term a, sp_term b) {
    return (a->kind == SP_T_NOT && a->args[0] == b) || (b->kind == SP_T_NOT && b->args[0] == a);
}

static bool has_operand(sp_term a, sp_term_kind kind, sp_term operand) {
    return a->kind == kind && (a->args[0] == operand || a->args[1] == operand);
}

static sp_term commuting(sp_terms *t, sp_term_kind kind, uint32_t width, sp_term a, sp_term b) {
    return sp_t_node(t, kind, width, 0, 2, a->id < b->id ? (sp_term[]){a, b} : (sp_term[]){b, a});
}

// Such as a value that was widened or shifted. Bitwise ops go to its pieces, so that bytes that
// are or-ed together become the word that they were cut from.
static bool has_constant_piece(sp_term a) {
    for (; a->kind == SP_T_CONCAT; a = a->args[a->args[1]->kind == SP_T_CONCAT])
        if (sp_t_is_const(a->args[0]) || sp_t_is_const(a->args[1]))
            return true;
    return false;
}

// NULL where neither has such pieces.
static sp_term piecewise(sp_terms *t, sp_term (*op)(sp_terms *, sp_term, sp_term), sp_term a,
                         sp_term b) {
    sp_term cut = has_constant_piece(a) ? a : b;
    if (!has_constant_piece(cut))
        return NULL;
    uint32_t low = cut->args[1]->width, high = cut->width - low;
    sp_term upper = op(t, sp_t_extract(t, a, low, high), sp_t_extract(t, b, low, high));
    return sp_t_concat(t, upper, op(t, sp_t_extract(t, a, 0, low), sp_t_extract(t, b, 0, low)));
}

static sp_term fold_not(sp_terms *t, sp_term a) {
    if (foldable(a, a))
        return sp_t_const(t, a->width, ~a->value);
    if (a->kind == SP_T_ITE && foldable(a->args[1], a->args[2]))
        return sp_t_ite(t, a->args[0], sp_t_not(t, a->args[1]), sp_t_not(t, a->args[2]));
    if (a->width <= SP_WORD_BITS && has_constant_piece(a)) {
        sp_term upper = sp_t_not(t, a->args[0]);
        return sp_t_concat(t, upper, sp_t_not(t, a->args[1]));
    }
    return a->kind == SP_T_NOT ? a->args[0] : sp_t_node(t, SP_T_NOT, a->width, 0, 1, &a);
}

// A mask of one run of ones leaves a slice between zeros. NULL for any other operands.
static sp_term masked(sp_terms *t, sp_term a, sp_term mask) {
    if (!sp_t_is_const(mask) || a->width > 64)
        return NULL;
    uint32_t low = (uint32_t)__builtin_ctzll((uint64_t)mask->value);
    sp_u128 run = mask->value >> low;
    if (run & (run + 1))
        return NULL;
    sp_term slice = sp_t_extract(t, a, low, (uint32_t)__builtin_popcountll((uint64_t)run));
    return sp_t_zext(t, low ? sp_t_concat(t, slice, sp_t_const(t, low, 0)) : slice, a->width);
}

static sp_term fold_and(sp_terms *t, sp_term a, sp_term b) {
    if (a == b || sp_t_is_false(a) || sp_t_is_true(b) || has_operand(a, SP_T_AND, b) ||
        has_operand(b, SP_T_OR, a))
        return a;
    if (sp_t_is_false(b) || sp_t_is_true(a) || has_operand(b, SP_T_AND, a) ||
        has_operand(a, SP_T_OR, b))
        return b;
    if (foldable(a, b))
        return sp_t_const(t, a->width, a->value & b->value);
    if (opposite(a, b))
        return sp_t_const(t, a->width, 0);
    sp_term pieces = sp_t_is_const(a) ? masked(t, b, a) : masked(t, a, b);
    pieces = pieces ? pieces : piecewise(t, sp_t_and, a, b);
    return pieces ? pieces : commuting(t, SP_T_AND, a->width, a, b);
}

// (x and c) or (x and not c) is x: the guard of a join is then that of the branch.
static sp_term rejoined(sp_term a, sp_term b) {
    if (a->kind != SP_T_AND || b->kind != SP_T_AND)
        return NULL;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            if (a->args[i] == b->args[j] && opposite(a->args[!i], b->args[!j]))
                return a->args[i];
    return NULL;
}

static sp_term fold_or(sp_terms *t, sp_term a, sp_term b) {
    if (a == b || sp_t_is_true(a) || sp_t_is_false(b) || has_operand(a, SP_T_OR, b))
        return a;
    if (sp_t_is_true(b) || sp_t_is_false(a) || has_operand(b, SP_T_OR, a))
        return b;
    if (foldable(a, b))
        return sp_t_const(t, a->width, a->value | b->value);
    if (opposite(a, b))
        return sp_t_ones(t, a->width);
    sp_term simpler = a->width == SP_BOOL ? rejoined(a, b) : piecewise(t, sp_t_or, a, b);
    return simpler ? simpler : commuting(t, SP_T_OR, a->width, a, b);
}

static bool is_choice_of_constants(sp_term a) {
    return a->kind == SP_T_ITE && sp_t_is_const(a->args[1]) && sp_t_is_const(a->args[2]);
}

static sp_term fold_xor(sp_terms *t, sp_term a, sp_term b) {
    if (a == b)
        return sp_t_const(t, a->width, 0);
    if (foldable(a, b))
        return sp_t_const(t, a->width, a->value ^ b->value);
    if (sp_t_is_false(a) || sp_t_is_false(b))
        return sp_t_is_false(a) ? b : a;
    if (sp_t_is_true(a) || sp_t_is_true(b))
        return sp_t_not(t, sp_t_is_true(a) ? b : a);
    if (a->kind == SP_T_NOT || b->kind == SP_T_NOT)
        return sp_t_not(t, a->kind == SP_T_NOT ? sp_t_xor(t, a->args[0], b)
                                               : sp_t_xor(t, a, b->args[0]));
    if (has_operand(a, SP_T_XOR, b))
        return a->args[a->args[0] == b];
    if (has_operand(b, SP_T_XOR, a))
        return b->args[b->args[0] == a];
    if (a->width == 1 && is_choice_of_constants(a) && is_choice_of_constants(b))
        return sp_t_mask(t, sp_t_xor(t, sp_t_nonzero(t, a), sp_t_nonzero(t, b)), 1);
    return commuting(t, SP_T_XOR, a->width, a, b);
}

sp_term sp_t_implies(sp_terms *t, sp_term a, sp_term b) {
    return sp_t_or(t, sp_t_not(t, a), b);
}

sp_term sp_t_join(sp_terms *t, sp_term_kind kind, uint32_t count, const sp_term *terms) {
    if (count <= 1)
        return count ? terms[0] : sp_t_bool(t, kind == SP_T_AND);
    sp_term first = sp_t_join(t, kind, count / 2, terms);
    sp_term rest = sp_t_join(t, kind, count - count / 2, terms + count / 2);
    return kind == SP_T_AND ? sp_t_and(t, first, rest) : sp_t_or(t, first, rest);
}

static sp_term fold_ite(sp_terms *t, sp_term condition, sp_term then, sp_term otherwise) {
    if (sp_t_is_const(condition))
        return condition->value ? then : otherwise;
    if (condition->kind == SP_T_NOT)
        return sp_t_ite(t, condition->args[0], otherwise, then);
    if (then->kind == SP_T_ITE && then->args[0] == condition)
        then = then->args[1];
    if (otherwise->kind == SP_T_ITE && otherwise->args[0] == condition)
        otherwise = otherwise->args[2];
    if (then == otherwise)
        return then;
    if (then->width == SP_BOOL && sp_t_is_const(then))
        return then->value ? sp_t_or(t, condition, otherwise)
                           : sp_t_and(t, sp_t_not(t, condition), otherwise);
    if (then->width == SP_BOOL && sp_t_is_const(otherwise))
        return otherwise->value ? sp_t_implies(t, condition, then) : sp_t_and(t, condition, then);
    return sp_t_node(t, SP_T_ITE, then->width, 0, 3, (sp_term[]){condition, then, otherwise});
}

static sp_term without_offset(sp_term a) {
    return a->kind == SP_T_ADD && sp_t_is_const(a->args[1]) ? a->args[0] : a;
}

// It is made of the low ends of other terms, and the solver does best to see it whole.
static bool is_loaded_number(sp_term a) {
    return a->args[0]->kind == SP_T_EXTRACT && !a->args[0]->value && !has_constant_piece(a);
}

static sp_term fold_eq(sp_terms *t, sp_term a, sp_term b) {
    if (a == b)
        return sp_t_bool(t, true);
    if (a->width == SP_BOOL)
        return sp_t_not(t, sp_t_xor(t, a, b));
    if (sp_t_is_const(a) && !sp_t_is_const(b))
        return sp_t_eq(t, b, a);
    // Distinct terms with one base differ in their offsets.
    if (sp_t_is_const(a) || (without_offset(a) == without_offset(b) && a->width <= SP_WORD_BITS))
        return sp_t_bool(t, false);
    if (sp_t_is_const(b) && is_choice_of_constants(a))
        return sp_t_ite(t, a->args[0], sp_t_bool(t, a->args[1] == b),
                        sp_t_bool(t, a->args[2] == b));
    if (sp_t_is_const(b) && a->kind == SP_T_CONCAT && !is_loaded_number(a)) {
        uint32_t low = a->args[1]->width;
        return sp_t_and(t, sp_t_eq(t, a->args[0], sp_t_extract(t, b, low, a->width - low)),
                        sp_t_eq(t, a->args[1], sp_t_extract(t, b, 0, low)));
    }
    if (sp_t_is_const(b) && without_offset(a) != a && a->args[0]->kind == SP_T_CONCAT &&
        sp_t_is_false(a->args[0]->args[0]) && a->width <= SP_WORD_BITS)
        return sp_t_eq(t, a->args[0], sp_t_sub(t, b, a->args[1]));
    sp_term sides[] = {a, b};
    if (!sp_t_is_const(b) && (sp_t_is_sum(a) || sp_t_is_sum(b)) && sp_t_cancel(t, sides) &&
        sp_t_is_const(sides[1]))
        return sp_t_eq(t, sides[0], sides[1]);
    return commuting(t, SP_T_EQ, SP_BOOL, sides[0], sides[1]);
}

sp_term sp_t_ne(sp_terms *t, sp_term a, sp_term b) {
    return sp_t_not(t, sp_t_eq(t, a, b));
}

sp_term sp_t_is_zero(sp_terms *t, sp_term a) {
    return sp_t_eq(t, a, sp_t_const(t, a->width, 0));
}

sp_term sp_t_nonzero(sp_terms *t, sp_term a) {
    return sp_t_not(t, sp_t_is_zero(t, a));
}

static sp_term fold_ult(sp_terms *t, sp_term a, sp_term b) {
    if (a == b || sp_t_is_false(b))
        return sp_t_bool(t, false);
    if (foldable(a, b))
        return sp_t_bool(t, a->value < b->value);
    if (sp_t_is_const(b) && b->value == 1)
        return sp_t_is_zero(t, a);
    return sp_t_node(t, SP_T_ULT, SP_BOOL, 0, 2, (sp_term[]){a, b});
}

static sp_term fold_slt(sp_terms *t, sp_term a, sp_term b) {
    if (a == b)
        return sp_t_bool(t, false);
    if (foldable(a, b))
        return sp_t_bool(t,
                         sp_sign_extend(a->value, a->width) < sp_sign_extend(b->value, b->width));
    return sp_t_node(t, SP_T_SLT, SP_BOOL, 0, 2, (sp_term[]){a, b});
}

sp_term sp_t_ule(sp_terms *t, sp_term a, sp_term b) {
    return sp_t_not(t, sp_t_ult(t, b, a));
}

sp_term sp_t_sle(sp_terms *t, sp_term a, sp_term b) {
    return sp_t_not(t, sp_t_slt(t, b, a));
}

sp_term sp_t_mask(sp_terms *t, sp_term condition, uint32_t width) {
    return sp_t_ite(t, condition, sp_t_ones(t, width), sp_t_const(t, width, 0));
}

sp_term sp_t_not(sp_terms *t, sp_term a) {
    return SP_T_FOLDED(t, fold_not(t, a), SP_T_NOT, 0, a);
}

sp_term sp_t_ite(sp_terms *t, sp_term condition, sp_term then, sp_term otherwise) {
    return SP_T_FOLDED(t, fold_ite(t, condition, then, otherwise), SP_T_ITE, 0, condition, then,
                       otherwise);
}

SP_T_BINARY(sp_t_and, fold_and, SP_T_AND)
SP_T_BINARY(sp_t_or, fold_or, SP_T_OR)
SP_T_BINARY(sp_t_xor, fold_xor, SP_T_XOR)
SP_T_BINARY(sp_t_eq, fold_eq, SP_T_EQ)
SP_T_BINARY(sp_t_ult, fold_ult, SP_T_ULT)
SP_T_BINARY(sp_t_slt, fold_slt, SP_T_SLT)
