// Compares after's events and its ending with before's.
#include "verify/concrete/sight.h"
#include "verify/concrete/threads.h"

static sp_view view_of(sp_machine *left, const sp_call *a, sp_machine *right, const sp_call *b,
                       sp_mismatch *mismatch) {
    return (sp_view){.machine = {left, right},
                     .call = {a, b},
                     .time = {a ? a->time : left->time, b ? b->time : right->time},
                     .remembers = !a || a->is_event,
                     .follows = !a || !(a->flags & SP_FN_NO_READ_OTHER),
                     .visit = ++left->world->visits,
                     .mismatch = mismatch};
}

bool sp_same_callee(const sp_call *a, const sp_call *b) {
    if (a->op->op != SP_OP_CALL || b->op->op != SP_OP_CALL)
        return false;
    return a->args[0]->bits == b->args[0]->bits || a->args[0]->object->uncertain ||
           b->args[0]->object->uncertain;
}

static bool same_signature(const sp_value *a, const sp_value *b) {
    if (a->arg_count != b->arg_count || !sp_type_equal(a->type, b->type) ||
        !sp_text_equal(a->text, b->text))
        return false;
    for (uint32_t i = 1; i < a->arg_count; i++) {
        const sp_attrs *first = sp_arg_attrs(a, i);
        const sp_attrs *second = sp_arg_attrs(b, i);
        if (!sp_type_equal(a->args[i]->type, b->args[i]->type) ||
            ((first->flags ^ second->flags) & (SP_ATTR_BYVAL | SP_ATTR_SRET)) ||
            first->pointee_size != second->pointee_size)
            return false;
    }
    return true;
}

static bool sights_differ(sp_view *view) {
    if (!sp_arguments_differ(view) && !(view->follows && sp_shared_memory_differs(view)) &&
        (view->machine[0] == view->machine[1] || !sp_ways_merge(view)))
        return false;
    view->mismatch->at[0] = view->call[0]->op;
    view->mismatch->at[1] = view->call[1]->op;
    return true;
}

bool sp_calls_differ(sp_machine *first, const sp_call *a, sp_machine *second, const sp_call *b,
                     sp_mismatch *mismatch) {
    if (!same_signature(a->op, b->op))
        return false;
    if (!((a->flags | b->flags) & SP_FN_NO_READ_HIDDEN) && a->hidden_writes != b->hidden_writes)
        return true;
    // Within a run, the callee sees only what both calls show it.
    if (first == second && a->op != b->op && (a->flags != b->flags || a->op->tags != b->op->tags))
        return false;
    sp_view view = view_of(first, a, second, b, mismatch);
    return sights_differ(&view);
}

static bool report_event(sp_machine *after, const sp_call *expected, const sp_call *found,
                         const char *why) {
    why = expected && expected == after->hoisted ? "moves it ahead of what orders it" : why;
    after->mismatch =
        (sp_mismatch){.found = true,
                      .kind = SP_DIFFERENT_EVENT,
                      .why = why,
                      .at = {expected ? expected->op : NULL, found ? found->op : NULL}};
    return sp_stop_unsure(after, why);
}

static const char *access_change(const sp_machine *after, const sp_call *a, const sp_call *b) {
    if (a->op->op != b->op->op || (a->op->flags & ~b->op->flags & SP_VOLATILE) ||
        (a->op->op == SP_OP_RMW && !sp_text_equal(a->op->text, b->op->text)))
        return "has another in its place";
    if (a->size != b->size)
        return "changes its size";
    bool fails_weaker = a->op->op == SP_OP_CMPXCHG &&
                        sp_is_weaker((sp_ordering)b->op->aux, (sp_ordering)a->op->aux);
    if ((sp_is_weaker(b->op->ordering, a->op->ordering) || fails_weaker) &&
        !after->world->terms.alone)
        return "weakens its ordering";
    return NULL;
}

static bool places_differ(sp_view *view, uint32_t operand) {
    const sp_scalar *left = view->call[0]->args[operand];
    const sp_scalar *right = view->call[1]->args[operand];
    if (!left->object || !right->object || sp_is_made(left->object) || left->bits == right->bits)
        return false;
    view->mismatch->operand = operand;
    return sp_values_differ(view, view->call[0]->op->args[operand]->type, left, right);
}

