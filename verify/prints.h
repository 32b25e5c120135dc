// A hash of how each value is computed, by which ops of two functions can be told to be alike. It
// leaves out promises, orderings and what memory holds, so values with one print may differ.
#ifndef SP_VERIFY_PRINTS_H
#define SP_VERIFY_PRINTS_H

#include "core/ir/cfg.h"

typedef struct sp_prints {
    const sp_func *func;
    sp_cfg cfg;
    uint64_t *of; // by value id
} sp_prints;

sp_prints sp_prints_of(sp_arena *arena, const sp_func *func);

// Over the ops that can run, each after those that dominate it.
#define SP_EACH_REACHED(op, prints)                                                                \
    for (uint32_t op##_rank = 0; op##_rank < (prints)->cfg.count; op##_rank++)                     \
        SP_EACH_VALUE(op, (prints)->cfg.order[op##_rank])

#endif
