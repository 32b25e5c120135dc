// What the two halves of memcombine share.
#ifndef SP_CORE_PASSES_STORES_MEMCOMBINE_H
#define SP_CORE_PASSES_STORES_MEMCOMBINE_H

#include "core/passes/run.h"

enum { SP_MERGE_LITERALS, SP_MERGE_SLICES, SP_MERGE_COPIES, SP_MERGE_LOADS };

static inline bool sp_is_whole_byte_integer(const sp_type *type) {
    return type->kind == SP_TYPE_INT && type->bits % 8 == 0;
}

void sp_combine_loads(sp_run *run, const sp_objects *objects);

#endif
