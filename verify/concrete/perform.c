// Carries out a script. The run that a script was chosen for checks that its callee could act so.
// When after's run takes it over, a promise of after's that it breaks is undefined behaviour.
#include <stdlib.h>
#include <string.h>

#include "verify/concrete/threads.h"

static bool owns(const sp_machine *machine, const sp_act *act) {
    return !machine->before || act->after_only;
}

static bool refuse(sp_machine *machine, const sp_act *act, const char *why) {
    return sp_stop(machine, owns(machine, act) ? SP_RUN_UNSURE : SP_RUN_UNDEFINED, why);
}

sp_object *sp_made_at(const sp_machine *machine, sp_site site) {
    const sp_machine *maker = machine->before ? machine->before : machine;
    for (uint32_t i = 0; i < maker->made.count; i++) {
        sp_object *object = maker->made.at[i];
        if (object->site.op == site.op && object->site.index == site.index &&
            object->site.turn == site.turn)
            return object;
    }
    return NULL;
}

// A pointer into a private object, which the callee has only if it has escaped.
static bool kept_pointer(sp_machine *machine, const sp_call *call, sp_object *object,
                         int64_t offset, sp_scalar *pointer) {
    if (!machine->before) {
        uint32_t since = object && call ? object->state[SP_BEFORE].writable_at : 0;
        if (!since || since > call->number ||
            (call->flags & SP_FN_NO_READ_OTHER && call->flags & SP_FN_NO_READ_HIDDEN))
            return sp_stop_unsure(machine, "a script uses an object that has not escaped");
    } else if (!object || (sp_is_made(object) && !object->partner)) {
        return sp_stop_unsure(machine, "a script uses an object that after does not have");
    } else if (sp_is_made(object)) {
        offset = (int64_t)((uint64_t)offset + (uint64_t)object->partner_shift);
        object = object->partner;
    }
    *pointer = sp_pointer_to(machine, object, offset);
    pointer->param = object->owner;
    return true;
}

static bool lane_scalar(sp_machine *machine, const sp_call *call, const sp_input_lane *lane,
                        uint32_t width, sp_scalar *scalar) {
    sp_world *world = machine->world;
    if (lane->kind == SP_LANE_MADE)
        return kept_pointer(machine, call, sp_made_at(machine, lane->made), (int64_t)lane->bits,
                            scalar);
    if (lane->kind == SP_LANE_OPERAND) {
        if (!call || lane->index >= call->op->arg_count ||
            call->op->args[lane->index]->type->kind != SP_TYPE_PTR)
            return sp_stop_unsure(machine, "a script names an operand that is no pointer");
        *scalar = *call->args[lane->index];
        scalar->bits =
            (scalar->bits + lane->bits) & sp_low_bits(call->op->args[lane->index]->type->bits);
        return scalar->object || !scalar->unknown ||
               sp_stop_unsure(machine, "a pointer is not known");
    }
    if (lane->kind == SP_LANE_OBJECT && lane->index < world->objects.count) {
        sp_object *object = world->objects.at[lane->index];
        if (object->is_private)
            return kept_pointer(machine, call, object, (int64_t)lane->bits, scalar);
        width = object->width;
    }
    *scalar = sp_brought(machine, sp_public_scalar(world, lane, width), width);
    return true;
}

static bool is_public(const sp_world *world, const sp_input_lane *lane) {
    if (lane->kind == SP_LANE_OBJECT)
        return lane->index >= world->objects.count || !world->objects.at[lane->index]->is_private;
    return !sp_is_pointer_lane(lane->kind);
}

// A supply is common to both runs, so pointers that are not go into the log on top of it.
static bool write_private_piece(sp_machine *machine, const sp_call *call, const sp_piece *piece,
                                const sp_access *access) {
    sp_scalar pointer;
    if (!lane_scalar(machine, call, &piece->value, 0, &pointer))
        return false;
    bool is_operand = piece->value.kind == SP_LANE_OPERAND;
    uint32_t width = pointer.object ? pointer.object->width : machine->func->module->pointer_bits;
    if (piece->part || 8U * piece->size != width || piece->offset < 0 ||
        (uint64_t)piece->offset + piece->size > access->size)
        return sp_stop_unsure(machine, "a script writes a part of a private pointer");
    if (is_operand && (sp_operand_flags(machine, call, piece->value.index) & SP_ATTR_NOCAPTURE &
                       ~(uint32_t)(SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS)))
        return sp_stop_unsure(machine, "a script stores a pointer that it must not capture");
    sp_write_scalar(machine, access->object, access->start + piece->offset, &pointer, width);
    return true;
}

