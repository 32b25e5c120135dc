// An ordered set of ranges of one base, with no two starting together. It only stores and finds
// them: what may be joined or cut is for the rules to say.
#ifndef SP_CORE_ANALYSIS_RANGES_H
#define SP_CORE_ANALYSIS_RANGES_H

#include <stdbool.h>

#include "core/base/arena.h"

typedef struct sp_span {
    int64_t lo, hi;
} sp_span;

typedef struct sp_span_page {
    int64_t first; // the start of its first range
    SP_VEC(sp_span) spans;
} sp_span_page;

// A zeroed one is empty, and so is one whose count is set to zero. No page in use is empty.
typedef SP_VEC(sp_span_page) sp_ranges;

// The last range that starts at or ahead of an offset, and the first that starts after it. Each is
// NULL where there is none, and is valid until the set changes.
typedef struct sp_neighbours {
    const sp_span *at, *after;
} sp_neighbours;

sp_neighbours sp_ranges_around(const sp_ranges *set, int64_t offset);
// Replaces a range with the same start.
void sp_ranges_add(sp_arena *arena, sp_ranges *set, sp_span span);
// A range with this start must be in the set.
void sp_ranges_remove(sp_ranges *set, int64_t lo);

#endif