static bool accesses_differ(sp_view *view) {
    const sp_call *a = view->call[0];
    const sp_call *b = view->call[1];
    sp_op op = a->op->op;
    bool copies = op == SP_OP_MEMCPY || op == SP_OP_MEMMOVE;
    if (op != SP_OP_FENCE && (places_differ(view, 0) || (copies && places_differ(view, 1))))
        return true;
    for (uint32_t i = 1; !copies && i < a->op->arg_count; i++)
        if (sp_type_equal(a->op->args[i]->type, b->op->args[i]->type) &&
            sp_values_differ(view, a->op->args[i]->type, a->args[i], b->args[i])) {
            view->mismatch->operand = i;
            return true;
        }
    bool finds = copies || (op != SP_OP_STORE && op != SP_OP_FILL && op != SP_OP_FENCE);
    if (finds && a->args[copies]->object && b->args[copies]->object &&
        sp_bytes_differ(view, a->args[copies], b->args[copies], a->size))
        return true;
    return view->follows && sp_shared_memory_differs(view);
}

bool sp_match_event(sp_machine *after, const sp_call *expected, const sp_call *found) {
    if (!expected)
        return report_event(after, NULL, found, "adds it");
    bool is_call = expected->op->op == SP_OP_CALL;
    const char *change = !is_call                          ? access_change(after, expected, found)
                         : sp_same_callee(expected, found) ? NULL
                                                           : "has another in its place";
    if (change)
        return report_event(after, expected, found, change);
    if (is_call && (!same_signature(expected->op, found->op) ||
                    expected->args[0]->bits != found->args[0]->bits))
        return sp_stop_unsure(after, "the two sides call a function in different ways");
    const char *fault = is_call ? sp_fault_in_passing(after, expected, found) : NULL;
    if (fault && !sp_break_promise(after, fault))
        return false;
    sp_view view = view_of(after->before, expected, after, found, &after->mismatch);
    if (!(is_call ? sights_differ(&view) : accesses_differ(&view)))
        return true;
    after->mismatch.at[0] = expected->op;
    after->mismatch.at[1] = found->op;
    return sp_stop_unsure(after, "an event differs");
}

static bool exits_differ(sp_machine *after) {
    sp_machine *before = after->before;
    sp_mismatch *mismatch = &after->mismatch;
    sp_view view = view_of(before, NULL, after, NULL, mismatch);
    bool comparable =
        before->result && after->result && sp_type_equal(before->result_type, after->result_type);
    if (!sp_shared_memory_differs(&view) &&
        !(comparable &&
          sp_operands_differ(&view, before->at->args[0], before->result, after->result)))
        return false;
    mismatch->kind = mismatch->kind == SP_DIFFERENT_ARGUMENT ? SP_DIFFERENT_RESULT : mismatch->kind;
    mismatch->at[0] = before->at;
    mismatch->at[1] = after->at;
    mismatch->on_exit = true;
    return true;
}

static void compare_endings(sp_machine *after) {
    const sp_machine *before = after->before;
    if (after->end < SP_RUN_HALTED && !sp_drop_atomics(after))
        return;
    sp_mismatch whole = {.found = true, .why = after->why, .at = {before->at, after->at}};
    uint32_t count = after->events.count;
    if (after->end == SP_RUN_UNDEFINED) {
        whole.kind = SP_AFTER_UNDEFINED;
        whole.found = !sp_seeks_values(after);
        after->mismatch = whole;
    } else if (after->end == SP_RUN_TOO_LONG) {
        whole.kind = SP_AFTER_LOOPS;
        whole.found = after->endless && before->end != SP_RUN_HALTED;
        after->mismatch = whole;
    } else if (after->end == SP_RUN_UNSURE) {
        return;
    } else if (count < before->events.count) {
        report_event(after, before->events.at[count], NULL, "drops it");
    } else if (after->end != before->end) {
        whole.kind = SP_DIFFERENT_EXIT;
        after->mismatch = whole;
    } else if ((after->end == SP_RUN_HALTED || !exits_differ(after)) &&
               !sp_breaks_lasting_promise(after) && !after->world->terms.alone) {
        sp_find_invented_write(after);
    }
}

void sp_compare_endings(sp_machine *after) {
    if (!after->mismatch.found)
        compare_endings(after);
    // Compilers hoist what may be undefined above a loop that does nothing.
    if (after->before->endless && after->mismatch.kind >= SP_AFTER_UNDEFINED)
        after->mismatch.found = false;
    const char *leeway = after->mismatch.found ? sp_find_leeway(after) : NULL;
    if (leeway) {
        after->mismatch.found = after->stopped = false;
        sp_stop_unsure(after, leeway);
    }
}
