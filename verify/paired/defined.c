// Shows that what only after does is defined: the pointer, its alignment, the bounds, the lifetime,
// the right to write, a memcpy's overlap, and the attributes.
#include "verify/paired/product.h"

static bool function_allows(const product *p, const node *stem, const access *a) {
    uint32_t effects = p->a->func[AFTER]->effects.flags;
    if (stem->op->op == SP_OP_GLOBAL)
        return !(a->how & WRITES) &&
               (sp_pair_is_immutable(stem) || !(effects & SP_FN_NO_READ_OTHER));
    uint32_t flags = sp_result_attrs(stem->of[AFTER])->flags;
    if (flags & SP_ATTR_BYVAL)
        return !(
            ((a->how & WRITES) && (flags & SP_ATTR_NO_WRITE || effects & SP_FN_NO_WRITE_ARG)) ||
            flags & (a->how & READS ? SP_ATTR_NO_READ : 0));
    uint32_t exclusive = SP_ATTR_WRITABLE | SP_ATTR_NOALIAS;
    if ((a->how & WRITES) && ((sp_result_attrs(stem->op)->flags & exclusive) != exclusive ||
                              (flags & SP_ATTR_NO_WRITE) || (effects & SP_FN_NO_WRITE_ARG)))
        return false;
    return !(a->how & READS) || !((flags & SP_ATTR_NO_READ) || (effects & SP_FN_NO_READ_ARG));
}

static bool may_free(product *p, uint32_t index, const span *piece, uint32_t s) {
    const sp_value *op = p->steps.at[index].op[s];
    uint32_t harmless = SP_FN_NOFREE | SP_FN_NOSYNC;
    if (!op || op->op != SP_OP_CALL || (sp_call_effects(op)->flags & harmless) == harmless)
        return false;
    EACH_ACCESS(each, &p->steps.at[index], s)
        if (!each->redirected &&
            !(sp_arg_attrs(op, each->operand)->flags & (SP_ATTR_NOFREE | SP_ATTR_SRET)) &&
            sp_pair_overlap(p, piece, each, WRITES).kind != APART)
            return true;
    return sp_pair_others_touch(p, index, (side)s, piece, WRITES);
}

// A parameter is known to be dereferenceable on entry only.
static bool still_exists(product *p, node *stem, uint32_t index) {
    if (stem->op->op == SP_OP_LOCAL)
        return sp_pair_lives_in_after(p, stem, index);
    return stem->op->op == SP_OP_GLOBAL || is_on_stack(stem) ||
           sp_pair_undisturbed(p, 0, index, (span){stem, 0, OPEN, .loose = true}, may_free, AFTER);
}

// By the size of the object alone, with no access of before to go by.
static bool object_allows(product *p, const access *a) {
    node *stem = a->span.base->stem;
    const span *s = &a->span;
    int64_t extent = sp_pair_extent(stem, AFTER);
    if (s->base != stem || !stem->of[AFTER] || s->size == OPEN || s->start < 0 ||
        s->start > extent - s->size)
        return false;
    if ((stem->op->op != SP_OP_LOCAL && !function_allows(p, stem, a)) ||
        !still_exists(p, stem, a->step))
        return false;
    return !(a->how & WRITES) || !sp_pair_escaped(p, stem, &p->steps.at[a->step], a->step, READS);
}

// Bytes that can be written can be read, unless the function has promised not to.
static bool promises_no_read(product *p, const access *a) {
    const node_list *roots = sp_pair_roots(p, a->span.base);
    for (uint32_t i = 0; i < roots->count; i++)
        if (sp_result_attrs(roots->at[i]->op)->flags & SP_ATTR_NO_READ)
            return true;
    bool through_others = roots->count != 1 || roots->at[0]->op->op != SP_OP_PARAM;
    for (uint32_t i = 0; through_others && i < p->a->func[AFTER]->params.count; i++)
        if (sp_result_attrs(p->a->func[AFTER]->params.at[i])->flags & SP_ATTR_NO_READ)
            return true;
    return p->a->func[AFTER]->effects.flags & (SP_FN_NO_READ_ARG | SP_FN_NO_READ_OTHER);
}

