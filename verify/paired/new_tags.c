// After's alias tags are promises. Each pair of accesses that they keep apart must be kept apart by
// before's tags, or be apart in any case. Accesses with the same tags on both sides form a class.
#include "core/ir/compare.h"
#include "verify/paired/product.h"
#include "verify/symbolic/tags.h"

typedef struct member {
    uint32_t step;
    const access *access; // NULL for what a call reaches by none of its operands
} member;

typedef struct class {
    const sp_tags *tags[2];
    bool writes, unchanged;
    SP_VEC(member) members;
} class;

typedef struct classifier {
    product *p;
    sp_map by_tags, like_types;
    SP_VEC(class *) classes;
    node_list joined; // locals of which before may keep accesses apart by a new lifetime
    bool beginnings_differ;
} classifier;

static bool same_tags(classifier *c, const sp_tags *x, const sp_tags *y) {
    return sp_tags_equal(c->p->arena, &c->like_types, x, y);
}

static bool may_touch_joined(const classifier *c, member m) {
    for (uint32_t i = 0; i < c->joined.count; i++) {
        span whole = {c->joined.at[i], 0, OPEN, .loose = true};
        if (sp_pair_touches(c->p, m.step, AFTER, &whole, READS | WRITES))
            return true;
    }
    return false;
}

static void enrol(classifier *c, const sp_tags *before, member m, bool writes) {
    product *p = c->p;
    before = may_touch_joined(c, m) ? NULL : before;
    const sp_tags *after = sp_pair_in_old_names(p, p->steps.at[m.step].op[AFTER]->tags);
    uintptr_t key[] = {(uintptr_t)before, (uintptr_t)after, writes};
    void **slot = sp_map_slot(p->arena, &c->by_tags, key, sizeof key);
    class *found = *slot;
    if (!found) {
        *slot = found = SP_NEW(p->arena, class);
        *found = (class){{before, after}, writes, .unchanged = same_tags(c, before, after)};
        SP_PUSH(p->arena, c->classes, found);
    }
    SP_PUSH(p->arena, found->members, m);
}

static bool in_same_scopes(const product *p, uint32_t x, uint32_t y) {
    for (uint32_t i = 0; i < p->scope_steps.count; i++)
        if (p->steps.at[x].block != p->steps.at[y].block ||
            (p->scope_steps.at[i] > x) != (p->scope_steps.at[i] > y))
            return false;
    return true;
}

static void enrol_access(classifier *c, const access *a) {
    const step *at = &c->p->steps.at[a->step];
    member m = {a->step, a};
    if (is_shared(at) && !a->redirected) {
        enrol(c, at->op[BEFORE]->tags, m, a->how & WRITES);
        return;
    }
    access_list cover = sp_pair_cover(c->p, a, false);
    for (uint32_t i = 0; i < cover.count; i++) {
        bool carry = in_same_scopes(c->p, a->step, cover.at[i]->step) &&
                     sp_pair_tags_carry(c->p, cover.at[i], a);
        enrol(c, carry ? cover.at[i]->op->tags : NULL, m, a->how & WRITES);
    }
    if (!cover.count)
        enrol(c, NULL, m, a->how & WRITES);
}

// The two may be of different turns of a loop.
static span at_any_time(const product *p, const access *a) {
    span s = a->span;
    s.tagged = NULL;
    return block_of(p, a->step)->in_cycle ? sp_pair_across(s, &(edge){0}) : s;
}

static bool members_apart(product *p, member x, member y) {
    if (!x.access && !y.access)
        return false;
    if (!x.access)
        return members_apart(p, y, x);
    span piece = at_any_time(p, x.access);
    if (!y.access)
        return !sp_pair_others_touch(p, y.step, AFTER, &piece, READS | WRITES);
    if (block_of(p, y.step)->in_cycle)
        piece = sp_pair_across(piece, &(edge){0});
    return (x.step == y.step && !block_of(p, x.step)->in_cycle) || !y.access->how ||
           sp_pair_overlap(p, &piece, y.access, y.access->how & READS ? READS : WRITES).kind ==
               APART;
}

