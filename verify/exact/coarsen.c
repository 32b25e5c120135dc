// A coarser formula, which holds wherever the given one does: each sum, product or unknown
// function becomes a variable of its own. Most obligations turn only on which of a few differences
// lie in which ranges, and without its adders the solver sees that a hundred times sooner.
#include "verify/exact/encoder.h"

enum { NARROWEST_HIDDEN = 32, MOST_OPERANDS = 3 };

static bool is_hidden(sp_term term) {
    if (term->kind == SP_T_APPLY)
        return true;
    if (term->kind < SP_T_ADD || term->kind > SP_T_ASHR || term->width < NARROWEST_HIDDEN)
        return false;
    return term->kind != SP_T_ADD || !sp_t_is_const(term->args[1]);
}

static sp_term coarse_of(const sp_encoder *x, sp_term term) {
    return term->arg_count ? sp_x_recall(x, (sp_x_key){.kind = SP_X_MEMO_COARSE, .a = term}) : term;
}

// NULL, with one operand pushed, where that is still to do.
static sp_term rebuild(sp_encoder *x, sp_term term, sp_x_terms *pending) {
    if (is_hidden(term))
        return sp_t_var(x->t, "hidden", term->width);
    sp_term args[MOST_OPERANDS];
    for (uint32_t i = 0; i < term->arg_count; i++) {
        args[i] = coarse_of(x, term->args[i]);
        if (!args[i]) {
            SP_PUSH(&x->t->arena, *pending, term->args[i]);
            return NULL;
        }
    }
    return sp_t_node(x->t, term->kind, term->width, term->value, term->arg_count, args);
}

sp_term sp_x_coarsen(sp_encoder *x, sp_term formula) {
    sp_x_terms pending = {0};
    if (!coarse_of(x, formula))
        SP_PUSH(&x->t->arena, pending, formula);
    while (pending.count) {
        sp_term term = pending.at[pending.count - 1], coarse = rebuild(x, term, &pending);
        if (coarse) {
            sp_x_remember(x, (sp_x_key){.kind = SP_X_MEMO_COARSE, .a = term}, coarse);
            pending.count--;
        }
    }
    return coarse_of(x, formula);
}