static bool is_allowed(product *p, const access *a) {
    if (object_allows(p, a))
        return true;
    // A callee that may write may read as well, and a witness speaks for one of the two.
    access reading = *a;
    reading.how = READS;
    const node *stem = a->span.base->stem;
    bool may_read = a->how != (READS | WRITES) || stem->op->op == SP_OP_LOCAL ||
                    !promises_no_read(p, a) || object_allows(p, &reading) ||
                    sp_pair_cover(p, &reading, false).count;
    return may_read && sp_pair_cover(p, a, true).count;
}

static bool access_is_defined(product *p, const access *a) {
    if (!a->span.size && a->op->op != SP_OP_CALL && a->op->op != SP_OP_LOAD &&
        a->op->op != SP_OP_STORE)
        return true;
    if (!sp_pair_well_defined(p, a))
        return sp_pair_fail(p, a->op, "may get a pointer that is poison");
    if (a->align > sp_pair_known_alignment(p, a, AFTER))
        return sp_pair_fail(p, a->op, "may be less aligned than it claims");
    // A load that stays where it was needs no more.
    if (is_shared(&p->steps.at[a->step]) && !a->redirected)
        return true;
    return is_allowed(p, a) ||
           sp_pair_fail(p, a->op, "may touch bytes that are out of bounds, dead or not its own");
}

// Ranges at the same distance as those of a memcpy of before, and no longer.
static bool lies_as_in(const access *write, const access *witness) {
    const span *to = &write->span, *from = &write[1].span, *old_from = &witness[1].span;
    return witness->op->op == SP_OP_MEMCPY && !witness->operand && witness->span.base == to->base &&
           old_from->base == from->base &&
           (uint64_t)witness->span.start - (uint64_t)old_from->start ==
               (uint64_t)to->start - (uint64_t)from->start &&
           witness->span.length == to->length && to->size <= witness->span.size;
}

static bool ranges_are_apart(product *p, const access *write) {
    const access *read = write + 1;
    if (!write->span.size || same_place(&write->span, &read->span))
        return true;
    const access_list *witnesses = &write->span.base->stem->witnesses;
    for (uint32_t i = 0; i < witnesses->count; i++)
        if (lies_as_in(write, witnesses->at[i]) &&
            sp_pair_is_sure(p, witnesses->at[i], write->step))
            return true;
    bool was_thorough = p->thorough;
    p->thorough = true;
    bool apart = sp_pair_overlap(p, &read->span, write, WRITES).kind == APART;
    p->thorough = was_thorough;
    return apart || sp_pair_fail(p, write->op, "may overlap its source");
}

// Whether an op of before that surely runs promises as much of the same value.
static bool is_promised(const product *p, const step *at, uint32_t operand_index) {
    const sp_value *op = at->op[AFTER];
    const access_list *witnesses = &at->accesses[AFTER]->span.base->stem->witnesses;
    for (uint32_t i = 0; i < witnesses->count; i++) {
        const sp_value *old = witnesses->at[i]->op;
        if (old->arg_attrs && old->op != SP_OP_CALL && operand_index < old->arg_count &&
            (old->op == SP_OP_FILL) == (op->op == SP_OP_FILL) &&
            sp_pair_refines(operand(p, BEFORE, old, operand_index),
                            operand(p, AFTER, op, operand_index)) &&
            sp_attrs_imply(sp_arg_attrs(old, operand_index), sp_arg_attrs(op, operand_index)) &&
            !(sp_arg_attrs(op, operand_index)->flags & SP_ATTR_NOALIAS) &&
            p->steps.at[witnesses->at[i]->step].segment == at->segment &&
            sp_arg_attrs(op, operand_index)->dereferenceable == 0)
            return true;
    }
    return false;
}

