// Calls, volatile accesses and ordered atomics: which are events, and which script each follows.
//
// After's nth event must match before's nth, and follows its script. A quiet call, one that is no
// event, is a function of what it sees. So it follows the script of any earlier call that its
// callee might not tell from it, and a script of its own only where there is none.
#include <string.h>

#include "verify/concrete/threads.h"

static sp_call *begin_call(sp_machine *machine, const sp_value *op) {
    sp_call *call = SP_NEW(machine->arena, sp_call);
    *call = (sp_call){.op = op,
                      .args = SP_NEW_ARRAY(machine->arena, sp_scalar *, op->arg_count),
                      .number = ++machine->call_count,
                      .time = machine->time,
                      .hidden_writes = machine->hidden_writes,
                      .flags = sp_event_flags(machine, op)};
    for (uint32_t i = 0; i < op->arg_count; i++)
        call->args[i] = sp_memdup(machine->arena, sp_operand(machine, op, i),
                                  op->args[i]->type->lane_count * sizeof(sp_scalar));
    machine->steps +=
        4 + op->arg_count + (machine->world->objects.count + machine->made.count) / 16;
    return call;
}

// What after promises of a callee that its module defines may come from that callee's body, which
// no script knows. The callee's own check answers for it. The same goes for the C library.
static bool is_defined_here(const sp_machine *machine, const sp_call *call) {
    const sp_global *callee = call->args[0]->object->state[machine->side].global;
    return machine->before && callee &&
           (!(callee->flags & SP_GLOBAL_EXTERNAL) || sp_is_scripted_library(machine, call));
}

static bool promises_more(const sp_value *after, const sp_value *before) {
    for (uint32_t i = 1; i < after->arg_count && i < before->arg_count; i++)
        if (sp_arg_attrs(after, i)->flags & ~sp_arg_attrs(before, i)->flags &
            ~(uint32_t)(SP_ATTR_NONNULL | SP_ATTR_NOUNDEF))
            return true;
    return !sp_effects_imply(sp_call_effects(before), sp_call_effects(after)) ||
           !sp_attrs_imply(sp_result_attrs(before), sp_result_attrs(after));
}

static bool follow_script(sp_machine *machine, const sp_call *call) {
    if ((machine->plan->marks[call->op->id] & SP_MARK_WAITS) &&
        (machine->world->terms.alone || call->act->ending != SP_NEVER_RETURNS))
        return sp_stop_unsure(machine, "the callee's body is not modelled past its wait");
    if (call->op->op == SP_OP_CALL && is_defined_here(machine, call) &&
        promises_more(call->op, call->act->op))
        return sp_stop_unsure(machine, "after promises more of a function that it defines");
    return sp_perform(machine, call);
}

static bool owe_the_same_writes(const sp_value *x, const sp_value *y) {
    for (uint32_t i = 1; i < x->arg_count && i < y->arg_count; i++) {
        const sp_attrs *a = sp_arg_attrs(x, i), *b = sp_arg_attrs(y, i);
        if ((a->initializes_count || b->initializes_count) &&
            !(sp_attrs_imply(a, b) && sp_attrs_imply(b, a)))
            return false;
    }
    return true;
}

static bool run_event(sp_machine *machine, sp_call *call) {
    const sp_machine *before = machine->before;
    if (before &&
        !(sp_is_atomic(call) ? sp_line_up_atomic(machine, call) : sp_drop_atomics(machine)))
        return !machine->stopped;
    uint32_t index = machine->events.count;
    call->is_event = true;
    call->hidden_writes = machine->hidden_writes;
    SP_PUSH(machine->arena, machine->events, call);
    machine->hidden_writes +=
        sp_changes_hidden_state(before && sp_is_atomic(call) ? before->events.at[index] : call);
    if (before) {
        const sp_call *expected = index < before->events.count ? before->events.at[index] : NULL;
        if (!sp_match_event(machine, expected, call) || !expected)
            return false;
        machine->matched_events++;
        call->act = expected->act;
    } else {
        sp_note_escapes(machine, call);
        const sp_call *same = sp_repeated_blind_call(machine, index);
        if (same && owe_the_same_writes(same->op, call->op))
            call->act = same->act;
        else
            sp_script_call(machine, call);
    }
    follow_script(machine, call);
    sp_pass_event(machine, before ? before->events.at[index] : call);
    return !machine->stopped;
}

// Takes the script of the calls of `other` that might be the same. They must share one.
static bool follow_alike(sp_machine *machine, sp_machine *other, sp_call *call) {
    for (uint32_t i = 0; i < other->quiet_calls.count; i++) {
        const sp_call *earlier = other->quiet_calls.at[i];
        machine->steps += i % 4 == 0;
        sp_mismatch mismatch = {0};
        if (earlier->act == call->act || !sp_same_callee(earlier, call))
            continue;
        if (sp_calls_differ(other, earlier, machine, call, &mismatch)) {
            if (other != machine && !machine->cause.found && mismatch.kind == SP_DIFFERENT_BYTE &&
                earlier->number == call->number)
                machine->cause = mismatch;
            continue;
        }
        if (call->act)
            return sp_stop_unsure(machine, "a call may repeat either of two that differ");
        if (other == machine && !owe_the_same_writes(earlier->op, call->op))
            return sp_stop_unsure(machine, "a call may repeat one that initializes other bytes");
        call->act = earlier->act;
    }
    return true;
}

