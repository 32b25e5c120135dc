// A shared load or call whose pointer has changed. It must find agreeing bytes, and a callee must
// have no other way to tell: not by the address, nor by what else it can reach there.
#include "verify/paired/product.h"

static bool hides_address(const sp_value *call, uint32_t operand_index) {
    uint32_t needed = SP_ATTR_KEEPS_NO_ACCESS | SP_ATTR_KEEPS_NO_ADDRESS;
    if (call->type->kind != SP_TYPE_VOID)
        needed |= SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS;
    uint32_t flags = sp_arg_attrs(call, operand_index)->flags;
    return (flags & needed) == needed && !(flags & SP_ATTR_RETURNED);
}

static bool moves_alike(const step *at, uint32_t first, uint32_t second) {
    bool alike = at->accesses[BEFORE][second].redirected;
    EACH_SIDE(s) {
        const span *x = &at->accesses[s][first].span, *y = &at->accesses[s][second].span;
        alike = alike && same_place(x, y) && x->size == y->size;
    }
    return alike;
}

static bool is_byval(const access *passed) {
    return sp_arg_attrs(passed->op, passed->operand)->flags & SP_ATTR_BYVAL;
}

// Whether no other way of the callee to the range shows a write, in either direction.
static bool is_only_way(product *p, const step *at, side s, uint32_t which) {
    const access *own = &at->accesses[s][which];
    span range = own->span;
    if (s == BEFORE)
        range.tagged = NULL;
    range.written = false;
    for (int kind = own->how & WRITES ? READS : WRITES; kind <= WRITES; kind++) {
        uint8_t how = (uint8_t)kind;
        if (sp_pair_others_touch(p, own->step, s, &range, how))
            return false;
        for (uint32_t i = 0; i < at->access_count[s]; i++) {
            const access *other = &at->accesses[s][i];
            if (!moves_alike(at, which, i) && !is_byval(other) &&
                sp_pair_overlap(p, &range, other, how).kind != APART)
                return false;
        }
    }
    return true;
}

// The callee may count on any alignment that before's local has.
static bool is_as_aligned(const product *p, const access *before, const access *after) {
    uint64_t align = before->span.base->op->align, start = (uint64_t)before->span.start;
    while (align > 1 && start % align)
        align /= 2;
    return align <= sp_pair_known_alignment(p, after, AFTER);
}

// The argument's attributes must follow from the range that after is shown to reach.
static bool keeps_promises(const product *p, const access *before, const access *after) {
    const sp_attrs *attrs = sp_arg_attrs(before->op, before->operand);
    const sp_value *base = after->span.base->op;
    uint64_t size = (uint64_t)before->span.size;
    bool may_be_null = base->op != SP_OP_LOCAL && (!size || may_access_null(p, base->type));
    bool minds_null = !is_byval(before) || (attrs->flags & SP_ATTR_NONNULL);
    return !(may_be_null && minds_null) && sp_attrs_dereferenceable(attrs) <= size &&
           attrs->dereferenceable_or_null <= size && !attrs->unmodelled;
}

static bool callee_cannot_tell(product *p, const step *at, uint32_t which) {
    const access *before = &at->accesses[BEFORE][which], *after = &at->accesses[AFTER][which];
    const sp_attrs *attrs = sp_arg_attrs(before->op, before->operand);
    if (!keeps_promises(p, before, after))
        return sp_pair_fail(p, after->op, "may get an argument that breaks its promises");
    if (is_byval(before))
        return attrs->align <= sp_pair_known_alignment(p, after, AFTER) ||
               sp_pair_fail(p, after->op, "may copy its argument from a less aligned place");
    if (!hides_address(before->op, before->operand))
        return sp_pair_fail(p, after->op, "gets another address, which it may capture");
    if (!is_as_aligned(p, before, after))
        return sp_pair_fail(p, after->op, "gets a less aligned argument");
    // Nothing else writes the bytes that a callee reads through a noalias argument.
    bool reads_alone = (attrs->flags & SP_ATTR_NOALIAS) && !(before->how & WRITES);
    return ((reads_alone || is_only_way(p, at, BEFORE, which)) &&
            is_only_way(p, at, AFTER, which)) ||
           sp_pair_fail(p, after->op, "may reach its new argument's bytes in another way");
}

// The callee never sees what it initialises.
static bool finds_agreeing_bytes(product *p, const access *before, const access *after,
                                 int64_t from, int64_t to, uint32_t first_range) {
    span part = sp_pair_slice(before->span, from, to);
    const sp_attrs *attrs = sp_arg_attrs(before->op, before->operand);
    for (uint32_t i = first_range; from < to && i < attrs->initializes_count; i++) {
        access written = sp_pair_initialised(p, BEFORE, before, i);
        overlap cut = sp_pair_overlap(p, &part, &written, WRITES);
        if (cut.kind == KNOWN)
            return finds_agreeing_bytes(p, before, after, from, from + cut.from, i + 1) &&
                   finds_agreeing_bytes(p, before, after, from + cut.to, to, i + 1);
    }
    return from == to ||
           sp_pair_spans_agree(p, before->step, part, sp_pair_slice(after->span, from, to));
}

bool sp_pair_redirects_hold(product *p, uint32_t index) {
    const step *at = &p->steps.at[index];
    for (uint32_t i = 0; i < at->access_count[BEFORE]; i++) {
        const access *before = &at->accesses[BEFORE][i], *after = &at->accesses[AFTER][i];
        if (!before->redirected)
            continue;
        if (before->op->op == SP_OP_CALL && !callee_cannot_tell(p, at, i))
            return false;
        if ((before->how & READS) &&
            !finds_agreeing_bytes(p, before, after, 0, before->span.size, 0))
            return sp_pair_split(p, at) ||
                   sp_pair_fail(p, after->op, "may find other bytes through its new pointer");
    }
    return true;
}
