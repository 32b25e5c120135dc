// Finds out which way a branch goes, where the path has decided that already.
#include "verify/search/moves.h"

// Whether the other function has the branch's condition in a select, so that it may go both ways.
static bool is_selected(const search *s, side which, const sp_value *branch) {
    const sp_value *like = s->guide->namesakes[which][branch->args[0]->id];
    for (const sp_value *op = like; op && !partner_of(s, which, branch); op = op->next)
        if (op->op == SP_OP_SELECT && op->args[0] == like)
            return true;
    return false;
}

// Asks which way a branch goes, where the other side may have decided it in other words.
void sp_s_decide_branch(search *s, state *at, side which) {
    kernel *k = s->k;
    const sp_value *op = at->at[which];
    value tested = sp_k_value(k, at, which, op->args[0]);
    uint32_t count = op->op == SP_OP_SWITCH ? op->arg_count - 1 : 1;
    bool may_ask = (s->tactic.guessed || (s->tactic.needed && partner_of(s, which, op))) &&
                   !is_selected(s, which, op);
    for (k->effort = BY_FOLDING; tested && k->effort <= (may_ask ? BY_SMALL_QUERY : BY_FOLDING);
         k->effort++) {
        bool open = false;
        for (uint32_t i = 0; i < count; i++) {
            sp_term taken =
                op->op == SP_OP_SWITCH
                    ? sp_t_eq(k->c.t, tested->bits, sp_k_value(k, at, which, op->args[i + 1])->bits)
                    : sp_t_nonzero(k->c.t, tested->bits);
            truth known = sp_k_truth(k, at, taken);
            if (known == IS_TRUE || (!known && k->effort && sp_k_learn(k, at, taken)))
                return;
            open |= !known && !(k->effort && sp_k_learn(k, at, sp_t_not(k->c.t, taken)));
        }
        if (!open)
            return;
    }
}

bool sp_s_is_decided(search *s, const state *at, side which) {
    const sp_value *op = at->at[which];
    value tested =
        forks(op) || op->op == SP_OP_NILCHECK ? sp_k_value(s->k, at, which, op->args[0]) : NULL;
    if (!tested || op->op != SP_OP_SWITCH)
        return tested && sp_k_truth(s->k, at, sp_t_nonzero(s->k->c.t, tested->bits));
    bool all_false = true;
    for (uint32_t i = 1; i < op->arg_count; i++) {
        truth taken = sp_k_truth(
            s->k, at,
            sp_t_eq(s->k->c.t, tested->bits, sp_k_value(s->k, at, which, op->args[i])->bits));
        if (taken == IS_TRUE)
            return true;
        all_false &= taken == IS_FALSE;
    }
    return all_false;
}

bool sp_s_is_threaded(search *s, const state *at, side which) {
    const shape *other = &s->guide->shapes[!which];
    const sp_value *op = at->at[which];
    const sp_block *ahead =
        at->at[!which]->block ? other->namesakes[sp_s_rank(other, at->at[!which])] : NULL;
    if (!ahead || ahead == op->block || sp_s_loop_cut_at(s, at, which) ||
        !sp_s_leads_to(s->guide, which, op, ahead->first))
        return false;
    while (op->next && only_computes(op))
        op = op->next;
    if (!forks(op))
        return false;
    state *copy = sp_k_copy(s->k, at);
    s->k->effort = BY_FOLDING;
    while (copy->status == OPEN && copy->at[which] != op && sp_k_step(s->k, copy, which))
        ;
    return copy->status == OPEN && sp_s_is_decided(s, copy, which);
}
