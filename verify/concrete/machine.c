// Runs a function block by block.
#include "verify/concrete/machine.h"

#include "verify/concrete/trail.h"
#include "verify/concrete/watch.h"

static void run_assume(sp_machine *machine, const sp_value *op) {
    const sp_scalar *condition = sp_operand(machine, op, 0);
    if (sp_need_known(machine, condition, "it assumes poison or an uninitialised value") &&
        !condition->bits)
        sp_stop_undefined(machine, "the assumption is false");
}

static bool is_modelled(sp_machine *machine, const sp_value *op) {
    return !(machine->plan->marks[op->id] & SP_MARK_NOT_MODELLED) ||
           sp_stop_unsure(machine, op->unmodelled ? op->unmodelled
                                                  : "a type or an attribute is not modelled");
}

// The plain op has the intrinsic's id, and so its lanes and its site.
static void run_intrinsic(sp_machine *machine, const sp_value *op) {
    sp_value *plain = sp_memdup(machine->arena, op, sizeof *op);
    sp_make_plain(plain);
    sp_run_memory_op(machine, plain);
}

static void run_op(sp_machine *machine, const sp_value *op) {
    if (machine->plan->marks[op->id] & SP_MARK_WIDE)
        sp_run_wide(machine, op);
    else if (sp_is_intrinsic(op))
        run_intrinsic(machine, op);
    else if (op->op == SP_OP_LOCAL || sp_has_trait(op, SP_TAKES_MEMORY))
        sp_run_memory_op(machine, op);
    else if (op->op == SP_OP_GLOBAL)
        sp_run_global(machine, op);
    else if (op->op == SP_OP_ASSUME)
        run_assume(machine, op);
    else if (op->type->lane_count && !(op->op == SP_OP_OPAQUE && sp_run_spelt_op(machine, op)))
        sp_run_pure(machine, op);
}

// A chain of comparisons is defined where the initialised bits settle each, and passes make a
// switch of it. With the uninitialised ones picked once, so is that.
static bool surely_takes_default(const sp_machine *machine, const sp_value *op,
                                 const sp_scalar *on) {
    bool differs = op->op == SP_OP_SWITCH && op->arg_count > 1 && machine->side == SP_AFTER &&
                   sp_is_granted(machine, SP_LOOSE_UNDEF_USED_TWICE) &&
                   !(on->flags & SP_IS_UNUSABLE);
    for (uint32_t i = 1; differs && i < op->arg_count; i++)
        differs = (sp_const_bits(op->args[i]) ^ on->bits) & ~on->unknown;
    return differs;
}

static uint32_t choose_case(sp_machine *machine, const sp_value *op) {
    const sp_scalar *on = sp_operand(machine, op, 0);
    if ((on->unknown && surely_takes_default(machine, op, on)) ||
        !sp_need_known(machine, on, "it branches on poison or an uninitialised value"))
        return 0;
    if (op->op == SP_OP_BRANCH)
        return !on->bits;
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (sp_const_bits(op->args[i]) == on->bits)
            return i;
    return 0;
}

// Returns the successor to take, unless the run stops.
static uint32_t run_terminator(sp_machine *machine, const sp_value *op) {
    bool unwinding = machine->unwinding;
    machine->unwinding = false;
    switch (op->op) {
    case SP_OP_JUMP:
        break;
    case SP_OP_BRANCH:
    case SP_OP_SWITCH:
        return choose_case(machine, op);
    case SP_OP_CAUGHT:
        return unwinding;
    case SP_OP_RETURN:
        sp_leave(machine, SP_RUN_RETURNED, op);
        break;
    case SP_OP_UNWIND:
        sp_leave(machine, SP_RUN_UNWOUND, op);
        break;
    case SP_OP_PANIC:
        sp_leave(machine, SP_RUN_PANICKED, op);
        break;
    default:
        sp_stop_undefined(machine, "it reaches `unreachable`");
    }
    return 0;
}

static void leave_fork(const sp_machine *machine, const sp_value *op, uint32_t taken) {
    sp_fork fork = {.op = op, .taken = taken};
    if (op->op == SP_OP_CAUGHT)
        fork.act = machine->last_act ? machine->last_act->key : 0;
    else if (op->arg_count && op->args[0]->type->lane_count)
        fork.on = sp_traced_of(sp_operand(machine, op, 0));
    SP_PUSH(machine->arena, machine->world->trail->forks, fork);
}