static bool may_do(const sp_machine *machine, const sp_call *call, const sp_deed *deed,
                   const sp_scalar *to) {
    bool is_named = deed->to.kind == SP_LANE_OPERAND;
    if (!owns(machine, call->act))
        return call->op->op != SP_OP_CALL ||
               !(is_named ? sp_operand_flags(machine, call, deed->to.index) & SP_ATTR_NO_WRITE
                          : call->flags & SP_FN_NO_WRITE_OTHER);
    if (!is_named)
        return to->object && sp_may_write_unnamed(machine, call, to->object);
    uint64_t extent = sp_operand_extent(call, deed->to.index);
    uint64_t offset = (uint64_t)deed->to.bits;
    if (extent != SP_FAR && (offset > extent || deed->size > extent - offset))
        return false;
    const sp_attrs *attrs = sp_arg_attrs(call->op, deed->to.index);
    bool is_result = (attrs->flags & SP_ATTR_SRET) && !(attrs->flags & SP_ATTR_NO_WRITE) &&
                     !(call->flags & SP_FN_NO_WRITE_ARG) && offset <= attrs->pointee_size &&
                     deed->size <= attrs->pointee_size - offset;
    return is_result || sp_may_write_through(machine, call, deed->to.index);
}

// The caller may not depend on what lies behind an argument that is dead on this way out.
static void discard_dead_arguments(sp_machine *machine, const sp_call *call) {
    uint32_t dead = SP_ATTR_DEAD_ON_RETURN;
    if (call->act->ending != SP_RETURNS)
        dead |= SP_ATTR_DEAD_ON_UNWIND;
    for (uint32_t i = 1; call->op->arg_attrs && i < call->op->arg_count; i++)
        sp_discard_bytes(machine, call->args[i],
                         call->op->arg_attrs[i].flags & dead ? SP_FAR
                                                             : call->op->arg_attrs[i].dead_bytes);
}

static bool do_deed(sp_machine *machine, const sp_call *call, sp_deed *deed) {
    sp_scalar to;
    if (!lane_scalar(machine, call, &deed->to, machine->func->module->pointer_bits, &to))
        return false;
    if (!may_do(machine, call, deed, &to))
        return refuse(machine, call->act,
                      "the callee writes where the call's attributes forbid it");
    if (!machine->before && call->op->ordering && to.object) {
        int64_t start = sp_offset_of(&to);
        uint64_t offset = (uint64_t)deed->to.bits;
        sp_cut_to_unheld(machine, to.object, start, deed);
        if (!deed->size)
            return true;
        to.bits = (to.bits + (uint64_t)deed->to.bits - offset) & sp_low_bits(to.object->width);
    }
    sp_access access = {.size = deed->cut_to ? 0 : deed->size,
                        .writes = true,
                        .by_tail_call = call->op->flags & SP_TAIL,
                        .tags = call->op->tags};
    if (!sp_check_access(machine, &to, &access))
        return false;
    access.size = deed->size;
    sp_log_write(machine, access.object, access.start, access.size, SP_ENTRY_SUPPLY)->supply =
        &deed->supply;
    for (uint32_t i = 0; i < deed->supply.pieces.count; i++) {
        const sp_piece *piece = &deed->supply.pieces.at[i].piece;
        if (!is_public(machine->world, &piece->value) &&
            !write_private_piece(machine, call, piece, &access))
            return false;
    }
    return true;
}

static bool do_free(sp_machine *machine, const sp_call *call, const sp_input_lane *lane) {
    sp_scalar block;
    if (!lane_scalar(machine, call, lane, machine->func->module->pointer_bits, &block))
        return false;
    if (owns(machine, call->act)) {
        bool may = lane->kind == SP_LANE_OPERAND
                       ? sp_may_write_through(machine, call, lane->index) &&
                             !(sp_operand_flags(machine, call, lane->index) & SP_ATTR_NOFREE)
                       : block.object && sp_may_write_unnamed(machine, call, block.object);
        if (!may || !sp_may_free(call))
            return sp_stop_unsure(machine, "a script frees what the callee may not");
    }
    return sp_free_block(machine, &block, NULL);
}

