// Alias tags ('tbaa', 'alias.scope' and 'noalias' Metadata). Two accesses whose tags exclude each
// other, one of them a write, do not overlap, unless the bytes may have got another type in between
// (retyping.c), or a scope has begun anew.
#include <string.h>

#include "verify/semantics/semantics.h"

enum { DEEPEST_TYPE = 256 };

static const labels none = {0};

// One object for all types of one structure, whichever module they are of.
static const sp_alias_type *shared_type(step *s, const sp_alias_type *type, uint32_t depth) {
    context *c = s->c;
    if (!type)
        return NULL;
    const sp_alias_type *known = sp_map_get(&c->alias_types, (const void *)&type, sizeof(void *));
    if (known)
        return known;
    if (depth > DEEPEST_TYPE)
        sp_c_stop(s, "an alias type is nested too deeply");
    sp_alias_member *members = SP_NEW_ARRAY(c->arena, sp_alias_member, type->member_count + 1);
    for (uint32_t i = 0; i < type->member_count; i++)
        members[i] = (sp_alias_member){shared_type(s, type->members[i].type, depth + 1),
                                       type->members[i].offset};
    members[type->member_count].offset = sp_e_name(c, type->name)->id * UINT64_C(2) + type->is_path;
    void **slot =
        sp_map_slot(c->arena, &c->alias_types, members, (type->member_count + 1) * sizeof *members);
    if (!*slot)
        *slot = sp_memdup(c->arena,
                          &(sp_alias_type){type->name, type->member_count, type->is_path, members},
                          sizeof *type);
    void *shared = *slot;
    return *sp_map_slot(c->arena, &c->alias_types, (const void *)&type, sizeof(void *)) = shared;
}

static sp_scope shared_scope(const frame *f, sp_scope scope) {
    const sp_scope *name = sp_map_get(&f->scope_names, &scope.id, sizeof scope.id);
    return name ? *name : scope;
}

static const sp_scope *shared_scopes(step *s, const sp_scope *scopes, uint32_t count) {
    sp_scope *shared = SP_NEW_ARRAY(s->c->arena, sp_scope, count);
    for (uint32_t i = 0; i < count; i++) {
        if (s->frame->side == TGT &&
            !sp_map_get(&s->frame->scope_names, &scopes[i].id, sizeof scopes->id))
            sp_c_stop(s, "an alias scope has no counterpart");
        shared[i] = shared_scope(s->frame, scopes[i]);
    }
    return shared;
}

// `place` is where the op's bytes start, which the layout of a struct's copy is counted from.
static labels *labels_with(step *s, const sp_tags *tags, sp_term place) {
    context *c = s->c;
    const sp_value *op = s->op;
    bool promises = op->unmodelled && sp_is_only_promise(op->unmodelled);
    if (!tags && !promises)
        return NULL;
    // Its claim would be true of it alone, and of no second access to the same bytes.
    if (op->op != SP_OP_LOAD && sp_scopes_exclude(tags, tags))
        sp_c_stop(s, "a write whose alias scopes exclude itself is not modelled");
    labels *made = SP_NEW(c->arena, labels);
    if (promises)
        made->promise = sp_e_pair(c, sp_e_name(c, op->unmodelled), place);
    if (tags)
        made->tags = (sp_tags){.base = shared_type(s, tags->base, 0),
                               .access = shared_type(s, tags->access, 0),
                               .offset = tags->offset,
                               .scope_count = tags->scope_count,
                               .noalias_count = tags->noalias_count,
                               .scopes = shared_scopes(s, tags->scopes, tags->scope_count),
                               .noalias = shared_scopes(s, tags->noalias, tags->noalias_count)};
    return made;
}

const labels *sp_e_labels(step *s, sp_term place) {
    return labels_with(s, s->op->tags, place);
}

const labels *sp_e_access_labels(step *s, uint32_t operand, sp_term place) {
    labels *made = labels_with(s, operand ? sp_source_tags(s->op->tags) : s->op->tags, place);
    if (!made || s->frame->side == SRC)
        return made;
    // A layout is claimed part by part.
    if (made->promise && sp_e_layout_says_all(s->op))
        made->promise = NULL;
    if (sp_e_is_closed(s, operand))
        made->tags = (sp_tags){0};
    const sp_tags *tags = &made->tags;
    return made->promise || tags->access || tags->scope_count || tags->noalias_count ? made : NULL;
}

