// Walks both control flow graphs in step, and finds the values that only rename another.
#include "core/ir/ir.h"
#include "verify/paired/alignment.h"

enum { ANY_SUCC = -1, PHI_ROUNDS = 8, MOST_PHIS_COMPARED = 32 };

static const sp_value *without_copies(const sp_value *value) {
    while (value->op == SP_OP_COPY && !value->unmodelled)
        value = value->args[0];
    return value;
}

// The one successor that the block can go to, or ANY_SUCC.
static int64_t only_succ(const sp_block *from) {
    const sp_value *last = from->last;
    if (last->op == SP_OP_JUMP)
        return 0;
    if (last->op != SP_OP_BRANCH && last->op != SP_OP_SWITCH)
        return ANY_SUCC;
    const sp_value *condition = without_copies(last->args[0]);
    if (condition->op != SP_OP_CONST || condition->unmodelled ||
        condition->type->bits > SP_WORD_BITS)
        return ANY_SUCC;
    if (last->op == SP_OP_BRANCH)
        return !sp_const_bits(condition);
    for (uint32_t i = 1; i < last->arg_count; i++)
        if (sp_const_bits(last->args[i]) == sp_const_bits(condition))
            return i;
    return 0;
}

// The pairs in order of discovery, with a skeleton of their edges for sp_cfg_of.
typedef struct discovery {
    sp_arena *arena;
    sp_func skeleton;
    block *found;
    uint32_t *number[2]; // by block id, plus one
} discovery;

static bool discover(discovery *d, const sp_block *before, const sp_block *after) {
    uint32_t *numbers[] = {&d->number[BEFORE][before->id], &d->number[AFTER][after->id]};
    if (*numbers[BEFORE] || *numbers[AFTER])
        return *numbers[BEFORE] == *numbers[AFTER];
    sp_block *bare = SP_NEW(d->arena, sp_block);
    bare->id = d->skeleton.block_limit++;
    SP_PUSH(d->arena, d->skeleton.blocks, bare);
    d->found[bare->id] = (block){.of = {before, after}};
    *numbers[BEFORE] = *numbers[AFTER] = bare->id + 1;
    return true;
}

static bool follow(discovery *d, uint32_t from, uint32_t before_succ, uint32_t after_succ) {
    const sp_block *before = d->found[from].of[BEFORE], *after = d->found[from].of[AFTER];
    if (!discover(d, before->succs.at[before_succ], after->succs.at[after_succ]))
        return false;
    uint32_t to = d->number[BEFORE][before->succs.at[before_succ]->id] - 1;
    edge e = {from,
              to,
              before_succ,
              {sp_edge_index(before, before_succ), sp_edge_index(after, after_succ)}};
    SP_PUSH(d->arena, d->found[from].succs, e);
    sp_block **bare = d->skeleton.blocks.at;
    SP_PUSH(d->arena, bare[from]->succs, bare[to]);
    SP_PUSH(d->arena, bare[to]->preds, bare[from]);
    return true;
}

static bool follow_all(discovery *d, uint32_t from) {
    const sp_block *before = d->found[from].of[BEFORE], *after = d->found[from].of[AFTER];
    int64_t only[] = {only_succ(before), only_succ(after)};
    if (only[BEFORE] != ANY_SUCC && only[AFTER] != ANY_SUCC)
        return follow(d, from, (uint32_t)only[BEFORE], (uint32_t)only[AFTER]);
    if (before->last->op != after->last->op || before->succs.count != after->succs.count)
        return false;
    for (uint32_t i = 0; i < before->succs.count; i++)
        if (!follow(d, from, i, i))
            return false;
    return true;
}

static void number_by_rank(alignment *a, const discovery *d) {
    a->blocks = SP_NEW_ARRAY(a->arena, block, a->cfg.count);
    for (uint32_t rank = 0; rank < a->cfg.count; rank++)
        a->blocks[rank] = d->found[a->cfg.order[rank]->id];
    for (uint32_t rank = a->cfg.count, lowest_head = UINT32_MAX; rank--;) {
        for (uint32_t i = 0; i < a->blocks[rank].succs.count; i++) {
            edge *e = &a->blocks[rank].succs.at[i];
            e->from = rank;
            e->to = a->cfg.rank[e->to];
            SP_PUSH(a->arena, a->blocks[e->to].preds, *e);
            if (is_retreating(e) && e->to < lowest_head)
                lowest_head = e->to;
        }
        a->blocks[rank].in_cycle = lowest_head <= rank;
    }
}