static bool check_ending(sp_machine *machine, const sp_call *call) {
    const sp_act *act = call->act;
    if ((act->ending == SP_UNWINDS || act->ending == SP_UNWINDS_OUT) && !sp_may_unwind(call))
        return refuse(machine, act, "the callee unwinds, against `nounwind`");
    if (act->ending == SP_NEVER_RETURNS && !sp_may_halt(call))
        return refuse(machine, act, "the callee never returns, against `willreturn`");
    if (act->ending == SP_RETURNS && (call->flags & SP_FN_NORETURN))
        return sp_stop_undefined(machine, "the callee returns, against `noreturn`");
    return true;
}

static const char *clauses_of(const sp_value *call) {
    const sp_value *landing = call->block->succs.at[1]->first;
    while (landing && landing->op != SP_OP_LANDING)
        landing = landing->next;
    return landing ? landing->text : NULL;
}

bool sp_unwind(sp_machine *machine, const sp_call *call) {
    const sp_act *act = call->act;
    bool is_caught = call->op->next->op == SP_OP_CAUGHT;
    bool is_choosy = is_caught && sp_may_unwind_out(call->op);
    // A script knows only whether its own op's landing takes the exception.
    if (is_choosy && (act->op->next->op != SP_OP_CAUGHT ||
                      !sp_text_equal(clauses_of(act->op), clauses_of(call->op))))
        return sp_stop_unsure(machine, "the two sides catch different exceptions");
    // A cleanup is no handler, and with none further out the program is terminated.
    if (machine->before && is_caught && act->op->next->op == SP_OP_CAUGHT &&
        sp_text_equal(clauses_of(call->op), "cleanup") &&
        sp_text_equal(clauses_of(act->op), "catch ptr null") &&
        machine->before->end == SP_RUN_RETURNED)
        return sp_stop(machine, SP_RUN_HALTED, NULL);
    machine->unwinding = is_caught && !(is_choosy && act->ending == SP_UNWINDS_OUT);
    if (!machine->unwinding)
        sp_leave(machine, SP_RUN_UNWOUND, NULL);
    return machine->unwinding;
}

static bool perform(sp_machine *machine, const sp_call *call) {
    sp_act *act = call->act;
    if (!check_ending(machine, call))
        return false;
    if (act->ending == SP_NEVER_RETURNS) {
        sp_leave(machine, SP_RUN_HALTED, NULL);
        return false;
    }
    for (uint32_t i = 0; i < act->deeds.count; i++)
        if (act->deeds.at[i]->size && !do_deed(machine, call, act->deeds.at[i]))
            return false;
    for (uint32_t i = 0; i < act->frees.count; i++)
        if (!do_free(machine, call, &act->frees.at[i]))
            return false;
    if (machine->cautious && call->op->op == SP_OP_CALL)
        discard_dead_arguments(machine, call);
    if (act->ending == SP_RETURNS)
        return call->op->op != SP_OP_CALL || sp_take_result(machine, call->op, call, act);
    return act->ending == SP_JUMPS_BACK ? sp_jump_back(machine, call) : sp_unwind(machine, call);
}

bool sp_perform(sp_machine *machine, const sp_call *call) {
    machine->last_act = call->act;
    if (perform(machine, call))
        return true;
    // The fault may be the script's, as no defined run has vouched for it. Nor does the function
    // answer for what other threads write.
    if ((call->act->after_only || (machine->before && call->op->ordering)) &&
        machine->end == SP_RUN_UNDEFINED)
        machine->end = SP_RUN_UNSURE;
    return false;
}

// A `noalias` result is a new object, which only the function can reach until it escapes.
static bool take_new_object(sp_machine *machine, const sp_value *op, const sp_input_lane *lane,
                            sp_scalar *result) {
    sp_world *world = machine->world;
    sp_object *object = lane->kind == SP_LANE_OBJECT && lane->index < world->objects.count
                            ? world->objects.at[lane->index]
                            : NULL;
    if (!object || object->named || object->is_private || object->kind != SP_OBJECT_GIVEN ||
        object->read_only)
        return sp_stop_unsure(machine, "a `noalias` result is not a new object");
    object->is_private = object->needs_writing = true;
    object->maker = op;
    *result = sp_pointer_to(machine, object, (int64_t)lane->bits);
    return true;
}

