// Ops that touch no memory, applied lane by lane.
#include "verify/concrete/machine.h"

#include <string.h>

#include "verify/concrete/trail.h"

static void use_in_place(sp_machine *machine, const sp_value *op, sp_scalar *scalar,
                         uint32_t lane) {
    machine->uses_undef |= (scalar->flags & SP_IS_UNDEF) != 0;
    if (!scalar->unknown || machine->cautious || (scalar->flags & SP_IS_POISON))
        return;
    if (machine->before && (scalar->flags & SP_IS_UNDEF))
        sp_note_undef_use(machine, op);
    sp_u128 chosen =
        (sp_picks_once(machine, scalar->flags) ? scalar->bits : sp_draw_choice(machine, op, lane)) &
        scalar->unknown;
    *scalar = (sp_scalar){.bits = (scalar->bits & ~scalar->unknown) | chosen,
                          .flags = scalar->flags & SP_WAS_POINTER};
}

sp_scalar sp_use(sp_machine *machine, const sp_value *op, sp_scalar scalar, uint32_t lane) {
    use_in_place(machine, op, &scalar, lane);
    return scalar;
}

static sp_scalar expose(sp_machine *machine, sp_scalar pointer) {
    if (pointer.object && (pointer.flags & SP_IS_POINTER)) {
        pointer.object->state[machine->side].exposed = true;
        pointer.flags |= machine->before ? SP_WAS_POINTER : 0;
        machine->exposes_made |= sp_is_made(pointer.object);
    }
    pointer.flags &= (uint16_t)~SP_PROVENANCE;
    return pointer;
}

static sp_scalar apply(sp_machine *machine, const sp_value *op, sp_scalar *args) {
    switch (op->op) {
    case SP_OP_PTRTOINT:
        return expose(machine, *args);
    case SP_OP_INTTOPTR:
        args->flags |= SP_IS_CAST;
        return *args;
    case SP_OP_OPAQUE:
        return sp_float_op(machine, op, args);
    case SP_OP_PTRADD:
        return sp_pointer_add(machine, op, args);
    case SP_OP_CMP:
        if ((args[0].object || args[1].object) &&
            !((args[0].flags | args[1].flags) & SP_IS_UNUSABLE))
            return sp_address_compare(machine, op, args);
        return sp_integer_op(machine, op, args);
    default:
        return sp_integer_op(machine, op, args);
    }
}

static bool has_only_brought_poison(const sp_scalar *args) {
    return !sp_is_own_poison(args[0].flags) && !sp_is_own_poison(args[1].flags) &&
           !sp_is_own_poison(args[2].flags);
}

static void break_flag(sp_machine *machine, bool is_certain) {
    if (is_certain)
        sp_break_promise(machine, "it overflows");
    else
        sp_stop_doubtful(machine, "it may overflow");
}

static void run_lanewise(sp_machine *machine, const sp_value *op, sp_scalar *result) {
    uint32_t count = op->type->lane_count;
    for (uint32_t lane = 0; lane < count; lane++) {
        sp_scalar args[3];
        args[1] = args[2] = (sp_scalar){0}; // much faster than clearing the array
        for (uint32_t i = 0; !i || i < op->arg_count; i++) {
            if (machine->varies && !lane)
                sp_pick_anew(machine, op, op->args[i]);
            const sp_scalar *operand = sp_operand(machine, op, i);
            operand += op->args[i]->type->lane_count == count ? lane : 0;
            args[i] = *operand;
            use_in_place(machine, op, &args[i], i * count + lane);
        }
        uint16_t flags = args[0].flags | args[1].flags | args[2].flags;
        result[lane] = apply(machine, op, args);
        if (op->flags && (result[lane].flags & SP_IS_UNUSABLE) && !(flags & SP_IS_UNUSABLE) &&
            sp_properties_of(machine->func->module)->overflow_is_undefined)
            break_flag(machine, result[lane].flags & SP_IS_POISON);
        if ((flags & SP_IS_BROUGHT) && (result[lane].flags & SP_IS_POISON) &&
            has_only_brought_poison(args) && op->op != SP_OP_PTRTOINT && op->op != SP_OP_INTTOPTR)
            result[lane] = flags & SP_IS_VAGUE ? sp_vague() : sp_confine_poison(machine, op, args);
        if (op->op != SP_OP_CMP)
            result[lane].flags |= (op->op == SP_OP_PTRADD ? args[0].flags : flags) & SP_WAS_POINTER;
        result[lane].origin = sp_trail_op(machine, op, args);
    }
}

static sp_scalar either_of(const sp_scalar *condition, const sp_scalar *a, const sp_scalar *b) {
    uint16_t flags = condition->flags | a->flags | b->flags;
    if ((flags & SP_IS_UNUSABLE) || a->object || b->object)
        return sp_vague();
    return (sp_scalar){.bits = a->bits,
                       .unknown = a->unknown | b->unknown | (a->bits ^ b->bits),
                       .flags = flags & SP_IS_UNDEF};
}

static void run_select(sp_machine *machine, const sp_value *op, sp_scalar *result) {
    bool by_lane = op->args[0]->type->lane_count > 1;
    sp_scalar args[3] = {0};
    for (uint32_t lane = 0; lane < op->type->lane_count; lane++) {
        if (by_lane || !lane)
            args[0] = sp_use(machine, op, sp_operand(machine, op, 0)[lane], lane);
        args[1] = sp_operand(machine, op, 1)[lane];
        args[2] = sp_operand(machine, op, 2)[lane];
        if (sp_is_known(args))
            result[lane] = args[args->bits ? 1 : 2];
        else if (args->flags & SP_IS_BROUGHT)
            result[lane] = sp_partly_poison(0, sp_low_bits(op->type->lanes[lane].type->bits));
        else
            result[lane] =
                args->flags & SP_IS_POISON ? sp_poison() : either_of(args, &args[1], &args[2]);
        result[lane].origin = sp_trail_op(machine, op, args);
    }
}

