// Which bytes of a span an access touches. Arithmetic on offsets is only a proposal here: each
// answer that rests on it is noted as a claim, which the solver must confirm.
#include "verify/paired/product.h"

span sp_pair_slice(span whole, int64_t from, int64_t to) {
    if (whole.size == OPEN)
        return whole;
    whole.start = wrapped(whole.base, (uint64_t)whole.start + (uint64_t)from);
    whole.size = to - from;
    return whole;
}

span sp_pair_across(span piece, const edge *e) {
    if (is_retreating(e)) {
        piece.looped =
            piece.tagged &&
            piece.tagged->op->tags->scope_count + piece.tagged->op->tags->noalias_count > 0;
        piece.loose |= piece.base->depth > e->to || (piece.length && piece.length->depth > e->to);
        piece.stale |= piece.base->stem->depth > e->to;
        piece.pointer = piece.pointer && piece.pointer->depth > e->to ? NULL : piece.pointer;
    }
    if (piece.loose) {
        piece.size = OPEN;
        piece.start = 0;
        piece.length = piece.pointer = NULL;
    }
    return piece;
}

static bool lists_scope(const sp_tags *tags, const sp_tags *begun) {
    for (uint32_t i = 0; i < tags->scope_count; i++)
        for (uint32_t j = 0; j < begun->scope_count; j++)
            if (tags->scopes[i].id == begun->scopes[j].id)
                return true;
    return false;
}

// Whether no scope of either access can begin anew between the two.
static bool in_one_scope(const product *p, const span *piece, uint32_t index, const sp_tags *tags) {
    for (uint32_t i = 0; i < p->scope_steps.count; i++) {
        uint32_t begin = p->scope_steps.at[i];
        const sp_tags *begun = op_of(&p->steps.at[begin])->tags;
        if (!begun || (!lists_scope(tags, begun) && !lists_scope(piece->tagged->op->tags, begun)))
            continue;
        if (!step_dominates(p, begin, index) || !step_dominates(p, begin, piece->tagged->step) ||
            (piece->looped && block_of(p, begin)->in_cycle))
            return false;
    }
    return true;
}

bool sp_pair_tags_apart(const product *p, const span *piece, uint32_t index, const sp_tags *tags,
                        uint8_t how) {
    if (!piece->tagged || !tags || (how != WRITES && !piece->written))
        return false;
    const sp_tags *own = piece->tagged->op->tags;
    return sp_types_exclude(own, tags) ||
           (sp_scopes_exclude(own, tags) && in_one_scope(p, piece, index, tags));
}

// No object is as large as half of the address space, so neither span wraps around to the other.
static overlap by_offsets(product *p, const span *piece, const span *other) {
    int64_t distance = wrapped(piece->base, (uint64_t)other->start - (uint64_t)piece->start);
    overlap found = {APART, 0, 0};
    if ((piece->length || distance < piece->size) && (other->length || distance > -other->size)) {
        if (piece->length || other->length)
            return (overlap){!distance && piece->length == other->length ? KNOWN : UNSURE, 0, OPEN};
        int64_t end = distance + other->size;
        found =
            (overlap){KNOWN, distance > 0 ? distance : 0, end < piece->size ? end : piece->size};
    }
    SP_PUSH(p->arena, p->claims,
            (claim){piece->base->op->type->bits, piece->size, distance, other->size, found.from,
                    found.to});
    return found;
}

static bool can_hold(const node *root, int64_t size, bool written) {
    int64_t room = sp_pair_root_size(root);
    return (room < 0 || size <= room) && !(written && sp_pair_is_immutable(root));
}

static bool objects_may_meet(product *p, const span *x, const span *y, bool written) {
    const node_list *xs = sp_pair_roots(p, x->base), *ys = sp_pair_roots(p, y->base);
    int64_t size = x->room > y->room ? x->room : y->room;
    for (uint32_t i = 0; i < xs->count; i++)
        for (uint32_t j = 0; can_hold(xs->at[i], size, written) && j < ys->count; j++)
            if (can_hold(ys->at[j], size, written) &&
                sp_pair_roots_may_meet(p, xs->at[i], ys->at[j]))
                return true;
    return false;
}

static bool is_of_whole_object(const access *by) {
    const span *s = &by->span;
    return by->everything || (by->certain && s->base == s->base->stem && !s->start &&
                              s->size == sp_pair_root_size(s->base));
}

overlap sp_pair_overlap(product *p, const span *piece, const access *by, uint8_t how) {
    const span *other = &by->span;
    if (!piece->size || !other->size || !(by->how & how))
        return (overlap){APART, 0, 0};
    if (piece->base == other->base && !piece->loose && !other->loose) {
        overlap found = by_offsets(p, piece, other);
        if (found.kind != UNSURE)
            return found;
    }
    bool one_object = piece->base->stem == other->base->stem;
    if (one_object && !piece->stale && is_of_whole_object(by))
        return (overlap){KNOWN, 0, piece->size};
    const access *tagged = other->tagged;
    bool apart = !objects_may_meet(p, piece, other, how == WRITES || piece->written) ||
                 (tagged && sp_pair_tags_apart(p, piece, tagged->step, tagged->op->tags, how));
    if (!apart && one_object && piece->pointer && other->pointer) {
        p->result->may_try_harder |= !p->thorough;
        apart = p->thorough && sp_pair_solver_says_apart(p, piece, by);
    }
    return (overlap){apart ? APART : UNSURE, 0, piece->size};
}
