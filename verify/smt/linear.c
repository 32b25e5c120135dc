#include "verify/smt/linear.h"

// No number is kept with more than SLACK bits above its width, so none overflows here.
enum { WIDEST = 64, SLACK = 24, FIELD = 8 };

// An integer between two bounds, which equals the bit-vector modulo 2^width. Or a boolean.
typedef struct number {
    sp_term term;
    sp_i128 low, high;
    uint32_t zeros; // it is a multiple of 2^zeros
} number;

typedef struct linearizer {
    sp_terms *t;
    const sp_formula *given;
    number *numbers; // beside the given terms. One that is too wide has no term
    SP_VEC(sp_term) bounds;
    bool exact;
} linearizer;

static sp_i128 power(uint32_t exponent) {
    return (sp_i128)1 << exponent;
}

static sp_term constant(linearizer *l, sp_i128 value) {
    return sp_t_node(l->t, SP_T_CONST, SP_INTEGER, (sp_u128)value, 0, NULL);
}

static sp_term node(linearizer *l, sp_term_kind kind, sp_term a, sp_term b) {
    return sp_t_node(l->t, kind, kind == SP_T_EQ || kind == SP_T_SLT ? SP_BOOL : SP_INTEGER, 0, 2,
                     (sp_term[]){a, b});
}

static number fixed(linearizer *l, sp_i128 value) {
    return (number){constant(l, value), value, value,
                    (uint64_t)value ? (uint32_t)__builtin_ctzll((uint64_t)value) : WIDEST};
}

