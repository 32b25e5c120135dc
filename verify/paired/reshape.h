// Brings a function into a form that does not depend on how its control flow is written, so that
// two functions whose graphs differ may still be paired.
#ifndef SP_VERIFY_PAIRED_RESHAPE_H
#define SP_VERIFY_PAIRED_RESHAPE_H

#include "core/ir/ir.h"

// A way from a block's terminator, through blocks that do nothing, to one that does.
typedef struct route {
    SP_VEC(const sp_block *) blocks; // the last is where it ends
    SP_VEC(uint32_t) entries;        // for each, the operand of its phis
    bool spins;                      // it has no end, and `blocks` is empty
} route;

typedef struct routes {
    route **from;       // by block id, one for each way out; NULL for a block that no route ends in
    uint32_t *count;    // by block id: one where the terminator's choice is known
    uint32_t *arrivals; // by block id: the routes that end there
    bool *passed;       // by block id: some route leads through it
} routes;

// routes.c
// False where the routes would be too long.
bool sp_pair_find_routes(sp_arena *arena, const sp_func *func, routes *found);

// mirror.c
struct alignment;
// Whether two functions whose blocks have been paired differ only in how values reach their uses.
bool sp_pair_mirrors(const struct alignment *a);

// reshape.c
// A function with the same meaning and no memory states, for sp_func_free. NULL if it is too large.
sp_func *sp_pair_reshape(const sp_func *func);

#endif