sp_scalar sp_free_pick(sp_machine *machine, uint32_t width) {
    sp_scalar pick = {.unknown = sp_low_bits(width)};
    if (machine->cautious && machine->pick_count < pick.unknown &&
        machine->pick_count < UINT8_MAX) {
        pick.bits = ++machine->pick_count;
        pick.flags = SP_IS_PICKED;
    }
    return pick;
}

static void run_freeze(sp_machine *machine, const sp_value *op, sp_scalar *result) {
    for (uint32_t lane = 0; lane < op->type->lane_count; lane++) {
        sp_scalar scalar = sp_operand(machine, op, 0)[lane];
        if (scalar.flags & SP_IS_BROUGHT)
            scalar.flags &= (uint16_t)~(SP_IS_POISON | SP_IS_BROUGHT);
        else if (scalar.flags & (machine->cautious ? SP_IS_UNUSABLE : SP_IS_POISON))
            scalar = sp_free_pick(machine, op->type->lanes[lane].type->bits);
        scalar.flags &= (uint16_t)~(SP_IS_UNDEF | (machine->cautious ? SP_IS_INPUT : 0));
        result[lane] = sp_use(machine, op, scalar, lane);
    }
}

static void run_bitcast(sp_machine *machine, const sp_value *op, sp_scalar *result) {
    const sp_type *from = op->args[0]->type;
    const sp_scalar *operand = sp_operand(machine, op, 0);
    if (from->lane_count == op->type->lane_count) {
        memcpy(result, operand, from->lane_count * sizeof *result);
        return;
    }
    sp_cell *cells = SP_NEW_ARRAY(machine->arena, sp_cell, from->size);
    sp_unit_to_cells(from->lanes, operand, cells, machine->big_endian);
    sp_cells_to_unit(op->type->lanes, cells, result, machine->big_endian);
    machine->steps += from->size / 4;
}

static sp_scalar *copy_lanes(sp_scalar *to, const sp_scalar *from, const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++)
        *to++ = from[i];
    return to;
}

// Passes write `poison` for lanes that were `undef`. Where that is tolerated, before has it too.
static bool turns_undef_poison(const sp_machine *machine) {
    const sp_terms *terms = &machine->world->terms;
    return !machine->before && !terms->values_only && machine->plan->rival &&
           machine->plan->rival->has_poison && sp_grants(terms->granted, SP_LOOSE_UNINIT_TO_POISON);
}

static void set_uniform_lane(const sp_machine *machine, sp_scalar *lane, const sp_value *op,
                             uint32_t width) {
    if (op->op == SP_OP_CONST)
        *lane = (sp_scalar){.bits = sp_const_bits(op)};
    else if (op->op == SP_OP_UNDEF && !turns_undef_poison(machine))
        *lane = (sp_scalar){.unknown = sp_low_bits(width), .flags = SP_IS_UNDEF};
    else
        *lane = op->op == SP_OP_OPAQUE ? sp_vague() : sp_poison();
}

void sp_run_pure(sp_machine *machine, const sp_value *op) {
    sp_scalar *result = sp_lanes_of(machine, op);
    uint32_t member = (uint32_t)op->aux;
    machine->steps += op->type->lane_count / 2;
    for (uint32_t i = 0; machine->varies && !sp_has_trait(op, SP_LANEWISE) && i < op->arg_count;
         i++)
        sp_pick_anew(machine, op, op->args[i]);
    switch (op->op == SP_OP_OPAQUE && !(machine->plan->marks[op->id] & SP_MARK_FLOAT) ? SP_OP_CONST
                                                                                      : op->op) {
    case SP_OP_CONST:
    case SP_OP_UNDEF:
    case SP_OP_POISON:
        for (uint32_t i = 0; i < op->type->lane_count; i++)
            set_uniform_lane(machine, &result[i], op, op->type->lanes[i].type->bits);
        break;
    case SP_OP_YIELD_DUE:
        *result = sp_use(machine, op, (sp_scalar){.unknown = 1}, 0);
        break;
    case SP_OP_COPY:
    case SP_OP_SPACECAST:
    case SP_OP_BUILD:
        for (uint32_t i = 0; i < op->arg_count; i++)
            result = copy_lanes(result, sp_operand(machine, op, i), op->args[i]->type);
        break;
    case SP_OP_EXTRACT:
        copy_lanes(result,
                   sp_operand(machine, op, 0) + sp_type_first_lane(op->args[0]->type, member),
                   op->type);
        break;
    case SP_OP_INSERT:
        copy_lanes(result, sp_operand(machine, op, 0), op->type);
        copy_lanes(result + sp_type_first_lane(op->type, member), sp_operand(machine, op, 1),
                   op->args[1]->type);
        break;
    case SP_OP_SELECT:
        run_select(machine, op, result);
        break;
    case SP_OP_FREEZE:
        run_freeze(machine, op, result);
        break;
    case SP_OP_BITCAST:
        run_bitcast(machine, op, result);
        break;
    default:
        run_lanewise(machine, op, result);
    }
}