const sp_value *sp_pair_resolve(const alignment *a, side s, const sp_value *value) {
    while (a->same[s][value->id])
        value = a->same[s][value->id];
    return value;
}

static const sp_value *incoming(const alignment *a, side s, const sp_value *phi, const edge *e) {
    return sp_pair_resolve(a, s, phi->args[e->operand[s]]);
}

static const sp_value *only_input(const alignment *a, side s, const block *b, const sp_value *phi) {
    const sp_value *only = NULL;
    for (uint32_t i = 0; i < b->preds.count; i++) {
        const sp_value *input = incoming(a, s, phi, &b->preds.at[i]);
        if (input != phi && only && input != only)
            return NULL;
        only = input == phi ? only : input;
    }
    return only;
}

static const sp_value *earlier_twin(const alignment *a, side s, const block *b,
                                    const sp_value *phi) {
    const sp_value *other = phi->prev;
    for (uint32_t tried = 0; other && tried < MOST_PHIS_COMPARED; other = other->prev, tried++) {
        bool equal = other->op == SP_OP_PHI && !a->same[s][other->id] && !other->unmodelled &&
                     other->type->kind != SP_TYPE_MEMORY;
        for (uint32_t i = 0; equal && i < b->preds.count; i++)
            equal = incoming(a, s, phi, &b->preds.at[i]) == incoming(a, s, other, &b->preds.at[i]);
        if (equal)
            return other;
    }
    return NULL;
}

static bool find_renamings(alignment *a, side s, const block *b) {
    bool found = false;
    SP_EACH_VALUE(value, b->of[s]) {
        const sp_value **same = &a->same[s][value->id];
        if (*same || value->unmodelled || value->type->kind == SP_TYPE_MEMORY)
            continue;
        if (value->op == SP_OP_COPY)
            *same = sp_pair_resolve(a, s, value->args[0]);
        else if (value->op == SP_OP_PHI)
            *same = only_input(a, s, b, value);
        if (value->op == SP_OP_PHI && !*same)
            *same = earlier_twin(a, s, b, value);
        found |= *same != NULL;
    }
    return found;
}

static bool *find_starts(sp_arena *arena, const sp_func *func) {
    bool *started = SP_NEW_ARRAY(arena, bool, func->value_limit);
    SP_EACH_BLOCK(b, func)
        SP_EACH_VALUE(value, b)
            if (value->op == SP_OP_LIFE_START)
                started[value->args[0]->id] = true;
    return started;
}

bool sp_pair_blocks(alignment *a) {
    discovery d = {.arena = a->arena,
                   .found = SP_NEW_ARRAY(a->arena, block, a->func[BEFORE]->blocks.count)};
    EACH_SIDE(s) {
        d.number[s] = SP_NEW_ARRAY(a->arena, uint32_t, a->func[s]->block_limit);
        a->same[s] = SP_NEW_ARRAY(a->arena, const sp_value *, a->func[s]->value_limit);
        a->started[s] = find_starts(a->arena, a->func[s]);
        a->partner[s] = SP_NEW_ARRAY(a->arena, const sp_value *, a->func[s]->value_limit);
    }
    discover(&d, a->func[BEFORE]->blocks.at[0], a->func[AFTER]->blocks.at[0]);
    for (uint32_t from = 0; from < d.skeleton.blocks.count; from++)
        if (!follow_all(&d, from))
            return false;
    a->cfg = sp_cfg_of(a->arena, &d.skeleton);
    number_by_rank(a, &d);
    EACH_SIDE(s) {
        bool again = true;
        for (uint32_t round = 0; again && round < PHI_ROUNDS; round++) {
            again = false;
            for (uint32_t rank = 0; rank < a->cfg.count; rank++)
                again |= find_renamings(a, s, &a->blocks[rank]) && a->cfg.has_cycle;
        }
    }
    return true;
}
