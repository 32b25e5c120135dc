// Reference counts, and the checks that instrumentation adds. A heap block starts with a count of
// one, and the caller's objects with what the input says. Locals and globals are not counted.
#include "verify/concrete/machine.h"

enum { MOST_DRAWN_REFERENCES = 3 };

static uint64_t first_count(const sp_machine *machine, sp_object *object) {
    if (object->kind == SP_OBJECT_HEAP)
        return 1;
    uint64_t seed = machine->world->input->seed;
    if (!object->references)
        object->references =
            1 + (seed
                     ? (uint32_t)(sp_key(seed, SP_TOPIC_FREES, object->key) % MOST_DRAWN_REFERENCES)
                     : 0);
    return object->references;
}

uint64_t sp_count_at(const sp_machine *machine, sp_object *object, uint32_t call) {
    const sp_object_state *state = &object->state[machine->side];
    uint32_t known = state->counts.count;
    while (known && call && state->counts.at[known - 1].calls >= call)
        known--;
    return known ? state->counts.at[known - 1].value : first_count(machine, object);
}

static bool is_counted(const sp_object *object) {
    return object->kind == SP_OBJECT_GIVEN || object->kind == SP_OBJECT_HEAP;
}

static bool is_counted_out(const sp_machine *machine, const sp_object *object) {
    const sp_object_state *state = object ? &object->state[machine->side] : NULL;
    return state && state->counts.count && !state->counts.at[state->counts.count - 1].value;
}

// Which pointer takes the last reference must not matter, so every parameter's promise counts.
static bool is_promised_to_stay(const sp_machine *machine, const sp_object *object) {
    const sp_func *func = machine->func;
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_attrs *attrs = sp_result_attrs(func->params.at[i]);
        if (((attrs->flags & (SP_ATTR_NOFREE | SP_ATTR_NO_WRITE)) ||
             sp_attrs_dereferenceable(attrs) || attrs->dereferenceable_or_null) &&
            sp_lanes_of(machine, func->params.at[i])->object == object)
            return true;
    }
    return object->kind == SP_OBJECT_GIVEN &&
           (object->read_only ||
            (func->effects.flags & (SP_FN_NOFREE | SP_FN_NO_WRITE_ARG | SP_FN_NO_WRITE_OTHER)));
}

static void change_count(sp_machine *machine, sp_object *object, bool adds) {
    sp_object_state *state = &object->state[machine->side];
    sp_count now = {machine->call_count, sp_count_at(machine, object, 0) + (adds ? 1 : UINT64_MAX)};
    if (state->counts.count && state->counts.at[state->counts.count - 1].calls == now.calls)
        state->counts.count--;
    SP_PUSH(machine->arena, state->counts, now);
    machine->time++;
    if (now.value)
        return;
    if (is_promised_to_stay(machine, object))
        sp_stop_undefined(machine, "it frees an object that is promised to stay");
    object->needs_writing = true;
    sp_end_life(machine, object);
}

void sp_run_counting(sp_machine *machine, const sp_value *op) {
    const sp_scalar *pointer = sp_operand(machine, op, 0);
    sp_object *object = pointer->flags & SP_IS_POINTER ? pointer->object : NULL;
    sp_access access = {0};
    if (!sp_need_defined(machine, pointer, "the pointer is poison or uninitialised") ||
        sp_is_null(pointer) || (object && !is_counted(object)))
        return;
    if (op->op == SP_OP_REF_UNOWNED && is_counted_out(machine, object))
        sp_leave(machine, SP_RUN_PANICKED, NULL);
    else if (sp_check_bounds(machine, pointer, &access) && is_counted(access.object) &&
             op->op != SP_OP_REF_UNOWNED)
        change_count(machine, access.object, op->op == SP_OP_REF_RETAIN);
}

void sp_run_keepalive(sp_machine *machine, const sp_value *op) {
    const sp_scalar *kept = sp_operand(machine, op, 0);
    if (op->args[0]->type->kind == SP_TYPE_PTR && (kept->flags & SP_IS_POINTER) &&
        is_counted_out(machine, kept->object))
        sp_stop_undefined(machine, "the object's last reference has been released");
}

// Without an object, only the access itself can tell what the pointer reaches.
static bool check_piece(sp_machine *machine, const sp_value *op, uint64_t offset, uint64_t size) {
    const sp_scalar *pointer = sp_operand(machine, op, 0);
    sp_object *object = pointer->object;
    if (!sp_need_defined(machine, pointer, "the pointer is poison or uninitialised"))
        return false;
    bool reaches_nothing =
        sp_is_null(pointer) && !op->args[0]->type->space && !machine->func->null_is_valid;
    if (!reaches_nothing) {
        if (!(pointer->flags & SP_IS_POINTER) || object->uncertain)
            return sp_stop_unsure(machine, "it checks a pointer whose object is not known");
        if (sp_object_holds(object, sp_offset_in(object, pointer->bits + offset), size))
            return true;
    }
    sp_leave(machine, SP_RUN_PANICKED, NULL);
    return false;
}

void sp_run_boundscheck(sp_machine *machine, const sp_value *op) {
    const sp_scalar *size = sp_operand(machine, op, 1);
    if (!sp_need_known(machine, size, "the length is poison or uninitialised") || !size->bits)
        return;
    uint32_t pieces = op->arg_count > 2 ? op->args[2]->type->lane_count : 1;
    for (uint32_t i = 0; i < pieces; i++) {
        const sp_scalar *on = op->arg_count > 2 ? sp_operand(machine, op, 2) + i : size;
        if (!sp_is_known(on)) {
            sp_stop_doubtful(machine, "the mask is poison or uninitialised");
            return;
        }
        if (on->bits && !check_piece(machine, op, i * (uint64_t)size->bits, (uint64_t)size->bits))
            return;
    }
}
