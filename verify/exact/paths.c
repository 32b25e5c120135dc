// Memory as it is on one path. Where one side has merged two paths that the other keeps apart, the
// joins that a guard decides are taken out, so that equal bytes are again equal terms.
#include "verify/exact/encoder.h"

enum { CONDITION_DEPTH = 4 };

// True or false where the guard plainly decides the condition, else the condition.
static sp_term decided(sp_encoder *x, sp_term guard, sp_term condition, uint32_t depth) {
    sp_terms *t = x->t;
    if (sp_x_guard_implies(guard, condition))
        return sp_x_true(x);
    if (sp_x_guard_implies(guard, sp_t_not(t, condition)))
        return sp_x_false(x);
    if (!depth || condition->kind < SP_T_NOT || condition->kind > SP_T_OR)
        return condition;
    sp_term first = decided(x, guard, condition->args[0], depth - 1), result = sp_t_not(t, first);
    if (condition->kind != SP_T_NOT) {
        sp_term both[] = {first, decided(x, guard, condition->args[1], depth - 1)};
        result = sp_t_join(t, condition->kind, 2, both);
    }
    return sp_t_is_const(result) ? result : condition;
}

sp_x_memory sp_x_on_path(sp_encoder *x, sp_x_memory memory, sp_term guard) {
    if (!memory || !memory->has_joins || x->options->arrays || sp_x_exhausted(x))
        return memory;
    sp_x_key key = {.kind = SP_X_MEMO_ON_PATH, .a = memory, .b = guard};
    const sp_x_memory *known = sp_x_recall(x, key);
    if (known)
        return *known;
    sp_x_memory result = memory;
    sp_term taken =
        memory->kind == SP_X_JOIN ? decided(x, guard, memory->guard, CONDITION_DEPTH) : NULL;
    if (taken && sp_t_is_const(taken)) {
        result = sp_x_on_path(x, taken->value ? memory->older : memory->source, guard);
    } else {
        sp_x_change change = *memory;
        change.older = sp_x_on_path(x, memory->older, guard);
        change.source = sp_x_on_path(x, memory->source, guard);
        if (change.older != memory->older || change.source != memory->source)
            result = sp_memdup(&x->t->arena, &change, sizeof change);
    }
    sp_x_remember(x, key, sp_memdup(&x->t->arena, &result, sizeof(sp_x_memory)));
    return result;
}
