// What is known to hold at a position: the branches taken to get there, before's assumptions and
// promises, and bounds on counters that induction has shown.
#include "verify/paired/product.h"

enum { MOST_BRANCHES = 12, MOST_BLOCKS_SEARCHED = 64, MOST_LEAVES = 24, DEEPEST_LEAF = 8 };

typedef struct facts {
    product *p;
    sp_term all;
    node_list leaves;
} facts;

static void note_leaves(facts *f, node *n, uint32_t depth) {
    if (!n || depth > DEEPEST_LEAF || f->leaves.count == MOST_LEAVES)
        return;
    for (uint32_t i = 0; n->args && i < n->op->arg_count && i < 3; i++)
        note_leaves(f, n->args[i], depth + 1);
    bool wanted =
        (n->op->op == SP_OP_LOAD || n->op->op == SP_OP_PHI) && n->of[BEFORE] && n->of[AFTER];
    for (uint32_t i = 0; wanted && i < f->leaves.count; i++)
        wanted = f->leaves.at[i] != n;
    if (wanted)
        SP_PUSH(f->p->arena, f->leaves, n);
}

// Before is defined, so the condition is too.
static void note_equal(facts *f, node *condition, sp_term value) {
    product *p = f->p;
    sp_sym_lane lane = sp_pair_term(p, condition)[0];
    f->all = SP_T_ALL(&p->terms, f->all, sp_t_eq(&p->terms, lane.bits, value),
                      sp_t_not(&p->terms, sp_sym_ill_defined(&p->symbolic, lane)));
    note_leaves(f, condition, 0);
    // Values that are equal for every choice have no bit to choose.
    const sp_value *op = condition->op;
    bool equal =
        op->op == SP_OP_CMP && !op->unmodelled && op->aux == (value->value ? SP_EQ : SP_NE);
    for (uint32_t i = 0; equal && i < 2; i++)
        f->all = sp_t_and(&p->terms, f->all,
                          sp_t_is_zero(&p->terms, sp_pair_term(p, condition->args[i])[0].undef));
}

static bool note_edge(facts *f, const edge *e) {
    product *p = f->p;
    const sp_value *last = p->a->blocks[e->from].of[BEFORE]->last;
    if (last->op == SP_OP_BRANCH)
        note_equal(f, operand(p, BEFORE, last, 0), sp_t_const(&p->terms, 1, !e->succ));
    else if (last->op == SP_OP_SWITCH && e->succ)
        note_equal(f, operand(p, BEFORE, last, 0),
                   sp_pair_term(p, operand(p, BEFORE, last, e->succ))[0].bits);
    return last->op == SP_OP_BRANCH || last->op == SP_OP_SWITCH;
}

// Back to the start of the block of rank `top`.
static void note_path(facts *f, uint32_t position, uint32_t top) {
    product *p = f->p;
    uint32_t rank = p->steps.at[position].block, noted = 0;
    for (uint32_t searched = 0; searched < MOST_BLOCKS_SEARCHED; searched++) {
        const block *b = &p->a->blocks[rank];
        for (uint32_t index = searched ? b->end : position; index-- > b->first;) {
            const sp_value *op = p->steps.at[index].op[BEFORE];
            if (op && op->op == SP_OP_ASSUME && noted++ < MOST_BRANCHES)
                note_equal(f, operand(p, BEFORE, op, 0), sp_t_const(&p->terms, 1, 1));
        }
        if (rank <= top || noted >= MOST_BRANCHES)
            return;
        noted += b->preds.count == 1 && note_edge(f, &b->preds.at[0]);
        rank = p->a->cfg.idom[rank];
    }
}

typedef struct bound {
    sp_term limit;
    bool is_signed, from_below;
} bound;

static sp_term obeys(product *p, node *n, bound b) {
    sp_terms *t = &p->terms;
    sp_sym_lane lane = sp_pair_term(p, n)[0];
    sp_term low = b.from_below ? b.limit : lane.bits, high = b.from_below ? lane.bits : b.limit;
    return sp_t_or(t, sp_sym_ill_defined(&p->symbolic, lane),
                   (b.is_signed ? sp_t_sle : sp_t_ule)(t, low, high));
}

static bool is_inductive(product *p, node *phi, bound b) {
    const block *head = block_of(p, phi->step);
    for (uint32_t i = 0; i < head->preds.count; i++) {
        const edge *e = &head->preds.at[i];
        node *input = operand(p, AFTER, phi->of[AFTER], e->operand[AFTER]);
        sp_term broken = sp_t_not(&p->terms, obeys(p, input, b));
        if (sp_t_is_false(broken))
            continue;
        facts f = {.p = p, .all = sp_t_and(&p->terms, obeys(p, phi, b), broken)};
        note_path(&f, p->a->blocks[e->from].end - 1, 0);
        note_edge(&f, e);
        if (sp_pair_ask(p, f.all, false) != SP_UNSAT)
            return false;
    }
    return true;
}

// The candidates are that a counter never passes a constant that it starts from.
static sp_term counter_fact(product *p, node *phi) {
    if (phi->fact)
        return phi->fact;
    sp_term known = phi->fact = sp_t_bool(&p->terms, true);
    const block *head = block_of(p, phi->step);
    int64_t start;
    for (uint32_t i = 0; phi->op->type->kind == SP_TYPE_INT && i < head->preds.count && i < 2;
         i++) {
        node *input = operand(p, AFTER, phi->of[AFTER], head->preds.at[i].operand[AFTER]);
        for (unsigned kind = 0; kind < 4 && sp_pair_constant(input, &start); kind++) {
            bound b = {sp_pair_term(p, input)[0].bits, kind & 1, kind & 2};
            if (!sp_t_is_true(obeys(p, phi, b)) && is_inductive(p, phi, b))
                known = sp_t_and(&p->terms, known, obeys(p, phi, b));
        }
    }
    return phi->fact = known;
}

sp_term sp_pair_facts_of_turn(product *p, const edge *back) {
    facts f = {.p = p, .all = sp_t_bool(&p->terms, true)};
    note_path(&f, p->a->blocks[back->from].end - 1, back->to);
    note_edge(&f, back);
    return f.all;
}

static sp_term promised_of(product *p, node *load) {
    const sp_attrs *attrs = sp_result_attrs(load->op);
    sp_sym_value value =
        sp_sym_with_attrs(&p->symbolic, load->op->type, sp_pair_term(p, load), attrs);
    return sp_t_not(&p->terms, sp_sym_breaks_noundef(&p->symbolic, load->op->type, value, attrs));
}

sp_term sp_pair_facts(product *p, uint32_t position, node *const about[2]) {
    facts f = {.p = p, .all = sp_t_bool(&p->terms, true)};
    EACH_SIDE(s)
        note_leaves(&f, about[s], 0);
    uint32_t asked_about = f.leaves.count;
    if (p->taking && !p->frozen && position + 1 == p->a->blocks[p->taking->from].end)
        note_edge(&f, p->taking);
    note_path(&f, position, 0);
    for (uint32_t i = 0; i < f.leaves.count; i++) {
        node *leaf = f.leaves.at[i];
        if (leaf->op->op == SP_OP_LOAD && leaf->op->attrs)
            f.all = sp_t_and(&p->terms, f.all, promised_of(p, leaf));
        else if (leaf->op->op == SP_OP_PHI && p->frozen && i < asked_about)
            f.all = sp_t_and(&p->terms, f.all, counter_fact(p, leaf));
    }
    return f.all;
}
