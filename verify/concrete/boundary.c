// Entering and leaving the function, and the promises that attributes make about values.
#include "verify/concrete/machine.h"
#include "verify/concrete/trail.h"

bool sp_need_defined(sp_machine *machine, const sp_scalar *scalar, const char *why) {
    if (scalar->flags & SP_IS_VAGUE)
        return sp_stop_unsure(machine, "it depends on an opaque op or on a free choice");
    if ((scalar->flags & SP_IS_POISON) || (scalar->unknown && (scalar->flags & SP_IS_UNDEF)))
        return sp_stop_undefined(machine, why);
    return true;
}

bool sp_need_known(sp_machine *machine, const sp_scalar *scalar, const char *why) {
    return sp_need_defined(machine, scalar, why) &&
           (!scalar->unknown || sp_stop_unsure(machine, "it depends on a free choice"));
}

// Whether the lane breaks `nonnull`, `align` or `range`: SP_IS_POISON if so, SP_IS_VAGUE if it may.
static uint8_t value_fault(const sp_machine *machine, const sp_scalar *lane,
                           const sp_attrs *attrs) {
    bool nonnull = attrs->flags & SP_ATTR_NONNULL;
    if (lane->unknown) {
        bool holds = !attrs->range_count && sp_is_aligned(machine, lane, attrs->align) &&
                     (!nonnull || sp_points_inside(lane, true));
        return holds || !machine->cautious ? 0 : SP_IS_VAGUE;
    }
    bool holds = (!nonnull || lane->bits) && sp_is_aligned(machine, lane, attrs->align) &&
                 sp_ranges_admit(attrs, lane->bits);
    return holds ? 0 : SP_IS_POISON;
}

static bool check_dereferenceable(sp_machine *machine, const sp_scalar *pointer,
                                  const sp_attrs *attrs) {
    sp_access access = {.size = sp_attrs_dereferenceable(attrs)};
    if (access.size < attrs->dereferenceable_or_null && !sp_is_null(pointer))
        access.size = attrs->dereferenceable_or_null;
    if (!access.size || sp_seeks_values(machine))
        return true;
    if (!sp_check_bounds(machine, pointer, &access))
        return false;
    if (!(attrs->flags & (SP_ATTR_WRITABLE | SP_ATTR_SRET)))
        return true;
    access.object->needs_writing = true;
    return !access.object->read_only ||
           sp_stop_undefined(machine, "`writable` points to read-only memory");
}

bool sp_keep_promises(sp_machine *machine, sp_scalar *lanes, const sp_type *type,
                      const sp_attrs *attrs) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_scalar *lane = &lanes[i];
        // The alignment of `byval` is that of the copy, and is also claimed of the original.
        bool is_moot = (lane->flags & SP_IS_UNUSABLE) || sp_seeks_values(machine);
        uint8_t fault = is_moot ? 0 : value_fault(machine, lane, attrs);
        if (fault && (attrs->flags & SP_ATTR_BYVAL) && !machine->cautious && machine->at->block)
            return sp_stop_unsure(machine, "a `byval` argument is not aligned as its copy is");
        if (fault)
            *lane = (sp_scalar){.flags = fault, .origin = lane->origin};
        is_moot = ((lane->flags & SP_IS_VAGUE) && !machine->cautious) || sp_seeks_values(machine);
        if ((attrs->flags & SP_ATTR_NOUNDEF) && !is_moot &&
            !sp_need_defined(machine, lane, "a `noundef` value is poison or uninitialised"))
            return false;
    }
    return type->kind != SP_TYPE_PTR || check_dereferenceable(machine, lanes, attrs);
}

bool sp_keep_result_promises(sp_machine *machine, const sp_value *op) {
    sp_scalar *lanes = sp_lanes_of(machine, op);
    if (!op->attrs)
        return true;
    if (!sp_keep_promises(machine, lanes, op->type, op->attrs))
        return false;
    uint32_t about_object = SP_ATTR_NOALIAS | SP_ATTR_DEAD_ON_RETURN | SP_ATTR_DEAD_ON_UNWIND;
    machine->has_bare_promise |= ((op->attrs->flags & about_object) || op->attrs->dead_bytes) &&
                                 op->type->kind == SP_TYPE_PTR && !lanes->object;
    bool allocates = op->op == SP_OP_CALL && sp_call_effects(op)->heap;
    if ((sp_attrs_dereferenceable(op->attrs) || op->attrs->dereferenceable_or_null) &&
        op->type->kind == SP_TYPE_PTR && lanes->object && !allocates)
        lanes->object->promised_to_last = true;
    return true;
}

