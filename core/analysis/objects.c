// An address flows from one operand only, and a phi stops it. So one visit of the blocks, with
// definitions ahead of their uses, reaches the fixed point. The phis' uses are counted after it.
#include "core/analysis/objects.h"

enum { LONGEST_COPY_CHAIN = 16 };

sp_value *sp_uncopied(const sp_value *value) {
    for (int i = 0; i < LONGEST_COPY_CHAIN && sp_is_modelled(value, SP_OP_COPY); i++)
        value = value->args[0];
    return (sp_value *)value;
}

bool sp_small_constant(const sp_value *value, uint64_t *bits) {
    value = sp_uncopied(value);
    if (!sp_is_modelled(value, SP_OP_CONST) || !sp_type_is_scalar(value->type) ||
        value->type->bits > 64)
        return false;
    *bits = (uint64_t)sp_const_bits(value);
    return true;
}

bool sp_passes_unmodelled(const sp_value *call, uint32_t operand) {
    return call->op == SP_OP_CALL && sp_arg_attrs(call, operand)->unmodelled &&
           sp_type_has_pointer(call->args[operand]->type);
}

uint32_t sp_use_of(const sp_objects *objects, const sp_value *user, uint32_t operand) {
    uint32_t promises = sp_arg_attrs(user, operand)->flags;
    sp_operand_facts facts = {.code = user->op,
                              .index = operand,
                              .special = (user->flags & SP_VOLATILE) || user->ordering ||
                                         user->unmodelled || sp_passes_unmodelled(user, operand),
                              .nocapture = (promises & (SP_ATTR_NOCAPTURE | SP_ATTR_RETURNED)) ==
                                           SP_ATTR_NOCAPTURE};
    uint64_t use = SP_ASK(objects->rules, use_of, &facts);
    return use < SP_USE_COUNT ? (uint32_t)use : SP_IS_ESCAPES;
}

uint64_t sp_uses_of(const sp_object *object) {
    uint64_t uses = 0;
    for (uint32_t use = 0; use < SP_USE_COUNT; use++)
        uses |= (uint64_t)(object->uses[use] != 0) << use;
    return uses;
}

static sp_address derived_address(const sp_objects *objects, const sp_value *pointer, bool flows) {
    sp_address own = {.base = pointer->id + 1};
    if (!flows)
        return own;
    sp_address address = sp_address_of(objects, pointer->args[0]);
    uint64_t by = 0;
    own.object = address.object;
    if (pointer->op == SP_OP_COPY || pointer->op == SP_OP_NILCHECK)
        return address;
    if (pointer->op != SP_OP_PTRADD || !sp_small_constant(pointer->args[1], &by) ||
        pointer->type->bits != objects->rules->pointer_bits)
        return own;
    address.offset = SP_ASK(objects->rules, advance, &address.offset, &by);
    return address;
}

sp_address sp_address_of(const sp_objects *objects, const sp_value *pointer) {
    if (pointer->id >= objects->limit)
        return derived_address(objects, pointer,
                               pointer->arg_count && sp_use_of(objects, pointer, 0) == SP_IS_FLOWS);
    sp_address address = objects->addresses[pointer->id];
    return address.base ? address : (sp_address){.base = pointer->id + 1};
}

sp_base_facts sp_base_of(const sp_objects *objects, const sp_value *pointer) {
    sp_address address = sp_address_of(objects, pointer);
    return (sp_base_facts){.id = address.base - 1,
                           .object = address.object ? address.object->value->id : address.base - 1,
                           .kind = address.object ? address.object->kind : SP_IS_UNKNOWN};
}

static sp_address new_object(sp_arena *arena, sp_objects *objects, sp_value *value, uint64_t kind) {
    sp_object *object = SP_NEW(arena, sp_object);
    *object = (sp_object){.value = value, .kind = kind};
    SP_PUSH(arena, objects->all, object);
    return (sp_address){.object = object, .base = value->id + 1};
}

// All ops that name one global have the first of them as their base.
static sp_address global_address(sp_arena *arena, sp_objects *objects, sp_map *globals,
                                 sp_value *value) {
    void **first = sp_map_slot(arena, globals, (const void *)&value->global, sizeof(void *));
    if (*first)
        return sp_address_of(objects, *first);
    *first = value;
    bool uncertain = value->global->flags & SP_GLOBAL_UNCERTAIN;
    return new_object(arena, objects, value, uncertain ? SP_IS_CALLERS : SP_IS_STATIC);
}

// Says whether the first operand flows to the result.
static bool count_uses(sp_objects *objects, const sp_value *user, const bool *live) {
    bool flows = false;
    for (uint32_t i = 0; i < user->arg_count; i++) {
        const sp_address *address = &objects->addresses[user->args[i]->id];
        if (!address->object && (i || !address->base || user->type->kind != SP_TYPE_PTR))
            continue;
        uint32_t use = sp_use_of(objects, user, i);
        flows |= !i && use == SP_IS_FLOWS;
        if (address->object && (!live || live[user->id]))
            address->object->uses[use]++;
    }
    return flows;
}

static void add_params(sp_arena *arena, sp_objects *objects) {
    for (uint32_t i = 0; i < objects->func->params.count; i++) {
        sp_value *param = objects->func->params.at[i];
        bool alone = sp_result_attrs(param)->flags & (SP_ATTR_NOALIAS | SP_ATTR_BYVAL);
        if (param->type->kind == SP_TYPE_PTR)
            objects->addresses[param->id] =
                new_object(arena, objects, param, alone ? SP_IS_NOALIAS : SP_IS_CALLERS);
    }
}

static void follow_addresses(sp_arena *arena, sp_objects *objects, const bool *live) {
    sp_map globals = {0};
    for (uint32_t i = 0; i < objects->cfg.count; i++) {
        SP_EACH_VALUE(value, objects->cfg.order[i]) {
            bool flows = value->op != SP_OP_PHI && count_uses(objects, value, live);
            objects->has_op[value->op] = true;
            if (value->type->kind != SP_TYPE_PTR)
                continue;
            sp_address *address = &objects->addresses[value->id];
            if (sp_is_modelled(value, SP_OP_LOCAL))
                *address = new_object(arena, objects, value, SP_IS_ESCAPED);
            else if (sp_is_modelled(value, SP_OP_GLOBAL))
                *address = global_address(arena, objects, &globals, value);
            else
                *address = derived_address(objects, value, flows);
        }
    }
    for (uint32_t i = 0; i < objects->cfg.count; i++)
        for (sp_value *phi = objects->cfg.order[i]->first; phi->op == SP_OP_PHI; phi = phi->next)
            count_uses(objects, phi, live);
}

sp_objects sp_objects_of(sp_arena *arena, const sp_rules *rules, sp_func *func, const bool *live) {
    sp_objects objects = {.rules = rules,
                          .func = func,
                          .cfg = sp_cfg_of(arena, func),
                          .limit = func->value_limit,
                          .addresses = SP_NEW_ARRAY(arena, sp_address, func->value_limit)};
    add_params(arena, &objects);
    follow_addresses(arena, &objects, live);
    for (uint32_t i = 0; i < objects.all.count; i++) {
        sp_object *object = objects.all.at[i];
        if (object->value->op == SP_OP_LOCAL)
            object->kind = SP_ASK(rules, local_kind, &(uint64_t){sp_uses_of(object)});
    }
    return objects;
}
