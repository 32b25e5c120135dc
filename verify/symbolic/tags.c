#include "verify/symbolic/tags.h"

static sp_tags type_of(const sp_tags *tags, sp_byte_range bytes) {
    for (size_t i = 0; !tags->access && bytes.start < bytes.end && i < tags->field_count; i++) {
        sp_tagged_field field = tags->fields[i];
        if (bytes.start >= 0 && field.start <= (uint64_t)bytes.start &&
            (uint64_t)bytes.end - field.start <= field.size)
            return (sp_tags){.base = field.base, .access = field.access, .offset = field.offset};
    }
    return (sp_tags){.base = tags->base, .access = tags->access, .offset = tags->offset};
}

// The tag without the first step of its path, and past the last one that of the parent type.
static sp_tags more_general(sp_tags tag) {
    for (uint32_t i = tag.base->member_count; i--;) {
        sp_alias_member member = tag.base->members[i];
        if (member.offset <= tag.offset)
            return (sp_tags){.base = member.type,
                             .access = tag.base == tag.access ? member.type : tag.access,
                             .offset = tag.offset - member.offset};
    }
    return (sp_tags){0};
}

bool sp_type_follows(const sp_value *strong, sp_byte_range bytes, const sp_value *weak) {
    if (!sp_has_type_tag(weak) || !strong->tags)
        return !sp_has_type_tag(weak);
    sp_arena arena = {0};
    sp_like_types like = {0};
    sp_tags wanted = type_of(weak->tags, (sp_byte_range){0}), known = type_of(strong->tags, bytes);
    while (known.base && !sp_tags_equal(&arena, &like, &known, &wanted))
        known = more_general(known);
    sp_arena_free(&arena);
    return known.base;
}

static bool begins(const sp_func *func, sp_scope scope) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            for (uint32_t i = 0; op->op == SP_OP_SCOPE && op->tags && i < op->tags->scope_count;
                 i++)
                if (op->tags->scopes[i].id == scope.id)
                    return true;
    return false;
}

// A domain keeps the two apart only while none of the member's scopes in it has begun anew.
static bool always_avoids(const sp_value *avoider, const sp_value *member, sp_loosenesses granted) {
    const sp_tags *tags = member->tags;
    for (uint32_t i = 0; i < tags->scope_count; i++) {
        bool lasts = !(tags->scopes[i].domain & SP_VERSIONED_DOMAIN) ||
                     !sp_grants(granted, SP_LOOSE_VECTORIZER_SCOPES);
        for (uint32_t j = 0; lasts && j < tags->scope_count; j++) {
            sp_tags one = {.scope_count = 1, .scopes = &tags->scopes[j]};
            lasts = tags->scopes[j].domain != tags->scopes[i].domain ||
                    (sp_scopes_exclude(avoider->tags, &one) &&
                     !begins(member->block->func, tags->scopes[j]));
        }
        if (lasts)
            return true;
    }
    return false;
}

bool sp_scopes_outlast_call(const sp_value *a, const sp_value *b, sp_loosenesses granted) {
    return a->tags && b->tags && (always_avoids(a, b, granted) || always_avoids(b, a, granted));
}
