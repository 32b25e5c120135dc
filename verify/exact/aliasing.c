// What accesses promise about each other. Alias tags: two accesses whose tags exclude each other,
// one a write, must not overlap. A call's accesses are known only byte by byte, so they are checked
// at the probe.
#include "core/ir/compare.h"
#include "verify/exact/encoder.h"

static bool has_type_tag(const sp_value *op) {
    return op->tags && op->tags->access;
}

static bool lists(const sp_tags *tags, sp_scope scope) {
    for (uint32_t i = 0; tags && i < tags->scope_count; i++)
        if (tags->scopes[i].id == scope.id)
            return true;
    return false;
}

// Whether the scope has been started anew since the nth tagged access.
static sp_term restarted(sp_x_side *side, sp_scope scope, uint32_t since) {
    sp_term any = sp_x_false(side->x);
    for (uint32_t i = since; i < side->tagged.count; i++)
        if (side->tagged.at[i].op->op == SP_OP_SCOPE && lists(side->tagged.at[i].op->tags, scope))
            any = sp_t_or(side->x->t, any, side->tagged.at[i].reach);
    return any;
}

// Whether, in some domain, `avoider` stays apart from all the scopes that `member` is in.
static sp_term avoids(sp_x_side *side, const sp_tags *avoider, const sp_tags *member,
                      uint32_t since) {
    sp_encoder *x = side->x;
    sp_tags avoided = {.scope_count = avoider->noalias_count, .scopes = avoider->noalias};
    sp_term any = sp_x_false(x);
    for (uint32_t i = 0; i < member->scope_count; i++) {
        sp_term all = sp_x_true(x);
        for (uint32_t j = 0; j < member->scope_count; j++) {
            sp_scope scope = member->scopes[j];
            if (scope.domain == member->scopes[i].domain)
                all = lists(&avoided, scope) ? sp_x_unless(x, all, restarted(side, scope, since))
                                             : sp_x_false(x);
        }
        any = sp_t_or(x->t, any, all);
    }
    return any;
}

static sp_term collide(sp_encoder *x, const sp_x_tagged *a, const sp_x_tagged *b) {
    sp_terms *t = x->t;
    sp_term conflict = sp_t_or(t, sp_t_and(t, a->writes, sp_t_or(t, b->reads, b->writes)),
                               sp_t_and(t, a->reads, b->writes));
    if (sp_t_is_false(conflict))
        return conflict;
    return sp_t_and(t, conflict, sp_x_overlap(x, a->place, a->length, b->place, b->length));
}

static void retype(sp_x_side *side, sp_x_tagged *earlier, sp_term when) {
    sp_terms *t = side->x->t;
    when = sp_t_and(t, side->now.reach, when);
    earlier->retyped = earlier->retyped ? sp_t_or(t, earlier->retyped, when) : when;
}

void sp_x_forget_types(sp_x_side *side, sp_term when, sp_x_place place, sp_term length) {
    sp_encoder *x = side->x;
    for (uint32_t i = 0; i < side->tagged.count && !sp_t_is_false(when); i++) {
        sp_x_tagged *old = &side->tagged.at[i];
        if (has_type_tag(old->op) && old->length)
            retype(side, old,
                   sp_t_and(x->t, when,
                            length ? sp_x_overlap(x, old->place, old->length, place, length)
                                   : sp_x_same_object(x, old->place.object, place.object)));
    }
}

void sp_x_let_retype(sp_x_side *side, const sp_x_call *call) {
    for (uint32_t i = 0; i < side->tagged.count; i++) {
        sp_x_tagged *old = &side->tagged.at[i];
        if (has_type_tag(old->op) && old->length && old->op != call->op)
            retype(side, old, sp_x_may_write(side->x, call, sp_x_at(old->place.object, NULL)));
    }
}

// LLVM trusts the tags only where it cannot see the overlap.
static sp_term types_exclude(sp_x_side *side, const sp_x_tagged *earlier,
                             const sp_x_tagged *later) {
    sp_encoder *x = side->x;
    bool has_call = earlier->op->op == SP_OP_CALL || later->op->op == SP_OP_CALL;
    if (!sp_types_exclude(earlier->op->tags, later->op->tags) ||
        (!has_call && sp_t_is_true(sp_x_overlap(x, earlier->place, earlier->length, later->place,
                                                later->length))))
        return sp_x_false(x);
    return earlier->retyped ? sp_t_not(x->t, earlier->retyped) : sp_x_true(x);
}

void sp_x_note_tags(sp_x_side *side, sp_x_tagged access) {
    sp_encoder *x = side->x;
    const sp_tags *tags = access.op->tags;
    for (uint32_t i = 0; tags && access.op->op != SP_OP_SCOPE && i < side->tagged.count; i++) {
        const sp_x_tagged *earlier = &side->tagged.at[i];
        const sp_tags *other = earlier->op->tags;
        // The two ends of one copy are not held to its tags.
        bool same_copy = earlier->op == access.op && i + 1 == side->tagged.count &&
                         sp_t_is_false(earlier->writes) && sp_t_is_false(access.reads);
        if (earlier->op->op == SP_OP_SCOPE || same_copy || !sp_tags_exclude(tags, other))
            continue;
        sp_term exclude = SP_T_ANY(x->t, types_exclude(side, earlier, &access),
                                   avoids(side, tags, other, i), avoids(side, other, tags, i));
        sp_term both_run =
            sp_x_guard_implies(access.reach, earlier->reach) ? sp_x_true(x) : earlier->reach;
        sp_x_undefined(side, SP_T_ALL(x->t, both_run, exclude, collide(x, earlier, &access)));
    }
    if (access.writes)
        sp_x_forget_types(side, access.writes, access.place, access.length);
    if (tags)
        SP_PUSH(&x->t->arena, side->tagged, access);
}