// Returns the block's first op that is not a phi.
static const sp_value *take_edge(sp_machine *machine, const sp_block *from, uint32_t succ) {
    const sp_value *first = from->succs.at[succ]->first;
    if (first->block != from)
        machine->block_entered = machine->blocks_run;
    if (first->op != SP_OP_PHI)
        return first;
    uint32_t edge = sp_edge_index(from, succ);
    sp_scalar *spare = machine->plan->spare;
    for (const sp_value *phi = first; phi->op == SP_OP_PHI; phi = phi->next)
        for (uint32_t i = 0; i < phi->type->lane_count; i++)
            *spare++ = sp_operand(machine, phi, edge)[i];
    spare = machine->plan->spare;
    for (; first->op == SP_OP_PHI; first = first->next) {
        for (uint32_t i = 0; i < first->type->lane_count; i++)
            sp_lanes_of(machine, first)[i] = *spare++;
        machine->steps += first->type->lane_count;
        if (is_modelled(machine, first) && machine->trace && first->type->lane_count)
            sp_trace_op(machine, first);
    }
    return first;
}

// Runs up to the next block's first op that is not a phi, and returns that.
static const sp_value *run_block(sp_machine *machine, const sp_value *op) {
    for (; op && !machine->stopped; op = op->next) {
        machine->at = op;
        machine->steps++;
        if (!is_modelled(machine, op))
            break;
        if (!op->next) {
            machine->outer_turns += (machine->plan->marks[op->id] & SP_MARK_OUTER_TURN) != 0;
            machine->blocks_run++;
            uint32_t succ = run_terminator(machine, op);
            if (machine->trace)
                sp_trace_op(machine, op);
            if (machine->world->trail && !machine->before)
                leave_fork(machine, op, succ);
            if (machine->watcher && !machine->stopped)
                machine->watcher->leaves(machine->watcher->context, machine, op->block, succ);
            return machine->stopped ? NULL : take_edge(machine, op->block, succ);
        }
        machine->redraws = 0;
        run_op(machine, op);
        if (machine->trace)
            sp_trace_op(machine, op);
        machine->turns[op->id]++;
        if (machine->jumps_back) {
            machine->jumps_back = false;
            return machine->jump_target.call->op->next;
        }
    }
    return NULL;
}

// Whether the run comes back to just this state, with nothing written, made or called on the way.
static bool repeats_forever(sp_machine *machine, const sp_value *start) {
    size_t count = (size_t)(machine->plan->spare - machine->plan->lanes);
    const sp_scalar *lanes = sp_memdup(machine->arena, machine->plan->lanes, count * sizeof *lanes);
    uint32_t progress = machine->time + machine->call_count + machine->made.count;
    for (const sp_value *op = start; machine->steps < machine->step_limit * 3 / 2;) {
        op = run_block(machine, op);
        if (machine->stopped ||
            progress != machine->time + machine->call_count + machine->made.count)
            return false;
        size_t same = 0;
        while (op == start && same < count &&
               sp_same_scalar(&lanes[same], &machine->plan->lanes[same]))
            same++;
        if (op == start && same == count)
            return true;
    }
    return false;
}

void sp_machine_run(sp_machine *machine) {
    const sp_func *func = machine->func = machine->plan->func;
    machine->arena = machine->world->arena;
    machine->big_endian = func->module->big_endian;
    machine->at = func->blocks.at[0]->first;
    if (machine->plan->refusal) {
        sp_stop_unsure(machine, machine->plan->refusal);
        return;
    }
    machine->turns = SP_NEW_ARRAY(machine->arena, uint32_t, func->value_limit);
    machine->reached = SP_NEW_ARRAY(machine->arena, sp_byte_range, func->params.count);
    const sp_value *op = sp_enter(machine) ? func->blocks.at[0]->first : NULL;
    while (!machine->stopped && machine->steps < machine->step_limit)
        op = run_block(machine, op);
    if (!machine->stopped) {
        bool may_spin = machine->plan->rival && !machine->plan->must_progress &&
                        !(func->effects.flags & SP_FN_MUSTPROGRESS);
        machine->endless = (machine->before || may_spin) && repeats_forever(machine, op);
        if (machine->endless && !machine->before)
            sp_leave(machine, SP_RUN_HALTED, NULL);
        sp_stop(machine, SP_RUN_TOO_LONG, "it runs too long");
    }
}
