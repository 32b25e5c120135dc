// At each memory state, nil checks run first, then the other readers, then the op that makes the
// next state: the order that Go's own scheduler promises. Ties go by ID, so both sides agree.
#include "bridge/go/schedule.h"

#include <stdlib.h>

sp_go_value *sp_go_memory_arg(const sp_go_value *value) {
    sp_go_value *last = value->args.count ? value->args.at[value->args.count - 1] : NULL;
    if (!last || !sp_go_is_memory(last) || sp_go_is(value, "Phi"))
        return NULL;
    if (sp_go_is_memory(value))
        return last;
    bool for_order = last->is_tuple || sp_go_is(value, "LocalAddr") || sp_go_is(value, "Convert") ||
                     sp_go_is(value, "InlMark") || sp_go_is(value, "SPanchored");
    return for_order ? NULL : last;
}

static void order_blocks(sp_arena *arena, sp_go_side *side) {
    SP_VEC(sp_go_edge) stack = {0}; // `index` counts the successors seen
    uint32_t end = side->blocks.count, first = end;
    sp_go_block **order = SP_NEW_ARRAY(arena, sp_go_block *, end);
    side->entry->reached = true;
    SP_PUSH(arena, stack, (sp_go_edge){side->entry, 0});
    while (stack.count) {
        sp_go_edge *top = &stack.at[stack.count - 1];
        sp_go_block *block = top->to;
        if (top->index == sp_go_succ_count(block)) {
            order[--first] = block;
            stack.count--;
            continue;
        }
        sp_go_block *next = block->succs.at[top->index++].to;
        SP_PUSH(arena, next->preds, block);
        if (!next->reached)
            SP_PUSH(arena, stack, (sp_go_edge){next, 0});
        next->reached = true;
    }
    side->blocks.at = order + first;
    side->blocks.count = side->blocks.capacity = end - first;
}

static bool is_root(const sp_go_value *value) {
    return strpbrk(value->traits, "csn");
}

// Pushes the operands that the phi takes along edges that can be taken.
static void push_phi_args(sp_arena *arena, const sp_go_value *phi, sp_go_values *work) {
    for (uint32_t i = 0; i < phi->block->preds.count; i++) {
        const sp_go_block *pred = phi->block->preds.at[i];
        for (uint32_t j = 0; j < sp_go_succ_count(pred); j++) {
            sp_go_edge edge = pred->succs.at[j];
            if (edge.to == phi->block)
                SP_PUSH(arena, *work,
                        edge.index < phi->args.count ? phi->args.at[edge.index] : NULL);
        }
    }
}

// Go's own rule. The passes leave dead values behind, some of which use invalid ones.
static bool mark_live(sp_arena *arena, const sp_go_side *side) {
    sp_go_values work = {0};
    for (uint32_t i = 0; i < side->blocks.count; i++) {
        const sp_go_block *block = side->blocks.at[i];
        for (uint32_t j = 0; j < block->controls.count; j++)
            SP_PUSH(arena, work, block->controls.at[j]);
        for (uint32_t j = 0; j < block->values.count; j++)
            if (is_root(block->values.at[j]))
                SP_PUSH(arena, work, block->values.at[j]);
    }
    while (work.count) {
        sp_go_value *value = work.at[--work.count];
        if (!value || !value->block->reached)
            return false;
        if (value->live)
            continue;
        value->live = true;
        if (sp_go_is(value, "Phi"))
            push_phi_args(arena, value, &work);
        else if (!sp_go_is(value, "LocalAddr"))
            for (uint32_t i = 0; i < value->args.count; i++)
                SP_PUSH(arena, work, value->args.at[i]);
    }
    return true;
}

// Walks to the chain's start and back, as a block may hold more stores than the stack has room for.
static bool set_depth(sp_arena *arena, sp_go_value *value, sp_go_values *chain) {
    const sp_go_block *block = value->block;
    sp_go_value *at = value;
    chain->count = 0;
    for (; at->block == block && !at->depth && sp_go_memory_arg(at); at = sp_go_memory_arg(at)) {
        if (chain->count > block->values.count)
            return false;
        SP_PUSH(arena, *chain, at);
    }
    for (uint32_t depth = at->block == block ? at->depth : 0; chain->count;) {
        at = chain->at[--chain->count];
        at->depth = depth += sp_go_is_memory(at);
    }
    return true;
}

