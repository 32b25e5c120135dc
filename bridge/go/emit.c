// Types and small pieces of IR, emitted at the importer's place.
#include <inttypes.h>

#include "bridge/go/importer.h"

sp_value *sp_go_emit(importer *m, sp_op op, const sp_type *type, uint32_t count,
                     sp_value *const *args) {
    sp_value *value = sp_emit(m->place, op, type, count, args);
    value->position = m->position;
    return value;
}

sp_value *sp_go_constant(importer *m, const sp_type *type, int64_t number) {
    if (type->kind != SP_TYPE_INT)
        return sp_go_emit(m, SP_OP_CONST, type, 0, NULL);
    return sp_emit_const(m->place, type, (sp_u128)number);
}

// Offsets are summed, so that one place has one form on both sides.
sp_value *sp_go_offset(importer *m, sp_value *pointer, int64_t offset) {
    if (offset && pointer->op == SP_OP_PTRADD && pointer->args[1]->op == SP_OP_CONST) {
        offset = (int64_t)((uint64_t)offset + (uint64_t)sp_const_bits(pointer->args[1]));
        pointer = pointer->args[0];
    }
    return offset ? EMIT(m, PTRADD, m->pointer, pointer, sp_go_constant(m, m->word, offset))
                  : pointer;
}

sp_value *sp_go_advance(importer *m, sp_value *base, sp_value *index) {
    if (m->rewrites && index->op == SP_OP_CONST)
        return sp_go_offset(m, base, (int64_t)sp_const_bits(index));
    for (uint32_t i = 0; index->op == SP_OP_ADD && i < 2; i++)
        if (index->args[i]->op == SP_OP_CONST)
            return sp_go_offset(m, EMIT(m, PTRADD, m->pointer, base, index->args[!i]),
                                (int64_t)sp_const_bits(index->args[i]));
    return EMIT(m, PTRADD, m->pointer, base, index);
}

sp_value *sp_go_compare(importer *m, sp_predicate predicate, sp_value *left, sp_value *right) {
    sp_value *truth = EMIT(m, CMP, sp_int_type(m->module, 1), left, right);
    truth->aux = predicate;
    return truth;
}

sp_value *sp_go_give_up(importer *m, const sp_go_value *value, const char *why) {
    if (!m->obstacle)
        m->obstacle = sp_format(m->arena, "%s: %s", sp_go_value_text(m->arena, value), why);
    return sp_go_constant(m, m->word, 0);
}

static sp_value *widen(importer *m, sp_value *value, const sp_type *type) {
    sp_value *above = EMIT(m, OPAQUE, type, value);
    above->text = "the rest of its register";
    above = EMIT(m, SHL, type, above, sp_go_constant(m, type, value->type->bits));
    return EMIT(m, OR, type, above, EMIT(m, ZEXT, type, value));
}

// Go lets a pointer be moved as a `uintptr`, and its rules drop that round trip. So it keeps its
// object on both sides. NULL for a number that is not evidently made so.
static sp_value *as_pointer(importer *m, sp_value *number, int depth) {
    enum { DEEPEST = 6 };
    if (number->op == SP_OP_PTRTOINT)
        return number->args[0];
    bool is_binary = number->op == SP_OP_ADD || number->op == SP_OP_XOR;
    for (uint32_t i = 0; is_binary && depth < DEEPEST && number->type == m->word && i < 2; i++) {
        sp_value *other = number->args[!i];
        bool is_constant = other->op == SP_OP_CONST;
        sp_value *base = number->op == SP_OP_ADD || (is_constant && !sp_const_bits(other))
                             ? as_pointer(m, number->args[i], depth + 1)
                             : NULL;
        if (base)
            return sp_go_advance(m, base, other);
    }
    return NULL;
}

