// A pass that drops a test, or adds a flag, knew something of a value's range. Where that value
// comes from phis, the like fact is tried at their cut points.
#include "verify/search/loops.h"

enum { DEEPEST = 12 };

// A sign, or not being null, follows from the operands, and any other test only from the phis' own.
static void spread(shape *of, const sp_value *op, hope it, uint32_t depth) {
    bool follows = !it.constant && !sp_s_acts(op) &&
                   op->type->kind == (it.predicate == SP_SGE ? SP_TYPE_INT : SP_TYPE_PTR);
    if (!op->block || of->hopes[op->id].is_set || op->type->lane_count != 1 || !depth ||
        (op->op != SP_OP_PHI && !follows))
        return;
    of->hopes[op->id] = it;
    for (uint32_t i = 0; i < op->arg_count && op->op != SP_OP_ZEXT; i++)
        spread(of, op->args[i], it, depth - 1);
}

static bool takes_for_unsigned(const sp_value *tgt, const sp_value *src) {
    if (!src || src->op != tgt->op)
        return tgt->flags & (SP_NNEG | SP_SAMESIGN) ||
               (src && (src->op == SP_OP_SDIV || src->op == SP_OP_SREM || src->op == SP_OP_ASHR));
    return tgt->flags & ~src->flags & (SP_NNEG | SP_SAMESIGN | SP_NUW);
}

void sp_s_find_hopes(guide *g) {
    shape *src = &g->shapes[SRC], *tgt = &g->shapes[TGT];
    for (uint32_t i = 0; i < src->ops.count; i++) {
        const sp_value *op = src->ops.at[i], *test = op->op == SP_OP_BRANCH ? op->args[0] : NULL;
        const sp_value *like = src->partner[op->id];
        if (test && test->op == SP_OP_CMP && test->args[1]->op == SP_OP_CONST &&
            (like ? like->args[0]->op == SP_OP_CONST : !g->namesakes[SRC][test->id]))
            spread(src, test->args[0], (hope){test->args[1], (sp_predicate)test->aux, true},
                   DEEPEST);
    }
    for (uint32_t i = 0; i < tgt->ops.count; i++) {
        const sp_value *op = tgt->ops.at[i], *namesake = g->namesakes[TGT][op->id];
        const sp_value *partner = tgt->partner[op->id];
        for (uint32_t j = 0;
             op->arg_attrs && partner && partner->arg_count == op->arg_count && j < op->arg_count;
             j++)
            if (sp_arg_attrs(op, j)->flags & ~sp_arg_attrs(partner, j)->flags & SP_ATTR_NONNULL)
                spread(tgt, op->args[j], (hope){NULL, SP_NE, true}, DEEPEST);
        // With no names to go by, any such flag might be new.
        if (!takes_for_unsigned(op, namesake) || (!namesake && !tgt->namesakes[sp_s_rank(tgt, op)]))
            continue;
        for (uint32_t j = 0; j < op->arg_count; j++)
            spread(tgt, op->args[j], (hope){NULL, SP_SGE, true}, DEEPEST);
    }
}

void sp_s_try_hopes(merging *m) {
    context *c = &m->k->c;
    for (uint32_t i = 0; i < m->inv->bindings.count; i++) {
        binding it = m->inv->bindings.at[i];
        const sp_value *phi = it.value ? it.slot->op : NULL;
        hope hoped = phi ? m->s->guide->shapes[it.slot->side].hopes[phi->id] : (hope){0};
        if (!hoped.is_set || phi->op != SP_OP_PHI || it.value->bits->id < m->j.cut->first_term)
            continue;
        sp_term bound = sp_t_const(c->t, it.value->bits->width,
                                   hoped.constant ? sp_const_bits(hoped.constant) : 0),
                holds = sp_sym_compare(c->t, hoped.predicate, it.value->bits, bound);
        m->k->effort = m->s->tactic.needed ? BY_SMALL_QUERY : BY_FOLDING;
        m->k->only_counts = true;
        if (!sp_s_try_fact(m, sp_t_or(c->t, it.value->poison, holds)) && hoped.constant)
            sp_s_try_fact(m, sp_t_or(c->t, it.value->poison, sp_t_not(c->t, holds)));
        m->k->only_counts = false;
    }
}
