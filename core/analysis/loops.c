// Heads are visited from the innermost out. Each loop is flooded backwards from its back edges,
// and takes over the loops that it meets whole.
#include "core/analysis/loops.h"

#include "core/analysis/objects.h"

enum { FARTHEST_DECISION = 4 };

static bool is_reached(const sp_cfg *cfg, const sp_block *block) {
    return cfg->rank[block->id] != SP_UNREACHED;
}

static bool is_back_edge(const sp_cfg *cfg, const sp_block *from, const sp_block *head) {
    return is_reached(cfg, from) && sp_dominates(cfg, head, from);
}

static void flood(sp_arena *arena, sp_loops *loops, sp_loop *loop) {
    SP_VEC(sp_block *) pending = {0};
    loops->of[loop->head->id] = loop;
    for (uint32_t i = 0; i < loop->head->preds.count; i++)
        if (is_back_edge(&loops->cfg, loop->head->preds.at[i], loop->head))
            SP_PUSH(arena, pending, loop->head->preds.at[i]);
    while (pending.count) {
        sp_block *block = pending.at[--pending.count];
        sp_loop *inner = loops->of[block->id];
        while (inner && inner->parent)
            inner = inner->parent;
        if (inner == loop || !is_reached(&loops->cfg, block))
            continue;
        *(inner ? &inner->parent : &loops->of[block->id]) = loop;
        block = inner ? inner->head : block;
        for (uint32_t i = 0; i < block->preds.count; i++)
            SP_PUSH(arena, pending, block->preds.at[i]);
    }
}

static void add_loop_at(sp_arena *arena, sp_loops *loops, sp_block *head) {
    sp_loop found = {.head = head, .index = loops->all.count};
    uint32_t back_edges = 0;
    for (uint32_t i = 0; i < head->preds.count; i++) {
        bool is_back = is_back_edge(&loops->cfg, head->preds.at[i], head);
        *(is_back ? &found.back : &found.entry) = i;
        back_edges += is_back;
    }
    if (!back_edges)
        return;
    found.simple = head->preds.count == 2;
    sp_loop *loop = sp_memdup(arena, &found, sizeof found);
    SP_PUSH(arena, loops->all, loop);
    flood(arena, loops, loop);
}

// Every block of a cycle lies between the ends of one of its retreating edges.
static void find_repeats(sp_loops *loops) {
    const sp_cfg *cfg = &loops->cfg;
    bool irreducible = false;
    for (uint32_t rank = cfg->count, lowest = UINT32_MAX; rank--;) {
        const sp_block *block = cfg->order[rank];
        for (uint32_t i = 0; i < block->succs.count; i++) {
            uint32_t to = cfg->rank[block->succs.at[i]->id];
            irreducible |= to <= rank && !sp_rank_dominates(cfg, to, rank);
            lowest = to < lowest ? to : lowest;
        }
        loops->repeats[block->id] = lowest <= rank;
    }
    for (uint32_t rank = 0; !irreducible && rank < cfg->count; rank++)
        loops->repeats[cfg->order[rank]->id] = loops->of[cfg->order[rank]->id] != NULL;
}

sp_loops sp_loops_of(sp_arena *arena, const sp_func *func) {
    sp_loops loops = {.cfg = sp_cfg_of(arena, func),
                      .of = SP_NEW_ARRAY(arena, sp_loop *, func->block_limit),
                      .repeats = SP_NEW_ARRAY(arena, bool, func->block_limit)};
    for (uint32_t rank = loops.cfg.count; rank--;)
        add_loop_at(arena, &loops, loops.cfg.order[rank]);
    for (uint32_t i = loops.all.count; i--;) {
        sp_loop *loop = loops.all.at[i];
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
    }
    find_repeats(&loops);
    return loops;
}

bool sp_loop_holds(const sp_loops *loops, const sp_loop *loop, const sp_block *block) {
    const sp_loop *inner = loops->of[block->id];
    while (inner && inner->depth > loop->depth)
        inner = inner->parent;
    return inner == loop;
}

sp_predicate sp_negated(sp_predicate predicate) {
    static const sp_predicate negated[] = {SP_NE,  SP_EQ,  SP_UGE, SP_UGT, SP_ULE,
                                           SP_ULT, SP_SGE, SP_SGT, SP_SLE, SP_SLT};
    return negated[predicate];
}

sp_predicate sp_swapped(sp_predicate predicate) {
    static const sp_predicate swapped[] = {SP_EQ,  SP_NE,  SP_UGT, SP_UGE, SP_ULT,
                                           SP_ULE, SP_SGT, SP_SGE, SP_SLT, SP_SLE};
    return swapped[predicate];
}