sp_value *sp_go_coerce(importer *m, sp_value *value, const sp_type *type) {
    if (sp_type_equal(value->type, type))
        return value;
    if (value->type->kind == SP_TYPE_STRUCT && type->kind == SP_TYPE_STRUCT &&
        value->type->count == type->count) {
        sp_value **leaves = SP_NEW_ARRAY(m->arena, sp_value *, type->count);
        for (uint32_t i = 0; i < type->count; i++)
            leaves[i] = sp_go_coerce(m, sp_go_leaf(m, value, i), type->fields[i].type);
        return sp_go_emit(m, SP_OP_BUILD, type, type->count, leaves);
    }
    if (!sp_type_is_scalar(value->type) || !sp_type_is_scalar(type)) {
        m->obstacle = m->obstacle ? m->obstacle : "a value is used as one of another shape";
        return sp_go_constant(m, type, 0);
    }
    if (value->op == SP_OP_CONST && !value->words)
        return sp_go_constant(m, type, 0);
    sp_value *derived = m->rewrites && type == m->pointer ? as_pointer(m, value, 0) : NULL;
    if (derived)
        return derived;
    if (m->rewrites && value->op == SP_OP_INTTOPTR && value->args[0]->type == type)
        return value->args[0];
    if (value->type->kind == SP_TYPE_PTR)
        value = EMIT(m, PTRTOINT, m->word, value);
    const sp_type *integer = type->kind == SP_TYPE_PTR ? m->word : type;
    if (value->type->bits < integer->bits)
        value = widen(m, value, integer);
    else if (value->type->bits > integer->bits)
        value = EMIT(m, TRUNC, integer, value);
    return type->kind == SP_TYPE_PTR ? EMIT(m, INTTOPTR, type, value) : value;
}

const sp_type *sp_go_bytes_type(importer *m, int64_t size) {
    if (size > SP_MAX_INT_BITS / 8 && !m->obstacle)
        m->obstacle = sp_format(m->arena, "a value of %" PRId64 " bytes", size);
    return sp_int_type(m->module, size > 0 && size <= SP_MAX_INT_BITS / 8 ? (uint32_t)size * 8 : 8);
}

const sp_type *sp_go_shape_type(importer *m, sp_go_shape shape) {
    if (shape.kind != 'a')
        return shape.kind == 'p' ? m->pointer : sp_go_bytes_type(m, shape.size);
    const sp_type **leaves = SP_NEW_ARRAY(m->arena, const sp_type *, shape.leaves.count);
    for (uint32_t i = 0; i < shape.leaves.count; i++)
        leaves[i] = sp_go_shape_type(m, shape.leaves.at[i]);
    return sp_go_struct_type(m, leaves, shape.leaves.count);
}

const sp_type *sp_go_struct_type(importer *m, const sp_type *const *members, uint32_t count) {
    if (count < 2)
        return count ? members[0] : &sp_void_type;
    sp_field *fields = SP_NEW_ARRAY(&m->module->arena, sp_field, count);
    uint64_t size = 0;
    for (uint32_t i = 0; i < count; size += members[i++]->size)
        fields[i] = (sp_field){members[i], size};
    const sp_type *type = sp_type_struct(&m->module->arena, fields, count, size);
    if (!type)
        m->obstacle = "a tuple is too large";
    return type ? type : &sp_void_type;
}

static bool is_used_as_address(const importer *m, const sp_go_value *value) {
    const sp_go_value *old = sp_go_value_at(&m->pair->sides[SP_GO_BEFORE], value->id);
    return old && m->is_address[value->id] && sp_go_is(old, value->op) && !value->is_tuple &&
           value->shapes.at[0].kind != 'a' &&
           value->shapes.at[0].size == m->pair->head.pointer_size;
}

const sp_type *sp_go_type_of(importer *m, const sp_go_value *value) {
    if (is_used_as_address(m, value))
        return m->pointer;
    uint32_t count = value->shapes.count - sp_go_is_memory(value);
    if (!value->is_tuple)
        return count && value->shapes.at[0].kind != 'v' ? sp_go_shape_type(m, value->shapes.at[0])
                                                        : &sp_void_type;
    const sp_type **members = SP_NEW_ARRAY(m->arena, const sp_type *, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = sp_go_shape_type(m, value->shapes.at[i]);
    return sp_go_struct_type(m, members, count);
}

sp_value *sp_go_global(importer *m, const char *name, int64_t size, uint32_t flags) {
    sp_global *global = sp_module_global(m->module, name);
    if (!global) {
        global = sp_module_add_global(m->module, name, 0, 1);
        global->flags = flags;
    }
    if ((uint64_t)size > global->size && !(global->flags & SP_GLOBAL_FUNCTION))
        global->size = (uint64_t)size;
    sp_value *address = sp_go_emit(m, SP_OP_GLOBAL, m->pointer, 0, NULL);
    address->global = global;
    return address;
}

const char *sp_go_op_name(importer *m, const sp_go_value *value) {
    if (!value->aux_int && !*value->aux)
        return value->op;
    return sp_format(m->arena, "%s[%" PRId64 "]%s", value->op, value->aux_int, value->aux);
}
