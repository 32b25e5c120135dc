// When two ops are one step, when an op can do without a partner, and what a shared step owes for
// its operands.
#include "verify/paired/product.h"

static bool same_flags(const sp_value *before, const sp_value *after) {
    uint32_t changed = (before->flags ^ after->flags) & ~(uint32_t)SP_NONTEMPORAL;
    return !(changed & (after->flags | ~(uint32_t)SP_PROMISE_FLAGS));
}

// An allocator's numbers are well defined in any case.
static bool allocates_as_freely(const sp_value *before, const sp_value *after) {
    const sp_effects *old = sp_call_effects(before), *new = sp_call_effects(after);
    for (uint32_t i = 1; i < after->arg_count; i++)
        if (!sp_attrs_imply(&(sp_attrs){.flags = SP_ATTR_NOUNDEF}, sp_arg_attrs(after, i)))
            return false;
    return !(new->flags & ~old->flags & ~(uint32_t)SP_FN_MUSTPROGRESS);
}

// A block that after asks for zeroed, where before takes it as it comes.
static bool becomes_zeroed(const sp_value *before, const sp_value *after) {
    if (before->op != SP_OP_CALL || after->op != SP_OP_CALL)
        return false;
    const sp_effects *old = sp_call_effects(before), *new = sp_call_effects(after);
    return old->heap == SP_HEAP_ALLOC && new->heap == SP_HEAP_ALLOC_ZEROED && old->size_arg &&
           new->size_arg && !old->count_arg && !old->align_arg && !new->align_arg && old->family &&
           sp_text_equal(old->family, new->family) && !before->unmodelled && !after->unmodelled &&
           (old->flags & new->flags & SP_FN_LIBRARY) && allocates_as_freely(before, after);
}

bool sp_pair_same_op(const sp_value *before, const sp_value *after) {
    if (!sp_type_equal(before->type, after->type) ||
        !sp_attrs_imply(sp_result_attrs(before), sp_result_attrs(after)))
        return false;
    if (becomes_zeroed(before, after))
        return true;
    bool relaxes = before->op == SP_OP_MEMCPY && after->op == SP_OP_MEMMOVE;
    if ((before->op != after->op && !relaxes) || before->aux != after->aux ||
        before->ordering != after->ordering || !same_flags(before, after) ||
        !sp_text_equal(before->text, after->text) ||
        (!sp_text_equal(before->unmodelled, after->unmodelled) &&
         (after->unmodelled || !sp_is_only_promise(before->unmodelled))))
        return false;
    if (before->op == SP_OP_PHI)
        return true;
    if (before->arg_count != after->arg_count)
        return false;
    for (uint32_t i = 0; i < before->arg_count; i++)
        if (!sp_type_equal(before->args[i]->type, after->args[i]->type) ||
            !sp_attrs_imply(sp_arg_attrs(before, i), sp_arg_attrs(after, i)))
            return false;
    if (before->op == SP_OP_LOCAL)
        return before->align <= 1 || before->align <= after->align;
    return before->op != SP_OP_CALL ||
           sp_effects_imply(sp_call_effects(before), sp_call_effects(after));
}

static bool is_no_event(const sp_value *call) {
    const sp_effects *effects = sp_call_effects(call);
    uint32_t quiet = SP_FN_NOUNWIND | SP_FN_WILLRETURN | SP_FN_NO_WRITE_OTHER |
                     SP_FN_NO_WRITE_HIDDEN | SP_FN_NO_WRITE_ERRNO;
    return (effects->heap != SP_HEAP_NONE && effects->heap != SP_HEAP_REALLOC) ||
           (effects->heap == SP_HEAP_NONE && (effects->flags & quiet) == quiet);
}

bool sp_pair_may_stand_alone(side s, const sp_value *op) {
    if ((op->unmodelled && (s == AFTER || !sp_is_only_promise(op->unmodelled))) ||
        sp_is_ordered(op))
        return false;
    switch (op->op) {
    case SP_OP_PHI:
    case SP_OP_FREEZE:
    case SP_OP_LOAD:
    case SP_OP_STORE:
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
    case SP_OP_VARDEF:
        return true;
    case SP_OP_MASKED_LOAD:
    case SP_OP_MASKED_STORE:
    case SP_OP_ASSUME:
    case SP_OP_SCOPE:
        return s == BEFORE;
    case SP_OP_LOCAL:
        return s == BEFORE || !op->arg_count;
    case SP_OP_CALL:
        return s == BEFORE && is_no_event(op);
    default:
        return sp_is_pure(op);
    }
}

