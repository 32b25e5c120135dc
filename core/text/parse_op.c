// Reads one op: `[%name[: type] [attrs]] [, $state] = op operands properties`.
#include <string.h>

#include "core/ir/edit.h"
#include "core/ir/intrinsics.h"
#include "core/ir/validate.h"
#include "core/text/body.h"

void sp_define(sp_body *body, sp_token name, sp_value *value) {
    sp_map *names = name.kind == '$' ? &body->states : &body->values;
    void **slot = sp_map_slot(&body->scratch, names, name.text, name.size);
    if (*slot)
        sp_reject(body->reader, name.line, "%c%.*s is defined twice, first on line %u", name.kind,
                  SP_QUOTE(name), ((sp_value *)*slot)->position.line);
    *slot = value;
    body->names_memory |= name.kind == '$';
    if (!value->name)
        value->name = sp_keep(body->reader, name);
}

sp_value *sp_defined(const sp_body *body, sp_token name) {
    return sp_map_get(name.kind == '$' ? &body->states : &body->values, name.text, name.size);
}

static void read_global_name(sp_reader *reader, sp_value *value) {
    sp_token name = sp_expect(reader, '@', "a global");
    value->op = SP_OP_GLOBAL;
    value->global = sp_module_global(reader->module, sp_keep(reader, name));
    if (!value->global)
        sp_reject(reader, name.line, "@%.*s is not declared above", SP_QUOTE(name));
}

static void read_constant(sp_reader *reader, sp_value *value) {
    if (sp_accept_word(reader, "zero") ||
        (value->type->kind == SP_TYPE_PTR && sp_accept_word(reader, "null")))
        return;
    if (sp_type_is_scalar(value->type))
        value->words = sp_read_bits(reader, value->type->bits);
    else
        sp_expected(reader, "`zero`, `undef` or `poison` for a type that is not a scalar");
}

static bool at_literal(const sp_reader *reader) {
    const sp_token *token = &reader->token;
    return token->kind == '@' || sp_at_type(reader) ||
           (token->kind == SP_TOKEN_WORD && strchr("-0123456789", token->text[0])) ||
           sp_is_word(token, "null") || sp_is_word(token, "zero") || sp_is_word(token, "undef") ||
           sp_is_word(token, "poison");
}

// A literal goes just ahead of its user, but a phi's goes into the entry block.
static sp_place place_for_literal(sp_value *user) {
    if (user->op != SP_OP_PHI)
        return sp_ahead_of(user);
    sp_value *first = user->block->func->blocks.at[0]->first;
    sp_block *entry = user->block->func->blocks.at[0];
    return (sp_place){entry, first && first->op == SP_OP_START ? first->next : first};
}

static sp_value *read_literal(sp_reader *reader, sp_value *user, const sp_type *type) {
    if (sp_at_type(reader))
        type = sp_read_type(reader);
    else if (reader->token.kind == '@' || sp_is_word(&reader->token, "null"))
        type = type && type->kind == SP_TYPE_PTR ? type : sp_ptr_type(reader->module);
    if (!type || !(type->lane_count || type->kind >= SP_TYPE_ARRAY)) {
        sp_expected(reader, "a type ahead of this literal, as in `i32 0`");
        return NULL;
    }
    sp_value *literal = sp_emit(place_for_literal(user), SP_OP_CONST, type, 0, NULL);
    literal->position = user->position;
    if (reader->token.kind == '@')
        read_global_name(reader, literal);
    else if (sp_accept_word(reader, "undef"))
        literal->op = SP_OP_UNDEF;
    else if (sp_accept_word(reader, "poison"))
        literal->op = SP_OP_POISON;
    else
        read_constant(reader, literal);
    return literal;
}

static const sp_type *known_type(const sp_body *body, const sp_op_text *op, uint32_t index) {
    if (index >= op->operands.count)
        return NULL;
    const sp_operand_text *operand = &op->operands.at[index];
    const sp_value *value = operand->literal ? operand->literal : sp_defined(body, operand->name);
    return value ? value->type : NULL;
}

