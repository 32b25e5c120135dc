#include "core/ir/tags.h"

static const sp_alias_type *parent(const sp_alias_type *type) {
    return type->member_count ? type->members[0].type : NULL;
}

static const sp_alias_type *common_ancestor(const sp_alias_type *a, const sp_alias_type *b) {
    for (; a; a = parent(a))
        for (const sp_alias_type *other = b; other; other = parent(other))
            if (a == other)
                return a;
    return NULL;
}

// Steps to the member that holds `offset`, which becomes relative to it.
static const sp_alias_type *member_at(const sp_alias_type *type, uint64_t *offset) {
    for (uint32_t i = type->member_count; i--;)
        if (type->members[i].offset <= *offset) {
            *offset -= type->members[i].offset;
            return type->members[i].type;
        }
    return NULL;
}

typedef enum { UNRELATED, APART, MAY_OVERLAP } nesting;

// Follows the outer access's path down to the inner one's base, if it passes there.
static nesting nest(const sp_tags *outer, const sp_tags *inner, const sp_alias_type *common) {
    if (outer->base == outer->access && outer->access == common)
        return MAY_OVERLAP;
    uint64_t offset = outer->offset;
    for (const sp_alias_type *type = outer->base; type; type = member_at(type, &offset))
        if (type == inner->base)
            return offset == inner->offset || type == outer->access || inner->base == inner->access
                       ? MAY_OVERLAP
                       : APART;
    return UNRELATED;
}

bool sp_types_exclude(const sp_tags *a, const sp_tags *b) {
    if (!a || !b || !a->access || !b->access)
        return false;
    const sp_alias_type *common = common_ancestor(a->access, b->access);
    if (!common)
        return false; // different type systems
    nesting found = nest(a, b, common);
    return (found == UNRELATED ? nest(b, a, common) : found) != MAY_OVERLAP;
}

static bool lists(const sp_scope *scopes, uint32_t count, uint32_t id) {
    for (uint32_t i = 0; i < count; i++)
        if (scopes[i].id == id)
            return true;
    return false;
}

static bool avoids_domain(const sp_tags *avoider, const sp_tags *other, uint32_t domain) {
    for (uint32_t i = 0; i < other->scope_count; i++)
        if (other->scopes[i].domain == domain &&
            !lists(avoider->noalias, avoider->noalias_count, other->scopes[i].id))
            return false;
    return true;
}

static bool avoids(const sp_tags *avoider, const sp_tags *other) {
    for (uint32_t i = 0; avoider->noalias_count && i < other->scope_count; i++)
        if (avoids_domain(avoider, other, other->scopes[i].domain))
            return true;
    return false;
}

bool sp_scopes_exclude(const sp_tags *a, const sp_tags *b) {
    return a && b && (avoids(a, b) || avoids(b, a));
}