static bool phi_inputs_agree(product *p, const step *at) {
    const block *b = &p->a->blocks[at->block];
    for (uint32_t i = 0; i < b->preds.count; i++) {
        const edge *e = &b->preds.at[i];
        p->taking = e;
        bool agrees = sp_pair_value_refines(p, p->a->blocks[e->from].end - 1,
                                            operand(p, BEFORE, at->op[BEFORE], e->operand[BEFORE]),
                                            operand(p, AFTER, at->op[AFTER], e->operand[AFTER]));
        p->taking = NULL;
        if (!agrees)
            return sp_pair_split(p, at) || sp_pair_fail(p, at->op[AFTER], "has another input");
    }
    return true;
}

static bool sizes_agree(product *p, uint32_t index) {
    const sp_value *before = p->steps.at[index].op[BEFORE], *after = p->steps.at[index].op[AFTER];
    uint32_t size = sp_call_effects(after)->size_arg, count = sp_call_effects(after)->count_arg;
    int64_t one = 1;
    if (count && sp_pair_constant(operand(p, AFTER, after, size), &one) && one == 1) {
        size = count;
        count = sp_call_effects(after)->size_arg;
    }
    return (!count || (sp_pair_constant(operand(p, AFTER, after, count), &one) && one == 1) ||
            sp_pair_fail(p, after, "has another size")) &&
           (sp_pair_refines(operand(p, BEFORE, before, sp_call_effects(before)->size_arg),
                            operand(p, AFTER, after, size)) ||
            sp_pair_fail(p, after, "has another size"));
}

// A pointer whose access is `unproved` is compared by what it reaches.
static bool is_compared_by_access(const step *at, uint32_t operand_index) {
    EACH_ACCESS(each, at, AFTER)
        if (each->operand == operand_index && each->unproved)
            return true;
    return false;
}

// A terminator's text promises that its loop makes progress, so it may be dropped.
static bool ends_alike(product *p, const step *at) {
    const sp_value *before = at->op[BEFORE], *after = at->op[AFTER];
    sp_value bare = *before;
    bare.text = after->text ? bare.text : NULL;
    bool same = sp_pair_same_op(&bare, after);
    if (before->op == SP_OP_CAUGHT) // the exception must be of one call
        same = same && at[-1].op[BEFORE] == before->prev && at[-1].op[AFTER] == after->prev &&
               sp_may_unwind_out(before->prev) == sp_may_unwind_out(after->prev);
    for (uint32_t i = 1; same && before->op == SP_OP_SWITCH && i < before->arg_count; i++)
        same = operand(p, BEFORE, before, i) == operand(p, AFTER, after, i);
    return same || sp_pair_fail(p, after, "has changed");
}

static bool only_jumps(const product *p, const step *at) {
    const sp_value *after = at->op[AFTER];
    return p->a->blocks[at->block].succs.count == 1 && !after->unmodelled &&
           (after->op != SP_OP_SWITCH || after->arg_count > 1) &&
           (!after->text || sp_text_equal(at->op[BEFORE]->text, after->text));
}

bool sp_pair_operands_agree(product *p, uint32_t index) {
    const step *at = &p->steps.at[index];
    const sp_value *before = at->op[BEFORE], *after = at->op[AFTER];
    if (before->op == SP_OP_PHI)
        return phi_inputs_agree(p, at);
    if (becomes_zeroed(before, after))
        return sizes_agree(p, index);
    if (sp_has_trait(before, SP_ENDS_BLOCK)) {
        if (only_jumps(p, at))
            return true;
        if (!ends_alike(p, at))
            return false;
    }
    for (uint32_t i = 0; i < before->arg_count; i++) {
        node *old = operand(p, BEFORE, before, i), *new = operand(p, AFTER, after, i);
        if (!is_compared_by_access(at, i) && !sp_pair_refines(old, new) &&
            !sp_pair_counters_agree(p, old, new, before->op == SP_OP_BRANCH) &&
            !sp_pair_value_refines(p, index, old, new))
            return sp_pair_split(p, at) || sp_pair_fail(p, after, "may get another operand");
    }
    bool aligned = before->op == SP_OP_LOCAL || is_compared_by_access(at, 0) ||
                   ((after->align <= 1 || after->align <= before->align) &&
                    (after->source_align <= 1 || after->source_align <= before->source_align));
    return aligned || sp_pair_fail(p, after, "claims a larger alignment");
}