static uint32_t fewer(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static number plus(linearizer *l, number a, number b) {
    if (a.low == a.high && b.low == b.high)
        return fixed(l, a.low + b.low);
    return !b.low && !b.high ? a
                             : (number){node(l, SP_T_ADD, a.term, b.term), a.low + b.low,
                                        a.high + b.high, fewer(a.zeros, b.zeros)};
}

static number times(linearizer *l, number a, sp_i128 factor) {
    if (a.low == a.high)
        return fixed(l, a.low * factor);
    return (number){node(l, SP_T_MUL, constant(l, factor), a.term),
                    (factor < 0 ? a.high : a.low) * factor, (factor < 0 ? a.low : a.high) * factor,
                    fewer(a.zeros + fixed(l, factor).zeros, WIDEST)};
}

static number choice(linearizer *l, sp_term condition, number a, number b) {
    return (number){sp_t_ite(l->t, condition, a.term, b.term), a.low < b.low ? a.low : b.low,
                    a.high > b.high ? a.high : b.high, fewer(a.zeros, b.zeros)};
}

// The one of the 2^width integers from `least` on that the number stands for.
static number wrapped(linearizer *l, number a, uint32_t width, sp_i128 least) {
    sp_i128 size = power(width), first = (a.low - least) >> width, last = (a.high - least) >> width;
    number result = plus(l, a, fixed(l, -first * size));
    if (first == last)
        return result;
    if (last - first > 2) {
        result.term = node(l, SP_T_UREM, plus(l, a, fixed(l, -least)).term, constant(l, size));
        result = plus(l, result, fixed(l, least));
        first = last;
    }
    while (first++ < last)
        result = choice(l, node(l, SP_T_SLT, a.term, constant(l, first * size + least)), result,
                        plus(l, a, fixed(l, -first * size)));
    return (number){result.term, least, least + size - 1, fewer(a.zeros, width)};
}

static number image(const linearizer *l, sp_term of) {
    return l->numbers[sp_formula_place(l->given, of)];
}

static number read_as(linearizer *l, sp_term of, bool is_signed) {
    return wrapped(l, image(l, of), of->width, is_signed ? -power(of->width - 1) : 0);
}

// Some bits of a term that is not computed. A function keeps its operands.
static number unknown(linearizer *l, sp_term of, uint32_t lowest, uint32_t width) {
    bool is_function = of->kind == SP_T_APPLY;
    for (uint32_t i = 0; i < of->arg_count; i++)
        is_function &= image(l, of->args[i]).term != NULL;
    sp_term *args = SP_NEW_ARRAY(&l->t->arena, sp_term, of->arg_count + 1);
    for (uint32_t i = 0; is_function && i < of->arg_count; i++)
        args[i] =
            (of->args[i]->width ? read_as(l, of->args[i], false) : image(l, of->args[i])).term;
    uint64_t name[] = {is_function ? (uint64_t)of->value : of->id, lowest, width, is_function};
    void **symbol = sp_map_slot(&l->t->arena, &l->t->functions, name, sizeof name);
    *symbol = *symbol ? *symbol : (void *)sp_t_var(l->t, NULL, width ? SP_INTEGER : SP_BOOL);
    sp_term made = *symbol;
    if (is_function)
        made = sp_t_node(l->t, SP_T_APPLY, made->width, made->value, of->arg_count, args);
    l->exact &= is_function || of->kind == SP_T_VAR;
    if (width)
        SP_PUSH(&l->t->arena, l->bounds,
                sp_t_and(l->t, node(l, SP_T_SLT, constant(l, -1), made),
                         node(l, SP_T_SLT, made, constant(l, power(width)))));
    return (number){made, 0, power(width) - 1, 0};
}

// Of what is too wide, each byte is a number of its own.
static number slice(linearizer *l, sp_term term) {
    uint32_t lowest = (uint32_t)term->value;
    number whole = image(l, term->args[0]);
    if (!whole.term) {
        bool is_in_byte = lowest % FIELD + term->width <= FIELD;
        whole = is_in_byte ? unknown(l, term->args[0], lowest - lowest % FIELD, FIELD)
                           : unknown(l, term->args[0], lowest, term->width);
        lowest = is_in_byte ? lowest % FIELD : 0;
    }
    if (!lowest)
        return whole;
    whole = wrapped(l, whole, lowest + term->width, 0);
    if (term->width == 1)
        return choice(l, node(l, SP_T_SLT, whole.term, constant(l, power(lowest))), fixed(l, 0),
                      fixed(l, 1));
    return (number){node(l, SP_T_UDIV, whole.term, constant(l, power(lowest))), whole.low >> lowest,
                    whole.high >> lowest, 0};
}

static sp_term connect(linearizer *l, sp_term_kind kind, sp_term a, sp_term b) {
    return (kind == SP_T_AND ? sp_t_and : kind == SP_T_OR ? sp_t_or : sp_t_xor)(l->t, a, b);
}

static number bitwise(linearizer *l, sp_term term) {
    sp_term a = term->args[0], b = term->args[1], zero = constant(l, 0);
    if (term->width == SP_BOOL)
        return (number){.term = connect(l, term->kind, image(l, a).term, image(l, b).term)};
    for (int i = 0; i < 2 && term->kind == SP_T_XOR; i++)
        if (sp_t_is_const(term->args[i]) && term->args[i]->value == (sp_u128)power(a->width - 1))
            return plus(l, image(l, a), image(l, b));
    if (term->width > 1)
        return unknown(l, term, 0, term->width);
    return choice(l,
                  connect(l, term->kind, node(l, SP_T_SLT, zero, read_as(l, a, false).term),
                          node(l, SP_T_SLT, zero, read_as(l, b, false).term)),
                  fixed(l, 1), fixed(l, 0));
}

static number by_constant(linearizer *l, sp_term term) {
    bool divides = term->kind != SP_T_MUL;
    number b = divides ? read_as(l, term->args[1], false) : image(l, term->args[1]);
    if (b.low != b.high || b.low <= (divides ? 0 : -power(SLACK)) || b.low >= power(SLACK))
        return unknown(l, term, 0, term->width);
    if (!divides)
        return times(l, image(l, term->args[0]), b.low);
    number a = read_as(l, term->args[0], false);
    return (number){node(l, term->kind, a.term, b.term), 0,
                    term->kind == SP_T_UDIV ? a.high / b.low : b.low - 1, 0};
}

// Z3 is slow to see that two multiples of a number are equal or that far apart, so it is told.
static sp_term compare(linearizer *l, sp_term term) {
    number a = read_as(l, term->args[0], term->kind == SP_T_SLT),
           b = read_as(l, term->args[1], term->kind == SP_T_SLT);
    number gap = fixed(l, power(fewer(a.zeros, b.zeros)) - 1);
    sp_term equal = node(l, SP_T_EQ, a.term, b.term);
    if (gap.low)
        SP_PUSH(&l->t->arena, l->bounds,
                SP_T_ANY(l->t, equal, node(l, SP_T_SLT, plus(l, a, gap).term, b.term),
                         node(l, SP_T_SLT, plus(l, b, gap).term, a.term)));
    return term->kind == SP_T_EQ ? equal : node(l, SP_T_SLT, a.term, b.term);
}

static number restate(linearizer *l, sp_term term) {
    number args[3] = {0};
    for (uint32_t i = 0; i < term->arg_count && i < SP_COUNT_OF(args); i++) {
        args[i] = image(l, term->args[i]);
        if (!args[i].term && term->kind != SP_T_EXTRACT)
            return unknown(l, term, 0, term->width);
    }
    // clang-format off
    switch (term->kind) {
    case SP_T_CONST:
        return term->width ? fixed(l, sp_sign_extend(term->value, term->width))
                           : (number){.term = sp_t_bool(l->t, term->value)};
    case SP_T_NOT:
        return term->width ? plus(l, times(l, args[0], -1), fixed(l, -1))
                           : (number){.term = sp_t_not(l->t, args[0].term)};
    case SP_T_AND: case SP_T_OR: case SP_T_XOR: return bitwise(l, term);
    case SP_T_ITE: return choice(l, args[0].term, args[1], args[2]);
    case SP_T_EQ: case SP_T_ULT: case SP_T_SLT:
        if (term->args[0]->width == SP_BOOL)
            break;
        return (number){.term = compare(l, term)};
    case SP_T_ADD: return plus(l, args[0], args[1]);
    case SP_T_SUB: return plus(l, args[0], times(l, args[1], -1));
    case SP_T_MUL: case SP_T_UDIV: case SP_T_UREM: return by_constant(l, term);
    case SP_T_CONCAT:
        return plus(l, times(l, args[0], power(term->args[1]->width)), read_as(l, term->args[1], false));
    case SP_T_EXTRACT: return slice(l, term);
    case SP_T_SEXT: return read_as(l, term->args[0], true);
    case SP_T_VAR: case SP_T_APPLY: case SP_T_SDIV: case SP_T_SREM: case SP_T_SHL: case SP_T_LSHR:
    case SP_T_ASHR: break;
    }
    // clang-format on
    return unknown(l, term, 0, term->width);
}

sp_linear sp_linearize(sp_terms *t, const sp_formula *given) {
    linearizer l = {t, given, SP_NEW_ARRAY(&t->arena, number, given->terms.count), .exact = true};
    for (uint32_t i = 0; i < given->terms.count; i++) {
        sp_term term = given->terms.at[i];
        if (term->width > WIDEST)
            continue;
        number it = restate(&l, term);
        sp_i128 most = power(term->width + SLACK);
        l.numbers[i] = it.low < -most || it.high > most ? wrapped(&l, it, term->width, 0) : it;
    }
    return (sp_linear){sp_t_and(t, sp_t_join(t, SP_T_AND, l.bounds.count, l.bounds.at),
                                l.numbers[given->terms.count - 1].term),
                       l.exact};
}
