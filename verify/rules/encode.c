// The solver's reading of an expression. It must agree with core/rules/expr.c, which a property
// test checks on every definition.
#include "verify/rules/encode.h"

#include <string.h>

enum { WORD = 64 };

sp_term sp_encode_word(sp_encoder *e, const sp_expr *expr) {
    sp_terms *t = &e->terms;
    sp_term term = sp_encode(e, expr);
    return term->width ? term : sp_t_ite(t, term, sp_t_const(t, WORD, 1), sp_t_const(t, WORD, 0));
}

static sp_term truth(sp_encoder *e, const sp_expr *expr) {
    sp_term term = sp_encode(e, expr);
    return term->width ? sp_t_nonzero(&e->terms, term) : term;
}

static void **input_slot(sp_encoder *e, const sp_expr *input) {
    return sp_map_slot(&e->terms.arena, &e->by_name, input->name, strlen(input->name));
}

static sp_term input(sp_encoder *e, const sp_expr *expr) {
    void **slot = input_slot(e, expr);
    if (!*slot) {
        *slot = (void *)sp_t_var(&e->terms, expr->name, expr->is_flag ? SP_BOOL : WORD);
        SP_PUSH(&e->terms.arena, e->inputs, (sp_encoded_input){expr->name, *slot});
    }
    return *slot;
}

static sp_term is_op(sp_encoder *e, sp_term code, uint32_t op) {
    return sp_t_eq(&e->terms, code, sp_t_const(&e->terms, WORD, op));
}

static sp_term unknown(sp_encoder *e, const sp_expr *expr) {
    sp_terms *t = &e->terms;
    sp_term args[SP_MAX_PARAMS], kept = sp_t_bool(t, false);
    for (uint32_t i = 0; i < expr->count; i++)
        args[i] = sp_encode_word(e, expr->operands[i]);
    if (!expr->count)
        return input(e, expr);
    if (strcmp(expr->name, "is_kept") != 0)
        return sp_t_apply(t, expr->name, expr->is_flag ? SP_BOOL : WORD, expr->count, args);
    for (uint32_t op = 0; op < SP_OP_COUNT; op++)
        if (sp_ops[op].traits & (SP_KEPT | SP_ENDS_BLOCK))
            kept = sp_t_or(t, kept, is_op(e, args[0], op));
    return kept;
}

static sp_term table(sp_encoder *e, const sp_expr *expr) {
    sp_terms *t = &e->terms;
    sp_term code = sp_encode_word(e, expr->operands[SP_TABLE_KEY]);
    const sp_expr *otherwise = expr->operands[SP_TABLE_ELSE];
    if (sp_t_is_const(code)) {
        const sp_expr *row = code->value < SP_OP_COUNT ? expr->operands[code->value] : NULL;
        e->gap = row ? e->gap : expr->name;
        return sp_encode_word(e, row ? row : otherwise);
    }
    sp_term result = sp_encode_word(e, otherwise);
    bool done[SP_OP_COUNT] = {0};
    for (uint32_t first = 0; first < SP_OP_COUNT; first++) {
        const sp_expr *row = expr->operands[first];
        sp_term chosen = sp_t_bool(t, false);
        if (!row || done[first])
            continue;
        for (uint32_t op = first; op < SP_OP_COUNT; op++) {
            if (expr->operands[op] != row)
                continue;
            done[op] = true;
            chosen = sp_t_or(t, chosen, is_op(e, code, op));
        }
        result = sp_t_ite(t, chosen, sp_encode_word(e, row), result);
    }
    return result;
}

static sp_term on_words(sp_terms *t, sp_expr_kind kind, sp_term a, sp_term b) {
    switch (kind) {
    case SP_X_EQ:
        return sp_t_eq(t, a, b);
    case SP_X_LESS:
        return sp_t_slt(t, a, b);
    case SP_X_AT_MOST:
        return sp_t_sle(t, a, b);
    case SP_X_ADD:
        return sp_t_add(t, a, b);
    case SP_X_SUB:
        return sp_t_sub(t, a, b);
    case SP_X_AND:
        return sp_t_and(t, a, b);
    case SP_X_OR:
        return sp_t_or(t, a, b);
    case SP_X_XOR:
        return sp_t_xor(t, a, b);
    default:
        return sp_t_arith(t, kind == SP_X_SHL ? SP_T_SHL : SP_T_LSHR, a, b);
    }
}

static sp_term encode_new(sp_encoder *e, const sp_expr *expr) {
    sp_terms *t = &e->terms;
    const sp_expr *const *parts = expr->operands;
    sp_term (*branch)(sp_encoder *, const sp_expr *) = expr->is_flag ? truth : sp_encode_word;
    switch (expr->kind) {
    case SP_X_CONST:
        return expr->is_flag ? sp_t_bool(t, expr->value) : sp_t_const(t, WORD, expr->value);
    case SP_X_INPUT:
        return input(e, expr);
    case SP_X_UNKNOWN:
        return unknown(e, expr);
    case SP_X_TABLE:
        return table(e, expr);
    case SP_X_CHOOSE:
        return sp_t_ite(t, truth(e, parts[0]), branch(e, parts[1]), branch(e, parts[2]));
    case SP_X_NOT:
        return sp_t_not(t, truth(e, parts[0]));
    case SP_X_ALL:
        return sp_t_and(t, truth(e, parts[0]), truth(e, parts[1]));
    case SP_X_ANY:
        return sp_t_or(t, truth(e, parts[0]), truth(e, parts[1]));
    default:
        if (expr->kind == SP_X_EQ && parts[0]->is_flag && parts[1]->is_flag)
            return sp_t_eq(t, truth(e, parts[0]), truth(e, parts[1]));
        return on_words(t, expr->kind, sp_encode_word(e, parts[0]), sp_encode_word(e, parts[1]));
    }
}

sp_term sp_encode(sp_encoder *e, const sp_expr *expr) {
    sp_term term = sp_map_get(&e->by_node, (const void *)&expr, sizeof(void *));
    if (!term) {
        term = encode_new(e, expr);
        *sp_map_slot(&e->terms.arena, &e->by_node, (const void *)&expr, sizeof(void *)) =
            (void *)term;
    }
    return term;
}

void sp_encode_claim(sp_encoder *e, const sp_claims *claims, const sp_claim *claim, sp_op op) {
    sp_terms *t = &e->terms;
    const sp_expr *each = sp_claim_each(claim);
    if (each && op != SP_ANY_OP)
        *input_slot(e, each) = (void *)sp_t_const(t, WORD, op);
    sp_term shown = sp_t_bool(t, true);
    e->premise = truth(e, claims->real_machine);
    if (each)
        e->premise = sp_t_and(
            t, e->premise, sp_t_ult(t, sp_encode_word(e, each), sp_t_const(t, WORD, SP_OP_COUNT)));
    for (uint32_t i = 0; i < claim->expansion.claimed.count; i++) {
        const sp_clause *clause = &claim->expansion.claimed.at[i];
        if (sp_lexeme_is(clause->label, "given"))
            e->premise = sp_t_and(t, e->premise, truth(e, clause->meaning.words[0]));
        else if (sp_lexeme_is(clause->label, "show"))
            shown = sp_t_and(t, shown, truth(e, clause->meaning.words[0]));
    }
    e->failure = sp_t_and(t, e->premise, sp_t_not(t, shown));
}

void sp_encoder_free(sp_encoder *encoder) {
    sp_terms_free(&encoder->terms);
}
