// The questions that go to the solver. Each is first asked bare, and only then with the branches
// taken on the way and with what the loads in it have read.
#include "core/base/clock.h"
#include "verify/paired/product.h"

enum {
    MOST_BRANCHES = 12,
    MOST_BLOCKS_SEARCHED = 64,
    MOST_LOADS = 24,
    DEEPEST_LOAD = 8,
    MOST_BYTES_COMPARED = 1 << 16,
    MOST_BYTES_READ = 512,
    CLAIMS_PER_QUERY = 16,
};

// No one question takes more than this share of the time that is left.
static const double SHARE_OF_TIME = 0.2;

static sp_answer ask(product *p, sp_term formula, bool may_be_hard) {
    double now = sp_now();
    sp_query query = {formula, p->options->deadline, .small = true,
                      .no_cache = p->options->no_cache};
    sp_answer answer = sp_solve(p->solver, &query);
    if (answer != SP_NO_ANSWER || !may_be_hard)
        return answer;
    query.small = false;
    query.deadline = now + SHARE_OF_TIME * (query.deadline - now);
    return sp_solve(p->solver, &query);
}

typedef struct facts {
    product *p;
    sp_term all;
    node_list loads;
} facts;

static void note_loads(facts *f, node *n, uint32_t depth) {
    if (!n || depth > DEEPEST_LOAD || f->loads.count == MOST_LOADS)
        return;
    for (uint32_t i = 0; n->args && i < n->op->arg_count && i < 3; i++)
        note_loads(f, n->args[i], depth + 1);
    bool wanted = n->op->op == SP_OP_LOAD && n->of[BEFORE] && n->of[AFTER];
    for (uint32_t i = 0; wanted && i < f->loads.count; i++)
        wanted = f->loads.at[i] != n;
    if (wanted)
        SP_PUSH(f->p->arena, f->loads, n);
}

