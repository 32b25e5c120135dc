// Alias tags: a front end's promise that two accesses never touch the same byte.
#ifndef SP_CORE_IR_TAGS_H
#define SP_CORE_IR_TAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A node of the type tree. A scalar has one member, its parent, at offset 0; the root has none.
// Within a module, equal nodes are one object.
typedef struct sp_alias_type {
    const char *name;
    uint32_t member_count;
    const struct sp_alias_member *members; // by rising offset
} sp_alias_type;

typedef struct sp_alias_member {
    const sp_alias_type *type;
    uint64_t offset;
} sp_alias_member;

// Both numbers mean something only within their module.
typedef struct sp_scope {
    uint32_t id, domain;
} sp_scope;

// Set in the number of a domain that a loop's run-time checks made, as the vectorizer's do.
#define SP_VERSIONED_DOMAIN (UINT32_C(1) << 31)

// A type tag for `size` bytes that lie `start` bytes into both ranges of a copy.
typedef struct sp_tagged_field {
    uint64_t start, size;
    const sp_alias_type *base, *access;
    uint64_t offset; // within `base`
} sp_tagged_field;

typedef struct sp_tags {
    // An `access` at `offset` within a `base`. Both are NULL without a type tag.
    const sp_alias_type *base, *access;
    uint64_t offset;
    uint32_t scope_count, noalias_count;
    const sp_scope *scopes;  // that the access is in
    const sp_scope *noalias; // whose accesses it stays apart from
    // Of a struct's copy: `!tbaa.struct`. Bytes in no field are padding, which need not be copied.
    // The op names this promise in its `unmodelled` too, for the provers that only match it.
    size_t field_count;
    const sp_tagged_field *fields;
} sp_tags;

// Whether tags of one module promise that their accesses are apart. Either may be NULL.
bool sp_types_exclude(const sp_tags *a, const sp_tags *b);
bool sp_scopes_exclude(const sp_tags *a, const sp_tags *b);

static inline bool sp_tags_exclude(const sp_tags *a, const sp_tags *b) {
    return a && b && (sp_types_exclude(a, b) || sp_scopes_exclude(a, b));
}

#endif
