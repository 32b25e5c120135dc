// Works out once what every run of a function needs: where each value's lanes go, each op's site,
// and hints for choosing inputs.
#include <string.h>

#include "core/ir/cfg.h"
#include "verify/concrete/world.h"

enum { MOST_LANES = 1 << 20, MOST_HINTS = 256 };

static bool fits_scalars(const sp_type *type) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_type *lane = type->lanes[i].type;
        if (lane->bits > (lane->kind == SP_TYPE_PTR ? 64 : SP_WORD_BITS))
            return false;
    }
    return true;
}

static bool is_wide(const sp_value *value) {
    bool wide = !fits_scalars(value->type);
    for (uint32_t i = 0; i < value->arg_count; i++)
        wide |= !fits_scalars(value->args[i]->type);
    return wide;
}

static bool can_run_wide(const sp_value *value) {
    if (value->op == SP_OP_LOAD || value->op == SP_OP_STORE)
        return !value->attrs && !sp_is_ordered(value) && fits_scalars(value->args[0]->type);
    return value->op != SP_OP_PARAM && value->op != SP_OP_LOCAL && value->op != SP_OP_GLOBAL &&
           !sp_has_trait(value, SP_TAKES_MEMORY | SP_TRAPS | SP_ENDS_BLOCK);
}

static bool is_modelled(const sp_value *value) {
    if (sp_result_attrs(value)->unmodelled || (is_wide(value) && !can_run_wide(value)))
        return false;
    for (uint32_t i = 0; value->arg_attrs && i < value->arg_count; i++)
        if (value->arg_attrs[i].unmodelled)
            return false;
    return true;
}

static void mark_steering_operands(sp_plan *plan, const sp_value *value) {
    uint32_t first = 0;
    switch (value->op) {
    case SP_OP_CMP:
    case SP_OP_SWITCH:
    case SP_OP_LOCAL:
    case SP_OP_PTRADD:
        break;
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        first = 2;
        break;
    case SP_OP_SHL:
    case SP_OP_LSHR:
    case SP_OP_ASHR:
        first = plan->marks[value->id] & SP_MARK_STEERS ? 0 : 1;
        break;
    case SP_OP_CALL:
        if (!sp_call_effects(value)->heap && !(sp_call_effects(value)->flags & SP_FN_LIBRARY))
            return;
        break;
    default:
        if (!(plan->marks[value->id] & SP_MARK_STEERS))
            return;
    }
    for (uint32_t i = first; i < value->arg_count; i++)
        plan->marks[value->args[i]->id] |= SP_MARK_STEERS;
}

static void take_hints(sp_arena *arena, sp_plan *plan, const sp_value *value) {
    if (value->op == SP_OP_CONST && value->words && plan->constants.count < MOST_HINTS)
        SP_PUSH(arena, plan->constants, value);
    if (value->op == SP_OP_GLOBAL &&
        !(value->global->flags & ~(uint32_t)(SP_GLOBAL_MERGED | SP_GLOBAL_PER_THREAD)) &&
        plan->variables.count < MOST_HINTS)
        SP_PUSH(arena, plan->variables, value->global);
    if (value->op == SP_OP_CALL && sp_call_effects(value)->heap != SP_HEAP_FREE)
        plan->allocation_count += sp_call_effects(value)->heap != SP_HEAP_NONE;
    const sp_global *callee = value->op == SP_OP_CALL && value->args[0]->op == SP_OP_GLOBAL
                                  ? value->args[0]->global
                                  : NULL;
    if (callee && !sp_call_effects(value)->heap &&
        (sp_call_effects(value)->flags & SP_FN_LIBRARY) && !sp_runs_as_in_c(value, callee->name))
        plan->library_calls += sp_hash_bytes(callee->name, strlen(callee->name));
    if (value->op == SP_OP_OPAQUE && value->text)
        plan->opaque_ops += sp_hash_bytes(value->text, strlen(value->text));
    for (uint32_t i = 0; value->op == SP_OP_LOAD && i < value->type->lane_count; i++)
        plan->has_odd_loads |= value->type->lanes[i].type->bits % 8 != 0;
    if (value->op == SP_OP_LOAD && value->type->kind == SP_TYPE_PTR)
        plan->loaded_pointer = value->type;
    plan->has_poison |= value->op == SP_OP_POISON;
    plan->must_progress |= !value->next && value->text && strstr(value->text, "mustprogress");
    plan->has_type_tags |= value->tags && (value->tags->access || value->tags->field_count);
    plan->has_versioned_scopes |= sp_is_versioned(value->tags);
    plan->has_invariants |= (plan->marks[value->id] & SP_MARK_INVARIANT) != 0;
    plan->fence_count += value->op == SP_OP_FENCE;
    plan->update_count +=
        sp_plain_op(value->op) == SP_OP_RMW || sp_plain_op(value->op) == SP_OP_CMPXCHG;
    plan->has_atomics |= value->ordering != 0;
    plan->ordered_count += sp_is_ordered(value);
    if (value->op == SP_OP_LIFE_START)
        plan->marks[value->args[0]->id] |= SP_MARK_STARTS_DEAD;
    if (value->op != SP_OP_LOCAL && value->align > plan->align)
        plan->align = value->align;
}

