// Reads a function's signature and blocks, then links the names in it and checks its validity.
#include <string.h>

#include "core/ir/edit.h"
#include "core/ir/validate.h"
#include "core/text/body.h"

static void read_param(sp_body *body) {
    sp_reader *reader = body->reader;
    sp_token name = sp_expect(reader, '%', "a parameter, such as `%p: ptr`");
    sp_expect_mark(reader, ':');
    sp_value *param = sp_add_param(body->func, NULL, sp_read_type(reader), NULL);
    sp_attrs attrs = {0};
    if (sp_read_attrs(reader, &attrs))
        param->attrs = sp_memdup(&reader->module->arena, &attrs, sizeof attrs);
    sp_define(body, name, param);
}

static void read_signature(sp_body *body, sp_position *stated) {
    sp_reader *reader = body->reader;
    sp_func *func = body->func;
    while (sp_next_item(reader, func->params.count))
        read_param(body);
    if (sp_accept(reader, SP_TOKEN_ARROW))
        func->result = sp_read_type(reader);
    sp_read_attrs(reader, &func->result_attrs);
    while (!reader->failed && !sp_accept(reader, '{')) {
        if (sp_accept_word(reader, "null_is_valid")) {
            func->null_is_valid = true;
        } else if (sp_accept_key(reader, "hash")) {
            func->source_hash[0] = sp_read_number(reader, UINT64_MAX);
            sp_expect_mark(reader, ':');
            func->source_hash[1] = sp_read_number(reader, UINT64_MAX);
        } else if (!sp_read_property(reader, sp_effects_properties, &func->effects) &&
                   !sp_read_property(reader, sp_func_properties, func) &&
                   !sp_read_position(reader, stated)) {
            sp_expected(reader, "a property of the function, or `{`");
        }
    }
}

static sp_block *read_block_label(sp_body *body) {
    sp_token label = sp_take(body->reader);
    sp_take(body->reader);
    void **slot = sp_map_slot(&body->scratch, &body->blocks, label.text, label.size);
    if (*slot)
        sp_reject(body->reader, label.line, "block %.*s is defined twice", SP_QUOTE(label));
    *slot = sp_add_block(body->func, sp_keep(body->reader, label));
    return *slot;
}

static bool at_label(const sp_reader *reader) {
    return (reader->token.kind == SP_TOKEN_WORD || reader->token.kind == SP_TOKEN_STRING) &&
           reader->next.kind == ':';
}

static void read_blocks(sp_body *body) {
    sp_reader *reader = body->reader;
    sp_end_line(reader);
    sp_block *block = at_label(reader) ? read_block_label(body) : sp_add_block(body->func, "entry");
    *sp_map_slot(&body->scratch, &body->blocks, block->name, strlen(block->name)) = block;
    while (!reader->failed) {
        while (sp_accept(reader, '\n')) {
        }
        bool ended = block->last && sp_has_trait(block->last, SP_ENDS_BLOCK);
        if (reader->token.kind != '}' && reader->token.kind != SP_TOKEN_END && !at_label(reader))
            sp_read_op(body, block);
        else if (!ended)
            sp_expected(reader, "an op that ends the block, such as `ret` or `jump`");
        else if (at_label(reader))
            block = read_block_label(body);
        else
            break;
    }
    sp_expect_mark(reader, '}');
}

static sp_block *find_block(sp_body *body, sp_token label) {
    sp_block *block = sp_map_get(&body->blocks, label.text, label.size);
    if (!block)
        sp_reject(body->reader, label.line, "there is no block %.*s", SP_QUOTE(label));
    return block;
}

static sp_value *find_value(sp_body *body, sp_token name) {
    sp_value *value = sp_defined(body, name);
    if (!value)
        sp_reject(body->reader, name.line, "%c%.*s is not defined", name.kind, SP_QUOTE(name));
    return value;
}

