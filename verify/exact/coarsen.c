// A coarser formula, which can hold wherever the given one does: each wide sum or product, and each
// use of an unknown function, becomes a variable of its own. Most obligations turn only on which of
// a few differences lie in which ranges, and without its adders the solver sees that far sooner.
//
// Where such a difference is compared with a constant, only the order of the constants matters. So
// they are numbered, and a narrow variable stands for the difference.
#include <stdlib.h>

#include "verify/exact/encoder.h"

enum { NARROWEST_HIDDEN = 32, MOST_OPERANDS = 3 };

typedef struct coarsener {
    sp_terms *t;
    sp_formula parts;
    SP_VEC(sp_i128) constants; // rising, once sorted
    uint32_t *ranks;           // beside them; two ranks are adjacent only if their constants are
    uint32_t rank_bits;
    sp_term *coarse, *narrow; // by place in `parts`
} coarsener;

static bool is_hidden(sp_term term) {
    if (term->kind == SP_T_APPLY)
        return true;
    // Such as the axiom that an object does not wrap.
    if (term->kind == SP_T_ULT)
        return term->args[0]->kind == SP_T_NOT || term->args[1]->kind == SP_T_NOT;
    if (term->kind < SP_T_ADD || term->kind > SP_T_ASHR || term->width < NARROWEST_HIDDEN)
        return false;
    return term->kind != SP_T_ADD || !sp_t_is_const(term->args[1]);
}

// Which operand is the constant, where the term compares one with a difference; else -1.
static int constant_operand(sp_term term) {
    if (term->kind != SP_T_EQ && term->kind != SP_T_SLT)
        return -1;
    for (int i = 0; i < 2; i++)
        if (sp_t_is_const(term->args[i]) && term->args[i]->width <= SP_WORD_BITS &&
            term->args[!i]->kind == SP_T_SUB && is_hidden(term->args[!i]))
            return i;
    return -1;
}

static sp_i128 signed_value(sp_term constant) {
    return sp_sign_extend(constant->value, constant->width);
}

static int compare_constants(const void *a, const void *b) {
    return (*(const sp_i128 *)a > *(const sp_i128 *)b) -
           (*(const sp_i128 *)a < *(const sp_i128 *)b);
}

static void rank_constants(coarsener *c) {
    for (uint32_t i = 0; i < c->parts.terms.count; i++) {
        sp_term term = c->parts.terms.at[i];
        int constant = constant_operand(term);
        if (constant >= 0)
            SP_PUSH(&c->parts.arena, c->constants, signed_value(term->args[constant]));
    }
    if (!c->constants.count)
        return;
    qsort(c->constants.at, c->constants.count, sizeof(sp_i128), compare_constants);
    c->ranks = SP_NEW_ARRAY(&c->parts.arena, uint32_t, c->constants.count);
    uint32_t rank = c->ranks[0] = 1;
    for (uint32_t i = 1; i < c->constants.count; i++) {
        sp_u128 gap = (sp_u128)c->constants.at[i] - (sp_u128)c->constants.at[i - 1];
        c->ranks[i] = rank += gap > 2 ? 2 : (uint32_t)gap;
    }
    c->rank_bits = 32 - (uint32_t)__builtin_clz(rank + 1);
}

static sp_term narrowed(coarsener *c, sp_term term, int constant) {
    sp_term *difference = &c->narrow[sp_formula_place(&c->parts, term->args[!constant])];
    if (!*difference)
        *difference = sp_t_var(c->t, "difference", c->rank_bits);
    sp_i128 value = signed_value(term->args[constant]);
    const sp_i128 *found =
        bsearch(&value, c->constants.at, c->constants.count, sizeof value, compare_constants);
    sp_term args[2];
    args[constant] = sp_t_const(c->t, c->rank_bits, c->ranks[found - c->constants.at]);
    args[!constant] = *difference;
    return (term->kind == SP_T_EQ ? sp_t_eq : sp_t_ult)(c->t, args[0], args[1]);
}

static sp_term coarse_term(coarsener *c, sp_term term) {
    if (term->kind == SP_T_VAR || is_hidden(term))
        return sp_t_var(c->t, "hidden", term->width);
    int constant = constant_operand(term);
    if (constant >= 0)
        return narrowed(c, term, constant);
    sp_term args[MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < term->arg_count; i++)
        args[i] = c->coarse[sp_formula_place(&c->parts, term->args[i])];
    return sp_t_node(c->t, term->kind, term->width, term->value, term->arg_count, args);
}

sp_term sp_x_coarsen(sp_terms *into, sp_term formula) {
    coarsener c = {.t = into};
    sp_formula_add(&c.parts, formula);
    rank_constants(&c);
    c.coarse = SP_NEW_ARRAY(&c.parts.arena, sp_term, c.parts.terms.count);
    c.narrow = SP_NEW_ARRAY(&c.parts.arena, sp_term, c.parts.terms.count);
    for (uint32_t i = 0; i < c.parts.terms.count; i++)
        c.coarse[i] = coarse_term(&c, c.parts.terms.at[i]);
    sp_term coarse = c.coarse[sp_formula_place(&c.parts, formula)];
    sp_arena_free(&c.parts.arena);
    return coarse;
}
