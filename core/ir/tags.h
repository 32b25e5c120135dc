// Alias tags: a front end's promise that two accesses never touch the same byte.
#ifndef SP_CORE_IR_TAGS_H
#define SP_CORE_IR_TAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A node of the type tree. A scalar has one member, its parent, at offset 0; the root has none.
// Within a module, equal nodes are one object.
//
// A path is GCC's kind of tag, and a whole one: it is both base and access. Its first members are
// the types that the access lies in, outermost first, each with the offset of the field that it
// goes on into. The rest are the types that its innermost may hold.
typedef struct sp_alias_type {
    const char *name;
    uint32_t member_count;
    bool is_path;
    const struct sp_alias_member *members; // by rising offset, but in a path
} sp_alias_type;

typedef struct sp_alias_member {
    const sp_alias_type *type;
    uint64_t offset;
} sp_alias_member;

// A path's offsets for: anywhere in its innermost type, and a type that this holds.
#define SP_PATH_ANYWHERE (UINT64_MAX - 1)
#define SP_PATH_HOLDS UINT64_MAX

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
    const struct sp_tags *source; // of a copy: those of its read, where they are not the write's
} sp_tags;

// Those of what a copy reads. NULL stays NULL.
static inline const sp_tags *sp_source_tags(const sp_tags *tags) {
    return tags && tags->source ? tags->source : tags;
}

// Whether every path that the second excludes is excluded by the first.
bool sp_path_implies(const sp_alias_type *strong, const sp_alias_type *weak);

// Whether tags of one module promise that their accesses are apart. Either may be NULL.
bool sp_types_exclude(const sp_tags *a, const sp_tags *b);
bool sp_scopes_exclude(const sp_tags *a, const sp_tags *b);

static inline bool sp_tags_exclude(const sp_tags *a, const sp_tags *b) {
    return a && b && (sp_types_exclude(a, b) || sp_scopes_exclude(a, b));
}

#endif
