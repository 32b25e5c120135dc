#include "verify/machine/stretch.h"

#include <string.h>

#include "core/base/clock.h"
#include "verify/machine/lift.h"

enum { WORK_BETWEEN_CLOCKS = 1024 };

sp_actor sp_actor_of(sp_stage *stage, const sp_func *func, bool is_lifted) {
    sp_arena *arena = &stage->terms.arena;
    sp_actor actor = {stage,
                      func,
                      is_lifted,
                      sp_cfg_of(arena, func),
                      SP_NEW_ARRAY(arena, uint32_t, func->block_limit),
                      .values = SP_NEW_ARRAY(arena, sp_term *, func->value_limit)};
    for (uint32_t rank = 0; rank < actor.cfg.count; rank++)
        for (uint32_t i = 0; i < actor.cfg.order[rank]->succs.count; i++)
            actor.ways_in[actor.cfg.order[rank]->succs.at[i]->id]++;
    return actor;
}

sp_term *sp_lanes_for(sp_actor *actor, const sp_value *value) {
    sp_term **lanes = &actor->values[value->id];
    if (!*lanes)
        *lanes = SP_NEW_ARRAY(&actor->stage->terms.arena, sp_term, value->type->lane_count);
    return *lanes;
}

// `high` above `low`, which may be NULL, as a list of pieces. The same pieces then give the same
// term, however they were put together.
static sp_term stacked(sp_terms *t, sp_term high, sp_term low) {
    if (high->kind == SP_T_CONCAT)
        return stacked(t, high->args[0], stacked(t, high->args[1], low));
    return low ? sp_t_concat(t, high, low) : high;
}

sp_term sp_low_part(sp_terms *t, sp_term word, uint32_t bits) {
    return sp_t_zext(t, stacked(t, sp_t_extract(t, word, 0, bits), NULL), 64);
}

// Of the low bits of a word. Extending what is extended already gives the same term.
static sp_term sign_extended(sp_terms *t, sp_term word, uint32_t bits) {
    sp_term narrow = sp_t_extract(t, word, 0, bits);
    if (narrow->kind == SP_T_EXTRACT && !narrow->value && narrow->args[0]->kind == SP_T_SEXT)
        return sp_t_sext(t, narrow->args[0]->args[0], 64);
    return (sp_t_is_false(sp_t_extract(t, narrow, bits - 1, 1)) ? sp_t_zext : sp_t_sext)(t, narrow,
                                                                                         64);
}

static uint32_t bits_of(const sp_value *value, uint32_t lane) {
    return value->type->lanes[lane].type->bits;
}

void sp_take_from_registers(sp_actor *actor, const sp_value *value, const sp_term regs[SP_REGS],
                            sp_regs *taken) {
    for (uint32_t i = 0; i < value->type->lane_count; i++)
        sp_lanes_for(actor, value)[i] =
            sp_low_part(&actor->stage->terms, regs[sp_pass_lane(taken, value->type->lanes[i].type)],
                        bits_of(value, i));
}

static sp_term operand(const sp_actor *actor, const sp_value *value, uint32_t index,
                       uint32_t lane) {
    return actor->values[value->args[index]->id][lane];
}

static sp_term symbol_address(sp_stage *stage, const char *name) {
    void **known = sp_map_slot(&stage->terms.arena, &stage->symbols, name, strlen(name));
    if (!*known)
        *known = (void *)sp_t_var(&stage->terms, "symbol", 64);
    return *known;
}

// Whether the result's bits are the same where the operands are zero-extended.
static bool can_widen(const sp_value *value) {
    return value->op == SP_OP_CMP
               ? value->aux < SP_SLT
               : value->op == SP_OP_ADD || value->op == SP_OP_SUB || value->op == SP_OP_MUL ||
                     value->op == SP_OP_AND || value->op == SP_OP_OR || value->op == SP_OP_XOR;
}

static sp_term compute(sp_actor *actor, const sp_value *value, uint32_t lane) {
    sp_terms *t = &actor->stage->terms;
    uint32_t bits = bits_of(value->args[0], lane);
    bits = !sp_is_machine_width(bits) && can_widen(value) ? 64 : bits;
    sp_sym_lane args[2] = {0};
    for (uint32_t i = 0; i < value->arg_count; i++)
        args[i].bits = sp_t_extract(t, operand(actor, value, i, lane), 0, bits);
    if (sp_has_trait(value, SP_TRAPS))
        SP_PUSH(&t->arena, actor->divisors, args[1].bits);
    sp_value plain = {
        .op = value->op, .arg_count = value->arg_count, .type = value->type, .aux = value->aux};
    return sp_low_part(t, sp_sym_compute(&actor->stage->symbolic, &plain, args).bits,
                       bits_of(value, lane));
}