// For an op that states no type. Gives void where the operands read so far do not tell.
static const sp_type *inferred_type(const sp_body *body, const sp_op_text *op) {
    sp_op code = op->value->op;
    for (uint32_t i = 0; i < op->operands.count && i < 3; i++)
        if (sp_operand_letter(code, i) == 'r' && known_type(body, op, i))
            return known_type(body, op, i);
    if (sp_ops[code].result == 'P')
        return sp_ptr_type(body->reader->module);
    return sp_ops[code].result == 'C' ? sp_int_type(body->reader->module, 1) : &sp_void_type;
}

static sp_token read_label(sp_reader *reader) {
    return reader->token.kind == SP_TOKEN_STRING ? sp_take(reader)
                                                 : sp_expect(reader, SP_TOKEN_WORD, "a label");
}

static void read_operand(sp_body *body, sp_op_text *op) {
    sp_reader *reader = body->reader;
    sp_operand_text operand = {.name.text = ""};
    if (op->value->op == SP_OP_PHI) {
        operand.label = read_label(reader);
        sp_expect_mark(reader, ':');
    }
    if (reader->token.kind == '%' || reader->token.kind == '$') {
        operand.name = sp_take(reader);
    } else if (at_literal(reader)) {
        const sp_type *implied =
            sp_implied_type(reader->module, op->value, op->operands.count, known_type(body, op, 0));
        if (implied == &sp_void_type)
            implied = inferred_type(body, op);
        operand.literal = read_literal(reader, op->value, implied);
    } else {
        sp_expected(reader, "an operand");
    }
    if (reader->token.kind == '[') {
        operand.attrs = SP_NEW(&body->scratch, sp_attrs);
        sp_read_attrs(reader, operand.attrs);
    }
    SP_PUSH(&body->scratch, op->operands, operand);
}

static void read_succ(sp_body *body, sp_op_text *op) {
    if (op->succs.count || op->operands.count)
        sp_expect_mark(body->reader, ',');
    if (op->value->op == SP_OP_SWITCH && op->succs.count) {
        read_operand(body, op);
        sp_expect_mark(body->reader, ':');
    }
    SP_PUSH(&body->scratch, op->succs, read_label(body->reader));
}

static void read_operands(sp_body *body, sp_op_text *op) {
    sp_reader *reader = body->reader;
    sp_op code = op->value->op;
    if (code == SP_OP_CONST) {
        read_constant(reader, op->value);
    } else if (code == SP_OP_GLOBAL) {
        read_global_name(reader, op->value);
    } else if (sp_succ_count(code, 1)) {
        if (sp_ops[code].operands[0])
            read_operand(body, op);
        while (op->succs.count < sp_succ_count(code, 1) || reader->token.kind == ',')
            read_succ(body, op);
    } else if (reader->token.kind == '%' || reader->token.kind == '$' || at_literal(reader) ||
               (code == SP_OP_PHI && reader->next.kind == ':')) {
        do
            read_operand(body, op);
        while (sp_accept(reader, ','));
    }
}

static uint64_t read_choice(sp_reader *reader, const char *const *names, const char *what) {
    for (uint64_t i = 0; names[i]; i++)
        if (sp_accept_word(reader, names[i]))
            return i;
    sp_expected(reader, what);
    return 0;
}

// What stands between the op's name and its operands.
static void read_variant(sp_reader *reader, sp_value *value) {
    if (value->op == SP_OP_CMP)
        value->aux = read_choice(reader, sp_predicate_names, "a predicate, such as `eq` or `ult`");
    else if (value->op == SP_OP_OVERFLOWS)
        value->aux = read_choice(reader, sp_overflow_names, "an operation, such as `uadd`");
    else if (value->op == SP_OP_OPAQUE || sp_plain_op(value->op) == SP_OP_RMW)
        value->text = sp_keep(reader, sp_expect(reader, SP_TOKEN_STRING, "a name in quotes"));
}

