// What the files that run loops which are out of step share.
#ifndef SP_VERIFY_SEARCH_STRIDES_H
#define SP_VERIFY_SEARCH_STRIDES_H

#include "verify/search/loops.h"

typedef struct recent {
    const struct recent *older;
    const sp_value *op;
} recent;

typedef struct walker {
    state *state;
    place released;
    const uint8_t *owed;  // by the rank of a header of src's: the turns that it has yet to take
    int64_t lead[WORKS];  // what tgt has done since the cut point, less what src has
    const recent *recent; // tgt's accesses and indexings since then
    uint32_t extra_turns;
    uint32_t lineage;  // only walkers of the same are joined
    bool is_uncounted; // src's loop has had a test that is no constant
    bool has_filled;   // so a loop of tgt's that does nothing is what is left of src's
} walker;

typedef SP_VEC(walker) walkers;

// A loop that is being run. A side with no loop stands still.
typedef struct course {
    place place;
    loop loops[2];
    uint32_t depth;
    loop bounds;        // of src's. The walk ends once both sides are past it, if it is one
    bool keeps_leavers; // of its inner loop, in place of walking them on
    walker start;
    walkers parked;         // at joins
    walkers returned, left; // in the latest round
} course;

static inline bool holds(const course *in, side which) {
    return in->depth && !in->loops[which].header;
}

// strides.c
// Runs the walker until each that comes of it is closed, parked, back, or has left.
void sp_s_walk_course(search *s, course *in, walker first);
// Joins the parked walkers and runs them on, until none is left.
void sp_s_drain(search *s, course *in);

// stride_steps.c
bool sp_s_is_latch_test(loop it, const sp_value *op);
void sp_s_align(search *s, state *at, effort most);
void sp_s_step_walker(search *s, const course *in, walker *w, side which);

// stride_loops.c
// Whether the side is past the course's bounds.
bool sp_s_is_past(const course *in, const walker *w, side which);
// Whether tgt has no loop of the bounds' name.
bool sp_s_is_gone(const course *in);
// What is left for a vectorized loop is run by one that is as src's.
bool sp_s_is_same_loop(const course *in, loop tgt);
// A copy in which the loop is owed that many turns.
const uint8_t *sp_s_with_owed(search *s, const uint8_t *owed, uint32_t header, uint32_t turns);
// Closes a loop of one side or of both, and hands the walkers that leave it to the outer course.
void sp_s_run_course(search *s, course *outer, walker w, loop src, loop tgt);

#endif
