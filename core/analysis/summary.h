// What each op may touch, as an array reference inside a nest of loops.
#ifndef SP_CORE_ANALYSIS_SUMMARY_H
#define SP_CORE_ANALYSIS_SUMMARY_H

#include "core/analysis/affine.h"

enum { SP_MOST_DIMENSIONS = 4, SP_DEEPEST_NEST = 8 };

typedef enum sp_access_kind {
    SP_ACCESS_READ,
    SP_ACCESS_MUST_WRITE, // a run that returns has made it on every turn of its domain
    SP_ACCESS_MAY_WRITE,
} sp_access_kind;

// A loop's turns, from 0, go on for as long as `holds` is true of `value` and `limit`.
typedef struct sp_turns {
    const sp_loop *loop;
    bool counted;       // otherwise nothing is known of them
    bool at_least_once; // turn 0 is not tested
    sp_predicate holds;
    uint32_t bits;
    sp_affine value, limit;
} sp_turns;

// The element base[s0][s1]..., where each dimension but the first has an extent.
typedef struct sp_reference {
    uint32_t count; // 0 where the offset is not affine
    sp_affine subscripts[SP_MOST_DIMENSIONS];
    sp_monomial extents[SP_MOST_DIMENSIONS];
    uint64_t unit; // the bytes from one element to the next
} sp_reference;

typedef struct sp_access_summary {
    const sp_value *op;
    sp_access_kind kind;
    const sp_value *base; // NULL for all that a callee can reach without an argument
    sp_reference at;
    bool sized; // otherwise it may be of any length
    sp_affine size;
    uint32_t depth;
    sp_turns *domain; // the outermost loop first
} sp_access_summary;

typedef struct sp_summariser {
    sp_loops loops;
    struct sp_loop_plan *plans;     // by loop index
    const sp_block *before_returns; // the last block that every return follows; NULL without one
} sp_summariser;

typedef SP_VEC(sp_access_summary) sp_access_summaries;

sp_summariser sp_summariser_of(sp_arena *arena, const sp_func *func);
// The op must be reachable.
sp_access_summaries sp_summarise(sp_arena *arena, const sp_summariser *summariser,
                                 const sp_value *op);

// dimensions.c: `size` is that of the access, or 0.
void sp_find_dimensions(const sp_affine *offset, uint64_t size, const sp_access_summary *nest,
                        sp_reference *found);

#endif
