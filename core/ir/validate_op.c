// The half of the validity check that looks at one op alone. Most of it reads ops.def.
#include "core/ir/validate.h"

#include "core/ir/intrinsics.h"
#include "core/ir/spaces.h"

char sp_operand_letter(sp_op op, uint32_t operand) {
    const char *letters = sp_ops[op].operands;
    for (; *letters && *letters != '?'; letters++, operand--)
        if (!operand || letters[1] == '*')
            return *letters;
    return 0;
}

uint32_t sp_succ_count(sp_op op, uint32_t arg_count) {
    if (op == SP_OP_BRANCH || op == SP_OP_CAUGHT)
        return 2;
    return op == SP_OP_SWITCH ? arg_count : op == SP_OP_JUMP;
}

static uint32_t fewest_operands(sp_op op) {
    uint32_t count = 0;
    for (const char *letter = sp_ops[op].operands; *letter; letter++)
        count = *letter == '?' || *letter == '*' ? count - 1 : count + 1;
    return count;
}

static bool is_data(const sp_type *type) {
    return type->kind != SP_TYPE_VOID && type->kind != SP_TYPE_MEMORY;
}

static const sp_type *lane_of(const sp_type *type) {
    return type->kind == SP_TYPE_VECTOR ? type->element : type;
}

static uint32_t vector_length(const sp_type *type) {
    return type->kind == SP_TYPE_VECTOR ? type->count : 0;
}

static bool is_int(const sp_type *type, uint32_t bits) {
    return type->kind == SP_TYPE_INT && type->bits == bits;
}

static bool is_mask_for(const sp_value *value, const sp_type *type) {
    const sp_type *data = value->op == SP_OP_MASKED_STORE ? value->args[1]->type : value->type;
    return is_int(lane_of(type), 1) &&
           (!vector_length(type) || vector_length(type) == vector_length(data));
}

static const char *operand_fault(const sp_value *value, char letter, const sp_type *type) {
    bool lanewise = sp_has_trait(value, SP_LANEWISE);
    if (lanewise && vector_length(type) != vector_length(value->type))
        return "an operand and the result differ in their number of lanes";
    const sp_type *lane = lanewise ? lane_of(type) : type;
    const sp_type *pointer = sp_ops[value->op].result == 'P' ? value->type : value->args[0]->type;
    switch (letter) {
    case 'r':
        if (value->type->kind == SP_TYPE_MEMORY)
            return NULL; // sp_validate follows the states
        return sp_type_equal(type, value->type) ? NULL : "an operand's type is not the result's";
    case 's':
        return sp_type_equal(type, value->args[0]->type) ? NULL : "its operands differ in type";
    case 'p':
        return lane->kind == SP_TYPE_PTR ? NULL : "an operand must be a pointer";
    case 'i':
        return lane->kind == SP_TYPE_INT ? NULL : "an operand must be an integer";
    case 'c':
        return is_int(type, 1) ? NULL : "the condition must be an i1";
    case 'b':
        return is_int(type, 8) ? NULL : "the byte must be an i8";
    case 'o':
        return is_int(lane, lane_of(pointer)->bits)
                   ? NULL
                   : "an offset or a length must be an integer as wide as the pointer";
    case 'm':
        return is_mask_for(value, type) ? NULL : "the mask must be an i1, or one for each lane";
    default:
        return is_data(type) ? NULL : "an operand has no value";
    }
}

static const char *result_fault(const sp_value *value) {
    const sp_type *type = value->type;
    const sp_type *lane = sp_has_trait(value, SP_LANEWISE) ? lane_of(type) : type;
    switch (sp_ops[value->op].result) {
    case '-':
        return type->kind == SP_TYPE_VOID ? NULL : "it cannot have a result";
    case 'I':
        return lane->kind == SP_TYPE_INT ? NULL : "its result must be an integer";
    case 'P':
        return lane->kind == SP_TYPE_PTR ? NULL : "its result must be a pointer";
    case 'C':
        return is_int(lane, 1) ? NULL : "its result must be an i1";
    default:
        if (type->kind == SP_TYPE_MEMORY && (value->op == SP_OP_PHI || value->op == SP_OP_COPY))
            return NULL;
        if (type->kind == SP_TYPE_VOID && (value->op == SP_OP_CALL || value->op == SP_OP_LANDING))
            return NULL;
        return is_data(type) ? NULL : "it needs a result";
    }
}

static const char *unless(bool holds, const char *fault) {
    return holds ? NULL : fault;
}

static bool is_member(const sp_type *whole, uint64_t index, const sp_type *type) {
    return index < whole->count && sp_type_equal(sp_type_member(whole, (uint32_t)index).type, type);
}

