// A claim of src's is assumed, and becomes a permit. One of tgt's must follow from the permits.
#include <stdlib.h>

#include "verify/kernel/kernel.h"

enum { MOST_ENTRIES = 4000, MOST_PERMITS = 24, MOST_MISSES = 200 };

// Permits are listed under the base of their address, and facts under a boolean.
static slot *permits_at(kernel *k, sp_term address, int64_t *offset) {
    return sp_k_slot(k, sp_e_base(&k->c, address, offset));
}

// An object has no gaps, so it spans all offsets between those that are known to lie in it.
static void add_permit(kernel *k, state *at, claim made, bool lies_in_object) {
    int64_t offset;
    slot *about = permits_at(k, made.region.address, &offset);
    entry added = {.kind = PERMIT,
                   .permit = sp_memdup(k->c.arena, &made, sizeof made),
                   .since = at->barriers,
                   .memory = at->memory[SRC],
                   .low = INT64_MAX,
                   .high = INT64_MIN};
    const entry *last = sp_k_find_recent(at, about->newest);
    if (last && last->permit->region.object == made.region.object) {
        added.low = last->low;
        added.high = last->high;
    }
    // Where null is valid, pointers that are made from it are into many.
    if (lies_in_object && !k->c.null_may_be_valid) {
        int64_t end = offset + sp_k_size(made.region);
        added.low = offset < added.low ? offset : added.low;
        added.high = end > added.high ? end : added.high;
    }
    sp_k_add(k, at, about, added);
}

void sp_k_permit(kernel *k, state *at, claim made) {
    if (made.guard && sp_k_truth(k, at, made.guard) == IS_TRUE)
        made.guard = NULL;
    add_permit(k, at, made,
               sp_k_size(made.region) > 0 && !made.guard && made.region.origins->count);
}

void sp_k_widen_span(kernel *k, state *at, sp_term object, sp_term address) {
    int64_t low, high;
    if (!sp_k_span(k, at, object, address, &low, &high) || low > 0 || high < 0)
        add_permit(k, at,
                   (claim){.region = {k->c.none, object, address, sp_e_word(&k->c, 0), false}},
                   true);
}

bool sp_k_span(kernel *k, const state *at, sp_term object, sp_term address, int64_t *low,
               int64_t *high) {
    int64_t offset;
    const entry *last = sp_k_find_recent(at, permits_at(k, address, &offset)->newest);
    if (!last || last->low > last->high || (object && last->permit->region.object != object))
        return false;
    *low = last->low - offset;
    *high = last->high - offset;
    return true;
}

bool sp_k_barred(kernel *k, const barrier *from, const barrier *to, const origins *of,
                 uint64_t kinds, const labels *with) {
    for (const barrier *it = to; it != from;) {
        const link *skip = it->link.skip;
        if (!(it->spanned & kinds) && (!from || (skip && skip->depth >= from->link.depth))) {
            it = (const barrier *)skip;
            continue;
        }
        if (it->kinds & kinds & RESCOPES && with && sp_e_labels_mention(with, it->scopes))
            return true;
        if (it->kinds & kinds & ~(uint64_t)RESCOPES && sp_e_may_alias(&k->c, it->origins, of))
            return true;
        it = (const barrier *)it->link.older;
    }
    return false;
}

bool sp_k_labels_last(kernel *k, const barrier *known, const barrier *wanted, const origins *of,
                      const labels *with) {
    if (!with || known == wanted)
        return true;
    const barrier *common = sp_k_common(known, wanted);
    return !sp_k_barred(k, common, known, of, sp_e_ends_of(&k->c, with, false), with) &&
           !sp_k_barred(k, common, wanted, of, sp_e_ends_of(&k->c, with, true), with);
}