const labels *sp_e_field_labels(step *s, const sp_tagged_field *field) {
    labels made = {.tags = {.base = shared_type(s, field->base, 0),
                            .access = shared_type(s, field->access, 0),
                            .offset = field->offset},
                   .promise = field->access ? NULL : sp_e_name(s->c, "padding")};
    return sp_memdup(s->c->arena, &made, sizeof made);
}

static bool lists(const sp_scope *scopes, uint32_t count, sp_scope wanted, bool by_domain) {
    for (uint32_t i = 0; i < count; i++)
        if (scopes[i].domain == wanted.domain && (by_domain || scopes[i].id == wanted.id))
            return true;
    return false;
}

// A scalar type's tag excludes no more than that of a type below it.
bool sp_e_type_implies(const labels *of_strong, const labels *of_weak) {
    const sp_tags *strong = &(of_strong ? of_strong : &none)->tags,
                  *weak = &(of_weak ? of_weak : &none)->tags;
    if (!weak->access || (strong->base == weak->base && strong->access == weak->access &&
                          strong->offset == weak->offset))
        return true;
    if (weak->access->is_path || (strong->access && strong->access->is_path))
        return strong->access && strong->access->is_path && weak->access->is_path &&
               sp_path_implies(strong->access, weak->access);
    for (const sp_alias_type *type = strong->access; type && weak->base == weak->access;
         type = type->member_count == 1 ? type->members[0].type : NULL)
        if (type == weak->access)
            return true;
    return false;
}

// Within a domain, an access that is in more scopes is kept apart from fewer others.
bool sp_e_labels_imply(const labels *strong, const labels *weak) {
    if (!weak || strong == weak)
        return true;
    strong = strong ? strong : &none;
    const sp_tags *a = &strong->tags, *b = &weak->tags;
    bool implies =
        (!weak->promise || weak->promise == strong->promise) && sp_e_type_implies(strong, weak);
    for (uint32_t i = 0; implies && i < b->noalias_count; i++)
        implies = lists(a->noalias, a->noalias_count, b->noalias[i], false);
    for (uint32_t i = 0; implies && i < b->scope_count; i++)
        implies = lists(a->scopes, a->scope_count, b->scopes[i], true);
    for (uint32_t i = 0; implies && i < a->scope_count; i++)
        implies = !lists(b->scopes, b->scope_count, a->scopes[i], true) ||
                  lists(b->scopes, b->scope_count, a->scopes[i], false);
    return implies;
}

bool sp_e_labels_mention(const labels *with, const labels *scopes) {
    const sp_tags *tags = &with->tags;
    for (uint32_t i = 0; scopes && i < scopes->tags.scope_count; i++)
        if (lists(tags->scopes, tags->scope_count, scopes->tags.scopes[i], false) ||
            lists(tags->noalias, tags->noalias_count, scopes->tags.scopes[i], false))
            return true;
    return !scopes && (tags->scope_count || tags->noalias_count);
}

// A scope keeps nothing apart unless some access is in it, and another avoids it.
enum { IN_SCOPE = 1, AVOIDS_SCOPE = 2 };

static void note(context *c, frame *f, const sp_scope *scopes, uint32_t count, uint32_t how) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key[] = {shared_scope(f, scopes[i]).id, how};
        *sp_map_slot(c->arena, &f->scopes_used, key, sizeof key) = f;
    }
}

void sp_e_note_scopes(context *c, frame *f, const sp_value *op) {
    for (const sp_tags *tags = op->tags; tags && op->op != SP_OP_SCOPE; tags = tags->source) {
        note(c, f, tags->scopes, tags->scope_count, IN_SCOPE);
        note(c, f, tags->noalias, tags->noalias_count, AVOIDS_SCOPE);
    }
}

bool sp_e_scopes_are_used(const frame *by, const labels *scopes) {
    for (uint32_t i = 0; scopes && i < scopes->tags.scope_count; i++) {
        uint32_t in[] = {scopes->tags.scopes[i].id, IN_SCOPE}, avoids[] = {in[0], AVOIDS_SCOPE};
        if (sp_map_get(&by->scopes_used, in, sizeof in) &&
            sp_map_get(&by->scopes_used, avoids, sizeof avoids))
            return true;
    }
    return false;
}
