// Lines up the ops of each pair of blocks: the heaviest common subsequence, where ops weigh more
// the more alike their operands look.
#include <string.h>

#include "verify/paired/alignment.h"

enum { BAND = 48, MOST_CELLS = 1 << 24 };
enum {
    ALIKE = 1,
    SAME_OPERAND = 2,
    SAME_NAME = 3,
    SAME_USES = 2,
    SAME_LOOKS = 24,
    SAME_ID = 64,
    EVENT = 256
};

typedef SP_VEC(const sp_value *) value_list;

typedef struct aligner {
    alignment *a;
    uint64_t *looks[2]; // by value id: a hash of how it is computed
    uint64_t *uses[2];  // and of what uses it
    bool one_module;    // so ids may have been kept
    value_list ops[2];
} aligner;

bool sp_pair_is_step(const alignment *a, side s, const sp_value *value) {
    if (value->op == SP_OP_START || value->type->kind == SP_TYPE_MEMORY || is_fixed_local(value))
        return false;
    if (value->op == SP_OP_PHI)
        return !a->same[s][value->id];
    return sp_has_trait(value, SP_UNIQUE | SP_TRAPS | SP_KEPT | SP_TAKES_MEMORY | SP_ENDS_BLOCK);
}

static uint64_t operand_looks(const aligner *l, side s, const sp_value *value, uint32_t index) {
    return l->looks[s][sp_pair_resolve(l->a, s, value->args[index])->id];
}

static uint64_t looks_of(const aligner *l, side s, const sp_value *value, bool locals_paired) {
    uint64_t hash = sp_hash_mix(value->op == SP_OP_MEMMOVE ? SP_OP_MEMCPY : value->op, value->aux);
    hash = sp_hash_mix(hash, value->type->size << 8 | value->type->kind);
    if (value->op == SP_OP_CONST)
        return sp_hash_mix(hash, (uint64_t)sp_const_bits(value));
    if (value->op == SP_OP_GLOBAL)
        return sp_hash_bytes(value->global->name, strlen(value->global->name));
    if (is_fixed_local(value) && locals_paired) {
        const sp_value *before = s == BEFORE ? value : l->a->partner[AFTER][value->id];
        return sp_hash_mix(SP_OP_LOCAL, before ? before->id : ~(uint64_t)value->id);
    }
    for (uint32_t i = 0; value->op != SP_OP_PHI && i < value->arg_count; i++)
        hash = sp_hash_mix(hash, operand_looks(l, s, value, i));
    return hash;
}

static void describe_values(aligner *l, side s, bool locals_paired) {
    const sp_func *func = l->a->func[s];
    l->looks[s] = SP_NEW_ARRAY(l->a->arena, uint64_t, func->value_limit);
    l->uses[s] = SP_NEW_ARRAY(l->a->arena, uint64_t, func->value_limit);
    for (uint32_t i = 0; i < func->params.count; i++)
        l->looks[s][func->params.at[i]->id] = sp_hash_mix(SP_OP_PARAM, i);
    for (uint32_t rank = 0; rank < l->a->cfg.count; rank++) {
        SP_EACH_VALUE(value, l->a->blocks[rank].of[s]) {
            l->looks[s][value->id] = looks_of(l, s, value, locals_paired);
            for (uint32_t i = 0; i < value->arg_count; i++)
                l->uses[s][value->args[i]->id] += sp_hash_mix(value->op, rank);
        }
    }
}

static bool is_copy(const sp_value *op) {
    return op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
}

static bool allocates(const sp_value *op) {
    sp_heap_role role = op->op == SP_OP_CALL ? sp_call_effects(op)->heap : SP_HEAP_NONE;
    return role == SP_HEAP_ALLOC || role == SP_HEAP_ALLOC_ZEROED;
}

static bool alike(const aligner *l, const sp_value *before, const sp_value *after) {
    if ((before->op != after->op && !(is_copy(before) && is_copy(after))) ||
        !sp_type_equal(before->type, after->type) || sp_is_ordered(before) != sp_is_ordered(after))
        return false;
    if (before->op == SP_OP_PHI || (allocates(before) && allocates(after)))
        return true;
    return before->arg_count == after->arg_count &&
           (before->op != SP_OP_CALL || before->args[0]->op != SP_OP_GLOBAL ||
            operand_looks(l, BEFORE, before, 0) == operand_looks(l, AFTER, after, 0));
}

static uint32_t operand_weight(const aligner *l, const block *b, const sp_value *before,
                               const sp_value *after) {
    uint32_t same = 0, count = before->op == SP_OP_PHI ? b->preds.count : before->arg_count;
    for (uint32_t i = 0; i < count && (before->op == SP_OP_PHI || i < after->arg_count); i++) {
        const uint32_t *at = before->op == SP_OP_PHI ? b->preds.at[i].operand : (uint32_t[]){i, i};
        same += operand_looks(l, BEFORE, before, at[BEFORE]) ==
                operand_looks(l, AFTER, after, at[AFTER]);
    }
    return same == count ? SAME_LOOKS : SAME_OPERAND * (same < 3 ? same : 3);
}

static uint32_t weight(const aligner *l, const block *b, const sp_value *before,
                       const sp_value *after) {
    if (!alike(l, before, after))
        return 0;
    return ALIKE + operand_weight(l, b, before, after) +
           (before->name && sp_text_equal(before->name, after->name) ? SAME_NAME : 0) +
           (l->uses[BEFORE][before->id] == l->uses[AFTER][after->id] ? SAME_USES : 0) +
           (l->one_module && before->id == after->id ? SAME_ID : 0) +
           (before->op == SP_OP_CALL || sp_is_ordered(before) ? EVENT : 0);
}