static void run_quiet(sp_machine *machine, sp_call *call) {
    sp_mismatch cause = machine->cause;
    if ((machine->before && !follow_alike(machine, machine->before, call)) ||
        !follow_alike(machine, machine, call))
        return;
    if (call->act && !call->act->after_only)
        machine->cause = cause;
    if (!call->act)
        sp_script_call(machine, call);
    SP_PUSH(machine->arena, machine->quiet_calls, call);
    sp_hold_all(machine);
    follow_script(machine, call);
}

static bool is_quiet_by_attributes(const sp_call *call) {
    uint32_t contained = SP_FN_NOUNWIND | SP_FN_WILLRETURN | (SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ARG);
    return (call->flags & contained) == contained ||
           (call->flags & SP_FN_NO_WRITE) == SP_FN_NO_WRITE;
}

// Where the two sides give a callee different attributes, before's decide.
static bool is_quiet(sp_machine *machine, const sp_call *call) {
    const sp_machine *before = machine->before;
    bool quiet = is_quiet_by_attributes(call);
    if (!before)
        return quiet;
    uint32_t index = machine->events.count;
    while (index < before->events.count && sp_is_atomic(before->events.at[index]) && !quiet)
        index++;
    bool as_event = index < before->events.count && sp_same_callee(before->events.at[index], call);
    if (as_event != quiet)
        return quiet;
    for (uint32_t i = 0; i < before->quiet_calls.count; i++)
        if (sp_same_callee(before->quiet_calls.at[i], call)) {
            if (as_event)
                machine->may_misalign = true;
            return true;
        }
    return false;
}

static bool check_callee(sp_machine *machine, const sp_scalar *callee) {
    if (!sp_need_defined(machine, callee, "the callee is poison or uninitialised"))
        return false;
    const sp_object *object = callee->object;
    if (sp_is_null(callee) && !machine->func->null_is_valid)
        return sp_stop_undefined(machine, "the callee is null");
    const sp_global *global = object ? object->state[machine->side].global : NULL;
    if (!object || sp_is_made(object) ||
        (global &&
         (sp_offset_of(callee) || !(global->flags & (SP_GLOBAL_FUNCTION | SP_GLOBAL_UNCERTAIN)))))
        return sp_stop_doubtful(machine, "the callee is not a function");
    return true;
}

static bool check_arguments(sp_machine *machine, const sp_call *call) {
    const sp_value *op = call->op;
    for (uint32_t i = 1; op->arg_attrs && i < op->arg_count; i++) {
        const sp_attrs *attrs = &op->arg_attrs[i];
        if (!is_defined_here(machine, call) &&
            !sp_keep_promises(machine, call->args[i], op->args[i]->type, attrs))
            return false;
        sp_access copy = {.size = attrs->pointee_size, .for_byval = true, .tags = op->tags};
        if ((attrs->flags & SP_ATTR_BYVAL) && copy.size &&
            !sp_check_access(machine, call->args[i], &copy))
            return false;
    }
    return true;
}

void sp_run_call(sp_machine *machine, const sp_value *op) {
    sp_call *call = begin_call(machine, op);
    const sp_effects *effects = sp_call_effects(op);
    machine->last_act = NULL;
    if (machine->plan->marks[op->id] & SP_MARK_IDLE) {
        for (uint32_t i = 0; i < op->type->lane_count; i++)
            sp_lanes_of(machine, op)[i] = sp_vague();
        return;
    }
    if (!check_callee(machine, call->args[0]) || !check_arguments(machine, call))
        return;
    if ((machine->plan->marks[op->id] & SP_MARK_STARTS_LIST) && op->arg_count > 1)
        machine->varargs = call->args[1]->object;
    machine->uses_target_state |= op->unmodelled && strstr(op->unmodelled, "target_mem");
    // Only a direct call carries the attributes of its callee's declaration.
    machine->lacks_declaration |= op->args[0]->op != SP_OP_GLOBAL &&
                                  call->args[0]->object->global &&
                                  sp_properties_of(machine->func->module)->callees_are_declared;
    if (effects->heap)
        sp_run_heap_call(machine, call);
    else if ((effects->flags & SP_FN_LIBRARY) && !sp_is_scripted_library(machine, call))
        sp_run_library_call(machine, call);
    else if ((effects->flags & SP_FN_LIBRARY) && !machine->before &&
             !sp_has_sound_arguments(machine, call))
        sp_stop_doubtful(machine, "a library function is given what it may not take");
    else if (is_quiet(machine, call))
        run_quiet(machine, call);
    else
        run_event(machine, call);
    if (machine->jumps_back)
        return;
    sp_note_jump_target(machine, call);
    if ((call->flags & SP_FN_NORETURN) && !machine->unwinding)
        sp_stop_undefined(machine, "the callee returns, against `noreturn`");
}

void sp_run_landing(sp_machine *machine, const sp_value *op) {
    sp_act *thrower = machine->last_act;
    if (!thrower) {
        sp_stop_unsure(machine, "a landing follows no call");
        return;
    }
    if (!thrower->landing) {
        thrower->landing = sp_begin_act(machine, op);
        sp_script_result(machine, op, NULL, thrower->landing);
    }
    sp_take_result(machine, op, NULL, thrower->landing);
}

bool sp_run_access_event(sp_machine *machine, const sp_value *op, uint64_t size) {
    sp_call *call = begin_call(machine, op);
    call->size = size;
    return run_event(machine, call);
}
