// A type tag also speaks to callers and callees, so before must give the same bytes that type.
#include "verify/paired/product.h"
#include "verify/symbolic/tags.h"

static bool backs(const access *old, const access *a) {
    int64_t from = a->span.start - old->span.start, to = from + a->span.size;
    sp_byte_range shared = {from > 0 ? from : 0, to < old->span.size ? to : old->span.size};
    return sp_type_follows(old->op, shared, a->op);
}

// Whether no code but this function's ever touches the bytes.
static bool stays_inside(product *p, const span *piece) {
    const node_list *roots = sp_pair_roots(p, piece->base);
    for (uint32_t i = 0; i < roots->count; i++)
        if (roots->at[i]->op->op != SP_OP_LOCAL)
            return false;
    for (uint32_t index = 0; index < p->steps.count; index++)
        if (op_of(&p->steps.at[index])->op == SP_OP_CALL &&
            sp_pair_touches(p, index, AFTER, piece, READS | WRITES))
            return false;
    return sp_pair_is_private(p, piece->base);
}

// A load that before makes only on some paths takes its type with it, if all agree on that.
static bool all_reads_back(const access *a) {
    const access_list *all = &a->span.base->stem->witnesses;
    bool some = false;
    for (uint32_t i = 0; a->how == READS && i < all->count; i++) {
        const access *old = all->at[i];
        if (!sp_pair_may_share_bytes(old, &a->span))
            continue;
        if (!backs(old, a))
            return false;
        some |= same_place(&old->span, &a->span) && old->span.size >= a->span.size;
    }
    return some;
}

static bool is_backed(product *p, const access *a) {
    const step *at = &p->steps.at[a->step];
    if (is_shared(at) && !a->redirected)
        return sp_type_follows(at->op[BEFORE], (sp_byte_range){0}, a->op);
    access_list cover = sp_pair_cover(p, a, false);
    for (uint32_t i = 0; i < cover.count; i++)
        if (!backs(cover.at[i], a))
            return false;
    return cover.count || all_reads_back(a);
}

bool sp_pair_types_hold(product *p) {
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        const sp_value *op = at->op[AFTER];
        if (!op || !sp_has_type_tag(op))
            continue;
        bool holds =
            op->op != SP_OP_CALL || sp_type_follows(at->op[BEFORE], (sp_byte_range){0}, op);
        EACH_ACCESS(each, at, AFTER)
            holds =
                holds && (!each->span.size || is_backed(p, each) || stays_inside(p, &each->span));
        if (!holds)
            return sp_pair_fail(p, op, "has a type tag that before does not give those bytes");
    }
    return true;
}

// A store through a pointer to a member leaves the type of the struct around it as it was.
static bool is_of_member(const access *gone, const access *kept) {
    return gone->op->tags && gone->op->tags->access &&
           sp_text_equal(gone->op->tags->access->name, kept->op->tags->access->name) &&
           sp_type_follows(kept->op, (sp_byte_range){0}, gone->op);
}

bool sp_pair_keeps_type(product *p, const access *gone) {
    for (uint32_t index = 0; index < p->steps.count; index++) {
        const step *at = &p->steps.at[index];
        if (!at->op[AFTER] || !sp_has_type_tag(at->op[AFTER]) ||
            (index > gone->step && is_shared(at) && !block_of(p, index)->in_cycle))
            continue;
        EACH_ACCESS(each, at, AFTER)
            if ((each->how & WRITES) && sp_pair_may_share_bytes(gone, &each->span) &&
                !backs(gone, each) && !(is_shared(at) && is_of_member(gone, each)) &&
                !stays_inside(p, &gone->span))
                return sp_pair_fail_at(p, each->op, "leaves another type than", gone->op);
    }
    return true;
}
