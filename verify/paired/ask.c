// The questions that go to the solver. Each is first asked bare, and only then with the facts.
#include "core/base/clock.h"
#include "verify/paired/product.h"

enum { DEEPEST_PART = 200, MOST_PARTS = 24, MOST_BYTES_COMPARED = 1 << 16, MOST_BYTES_READ = 512 };

// No one question takes more than this share of the time that is left.
static const double SHARE_OF_TIME = 0.2;

sp_answer sp_pair_ask(product *p, sp_term formula, bool may_be_hard) {
    double now = sp_cpu_now();
    sp_query query = {formula, p->options->deadline, .small = true,
                      .no_cache = p->options->no_cache};
    sp_answer answer = sp_solve(p->solver, &query);
    if (answer != SP_NO_ANSWER || !may_be_hard)
        return answer;
    query.small = false;
    query.deadline = now + SHARE_OF_TIME * (query.deadline - now);
    return sp_solve(p->solver, &query);
}

bool sp_pair_impossible(product *p, uint32_t position, sp_term formula, node *about[2]) {
    if (sp_t_is_const(formula))
        return !formula->value;
    if (sp_pair_ask(p, formula, true) == SP_UNSAT)
        return true;
    sp_term facts = sp_pair_facts(p, position, about);
    p->facts_used++;
    return !sp_t_is_true(facts) &&
           sp_pair_ask(p, sp_t_and(&p->terms, facts, formula), true) == SP_UNSAT;
}

static bool solver_says_refines(product *p, uint32_t position, node *before, node *after) {
    sp_sym_value old = sp_pair_term(p, before), new = sp_pair_term(p, after);
    sp_term holds = sp_sym_refines(&p->symbolic, before->op->type, old, new);
    return sp_pair_impossible(p, position, sp_t_not(&p->terms, holds), (node *[]){before, after});
}

// Operands that commute are in the order of their nodes, which a rewrite of one may turn round.
static bool are_crossed(const node *before, const node *after) {
    return sp_has_trait(before->op, SP_COMMUTES) && !before->op->unmodelled &&
           (sp_pair_refines(before->args[0], after->args[1]) ||
            sp_pair_refines(before->args[1], after->args[0]));
}

// Ops are monotone, so the solver is first asked about the innermost values that differ.
static bool parts_refine(product *p, uint32_t position, node *before, node *after, uint32_t depth,
                         uint32_t *questions) {
    if (sp_pair_refines(before, after))
        return true;
    if (!*questions || !sp_pair_work(p) || !sp_type_equal(before->op->type, after->op->type))
        return false;
    uint32_t facts_used = p->facts_used;
    content whole[] = {{OF_VALUE, .source = before}, {OF_VALUE, .source = after}};
    if (sp_pair_same_lanes(p, whole, (int64_t)before->op->type->size)) {
        before->refined_by = after;
        return true;
    }
    bool holds = depth < DEEPEST_PART && sp_pair_same_but_operands(before, after);
    uint32_t crossed = holds && are_crossed(before, after);
    for (uint32_t i = 0; holds && i < before->op->arg_count; i++)
        holds = parts_refine(p, position, before->args[i], after->args[i ^ crossed], depth + 1,
                             questions);
    bool evidently_not = depth && before->op->op == SP_OP_CONST && after->op->op == SP_OP_CONST;
    if (!holds && !evidently_not && *questions) {
        --*questions;
        holds = solver_says_refines(p, position, before, after);
    }
    if (holds && facts_used == p->facts_used)
        before->refined_by = after;
    return holds;
}

bool sp_pair_value_refines(product *p, uint32_t position, node *before, node *after) {
    uint32_t questions = MOST_PARTS;
    return parts_refine(p, position, before, after, 0, &questions) ||
           (!questions && solver_says_refines(p, position, before, after));
}

static bool is_uniform(const content *held) {
    return held->kind == FILLED || held->kind == UNINITIALISED || held->kind == POISONED;
}

bool sp_pair_bytes_refine(product *p, uint32_t position, const content *held, int64_t size) {
    if (is_uniform(&held[BEFORE]) && is_uniform(&held[AFTER]))
        size = 1;
    if (!p->thorough && held[BEFORE].kind == OF_VALUE && held[AFTER].kind == OF_VALUE &&
        held[BEFORE].offset == held[AFTER].offset &&
        sp_pair_same_but_operands(held[BEFORE].source, held[AFTER].source) &&
        sp_pair_value_refines(p, position, held[BEFORE].source, held[AFTER].source))
        return true;
    bool reads = held[BEFORE].kind == IN_MEMORY || held[AFTER].kind == IN_MEMORY;
    if (size > (reads ? MOST_BYTES_READ : MOST_BYTES_COMPARED))
        return false;
    sp_term holds = sp_t_bool(&p->terms, true);
    for (int64_t i = 0; i < size && !sp_t_is_false(holds); i++) {
        sp_sym_byte old = sp_pair_byte(p, BEFORE, position, &held[BEFORE], i);
        sp_sym_byte new = sp_pair_byte(p, AFTER, position, &held[AFTER], i);
        holds = sp_t_and(&p->terms, holds, sp_sym_byte_refines(&p->symbolic, old, new));
    }
    node *about[] = {held[BEFORE].source, held[AFTER].source};
    return sp_pair_impossible(p, position, sp_t_not(&p->terms, holds), about);
}

// The span's distance from its stem. An access is made through its pointer, so no part is poison.
static sp_term distance_from_stem(product *p, const span *s, sp_term *known) {
    sp_terms *t = &p->terms;
    sp_term sum =
        sp_t_const(t, s->base->op->type->bits, (uint64_t)s->start - (uint64_t)s->pointer->offset);
    for (const node *n = s->pointer; n != n->stem; n = n->args[0]) {
        sp_sym_lane index = sp_pair_term(p, n->args[1])[0];
        *known = sp_t_and(t, *known, sp_t_not(t, index.poison));
        if ((n->op->flags & SP_NUW) && (n->op->flags & (SP_INBOUNDS | SP_NUSW)))
            *known = sp_t_and(t, *known, sp_t_sle(t, sp_t_const(t, sum->width, 0), index.bits));
        sum = sp_t_add(t, sum, index.bits);
    }
    return sum;
}

static bool cannot_meet(product *p, const span *piece, const access *by) {
    sp_terms *t = &p->terms;
    const span *other = &by->span;
    sp_term known = sp_t_bool(t, true);
    sp_term own = distance_from_stem(p, piece, &known);
    sp_term theirs = distance_from_stem(p, other, &known);
    sp_term shifted = sp_t_offset(t, sp_t_sub(t, own, theirs), piece->size - 1);
    sp_term limit = sp_t_const(t, own->width, (uint64_t)(piece->size + other->size - 1));
    sp_term facts = sp_pair_facts(p, by->step, (node *[]){piece->pointer, other->pointer});
    return sp_pair_ask(p, SP_T_ALL(t, known, facts, sp_t_ult(t, shifted, limit)), false) ==
           SP_UNSAT;
}

// A defined run has the same path and addresses whatever it picks for uninitialised values.
bool sp_pair_solver_says_apart(product *p, const span *piece, const access *by) {
    if (p->nested || piece->size == OPEN || piece->base->op->type->bits > 64)
        return false;
    p->frozen = true;
    bool apart = cannot_meet(p, piece, by);
    p->frozen = false;
    return apart;
}
