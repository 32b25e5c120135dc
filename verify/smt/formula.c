#include "verify/smt/formula.h"

void sp_formula_clear(sp_formula *formula) {
    for (uint32_t i = 0; i < formula->ids.count; i++)
        formula->places.at[formula->ids.at[i]] = 0;
    formula->terms.count = formula->ids.count = 0;
}

static sp_term unlisted_operand(const sp_formula *formula, sp_term term) {
    for (uint32_t i = 0; i < term->arg_count; i++)
        if (!formula->places.at[term->args[i]->id])
            return term->args[i];
    return NULL;
}

void sp_formula_add(sp_formula *formula, sp_term term) {
    // Operands are older than their user, so their ids are lower.
    while (formula->places.count <= term->id)
        SP_PUSH(&formula->arena, formula->places, 0);
    if (!formula->places.at[term->id])
        SP_PUSH(&formula->arena, formula->stack, term);
    while (formula->stack.count) {
        sp_term top = formula->stack.at[formula->stack.count - 1];
        sp_term operand = unlisted_operand(formula, top);
        if (operand) {
            SP_PUSH(&formula->arena, formula->stack, operand);
            continue;
        }
        formula->stack.count--;
        SP_PUSH(&formula->arena, formula->terms, top);
        SP_PUSH(&formula->arena, formula->ids, top->id);
        formula->places.at[top->id] = formula->terms.count;
    }
}

// A variable is known by its place alone, and a function by its first use.
static sp_u128 canonical_value(sp_formula *formula, sp_term term, sp_arena *scratch,
                               sp_map *first_uses) {
    if (term->kind != SP_T_APPLY)
        return term->kind == SP_T_VAR ? 0 : term->value;
    void **first = sp_map_slot(scratch, first_uses, &term->value, sizeof term->value);
    if (!*first)
        *first = (void *)term;
    return sp_formula_place(formula, *first);
}

void sp_formula_make_key(sp_formula *formula) {
    sp_arena scratch = {0};
    sp_map first_uses = {0};
    formula->key.count = 0;
    for (uint32_t i = 0; i < formula->terms.count; i++) {
        sp_term term = formula->terms.at[i];
        sp_u128 value = canonical_value(formula, term, &scratch, &first_uses);
        uint32_t value_words = value >> 32 ? 4 : value != 0;
        SP_PUSH(&formula->arena, formula->key,
                term->kind | value_words << 8 | term->arg_count << 11);
        SP_PUSH(&formula->arena, formula->key, term->width);
        for (uint32_t word = 0; word < value_words; word++)
            SP_PUSH(&formula->arena, formula->key, (uint32_t)(value >> 32 * word));
        for (uint32_t arg = 0; arg < term->arg_count; arg++)
            SP_PUSH(&formula->arena, formula->key, sp_formula_place(formula, term->args[arg]));
    }
    sp_arena_free(&scratch);
}