static void place(sp_plan *plan, const sp_value *value, uint64_t *lanes) {
    plan->slot[value->id] = (uint32_t)*lanes;
    *lanes += value->type->lane_count;
    if (value->op == SP_OP_OPAQUE && sp_may_be_float_op(value))
        plan->marks[value->id] |= SP_MARK_FLOAT;
    plan->marks[value->id] |= sp_mark_unmodelled(value->unmodelled, plan->is_after);
    if ((plan->marks[value->id] & SP_MARK_PARALLEL) &&
        !(plan->is_after ? sp_is_surely_parallel(value) : sp_may_be_parallel(value)))
        plan->marks[value->id] &= ~(uint32_t)SP_MARK_PARALLEL;
    if (is_wide(value))
        plan->marks[value->id] |= SP_MARK_WIDE;
    if (!is_modelled(value))
        plan->marks[value->id] |= SP_MARK_NOT_MODELLED;
}

// Takes a loop for the stretch of the reverse postorder from its head to its last latch.
static void mark_outer_loops(sp_arena *arena, sp_plan *plan) {
    sp_cfg cfg = sp_cfg_of(arena, plan->func);
    uint32_t next_head = SP_UNREACHED;
    for (uint32_t rank = cfg.count; rank--;) {
        const sp_block *block = cfg.order[rank];
        bool is_head = false;
        for (uint32_t i = 0; i < block->preds.count; i++) {
            uint32_t latch = cfg.rank[block->preds.at[i]->id];
            if (latch == SP_UNREACHED || latch < rank)
                continue;
            is_head = true;
            plan->marks[block->last->id] |= latch >= next_head ? SP_MARK_OUTER_TURN : 0;
        }
        next_head = is_head ? rank : next_head;
    }
}

static const char *refusal(const sp_plan *plan, uint64_t lanes) {
    const sp_func *func = plan->func;
    if (func->unsupported)
        return func->unsupported;
    if (lanes > MOST_LANES || func->params.count >= UINT16_MAX)
        return "the function has too many values to run";
    if (func->result_attrs.unmodelled)
        return func->result_attrs.unmodelled;
    for (uint32_t i = 0; i < func->params.count; i++)
        if (plan->marks[func->params.at[i]->id] & SP_MARK_NOT_MODELLED)
            return "a parameter's type or attribute is not modelled";
    return NULL;
}

void sp_plan_func(sp_arena *arena, sp_plan *plan, const sp_func *func, bool is_after) {
    *plan = (sp_plan){.func = func,
                      .is_after = is_after,
                      .slot = SP_NEW_ARRAY(arena, uint32_t, func->value_limit),
                      .index = SP_NEW_ARRAY(arena, uint32_t, func->value_limit),
                      .marks = SP_NEW_ARRAY(arena, uint32_t, func->value_limit),
                      .align = 1};
    uint32_t counts[SP_OP_COUNT] = {0};
    uint64_t lanes = 0;
    uint64_t phi_lanes = 0;
    for (uint32_t i = 0; i < func->params.count; i++) {
        place(plan, func->params.at[i], &lanes);
        plan->index[func->params.at[i]->id] = i;
    }
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block) {
            place(plan, value, &lanes);
            plan->index[value->id] = counts[sp_plain_op(value->op)]++;
            phi_lanes += value->op == SP_OP_PHI ? value->type->lane_count : 0;
            take_hints(arena, plan, value);
        }
    for (uint32_t i = func->blocks.count; i--;)
        SP_EACH_VALUE_BACKWARDS(value, func->blocks.at[i])
            mark_steering_operands(plan, value);
    if (plan->has_versioned_scopes)
        mark_outer_loops(arena, plan);
    plan->refusal = refusal(plan, lanes);
    if (plan->refusal)
        return;
    plan->lanes = SP_NEW_ARRAY(arena, sp_scalar, lanes + phi_lanes);
    plan->spare = plan->lanes + lanes;
}
