#include "core/ir/edit.h"

#include <string.h>

static sp_value *new_value(sp_func *func, sp_op op, const sp_type *type) {
    sp_value *value = SP_NEW(&func->arena, sp_value);
    value->op = op;
    value->id = func->value_limit++;
    value->type = type;
    return value;
}

sp_value *sp_add_param(sp_func *func, const char *name, const sp_type *type,
                       const sp_attrs *attrs) {
    sp_value *param = new_value(func, SP_OP_PARAM, type);
    param->aux = func->params.count;
    param->name = name;
    param->attrs = attrs;
    param->position = func->position;
    SP_PUSH(&func->arena, func->params, param);
    return param;
}

sp_block *sp_add_block(sp_func *func, const char *name) {
    sp_block *block = SP_NEW(&func->arena, sp_block);
    *block = (sp_block){.id = func->block_limit++, .name = name, .func = func};
    SP_PUSH(&func->arena, func->blocks, block);
    return block;
}

void sp_add_edge(sp_block *from, sp_block *to) {
    SP_PUSH(&from->func->arena, from->succs, to);
    SP_PUSH(&from->func->arena, to->preds, from);
}

uint32_t sp_edge_index(const sp_block *block, uint32_t succ) {
    const sp_block *to = block->succs.at[succ];
    if (to->preds.count == 1)
        return 0;
    uint32_t earlier = 0, pred = 0;
    for (uint32_t i = 0; i < succ; i++)
        earlier += block->succs.at[i] == to;
    while (to->preds.at[pred] != block || earlier--)
        pred++;
    return pred;
}

static void drop_pointer(void *array, uint32_t *count, uint32_t index) {
    char *slot = (char *)array + index * sizeof(void *);
    memmove(slot, slot + sizeof(void *), (--*count - index) * sizeof(void *));
}

void sp_remove_edge(sp_block *from, uint32_t succ) {
    sp_block *to = from->succs.at[succ];
    uint32_t pred = sp_edge_index(from, succ);
    for (sp_value *phi = to->first; phi && phi->op == SP_OP_PHI; phi = phi->next)
        drop_pointer(phi->args, &phi->arg_count, pred);
    drop_pointer(to->preds.at, &to->preds.count, pred);
    drop_pointer(from->succs.at, &from->succs.count, succ);
}

void sp_insert(sp_place place, sp_value *value) {
    value->block = place.block;
    value->next = place.next;
    value->prev = place.next ? place.next->prev : place.block->last;
    *(value->prev ? &value->prev->next : &place.block->first) = value;
    *(value->next ? &value->next->prev : &place.block->last) = value;
}

void sp_unlink(sp_value *value) {
    *(value->prev ? &value->prev->next : &value->block->first) = value->next;
    *(value->next ? &value->next->prev : &value->block->last) = value->prev;
    value->block = NULL;
    value->prev = value->next = NULL;
}

sp_value *sp_emit(sp_place place, sp_op op, const sp_type *type, uint32_t arg_count,
                  sp_value *const *args) {
    sp_func *func = place.block->func;
    sp_value *value = new_value(func, op, type);
    value->arg_count = arg_count;
    value->args = SP_NEW_ARRAY(&func->arena, sp_value *, arg_count);
    for (uint32_t i = 0; args && i < arg_count; i++)
        value->args[i] = args[i];
    if (place.next)
        value->position = place.next->position;
    sp_insert(place, value);
    return value;
}

sp_value *sp_emit_const(sp_place place, const sp_type *type, sp_u128 bits) {
    sp_value *constant = sp_emit(place, SP_OP_CONST, type, 0, NULL);
    bits &= sp_low_bits(type->bits);
    if (!bits)
        return constant;
    uint64_t *words =
        SP_NEW_ARRAY(&place.block->func->module->arena, uint64_t, (type->bits + 63) / 64);
    words[0] = (uint64_t)bits;
    if (type->bits > 64)
        words[1] = (uint64_t)(bits >> 64);
    constant->words = words;
    return constant;
}

void sp_become_copy(sp_value *value, sp_value *source) {
    sp_value **args = SP_NEW(&value->block->func->arena, sp_value *);
    args[0] = source;
    *value = (sp_value){.op = SP_OP_COPY,
                        .id = value->id,
                        .type = value->type,
                        .arg_count = 1,
                        .args = args,
                        .block = value->block,
                        .prev = value->prev,
                        .next = value->next,
                        .name = value->name,
                        .position = value->position};
}

void sp_become_memory_copy(sp_value *value) {
    sp_become_copy(value, value->mem);
    value->type = &sp_memory_type;
}