static sp_scalar argument_lane(sp_machine *machine, const sp_value *param, uint32_t lane,
                               uint32_t number) {
    sp_world *world = machine->world;
    const sp_type *type = param->type->lanes[lane].type;
    if (number == world->args.count) {
        sp_need need = {.type = type,
                        .attrs = sp_result_attrs(param),
                        .steers = machine->plan->marks[param->id] & SP_MARK_STEERS};
        uint64_t key = sp_key(0, SP_TOPIC_ARGUMENT, number);
        sp_input_lane given = number < world->input->args.count ? world->input->args.at[number]
                                                                : sp_draw_lane(world, key, &need);
        sp_scalar scalar = sp_public_scalar(world, &given, type->bits);
        scalar.origin = sp_trail_draw(world, key, type);
        if (type->kind != SP_TYPE_PTR)
            scalar.flags &= (uint16_t)~SP_PROVENANCE;
        SP_PUSH(world->arena, world->args, given);
        SP_PUSH(world->arena, world->arg_scalars, scalar);
    }
    return sp_brought(machine, world->arg_scalars.at[number], type->bits);
}

// A `noalias` parameter of before is an object of its own.
static void claim(sp_machine *machine, const sp_value *param, sp_object *object) {
    sp_world *world = machine->world;
    for (uint32_t i = 0; i + 1 < world->arg_scalars.count; i++)
        if (world->arg_scalars.at[i].object == object)
            sp_world_reject(world, "a `noalias` parameter shares its object");
    if (object->kind == SP_OBJECT_GLOBAL)
        sp_world_reject(world, "a `noalias` parameter points to a global");
    object->is_private = true;
    object->owner = (uint16_t)(param->aux + 1);
    object->maker = param;
}

static bool copy_byval(sp_machine *machine, const sp_value *param, sp_scalar *pointer) {
    const sp_attrs *attrs = sp_result_attrs(param);
    sp_access from = {.size = attrs->pointee_size};
    if (!sp_check_bounds(machine, pointer, &from))
        return false;
    sp_object *copy = sp_make_object(machine, param, SP_OBJECT_LOCAL, from.size, attrs->align);
    if (!copy)
        return false;
    sp_write_copy(machine, copy, 0, from.object, from.start, from.size);
    *pointer = sp_pointer_to(machine, copy, 0);
    return true;
}

// The function may not read these bytes before it writes them, so they might as well be poison.
static bool forget_initialized(sp_machine *machine, const sp_scalar *pointer,
                               const sp_attrs *attrs) {
    for (uint32_t i = 0; i < attrs->initializes_count; i++) {
        sp_byte_range range = attrs->initializes[i];
        int64_t start = (int64_t)((uint64_t)sp_offset_of(pointer) + (uint64_t)range.start);
        uint64_t size = (uint64_t)range.end - (uint64_t)range.start;
        if (!sp_object_holds(pointer->object, start, size))
            return sp_stop_undefined(machine, "the bytes of `initializes` are out of bounds");
        sp_write_fill(machine, pointer->object, start, size, sp_poison_cell());
    }
    return true;
}

static bool enter_pointer(sp_machine *machine, const sp_value *param, sp_scalar *pointer) {
    const sp_attrs *attrs = sp_result_attrs(param);
    sp_object *object = pointer->object;
    if (attrs->flags & SP_ATTR_BYVAL) {
        if (!copy_byval(machine, param, pointer))
            return false;
    } else if (object && (attrs->flags & SP_ATTR_NOALIAS)) {
        if (!machine->before)
            claim(machine, param, object);
        else if (!object->owner)
            object->state[machine->side].has_noalias = true;
    }
    pointer->param = (uint16_t)(param->aux + 1);
    if (object && (attrs->flags & SP_ATTR_SRET)) {
        object->supply.no_poison = true;
        if (object->owner &&
            sp_object_holds(object, sp_offset_of(pointer), sp_attrs_dereferenceable(attrs)))
            object->fitted = false;
    }
    if (!machine->cautious || !attrs->initializes_count)
        return true;
    return pointer->object ? forget_initialized(machine, pointer, attrs)
                           : sp_stop_undefined(machine, "`initializes` has no object");
}

bool sp_enter(sp_machine *machine) {
    uint32_t number = 0;
    for (uint32_t i = 0; i < machine->func->params.count; i++) {
        const sp_value *param = machine->at = machine->func->params.at[i];
        sp_scalar *lanes = sp_lanes_of(machine, param);
        for (uint32_t lane = 0; lane < param->type->lane_count; lane++) {
            lanes[lane] = argument_lane(machine, param, lane, number++);
            if (lanes[lane].flags & SP_IS_POINTER)
                lanes[lane].param = (uint16_t)(i + 1);
        }
        if (param->type->kind == SP_TYPE_PTR && !enter_pointer(machine, param, lanes))
            return false;
        if (!sp_keep_result_promises(machine, param))
            return false;
        if (machine->trace)
            sp_trace_op(machine, param);
    }
    return true;
}

