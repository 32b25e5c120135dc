// Rewrites that compilers make on grounds that the runs do not check. A difference that one of
// them could explain is no counterexample.
#include "verify/concrete/threads.h"

enum { EVENTS_SEARCHED = 32 };

const sp_call *sp_repeated_blind_call(sp_machine *before, uint32_t index) {
    const sp_call *call = index < before->events.count ? before->events.at[index] : NULL;
    if (!call || call->op->op != SP_OP_CALL || (call->flags & SP_FN_NO_READ) != SP_FN_NO_READ)
        return NULL;
    for (uint32_t back = 1; back <= index && back <= EVENTS_SEARCHED; back++) {
        const sp_call *earlier = before->events.at[index - back];
        if (sp_same_callee(earlier, call) &&
            !sp_calls_differ(before, earlier, before, call, &(sp_mismatch){0}))
            return earlier;
    }
    return NULL;
}

// An atomic access that no other thread can reach or change.
static bool is_unshared_atomic(const sp_call *call) {
    if (call->op->op == SP_OP_CALL || call->op->op == SP_OP_FENCE ||
        (call->op->flags & SP_VOLATILE))
        return false;
    const sp_object *object = call->args[0]->object;
    return !object || sp_is_constant(object) ||
           (object->is_private && !object->state[SP_BEFORE].escaped_at);
}

// Whether the nearest event in that direction is a fence, once unshared atomics are gone.
static bool meets_fence(const sp_machine *before, uint32_t index, int direction) {
    for (int64_t i = (int64_t)index + direction; i >= 0 && i < before->events.count; i += direction)
        if (!is_unshared_atomic(before->events.at[i]))
            return before->events.at[i]->op->op == SP_OP_FENCE;
    return false;
}

static bool is_idle_atomic(const sp_machine *before, uint32_t index) {
    const sp_call *call = before->events.at[index];
    return call->op->op == SP_OP_FENCE
               ? meets_fence(before, index, -1) || meets_fence(before, index, 1)
               : is_unshared_atomic(call);
}

// After has matched this many events. It may have dropped the next, or have taken a later atomic
// for one that it has dropped.
static bool may_have_dropped(const sp_machine *after, uint32_t matched) {
    sp_machine *before = after->before;
    bool has_fewer = after->plan->ordered_count < before->plan->ordered_count;
    for (uint32_t i = 0; i <= matched && i < before->events.count; i++) {
        const sp_value *op = before->events.at[i]->op;
        // A fence that is hoisted from a loop is still there, but runs less often.
        bool repeats = op->op == SP_OP_FENCE && before->turns[op->id] > 1;
        if ((has_fewer || repeats || i == matched) && is_idle_atomic(before, i))
            return true;
    }
    return sp_repeated_blind_call(before, matched);
}

