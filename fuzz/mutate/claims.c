// Mutations that claim more than before: alignment, flags, attributes, tags. Attributes are shared
// between clones, so each change is made to a copy.
#include "fuzz/mutate/mutator.h"

bool sp_mutate_raise_alignment(sp_mutator *m) {
    enum { MOST = 64 };
    sp_value *access = SP_ALLOWS(m, ALIGNMENT) ? sp_mut_pick(m, sp_mut_is_access) : NULL;
    if (!access)
        return false;
    bool source = sp_mut_is_copy(m, access) && sp_gen_chance(&m->g, 50);
    uint64_t *align = source ? &access->source_align : &access->align;
    if (*align >= MOST)
        return false;
    *align = *align ? 2 * *align : 2;
    return true;
}

static uint32_t flippable(const sp_mutator *m, const sp_value *value) {
    uint32_t flags = SP_ALLOWS(m, VOLATILE) ? SP_VOLATILE : 0;
    if (SP_ALLOWS(m, NONTEMPORAL))
        flags |= SP_NONTEMPORAL;
    if (SP_ALLOWS(m, POISON))
        flags |= SP_INBOUNDS | SP_TAIL | SP_NSW | SP_EXACT |
                 (sp_gen_since(&m->g, 19) || value->op != SP_OP_PTRADD ? SP_NUW : 0);
    return sp_ops[value->op].flags & flags & (sp_mut_is_invoke(value) ? ~(uint32_t)SP_TAIL : ~0U);
}

static bool has_flags(const sp_mutator *m, const sp_value *value) {
    return flippable(m, value) != 0;
}

bool sp_mutate_flip_flag(sp_mutator *m) {
    sp_value *op = sp_mut_pick(m, has_flags);
    if (!op)
        return false;
    uint32_t flags = flippable(m, op);
    for (uint32_t left = sp_gen_below(&m->g, (uint32_t)__builtin_popcount(flags)); left--;)
        flags &= flags - 1;
    op->flags ^= flags & -flags;
    if ((flags & -flags) == SP_INBOUNDS)
        op->flags = op->flags & SP_INBOUNDS ? op->flags | SP_NUSW : op->flags & ~(uint32_t)SP_NUSW;
    return true;
}

static bool could_be_atomic(const sp_mutator *m, const sp_value *value) {
    if (!sp_mut_is_load(m, value) && !sp_mut_is_store(m, value))
        return false;
    const sp_type *type = sp_mut_is_load(m, value) ? value->type : value->args[1]->type;
    return sp_type_is_scalar(type) && type->bits >= 8 && type->bits <= 64 &&
           sp_is_power_of_two(type->bits) && (type->size == 1 || value->align >= type->size);
}

bool sp_mutate_change_ordering(sp_mutator *m) {
    sp_value *access = SP_ALLOWS(m, ATOMICS) ? sp_mut_pick(m, could_be_atomic) : NULL;
    if (!access)
        return false;
    sp_ordering half = sp_mut_is_load(m, access) ? SP_ACQUIRE : SP_RELEASE;
    sp_ordering other = SP_PICK(&m->g, SP_UNORDERED, SP_MONOTONIC, half, SP_SEQ_CST);
    access->ordering = other == access->ordering ? SP_NOT_ATOMIC : other;
    return true;
}

// A promise about the value itself, and with `passed` perhaps about what is done with it.
static bool add_promise(sp_mutator *m, sp_attrs *attrs, const sp_type *type, bool passed) {
    const sp_attrs old = *attrs;
    if (old.flags & (SP_ATTR_BYVAL | SP_ATTR_SRET | SP_ATTR_RETURNED))
        return false;
    uint32_t way = type->kind == SP_TYPE_PTR ? sp_gen_below(&m->g, passed ? 7 : 4) : 0;
    if (way == 1)
        attrs->dereferenceable += SP_PICK(&m->g, 1, 4, 8, 32);
    else if (way == 2)
        attrs->align = old.align > 1 && old.align < 64 ? 2 * old.align : 2;
    else if (way == 6 && !(old.flags & SP_ATTR_WRITABLE) && !old.initializes_count)
        attrs->flags |= sp_gen_chance(&m->g, 50) ? SP_ATTR_NO_READ : SP_ATTR_NO_WRITE;
    else if (way == 4 || way == 5)
        attrs->flags |= way == 4 ? SP_ATTR_NOALIAS : SP_ATTR_NOCAPTURE;
    else
        attrs->flags |= way == 3 ? SP_ATTR_NONNULL : SP_ATTR_NOUNDEF;
    return !sp_attrs_imply(&old, attrs);
}

