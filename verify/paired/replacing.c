// Finds the integers that after computes another way, such as by one wide load. Before's is then
// taken to be after's, which refines it, so that addresses made from the two are one.
#include "verify/paired/product.h"

enum { DEEPEST_OPERAND = 12, MOST_QUESTIONS = 8 };

typedef struct finder {
    product *p;
    uint32_t questions;
    bool found;
} finder;

static void compare(finder *f, const sp_value *before, const sp_value *after, uint32_t depth) {
    product *p = f->p;
    before = sp_pair_resolve(p->a, BEFORE, before);
    after = sp_pair_resolve(p->a, AFTER, after);
    node *old = p->node_of[BEFORE][before->id], *new = p->node_of[AFTER][after->id];
    if (!sp_is_pure(before) || !after->block || old == new || depth > DEEPEST_OPERAND ||
        p->a->replacement[before->id] || !sp_pair_work(p))
        return;
    if (before->op == after->op && before->arg_count == after->arg_count) {
        for (uint32_t i = 0; i < before->arg_count; i++)
            compare(f, before->args[i], after->args[i], depth + 1);
        return;
    }
    uint32_t position = p->position[BEFORE][before->id];
    if (before->type->kind != SP_TYPE_INT || !before->arg_count || f->questions == MOST_QUESTIONS ||
        p->steps.at[position].block != p->steps.at[p->position[AFTER][after->id]].block)
        return;
    f->questions++;
    if (sp_pair_value_refines(p, position, old, new)) {
        p->a->replacement[before->id] = after;
        f->found = true;
    }
}

bool sp_pair_find_replacements(product *p) {
    if (p->a->replacement)
        return false;
    p->a->replacement =
        SP_NEW_ARRAY(p->a->arena, const sp_value *, p->a->func[BEFORE]->value_limit);
    finder f = {.p = p};
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        const sp_value *before = at->link->op[BEFORE], *after = at->link->op[AFTER];
        if (!at->op[BEFORE] || !after || before->op == SP_OP_PHI ||
            before->arg_count != after->arg_count)
            continue;
        for (uint32_t i = 0; i < before->arg_count; i++)
            compare(&f, before->args[i], after->args[i], 0);
    }
    return f.found;
}

bool sp_pair_replacements_hold(product *p) {
    for (uint32_t i = 0; i < p->replaced.count; i++) {
        node *const *pair = p->replaced.at[i].of;
        if (!sp_pair_value_refines(p, p->replaced.at[i].position, pair[BEFORE], pair[AFTER]))
            return sp_pair_fail(p, pair[BEFORE]->op, "may get another value");
    }
    return true;
}