// Whether two ops at the ends of their lists can be linked with no search.
static bool twins(const aligner *l, const block *b, uint32_t i, uint32_t j) {
    const sp_value *before = l->ops[BEFORE].at[i], *after = l->ops[AFTER].at[j];
    return alike(l, before, after) && operand_weight(l, b, before, after) == SAME_LOOKS &&
           l->uses[BEFORE][before->id] == l->uses[AFTER][after->id];
}

static void add_link(aligner *l, block *b, const sp_value *before, const sp_value *after) {
    SP_PUSH(l->a->arena, b->links, (link){{before, after}, false});
}

// The best weights of the lists' tails, kept for a band around the diagonal.
typedef struct table {
    const sp_value **ops[2];
    int64_t count[2];
    int64_t lowest, width; // of j - i
    uint32_t *cells;       // a weight plus one
} table;

static uint32_t *cell(const table *t, int64_t i, int64_t j) {
    int64_t column = j - i - t->lowest;
    bool inside =
        i <= t->count[BEFORE] && j >= 0 && j <= t->count[AFTER] && column >= 0 && column < t->width;
    return inside ? &t->cells[i * t->width + column] : NULL;
}

static uint32_t best(const table *t, int64_t i, int64_t j) {
    const uint32_t *found = cell(t, i, j);
    return found ? *found : 0;
}

static void fill_table(const aligner *l, const block *b, table *t) {
    for (int64_t i = t->count[BEFORE]; i >= 0; i--) {
        for (int64_t j = i + t->lowest + t->width - 1; j >= i + t->lowest; j--) {
            uint32_t *here = cell(t, i, j);
            if (!here)
                continue;
            *here = i == t->count[BEFORE] && j == t->count[AFTER];
            uint32_t linked = best(t, i + 1, j + 1);
            uint32_t gain = linked ? weight(l, b, t->ops[BEFORE][i], t->ops[AFTER][j]) : 0;
            uint32_t choices[] = {gain ? linked + gain : 0, best(t, i + 1, j), best(t, i, j + 1)};
            for (size_t k = 0; k < SP_COUNT_OF(choices); k++)
                *here = choices[k] > *here ? choices[k] : *here;
        }
    }
}

// On a tie before's op is left out first, as it is the earlier of two like stores that is dead.
static void link_middle(aligner *l, block *b, table t) {
    int64_t surplus = t.count[AFTER] - t.count[BEFORE], i = 0, j = 0;
    int64_t band = t.count[BEFORE] < BAND ? t.count[BEFORE] : BAND;
    t.lowest = (surplus < 0 ? surplus : 0) - band;
    t.width = (surplus < 0 ? -surplus : surplus) + 2 * band + 1;
    sp_arena scratch = {0};
    if (t.count[BEFORE] && t.count[AFTER] && (t.count[BEFORE] + 1) * t.width <= MOST_CELLS) {
        t.cells = SP_NEW_ARRAY(&scratch, uint32_t, (size_t)((t.count[BEFORE] + 1) * t.width));
        fill_table(l, b, &t);
    }
    while (t.cells && i < t.count[BEFORE] && j < t.count[AFTER]) {
        bool skip_before = best(&t, i + 1, j) == best(&t, i, j);
        bool skip_after = !skip_before && best(&t, i, j + 1) == best(&t, i, j);
        const sp_value *before = skip_after ? NULL : t.ops[BEFORE][i++];
        add_link(l, b, before, skip_before ? NULL : t.ops[AFTER][j++]);
    }
    while (i < t.count[BEFORE])
        add_link(l, b, t.ops[BEFORE][i++], NULL);
    while (j < t.count[AFTER])
        add_link(l, b, NULL, t.ops[AFTER][j++]);
    sp_arena_free(&scratch);
}

static void link_block(aligner *l, block *b) {
    EACH_SIDE(s) {
        l->ops[s].count = 0;
        SP_EACH_VALUE(value, b->of[s])
            if (value->next && sp_pair_is_step(l->a, s, value))
                SP_PUSH(l->a->arena, l->ops[s], value);
    }
    const sp_value **before = l->ops[BEFORE].at, **after = l->ops[AFTER].at;
    uint32_t head = 0, n = l->ops[BEFORE].count, m = l->ops[AFTER].count;
    b->links.count = 0;
    for (; n && m && twins(l, b, n - 1, m - 1); m--)
        n--;
    for (; head < n && head < m && twins(l, b, head, head); head++)
        add_link(l, b, before[head], after[head]);
    if (head < n || head < m)
        link_middle(l, b,
                    (table){.ops = {before ? before + head : NULL, after ? after + head : NULL},
                            .count = {n - head, m - head}});
    while (n < l->ops[BEFORE].count)
        add_link(l, b, before[n++], after[m++]);
    add_link(l, b, b->of[BEFORE]->last, b->of[AFTER]->last);
}

static void link_all(aligner *l, bool locals_paired) {
    EACH_SIDE(s)
        describe_values(l, s, locals_paired);
    for (uint32_t rank = 0; rank < l->a->cfg.count; rank++)
        link_block(l, &l->a->blocks[rank]);
}

void sp_pair_align(alignment *a) {
    aligner l = {.a = a,
                 .one_module = a->func[BEFORE]->module == a->func[AFTER]->module &&
                               a->func[BEFORE]->name &&
                               sp_text_equal(a->func[BEFORE]->name, a->func[AFTER]->name)};
    bool evident = sp_pair_evident_locals(a);
    if (evident)
        link_all(&l, true);
    if (!evident || sp_pair_part_swapped_locals(a)) {
        link_all(&l, false);
        sp_pair_locals_by_use(a);
        link_all(&l, true);
    }
    sp_pair_phis_by_use(a);
}
