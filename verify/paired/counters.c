// Two loop counters, one on each side, that move in step or against each other. By induction their
// sum or difference stays as it was on entry, and what is computed from one refines what is
// computed from the other.
#include "verify/paired/product.h"

enum { DEEPEST_USE = 6, FARTHEST_BRANCH = 64 };

typedef struct counters {
    product *p;
    uint32_t head; // the loop's, by rank
    node *phi[2], *start[2], *use[2];
    bool opposed;
} counters;

static void find_counter(counters *c, side s, node *n, uint32_t depth) {
    if (n->op->op == SP_OP_PHI && !n->of[!s] && (!c->phi[s] || c->phi[s]->depth < n->depth))
        c->phi[s] = n;
    for (uint32_t i = 0; n->args && depth < DEEPEST_USE && i < n->op->arg_count && i < 3; i++)
        find_counter(c, s, n->args[i], depth + 1);
}

// The value with the counter set to `count`. NULL if it depends on more of the loop than that.
static sp_sym_value value_at(const counters *c, side s, node *n, sp_sym_value count,
                             uint32_t depth) {
    product *p = c->p;
    if (n == c->phi[s])
        return count;
    if (n->depth <= c->head)
        return sp_pair_term(p, n);
    if (!n->args || depth > DEEPEST_USE || n->op->arg_count > 3)
        return NULL;
    sp_sym_value args[3];
    for (uint32_t i = 0; i < n->op->arg_count; i++) {
        args[i] = value_at(c, s, n->args[i], count, depth + 1);
        if (!args[i])
            return NULL;
    }
    return sp_sym_pure(&p->symbolic, n->op, args);
}

static sp_term combined(const counters *c, sp_sym_value before, sp_sym_value after) {
    return (c->opposed ? sp_t_add : sp_t_sub)(&c->p->terms, before->bits, after->bits);
}

static sp_term is_poisoned(const counters *c, sp_sym_value count) {
    return SP_T_ANY(&c->p->terms, count->poison, sp_pair_term(c->p, c->start[BEFORE])->poison,
                    sp_pair_term(c->p, c->start[AFTER])->poison);
}

static sp_term at_start(const counters *c) {
    return combined(c, sp_pair_term(c->p, c->start[BEFORE]), sp_pair_term(c->p, c->start[AFTER]));
}

static sp_term invariant_of(const counters *c, const sp_sym_value count[2]) {
    product *p = c->p;
    sp_terms *t = &p->terms;
    sp_sym_value use[2];
    sp_term defined = sp_t_bool(t, true);
    EACH_SIDE(s) {
        use[s] = count[s] ? value_at(c, s, c->use[s], count[s], 0) : NULL;
        if (!use[s])
            return NULL;
        defined = sp_t_and(t, defined, sp_t_is_zero(t, count[s]->undef));
    }
    sp_term in_step = sp_t_eq(t, combined(c, count[BEFORE], count[AFTER]), at_start(c));
    return SP_T_ALL(
        t, defined,
        sp_t_or(t, is_poisoned(c, count[BEFORE]),
                sp_t_and(t, sp_t_not(t, count[AFTER]->poison), in_step)),
        sp_sym_refines(&p->symbolic, c->use[BEFORE]->op->type, use[BEFORE], use[AFTER]));
}

static sp_term invariant(const counters *c, node *const at[2]) {
    return invariant_of(
        c, (sp_sym_value[]){sp_pair_term(c->p, at[BEFORE]), sp_pair_term(c->p, at[AFTER])});
}

static node *input(const counters *c, side s, const edge *e) {
    return operand(c->p, s, c->phi[s]->op, e->operand[s]);
}

// What the counter's own test says on the way back to the head, or the last branch on the way in. A
// question with no other fact is the same for many loops, and so comes from the cache.
static sp_term test_passed(const counters *c, const edge *e) {
    product *p = c->p;
    bool enters = !is_retreating(e);
    for (uint32_t rank = e->from, steps = 0; steps < FARTHEST_BRANCH; steps++) {
        const sp_value *last = e ? p->a->blocks[e->from].of[BEFORE]->last : NULL;
        node *test = last && last->op == SP_OP_BRANCH ? operand(p, BEFORE, last, 0) : NULL;
        if (test && (enters || test == c->use[BEFORE])) {
            sp_sym_lane lane = sp_pair_term(p, test)[0];
            return sp_t_and(&p->terms,
                            sp_t_eq(&p->terms, lane.bits, sp_t_const(&p->terms, 1, !e->succ)),
                            sp_t_not(&p->terms, sp_sym_ill_defined(&p->symbolic, lane)));
        }
        if (rank == c->head)
            break;
        e = p->a->blocks[rank].preds.count == 1 ? p->a->blocks[rank].preds.at : NULL;
        rank = p->a->cfg.idom[rank];
    }
    return sp_t_bool(&p->terms, true);
}

// Unless something is poison, the invariant gives after's counter in terms of before's. With that
// put in, the solver's rewriter settles what would take it long to show bit by bit.
static bool holds_by_substitution(const counters *c, const edge *back, sp_term assumed) {
    product *p = c->p;
    sp_terms *t = &p->terms;
    sp_sym_value old = sp_pair_term(p, c->phi[BEFORE]);
    sp_sym_lane new = *sp_pair_term(p, c->phi[AFTER]);
    new.bits =
        c->opposed ? sp_t_sub(t, at_start(c), old->bits) : sp_t_sub(t, old->bits, at_start(c));
    sp_sym_value next[] = {value_at(c, BEFORE, input(c, BEFORE, back), old, 0),
                           value_at(c, AFTER, input(c, AFTER, back), &new, 0)};
    sp_term kept = invariant_of(c, next), passed = test_passed(c, back),
            poisoned = is_poisoned(c, old);
    return kept && sp_pair_ask(p, SP_T_ALL(t, assumed, passed, poisoned), false) == SP_UNSAT &&
           sp_pair_ask(p,
                       SP_T_ALL(t, invariant_of(c, (sp_sym_value[]){old, &new}), passed,
                                sp_t_not(t, poisoned), sp_t_not(t, kept)),
                       true) == SP_UNSAT;
}

