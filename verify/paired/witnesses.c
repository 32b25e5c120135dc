// Before is defined, so its accesses bear witness: their bytes exist, and may be touched that way.
#include "verify/paired/product.h"

bool sp_pair_is_sure(const product *p, const access *witness, uint32_t index) {
    return p->steps.at[witness->step].segment == p->steps.at[index].segment ||
           step_dominates(p, witness->step, index);
}

// A callee can pass an object on to another thread in the very call that lets it out.
static bool may_publish(product *p, uint32_t index, const span *piece) {
    const step *at = &p->steps.at[index];
    if (op_of(at)->op != SP_OP_CALL || (sp_call_effects(op_of(at))->flags & SP_FN_NOSYNC))
        return false;
    const node_list *roots = sp_pair_roots(p, piece->base);
    for (uint32_t i = 0; i < roots->count; i++)
        if (sp_pair_root_kind(roots->at[i]) == ROOT_OWN &&
            sp_pair_escaped(p, roots->at[i], at, index + 1, READS) &&
            !sp_pair_escaped(p, roots->at[i], at, index, READS))
            return true;
    return false;
}

// What could free the bytes, or for a write, hand them to another thread or take them from one.
static bool changes_rights(product *p, uint32_t index, const span *piece, uint32_t how) {
    const step *at = &p->steps.at[index];
    const sp_value *op = op_of(at);
    if (op->op != SP_OP_CALL && op->op != SP_OP_LIFE_START && op->op != SP_OP_LIFE_END &&
        op->op != SP_OP_FENCE && !sp_is_ordered(op))
        return false;
    if ((how & WRITES) && may_publish(p, index, piece))
        return true;
    uint8_t watched = how & WRITES ? READS | WRITES : WRITES;
    EACH_SIDE(s) {
        if (sp_pair_others_touch(p, index, s, piece, watched))
            return true;
        EACH_ACCESS(each, at, s)
            if (!each->redirected && sp_pair_overlap(p, piece, each, WRITES).kind != APART)
                return true;
    }
    return false;
}

static bool lasts(product *p, const access *witness, const access *new_access, span piece) {
    // An atomic access may race, and a plain one in its place may not.
    if (witness->op->ordering != SP_NOT_ATOMIC && new_access->op->ordering == SP_NOT_ATOMIC)
        return false;
    piece.tagged = witness->span.tagged;
    piece.pointer = NULL;
    piece.whole = witness->span.whole;
    piece.room = witness->span.room;
    if (witness->step <= new_access->step)
        return witness->step == new_access->step ||
               sp_pair_undisturbed(p, witness->step + 1, new_access->step, piece, changes_rights,
                                   new_access->how);
    return sp_pair_undisturbed(p, new_access->step + 1, witness->step, piece, changes_rights,
                               new_access->how);
}

static bool is_of_kind(const access *witness, const access *new_access) {
    if (sp_is_ordered(witness->op))
        return false;
    if (new_access->how & WRITES)
        return witness->how == WRITES;
    return witness->how == READS;
}

typedef struct coverer {
    product *p;
    const access *new_access;
    bool lasting;
    SP_VEC(span) missing;
    access_list used;
} coverer;

static void try_witness(coverer *c, const access *witness) {
    product *p = c->p;
    bool used = false;
    for (uint32_t i = c->missing.count; i--;) {
        span piece = c->missing.at[i];
        overlap cut = sp_pair_overlap(p, &piece, witness, witness->how);
        if (cut.kind != KNOWN || (c->lasting && !lasts(p, witness, c->new_access,
                                                       sp_pair_slice(piece, cut.from, cut.to))))
            continue;
        c->missing.at[i] = c->missing.at[--c->missing.count];
        if (cut.from > 0)
            SP_PUSH(p->arena, c->missing, sp_pair_slice(piece, 0, cut.from));
        if (cut.to < piece.size)
            SP_PUSH(p->arena, c->missing, sp_pair_slice(piece, cut.to, piece.size));
        used = true;
    }
    if (used)
        SP_PUSH(p->arena, c->used, witness);
}

// Takes nothing for granted about the new access, which is not yet known to be defined.
bool sp_pair_may_share_bytes(const access *witness, const span *wanted) {
    const span *own = &witness->span;
    int64_t distance = wrapped(own->base, (uint64_t)own->start - (uint64_t)wanted->start);
    if (own->base != wanted->base || own->length != wanted->length)
        return false;
    return own->length ? !distance : distance < wanted->size && distance > -own->size;
}

// The first witness at or after the step.
static uint32_t first_from(const access_list *all, uint32_t index) {
    uint32_t low = 0;
    for (uint32_t high = all->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (all->at[middle]->step < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

access_list sp_pair_cover(product *p, const access *new_access, bool lasting) {
    const access_list *all = &new_access->span.base->stem->witnesses;
    coverer c = {.p = p, .new_access = new_access, .lasting = lasting};
    if (new_access->span.loose)
        return c.used;
    SP_PUSH(p->arena, c.missing, new_access->span);
    uint32_t first = first_from(all, new_access->step);
    // Nearest first, on both sides in turn.
    for (uint32_t far = 0; c.missing.count && (far < first || first + far < all->count); far++) {
        const access *pair[] = {far < first ? all->at[first - 1 - far] : NULL,
                                first + far < all->count ? all->at[first + far] : NULL};
        for (size_t i = 0; i < SP_COUNT_OF(pair); i++)
            if (pair[i] && sp_pair_may_share_bytes(pair[i], &new_access->span) &&
                is_of_kind(pair[i], new_access) && sp_pair_is_sure(p, pair[i], new_access->step))
                try_witness(&c, pair[i]);
    }
    return c.missing.count ? (access_list){0} : c.used;
}

static bool starts_life(product *p, uint32_t index, const span *piece, uint32_t s) {
    const sp_value *op = p->steps.at[index].op[s];
    return op && op->op == SP_OP_LIFE_START && sp_pair_touches(p, index, (side)s, piece, WRITES);
}

bool sp_pair_tags_carry(product *p, const access *witness, const access *new_access) {
    bool is_earlier = witness->step < new_access->step;
    return witness->op->tags &&
           sp_pair_undisturbed(p, is_earlier ? witness->step : new_access->step,
                               is_earlier ? new_access->step : witness->step, witness->span,
                               starts_life, BEFORE);
}

void sp_pair_borrow_tags(product *p, access *new_access) {
    access_list cover = sp_pair_cover(p, new_access, false);
    if (cover.count == 1 && sp_pair_tags_carry(p, cover.at[0], new_access))
        new_access->span.tagged = cover.at[0]->span.tagged;
}