// What follows from touching at least one byte, or from being a constant.
static sp_attrs evident_attrs(product *p, const step *at, uint32_t operand_index) {
    const sp_value *op = at->op[AFTER];
    sp_attrs evident = {0};
    EACH_ACCESS(each, at, AFTER) {
        if (each->operand != operand_index)
            continue;
        evident.flags = SP_ATTR_NOCAPTURE | SP_ATTR_NOFREE |
                        (each->how == WRITES ? SP_ATTR_NO_READ : SP_ATTR_NO_WRITE);
        if (!each->span.whole)
            return evident;
        bool may_be_null = may_access_null(p, op->args[operand_index]->type);
        evident.flags |= SP_ATTR_NOUNDEF | (may_be_null ? 0 : SP_ATTR_NONNULL);
        evident.align = sp_pair_known_alignment(p, each, AFTER);
        evident.dereferenceable = (uint64_t)each->span.whole;
        access wider = *each;
        uint64_t promised = sp_arg_attrs(op, operand_index)->dereferenceable;
        wider.span.size = promised < INT32_MAX ? (int64_t)promised : 0;
        if (wider.span.size > each->span.size && is_allowed(p, &wider))
            evident.dereferenceable = promised;
        return evident;
    }
    evident.flags = op->args[operand_index]->op == SP_OP_CONST ? SP_ATTR_NOUNDEF : 0;
    return evident;
}

static bool attributes_hold(product *p, const step *at) {
    const sp_value *op = at->op[AFTER];
    const sp_attrs *result = sp_result_attrs(op);
    if ((result->flags & SP_ATTR_NOUNDEF) || sp_attrs_dereferenceable(result) ||
        result->dereferenceable_or_null || result->unmodelled)
        return sp_pair_fail(p, op, "makes a new promise about its result");
    for (uint32_t i = 0; op->arg_attrs && i < op->arg_count; i++) {
        sp_attrs evident = evident_attrs(p, at, i);
        if (!sp_attrs_imply(&evident, sp_arg_attrs(op, i)) && !is_promised(p, at, i))
            return sp_pair_fail(p, op, "makes a new promise about an operand");
    }
    return true;
}

static bool avoids_locals(product *p, const access *a) {
    access_list cover = sp_pair_cover(p, a, false);
    if (cover.count == 1 && (cover.at[0]->op->flags & SP_TAIL))
        return true;
    const node_list *roots = sp_pair_roots(p, a->span.base);
    for (uint32_t i = 0; i < roots->count; i++)
        for (uint32_t j = 0; j < p->locals.count; j++)
            if (sp_pair_roots_may_meet(p, roots->at[i], p->locals.at[j]))
                return sp_pair_fail(p, a->op, "is a tail call that may touch a local");
    return true;
}

static bool cannot_trap(product *p, uint32_t index) {
    const sp_value *op = p->steps.at[index].op[AFTER];
    node *args[] = {operand(p, AFTER, op, 0), operand(p, AFTER, op, 1)};
    sp_sym_value terms[] = {sp_pair_term(p, args[0]), sp_pair_term(p, args[1])};
    return sp_pair_impossible(p, index, sp_sym_traps(&p->symbolic, op, terms), args) ||
           sp_pair_fail(p, op, "may trap");
}

bool sp_pair_step_is_defined(product *p, uint32_t index) {
    const step *at = &p->steps.at[index];
    const sp_value *op = at->op[AFTER];
    if (!op)
        return true;
    EACH_ACCESS(each, at, AFTER)
        if (each->unproved && !access_is_defined(p, each))
            return false;
    if (is_shared(at))
        return true;
    if (sp_is_pure(op))
        return cannot_trap(p, index);
    EACH_ACCESS(each, at, AFTER)
        if ((op->flags & SP_TAIL) && each->span.size && !avoids_locals(p, each))
            return false;
    return attributes_hold(p, at) &&
           (op->op != SP_OP_MEMCPY || ranges_are_apart(p, at->accesses[AFTER]));
}