static bool has_initialized(sp_machine *machine, const sp_value *param) {
    const sp_attrs *attrs = sp_result_attrs(param);
    const sp_scalar *pointer = sp_lanes_of(machine, param);
    for (uint32_t i = 0; pointer->object && i < attrs->initializes_count; i++) {
        int64_t end = sp_offset_of(pointer) + attrs->initializes[i].end;
        for (int64_t at = sp_offset_of(pointer) + attrs->initializes[i].start; at < end;) {
            sp_span span = sp_find_span(machine, pointer->object, at, machine->time);
            if (!span.writer || span.writer->op == SP_OP_PARAM)
                return false;
            at += span.length;
        }
    }
    return true;
}

// Whether a promise about the parameter is one that this run must answer for. After's run ignores
// those that before makes too, as it would take more than one run to show them broken.
static bool must_keep(const sp_machine *machine, uint16_t param, uint32_t flag) {
    return (sp_base_attrs(machine, param)->flags & flag) &&
           !(machine->before && (sp_base_attrs(machine->before, param)->flags & flag));
}

static bool leaves_uncaptured_pointer(sp_machine *machine) {
    for (uint32_t i = 0; i < machine->world->objects.count; i++) {
        sp_object *object = machine->world->objects.at[i];
        const sp_object_state *state = &object->state[machine->side];
        for (uint32_t j = 0; j < state->log.count; j++) {
            const sp_entry *entry = &state->log.at[j];
            if (entry->kind == SP_ENTRY_SCALAR && (entry->scalar.flags & SP_IS_POINTER) &&
                must_keep(machine, entry->scalar.param, SP_ATTR_KEEPS_NO_ACCESS) &&
                sp_find_span(machine, object, entry->start, machine->time).entry == entry)
                return true;
        }
    }
    return false;
}

static bool check_result(sp_machine *machine, sp_scalar *result) {
    const sp_func *func = machine->func;
    for (uint32_t i = 0; i < func->result->lane_count; i++)
        if ((result[i].flags & SP_IS_POINTER) &&
            must_keep(machine, result[i].param, SP_ATTR_RETURNS_NO_ACCESS))
            return sp_stop_undefined(machine, "it returns a pointer that it must not capture");
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_scalar *argument = sp_lanes_of(machine, func->params.at[i]);
        if (func->result->lane_count == 1 && func->params.at[i]->type->lane_count == 1 &&
            must_keep(machine, (uint16_t)(i + 1), SP_ATTR_RETURNED) &&
            (machine->cautious || (sp_is_known(result) && sp_is_known(argument))) &&
            (result->bits != argument->bits ||
             ((result->flags ^ argument->flags) & ~SP_WAS_POINTER)))
            return sp_stop_undefined(machine, "it does not return its `returned` parameter");
    }
    if (machine->cautious && (func->result_attrs.flags & SP_ATTR_NOALIAS) && result->object &&
        (!result->object->is_private || result->object->owner))
        return sp_stop_undefined(machine, "its `noalias` result is not a new object");
    return sp_keep_promises(machine, result, func->result, &func->result_attrs);
}

static bool check_return(sp_machine *machine, sp_scalar *result) {
    const sp_func *func = machine->func;
    if (func->effects.flags & SP_FN_NORETURN)
        return sp_stop_undefined(machine, "a `noreturn` function returns");
    for (uint32_t i = 0; machine->cautious && i < func->params.count; i++)
        if (!has_initialized(machine, func->params.at[i]))
            return sp_stop_undefined(machine, "it leaves bytes of `initializes` unwritten");
    return !result || check_result(machine, result);
}

// No counterexample may rest on what the caller finds there.
static void discard_dead_bytes(sp_machine *machine) {
    for (uint32_t i = 0; i < machine->func->params.count; i++) {
        const sp_value *param = machine->func->params.at[i];
        sp_discard_bytes(machine, sp_lanes_of(machine, param), sp_result_attrs(param)->dead_bytes);
    }
}

void sp_leave(sp_machine *machine, sp_run_end end, const sp_value *op) {
    uint32_t promises = machine->func->effects.flags;
    sp_scalar *result = NULL;
    if (op && op->arg_count && op->args[0]->type->lane_count) {
        machine->result_type = op->args[0]->type;
        machine->result = result = sp_memdup(machine->arena, sp_operand(machine, op, 0),
                                             machine->result_type->lane_count * sizeof *result);
    }
    if (sp_seeks_values(machine)) {
        sp_stop(machine, end, NULL);
        return;
    }
    if (end == SP_RUN_RETURNED && !check_return(machine, result))
        return;
    if (end == SP_RUN_UNWOUND && (promises & SP_FN_NOUNWIND))
        sp_stop_undefined(machine, "a `nounwind` function unwinds");
    else if (end == SP_RUN_HALTED && (promises & SP_FN_WILLRETURN))
        sp_stop_undefined(machine, "a `willreturn` function never returns");
    else if (end != SP_RUN_HALTED && leaves_uncaptured_pointer(machine))
        sp_stop_undefined(machine, "it stores a pointer that it must not capture");
    else if (machine->side == SP_BEFORE && (end == SP_RUN_RETURNED || end == SP_RUN_UNWOUND))
        discard_dead_bytes(machine);
    sp_stop(machine, end, NULL);
}
