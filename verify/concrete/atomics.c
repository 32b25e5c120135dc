// Lines after's atomics and fences up with before's, where LLVM's Atomics guide lets them differ.
// After may add any, strengthen any, merge neighbours on one place, and move one ahead of events
// that do not order it. Where that cannot be followed the run stops, and shows no difference.
#include "verify/concrete/threads.h"

enum { EVENTS_SEARCHED = 32 };

static bool is_fence(const sp_call *call) {
    return call->op->op == SP_OP_FENCE;
}

// The calls may be of different runs, whose locals lie elsewhere.
static bool same_place(const sp_call *a, const sp_call *b) {
    if (a->op->op == SP_OP_CALL || b->op->op == SP_OP_CALL || is_fence(a) || is_fence(b))
        return is_fence(a) && is_fence(b);
    const sp_scalar *x = a->args[0], *y = b->args[0];
    if (x->object && y->object && sp_is_made(x->object) && sp_is_made(y->object))
        return true;
    return x->bits == y->bits;
}

bool sp_is_used(const sp_value *op) {
    SP_EACH_BLOCK(block, op->block->func)
        SP_EACH_VALUE(user, block)
            for (uint32_t i = 0; i < user->arg_count; i++)
                if (user->args[i]->id == op->id)
                    return true;
    return false;
}

// A load may find what its neighbour on the same place found or left. A monotonic one orders
// nothing, unless a fence follows, so that only its value can show that it has gone.
static bool may_drop_load(const sp_machine *after, uint32_t index) {
    const sp_machine *before = after->before;
    const sp_call *load = before->events.at[index];
    const sp_machine *last = index <= after->events.count ? after : before;
    const sp_call *previous = index ? last->events.at[index - 1] : NULL;
    if (previous && same_place(previous, load) &&
        (previous->op->op == SP_OP_STORE ||
         !sp_is_weaker(previous->op->ordering, load->op->ordering)))
        return true;
    const sp_call *next = index + 1 < before->events.count ? before->events.at[index + 1] : NULL;
    return load->op->ordering == SP_MONOTONIC &&
           (!next || !is_fence(next) || !sp_acquires(next->op) || !sp_is_used(load->op));
}

// No thread can count on seeing a store that is overwritten before any synchronisation.
static bool may_drop_store(sp_machine *before, uint32_t index) {
    const sp_call *store = before->events.at[index];
    sp_object *object = store->args[0]->object;
    uint32_t until = before->time;
    for (uint32_t i = index + 1; i < before->events.count && i < index + EVENTS_SEARCHED; i++) {
        const sp_call *next = before->events.at[i];
        if (same_place(next, store) && next->op->op == SP_OP_STORE)
            return !sp_is_weaker(next->op->ordering, store->op->ordering);
        until = next->time;
        if (!sp_may_overtake(before, store, next))
            break;
    }
    return object && store->op->ordering == SP_MONOTONIC &&
           sp_find_span(before, object, sp_offset_of(store->args[0]), until).writer != store->op &&
           until > store->time;
}

static bool may_drop(const sp_machine *after, uint32_t index) {
    const sp_call *call = after->before->events.at[index];
    if (!sp_is_atomic(call))
        return false;
    if (!is_fence(call) && sp_is_on_own_local(call->args[0]))
        return true;
    return call->op->op == SP_OP_LOAD
               ? may_drop_load(after, index)
               : call->op->op == SP_OP_STORE && may_drop_store(after->before, index);
}

static bool refines(const sp_call *found, const sp_call *expected) {
    if (found->op->op != expected->op->op || !same_place(found, expected) ||
        sp_is_weaker(found->op->ordering, expected->op->ordering))
        return false;
    return found->op->op != SP_OP_STORE || !sp_is_known(expected->args[1]) ||
           found->args[1]->bits == expected->args[1]->bits;
}

// Whether another thread writes at this event of before's, or at a later one.
static bool is_written_from(sp_machine *after, uint32_t index) {
    after->steps += (after->before->events.count - index) / EVENTS_SEARCHED;
    for (; index < after->before->events.count; index++) {
        const sp_call *event = after->before->events.at[index];
        for (uint32_t i = 0; event->op->ordering && i < event->act->deeds.count; i++)
            if (event->act->deeds.at[i]->size)
                return true;
    }
    return false;
}

// Before's events stand in for those that after drops, so that the two lists stay in step.
static bool drop_until(sp_machine *after, uint32_t index) {
    while (after->events.count < index) {
        const sp_call *dropped = after->before->events.at[after->events.count];
        if (is_written_from(after, after->events.count))
            return sp_stop_unsure(after, "after drops an atomic that another's write may pass");
        sp_call *stand_in = sp_memdup(after->arena, dropped, sizeof *dropped);
        stand_in->time = after->time;
        SP_PUSH(after->arena, after->events, stand_in);
        after->hidden_writes += sp_changes_hidden_state(dropped);
        after->matched_events++;
        sp_pass_event(after, dropped);
    }
    return true;
}

