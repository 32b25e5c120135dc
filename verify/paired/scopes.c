// Renames after's alias scopes to the numbers that before gives them. The names are guessed from
// shared steps, but any one-to-one renaming keeps the meaning of after's tags.
#include "verify/paired/product.h"

struct scope_names {
    sp_map names[2], taken[2]; // of scopes, and of domains
    sp_map renamed;            // by after's tags
    uint32_t spare;
};

static const uint32_t *name_of(const struct scope_names *n, bool domain, uint32_t id) {
    return sp_map_get(&n->names[domain], &id, sizeof id);
}

static bool is_taken(const struct scope_names *n, bool domain, uint32_t id) {
    return sp_map_get(&n->taken[domain], &id, sizeof id);
}

static void suggest(product *p, bool domain, uint32_t id, uint32_t name) {
    struct scope_names *n = p->scope_names;
    if (name_of(n, domain, id) || is_taken(n, domain, name))
        return;
    *sp_map_slot(p->arena, &n->names[domain], &id, sizeof id) =
        sp_memdup(p->arena, &name, sizeof name);
    *sp_map_slot(p->arena, &n->taken[domain], &name, sizeof name) = n;
}

static void learn_list(product *p, const sp_scope *before, uint32_t count, const sp_scope *after,
                       uint32_t after_count) {
    for (uint32_t i = 0, j = 0; count == after_count && j < count; j++) {
        while (i < count && is_taken(p->scope_names, false, before[i].id))
            i++;
        if (i == count || name_of(p->scope_names, false, after[j].id))
            continue;
        suggest(p, false, after[j].id, before[i].id);
        suggest(p, true, after[j].domain, before[i].domain);
    }
}

// The beginnings of scopes tell the most, and the lists of those avoided the least.
static void learn_names(product *p) {
    p->scope_names = SP_NEW(p->arena, struct scope_names);
    p->scope_names->spare = UINT32_MAX;
    for (int round = 0; round < 3; round++) {
        for (uint32_t index = 0; index < p->steps.count; index++) {
            const step *at = &p->steps.at[index];
            const sp_tags *old = is_shared(at) ? at->op[BEFORE]->tags : NULL;
            const sp_tags *new = old ? at->op[AFTER]->tags : NULL;
            if (new && round == 2)
                learn_list(p, old->noalias, old->noalias_count, new->noalias, new->noalias_count);
            else if (new && (round || at->op[BEFORE]->op == SP_OP_SCOPE))
                learn_list(p, old->scopes, old->scope_count, new->scopes, new->scope_count);
        }
    }
}

static uint32_t renamed(product *p, bool domain, uint32_t id) {
    while (!name_of(p->scope_names, domain, id))
        suggest(p, domain, id, p->scope_names->spare--);
    return *name_of(p->scope_names, domain, id);
}

static const sp_scope *renamed_list(product *p, const sp_scope *scopes, uint32_t count) {
    sp_scope *list = SP_NEW_ARRAY(p->arena, sp_scope, count + 1);
    for (uint32_t i = 0; i < count; i++)
        list[i] = (sp_scope){renamed(p, false, scopes[i].id), renamed(p, true, scopes[i].domain)};
    return list;
}

const sp_tags *sp_pair_in_old_names(product *p, const sp_tags *tags) {
    if (!tags || (!tags->scope_count && !tags->noalias_count) ||
        p->a->func[BEFORE]->module == p->a->func[AFTER]->module)
        return tags;
    if (!p->scope_names)
        learn_names(p);
    void **known = sp_map_slot(p->arena, &p->scope_names->renamed, (const void *)&tags,
                               sizeof(const sp_tags *));
    if (!*known) {
        sp_tags *copy = *known = sp_memdup(p->arena, tags, sizeof *tags);
        copy->scopes = renamed_list(p, tags->scopes, tags->scope_count);
        copy->noalias = renamed_list(p, tags->noalias, tags->noalias_count);
    }
    return *known;
}
