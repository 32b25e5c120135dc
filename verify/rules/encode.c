// The solver's reading of an expression. It must agree with core/rules/expr.c, which a property
// test checks on every definition.
#include "verify/rules/encode.h"

#include <string.h>

#include "verify/rules/integers.h"

enum { WORD = 64 };

static sp_term constant(sp_encoder *e, uint64_t value) {
    return e->integers ? sp_integer(&e->terms, (int64_t)value) : sp_t_const(&e->terms, WORD, value);
}

static sp_term variable(sp_encoder *e, const char *name, bool is_flag) {
    sp_terms *t = &e->terms;
    sp_term made = sp_t_var(t, name, is_flag ? SP_BOOL : e->integers ? SP_INTEGER : WORD);
    if (made->width == SP_INTEGER)
        SP_PUSH(&t->arena, e->bounds, sp_integer_between(t, made, INT64_MIN, INT64_MAX));
    return made;
}

static sp_term operation(sp_encoder *e, sp_expr_kind kind, sp_term a, sp_term b) {
    sp_term result = (e->integers ? sp_on_integers : sp_on_bits)(&e->terms, kind, a, b);
    e->loose |= !result;
    return result ? result : variable(e, "bits", false);
}

static sp_term choice(sp_encoder *e, sp_term condition, sp_term then, sp_term otherwise) {
    return sp_integer_choice(&e->terms, condition, then, otherwise);
}

static sp_term word(sp_encoder *e, const sp_expr *expr) {
    sp_term term = sp_encode(e, expr);
    return term->width ? term : choice(e, term, constant(e, 1), constant(e, 0));
}

static sp_term equals(sp_encoder *e, sp_term a, uint64_t value) {
    return operation(e, SP_X_EQ, a, constant(e, value));
}

static sp_term truth(sp_encoder *e, const sp_expr *expr) {
    sp_term term = sp_encode(e, expr);
    return term->width ? sp_t_not(&e->terms, equals(e, term, 0)) : term;
}

sp_term sp_encode_between(sp_encoder *e, sp_term a, int64_t low, int64_t high) {
    return sp_t_and(&e->terms, operation(e, SP_X_AT_MOST, constant(e, (uint64_t)low), a),
                    operation(e, SP_X_AT_MOST, a, constant(e, (uint64_t)high)));
}

static sp_term name_input(sp_encoder *e, const char *name, sp_term term) {
    *sp_map_slot(&e->terms.arena, &e->by_name, name, strlen(name)) = (void *)term;
    SP_PUSH(&e->terms.arena, e->inputs, (sp_encoded_input){name, term});
    return term;
}

static sp_term input(sp_encoder *e, const sp_expr *expr) {
    sp_term known = sp_map_get(&e->by_name, expr->name, strlen(expr->name));
    return known ? known : name_input(e, expr->name, variable(e, expr->name, expr->is_flag));
}

// Each use of a function is a new variable, unless an earlier use had the same arguments. That
// leaves a formula of one theory, which the solver decides far faster.
static sp_term application(sp_encoder *e, const sp_expr *function) {
    sp_terms *t = &e->terms;
    sp_encoded_use use = {.name = function->name};
    for (uint32_t a = 0; a < function->count; a++)
        use.args[a] = word(e, function->operands[a]);
    for (uint32_t i = 0; i < e->uses.count; i++)
        if (e->uses.at[i].name == use.name &&
            memcmp((const void *)e->uses.at[i].args, (const void *)use.args, sizeof use.args) == 0)
            return e->uses.at[i].result;
    use.result = variable(e, function->name, function->is_flag);
    for (uint32_t i = 0; i < e->uses.count; i++) {
        sp_term same = sp_t_bool(t, e->uses.at[i].name == use.name);
        for (uint32_t a = 0; a < function->count && !sp_t_is_false(same); a++)
            same = sp_t_and(t, same, operation(e, SP_X_EQ, use.args[a], e->uses.at[i].args[a]));
        if (!sp_t_is_false(same))
            use.result = choice(e, same, e->uses.at[i].result, use.result);
    }
    SP_PUSH(&t->arena, e->uses, use);
    return use.result;
}

static sp_term unknown(sp_encoder *e, const sp_expr *expr) {
    if (!expr->count)
        return input(e, expr);
    if (strcmp(expr->name, "is_kept") != 0)
        return application(e, expr);
    sp_term kept = sp_t_bool(&e->terms, false);
    for (uint32_t op = 0; op < SP_OP_COUNT; op++)
        if (sp_ops[op].traits & (SP_KEPT | SP_ENDS_BLOCK))
            kept = sp_t_or(&e->terms, kept, equals(e, word(e, expr->operands[0]), op));
    return kept;
}

