// A write is certain if its place is affine, and if it runs on every turn of counted loops that are
// themselves certain to run, and that a run which returns can leave only by their tests.
#include "core/analysis/summary.h"

#include "core/ir/accesses.h"

typedef struct sp_loop_plan {
    sp_exit_test test;
    bool tested, leaks; // it leaks if another way out leads to a return
} plan;

static bool *find_returning(sp_arena *arena, sp_summariser *s, const sp_func *func) {
    const sp_cfg *cfg = &s->loops.cfg;
    bool *may_return = SP_NEW_ARRAY(arena, bool, func->block_limit);
    SP_VEC(const sp_block *) pending = {0};
    uint32_t common = SP_UNREACHED;
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        if (cfg->order[rank]->last->op != SP_OP_RETURN)
            continue;
        common = common == SP_UNREACHED ? rank : common;
        while (!sp_rank_dominates(cfg, common, rank))
            common = cfg->idom[common];
        SP_PUSH(arena, pending, cfg->order[rank]);
    }
    s->before_returns = common == SP_UNREACHED ? NULL : cfg->order[common];
    while (pending.count) {
        const sp_block *block = pending.at[--pending.count];
        for (uint32_t i = 0; !may_return[block->id] && i < block->preds.count; i++)
            SP_PUSH(arena, pending, block->preds.at[i]);
        may_return[block->id] = true;
    }
    return may_return;
}

sp_summariser sp_summariser_of(sp_arena *arena, const sp_func *func) {
    sp_summariser s = {.loops = sp_loops_of(arena, func)};
    s.plans = SP_NEW_ARRAY(arena, plan, s.loops.all.count);
    for (uint32_t i = 0; i < s.loops.all.count; i++)
        s.plans[i].tested = sp_find_exit_test(&s.loops, s.loops.all.at[i], &s.plans[i].test);
    const bool *may_return = find_returning(arena, &s, func);
    SP_EACH_BLOCK(block, func) {
        for (uint32_t i = 0; i < block->succs.count; i++) {
            const sp_block *to = block->succs.at[i];
            for (const sp_loop *loop = s.loops.of[block->id];
                 may_return[to->id] && loop && !sp_loop_holds(&s.loops, loop, to);
                 loop = loop->parent)
                s.plans[loop->index].leaks |= s.plans[loop->index].test.block != block;
        }
    }
    return s;
}

// A block ahead of the test runs if the test of the turn before has let it.
static sp_turns turns_of(const sp_summariser *s, const sp_loop *loop, const sp_block *block) {
    const sp_exit_test *test = &s->plans[loop->index].test;
    sp_turns turns = {.loop = loop};
    if (!s->plans[loop->index].tested)
        return turns;
    bool ahead = block == test->block || !sp_dominates(&s->loops.cfg, test->block, block);
    turns.at_least_once = ahead && !(test->tests_next && test->starts_below);
    turns.holds = test->goes_on;
    turns.bits = test->counter->type->bits;
    uint64_t step = (uint64_t)sp_sign_extend(test->step, turns.bits);
    const sp_block *outside = loop->head->preds.at[loop->entry];
    turns.counted = sp_affine_of(&s->loops, outside, test->start, &turns.value) &&
                    sp_affine_of(&s->loops, outside, test->limit, &turns.limit) &&
                    sp_affine_add(&turns.value, (sp_monomial){.factor = step, .loop = loop}) &&
                    sp_affine_add(&turns.value,
                                  (sp_monomial){.factor = step * test->tests_next - step * ahead});
    // The entry of a loop may lie in another that has ended by then.
    for (int side = 0; side < 2; side++) {
        const sp_affine *sum = side ? &turns.limit : &turns.value;
        for (uint32_t i = 0; i < sum->count; i++)
            turns.counted &=
                !sum->terms[i].loop || sp_loop_holds(&s->loops, sum->terms[i].loop, block);
    }
    return turns;
}

static void find_domain(sp_arena *arena, const sp_summariser *s, sp_access_summary *out) {
    const sp_loop *loop = s->loops.of[out->op->block->id];
    while (loop && loop->depth > SP_DEEPEST_NEST)
        loop = loop->parent;
    out->depth = loop ? loop->depth : 0;
    out->domain = SP_NEW_ARRAY(arena, sp_turns, out->depth);
    for (; loop; loop = loop->parent)
        out->domain[loop->depth - 1] = turns_of(s, loop, out->op->block);
}

