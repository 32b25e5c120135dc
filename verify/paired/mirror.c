// Proves a pair whose graphs line up and whose blocks do the very same things, though they may pass
// values on through other phis. That is what is left of a change of control flow once both sides
// are reshaped, and it needs no solver.
//
// A claim says that two values are equal wherever both are defined. Each is reduced to claims about
// earlier points of a run, so by induction one that comes up again may be assumed.
#include "verify/identity.h"
#include "verify/paired/alignment.h"
#include "verify/paired/reshape.h"

enum { UNDECIDED = -1, FARTHEST_BRANCH = 16, CLAIMS_FOR_EACH_VALUE = 16 };

typedef struct claim {
    const sp_value *of[2];
} claim;

typedef struct mirror {
    const alignment *a;
    sp_map like_types;
    uint32_t *rank[2];        // by block id
    const sp_value **partner; // by before's value id, for what is not only computed
    sp_map claimed;
    SP_VEC(claim) claims;
} mirror;

static bool is_computed(const sp_value *value) {
    const uint32_t placed = SP_UNIQUE | SP_TRAPS | SP_KEPT | SP_TAKES_MEMORY | SP_ENDS_BLOCK;
    return !sp_has_trait(value, placed) && !value->unmodelled && !value->attrs && value->block;
}

static bool is_phi(const sp_value *value) {
    return value->op == SP_OP_PHI && !value->unmodelled && !value->attrs;
}

static const sp_value *next_step(const sp_value *value) {
    while (is_computed(value) || is_phi(value))
        value = value->next;
    return value;
}

static void add_claim(mirror *m, const sp_value *before, const sp_value *after) {
    claim added = {{sp_pair_resolve(m->a, BEFORE, before), sp_pair_resolve(m->a, AFTER, after)}};
    void **seen = sp_map_slot(m->a->arena, &m->claimed, &added, sizeof added);
    if (!*seen)
        SP_PUSH(m->a->arena, m->claims, added);
    *seen = m;
}

static void claim_operands(mirror *m, const sp_value *before, const sp_value *after) {
    for (uint32_t i = 0; i < before->arg_count; i++)
        add_claim(m, before->args[i], after->args[i]);
}

static bool are_alike(mirror *m, const sp_value *before, const sp_value *after) {
    return before->op != SP_OP_PHI &&
           sp_identical_but_operands(m->a->arena, &m->like_types, before, after) &&
           m->a->started[BEFORE][before->id] == m->a->started[AFTER][after->id] &&
           (before->op != SP_OP_CAUGHT ||
            sp_may_unwind_out(before->prev) == sp_may_unwind_out(after->prev));
}

static bool match_steps(mirror *m, const block *b) {
    const sp_value *before = next_step(b->of[BEFORE]->first),
                   *after = next_step(b->of[AFTER]->first);
    while (are_alike(m, before, after)) {
        m->partner[before->id] = after;
        if (!before->next)
            return true;
        before = next_step(before->next);
        after = next_step(after->next);
    }
    return false;
}

// What the branches on the only way to an edge say of a value.
static int truth_on(const mirror *m, side s, const sp_value *value, const edge *e) {
    if (value->op == SP_OP_CONST && !value->unmodelled)
        return (int)sp_const_bits(value);
    for (uint32_t steps = 0, rank = e->from; steps < FARTHEST_BRANCH; steps++) {
        const block *b = &m->a->blocks[rank];
        const sp_value *last = e ? m->a->blocks[e->from].of[s]->last : NULL;
        if (last && last->op == SP_OP_BRANCH && !last->unmodelled &&
            m->a->blocks[e->from].succs.count == 2 &&
            sp_pair_resolve(m->a, s, last->args[0]) == value)
            return !e->succ;
        e = b->preds.count == 1 ? b->preds.at : NULL;
        rank = m->a->cfg.idom[rank];
    }
    return UNDECIDED;
}

static void claim_on_edge(mirror *m, claim whole, const block *b, const edge *e) {
    int truths[2];
    EACH_SIDE(s) {
        const sp_value **value = &whole.of[s];
        if (is_phi(*value) && (*value)->block == b->of[s])
            *value = sp_pair_resolve(m->a, s, (*value)->args[e->operand[s]]);
        bool is_bit = (*value)->type->kind == SP_TYPE_INT && (*value)->type->bits == 1;
        truths[s] = is_bit ? truth_on(m, s, *value, e) : UNDECIDED;
    }
    if (truths[BEFORE] == UNDECIDED || truths[BEFORE] != truths[AFTER])
        add_claim(m, whole.of[BEFORE], whole.of[AFTER]);
}

// The other value must be a phi of the same block, or one that stays as it is while that is
// entered.
static bool split_by_edges(mirror *m, claim c, side s) {
    const sp_value *other = c.of[!s];
    if (!is_phi(c.of[s]))
        return false;
    uint32_t rank = m->rank[s][c.of[s]->block->id];
    if (other->block && (other->arg_count || !is_computed(other))) {
        uint32_t own = m->rank[!s][other->block->id];
        if (own == rank ? !is_phi(other) : !sp_rank_dominates(&m->a->cfg, own, rank))
            return false;
    }
    const block *b = &m->a->blocks[rank];
    for (uint32_t i = 0; i < b->preds.count; i++)
        claim_on_edge(m, c, b, &b->preds.at[i]);
    return true;
}

static bool reduce(mirror *m, claim c) {
    const sp_value *before = c.of[BEFORE], *after = c.of[AFTER];
    if (m->partner[before->id] == after || split_by_edges(m, c, BEFORE) ||
        split_by_edges(m, c, AFTER))
        return true;
    if (!is_computed(before) || !is_computed(after) || !are_alike(m, before, after))
        return false;
    claim_operands(m, before, after);
    return true;
}

bool sp_pair_mirrors(const alignment *a) {
    const sp_func *before = a->func[BEFORE];
    mirror m = {.a = a, .partner = SP_NEW_ARRAY(a->arena, const sp_value *, before->value_limit)};
    for (uint32_t rank = 0; rank < a->cfg.count; rank++)
        if (!match_steps(&m, &a->blocks[rank]))
            return false;
    for (uint32_t i = 0; i < before->params.count; i++)
        m.partner[before->params.at[i]->id] = a->func[AFTER]->params.at[i];
    EACH_SIDE(s)
        m.rank[s] = SP_NEW_ARRAY(a->arena, uint32_t, a->func[s]->block_limit);
    for (uint32_t rank = 0; rank < a->cfg.count; rank++) {
        EACH_SIDE(s)
            m.rank[s][a->blocks[rank].of[s]->id] = rank;
        SP_EACH_VALUE(step, a->blocks[rank].of[BEFORE])
            if (m.partner[step->id])
                claim_operands(&m, step, m.partner[step->id]);
    }
    for (uint32_t i = 0; i < m.claims.count; i++)
        if (i / CLAIMS_FOR_EACH_VALUE > before->value_limit || !reduce(&m, m.claims.at[i]))
            return false;
    return true;
}
