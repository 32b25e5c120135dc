// What references promise about each other: effective types as paths, and `restrict` as scopes.
#include "bridge/gcc/importer.h"

enum { MOST_DOUBTED = 2000 };

static const sp_alias_type *set_named(importer *im, const node *number) {
    const char *name = sp_format(im->arena, "set %d", (int)sp_gcc_number(number));
    void **slot = sp_map_slot(im->arena, &im->paths, name, strlen(name));
    if (!*slot)
        *slot =
            sp_memdup(&im->module->arena, &(sp_alias_type){.name = name}, sizeof(sp_alias_type));
    return *slot;
}

typedef SP_VEC(sp_alias_member) members;

static void add_held(importer *im, members *list, const node *innermost) {
    for (const node *set = sp_gcc_find(im->pair->first, "set"); set;
         set = sp_gcc_find(set->next, "set")) {
        SP_GCC_EACH(held, sp_gcc_is(set->first, innermost->word) ? set->first->next : NULL) {
            sp_alias_member member = {set_named(im, held), SP_PATH_HOLDS};
            SP_PUSH(&im->module->arena, *list, member);
        }
    }
}

const sp_alias_type *sp_gcc_path(importer *im, const node *path) {
    SP_VEC(int64_t) key = {0};
    SP_GCC_EACH(it, path->first)
    SP_PUSH(im->arena, key, sp_gcc_number(it));
    const sp_alias_type *known = sp_map_get(&im->paths, key.at, key.count * sizeof *key.at);
    if (known)
        return known;
    members list = {0};
    for (const node *set = path->first; set && set->next; set = set->next->next) {
        int64_t position = sp_gcc_number(set->next);
        sp_alias_member level = {set_named(im, set),
                                 position < 0 ? SP_PATH_ANYWHERE : (uint64_t)position};
        SP_PUSH(&im->module->arena, list, level);
        if (position < 0)
            add_held(im, &list, set);
    }
    sp_alias_type made = {NULL, list.count, true, list.at};
    return *sp_map_slot(im->arena, &im->paths, key.at, key.count * sizeof *key.at) =
               sp_memdup(&im->module->arena, &made, sizeof made);
}

static const node *promise_of(const node *ref, const char *word) {
    return sp_gcc_find(NTH(ref, 3), word);
}

static bool is_variable(const sp_value *root) {
    return root->op == SP_OP_GLOBAL || root->op == SP_OP_LOCAL;
}

// An inlined callee's `restrict` holds for one call of it, and so is left out.
sp_tags *sp_gcc_tags(importer *im, place of) {
    const node *path = of.ref ? promise_of(of.ref, "path") : NULL;
    bool is_restricted = of.ref && !im->frame->caller && promise_of(of.ref, "restrict");
    const sp_value *root = of.pointer;
    while (root->op == SP_OP_PTRADD)
        root = root->args[0];
    im->made->has_records |=
        of.ref && !is_variable(root) && (!of.type.ir || promise_of(of.ref, "member"));
    if (!path && !is_restricted)
        return NULL;
    sp_tags *tags = SP_NEW(&im->module->arena, sp_tags);
    tags->base = tags->access = path ? sp_gcc_path(im, path) : NULL;
    SP_PUSH(im->arena, im->accesses, (access){tags, of.ref, root, im->is_before, is_restricted});
    return tags;
}

static void add_scope(importer *im, const sp_scope **list, uint32_t *count, sp_scope added) {
    // The room doubles at each power of two.
    if (!(*count & (*count - 1))) {
        sp_scope *grown = SP_NEW_ARRAY(&im->module->arena, sp_scope, *count ? 2 * *count : 1);
        for (uint32_t i = 0; i < *count; i++)
            grown[i] = (*list)[i];
        *list = grown;
    }
    ((sp_scope *)*list)[(*count)++] = added;
}

// References of one clique and of different bases do not overlap.
static sp_scope restrict_scope(const access *of) {
    const node *promise = promise_of(of->ref, "restrict");
    uint32_t clique = (uint16_t)number_at(promise, 0);
    return (sp_scope){clique << 16 | (uint16_t)number_at(promise, 1), clique};
}

static void add_restrictions(importer *im) {
    SP_VEC(sp_scope) all = {0};
    sp_map seen = {0};
    const access *end = im->accesses.at + im->accesses.count;
    for (const access *it = im->accesses.at; it < end; it++) {
        sp_scope own = it->is_restricted ? restrict_scope(it) : (sp_scope){0};
        void **slot = sp_map_slot(im->arena, &seen, &own, sizeof own);
        if (it->is_restricted && !*slot)
            SP_PUSH(im->arena, all, own);
        *slot = im;
    }
    for (const access *it = im->accesses.at; it < end; it++) {
        if (!it->is_restricted)
            continue;
        sp_scope own = restrict_scope(it);
        for (uint32_t i = 0; i < all.count; i++)
            if (all.at[i].domain == own.domain && all.at[i].id != own.id)
                add_scope(im, &it->tags->noalias, &it->tags->noalias_count, all.at[i]);
        if (it->tags->noalias_count)
            add_scope(im, &it->tags->scopes, &it->tags->scope_count, own);
    }
}

static bool same_root(const sp_value *a, const sp_value *b) {
    return a == b || (a->op == SP_OP_GLOBAL && b->op == SP_OP_GLOBAL && a->global == b->global);
}

static bool is_component(const access *it) {
    return it->tags->access->members->offset != SP_PATH_ANYWHERE || promise_of(it->ref, "index") ||
           promise_of(it->ref, "offset");
}

// GCC also goes by array indexes, and by the sizes of types and variables, which a path leaves out.
static bool may_be_apart(const access *a, const access *b) {
    if (!a->tags->access || !b->tags->access || same_root(a->root, b->root) ||
        sp_types_exclude(a->tags, b->tags))
        return false;
    if (is_variable(a->root) != is_variable(b->root))
        return is_component(is_variable(a->root) ? b : a);
    return is_component(a) && is_component(b) && !sp_gcc_same_nodes(NTH(a->ref, 3), NTH(b->ref, 3));
}

// Cliques count from 1, which leaves domain 0 free, and the numbers of its scopes.
static void add_doubts(importer *im) {
    uint32_t count = 0;
    while (count < im->accesses.count && im->accesses.at[count].is_before)
        count++;
    if (count > MOST_DOUBTED)
        im->made->doubt = "it has too many typed accesses to tell which GCC takes to be apart";
    for (uint32_t i = 0; count <= MOST_DOUBTED && i < count; i++) {
        sp_tags *tags = im->accesses.at[i].tags;
        add_scope(im, &tags->scopes, &tags->scope_count, (sp_scope){i, 0});
        for (uint32_t j = 0; j < i; j++)
            if (may_be_apart(&im->accesses.at[i], &im->accesses.at[j]))
                add_scope(im, &tags->noalias, &tags->noalias_count, (sp_scope){j, 0});
    }
}

void sp_gcc_add_scopes(importer *im) {
    add_restrictions(im);
    if (im->reading.to_refute)
        add_doubts(im);
}