static int turn(const sp_go_value *value) {
    return sp_go_is_memory(value) ? 0 : sp_go_has(value->traits, 'n') ? 1 : 2;
}

static int by_execution(const void *left, const void *right) {
    const sp_go_value *a = *(sp_go_value *const *)left, *b = *(sp_go_value *const *)right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (turn(a) != turn(b))
        return turn(a) - turn(b);
    return (a->id > b->id) - (a->id < b->id);
}

static bool order_values(sp_arena *arena, sp_go_block *block, sp_go_values *chain) {
    for (uint32_t i = 0; i < block->values.count; i++) {
        sp_go_value *value = block->values.at[i];
        if (!value->live || !sp_go_memory_arg(value))
            continue;
        if (!set_depth(arena, value, chain))
            return false;
        SP_PUSH(arena, block->order, value);
    }
    if (block->order.count)
        qsort(block->order.at, block->order.count, sizeof(sp_go_value *), by_execution);
    return true;
}

// The op that made a state, which copies and selectors only hand on.
static const sp_go_value *maker_of(const sp_go_side *side, const sp_go_value *state) {
    for (uint32_t steps = 0; steps < side->value_limit && state->args.count == 1; steps++) {
        const sp_go_value *from = state->args.at[0];
        if (!from || !(sp_go_is(state, "Copy") || (from->is_tuple && !sp_go_is(state, "Phi"))))
            break;
        state = from;
    }
    return state;
}

// NULL where the states of the predecessors differ, and no live phi joins them.
static const sp_go_value *first_memory(const sp_go_block *block, const bool *done) {
    for (uint32_t i = 0; i < block->values.count; i++) {
        const sp_go_value *value = block->values.at[i];
        if (value->live && sp_go_is_memory(value) && !sp_go_memory_arg(value))
            return value;
    }
    for (uint32_t i = 0; i < block->preds.count; i++)
        if (done[block->preds.at[i]->id])
            return block->preds.at[i]->last_memory;
    return NULL;
}

// An order says the same as the memory operands only if each names the state live at its place.
static const sp_go_value *stale_user(const sp_go_side *side, sp_go_block *block, const bool *done) {
    const sp_go_value *state = first_memory(block, done);
    for (uint32_t i = 0; i < block->order.count; i++) {
        const sp_go_value *value = block->order.at[i];
        if (maker_of(side, sp_go_memory_arg(value)) != state)
            return value;
        if (sp_go_is_memory(value))
            state = maker_of(side, value);
    }
    block->last_memory = state;
    for (uint32_t i = 0; i < block->controls.count; i++)
        if (sp_go_is_memory(block->controls.at[i]) &&
            maker_of(side, block->controls.at[i]) != state)
            return block->controls.at[i];
    return NULL;
}

static const sp_go_value *stale_phi(const sp_go_side *side, const sp_go_block *block) {
    for (uint32_t i = 0; i < sp_go_succ_count(block); i++) {
        sp_go_edge edge = block->succs.at[i];
        for (uint32_t j = 0; edge.to->preds.count > 1 && j < edge.to->values.count; j++) {
            const sp_go_value *phi = edge.to->values.at[j];
            if (phi->live && sp_go_is_memory(phi) && sp_go_is(phi, "Phi") &&
                maker_of(side, phi->args.at[edge.index]) != block->last_memory)
                return phi;
        }
    }
    return NULL;
}

const char *sp_go_schedule(sp_arena *arena, sp_go_side *side) {
    order_blocks(arena, side);
    if (!mark_live(arena, side))
        return "a live value uses an invalid one";
    bool *done = SP_NEW_ARRAY(arena, bool, side->block_limit);
    sp_go_values chain = {0};
    for (uint32_t i = 0; i < side->blocks.count; i++) {
        sp_go_block *block = side->blocks.at[i];
        if (!order_values(arena, block, &chain))
            return "the memory chain has a cycle";
        const sp_go_value *stale = stale_user(side, block, done);
        stale = stale ? stale : stale_phi(side, block);
        if (stale)
            return sp_format(arena, "v%u takes a memory state that is not the live one", stale->id);
        done[block->id] = true;
    }
    return NULL;
}