static sp_flat_span touch(sp_actor *actor, const sp_value *access, uint64_t offset, uint64_t size) {
    sp_terms *t = &actor->stage->terms;
    sp_term address = operand(actor, access, 0, 0);
    sp_flat_span span =
        sp_flat_span_at(t, offset ? sp_t_offset(t, address, (int64_t)offset) : address, size);
    SP_PUSH(&t->arena, actor->touches, (sp_flat_touch){span, access->op != SP_OP_LOAD});
    return span;
}

static void run_access(sp_actor *actor, const sp_value *access, sp_flat *memory) {
    sp_terms *t = &actor->stage->terms;
    const sp_value *data = access->op == SP_OP_STORE ? access->args[1] : access;
    // An access of no bytes is defined at any address, so it vouches for no alignment.
    if (access->align > 1 && (access->op == SP_OP_FILL || data->type->lane_count))
        SP_PUSH(
            &t->arena, actor->promises,
            (sp_flat_promise){sp_flat_span_at(t, operand(actor, access, 0, 0), 0), access->align});
    if (access->op == SP_OP_FILL)
        sp_flat_write(memory, touch(actor, access, 0, (uint64_t)sp_const_bits(access->args[2])),
                      NULL);
    for (uint32_t i = 0; i < data->type->lane_count; i++) {
        uint32_t size = (bits_of(data, i) + 7) / 8;
        sp_flat_span span = touch(actor, access, sp_lane_offset(&data->type->lanes[i]), size);
        if (access->op == SP_OP_LOAD)
            sp_lanes_for(actor, access)[i] =
                sp_low_part(t, sp_flat_read(memory, span), bits_of(data, i));
        else
            sp_flat_write(memory, span, sp_t_extract(t, operand(actor, access, 1, i), 0, 8 * size));
    }
}

static sp_term member_lane(const sp_actor *actor, const sp_value *value, uint32_t lane) {
    if (value->op == SP_OP_EXTRACT)
        return operand(actor, value, 0,
                       sp_type_first_lane(value->args[0]->type, (uint32_t)value->aux) + lane);
    if (value->op == SP_OP_INSERT) {
        uint32_t into = lane - sp_type_first_lane(value->type, (uint32_t)value->aux);
        return into < value->args[1]->type->lane_count ? operand(actor, value, 1, into)
                                                       : operand(actor, value, 0, lane);
    }
    uint32_t member = 0;
    for (; lane >= value->args[member]->type->lane_count; member++)
        lane -= value->args[member]->type->lane_count;
    return operand(actor, value, member, lane);
}

static sp_term pure_lane(sp_actor *actor, const sp_value *value, uint32_t lane) {
    sp_terms *t = &actor->stage->terms;
    uint32_t bits = bits_of(value, lane);
    switch (value->op) {
    case SP_OP_CONST:
        return sp_t_const(t, 64, sp_const_bits(value));
    case SP_OP_UNDEF:
    case SP_OP_POISON:
        return sp_t_const(t, 64, 0);
    case SP_OP_GLOBAL:
        return sp_low_part(t, symbol_address(actor->stage, value->global->name), bits);
    case SP_OP_COPY:
    case SP_OP_FREEZE:
    case SP_OP_BITCAST:
    case SP_OP_ZEXT:
    case SP_OP_PTRTOINT:
    case SP_OP_INTTOPTR:
        return operand(actor, value, 0, lane);
    case SP_OP_TRUNC:
        return sp_low_part(t, operand(actor, value, 0, lane), bits);
    case SP_OP_SEXT:
        return sp_low_part(
            t, sign_extended(t, operand(actor, value, 0, lane), bits_of(value->args[0], lane)),
            bits);
    case SP_OP_SELECT: {
        uint32_t chooser = value->args[0]->type->kind == SP_TYPE_VECTOR ? lane : 0;
        return sp_t_ite(t, sp_t_nonzero(t, operand(actor, value, 0, chooser)),
                        operand(actor, value, 1, lane), operand(actor, value, 2, lane));
    }
    case SP_OP_BUILD:
    case SP_OP_EXTRACT:
    case SP_OP_INSERT:
        return member_lane(actor, value, lane);
    default:
        if (value->op == SP_OP_PTRADD && actor->is_lifted) // memory starts at 0
            return operand(actor, value, 1, 0);
        return compute(actor, value, lane);
    }
}

static void list_lifted(const sp_actor *actor, const sp_value *value, uint32_t first,
                        sp_halt *halt) {
    halt->listed = (sp_regs)sp_const_bits(value->args[first]);
    for (sp_regs left = halt->listed; left; left &= left - 1)
        halt->regs[sp_first_reg(left)] = operand(actor, value, ++first, 0);
}

static void list_operands(const sp_actor *actor, const sp_value *value, uint32_t first,
                          sp_halt *halt) {
    halt->listed = 0;
    for (uint32_t i = first; i < value->arg_count; i++) {
        const sp_type *type = value->args[i]->type;
        for (uint32_t lane = 0; lane < type->lane_count; lane++)
            halt->regs[sp_pass_lane(&halt->listed, type->lanes[lane].type)] =
                operand(actor, value, i, lane);
    }
}

