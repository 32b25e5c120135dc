#include "core/ir/compare.h"

#include <string.h>

// Deeper type trees count as different.
enum { DEEPEST_ALIAS_TYPE = 256 };

static bool same_constant(const sp_value *x, const sp_value *y) {
    for (size_t i = 0; (x->words || y->words) && i < (x->type->bits + 63) / 64; i++)
        if ((x->words ? x->words[i] : 0) != (y->words ? y->words[i] : 0))
            return false;
    return true;
}

bool sp_same_operation(const sp_value *x, const sp_value *y) {
    if (x->op != y->op || x->aux != y->aux || x->arg_count != y->arg_count ||
        !sp_type_equal(x->type, y->type) || !sp_text_equal(x->text, y->text) ||
        !sp_text_equal(x->unmodelled, y->unmodelled))
        return false;
    if (x->op == SP_OP_GLOBAL)
        return !strcmp(x->global->name, y->global->name);
    return x->op != SP_OP_CONST || same_constant(x, y);
}

static bool same_type(sp_arena *arena, sp_like_types *like, const sp_alias_type *x,
                      const sp_alias_type *y, uint32_t depth) {
    if (x == y || !x || !y || depth > DEEPEST_ALIAS_TYPE)
        return x == y;
    const sp_alias_type *key[] = {x, y};
    if (sp_map_get(like, (const void *)key, sizeof key))
        return true;
    bool same = sp_text_equal(x->name, y->name) && x->member_count == y->member_count &&
                x->is_path == y->is_path;
    for (uint32_t i = 0; same && i < x->member_count; i++)
        same = x->members[i].offset == y->members[i].offset &&
               same_type(arena, like, x->members[i].type, y->members[i].type, depth + 1);
    if (same)
        *sp_map_slot(arena, like, (const void *)key, sizeof key) = like;
    return same;
}

bool sp_scopes_equal(const sp_scope *x, uint32_t x_count, const sp_scope *y, uint32_t y_count) {
    for (uint32_t i = 0; x_count == y_count && i < x_count; i++)
        if (x[i].id != y[i].id || x[i].domain != y[i].domain)
            return false;
    return x_count == y_count;
}

bool sp_tags_equal(sp_arena *arena, sp_like_types *like, const sp_tags *x, const sp_tags *y) {
    if (x == y || !x || !y)
        return x == y;
    bool same =
        x->field_count == y->field_count && sp_tags_equal(arena, like, x->source, y->source);
    for (size_t i = 0; same && i < x->field_count; i++) {
        const sp_tagged_field *a = &x->fields[i], *b = &y->fields[i];
        same = a->start == b->start && a->size == b->size && a->offset == b->offset &&
               same_type(arena, like, a->base, b->base, 0) &&
               same_type(arena, like, a->access, b->access, 0);
    }
    return same && x->offset == y->offset && same_type(arena, like, x->base, y->base, 0) &&
           same_type(arena, like, x->access, y->access, 0) &&
           sp_scopes_equal(x->scopes, x->scope_count, y->scopes, y->scope_count) &&
           sp_scopes_equal(x->noalias, x->noalias_count, y->noalias, y->noalias_count);
}