// The result of a callee with `allocsize` starts an object of just that size.
static bool has_promised_size(sp_machine *machine, const sp_call *call, const sp_input_lane *lane) {
    static const char *const labels[] = {", size ", ", count "};
    const sp_world *world = machine->world;
    sp_u128 size = 1;
    for (size_t i = 0; i < SP_COUNT_OF(labels); i++) {
        const char *label = strstr(call->op->unmodelled, labels[i]);
        unsigned long operand = label ? strtoul(label + strlen(labels[i]), NULL, 10) : 0;
        if (!operand)
            continue;
        if (operand >= call->op->arg_count || !sp_is_known(call->args[operand]) ||
            call->args[operand]->bits > UINT32_MAX)
            return false;
        size *= call->args[operand]->bits;
    }
    if (lane->kind != SP_LANE_OBJECT || lane->index >= world->objects.count || lane->bits ||
        !strstr(call->op->unmodelled, "align 0") || size > UINT32_MAX)
        return false;
    sp_object *object = world->objects.at[lane->index];
    sp_object_holds(object, 0, (uint64_t)size);
    object->fitted = false;
    return !object->start && object->end == (int64_t)size;
}

static bool take_lane(sp_machine *machine, const sp_value *op, const sp_call *call,
                      const sp_act *act, uint32_t index) {
    const sp_input_lane *lane = &act->result.at[index];
    const sp_type *type = op->type->lanes[index].type;
    sp_scalar *result = sp_lanes_of(machine, op) + index;
    bool is_data = !sp_is_pointer_lane(lane->kind);
    if (!is_data && owns(machine, act) && (machine->plan->marks[op->id] & SP_MARK_SIZED) &&
        !has_promised_size(machine, call, lane))
        return sp_stop_unsure(machine, "a result is not of the size that its callee promises");
    if (!is_data && owns(machine, act) && (sp_result_attrs(op)->flags & SP_ATTR_NOALIAS))
        return take_new_object(machine, op, lane, result);
    if (lane->kind == SP_LANE_OPERAND &&
        (!call || !sp_may_return_operand(machine, call, lane->index)))
        return sp_stop_unsure(machine, "a script returns a pointer that it must not capture");
    if (!lane_scalar(machine, call, lane, type->bits, result))
        return false;
    if (type->kind != SP_TYPE_PTR)
        result->flags &= (uint16_t)~SP_PROVENANCE;
    return !result->object || result->object->width == type->bits ||
           sp_stop_unsure(machine, "a script returns a pointer of the wrong width");
}

// Zero where there is none.
static uint32_t returned_operand(const sp_call *call) {
    for (uint32_t i = 1; call && call->op->arg_attrs && i < call->op->arg_count; i++)
        if (call->op->arg_attrs[i].flags & SP_ATTR_RETURNED)
            return i;
    return 0;
}

bool sp_take_result(sp_machine *machine, const sp_value *op, const sp_call *call, sp_act *act) {
    sp_scalar *result = sp_lanes_of(machine, op);
    uint32_t operand = returned_operand(call);
    const sp_scalar *returned = operand ? call->args[operand] : NULL;
    if (operand && !sp_type_equal(call->op->type, call->op->args[operand]->type))
        return sp_stop_unsure(machine, "a call returns its argument as another type");
    if (act->result.count < op->type->lane_count)
        return sp_stop_unsure(machine, "the two sides expect different results of a call");
    if (owns(machine, act))
        act->returns_operand = returned;
    else if (act->returns_operand && !returned)
        return sp_stop_unsure(machine, "after drops a `returned` attribute");
    for (uint32_t i = 0; i < op->type->lane_count; i++) {
        if (returned)
            result[i] = returned[i];
        else if (take_lane(machine, op, call, act, i))
            result[i].origin = i < act->origins.count ? act->origins.at[i] : 0;
        else
            return false;
    }
    return sp_keep_result_promises(machine, op);
}
