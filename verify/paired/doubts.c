// Rewrites that no run on one thread can show to be wrong, and that no pass may make. The exact
// encoder states the same rules as formulas, in verify/exact/races.c.
#include "verify/paired/product.h"

// A racing access could then see undef, or half of a value.
static bool loses_atomicity(product *p, const access *a) {
    const access_list *all = &a->span.base->stem->witnesses;
    for (uint32_t i = 0; p->has_unordered && i < all->count; i++) {
        const access *old = all->at[i];
        if (old->op->ordering != SP_UNORDERED || is_shared(&p->steps.at[old->step]) ||
            old->how != a->how || !sp_pair_may_share_bytes(old, &a->span))
            continue;
        if (a->op->ordering != SP_UNORDERED || a->span.size < old->span.size)
            return !sp_pair_fail_at(p, a->op, "is not as atomic as", old->op);
    }
    return false;
}

// Another thread may write bytes that before reads only atomically.
static bool adds_plain_read(product *p, const access *a) {
    if (!p->has_unordered || a->how != READS || a->op->ordering)
        return false;
    const access_list *all = &a->span.base->stem->witnesses;
    for (uint32_t i = 0; i < all->count; i++)
        if (all->at[i]->op->ordering == SP_UNORDERED &&
            sp_pair_may_share_bytes(all->at[i], &a->span))
            return !sp_pair_is_private(p, a->span.base) && !sp_pair_cover(p, a, true).count &&
                   !sp_pair_fail_at(p, a->op, "is not as atomic as", all->at[i]->op);
    return false;
}

static bool is_used(const sp_value *value) {
    SP_EACH_BLOCK(each, value->block->func)
        SP_EACH_VALUE(user, each)
            for (uint32_t i = 0; i < user->arg_count; i++)
                if (user->args[i] == value)
                    return true;
    return false;
}

// An atomic load that is gone, where after could be using a plain load's value in its place.
static bool leans_on_plain_read(product *p, const step *at) {
    const sp_value *load = at->op[BEFORE];
    if (at->op[AFTER] || load->op != SP_OP_LOAD || load->ordering != SP_UNORDERED || !at->result)
        return false;
    const span *read = &at->accesses[BEFORE]->span;
    const access_list *all = &read->base->stem->witnesses;
    for (uint32_t i = 0; i < all->count; i++) {
        const access *plain = all->at[i];
        if (plain->how == READS && !plain->op->ordering && is_shared(&p->steps.at[plain->step]) &&
            sp_pair_may_share_bytes(plain, read))
            return !sp_pair_is_private(p, read->base) && is_used(load) &&
                   !sp_pair_fail_at(p, plain->op, "is not as atomic as", load);
    }
    return false;
}

static bool does_as(const product *p, const access *a, const access *old) {
    if (old->op->op != a->op->op || old->op->ordering != SP_UNORDERED ||
        is_shared(&p->steps.at[old->step]) || !sp_text_equal(old->op->text, a->op->text))
        return false;
    if (a->op->op == SP_OP_LOAD)
        return p->steps.at[old->step].link == p->steps.at[a->step].link;
    return sp_pair_refines(operand(p, BEFORE, old->op, 1), operand(p, AFTER, a->op, 1));
}

// Another thread may see each atomic write, and may write between any two atomic reads.
static bool adds_atomic(product *p, const access *a) {
    bool stays = is_shared(&p->steps.at[a->step]);
    if (a->op->ordering != SP_UNORDERED ||
        (stays && (!a->redirected || sp_pair_is_private(p, a->span.base))))
        return false;
    access_list cover = sp_pair_cover(p, a, false);
    if (cover.count == 1 && does_as(p, a, cover.at[0]))
        return false;
    return a->span.size && !sp_pair_fail(p, a->op, "is a new atomic access");
}

static bool hands_over(product *p, uint32_t index, const span *piece, uint32_t s) {
    const sp_value *op = p->steps.at[index].op[s];
    return op && op->ordering >= SP_RELEASE &&
           sp_pair_others_touch(p, index, (side)s, piece, READS);
}

