// Follows each edge through the blocks that only compute, for as long as it is known where they go:
// by a jump, a constant, or the very condition that has just been tested.
#include "verify/paired/reshape.h"

enum { UNDECIDED = -1, GROWTH = 16, MOST_COPIES = 4 };

// What a phi or a condition is on the route so far.
typedef struct binding {
    const sp_value *value;
    int truth; // of an i1, or UNDECIDED
} binding;

typedef struct tracker {
    sp_arena *arena;
    routes *found;
    SP_VEC(binding) known;
    int64_t budget;
} tracker;

static int truth_of(const tracker *t, const sp_value *value, uint32_t depth);

// Of a copy or an exclusive or, as they are computed now.
static int truth_by_operands(const tracker *t, const sp_value *value, uint32_t depth) {
    if ((value->op != SP_OP_COPY && value->op != SP_OP_XOR) || depth >= MOST_COPIES)
        return UNDECIDED;
    int first = truth_of(t, value->args[0], depth + 1);
    int second = value->op == SP_OP_XOR ? truth_of(t, value->args[1], depth + 1) : 0;
    return first == UNDECIDED || second == UNDECIDED ? UNDECIDED : first ^ second;
}

static int truth_of(const tracker *t, const sp_value *value, uint32_t depth) {
    for (uint32_t i = t->known.count; i--;)
        if (t->known.at[i].value == value)
            return t->known.at[i].truth;
    if (value->unmodelled || value->type->kind != SP_TYPE_INT || value->type->bits != 1)
        return UNDECIDED;
    if (value->op == SP_OP_CONST)
        return (int)sp_const_bits(value);
    return truth_by_operands(t, value, depth);
}

static int64_t known_succ(const tracker *t, const sp_block *block) {
    if (block->last->op == SP_OP_JUMP)
        return 0;
    int truth = block->last->op == SP_OP_BRANCH ? truth_of(t, block->last->args[0], 0) : UNDECIDED;
    return truth == UNDECIDED ? UNDECIDED : !truth;
}

static bool only_computes(const sp_block *block) {
    SP_EACH_VALUE(value, block) {
        bool idle = value->op == SP_OP_PHI || value == block->last ||
                    !sp_has_trait(value, SP_UNIQUE | SP_TRAPS | SP_KEPT | SP_TAKES_MEMORY);
        if (!idle || value->unmodelled)
            return false;
    }
    return true;
}

// The block's values are made anew, and its phis all take their inputs at once.
static void bind_values(tracker *t, const sp_block *block, uint32_t entry) {
    uint32_t earlier = t->known.count;
    SP_EACH_VALUE(value, block) {
        t->budget--;
        tracker so_far = *t;
        so_far.known.count = value->op == SP_OP_PHI ? earlier : t->known.count;
        int truth = value->op == SP_OP_PHI ? truth_of(&so_far, value->args[entry], 0)
                                           : truth_by_operands(&so_far, value, 0);
        if (value->op != SP_OP_CONST && value->type->kind == SP_TYPE_INT && value->type->bits == 1)
            SP_PUSH(t->arena, t->known, (binding){value, truth});
    }
}

static bool has_passed(const route *r, const sp_block *block, bool *by_jumps) {
    *by_jumps = true;
    for (uint32_t i = r->blocks.count; i--;) {
        *by_jumps &= r->blocks.at[i]->last->op == SP_OP_JUMP;
        if (r->blocks.at[i] == block)
            return true;
    }
    return false;
}

static route follow(tracker *t, const sp_block *from, uint32_t succ) {
    route r = {0};
    t->known.count = 0;
    if (from->last->op == SP_OP_BRANCH)
        SP_PUSH(t->arena, t->known, (binding){from->last->args[0], !succ});
    for (int64_t next = succ; next != UNDECIDED && t->budget > 0;) {
        const sp_block *block = from->succs.at[next];
        uint32_t entry = sp_edge_index(from, (uint32_t)next);
        bool by_jumps, again = has_passed(&r, block, &by_jumps);
        if (again && by_jumps)
            return (route){.spins = true};
        SP_PUSH(t->arena, r.blocks, block);
        SP_PUSH(t->arena, r.entries, entry);
        if (again || !only_computes(block))
            break;
        bind_values(t, block, entry);
        next = known_succ(t, from = block);
    }
    return r;
}

static void find_from(tracker *t, const sp_block *block) {
    t->known.count = 0;
    int64_t only = block->last->unmodelled ? UNDECIDED : known_succ(t, block);
    uint32_t count = t->found->count[block->id] = only == UNDECIDED ? block->succs.count : 1;
    route *out = t->found->from[block->id] = SP_NEW_ARRAY(t->arena, route, count + 1);
    for (uint32_t i = 0; i < count; i++)
        out[i] = follow(t, block, only == UNDECIDED ? i : (uint32_t)only);
}

bool sp_pair_find_routes(sp_arena *arena, const sp_func *func, routes *found) {
    *found = (routes){SP_NEW_ARRAY(arena, route *, func->block_limit),
                      SP_NEW_ARRAY(arena, uint32_t, func->block_limit),
                      SP_NEW_ARRAY(arena, uint32_t, func->block_limit),
                      SP_NEW_ARRAY(arena, bool, func->block_limit)};
    tracker t = {arena, found, .budget = (int64_t)func->value_limit * GROWTH};
    SP_VEC(const sp_block *) pending = {0};
    SP_PUSH(arena, pending, func->blocks.at[0]);
    while (pending.count) {
        const sp_block *block = pending.at[--pending.count];
        find_from(&t, block);
        if (t.budget <= 0)
            return false;
        for (uint32_t i = 0; i < found->count[block->id]; i++) {
            const route *r = &found->from[block->id][i];
            for (uint32_t k = 0; k + 1 < r->blocks.count; k++)
                found->passed[r->blocks.at[k]->id] = true;
            if (!r->spins && !found->arrivals[r->blocks.at[r->blocks.count - 1]->id]++)
                SP_PUSH(arena, pending, r->blocks.at[r->blocks.count - 1]);
        }
    }
    return true;
}
