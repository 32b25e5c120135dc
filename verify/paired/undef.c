// Which values can have uninitialised bits. Only `undef`, inputs and the unmodelled have any.
#include "verify/paired/product.h"

static bool is_source(const product *p, const node *n) {
    const sp_value *op = n->op;
    if (n->of[BEFORE] && (sp_result_attrs(op)->flags & SP_ATTR_NOUNDEF))
        return false;
    if (n->args || op->op == SP_OP_PHI)
        return op->op == SP_OP_UNDEF || op->unmodelled;
    // Each use of an input then makes the same pick, so it is some ordinary value.
    if (sp_grants(p->options->granted, SP_LOOSE_UNDEF_USED_TWICE) && op->op != SP_OP_LOAD)
        return op->unmodelled;
    if (op->op == SP_OP_PARAM)
        return p->symbolic.module->dialect == SP_DIALECT_LLVM;
    return op->op != SP_OP_LOCAL && op->op != SP_OP_FREEZE;
}

static void reach(product *p, node_list *found, node *n) {
    if (n->visit != p->visit && !n->initialised)
        SP_PUSH(p->arena, *found, n);
    n->visit = p->visit;
}

bool sp_pair_may_be_undef(product *p, node *n) {
    enum { MOST_VISITED = 256 };
    node_list found = {0};
    p->visit++;
    reach(p, &found, n);
    for (uint32_t next = 0; next < found.count; next++) {
        const node *at = found.at[next];
        if (is_source(p, at) || found.count > MOST_VISITED)
            return true;
        for (uint32_t i = 0; at->args && i < at->op->arg_count; i++)
            reach(p, &found, at->args[i]);
        side s = at->of[AFTER] ? AFTER : BEFORE;
        const block *b = at->op->op == SP_OP_PHI ? block_of(p, at->step) : NULL;
        for (uint32_t i = 0; b && i < b->preds.count; i++)
            reach(p, &found, operand(p, s, at->of[s], b->preds.at[i].operand[s]));
    }
    for (uint32_t i = 0; i < found.count; i++)
        found.at[i]->initialised = true;
    return false;
}