// The first of before's next events that `found` refines, or that after may not drop.
static uint32_t next_needed(const sp_machine *after, const sp_call *found) {
    uint32_t index = after->events.count;
    while (index < after->before->events.count &&
           !(found && refines(found, after->before->events.at[index])) && may_drop(after, index))
        index++;
    return index;
}

bool sp_drop_atomics(sp_machine *after) {
    return drop_until(after, next_needed(after, NULL));
}

// The strongest fence that may come next after the op.
static sp_ordering fence_following(const sp_machine *after, const sp_value *op) {
    const sp_block *block = op->block;
    for (op = op->next; op; op = op->next)
        if (op->op == SP_OP_FENCE)
            return op->ordering;
    bool has_more = after->plan->fence_count > after->before->plan->fence_count;
    return has_more && block->succs.count ? SP_SEQ_CST : SP_NOT_ATOMIC;
}

// Whether fences that after adds around `found` may give the ordering that it lacks.
static bool fences_make_up(const sp_machine *after, const sp_call *expected, const sp_call *found) {
    sp_ordering ahead = after->added_fence, behind = fence_following(after, found->op);
    if (is_fence(found))
        return ahead || behind;
    bool lacks_release = sp_releases(expected->op) && !sp_releases(found->op);
    bool lacks_acquire = sp_acquires(expected->op) && !sp_acquires(found->op);
    return (!lacks_release || ahead >= SP_RELEASE) &&
           (!lacks_acquire || (behind && behind != SP_RELEASE)) &&
           (expected->op->ordering != SP_SEQ_CST || ahead == SP_SEQ_CST || behind == SP_SEQ_CST);
}

static bool find_hoisted(sp_machine *after, uint32_t first, const sp_call *found) {
    const sp_machine *before = after->before;
    for (uint32_t i = first + 1; i < before->events.count && i < first + EVENTS_SEARCHED; i++) {
        if (!refines(found, before->events.at[i]))
            continue;
        if (sp_may_hoist(before, first, i))
            return sp_stop_unsure(after, "after reorders atomics in a way that may be allowed");
        after->hoisted = before->events.at[i];
        break;
    }
    return true;
}

// Whether it is one that after was taken to have dropped, and has only made later.
static bool is_delayed(const sp_machine *after, const sp_call *found) {
    for (uint32_t i = after->events.count; i--;) {
        const sp_call *dropped = after->before->events.at[i];
        if (after->events.at[i]->op == dropped->op && refines(found, dropped))
            return true;
    }
    return false;
}

bool sp_line_up_atomic(sp_machine *after, const sp_call *found) {
    const sp_machine *before = after->before;
    uint32_t first = after->events.count, index = next_needed(after, found);
    if (index < before->events.count && refines(found, before->events.at[index]))
        return drop_until(after, index);
    if (sp_repeated_blind_call(after->before, index))
        return sp_stop_unsure(after, "after may have merged calls of a callee that reads nothing");
    if (found->op->op == SP_OP_LOAD && after->events.count <= before->events.count &&
        is_delayed(after, found))
        return sp_stop_unsure(after, "after reorders atomics in a way that may be allowed");
    for (uint32_t i = first; i <= index && i < before->events.count; i++) {
        const sp_call *expected = before->events.at[i];
        bool may_be_added = is_fence(found) && after->plan->fence_count > before->plan->fence_count;
        if (!same_place(found, expected) || may_be_added ||
            (found->op->op != expected->op->op &&
             after->plan->ordered_count > before->plan->ordered_count &&
             expected->op->op != SP_OP_RMW))
            continue;
        if (sp_is_weaker(found->op->ordering, expected->op->ordering) &&
            fences_make_up(after, expected, found))
            return sp_stop_unsure(after, "after may order the access with fences");
        return drop_until(after, i);
    }
    if (is_fence(found))
        after->added_fence = after->added_fence && after->added_fence != found->op->ordering
                                 ? SP_SEQ_CST
                                 : found->op->ordering;
    after->adds_atomic = found->op;
    find_hoisted(after, index, found);
    return false;
}

static bool may_synchronise(const sp_call *call) {
    return call->op->op == SP_OP_CALL && !call->op->tags &&
           !(call->flags & (SP_FN_NOSYNC | SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER));
}

bool sp_atomic_may_overtake(const sp_call *first, const sp_call *second) {
    const sp_value *a = first->op, *b = second->op;
    if (is_fence(first) && is_fence(second))
        return true;
    if (may_synchronise(first) || may_synchronise(second) || sp_acquires(a) || sp_releases(b) ||
        (a->ordering == SP_SEQ_CST && b->ordering == SP_SEQ_CST))
        return false;
    if (is_fence(first))
        return b->op == SP_OP_LOAD || !b->ordering;
    if (is_fence(second))
        return a->op == SP_OP_STORE || !a->ordering;
    return a->op == SP_OP_CALL || b->op == SP_OP_CALL ||
           first->args[0]->bits != second->args[0]->bits;
}