static bool builds_its_type(const sp_value *value) {
    for (uint32_t i = 0; i < value->arg_count; i++)
        if (!is_member(value->type, i, value->args[i]->type))
            return false;
    return !sp_type_is_scalar(value->type) && value->arg_count == value->type->count;
}

static bool is_plain_bits(const sp_type *type) {
    return lane_of(type)->kind == SP_TYPE_INT || lane_of(type)->kind == SP_TYPE_FLOAT;
}

static bool words_fit(const sp_value *constant) {
    uint32_t bits = constant->type->bits;
    return !constant->words || (sp_type_is_scalar(constant->type) &&
                                !(bits % 64 && constant->words[bits / 64] >> bits % 64));
}

static bool has_distinct_cases(const sp_value *value) {
    sp_arena scratch = {0};
    sp_map seen = {0};
    bool distinct = true;
    for (uint32_t i = 1; distinct && i < value->arg_count; i++) {
        const sp_value *label = value->args[i];
        distinct = label->op == SP_OP_CONST;
        size_t count = distinct && label->words ? (label->type->bits + 63) / 64 : 0;
        while (count && !label->words[count - 1])
            count--;
        const void *key = count ? (const void *)label->words : "";
        void **slot = sp_map_slot(&scratch, &seen, key, count * sizeof(uint64_t));
        distinct = distinct && !*slot;
        *slot = &seen;
    }
    sp_arena_free(&scratch);
    return distinct;
}

static bool is_exchange_result(const sp_type *type, const sp_type *found) {
    return type->kind == SP_TYPE_STRUCT && type->count == 2 && is_member(type, 0, found) &&
           is_int(type->fields[1].type, 1);
}

static bool is_view(const sp_type *pointer) {
    return !pointer->space || sp_is_collected_space(pointer->space);
}

static const char *intrinsic_fault(const sp_value *value) {
    const sp_type *type = sp_accessed_type(value);
    if (type->kind == SP_TYPE_FLOAT || !sp_fits_intrinsic(type))
        return "it needs an integer or a pointer of 8, 16, 32 or 64 bits";
    if (value->align)
        return "it is aligned to its size, and states no alignment";
    return unless(value->ordering || (value->flags & SP_VOLATILE),
                  "it needs an ordering, or must be volatile");
}

// For ops that have an operand, and more rules than their row of ops.def can state.
static const char *special_fault(const sp_value *value) {
    const sp_type *to = value->type, *from = value->args[0]->type;
    switch (value->op) {
    case SP_OP_ZEXT:
    case SP_OP_SEXT:
        return unless(to->bits > from->bits, "its result must be wider than its operand");
    case SP_OP_TRUNC:
        return unless(to->bits < from->bits, "its result must be narrower than its operand");
    case SP_OP_PTRTOINT:
        return unless(to->bits == from->bits, "its result must be as wide as the pointer");
    case SP_OP_BITCAST:
        return unless(is_plain_bits(to) && is_plain_bits(from) && to->bits == from->bits,
                      "it needs scalars or vectors of one width, without pointers");
    case SP_OP_BSWAP:
        return unless(lane_of(to)->bits % 16 == 0, "it needs an even number of bytes");
    case SP_OP_CMP:
        return unless(value->aux <= SP_SGE && (lane_of(from)->kind == SP_TYPE_INT ||
                                               lane_of(from)->kind == SP_TYPE_PTR),
                      "it needs a predicate, and integers or pointers");
    case SP_OP_OVERFLOWS:
        return unless(value->aux <= SP_SMUL, "its operation is not known");
    case SP_OP_EXTRACT:
        return unless(is_member(from, value->aux, to), "no member has this index and type");
    case SP_OP_INSERT:
        return unless(is_member(to, value->aux, value->args[1]->type),
                      "no member has this index and type");
    case SP_OP_SPACECAST:
        return unless(to->bits == from->bits && is_view(to) && is_view(from),
                      "it needs pointers of one width, in address space 0 or 10 to 13");
    case SP_OP_BOUNDSCHECK:
        return unless(value->arg_count < 3 || is_int(lane_of(value->args[2]->type), 1),
                      "the mask must be an i1, or a vector of them");
    case SP_OP_ATOMIC_CAS:
    case SP_OP_CMPXCHG:
        if (!is_exchange_result(to, value->args[1]->type))
            return "its result must be a struct of the value found and an i1";
        return unless(value->aux <= SP_SEQ_CST &&
                          sp_type_equal(value->args[1]->type, value->args[2]->type),
                      "it needs an ordering for failure, and two values of one type");
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
    case SP_OP_VARDEF:
        return unless(value->args[0]->op == SP_OP_LOCAL, "its operand must be a local");
    case SP_OP_SWITCH:
        return unless(has_distinct_cases(value), "its cases must be distinct constants");
    default:
        return NULL;
    }
}

