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

static uint32_t level_count(const sp_alias_type *path) {
    uint32_t count = 0;
    while (count < path->member_count && path->members[count].offset <= SP_PATH_ANYWHERE)
        count++;
    return count;
}

// How many of the inner path's levels go as the outer's do from `first` on.
static uint32_t shared_levels(const sp_alias_type *outer, uint32_t first,
                              const sp_alias_type *inner) {
    uint32_t count = 0, limits[] = {level_count(outer) - first, level_count(inner)};
    while (count < limits[0] && count < limits[1] &&
           outer->members[first + count].type == inner->members[count].type &&
           outer->members[first + count].offset == inner->members[count].offset)
        count++;
    return count;
}

// Whether the inner path may start within the outer one, and not leave it by another field.
static bool path_reaches(const sp_alias_type *outer, const sp_alias_type *inner) {
    for (uint32_t i = 0; inner->member_count && i < outer->member_count; i++) {
        const sp_alias_member *own = &outer->members[i], *other = inner->members;
        if (own->type != other->type)
            continue;
        uint32_t same = own->offset < SP_PATH_ANYWHERE ? shared_levels(outer, i, inner) : 0;
        if (i + same == outer->member_count || same == inner->member_count ||
            own[same].type != other[same].type || own[same].offset >= SP_PATH_ANYWHERE ||
            other[same].offset >= SP_PATH_ANYWHERE)
            return true;
    }
    return false;
}

// The weak one may leave out outer levels, and stop short of the inner ones.
bool sp_path_implies(const sp_alias_type *strong, const sp_alias_type *weak) {
    uint32_t levels = level_count(strong), wanted = level_count(weak);
    for (uint32_t i = 0; wanted && i + wanted <= levels; i++) {
        uint32_t same = shared_levels(strong, i, weak);
        if (same == wanted ||
            (same + 1 == wanted && weak->members[same].offset == SP_PATH_ANYWHERE &&
             weak->members[same].type == strong->members[i + same].type))
            return true;
    }
    return false;
}

bool sp_types_exclude(const sp_tags *a, const sp_tags *b) {
    if (!a || !b || !a->access || !b->access)
        return false;
    if (a->access->is_path || b->access->is_path)
        return a->access->is_path && b->access->is_path && a->access != b->access &&
               !path_reaches(a->access, b->access) && !path_reaches(b->access, a->access);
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