static bool halts_at_call(sp_actor *actor, const sp_value *value, sp_halt *halt) {
    if (actor->is_lifted && value->op != SP_OP_CALL)
        return false;
    sp_callee callee = sp_callee_for(&actor->stage->terms.arena, value);
    if (!callee.name)
        return false;
    halt->kind = SP_HALT_CALL;
    halt->callee = callee.name;
    if (actor->is_lifted)
        list_lifted(actor, value, SP_LIFTED_LIST, halt);
    else
        list_operands(actor, value, callee.first, halt);
    return true;
}

static bool halts_at_terminator(sp_actor *actor, sp_cursor *cursor, sp_halt *halt) {
    sp_terms *t = &actor->stage->terms;
    const sp_value *end = cursor->at;
    bool tests =
        end->op == SP_OP_BRANCH || (end->op == SP_OP_SWITCH && cursor->passed + 1 < end->arg_count);
    if (end->op == SP_OP_RETURN && actor->is_lifted)
        list_lifted(actor, end->args[0], 0, halt);
    else if (end->op == SP_OP_RETURN)
        list_operands(actor, end, 0, halt);
    if (!end->block->succs.count) {
        halt->kind = end->op == SP_OP_RETURN ? SP_HALT_RETURN : SP_HALT_UNDEFINED;
        return true;
    }
    if (tests && cursor->edge == SP_NO_EDGE) {
        sp_term tested = operand(actor, end, 0, 0);
        halt->kind = SP_HALT_BRANCH;
        halt->condition = end->op == SP_OP_BRANCH
                              ? sp_t_nonzero(t, tested)
                              : sp_t_eq(t, tested, operand(actor, end, cursor->passed + 1, 0));
        return true;
    }
    uint32_t edge = cursor->edge == SP_NO_EDGE ? 0 : (uint32_t)cursor->edge;
    halt->kind = SP_HALT_MERGE;
    halt->block = end->block->succs.at[edge];
    halt->pred = sp_edge_index(end->block, edge);
    if (actor->ways_in[halt->block->id] > 1)
        return true;
    *cursor = (sp_cursor){halt->block->first, SP_NO_EDGE, 0, cursor->memory};
    for (; cursor->at->op == SP_OP_PHI; cursor->at = cursor->at->next)
        for (uint32_t i = 0; i < cursor->at->type->lane_count; i++)
            sp_lanes_for(actor, cursor->at)[i] = operand(actor, cursor->at, halt->pred, i);
    return false;
}

// The addresses of locals and the values of phis are set from outside.
static void run_op(sp_actor *actor, const sp_value *value, sp_flat *memory) {
    if (value->op == SP_OP_LOAD || value->op == SP_OP_STORE || value->op == SP_OP_FILL) {
        run_access(actor, value, memory);
    } else if (value->op != SP_OP_PHI && value->op != SP_OP_LOCAL) {
        sp_term *lanes = sp_lanes_for(actor, value);
        for (uint32_t i = 0; i < value->type->lane_count; i++)
            lanes[i] = pure_lane(actor, value, i);
    }
}

void sp_run_stretch(sp_actor *actor, sp_cursor *cursor, sp_halt *halt) {
    sp_stage *stage = actor->stage;
    actor->touches.count = actor->promises.count = actor->divisors.count = 0;
    // In lifted code, an `assume` is always false.
    while (cursor->at && !stage->late && !(actor->is_lifted && cursor->at->op == SP_OP_ASSUME)) {
        const sp_value *value = cursor->at;
        if (++stage->work % WORK_BETWEEN_CLOCKS == 0)
            stage->late = sp_cpu_now() > stage->deadline;
        if (halts_at_call(actor, value, halt))
            return;
        if (!sp_has_trait(value, SP_ENDS_BLOCK)) {
            run_op(actor, value, &cursor->memory);
            cursor->at = value->next;
        } else if (halts_at_terminator(actor, cursor, halt)) {
            return;
        }
    }
    halt->kind = SP_HALT_UNDEFINED;
}

void sp_take_arm(sp_cursor *cursor, bool holds) {
    if (cursor->at->op == SP_OP_BRANCH)
        cursor->edge = !holds;
    else if (holds)
        cursor->edge = (int32_t)cursor->passed + 1;
    else
        cursor->passed++;
}

void sp_leave_call(sp_actor *actor, sp_cursor *cursor, const sp_term regs[SP_REGS],
                   sp_term memory) {
    const sp_value *call = cursor->at;
    for (sp_regs left = actor->is_lifted ? SP_CALL_CLOBBERED : 0; left; left &= left - 1)
        sp_lanes_for(actor, call)[sp_result_lane(sp_first_reg(left))] = regs[sp_first_reg(left)];
    if (!actor->is_lifted)
        sp_take_from_registers(actor, call, regs, &(sp_regs){0});
    cursor->memory = sp_flat_of(cursor->memory.t, cursor->memory.big_endian, memory);
    cursor->at = call->next;
}
