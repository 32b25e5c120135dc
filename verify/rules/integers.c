// Each term here stays between -2^63 and 2^63 - 1, if its operands do.
#include "verify/rules/integers.h"

enum { WORD = 64 };

sp_term sp_on_bits(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term b) {
    static sp_term (*const makers[])(sp_terms *, sp_term, sp_term) = {
        [SP_X_EQ] = sp_t_eq,   [SP_X_LESS] = sp_t_slt, [SP_X_AT_MOST] = sp_t_sle,
        [SP_X_ADD] = sp_t_add, [SP_X_SUB] = sp_t_sub,  [SP_X_AND] = sp_t_and,
        [SP_X_OR] = sp_t_or,   [SP_X_XOR] = sp_t_xor};
    return kind < SP_X_SHL ? makers[kind](t, a, b)
                           : sp_t_arith(t, kind == SP_X_SHL ? SP_T_SHL : SP_T_LSHR, a, b);
}

sp_term sp_integer(sp_terms *t, sp_i128 value) {
    return sp_t_node(t, SP_T_CONST, SP_INTEGER, (sp_u128)value, 0, NULL);
}

static sp_term power(sp_terms *t, uint32_t exponent) {
    return sp_integer(t, (sp_i128)1 << exponent);
}

static sp_term node(sp_terms *t, sp_term_kind kind, sp_term a, sp_term b) {
    uint32_t width = kind == SP_T_EQ || kind == SP_T_SLT ? SP_BOOL : SP_INTEGER;
    return sp_t_node(t, kind, width, 0, 2, (sp_term[]){a, b});
}

sp_term sp_integer_between(sp_terms *t, sp_term a, int64_t low, int64_t high) {
    return sp_t_not(t, sp_t_or(t, node(t, SP_T_SLT, a, sp_integer(t, low)),
                               node(t, SP_T_SLT, sp_integer(t, high), a)));
}

sp_term sp_integer_choice(sp_terms *t, sp_term condition, sp_term then, sp_term otherwise) {
    if (then->width != SP_INTEGER)
        return sp_t_ite(t, condition, then, otherwise);
    if (sp_t_is_const(condition) || then == otherwise)
        return sp_t_is_false(condition) ? otherwise : then;
    return sp_t_node(t, SP_T_ITE, SP_INTEGER, 0, 3, (sp_term[]){condition, then, otherwise});
}

// Of a sum or a difference, which is off by one turn at most.
static sp_term wrapped(sp_terms *t, sp_term a) {
    sp_term raised = sp_integer_choice(t, node(t, SP_T_SLT, a, sp_integer(t, INT64_MIN)),
                                       node(t, SP_T_ADD, a, power(t, WORD)), a);
    return sp_integer_choice(t, node(t, SP_T_SLT, sp_integer(t, INT64_MAX), a),
                             node(t, SP_T_SUB, a, power(t, WORD)), raised);
}

// The bits below this one; all 64 of them keep their sign.
static sp_term lowest_bits(sp_terms *t, sp_term a, uint32_t count) {
    return count == WORD ? a : count ? node(t, SP_T_UREM, a, power(t, count)) : sp_integer(t, 0);
}

// Adds up each run of ones in the mask.
static sp_term masked(sp_terms *t, sp_term a, uint64_t mask) {
    sp_term sum = NULL;
    for (uint32_t low = 0, high; low < WORD; low = high + 1) {
        for (high = low; high < WORD && mask >> high & 1;)
            high++;
        if (high == low)
            continue;
        sp_term run = lowest_bits(t, a, high);
        run = low ? node(t, SP_T_SUB, run, lowest_bits(t, a, low)) : run;
        sum = sum ? node(t, SP_T_ADD, sum, run) : run;
    }
    return sum ? sum : sp_integer(t, 0);
}

static sp_term shifted(sp_terms *t, sp_expr_kind kind, sp_term a, uint64_t by) {
    if (!by || by >= WORD)
        return by ? sp_integer(t, 0) : a;
    if (kind == SP_X_SHR) {
        sp_term natural = sp_integer_choice(t, node(t, SP_T_SLT, a, sp_integer(t, 0)),
                                            node(t, SP_T_ADD, a, power(t, WORD)), a);
        return node(t, SP_T_UDIV, natural, power(t, (uint32_t)by));
    }
    sp_term product = node(t, SP_T_MUL, power(t, (uint32_t)by), a);
    return sp_integer_choice(t, sp_integer_between(t, product, INT64_MIN, INT64_MAX), product,
                             wrapped(t, node(t, SP_T_UREM, product, power(t, WORD))));
}

static sp_term with_constant(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term constant) {
    if (kind == SP_X_SHL || kind == SP_X_SHR)
        return shifted(t, kind, a, (uint64_t)constant->value);
    sp_term both = masked(t, a, (uint64_t)constant->value);
    sp_term either = node(t, SP_T_SUB, node(t, SP_T_ADD, a, constant), both);
    return kind == SP_X_AND ? both : kind == SP_X_OR ? either : node(t, SP_T_SUB, either, both);
}

// A constant, or a choice among a few.
static bool is_settled(sp_term a, uint32_t depth) {
    return sp_t_is_const(a) || (depth && a->kind == SP_T_ITE && is_settled(a->args[1], depth - 1) &&
                                is_settled(a->args[2], depth - 1));
}

static sp_term in_case(sp_term a, sp_term condition, uint32_t side) {
    return a->kind == SP_T_ITE && a->args[0] == condition ? a->args[side] : a;
}

static sp_term by_cases(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term b, sp_term condition) {
    sp_term then = sp_on_integers(t, kind, in_case(a, condition, 1), in_case(b, condition, 1));
    sp_term otherwise = sp_on_integers(t, kind, in_case(a, condition, 2), in_case(b, condition, 2));
    return then && otherwise ? sp_integer_choice(t, condition, then, otherwise) : NULL;
}

sp_term sp_on_integers(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term b) {
    enum { DEPTH = 4 };
    if (sp_t_is_const(a) && sp_t_is_const(b)) {
        sp_term folded = sp_on_bits(t, kind, sp_t_const(t, WORD, (uint64_t)a->value),
                                    sp_t_const(t, WORD, (uint64_t)b->value));
        return folded->width ? sp_integer(t, (int64_t)folded->value) : folded;
    }
    bool bitwise = kind >= SP_X_AND, a_settled = is_settled(a, DEPTH);
    bool b_settled = is_settled(b, DEPTH);
    if (!sp_t_is_const(b) && b_settled && (bitwise || a_settled))
        return by_cases(t, kind, a, b, b->args[0]);
    if (!sp_t_is_const(a) && a_settled && (bitwise || b_settled))
        return by_cases(t, kind, a, b, a->args[0]);
    if (bitwise)
        return b_settled                      ? with_constant(t, kind, a, b)
               : a_settled && kind < SP_X_SHL ? with_constant(t, kind, b, a)
                                              : NULL;
    if (kind == SP_X_ADD || kind == SP_X_SUB)
        return wrapped(t, node(t, kind == SP_X_ADD ? SP_T_ADD : SP_T_SUB, a, b));
    if (a == b)
        return sp_t_bool(t, kind != SP_X_LESS);
    return kind == SP_X_AT_MOST ? sp_t_not(t, node(t, SP_T_SLT, b, a))
                                : node(t, kind == SP_X_EQ ? SP_T_EQ : SP_T_SLT, a, b);
}