static bool holds_along(const counters *c, const edge *e, sp_term assumed) {
    product *p = c->p;
    node *inputs[] = {input(c, BEFORE, e), input(c, AFTER, e)};
    sp_term broken = sp_t_not(&p->terms, invariant(c, inputs));
    if (!is_retreating(e)) {
        if (sp_t_is_false(broken) || sp_pair_ask(p, broken, false) == SP_UNSAT ||
            sp_pair_ask(p, sp_t_and(&p->terms, test_passed(c, e), broken), false) == SP_UNSAT)
            return true;
        p->taking = e;
        bool holds = sp_pair_impossible(p, p->a->blocks[e->from].end - 1, broken, inputs);
        p->taking = NULL;
        return holds;
    }
    return holds_by_substitution(c, e, assumed) ||
           sp_pair_ask(p, SP_T_ALL(&p->terms, assumed, sp_pair_facts_of_turn(p, e), broken),
                       true) == SP_UNSAT;
}

// The loop must have one head, and one pair of starting values.
static bool find_starts(counters *c) {
    const block *head = &c->p->a->blocks[c->head];
    for (const edge *e = head->preds.at; e < head->preds.at + head->preds.count; e++) {
        if (is_retreating(e) && !sp_rank_dominates(&c->p->a->cfg, e->to, e->from))
            return false;
        EACH_SIDE(s) {
            if (!is_retreating(e) && c->start[s] && c->start[s] != input(c, s, e))
                return false;
            c->start[s] = is_retreating(e) ? c->start[s] : input(c, s, e);
        }
    }
    return c->start[BEFORE] && c->start[AFTER];
}

// Only a guess, which saves asking about both.
static bool look_opposed(const counters *c) {
    const block *head = &c->p->a->blocks[c->head];
    bool rises[2] = {false, false};
    EACH_SIDE(s) {
        const node *next = input(c, s, &head->preds.at[0]);
        for (uint32_t i = 1; next == c->start[s] && i < head->preds.count; i++)
            next = input(c, s, &head->preds.at[i]);
        int64_t by = 1;
        if (next->args && next->op->arg_count == 2)
            sp_pair_constant(next->args[1], &by);
        rises[s] = (by > 0) != (next->op->op == SP_OP_SUB);
    }
    return rises[BEFORE] != rises[AFTER];
}

// Whether the value has each leaf that may be uninitialised only once, and none of those seen.
static bool picks_once(const counters *c, node *n, node_list *seen, uint32_t depth) {
    if (!sp_pair_may_be_undef(c->p, n))
        return true;
    for (uint32_t i = 0; i < seen->count; i++)
        if (seen->at[i] == n)
            return false;
    SP_PUSH(c->p->arena, *seen, n);
    if (n == c->phi[AFTER] || !n->args)
        return n == c->phi[AFTER] || n->op->op != SP_OP_PHI;
    for (uint32_t i = 0; i < n->op->arg_count; i++)
        if (depth > DEEPEST_USE || !picks_once(c, n->args[i], seen, depth + 1))
            return false;
    return true;
}

// Before's branch goes one way whatever it picks for uninitialised values. If after's test picks
// each just once, it is enough to compare the two with the picks fixed.
static bool may_fix_picks(const counters *c) {
    const block *head = &c->p->a->blocks[c->head];
    node_list seen = {0};
    bool once = picks_once(c, c->use[AFTER], &seen, 0) && picks_once(c, c->start[AFTER], &seen, 0);
    for (const edge *e = head->preds.at; e < head->preds.at + head->preds.count; e++) {
        node_list in_step = {0};
        node *next = input(c, AFTER, e);
        once = once && (!is_retreating(e) ||
                        (picks_once(c, next, &in_step, 0) && in_step.count <= 2 &&
                         (!in_step.count || in_step.at[in_step.count - 1] == c->phi[AFTER])));
    }
    return once && seen.count;
}

bool sp_pair_counters_agree(product *p, node *before, node *after, bool branches) {
    counters c = {.p = p, .use = {before, after}};
    EACH_SIDE(s)
        find_counter(&c, s, c.use[s], 0);
    if (!c.phi[BEFORE] || !c.phi[AFTER] || c.phi[BEFORE]->depth != c.phi[AFTER]->depth ||
        c.phi[BEFORE]->op->type->kind != SP_TYPE_INT ||
        !sp_type_equal(c.phi[BEFORE]->op->type, c.phi[AFTER]->op->type) ||
        !sp_type_equal(before->op->type, after->op->type))
        return false;
    c.head = p->steps.at[c.phi[BEFORE]->step].block;
    if (!find_starts(&c))
        return false;
    c.opposed = look_opposed(&c);
    p->frozen = branches && may_fix_picks(&c);
    sp_term assumed = invariant(&c, c.phi);
    const block *head = &p->a->blocks[c.head];
    bool holds = assumed;
    for (uint32_t i = 0; holds && i < head->preds.count; i++)
        holds = holds_along(&c, &head->preds.at[i], assumed);
    p->frozen = false;
    return holds;
}
