// Pairs the ops of the two functions that make free choices: locals, allocations and freezes. A
// poor pairing gives models that no run confirms.
#include "verify/exact/encoder.h"

typedef SP_VEC(const sp_value *) values;
typedef enum { BY_NAME, BY_ID, BY_SHAPE, BY_ORDER, CRITERIA } criterion;

bool sp_x_has_markers(const sp_value *local) {
    SP_EACH_BLOCK(block, local->block->func)
        SP_EACH_VALUE(value, block)
            if (value->op == SP_OP_LIFE_START && value->args[0] == local)
                return true;
    return false;
}

static bool allocates(const sp_value *value) {
    sp_heap_role role = value->op == SP_OP_CALL ? sp_call_effects(value)->heap : SP_HEAP_NONE;
    return role != SP_HEAP_NONE && role != SP_HEAP_FREE;
}

static values choosers(sp_arena *arena, const sp_func *func) {
    values found = {0};
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (value->op == SP_OP_LOCAL || value->op == SP_OP_FREEZE || allocates(value))
                SP_PUSH(arena, found, value);
    return found;
}

static bool calls_same_function(const sp_value *before, const sp_value *after) {
    return before->args[0]->op == SP_OP_GLOBAL && after->args[0]->op == SP_OP_GLOBAL &&
           sp_text_equal(before->args[0]->global->name, after->args[0]->global->name);
}

static bool can_pair(const sp_value *before, const sp_value *after) {
    if (before->op != after->op || !sp_type_equal(before->type, after->type))
        return false;
    // Before must be able to take any address that after can.
    if (before->op == SP_OP_LOCAL)
        return before->align <= 1 || before->align <= after->align;
    if (before->op == SP_OP_FREEZE)
        return true;
    const char *family = sp_call_effects(before)->family;
    return sp_text_equal(family, sp_call_effects(after)->family) &&
           (family || calls_same_function(before, after));
}

bool sp_x_make_twins(sp_x_twins *twins, const sp_value *before, const sp_value *after) {
    if (!can_pair(before, after))
        return false;
    const sp_value **of_before = twins->of[SP_X_BEFORE], **of_after = twins->of[SP_X_AFTER];
    if (of_before[before->id])
        of_after[of_before[before->id]->id] = NULL;
    if (of_after[after->id])
        of_before[of_after[after->id]->id] = NULL;
    of_before[before->id] = after;
    of_after[after->id] = before;
    return true;
}

static bool meet(criterion which, const sp_value *before, const sp_value *after) {
    switch (which) {
    case BY_NAME:
        return before->name && sp_text_equal(before->name, after->name);
    case BY_ID:
        return before->block->func->module == after->block->func->module &&
               before->id == after->id && before->aux == after->aux;
    case BY_SHAPE:
        return before->aux == after->aux;
    default:
        return true;
    }
}

sp_x_twins sp_x_find_twins(sp_arena *arena, const sp_func *before, const sp_func *after) {
    sp_x_twins twins = {{SP_NEW_ARRAY(arena, const sp_value *, before->value_limit),
                         SP_NEW_ARRAY(arena, const sp_value *, after->value_limit)}};
    values first = choosers(arena, before), second = choosers(arena, after);
    for (criterion which = 0; which < CRITERIA; which++)
        for (uint32_t i = 0; i < second.count; i++)
            for (uint32_t j = 0; j < first.count && !twins.of[SP_X_AFTER][second.at[i]->id]; j++)
                if (!twins.of[SP_X_BEFORE][first.at[j]->id] &&
                    meet(which, first.at[j], second.at[i]))
                    sp_x_make_twins(&twins, first.at[j], second.at[i]);
    return twins;
}