static bool effects_fit(const sp_effects *effects, uint32_t arg_count) {
    return effects->size_arg < arg_count && effects->count_arg < arg_count &&
           effects->align_arg < arg_count && effects->freed_arg < arg_count;
}

static const char *payload_fault(const sp_value *value) {
    const sp_func *func = value->block->func;
    switch (value->op) {
    case SP_OP_PARAM:
        return "it cannot be in a block";
    case SP_OP_CONST:
        return unless(words_fit(value), "its bits do not fit its type");
    case SP_OP_POISON:
        return unless(sp_properties_of(func->module)->has_poison, "the go dialect has none");
    case SP_OP_GLOBAL:
        return unless(value->global != NULL, "it names no global");
    case SP_OP_LOCAL:
        return unless(value->aux <= sp_low_bits(value->type->bits - 1),
                      "it must fit in half of the address space");
    case SP_OP_BUILD:
        return unless(builds_its_type(value), "its operands must be the members of its result");
    case SP_OP_YIELD_DUE:
        return unless(is_int(value->type, 1), "its result must be an i1");
    case SP_OP_OPAQUE:
    case SP_OP_ATOMIC_RMW:
    case SP_OP_RMW:
        return unless(value->text != NULL, "it needs a name");
    case SP_OP_CALL:
        return unless(effects_fit(sp_call_effects(value), value->arg_count),
                      "its effects name an operand that it does not have");
    case SP_OP_RETURN:
        return unless(
            sp_type_equal(value->arg_count ? value->args[0]->type : &sp_void_type, func->result),
            "its type is not that of the function's result");
    default:
        return value->arg_count ? special_fault(value) : NULL;
    }
}

static bool is_alignment(uint64_t align) {
    return !(align & (align - 1));
}

const char *sp_attrs_fault(const sp_attrs *attrs, const sp_type *type) {
    if (!is_alignment(attrs->align))
        return "an alignment must be a power of two";
    if (attrs->range_count && lane_of(type)->kind != SP_TYPE_INT)
        return "only an integer can have a range";
    bool has_pointee = (attrs->flags & (SP_ATTR_BYVAL | SP_ATTR_SRET)) || attrs->initializes_count;
    if (attrs->dead_bytes && type->kind != SP_TYPE_PTR)
        return "only a pointer can have dead bytes";
    return unless(!has_pointee || type->kind == SP_TYPE_PTR,
                  "only a pointer can be byval or sret, or initialize bytes");
}

static const char *property_fault(const sp_value *value) {
    if (value->flags & ~sp_ops[value->op].flags)
        return "it has a flag that this op cannot have";
    if (!is_alignment(value->align) || !is_alignment(value->source_align))
        return "an alignment must be a power of two";
    sp_op plain = sp_plain_op(value->op);
    if (value->ordering && (plain < SP_OP_LOAD || plain > SP_OP_FENCE))
        return "only an access or a fence can be atomic";
    if (value->tags && !value->tags->base != !value->tags->access)
        return "its type tag needs both a base and an access";
    if (value->tags && value->tags->source &&
        ((plain != SP_OP_MEMCPY && plain != SP_OP_MEMMOVE) || sp_is_ordered(value) ||
         value->unmodelled || value->tags->field_count || value->tags->source->field_count ||
         !sp_properties_of(value->block->func->module)->stores_set_types))
        return "only a plain copy in the gcc dialect can have a type and scopes for its source";
    const char *fault = value->attrs ? sp_attrs_fault(value->attrs, value->type) : NULL;
    for (uint32_t i = 0; !fault && value->arg_attrs && i < value->arg_count; i++)
        fault = value->arg_attrs[i].extent_arg < value->arg_count
                    ? sp_attrs_fault(&value->arg_attrs[i], value->args[i]->type)
                    : "an extent names an operand that it does not have";
    return fault;
}

const char *sp_op_fault(const sp_value *value) {
    if (value->arg_count < fewest_operands(value->op))
        return "it has too few operands";
    const char *fault = result_fault(value);
    for (uint32_t i = 0; !fault && i < value->arg_count; i++) {
        char letter = sp_operand_letter(value->op, i);
        fault = letter ? operand_fault(value, letter, value->args[i]->type)
                       : "it has too many operands";
    }
    if (!fault)
        fault = property_fault(value);
    if (!fault && sp_is_intrinsic(value))
        fault = intrinsic_fault(value);
    return fault ? fault : payload_fault(value);
}
