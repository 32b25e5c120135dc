// Links the phis that linked ops use in the same place. Their order in a block means nothing.
#include "verify/paired/alignment.h"

typedef struct matcher {
    alignment *a;
    const sp_value **partner[2]; // by value id
    bool *seen;                  // by before's value id
    uint32_t *rank;              // by before's block id
    SP_VEC(link) pending;
} matcher;

static void suggest(matcher *m, const sp_value *before, const sp_value *after) {
    before = sp_pair_resolve(m->a, BEFORE, before);
    after = sp_pair_resolve(m->a, AFTER, after);
    if (before->op == after->op && before->block && after->block && !m->seen[before->id])
        SP_PUSH(m->a->arena, m->pending, (link){{before, after}, false});
}

static void suggest_operands(matcher *m, const sp_value *const op[2]) {
    for (uint32_t i = 0; op[BEFORE]->arg_count == op[AFTER]->arg_count && i < op[AFTER]->arg_count;
         i++)
        suggest(m, op[BEFORE]->args[i], op[AFTER]->args[i]);
}

static void compare(matcher *m, const sp_value *before, const sp_value *after) {
    const block *b = &m->a->blocks[m->rank[before->block->id]];
    bool is_phi = before->op == SP_OP_PHI;
    if (m->seen[before->id] || !sp_type_equal(before->type, after->type) ||
        (is_phi ? after->block != b->of[AFTER] || m->partner[AFTER][after->id]
                : sp_pair_is_step(m->a, BEFORE, before)))
        return;
    m->seen[before->id] = true;
    if (!is_phi) {
        suggest_operands(m, (const sp_value *[]){before, after});
        return;
    }
    m->partner[BEFORE][before->id] = after;
    m->partner[AFTER][after->id] = before;
    for (uint32_t i = 0; i < b->preds.count; i++)
        suggest(m, before->args[b->preds.at[i].operand[BEFORE]],
                after->args[b->preds.at[i].operand[AFTER]]);
}

static bool is_of_phis(const link *l) {
    return (l->op[BEFORE] ? l->op[BEFORE] : l->op[AFTER])->op == SP_OP_PHI;
}

static void relink(matcher *m, block *b) {
    const link *old = b->links.at;
    uint32_t count = b->links.count;
    if (!is_of_phis(old))
        return;
    b->links.at = NULL;
    b->links.count = b->links.capacity = 0;
    for (uint32_t i = 0; i < count; i++) {
        link rest = old[i];
        const sp_value *before = rest.op[BEFORE];
        if (before && m->partner[BEFORE][before->id])
            SP_PUSH(m->a->arena, b->links, (link){{before, m->partner[BEFORE][before->id]}, false});
        EACH_SIDE(s)
            if (rest.op[s] && m->partner[s][rest.op[s]->id])
                rest.op[s] = NULL;
        if (rest.op[BEFORE] || rest.op[AFTER])
            SP_PUSH(m->a->arena, b->links, rest);
    }
}

// Every phi comes ahead of every other op, whatever order the links were in.
static void put_phis_first(block *b) {
    for (uint32_t i = 0, placed = 0; i < b->links.count; i++) {
        link moved = b->links.at[i];
        if (!is_of_phis(&moved))
            continue;
        for (uint32_t j = i; j > placed; j--)
            b->links.at[j] = b->links.at[j - 1];
        b->links.at[placed++] = moved;
    }
}

void sp_pair_phis_by_use(alignment *a) {
    matcher m = {.a = a,
                 .seen = SP_NEW_ARRAY(a->arena, bool, a->func[BEFORE]->value_limit),
                 .rank = SP_NEW_ARRAY(a->arena, uint32_t, a->func[BEFORE]->block_limit)};
    EACH_SIDE(s)
        m.partner[s] = SP_NEW_ARRAY(a->arena, const sp_value *, a->func[s]->value_limit);
    for (uint32_t rank = 0; rank < a->cfg.count; rank++) {
        block *b = &a->blocks[rank];
        m.rank[b->of[BEFORE]->id] = rank;
        put_phis_first(b);
        for (const link *l = b->links.at; l < b->links.at + b->links.count; l++)
            if (l->op[BEFORE] && l->op[AFTER] && !is_of_phis(l))
                suggest_operands(&m, l->op);
    }
    for (uint32_t i = 0; i < m.pending.count; i++)
        compare(&m, m.pending.at[i].op[BEFORE], m.pending.at[i].op[AFTER]);
    for (uint32_t rank = 0; rank < a->cfg.count; rank++)
        relink(&m, &a->blocks[rank]);
}