// A guard that skips a loop just where its domain is empty stands in for the loop's head.
static bool always_runs(const sp_summariser *s, const sp_access_summary *access) {
    const sp_block *block = access->op->block;
    for (const sp_loop *loop = s->loops.of[block->id]; loop; loop = loop->parent) {
        const plan *p = &s->plans[loop->index];
        const sp_turns *turns = &access->domain[loop->depth > access->depth ? 0 : loop->depth - 1];
        if (turns->loop != loop || !turns->counted || p->leaks ||
            !sp_dominates(&s->loops.cfg, block, loop->head->preds.at[loop->back]))
            return false;
        bool guarded = p->test.guard && !turns->at_least_once &&
                       s->loops.of[p->test.guard->id] == loop->parent &&
                       (!p->test.tests_next || sp_dominates(&s->loops.cfg, block, p->test.block));
        block = guarded ? p->test.guard : loop->head;
    }
    return s->before_returns && sp_dominates(&s->loops.cfg, block, s->before_returns);
}

static bool is_shallow(const sp_affine *sum) {
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->terms[i].loop && sum->terms[i].loop->depth > SP_DEEPEST_NEST)
            return false;
    return true;
}

static void add_extent(sp_arena *arena, const sp_summariser *s, sp_access_summary access,
                       const sp_extent *extent, sp_access_summaries *all) {
    const sp_value *op = access.op;
    uint64_t size = extent->mask ? sp_accessed_type(op)->size : extent->size;
    sp_affine offset;
    if (sp_affine_address(&s->loops, op->block, op->args[extent->operand], &access.base, &offset) &&
        is_shallow(&offset))
        sp_find_dimensions(&offset, size, &access, &access.at);
    access.sized = extent->length
                       ? sp_affine_of(&s->loops, op->block, extent->length, &access.size) &&
                             is_shallow(&access.size)
                       : sp_affine_add(&access.size, (sp_monomial){.factor = size});
    if (extent->reads)
        SP_PUSH(arena, *all, access);
    bool certain = access.at.count && access.sized && sp_is_fixed(&s->loops, access.base) &&
                   !extent->mask && sp_plain_op(op->op) != SP_OP_CMPXCHG && !op->unmodelled &&
                   always_runs(s, &access);
    access.kind = certain ? SP_ACCESS_MUST_WRITE : SP_ACCESS_MAY_WRITE;
    if (extent->writes)
        SP_PUSH(arena, *all, access);
}

static void add_anywhere(sp_arena *arena, sp_access_summary access, bool reads, bool writes,
                         sp_access_summaries *all) {
    if (reads)
        SP_PUSH(arena, *all, access);
    access.kind = SP_ACCESS_MAY_WRITE;
    if (writes)
        SP_PUSH(arena, *all, access);
}

// A callee may touch any byte of an object that it is given.
static void add_call(sp_arena *arena, const sp_summariser *s, sp_access_summary access,
                     sp_access_summaries *all) {
    const sp_value *call = access.op;
    const sp_effects *effects = sp_call_effects(call);
    bool reads_other = !(effects->flags & SP_FN_NO_READ_OTHER);
    bool writes_other = !(effects->flags & SP_FN_NO_WRITE_OTHER);
    for (uint32_t i = 1; i < call->arg_count; i++) {
        const sp_attrs *attrs = sp_arg_attrs(call, i);
        bool by_value = attrs->flags & SP_ATTR_BYVAL;
        bool reads =
            by_value || !((effects->flags & SP_FN_NO_READ_ARG) || (attrs->flags & SP_ATTR_NO_READ));
        bool writes = effects->freed_arg == i || attrs->initializes_count ||
                      !(by_value || (effects->flags & SP_FN_NO_WRITE_ARG) ||
                        (attrs->flags & SP_ATTR_NO_WRITE));
        if (call->args[i]->type->kind == SP_TYPE_PTR) {
            sp_affine offset;
            sp_affine_address(&s->loops, call->block, call->args[i], &access.base, &offset);
            add_anywhere(arena, access, reads, writes, all);
        } else if (sp_type_has_pointer(call->args[i]->type)) {
            reads_other |= reads;
            writes_other |= writes;
        }
    }
    access.base = NULL;
    add_anywhere(arena, access, reads_other, writes_other, all);
}

sp_access_summaries sp_summarise(sp_arena *arena, const sp_summariser *summariser,
                                 const sp_value *op) {
    sp_access_summaries all = {0};
    sp_extent extents[SP_MOST_EXTENTS];
    uint32_t count = sp_extents_of(op, extents);
    if (!count && op->op != SP_OP_CALL)
        return all;
    all.at =
        SP_NEW_ARRAY(arena, sp_access_summary, all.capacity = count + (count && extents->reads));
    sp_access_summary access = {.op = op, .kind = SP_ACCESS_READ};
    find_domain(arena, summariser, &access);
    while (count--)
        add_extent(arena, summariser, access, &extents[count], &all);
    if (op->op == SP_OP_CALL)
        add_call(arena, summariser, access, &all);
    return all;
}