// Whether after may have run a fence of its own, which the run has taken for a later one of
// before's: an added one, or one that is hoisted from where before has not come.
static bool may_have_added_fence(const sp_machine *after) {
    const sp_machine *before = after->before;
    bool has_matched = false, has_spare = after->plan->fence_count > before->plan->fence_count;
    for (uint32_t i = 0; i < after->events.count; i++)
        has_matched |= after->events.at[i]->op->op == SP_OP_FENCE;
    if (!has_matched)
        return false;
    SP_EACH_BLOCK(block, before->func)
        SP_EACH_VALUE(op, block)
            has_spare |= op->op == SP_OP_FENCE && !before->turns[op->id];
    return has_spare;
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

// An update that changes its place, by an amount, cannot become loads and stores alone.
static bool needs_update(const sp_machine *after, const sp_call *update) {
    const char *kind = update->op->text;
    return !after->plan->update_count && sp_is_known(update->args[1]) && update->args[1]->bits &&
           (sp_text_equal(kind, "add") || sp_text_equal(kind, "sub") || sp_text_equal(kind, "xor"));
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
    if (b->op->op == SP_OP_RMW || b->op->op == SP_OP_CMPXCHG)
        return a->op->op != b->op->op
                   ? a->op->op != SP_OP_FENCE
                   : a->op->op == SP_OP_RMW && !sp_text_equal(a->op->text, b->op->text);
    return a->op->op == SP_OP_RMW && b->op->op != SP_OP_FENCE && !needs_update(after, a);
}

// What a call or a volatile access may touch, as sp_effects says it.
static uint32_t reach_of(const sp_call *call) {
    uint32_t all = SP_FN_NO_READ | SP_FN_NO_WRITE,
             by_others = SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER;
    return call->op->op == SP_OP_CALL
               ? ~call->flags & all
               : all & ~by_others & ~(uint32_t)(SP_FN_NO_READ_ERRNO | SP_FN_NO_WRITE_ERRNO);
}

// Whether the second surely can touch an object that the first is given, by one of these ways.
static bool shares_argument(const sp_machine *before, const sp_call *first, const sp_call *second) {
    for (uint32_t i = 0; i < first->op->arg_count; i++) {
        const sp_object *object =
            first->op->args[i]->type->kind == SP_TYPE_PTR ? first->args[i]->object : NULL;
        if (!object || !sp_may_write_through(before, first, i))
            continue;
        if (!object->is_private && !(second->flags & SP_FN_NO_READ_OTHER))
            return true;
        for (uint32_t j = 1; second->op->op == SP_OP_CALL && j < second->op->arg_count; j++)
            if (second->op->args[j]->type->kind == SP_TYPE_PTR &&
                second->args[j]->object == object &&
                !(sp_operand_flags(before, second, j) & SP_ATTR_NO_READ))
                return true;
    }
    return false;
}

static bool depends_on(const sp_machine *before, const sp_call *writer, const sp_call *other) {
    static const uint32_t places[][2] = {{SP_FN_NO_WRITE_HIDDEN, SP_FN_NO_READ_HIDDEN},
                                         {SP_FN_NO_WRITE_OTHER, SP_FN_NO_READ_OTHER}};
    for (size_t i = 0; i < SP_COUNT_OF(places); i++)
        if ((reach_of(writer) & places[i][0]) && (reach_of(other) & (places[i][0] | places[i][1])))
            return true;
    return shares_argument(before, writer, other);
}

bool sp_may_overtake(const sp_machine *before, const sp_call *first, const sp_call *second) {
    if (sp_is_atomic(first) || sp_is_atomic(second))
        return sp_atomic_may_overtake(first, second);
    uint32_t returns = SP_FN_WILLRETURN | SP_FN_NOUNWIND;
    bool are_calls = first->op->op == SP_OP_CALL && second->op->op == SP_OP_CALL;
    for (int i = 0; i < 2; i++) {
        const sp_call *call = i ? second : first;
        if (call->op->op == SP_OP_CALL && (call->flags & returns) != returns)
            return false;
    }
    if (are_calls && sp_tags_exclude(first->op->tags, second->op->tags))
        return true;
    // NOLINTNEXTLINE(readability-suspicious-call-argument): either may be the writer
    return !depends_on(before, first, second) && !depends_on(before, second, first);
}

bool sp_may_hoist(const sp_machine *before, uint32_t first, uint32_t index) {
    for (uint32_t i = first; i < index; i++)
        if (!sp_may_overtake(before, before->events.at[i], before->events.at[index]))
            return false;
    return true;
}

// Whether after's next event may be a later one of before's, which need not wait for the others.
static bool may_have_hoisted(const sp_machine *after, uint32_t matched) {
    const sp_machine *before = after->before;
    if (matched >= after->events.count)
        return false;
    const sp_call *found = after->events.at[matched];
    for (uint32_t i = matched + 1; i < before->events.count && i < matched + EVENTS_SEARCHED; i++) {
        const sp_call *later = before->events.at[i];
        if (later->op->op == found->op->op &&
            (found->op->op != SP_OP_CALL || sp_same_callee(later, found)) &&
            sp_may_hoist(before, matched, i))
            return true;
    }
    return false;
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
        may_have_dropped(after, matched) || may_have_hoisted(after, matched) ||
        may_have_added_fence(after))
        return "the events differ in a way that may be allowed";
    if ((after->uses_target_state || after->before->uses_target_state) &&
        after->mismatch.why != sp_forbids_target_state)
        return "a call uses the target's own state";
    if (!allocations_agree(after))
        return "after may have dropped or moved an allocation that fails";
    if (sp_may_rest_on_inference(after))
        return "after may rely on what a library function is known to do";
    if (after->before->lacks_declaration)
        return "before calls a function through a pointer, and after may rely on its declaration";
    return NULL;
}
