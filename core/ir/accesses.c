// What each kind of access touches, read off its operands.
#include "core/ir/accesses.h"

static sp_extent masked(const sp_value *op, bool writes) {
    return (sp_extent){.reads = !writes,
                       .writes = writes,
                       .size = sp_accessed_type(op)->size / sp_accessed_type(op)->lane_count,
                       .mask = op->args[writes ? 2 : 1]};
}

uint32_t sp_extents_of(const sp_value *op, sp_extent extents[SP_MOST_EXTENTS]) {
    sp_op plain = sp_plain_op(op->op);
    switch (plain) {
    case SP_OP_LOAD:
    case SP_OP_STORE:
    case SP_OP_RMW:
    case SP_OP_CMPXCHG:
        extents[0] = (sp_extent){.reads = plain != SP_OP_STORE,
                                 .writes = plain != SP_OP_LOAD,
                                 .size = sp_accessed_type(op)->size};
        return extents[0].size != 0;
    case SP_OP_MASKED_LOAD:
    case SP_OP_MASKED_STORE:
        if (!sp_accessed_type(op)->lane_count)
            return 0;
        extents[0] = masked(op, plain == SP_OP_MASKED_STORE);
        if (extents[0].mask->type->kind != SP_TYPE_VECTOR)
            extents[0].size = sp_accessed_type(op)->size;
        return 1;
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        extents[0] = (sp_extent){.writes = true, .length = op->args[2]};
        extents[1] = (sp_extent){.operand = 1, .reads = true, .length = op->args[2]};
        return plain == SP_OP_FILL ? 1 : 2;
    default:
        return 0;
    }
}

static bool is_number(const sp_value *value) {
    return value->op == SP_OP_CONST && sp_type_is_scalar(value->type) &&
           value->type->bits <= SP_WORD_BITS && !value->unmodelled;
}

// Text gives each use of a literal a value of its own.
static bool is_same(const sp_value *a, const sp_value *b) {
    if (a == b || !a || !b || a->op != b->op || a->unmodelled || b->unmodelled ||
        !sp_type_equal(a->type, b->type))
        return a == b;
    if (a->op == SP_OP_GLOBAL)
        return a->global == b->global;
    return a->op == SP_OP_CONST && a->type->bits <= SP_WORD_BITS &&
           sp_const_bits(a) == sp_const_bits(b);
}

bool sp_checks_extent(const sp_value *check, const sp_value *op, const sp_extent *extent) {
    const sp_value *size = check->args[1];
    return !check->unmodelled && is_same(check->args[0], op->args[extent->operand]) &&
           is_same(check->arg_count > 2 ? check->args[2] : NULL, extent->mask) &&
           (extent->length ? is_same(size, extent->length)
                           : is_number(size) && sp_const_bits(size) == extent->size);
}

bool sp_can_be_checked(const sp_value *op) {
    if (op->unmodelled && !sp_is_only_promise(op->unmodelled))
        return false;
    if (op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE)
        return op->args[0]->type->bits == op->args[1]->type->bits;
    if (op->op != SP_OP_MASKED_LOAD && op->op != SP_OP_MASKED_STORE)
        return true;
    const sp_type *type = sp_accessed_type(op);
    return type->kind == SP_TYPE_VECTOR && type->element->bits % 8 == 0;
}

bool sp_is_checked(const sp_value *op, const sp_extent *extent) {
    for (const sp_value *at = op->prev; at; at = at->prev) {
        if (at->op == SP_OP_BOUNDSCHECK && sp_checks_extent(at, op, extent))
            return true;
        if (at->op != SP_OP_BOUNDSCHECK && sp_has_trait(at, SP_TAKES_MEMORY))
            break;
    }
    return false;
}

const sp_type *sp_type_at(const sp_type *type, uint64_t offset) {
    if (offset >= type->size)
        return NULL;
    if (type->kind == SP_TYPE_VECTOR)
        return type->element->bits % 8 ? type : type->element;
    if (type->kind == SP_TYPE_ARRAY)
        return sp_type_at(type->element, offset % (type->size / type->count));
    for (uint32_t i = type->count; type->kind == SP_TYPE_STRUCT && i--;)
        if (type->fields[i].offset <= offset && type->fields[i].type->size)
            return sp_type_at(type->fields[i].type, offset - type->fields[i].offset);
    return sp_type_is_scalar(type) ? type : NULL;
}
