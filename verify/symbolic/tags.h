// Alias tags are promises to code that the provers never see: once a function is inlined, its tags
// are held against those of its callers and callees, and of its own other calls.
#ifndef SP_VERIFY_SYMBOLIC_TAGS_H
#define SP_VERIFY_SYMBOLIC_TAGS_H

#include "core/ir/compare.h"

static inline bool sp_has_type_tag(const sp_value *op) {
    return op->tags && op->tags->access;
}

// Whether whatever the type tag of `weak` excludes, that of `strong` does too. They may be of
// different modules. `bytes` are those at issue, from the start of the strong access; it is empty
// where they are not known.
bool sp_type_follows(const sp_value *strong, sp_byte_range bytes, const sp_value *weak);
// Whether scopes keep the two ops of one function apart even in different calls of it, since it
// does not begin them itself.
bool sp_scopes_outlast_call(const sp_value *a, const sp_value *b, sp_loosenesses granted);

#endif
