// Operands: constants at the edges, parameters, which are added as they are needed, and a little
// arithmetic. What is loaded goes into the result, so that a wrong load shows.
#include "fuzz/generate/builder.h"

static sp_u128 repeated(uint32_t byte) {
    return ~(sp_u128)0 / 0xFF * byte;
}

sp_u128 sp_gen_edge_bits(sp_choices *choices, uint32_t width) {
    switch (sp_choose(choices, 10)) {
    case 0:
    case 1:
        return 0;
    case 2:
        return ~(sp_u128)0;
    case 3:
        return repeated(sp_choose(choices, 256));
    case 4:
    case 5:
        return 1 + sp_choose(choices, 127);
    case 6: {
        uint32_t top = sp_smaller(width, SP_WORD_BITS) - 1;
        sp_u128 power = (sp_u128)1 << (top - sp_choose(choices, sp_smaller(top, 8) + 1));
        return power - sp_choose(choices, 2);
    }
    default: {
        uint64_t word = sp_choose_word(choices);
        return (sp_u128)~word << 64 | word;
    }
    }
}

sp_value *sp_gen_number(sp_gen *g, const sp_type *type, sp_u128 bits) {
    return sp_emit_const(g->place, type, bits);
}

static sp_value *build(sp_gen *g, const sp_type *type,
                       sp_value *(*member)(sp_gen *, const sp_type *)) {
    sp_value **members = SP_NEW_ARRAY(&g->scratch, sp_value *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = member(g, sp_type_member(type, i).type);
    return sp_emit(g->place, SP_OP_BUILD, type, type->count, members);
}

sp_value *sp_gen_constant(sp_gen *g, const sp_type *type) {
    if (type->kind == SP_TYPE_INT || type->kind == SP_TYPE_FLOAT)
        return sp_gen_number(g, type, sp_gen_edge_bits(g->choices, type->bits));
    if (type->kind == SP_TYPE_PTR || sp_gen_chance(g, 30))
        return sp_emit(g->place, SP_OP_CONST, type, 0, NULL);
    return build(g, type, sp_gen_constant);
}

// Searches from a random place. With `exact` false, any integer will do.
static sp_value *find(sp_gen *g, sp_value *const *values, uint32_t count, const sp_type *type,
                      bool exact) {
    uint32_t first = sp_gen_below(g, count);
    for (uint32_t i = 0; i < count; i++) {
        sp_value *value = values[(first + i) % count];
        if (exact ? sp_type_equal(value->type, type) : value->type->kind == SP_TYPE_INT)
            return value;
    }
    return NULL;
}

sp_value *sp_gen_resize(sp_gen *g, sp_value *integer, const sp_type *type) {
    if (integer->type->bits == type->bits)
        return integer;
    sp_op op = SP_OP_TRUNC;
    if (integer->type->bits < type->bits)
        op = sp_gen_chance(g, 25) ? SP_OP_SEXT : SP_OP_ZEXT;
    return SP_EMIT(g->place, op, type, integer);
}

sp_value *sp_gen_input(sp_gen *g, const sp_type *type) {
    static const sp_attrs noundef = {.flags = SP_ATTR_NOUNDEF};
    sp_func *func = g->func;
    bool may_add = !g->fixed_frame && func->params.count < SP_MOST_PARAMS;
    sp_value *param = find(g, func->params.at, func->params.count, type, true);
    if (may_add && (!param || sp_gen_chance(g, 25)))
        return sp_add_param(func, NULL, type, SP_MAY(g, ATTRIBUTES, 40) ? &noundef : NULL);
    if (!param && type->kind == SP_TYPE_INT) {
        param = find(g, func->params.at, func->params.count, type, false);
        if (param)
            return sp_gen_resize(g, param, type);
    }
    return param ? param : sp_gen_constant(g, type);
}

static sp_value *pointer_value(sp_gen *g) {
    sp_span span = sp_gen_span(g, 1, SP_TO_READ);
    if ((span.region->traits & SP_REGION_NO_CAPTURE) || sp_gen_chance(g, 20))
        return sp_gen_constant(g, g->pointer);
    return sp_gen_address(g, span);
}

static sp_value *undefined_value(sp_gen *g, const sp_type *type) {
    sp_op op = sp_gen_chance(g, 50) || g->no_poison_constants ? SP_OP_UNDEF : SP_OP_POISON;
    sp_value *value = sp_emit(g->place, op, type, 0, NULL);
    return sp_gen_chance(g, 15) ? SP_EMIT(g->place, SP_OP_FREEZE, type, value) : value;
}

sp_value *sp_gen_value(sp_gen *g, const sp_type *type) {
    if (SP_MAY(g, POISON, 10))
        return undefined_value(g, type);
    if (type->kind == SP_TYPE_PTR && !type->space)
        return pointer_value(g);
    uint32_t way = sp_gen_below(g, 100);
    if (way < 45 || sp_type_has_pointer(type))
        return sp_gen_constant(g, type);
    if (way < 70) {
        bool is_int = type->kind == SP_TYPE_INT;
        sp_value *known = find(g, g->values.at, g->values.count, type, !is_int);
        if (known)
            return is_int ? sp_gen_resize(g, known, type) : known;
    }
    if (way >= 94 && type->kind == SP_TYPE_INT)
        return sp_gen_arithmetic(g, type);
    if (way >= 85 && !sp_type_is_scalar(type))
        return build(g, type, sp_gen_value);
    return sp_gen_input(g, type);
}

sp_value *sp_gen_with_number(sp_gen *g, sp_op op, sp_value *left, sp_u128 right) {
    sp_value *number = sp_gen_number(g, left->type, right);
    return SP_EMIT(g->place, op, left->type, left, number);
}

sp_value *sp_gen_arithmetic(sp_gen *g, const sp_type *type) {
    sp_value *left = sp_gen_input(g, type), *result;
    if (sp_gen_chance(g, 25)) {
        sp_op op = SP_PICK(g, SP_OP_SHL, SP_OP_LSHR, SP_OP_ASHR);
        result = sp_gen_with_number(g, op, left, sp_gen_below(g, type->bits));
    } else {
        sp_op op = SP_PICK(g, SP_OP_ADD, SP_OP_SUB, SP_OP_AND, SP_OP_OR, SP_OP_XOR, SP_OP_UMIN);
        sp_value *right = sp_gen_chance(g, 50) ? sp_gen_input(g, type) : sp_gen_constant(g, type);
        result = SP_EMIT(g->place, op, type, left, right);
    }
    if (SP_MAY(g, POISON, 50))
        result->flags = sp_ops[result->op].flags & sp_gen_below(g, 2 * SP_DISJOINT) &
                        (sp_gen_since(g, 18) ? ~0U : ~(uint32_t)SP_DISJOINT);
    SP_PUSH(&g->scratch, g->values, result);
    return result;
}

sp_value *sp_gen_combine(sp_gen *g, sp_value *left, sp_value *right) {
    sp_op op = SP_PICK(g, SP_OP_ADD, SP_OP_ADD, SP_OP_ADD, SP_OP_XOR, SP_OP_SUB, SP_OP_MUL,
                       SP_OP_OR, SP_OP_SMAX);
    sp_value *result = SP_EMIT(g->place, op, left->type, left, right);
    if (SP_MAY(g, POISON, 40))
        result->flags = sp_ops[op].flags & SP_PICK(g, SP_NSW, SP_NUW);
    return result;
}

sp_value *sp_gen_compare(sp_gen *g, sp_predicate predicate, sp_value *left, sp_value *right) {
    sp_value *test = SP_EMIT(g->place, SP_OP_CMP, sp_gen_int(g, 1), left, right);
    test->aux = predicate;
    return test;
}

sp_value *sp_gen_condition(sp_gen *g) {
    if (sp_gen_chance(g, 55))
        return sp_gen_input(g, sp_gen_int(g, 1));
    sp_value *left = find(g, g->values.at, g->values.count, NULL, false);
    if (!left || sp_gen_chance(g, 40))
        left = sp_gen_input(g, sp_gen_int(g, SP_PICK(g, 8, 32)));
    sp_value *right = sp_gen_number(g, left->type, sp_gen_below(g, 4));
    return sp_gen_compare(g, SP_PICK(g, SP_EQ, SP_NE, SP_ULE, SP_UGT, SP_SLT, SP_SGT), left, right);
}

sp_value *sp_gen_bounded(sp_gen *g, uint32_t most) {
    uint32_t way = sp_gen_below(g, 5);
    if (way == 4) {
        sp_value *condition = sp_gen_condition(g);
        sp_value *less = sp_gen_number(g, g->offset, sp_gen_below(g, most));
        sp_value *all = sp_gen_number(g, g->offset, most);
        return SP_EMIT(g->place, SP_OP_SELECT, g->offset, condition, less, all);
    }
    sp_value *input = sp_gen_input(g, g->offset);
    return sp_gen_with_number(g, way == 3 ? SP_OP_UMIN : SP_OP_AND, input, most);
}

void sp_gen_observe(sp_gen *g, sp_value *value, bool clean) {
    const sp_type *type = value->type;
    if (clean && !sp_type_has_pointer(type))
        SP_PUSH(&g->scratch, g->values, value);
    if (clean && g->digest && type->kind == SP_TYPE_INT && type->bits <= g->digest->type->bits) {
        sp_value *wide = sp_gen_resize(g, value, g->digest->type);
        bool first = g->digest->op == SP_OP_CONST;
        g->digest = first ? wide : SP_EMIT(g->place, SP_OP_XOR, wide->type, g->digest, wide);
    } else if (type->size && type->size <= SP_MAX_SPAN) {
        sp_span focus = g->focus;
        sp_gen_store(g, sp_gen_span_apart(g, focus, (uint32_t)type->size, SP_TO_WRITE), value);
        g->focus = focus;
    }
}