// Edges are added in the order of the text, so a block's predecessors are by rising id.
static void order_phi_operands(sp_body *body, sp_op_text *op) {
    const sp_block *block = op->value->block;
    uint32_t count = op->operands.count;
    uint64_t *keys = SP_NEW_ARRAY(&body->scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const sp_block *from = find_block(body, op->operands.at[i].label);
        keys[i] = (uint64_t)(from ? from->id : 0) << 32 | i;
    }
    sp_sort_keys(keys, count);
    sp_operand_text *ordered = SP_NEW_ARRAY(&body->scratch, sp_operand_text, count);
    bool matches = count == block->preds.count;
    for (uint32_t i = 0; i < count; i++) {
        ordered[i] = op->operands.at[(uint32_t)keys[i]];
        matches = matches && block->preds.at[i]->id == keys[i] >> 32;
    }
    op->operands.at = ordered;
    if (!matches)
        sp_reject(body->reader, op->value->position.line,
                  "a phi needs one operand for each edge into block %s, and no other", block->name);
}

static void link_operands(sp_body *body, sp_op_text *op) {
    sp_value *value = op->value;
    if (value->op == SP_OP_PHI)
        order_phi_operands(body, op);
    value->arg_count = op->operands.count;
    value->args = SP_NEW_ARRAY(&body->func->arena, sp_value *, value->arg_count);
    sp_attrs *attrs = NULL;
    for (uint32_t i = 0; i < value->arg_count; i++) {
        const sp_operand_text *operand = &op->operands.at[i];
        value->args[i] = operand->literal ? operand->literal : find_value(body, operand->name);
        if ((operand->name.kind == '$') != (value->type == &sp_memory_type))
            sp_reject(body->reader, value->position.line,
                      "only a phi or a copy that makes a memory state has states as operands");
        if (operand->attrs && !attrs)
            attrs = SP_NEW_ARRAY(&body->func->module->arena, sp_attrs, value->arg_count);
        if (operand->attrs)
            attrs[i] = *operand->attrs;
    }
    value->arg_attrs = attrs;
    if (op->mem.kind)
        value->mem = find_value(body, op->mem);
}

static void link_body(sp_body *body) {
    sp_reader *reader = body->reader;
    for (uint32_t i = 0; i < body->ops.count; i++) {
        const sp_op_text *op = &body->ops.at[i];
        for (uint32_t j = 0; j < op->succs.count; j++) {
            sp_block *succ = find_block(body, op->succs.at[j]);
            if (succ == body->func->blocks.at[0])
                sp_reject(reader, op->succs.at[j].line, "nothing may jump to the entry block");
            if (succ)
                sp_add_edge(op->value->block, succ);
        }
    }
    for (uint32_t i = 0; i < body->ops.count && !reader->failed; i++)
        link_operands(body, &body->ops.at[i]);
    if (reader->failed)
        return;
    if (!body->names_memory)
        sp_thread_memory(body->func);
    sp_error error;
    if (!sp_validate(body->func, &error))
        sp_reject(reader, error.line, "%s", error.cause);
}

void sp_read_func(sp_reader *reader) {
    sp_token name = sp_expect(reader, '@', "a name, such as @f");
    if (sp_module_func(reader->module, sp_keep(reader, name)))
        sp_reject(reader, name.line, "function @%.*s is defined twice", SP_QUOTE(name));
    sp_func *func = sp_module_add_func(reader->module, sp_keep(reader, name), &sp_void_type);
    sp_position stated = func->position = (sp_position){reader->file, name.line};
    sp_body body = {.reader = reader, .func = func};
    read_signature(&body, &stated);
    read_blocks(&body);
    if (!reader->failed)
        link_body(&body);
    func->position = stated;
    for (uint32_t i = 0; i < func->params.count; i++)
        func->params.at[i]->position = stated;
    for (uint32_t i = 0; i < body.ops.count; i++)
        body.ops.at[i].value->position = body.ops.at[i].position;
    sp_arena_free(&body.scratch);
}