static bool passes_operands(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_block_write(m, value) || (sp_mut_is_call(m, value) && value->arg_count > 1);
}

bool sp_mutate_promise_operand(sp_mutator *m) {
    sp_value *op = SP_ALLOWS(m, ATTRIBUTES) ? sp_mut_pick(m, passes_operands) : NULL;
    if (!op)
        return false;
    bool call = sp_mut_is_call(m, op);
    uint32_t operand = call ? 1 + sp_gen_below(&m->g, op->arg_count - 1)
                            : sp_gen_below(&m->g, 1U + sp_mut_is_copy(m, op));
    sp_attrs *attrs = SP_NEW_ARRAY(&m->g.module->arena, sp_attrs, op->arg_count);
    for (uint32_t i = 0; i < op->arg_count; i++)
        attrs[i] = *sp_arg_attrs(op, i);
    if (!add_promise(m, &attrs[operand], op->args[operand]->type, call))
        return false;
    // A fill or copy has a field of its own for alignment.
    if (!call && attrs[operand].align)
        return false;
    op->arg_attrs = attrs;
    return true;
}

static bool gives_value(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_load(m, value) ||
           (sp_mut_is_call(m, value) && value->type->kind != SP_TYPE_VOID);
}

bool sp_mutate_promise_result(sp_mutator *m) {
    if (!SP_ALLOWS(m, ATTRIBUTES))
        return false;
    const sp_func *func = m->g.func;
    bool param = func->params.count && sp_gen_chance(&m->g, 40);
    sp_value *value = param ? func->params.at[sp_gen_below(&m->g, func->params.count)]
                            : sp_mut_pick(m, gives_value);
    if (!value)
        return false;
    sp_attrs attrs = *sp_result_attrs(value);
    if (!add_promise(m, &attrs, value->type, param))
        return false;
    value->attrs = sp_memdup(&m->g.module->arena, &attrs, sizeof attrs);
    return true;
}

bool sp_mutate_promise_effects(sp_mutator *m) {
    enum {
        NO_READ_OTHER = SP_FN_NO_READ_OTHER | SP_FN_NO_READ_ERRNO,
        NO_WRITE_OTHER = SP_FN_NO_WRITE_OTHER | SP_FN_NO_WRITE_ERRNO,
    };
    if (!SP_ALLOWS(m, ATTRIBUTES))
        return false;
    uint32_t more = SP_PICK(&m->g, SP_FN_NOUNWIND, SP_FN_WILLRETURN, NO_READ_OTHER, NO_WRITE_OTHER,
                            SP_FN_NO_READ_ARG, SP_FN_NOFREE);
    sp_value *call = sp_gen_chance(&m->g, 25) ? NULL : sp_mut_pick(m, sp_mut_is_call);
    sp_effects effects = call ? *sp_call_effects(call) : m->g.func->effects;
    if (!(more & ~effects.flags))
        return false;
    effects.flags |= more;
    if (call)
        call->effects = sp_memdup(&m->g.module->arena, &effects, sizeof effects);
    else
        m->g.func->effects = effects;
    return true;
}

static bool is_tagged(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_access(m, value) && value->tags;
}

bool sp_mutate_borrow_tags(sp_mutator *m) {
    const sp_value *lender = SP_ALLOWS(m, TAGS) ? sp_mut_pick(m, is_tagged) : NULL;
    sp_value *access = lender ? sp_mut_pick(m, sp_mut_is_access) : NULL;
    if (!access || access->tags == lender->tags)
        return false;
    access->tags = lender->tags;
    return true;
}

static bool is_shrinkable(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_LOCAL && value->aux > 1;
}

bool sp_mutate_shrink_local(sp_mutator *m) {
    sp_value *local = sp_mut_pick(m, is_shrinkable);
    if (!local)
        return false;
    if (local->align > 1 && sp_gen_chance(&m->g, 50))
        local->align /= 2;
    else
        local->aux -= sp_gen_chance(&m->g, 50) ? 1 : local->aux / 2;
    return true;
}
