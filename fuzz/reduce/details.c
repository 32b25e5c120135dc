// Steps that drop flags, orderings, alignments, tags and attributes. What is left afterwards is
// what the fault needs, which is how findings are told apart.
#include "fuzz/reduce/steps.h"

enum { FLAG_BITS = 18, OPERANDS = 5 };

// Parts of a set of attributes: all at once, each field, and then each flag.
enum { ALL_ATTRS, ALIGN, DEREFERENCEABLE, RANGES, INITIALIZES, DEAD_BYTES, CAPTURES, FIRST_FLAG };
enum { ATTR_PARTS = FIRST_FLAG + FLAG_BITS };

static bool clear_bits(uint32_t *flags, uint32_t bits) {
    bool had = *flags & bits;
    *flags &= ~bits;
    return had;
}

static bool clear_number(uint64_t *number) {
    bool had = *number;
    *number = 0;
    return had;
}

// Variant 0 is all bits at once.
static uint32_t bits_of_variant(uint32_t variant) {
    return variant ? 1U << (variant - 1) : UINT32_MAX;
}

static bool drop_flag(sp_func *func, sp_value *value, uint32_t variant) {
    (void)func;
    return clear_bits(&value->flags, bits_of_variant(variant));
}

static bool weaken_ordering(sp_func *func, sp_value *value, uint32_t ordering) {
    (void)func;
    if (ordering >= value->ordering)
        return false;
    value->ordering = (sp_ordering)ordering;
    return true;
}

static bool drop_alignment(sp_func *func, sp_value *value, uint32_t of_source) {
    (void)func;
    uint64_t *align = of_source ? &value->source_align : &value->align;
    return *align > 1 && value->ordering == SP_NOT_ATOMIC && clear_number(align);
}

static bool drop_tags(sp_func *func, sp_value *value, uint32_t variant) {
    const sp_tags *tags = value->tags;
    if (!tags || (variant && !(tags->base && tags->scope_count + tags->noalias_count)))
        return false;
    sp_tags fewer = *tags;
    if (variant == 1)
        fewer.base = fewer.access = NULL;
    else
        fewer.scope_count = fewer.noalias_count = 0;
    value->tags = variant ? sp_memdup(&func->module->arena, &fewer, sizeof fewer) : NULL;
    return true;
}

static bool drop_attr(sp_attrs *attrs, uint32_t part) {
    sp_attrs old = *attrs;
    if (part == ALL_ATTRS)
        *attrs = sp_no_attrs;
    else if (part == ALIGN)
        attrs->align = 0;
    else if (part == DEREFERENCEABLE)
        attrs->dereferenceable = attrs->dereferenceable_or_null = 0;
    else if (part == RANGES)
        attrs->range_count = 0;
    else if (part == INITIALIZES)
        attrs->initializes_count = 0;
    else if (part == DEAD_BYTES)
        attrs->dead_bytes = 0;
    else if (part == CAPTURES)
        clear_bits(&attrs->flags, SP_ATTR_NOCAPTURE);
    else
        clear_bits(&attrs->flags, 1U << (part - FIRST_FLAG));
    if (!(attrs->flags & (SP_ATTR_BYVAL | SP_ATTR_SRET)))
        attrs->pointee_size = 0;
    return old.flags != attrs->flags || !sp_attrs_imply(attrs, &old);
}

static bool drop_result_attr(sp_func *func, sp_value *value, uint32_t part) {
    if (value->op == SP_OP_START)
        return drop_attr(&func->result_attrs, part);
    sp_attrs fewer = *sp_result_attrs(value);
    if (!drop_attr(&fewer, part))
        return false;
    value->attrs = part == ALL_ATTRS ? NULL : sp_memdup(&func->module->arena, &fewer, sizeof fewer);
    return true;
}

static bool drop_arg_attr(sp_func *func, sp_value *value, uint32_t variant) {
    uint32_t operand = variant / ATTR_PARTS;
    if (!value->arg_attrs || operand >= value->arg_count)
        return false;
    sp_attrs fewer = value->arg_attrs[operand];
    if (!drop_attr(&fewer, variant % ATTR_PARTS))
        return false;
    sp_attrs *all =
        sp_memdup(&func->module->arena, value->arg_attrs, value->arg_count * sizeof *all);
    all[operand] = fewer;
    value->arg_attrs = all;
    return true;
}

static bool drop_effect(sp_func *func, sp_value *value, uint32_t variant) {
    if (value->op == SP_OP_START)
        return clear_bits(&func->effects.flags, bits_of_variant(variant));
    if (value->op != SP_OP_CALL)
        return false;
    sp_effects fewer = *sp_call_effects(value);
    // The compiler knows a library function's effects, whatever its declaration says.
    if (fewer.heap || (fewer.flags & SP_FN_LIBRARY) ||
        !clear_bits(&fewer.flags, bits_of_variant(variant)))
        return false;
    value->effects = sp_memdup(&func->module->arena, &fewer, sizeof fewer);
    return true;
}

// A promise on a loop's back edge, which may outlive the loop.
static bool drop_loop_promise(sp_func *func, sp_value *value, uint32_t variant) {
    (void)func, (void)variant;
    if (!sp_has_trait(value, SP_ENDS_BLOCK) || !value->text)
        return false;
    value->text = NULL;
    return true;
}

const sp_step sp_detail_steps[] = {
    {drop_loop_promise, 1},
    {drop_flag, FLAG_BITS},
    {weaken_ordering, SP_SEQ_CST},
    {drop_tags, 3},
    {drop_result_attr, ATTR_PARTS},
    {drop_arg_attr, OPERANDS * ATTR_PARTS},
    {drop_effect, FLAG_BITS},
    {drop_alignment, 2},
    {0},
};