sp_decision sp_decision_before(const sp_block *block, uint32_t pred) {
    for (uint32_t steps = 0; steps < FARTHEST_DECISION; steps++, pred = 0) {
        sp_block *from = block->preds.at[pred];
        if (from->last->op == SP_OP_BRANCH && !from->last->unmodelled)
            return (sp_decision){from,
                                 from->succs.at[0] == block && sp_edge_index(from, 0) == pred};
        if (from->last->op != SP_OP_JUMP || from->preds.count != 1)
            break;
        block = from;
    }
    return (sp_decision){0};
}

static bool are_equal(const sp_value *a, const sp_value *b) {
    uint64_t x, y;
    return a == b || (sp_type_equal(a->type, b->type) && sp_small_constant(a, &x) &&
                      sp_small_constant(b, &y) && x == y);
}

static bool guard_shows(const sp_exit_test *test, sp_decision guard) {
    const sp_value *compare = guard.block->last->args[0];
    if (!sp_is_modelled(compare, SP_OP_CMP))
        return false;
    bool swaps = are_equal(compare->args[1], test->start);
    if (!are_equal(compare->args[swaps], test->start) ||
        !are_equal(compare->args[!swaps], test->limit))
        return false;
    sp_predicate known = (sp_predicate)compare->aux;
    known = swaps ? sp_swapped(known) : known;
    known = guard.truth ? known : sp_negated(known);
    uint64_t start;
    bool from_zero = sp_small_constant(test->start, &start) && !start;
    bool unsigned_pair =
        (known == SP_NE && test->goes_on == SP_ULT) || (known == SP_ULT && test->goes_on == SP_NE);
    return known == test->goes_on || (from_zero && unsigned_pair);
}

static void look_at_start(const sp_loop *loop, sp_exit_test *test) {
    uint64_t start, limit;
    if (sp_small_constant(test->start, &start) && sp_small_constant(test->limit, &limit)) {
        uint32_t bits = test->counter->type->bits;
        test->starts_below =
            test->goes_on == SP_SLT
                ? sp_sign_extend(start, bits) < sp_sign_extend(limit, bits)
                : (test->goes_on == SP_ULT || test->goes_on == SP_NE) && start < limit;
        return;
    }
    sp_decision guard = sp_decision_before(loop->head, loop->entry);
    test->starts_below = guard.block && guard_shows(test, guard);
    test->guard = test->starts_below ? guard.block : NULL;
}

static bool find_counter(const sp_loop *loop, sp_value *tested, sp_exit_test *test) {
    test->tests_next = tested->op == SP_OP_ADD || tested->op == SP_OP_SUB;
    sp_value *counter = test->counter =
        test->tests_next ? tested->args[tested->args[0]->op == SP_OP_CONST] : tested;
    if (!sp_is_modelled(counter, SP_OP_PHI) || counter->block != loop->head ||
        counter->type->kind != SP_TYPE_INT)
        return false;
    sp_value *next = test->next = counter->args[loop->back];
    test->start = counter->args[loop->entry];
    bool adds = sp_is_modelled(next, SP_OP_ADD);
    if ((!adds && !sp_is_modelled(next, SP_OP_SUB)) || (test->tests_next && next != tested))
        return false;
    bool swapped = adds && next->args[1] == counter;
    if (next->args[swapped] != counter || !sp_small_constant(next->args[!swapped], &test->step))
        return false;
    test->step = (adds ? test->step : -test->step) & (uint64_t)sp_low_bits(counter->type->bits);
    return true;
}

static bool is_exit_test(const sp_loops *loops, const sp_loop *loop, sp_block *block,
                         sp_exit_test *test) {
    if (loops->of[block->id] != loop || !sp_is_modelled(block->last, SP_OP_BRANCH) ||
        !sp_is_modelled(block->last->args[0], SP_OP_CMP))
        return false;
    sp_value *compare = block->last->args[0];
    uint32_t stays = !sp_loop_holds(loops, loop, block->succs.at[0]);
    if (sp_loop_holds(loops, loop, block->succs.at[!stays]))
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        sp_value *limit = compare->args[!side];
        sp_predicate holds =
            side ? sp_swapped((sp_predicate)compare->aux) : (sp_predicate)compare->aux;
        *test = (sp_exit_test){.limit = limit,
                               .compare = compare,
                               .goes_on = stays ? sp_negated(holds) : holds,
                               .block = block,
                               .stays = stays};
        bool is_fixed = !limit->block || sp_is_modelled(limit, SP_OP_CONST) ||
                        !sp_loop_holds(loops, loop, limit->block);
        if (is_fixed && find_counter(loop, compare->args[side], test))
            return true;
    }
    return false;
}

bool sp_find_exit_test(const sp_loops *loops, const sp_loop *loop, sp_exit_test *test) {
    const sp_cfg *cfg = &loops->cfg;
    if (!loop->simple)
        return false;
    uint32_t rank = cfg->rank[loop->head->preds.at[loop->back]->id];
    while (!is_exit_test(loops, loop, cfg->order[rank], test)) {
        if (cfg->order[rank] == loop->head)
            return false;
        rank = cfg->idom[rank];
    }
    look_at_start(loop, test);
    return true;
}
