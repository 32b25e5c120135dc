// Rewrites that compilers make on grounds that the runs do not check. A difference that one of
// them could explain is no counterexample.
#include "verify/concrete/machine.h"

enum { EVENTS_SEARCHED = 32 };

// A callee that reads nothing does the same each time, so compilers merge its calls, and hoist
// them out of loops.
static bool repeats_blind_call(sp_machine *before, uint32_t index) {
    const sp_call *call = before->events.at[index];
    if ((call->flags & SP_FN_NO_READ) != SP_FN_NO_READ)
        return false;
    for (uint32_t back = 1; back <= index && back <= EVENTS_SEARCHED; back++) {
        const sp_call *earlier = before->events.at[index - back];
        if (sp_same_callee(earlier, call) &&
            !sp_calls_differ(before, earlier, before, call, &(sp_mismatch){0}))
            return true;
    }
    return false;
}

// An atomic that no other thread can reach or change, or a fence next to another.
static bool is_idle_atomic(const sp_machine *before, uint32_t index) {
    const sp_call *call = before->events.at[index];
    if (call->op->op == SP_OP_CALL || (call->op->flags & SP_VOLATILE))
        return false;
    if (call->op->op == SP_OP_FENCE)
        return (index && before->events.at[index - 1]->op->op == SP_OP_FENCE) ||
               (index + 1 < before->events.count &&
                before->events.at[index + 1]->op->op == SP_OP_FENCE);
    const sp_object *object = call->args[0]->object;
    return !object || sp_is_constant(object) ||
           (object->is_private && !object->state[SP_BEFORE].escaped_at);
}

// After has matched this many events. It may have dropped the next, or have taken a later atomic
// for one that it has dropped.
static bool may_have_dropped(const sp_machine *after, uint32_t matched) {
    sp_machine *before = after->before;
    bool has_fewer = after->plan->ordered_count < before->plan->ordered_count;
    for (uint32_t i = has_fewer ? 0 : matched; i <= matched && i < before->events.count; i++)
        if (is_idle_atomic(before, i))
            return true;
    return matched < before->events.count && before->events.at[matched]->op->op == SP_OP_CALL &&
           repeats_blind_call(before, matched);
}

static bool touches_made(const sp_call *call) {
    for (uint32_t i = 0; i < call->op->arg_count && i < 2; i++)
        if (call->op->args[i]->type->kind == SP_TYPE_PTR && call->args[i]->object &&
            sp_is_made(call->args[i]->object) && (!i || call->op->op != SP_OP_STORE))
            return true;
    return false;
}

static bool is_block_op(const sp_value *op) {
    return op->op == SP_OP_FILL || op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
}

// Whether after's next event may be before's, turned into another kind of access.
static bool may_have_recast(const sp_machine *after, uint32_t matched) {
    if (after->mismatch.kind != SP_DIFFERENT_EVENT || matched >= after->events.count ||
        matched >= after->before->events.count)
        return false;
    const sp_call *a = after->before->events.at[matched];
    const sp_call *b = after->events.at[matched];
    if (a->op->op == SP_OP_CALL || b->op->op == SP_OP_CALL)
        return false;
    if (is_block_op(a->op))
        return is_block_op(b->op) ? a->op->op != b->op->op || touches_made(a)
                                  : a->size <= 8 || touches_made(a);
    if (a->op->flags & SP_VOLATILE)
        return a->op->op == b->op->op && a->size != b->size && touches_made(a);
    return a->op->op == SP_OP_RMW && b->op->op != SP_OP_FENCE;
}

// Whether another of the run's allocations, with another outcome, could have been taken for it.
static bool has_rival(const sp_machine *before, const sp_call *failed) {
    for (uint32_t i = 0; i < before->allocations.count; i++) {
        const sp_call *other = before->allocations.at[i];
        if (!other->act->fails && other->op != failed->op && other->size == failed->size)
            return true;
    }
    return false;
}

// After may drop or reorder allocations, and so their failures, which the scripts cannot follow.
static bool allocations_agree(const sp_machine *after) {
    const sp_machine *before = after->before;
    for (uint32_t i = 0; i < before->allocations.count; i++) {
        const sp_call *call = before->allocations.at[i];
        if (call->act->fails &&
            (i >= after->allocations.count || after->allocations.at[i]->size != call->size ||
             before->plan->allocation_count != after->plan->allocation_count ||
             has_rival(before, call)))
            return false;
    }
    return true;
}

const char *sp_find_leeway(const sp_machine *after) {
    uint32_t matched = after->matched_events;
    bool at_event = matched < after->events.count || after->mismatch.kind == SP_DIFFERENT_EVENT;
    if ((at_event && after->may_misalign) || may_have_recast(after, matched) ||
        may_have_dropped(after, matched))
        return "the events differ in a way that may be allowed";
    if (!allocations_agree(after))
        return "after may have dropped or moved an allocation that fails";
    if (after->before->lacks_declaration)
        return "before calls a function through a pointer, and after may rely on its declaration";
    return NULL;
}