static void read_properties(sp_body *body, sp_op_text *op) {
    sp_reader *reader = body->reader;
    sp_value *value = op->value;
    const char *aux_key = sp_aux_key(value->op);
    sp_effects effects = {0};
    sp_tags tags = {0};
    bool has_effects = false, has_tags = false;
    while (!sp_at_line_end(reader)) {
        if (aux_key && sp_accept_key(reader, aux_key))
            value->aux = sp_read_number(reader, UINT64_MAX);
        else if (sp_plain_op(value->op) == SP_OP_CMPXCHG && sp_accept_key(reader, "failure"))
            value->aux = read_choice(reader, sp_ordering_names, "an ordering");
        else if (sp_accept_key(reader, "mem"))
            op->mem = sp_expect(reader, '$', "a memory state, such as $0");
        else if (value->op == SP_OP_CALL &&
                 sp_read_property(reader, sp_effects_properties, &effects))
            has_effects = true;
        else if (sp_read_tag(reader, &tags))
            has_tags = true;
        else if (!sp_read_property(reader, sp_value_properties, value) &&
                 !sp_read_position(reader, &op->position))
            sp_expected(reader, "a property of this op, or the end of the line");
    }
    if (has_effects)
        value->effects = sp_memdup(&reader->module->arena, &effects, sizeof effects);
    if (has_tags)
        value->tags = sp_memdup(&reader->module->arena, &tags, sizeof tags);
    body->names_memory |= op->mem.kind || value->op == SP_OP_START;
}

static sp_op read_op_name(sp_reader *reader) {
    for (sp_op op = SP_OP_PARAM + 1; op < SP_OP_COUNT; op++)
        if (sp_accept_word(reader, sp_ops[op].name))
            return op;
    sp_expected(reader, "an op");
    return SP_OP_UNREACHABLE;
}

static void read_results(sp_reader *reader, sp_value *value, sp_token *name, sp_token *state) {
    if (reader->token.kind == '%') {
        *name = sp_take(reader);
        if (sp_accept(reader, ':'))
            value->type = sp_read_type(reader);
        sp_attrs attrs = {0};
        if (sp_read_attrs(reader, &attrs))
            value->attrs = sp_memdup(&reader->module->arena, &attrs, sizeof attrs);
    }
    if (name->kind ? sp_accept(reader, ',') : reader->token.kind == '$')
        *state = sp_expect(reader, '$', "a memory state, such as $0");
    if (name->kind || state->kind)
        sp_expect_mark(reader, '=');
}

void sp_read_op(sp_body *body, sp_block *block) {
    sp_reader *reader = body->reader;
    sp_value *value = sp_emit((sp_place){block, NULL}, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    value->position = (sp_position){reader->file, reader->token.line};
    sp_op_text op = {.value = value, .position = value->position};
    sp_token name = {0}, state = {0};
    read_results(reader, value, &name, &state);
    value->op = read_op_name(reader);
    if (state.kind && !name.kind && (value->op == SP_OP_PHI || value->op == SP_OP_COPY))
        value->type = &sp_memory_type;
    read_variant(reader, value);
    if (value->op == SP_OP_CONST && value->type == &sp_void_type)
        sp_expected(reader, "a type for the constant, as in `%c: i32 = const 0`");
    read_operands(body, &op);
    read_properties(body, &op);
    if (name.kind && value->type == &sp_void_type)
        value->type = inferred_type(body, &op);
    if (name.kind && value->type == &sp_void_type)
        sp_reject(reader, name.line,
                  sp_ops[value->op].result == '-' ? "%%%.*s names an op that has no result"
                                                  : "%%%.*s needs a type, as in `%%x: i32 =`",
                  SP_QUOTE(name));
    if (name.kind)
        sp_define(body, name, value);
    if (state.kind)
        sp_define(body, state, value);
    SP_PUSH(&body->scratch, body->ops, op);
}