// Before is defined, so the condition is too.
static void note_equal(facts *f, node *condition, sp_term value) {
    product *p = f->p;
    sp_sym_lane lane = sp_pair_term(p, condition)[0];
    f->all = SP_T_ALL(&p->terms, f->all, sp_t_eq(&p->terms, lane.bits, value),
                      sp_t_not(&p->terms, sp_sym_ill_defined(&p->symbolic, lane)));
    note_loads(f, condition, 0);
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

static void note_path(facts *f, uint32_t position) {
    product *p = f->p;
    uint32_t rank = p->steps.at[position].block, noted = 0;
    for (uint32_t searched = 0; searched < MOST_BLOCKS_SEARCHED; searched++) {
        const block *b = &p->a->blocks[rank];
        for (uint32_t index = searched ? b->end : position; index-- > b->first;) {
            const sp_value *op = p->steps.at[index].op[BEFORE];
            if (op && op->op == SP_OP_ASSUME && noted++ < MOST_BRANCHES)
                note_equal(f, operand(p, BEFORE, op, 0), sp_t_const(&p->terms, 1, 1));
        }
        if (!rank || noted >= MOST_BRANCHES)
            return;
        noted += b->preds.count == 1 && note_edge(f, &b->preds.at[0]);
        rank = p->a->cfg.idom[rank];
    }
}

bool sp_pair_impossible(product *p, uint32_t position, sp_term formula, node *about[2]) {
    if (sp_t_is_const(formula))
        return !formula->value;
    if (ask(p, formula, true) == SP_UNSAT)
        return true;
    facts f = {.p = p, .all = sp_t_bool(&p->terms, true)};
    EACH_SIDE(s)
    note_loads(&f, about[s], 0);
    note_path(&f, position);
    for (uint32_t i = 0; i < f.loads.count; i++)
        f.all = sp_t_and(&p->terms, f.all, sp_pair_load_fact(p, f.loads.at[i]));
    return !sp_t_is_true(f.all) && ask(p, sp_t_and(&p->terms, f.all, formula), true) == SP_UNSAT;
}

bool sp_pair_value_refines(product *p, uint32_t position, node *before, node *after) {
    if (sp_pair_refines(before, after))
        return true;
    if (!sp_type_equal(before->op->type, after->op->type))
        return false;
    sp_sym_value old = sp_pair_term(p, before), new = sp_pair_term(p, after);
    sp_term holds = sp_sym_refines(&p->symbolic, before->op->type, old, new);
    return sp_pair_impossible(p, position, sp_t_not(&p->terms, holds), (node *[]){before, after});
}

static bool is_uniform(const content *held) {
    return held->kind == FILLED || held->kind == UNINITIALISED || held->kind == POISONED;
}

bool sp_pair_bytes_refine(product *p, uint32_t position, const content held[2], int64_t size) {
    if (is_uniform(&held[BEFORE]) && is_uniform(&held[AFTER]))
        size = 1;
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
    // A store of what a load has just found there is the commonest case.
    return sp_pair_impossible(p, position, sp_t_not(&p->terms, holds), about);
}

static sp_term first_address(product *p, const span *s, sp_term *defined) {
    sp_sym_lane pointer = sp_pair_term(p, s->pointer)[0];
    *defined = sp_t_and(&p->terms, *defined,
                        sp_t_not(&p->terms, sp_sym_ill_defined(&p->symbolic, pointer)));
    return sp_t_offset(&p->terms, pointer.bits,
                       wrapped(s->base, (uint64_t)s->start - (uint64_t)s->pointer->offset));
}

bool sp_pair_solver_says_apart(product *p, const span *piece, const access *by) {
    const span *other = &by->span;
    if (p->nested || !piece->pointer || !other->pointer || piece->size == OPEN)
        return false;
    sp_terms *t = &p->terms;
    p->thorough = false;
    sp_term defined = sp_t_bool(t, true);
    sp_term own = first_address(p, piece, &defined), theirs = first_address(p, other, &defined);
    p->thorough = true;
    sp_term shifted = sp_t_offset(t, sp_t_sub(t, own, theirs), piece->size - 1);
    sp_term meets =
        sp_t_ult(t, shifted, sp_t_const(t, own->width, (uint64_t)(piece->size + other->size - 1)));
    return ask(p, sp_t_and(t, defined, meets), false) == SP_UNSAT;
}

// As it stands, so that no folding of ours decides it.
static sp_term lies_in(product *p, sp_term probe, int64_t start, int64_t size, const char *length) {
    sp_terms *t = &p->terms;
    uint32_t width = probe->width;
    sp_term limit = size == OPEN ? sp_t_zext(t, sp_t_var(t, length, width - 1), width)
                                 : sp_t_const(t, width, (uint64_t)size);
    sp_term offset = sp_t_offset(t, probe, (int64_t)(0 - (uint64_t)start));
    return sp_t_node(t, SP_T_ULT, SP_BOOL, 0, 2, (sp_term[]){offset, limit});
}

// The probe is a byte's distance from the first span's start.
static sp_term is_broken(product *p, const claim *c, sp_term probe) {
    sp_terms *t = &p->terms;
    sp_term in_both[] = {lies_in(p, probe, 0, c->size, "length"),
                         lies_in(p, probe, c->distance, c->other_size, "other length")};
    sp_term claimed = c->from == c->to ? sp_t_bool(t, false)
                                       : lies_in(p, probe, c->from, c->to - c->from, "part");
    return sp_t_xor(t, sp_t_node(t, SP_T_AND, SP_BOOL, 0, 2, in_both), claimed);
}

bool sp_pair_confirm_claims(product *p) {
    sp_terms *t = &p->terms;
    sp_map noted = {0};
    sp_term probe = NULL, broken = sp_t_bool(t, false);
    uint32_t batched = 0;
    for (uint32_t i = 0; i < p->claims.count; i++) {
        const claim *c = &p->claims.at[i];
        void **seen = sp_map_slot(p->arena, &noted, c, sizeof *c);
        if (!*seen) {
            if (!probe || probe->width != c->width)
                probe = sp_t_var(t, "probe", (uint32_t)c->width);
            broken = sp_t_or(t, broken, is_broken(p, c, probe));
            batched++;
        }
        *seen = p;
        if (batched == CLAIMS_PER_QUERY || (batched && i + 1 == p->claims.count)) {
            if (ask(p, broken, true) != SP_UNSAT)
                return sp_pair_fail(p, NULL, "the solver did not confirm how accesses overlap");
            broken = sp_t_bool(t, false);
            batched = 0;
        }
    }
    return true;
}
