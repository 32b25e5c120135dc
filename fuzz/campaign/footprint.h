// What a compiler that does not name its rewrites has done to a function's accesses of memory. It
// needs only libc.
#ifndef SP_FUZZ_CAMPAIGN_FOOTPRINT_H
#define SP_FUZZ_CAMPAIGN_FOOTPRINT_H

#include "core/ir/ir.h"

typedef struct sp_access_change {
    enum { SP_ACCESS_GONE, SP_ACCESS_NEW, SP_ACCESS_MOVED } kind;
    const sp_value *op; // of after where it is new, and otherwise of before
} sp_access_change;

typedef SP_VEC(sp_access_change) sp_footprint;

// An access that has another type, alignment, ordering or set of tags is both gone and new. One is
// moved where it has left a block that is still there, or that was a loop. Other blocks that
// merge, and new operands, are no change.
sp_footprint sp_footprint_of(sp_arena *arena, const sp_func *before, const sp_func *after);

#endif