const labels *sp_k_labels_of(kernel *k, const state *at, region bytes) {
    int64_t offset;
    const entry *e = bytes.length ? permits_at(k, bytes.address, &offset)->newest : NULL;
    for (uint32_t i = 0; i < MOST_PERMITS && (e = sp_k_find(at, e)); i++, e = e->namesake) {
        const claim *given = e->permit;
        if (given->region.object != bytes.object || given->region.address != bytes.address ||
            given->region.length != bytes.length || given->guard)
            continue;
        const origins *of = sp_origins_or(&k->c.sets, bytes.origins, given->region.origins);
        return sp_k_labels_last(k, e->since, at->barriers, of, given->labels) ? given->labels
                                                                              : NULL;
    }
    return NULL;
}

// Whether what was true at the permit's moment is true at the need's, which may be earlier.
static bool carries(kernel *k, const entry *permit, const claim *needed, const barrier *since) {
    const claim *given = permit->permit;
    const labels *with = needed->labels;
    if (given->right < needed->right || !sp_e_labels_imply(given->labels, with) ||
        (needed->lasting && !given->lasting))
        return false;
    if (permit->since == since)
        return true;
    const origins *of = sp_origins_or(&k->c.sets, needed->region.origins, given->region.origins);
    if (given->lasting && !with)
        return !k->kills || sp_origins_within(of, k->c.timeless) ||
               !sp_k_barred(k, sp_k_common(permit->since, since), since, of, KILLS, NULL);
    bool writes = needed->right != MAY_READ;
    uint32_t ended = (sp_origins_within(of, k->c.timeless) ? 0 : FREES) | (writes ? RELEASES : 0);
    // A callee that can free memory can also map what a cast integer points to.
    uint32_t either = sp_origins_meet(of, k->c.origins.at[OUTSIDE].alone) ? FREES : 0;
    const barrier *common = sp_k_common(permit->since, since);
    return !sp_k_barred(k, common, since, of, either | ended, NULL) &&
           !sp_k_barred(k, common, permit->since, of, either | (writes ? ACQUIRES : 0), NULL) &&
           sp_k_labels_last(k, permit->since, since, of, with);
}

static bool guard_holds(kernel *k, const state *at, const claim *given, const claim *needed) {
    sp_terms *t = k->c.t;
    return !given->guard ||
           sp_k_holds(k, at,
                      needed->guard ? sp_t_implies(t, needed->guard, given->guard) : given->guard);
}

static bool writes_the_same(kernel *k, const state *at, const claim *given, const claim *needed,
                            int64_t distance, sp_byte_range part, sp_term length) {
    if (!needed->exact)
        return true;
    // Part of an atomic write would tear it.
    if (!given->contents || !needed->contents ||
        (given->right == MAY_WRITE_ATOMICALLY && given->region.length != length))
        return false;
    content src = *given->contents, tgt = *needed->contents;
    src.offset += part.start - distance;
    tgt.offset += part.start;
    return sp_k_contents_agree(k, at, src, tgt, length);
}