// Another thread may write the bytes as soon as they are released.
static bool reads_too_late(product *p, const access *a) {
    access_list cover =
        p->has_release && a->how == READS ? sp_pair_cover(p, a, false) : (access_list){0};
    for (uint32_t i = 0; i < cover.count; i++)
        if (cover.at[i]->step < a->step &&
            !sp_pair_undisturbed(p, cover.at[i]->step, a->step, a->span, hands_over, AFTER))
            return !sp_pair_fail_at(p, a->op, "reads after a release, unlike", cover.at[i]->op);
    return false;
}

// A thread that learns of the object later, however weakly, may read what it held at the release.
static bool shows_later(product *p, uint32_t index, const span *piece, uint32_t s) {
    const sp_value *op = p->steps.at[index].op[s];
    const node_list *roots =
        op && op->ordering >= SP_RELEASE ? sp_pair_roots(p, piece->base) : NULL;
    for (uint32_t i = 0; roots && i < roots->count; i++)
        if (sp_pair_root_kind(roots->at[i]) == ROOT_OWN && sp_pair_escapes(p, roots->at[i]))
            return true;
    return false;
}

// Before must write the same bytes, and no earlier than the last release.
static bool writes_too_late(product *p, const access *a) {
    if (!p->has_release || !(a->how & WRITES) ||
        sp_pair_undisturbed(p, 0, a->step, a->span, shows_later, AFTER))
        return false;
    access_list cover = sp_pair_cover(p, a, false);
    bool late = !cover.count;
    for (uint32_t i = 0; i < cover.count && !late; i++)
        late = cover.at[i]->step < a->step &&
               !sp_pair_undisturbed(p, cover.at[i]->step, a->step, a->span, shows_later, AFTER);
    return late && !sp_pair_fail(p, a->op, "writes after a release what before does not");
}

static bool may_race(product *p, const access *a) {
    return loses_atomicity(p, a) || adds_plain_read(p, a) || adds_atomic(p, a) ||
           reads_too_late(p, a) || writes_too_late(p, a);
}

// Before does not touch these bytes here, and its atomics show that another thread may.
static bool reads_beside_atomic(product *p, const access *a) {
    if (!p->has_atomic || !(a->how & READS) || a->op->ordering ||
        sp_pair_is_private(p, a->span.base))
        return false;
    access like = *a;
    for (like.how = READS; like.how <= WRITES; like.how++)
        if (sp_pair_cover(p, &like, true).count)
            return false;
    for (uint32_t index = 0; index < p->steps.count; index++) {
        const step *at = &p->steps.at[index];
        bool races = (index < a->step || block_of(p, index)->in_cycle) &&
                     hands_over(p, index, &a->span, BEFORE);
        EACH_ACCESS(each, at, BEFORE)
            races |=
                each->op->ordering && sp_pair_overlap(p, &a->span, each, each->how).kind != APART;
        if (races)
            return !sp_pair_fail_at(p, a->op, "is new, and may race near", at->op[BEFORE]);
    }
    return false;
}

static bool leaks(product *p, const access *change) {
    const node_list *roots = is_free(change) ? sp_pair_roots(p, change->span.base) : NULL;
    for (uint32_t i = 0; roots && i < roots->count; i++)
        if (roots->at[i]->of[AFTER] || sp_pair_root_kind(roots->at[i]) != ROOT_OWN)
            return !sp_pair_fail(p, change->op, "is gone, though its block is not");
    return false;
}

bool sp_pair_is_doubtful(product *p) {
    bool doubtful = false, unsure = false;
    for (const step *at = p->steps.at; at < p->steps.at + p->steps.count; at++) {
        doubtful = doubtful || leans_on_plain_read(p, at);
        EACH_ACCESS(each, at, AFTER) {
            doubtful = doubtful || (each->unproved && may_race(p, each));
            unsure = unsure || (each->unproved && reads_beside_atomic(p, each));
        }
    }
    for (uint32_t i = 0; i < p->changes.count; i++)
        doubtful = doubtful || leaks(p, p->changes.at[i]);
    p->result->doubtful = doubtful;
    return doubtful || unsure;
}
