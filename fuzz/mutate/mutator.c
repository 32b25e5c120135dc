// Lists a function's values for the mutations, picks among them, and tells how they relate.
#include "fuzz/mutate/mutator.h"

static void list_values(sp_mutator *m, const sp_func *func) {
    sp_arena *arena = &m->g.scratch;
    for (uint32_t i = 0; i < func->params.count; i++)
        SP_PUSH(arena, m->values, func->params.at[i]);
    for (uint32_t i = 0; i < m->cfg.count; i++) {
        SP_EACH_VALUE(value, m->cfg.order[i]) {
            m->order[value->id] = m->values.count;
            if (value->type->kind != SP_TYPE_MEMORY)
                SP_PUSH(arena, m->values, value);
        }
    }
}

void sp_mutator_begin(sp_mutator *m, sp_func *func, const sp_gen_settings *settings,
                      sp_choices *choices) {
    *m = (sp_mutator){0};
    sp_gen_settings own = {.banned = settings->banned,
                           .llvm_version = settings->llvm_version,
                           .no_poison_constants = settings->no_poison_constants,
                           .aim = settings->llvm_version ? settings->aim : NULL};
    sp_gen_begin(&m->g, func->module, &own, choices);
    m->g.func = func;
    m->g.fixed_frame = true;
    m->g.last_local = func->blocks.at[0]->first;
    m->allowed = sp_allowed_features(func->module, &own);
    m->cfg = sp_cfg_of(&m->g.scratch, func);
    m->order = SP_NEW_ARRAY(&m->g.scratch, uint32_t, func->value_limit);
    m->uses = SP_NEW_ARRAY(&m->g.scratch, uint32_t, func->value_limit);
    list_values(m, func);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            for (uint32_t i = 0; value->type->kind != SP_TYPE_MEMORY && i < value->arg_count; i++)
                m->uses[value->args[i]->id]++;
        }
    }
}

void sp_mutator_end(sp_mutator *m, bool changed) {
    if (changed)
        sp_thread_memory(m->g.func);
    sp_arena_free(&m->g.scratch);
}

static bool qualifies(const sp_mutator *m, const sp_value *value, sp_mut_value_test *test) {
    return !value->unmodelled && test(m, value);
}

sp_value *sp_mut_pick(sp_mutator *m, sp_mut_value_test *test) {
    uint32_t count = 0, first = m->g.func->params.count;
    for (uint32_t i = first; i < m->values.count; i++)
        count += qualifies(m, m->values.at[i], test);
    uint32_t left = sp_gen_below(&m->g, count);
    for (uint32_t i = first; i < m->values.count; i++) {
        if (qualifies(m, m->values.at[i], test) && !left--) {
            m->g.place = sp_ahead_of(m->values.at[i]);
            return m->values.at[i];
        }
    }
    return NULL;
}

bool sp_mut_is_invoke(const sp_value *value) {
    return value->next && value->next->op == SP_OP_CAUGHT;
}

bool sp_mut_is_available(const sp_mutator *m, const sp_value *value, const sp_value *user) {
    if (value->op == SP_OP_PARAM)
        return true;
    if (sp_mut_is_invoke(value)) {
        const sp_block *returned = value->block->succs.at[0];
        return returned->preds.count == 1 && sp_dominates(&m->cfg, returned, user->block);
    }
    if (value->block == user->block)
        return m->order[value->id] < m->order[user->id];
    return sp_dominates(&m->cfg, value->block, user->block);
}

bool sp_mut_operands_are_available(const sp_mutator *m, const sp_value *op, const sp_value *user) {
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (!sp_mut_is_available(m, op->args[i], user))
            return false;
    return true;
}

static bool is_function(const sp_value *value) {
    return value->op == SP_OP_GLOBAL && (value->global->flags & SP_GLOBAL_FUNCTION);
}

sp_value *sp_mut_pick_operand(sp_mutator *m, const sp_value *user, const sp_value *old) {
    uint32_t count = m->order[user->id], first = sp_gen_below(&m->g, count);
    for (uint32_t i = 0; i < count; i++) {
        sp_value *value = m->values.at[(first + i) % count];
        if (value != old && sp_type_equal(value->type, old->type) && !is_function(value) &&
            sp_mut_is_available(m, value, user))
            return value;
    }
    return NULL;
}

sp_value *sp_mut_pick_partner(sp_mutator *m, const sp_value *op, sp_value *pointer, int direction,
                              sp_mut_value_test *test, uint32_t theirs) {
    const sp_value *base = sp_mut_base_of(pointer).base;
    sp_value *found = NULL;
    for (int64_t i = (int64_t)m->order[op->id] + direction;
         i >= m->g.func->params.count && i < m->values.count; i += direction) {
        sp_value *other = m->values.at[i];
        if (!qualifies(m, other, test) || sp_mut_base_of(other->args[theirs]).base != base)
            continue;
        found = other;
        if (!sp_gen_chance(&m->g, 20))
            break;
    }
    return found;
}

bool sp_mut_is_store(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_STORE;
}

bool sp_mut_is_load(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_LOAD;
}

bool sp_mut_is_call(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_CALL;
}

bool sp_mut_is_copy(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_MEMCPY || value->op == SP_OP_MEMMOVE;
}

bool sp_mut_is_block_write(const sp_mutator *m, const sp_value *value) {
    return value->op == SP_OP_FILL || sp_mut_is_copy(m, value);
}

bool sp_mut_is_write(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_store(m, value) || value->op == SP_OP_MASKED_STORE ||
           sp_mut_is_block_write(m, value);
}

bool sp_mut_is_access(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_write(m, value) || sp_mut_is_load(m, value);
}

bool sp_mut_can_be_preceded(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return sp_has_trait(value, SP_TAKES_MEMORY | SP_ENDS_BLOCK) && value->op != SP_OP_CAUGHT &&
           value->op != SP_OP_LANDING;
}

bool sp_mut_is_plain(const sp_value *access) {
    return !(access->flags & SP_VOLATILE) && !access->ordering;
}

sp_mut_based sp_mut_base_of(sp_value *pointer) {
    uint64_t offset = 0;
    for (; pointer->op == SP_OP_PTRADD && pointer->args[1]->op == SP_OP_CONST;
         pointer = pointer->args[0])
        offset += (uint64_t)sp_const_bits(pointer->args[1]);
    return (sp_mut_based){pointer, (int64_t)sp_sign_extend(offset, pointer->type->bits)};
}

uint64_t sp_mut_access_size(const sp_value *access) {
    if (access->op == SP_OP_LOAD)
        return access->type->size;
    if (access->op == SP_OP_STORE || access->op == SP_OP_MASKED_STORE)
        return access->args[1]->type->size;
    return access->args[2]->op == SP_OP_CONST ? (uint64_t)sp_const_bits(access->args[2]) : 0;
}

sp_value *sp_mut_offset_by(sp_mutator *m, sp_value *pointer, int64_t distance) {
    if (!distance)
        return pointer;
    const sp_type *type = sp_gen_int(&m->g, pointer->type->bits);
    sp_value *offset = sp_gen_number(&m->g, type, (sp_u128)distance);
    return SP_EMIT(m->g.place, SP_OP_PTRADD, pointer->type, pointer, offset);
}