static bool has_only_roots(product *p, member m, bool globals) {
    const node_list *roots = m.access ? sp_pair_roots(p, m.access->span.base) : NULL;
    for (uint32_t i = 0; roots && i < roots->count; i++)
        if (globals ? sp_pair_root_kind(roots->at[i]) != ROOT_GLOBAL : !is_on_stack(roots->at[i]))
            return false;
    return roots;
}

// Arguments that are apart in each call may not be from one call to the next.
static bool apart_across_calls(product *p, member x, member y) {
    return has_only_roots(p, x, false) || has_only_roots(p, y, false) ||
           (has_only_roots(p, x, true) && has_only_roots(p, y, true));
}

// Whether the access is in the scopes that it was in, or in none.
static bool keeps_scopes(const sp_tags *const tags[2]) {
    return tags[BEFORE] && (!tags[AFTER]->scope_count ||
                            sp_scopes_equal(tags[BEFORE]->scopes, tags[BEFORE]->scope_count,
                                            tags[AFTER]->scopes, tags[AFTER]->scope_count));
}

static bool classes_apart(classifier *c, const class *x, const class *y) {
    if ((!x->writes && !y->writes) || !sp_tags_exclude(x->tags[AFTER], y->tags[AFTER]) ||
        sp_types_exclude(x->tags[BEFORE], y->tags[BEFORE]))
        return true;
    // Before's scopes hold only between their beginnings, so after's must be the same scopes.
    bool same_spans = !c->p->scope_steps.count ||
                      (!c->beginnings_differ && !sp_types_exclude(x->tags[AFTER], y->tags[AFTER]) &&
                       keeps_scopes(x->tags) && keeps_scopes(y->tags));
    if (same_spans && sp_scopes_exclude(x->tags[BEFORE], y->tags[BEFORE]))
        return true;
    bool outlast = sp_scopes_outlast_call(c->p->steps.at[x->members.at->step].op[AFTER],
                                          c->p->steps.at[y->members.at->step].op[AFTER],
                                          c->p->options->granted);
    for (uint32_t i = 0; i < x->members.count; i++)
        for (uint32_t j = 0; j < y->members.count; j++)
            if (!sp_pair_work(c->p) || !members_apart(c->p, x->members.at[i], y->members.at[j]) ||
                (outlast && !apart_across_calls(c->p, x->members.at[i], y->members.at[j])))
                return sp_pair_fail_at(c->p, c->p->steps.at[x->members.at[i].step].op[AFTER],
                                       "has alias tags that may not hold against",
                                       c->p->steps.at[y->members.at[j].step].op[AFTER]);
    return true;
}

static void classify(classifier *c, uint32_t index) {
    const step *at = &c->p->steps.at[index];
    const sp_value *op = at->op[AFTER];
    if (op_of(at)->op == SP_OP_SCOPE) {
        c->beginnings_differ |=
            !op || !same_tags(c, at->op[BEFORE]->tags, sp_pair_in_old_names(c->p, op->tags));
        return;
    }
    if (!op || !op->tags)
        return;
    EACH_ACCESS(each, at, AFTER)
        if (each->how && each->span.size)
            enrol_access(c, each);
    if (op->op == SP_OP_CALL)
        enrol(c, at->op[BEFORE]->tags, (member){index, NULL}, true);
}

bool sp_pair_tags_hold(product *p) {
    classifier c = {.p = p};
    for (uint32_t i = 0; i < p->locals.count; i++)
        if (sp_pair_joins_lifetimes(p, p->locals.at[i]))
            SP_PUSH(p->arena, c.joined, p->locals.at[i]);
    for (uint32_t index = 0; index < p->steps.count; index++)
        classify(&c, index);
    for (uint32_t i = 0; i < c.classes.count; i++) {
        const class *x = c.classes.at[i];
        for (uint32_t j = 0; (!x->unchanged || c.beginnings_differ) && j < c.classes.count; j++)
            if (!classes_apart(&c, x, c.classes.at[j]))
                return false;
    }
    return true;
}