static int by_start(const void *a, const void *b) {
    const sp_byte_range *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

static bool span_all(sp_byte_range *parts, uint32_t count, int64_t size) {
    qsort(parts, count, sizeof *parts, by_start);
    int64_t reached = 0;
    for (uint32_t i = 0; i < count && parts[i].start <= reached; i++)
        reached = parts[i].end > reached ? parts[i].end : reached;
    return reached >= size;
}

// The permit gives the middle, and others the two ends.
static bool covered_in_parts(kernel *k, const state *at, claim needed, const entry *middle,
                             const barrier *since) {
    region parts[GROWN_PARTS];
    bool covered =
        !needed.exact && sp_k_has_grown(k, at, needed.region, middle->permit->region, parts) &&
        middle->permit->region.object == needed.region.object &&
        carries(k, middle, &needed, since) && guard_holds(k, at, middle->permit, &needed);
    for (int i = 0; covered && i < GROWN_PARTS; i += 2) {
        needed.region = parts[i];
        needed.evident = NULL;
        covered = sp_k_permitted(k, at, &needed, since);
    }
    return covered;
}

static bool covered_at_base(kernel *k, const state *at, const claim *needed, const barrier *since) {
    int64_t offset, size = sp_k_size(needed->region), distance, total = 0;
    SP_VEC(sp_byte_range) parts = {0};
    uint32_t seen = 0;
    for (const entry *e = permits_at(k, needed->region.address, &offset)->newest;
         (k->effort || seen++ < MOST_MISSES + parts.count) && (e = sp_k_find(at, e));
         e = e->namesake) {
        const claim *given = e->permit;
        int64_t length = sp_k_size(given->region);
        if (given->region.object != needed->region.object ||
            !sp_k_distance(needed->region, given->region, &distance))
            continue;
        if (covered_in_parts(k, at, *needed, e, since))
            return true;
        bool whole = !distance && given->region.length == needed->region.length;
        sp_byte_range part = {distance > 0 ? distance : 0,
                              distance + length < size ? distance + length : size};
        if ((!whole && (size < 0 || length < 0 || part.start >= part.end)) ||
            !carries(k, e, needed, since) || !guard_holds(k, at, given, needed) ||
            !writes_the_same(k, at, given, needed, distance, part,
                             whole ? needed->region.length
                                   : sp_e_word(&k->c, (uint64_t)(part.end - part.start))))
            continue;
        if (whole)
            return true;
        SP_PUSH(k->c.arena, parts, part);
        // Sorting waits until there may be enough, and then until there is twice as much.
        total += part.end - part.start;
        bool waits = parts.count > MOST_PERMITS && parts.count & (parts.count - 1) &&
                     total != size && e->namesake;
        if (total >= size && !waits && span_all(parts.at, parts.count, size))
            return true;
    }
    return false;
}

// Any one byte of the need lies in some permit.
static bool covered_anywhere(kernel *k, const state *at, const claim *needed,
                             const barrier *since) {
    sp_terms *t = k->c.t;
    sp_term index = sp_t_var(t, "index", k->c.width),
            byte = sp_t_add(t, needed->region.address, index);
    sp_term goal = sp_t_ule(t, needed->region.length, index);
    if (needed->guard)
        goal = sp_t_implies(t, needed->guard, goal);
    if (needed->evident)
        goal = sp_t_or(t, goal, needed->evident);
    uint32_t seen = 0, taken = 0;
    for (const entry *e = at->history;
         e && !needed->exact && seen++ < MOST_ENTRIES && taken < MOST_PERMITS;
         e = (const entry *)e->link.older) {
        const claim *given = e->permit;
        if (e->kind != PERMIT ||
            !sp_e_may_alias(&k->c, given->region.origins, needed->region.origins) ||
            (given->region.object != needed->region.object && k->effort < BY_ANY_QUERY) ||
            !carries(k, e, needed, since))
            continue;
        sp_term inside =
            sp_t_and(t, sp_t_eq(t, given->region.object, needed->region.object),
                     sp_t_ult(t, sp_t_sub(t, byte, given->region.address), given->region.length));
        goal = sp_t_or(t, goal, given->guard ? sp_t_and(t, given->guard, inside) : inside);
        taken++;
    }
    return sp_k_holds(k, at, goal);
}

bool sp_k_permitted(kernel *k, const state *at, const claim *needed, const barrier *since) {
    effort allowed = k->effort;
    k->effort = BY_FOLDING;
    bool is_plain = (needed->evident && sp_k_truth(k, at, needed->evident) == IS_TRUE) ||
                    (needed->guard && sp_k_truth(k, at, needed->guard) == IS_FALSE) ||
                    !sp_k_size(needed->region) || covered_at_base(k, at, needed, since);
    k->effort = allowed;
    return is_plain || (allowed > BY_FOLDING && (covered_at_base(k, at, needed, since) ||
                                                 (needed->region.address->width == k->c.width &&
                                                  covered_anywhere(k, at, needed, since))));
}
