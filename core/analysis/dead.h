// The dead ranges at one point of a backward walk: bytes that are overwritten, or whose life ends,
// before anything can see them. The steps are in core/rules/dead.rules. Forgetting a range is
// always sound, which is how the set stays small enough for a walk to be linear.
#ifndef SP_CORE_ANALYSIS_DEAD_H
#define SP_CORE_ANALYSIS_DEAD_H

#include "core/analysis/describe.h"
#include "core/analysis/ranges.h"

// How many bases keep their ranges across an op that reads, and how many ranges cross an edge.
enum { SP_DEAD_LIMIT = 64 };

typedef struct sp_dead {
    sp_arena *arena;
    const sp_objects *objects;
    struct sp_dead_base **by_id; // by the base's id
    SP_VEC(struct sp_dead_base *) bases;
} sp_dead;

typedef SP_VEC(sp_range_facts) sp_range_list;

sp_dead sp_dead_new(sp_arena *arena, const sp_objects *objects);
void sp_dead_clear(sp_dead *dead);
void sp_dead_add(sp_dead *dead, sp_range_facts range);
// The last range of this base that starts at or ahead of `offset`.
bool sp_dead_find(const sp_dead *dead, const sp_base_facts *base, uint64_t offset,
                  sp_range_facts *range);
// Moves the walk from after the op to ahead of it.
void sp_dead_step(sp_dead *dead, const sp_op_facts *op);
// The same, for an inert op.
void sp_dead_step_inert(sp_dead *dead, const sp_value *value);
// Replaces the list by up to SP_DEAD_LIMIT of the ranges.
void sp_dead_list(const sp_dead *dead, sp_range_list *list);

#endif
