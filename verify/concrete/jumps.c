// A callee may call `longjmp`, and so make the function's last `setjmp` return again. As C says,
// the values and locals that have changed since then are indeterminate. All other memory is not.
#include <string.h>

#include "verify/concrete/machine.h"

static const char *callee_name(const sp_call *call) {
    const char *name = call->args[0]->object->global;
    return name ? name + strspn(name, "_") : "";
}

void sp_note_jump_target(sp_machine *machine, const sp_call *call) {
    const sp_value *op = call->op;
    if (!machine->func->unmodelled || op->arg_count < 2 || op->type->kind != SP_TYPE_INT ||
        op->next->op == SP_OP_CAUGHT ||
        !(sp_text_equal(callee_name(call), "setjmp") ||
          sp_text_equal(callee_name(call), "sigsetjmp")))
        return;
    size_t count = (size_t)(machine->plan->spare - machine->plan->lanes);
    machine->jump_target = (sp_jump_target){
        call, machine->time,
        sp_memdup(machine->arena, machine->plan->lanes, count * sizeof(sp_scalar))};
    machine->steps += count / 8;
}

bool sp_may_jump_back(const sp_machine *machine, const sp_call *call) {
    const sp_call *target = machine->jump_target.call;
    if (!target || call->op->op != SP_OP_CALL || call->op->unmodelled || !call->is_event ||
        !sp_may_halt(call) || (call->flags & (SP_FN_NO_READ_OTHER | SP_FN_NO_READ_HIDDEN)))
        return false;
    const char *name = callee_name(call);
    if (strstr(name, "longjmp"))
        return call->op->arg_count > 1 && call->args[1]->bits == target->args[1]->bits;
    return !(call->flags & SP_FN_LIBRARY) && !strstr(name, "setjmp") && !strstr(name, "exit") &&
           !strstr(name, "abort");
}

static bool forget_locals(sp_machine *machine) {
    for (uint32_t i = 0; i < machine->made.count; i++) {
        sp_object *local = machine->made.at[i];
        const sp_object_state *state = &local->state[machine->side];
        bool changed = false;
        for (uint32_t j = state->log.count;
             j-- && state->log.at[j].time > machine->jump_target.time;)
            changed |= !(state->log.at[j].writer->flags & SP_VOLATILE);
        if (local->kind != SP_OBJECT_LOCAL || !changed)
            continue;
        if (state->dead)
            return sp_stop_unsure(machine, "a local's lifetime ends ahead of a `longjmp`");
        sp_write_fill(machine, local, 0, (uint64_t)local->end, (sp_cell){.flags = SP_IS_VAGUE});
    }
    return true;
}

bool sp_jump_back(sp_machine *machine, const sp_call *call) {
    if (!sp_may_jump_back(machine, call))
        return sp_stop_unsure(machine, "a script jumps back where the callee cannot");
    sp_scalar *lanes = machine->plan->lanes;
    for (const sp_scalar *then = machine->jump_target.lanes; lanes < machine->plan->spare; lanes++)
        if (!sp_same_scalar(lanes, then++))
            *lanes = sp_vague();
    machine->steps += (size_t)(lanes - machine->plan->lanes) / 8;
    sp_scalar result = {.bits = 1};
    if (strstr(callee_name(call), "longjmp") &&
        !(call->op->arg_count > 2 && sp_is_null(call->args[2])))
        result =
            call->op->arg_count > 2 && sp_is_known(call->args[2]) ? *call->args[2] : sp_vague();
    *sp_lanes_of(machine, machine->jump_target.call->op) = result;
    machine->jumps_back = true;
    return forget_locals(machine);
}
