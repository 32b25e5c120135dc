// An ordered set of ranges of one base, with no two starting together. It only stores and finds
// them: what may be joined or cut is for the rules to say.
#ifndef SP_CORE_ANALYSIS_RANGES_H
#define SP_CORE_ANALYSIS_RANGES_H

#include "core/base/arena.h"

typedef struct sp_range_node {
    int64_t lo, hi;
    struct sp_range_node *below, *above;
} sp_range_node;

// Finds the last range that starts at or ahead of `offset`, and the first that starts after it.
// Each is NULL where there is none.
void sp_ranges_around(sp_range_node *set, int64_t offset, sp_range_node **at,
                      sp_range_node **after);
// These return the new set. The range to remove must be in it.
sp_range_node *sp_ranges_add(sp_range_node *set, sp_range_node *range);
sp_range_node *sp_ranges_remove(sp_range_node *set, const sp_range_node *range);

#endif