static sp_term table(sp_encoder *e, const sp_expr *expr) {
    sp_terms *t = &e->terms;
    sp_term code = word(e, expr->operands[SP_TABLE_KEY]);
    const sp_expr *otherwise = expr->operands[SP_TABLE_ELSE];
    if (sp_t_is_const(code)) {
        const sp_expr *row = code->value < SP_OP_COUNT ? expr->operands[code->value] : NULL;
        e->gap = row ? e->gap : expr->name;
        return word(e, row ? row : otherwise);
    }
    sp_term result = word(e, otherwise);
    bool done[SP_OP_COUNT] = {0};
    for (uint32_t first = 0; first < SP_OP_COUNT; first++) {
        const sp_expr *row = expr->operands[first];
        sp_term chosen = sp_t_bool(t, false);
        if (!row || done[first])
            continue;
        for (uint32_t op = first; op < SP_OP_COUNT; op++) {
            done[op] |= expr->operands[op] == row;
            if (expr->operands[op] == row)
                chosen = sp_t_or(t, chosen, equals(e, code, op));
        }
        result = choice(e, chosen, word(e, row), result);
    }
    return result;
}

// An operand that cannot matter is not encoded, so that it cannot make the formula loose.
static sp_term logic(sp_encoder *e, const sp_expr *expr) {
    sp_term (*branch)(sp_encoder *, const sp_expr *) = expr->is_flag ? truth : word;
    sp_term first = truth(e, expr->operands[0]);
    if (expr->kind == SP_X_NOT)
        return sp_t_not(&e->terms, first);
    if (expr->kind == SP_X_CHOOSE && sp_t_is_const(first))
        return branch(e, expr->operands[sp_t_is_false(first) ? 2 : 1]);
    if (expr->kind == SP_X_CHOOSE) {
        sp_term then = branch(e, expr->operands[1]);
        return choice(e, first, then, branch(e, expr->operands[2]));
    }
    if (sp_t_is_const(first) && sp_t_is_false(first) == (expr->kind == SP_X_ALL))
        return first;
    return (expr->kind == SP_X_ALL ? sp_t_and : sp_t_or)(&e->terms, first,
                                                         truth(e, expr->operands[1]));
}

static sp_term encode_new(sp_encoder *e, const sp_expr *expr) {
    const sp_expr *const *parts = expr->operands;
    if (expr->kind == SP_X_CONST)
        return expr->is_flag ? sp_t_bool(&e->terms, expr->value) : constant(e, expr->value);
    if (expr->kind == SP_X_INPUT)
        return input(e, expr);
    if (expr->kind == SP_X_UNKNOWN || expr->kind == SP_X_TABLE)
        return (expr->kind == SP_X_TABLE ? table : unknown)(e, expr);
    if (expr->kind < SP_X_EQ)
        return logic(e, expr);
    bool flags = expr->kind == SP_X_EQ && parts[0]->is_flag && parts[1]->is_flag;
    sp_term a = (flags ? truth : word)(e, parts[0]), b = (flags ? truth : word)(e, parts[1]);
    return flags ? sp_t_eq(&e->terms, a, b) : operation(e, expr->kind, a, b);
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

static sp_term any_mask(sp_encoder *e) {
    static const uint32_t widths[] = SP_PROVED_WIDTHS;
    sp_term mask = constant(e, (uint64_t)sp_low_bits(widths[0]));
    for (size_t i = 1; i < SP_COUNT_OF(widths); i++)
        mask = choice(e, e->widest ? sp_t_bool(&e->terms, true) : variable(e, "wider", true),
                      constant(e, (uint64_t)sp_low_bits(widths[i])), mask);
    return mask;
}

// A premise `input == value` gives the input that value, which lets much of the rest fold.
static sp_term assumed(sp_encoder *e, const sp_expr *expr) {
    if (expr->kind == SP_X_ALL) {
        sp_term first = assumed(e, expr->operands[0]);
        return sp_t_and(&e->terms, first, assumed(e, expr->operands[1]));
    }
    const sp_expr *named = expr->kind == SP_X_EQ ? expr->operands[0] : expr;
    if (named != expr && named->kind == SP_X_INPUT && !named->is_flag) {
        sp_term value = word(e, expr->operands[1]);
        if (!sp_map_get(&e->by_name, named->name, strlen(named->name)))
            name_input(e, named->name, value);
    }
    return truth(e, expr);
}

void sp_encode_claim(sp_encoder *e, const sp_claim *claim, sp_op op) {
    sp_terms *t = &e->terms;
    const sp_expr *each = sp_claim_clause(claim, "each");
    name_input(e, "machine.mask", any_mask(e));
    if (each && op != SP_ANY_OP)
        name_input(e, each->name, constant(e, op));
    sp_term shown = sp_t_bool(t, true);
    e->premise = each ? sp_encode_between(e, word(e, each), 0, SP_OP_COUNT - 1) : shown;
    for (uint32_t i = 0; i < claim->expansion.claimed.count; i++) {
        const sp_clause *clause = &claim->expansion.claimed.at[i];
        if (sp_lexeme_is(clause->label, "given"))
            e->premise = sp_t_and(t, e->premise, assumed(e, clause->meaning.words[0]));
        else if (sp_lexeme_is(clause->label, "show"))
            shown = sp_t_and(t, shown, truth(e, clause->meaning.words[0]));
    }
    for (uint32_t i = 0; i < e->bounds.count; i++)
        e->premise = sp_t_and(t, e->premise, e->bounds.at[i]);
    e->failure = sp_t_and(t, e->premise, sp_t_not(t, shown));
}

void sp_encoder_free(sp_encoder *encoder) {
    sp_terms_free(&encoder->terms);
    *encoder = (sp_encoder){0};
}
