// The other threads: what they may do to a run, and how after's atomics may differ from before's.
#ifndef SP_VERIFY_CONCRETE_THREADS_H
#define SP_VERIFY_CONCRETE_THREADS_H

#include "verify/concrete/machine.h"

static inline bool sp_orders_later(sp_ordering ordering) {
    return ordering == SP_ACQUIRE || ordering >= SP_ACQ_REL;
}

static inline bool sp_acquires(const sp_value *op) {
    return op->op != SP_OP_STORE && sp_orders_later(op->ordering);
}

static inline bool sp_releases(const sp_value *op) {
    return op->op != SP_OP_LOAD && op->ordering >= SP_RELEASE;
}

static inline bool sp_is_weaker(sp_ordering after, sp_ordering before) {
    return after < before || (after == SP_RELEASE && before == SP_ACQUIRE);
}

// An event that only other threads can notice.
static inline bool sp_is_atomic(const sp_call *call) {
    return call->op->op != SP_OP_CALL && !(call->op->flags & SP_VOLATILE);
}

// callee.c. No other thread can synchronise by an atomic on a local that has not got out.
bool sp_is_on_own_local(const sp_scalar *place);

// atomics.c. Returns whether `found` is to be matched with before's next event. If not, it is one
// that after adds, or the run has stopped.
bool sp_line_up_atomic(sp_machine *after, const sp_call *found);
// Passes those of before's next events that after may drop.
bool sp_drop_atomics(sp_machine *after);
// Of two events of one run, of which one is atomic: whether the second may come first.
bool sp_atomic_may_overtake(const sp_call *first, const sp_call *second);

// leeway.c: the same for any two, and for the event at `index` and all from `first` up to it.
bool sp_may_overtake(const sp_machine *before, const sp_call *first, const sp_call *second);
bool sp_may_hoist(const sp_machine *before, uint32_t first, uint32_t index);
// A callee that reads nothing does the same each time, so compilers merge its calls, and hoist
// them out of loops. Returns the earlier call that this event repeats, or NULL.
const sp_call *sp_repeated_blind_call(sp_machine *before, uint32_t index);

// races.c
void sp_hold(sp_machine *machine, const sp_access *access, bool plainly);
void sp_hold_all(sp_machine *machine);
// Of before's event, in either run, once the world has had its turn.
void sp_pass_event(sp_machine *machine, const sp_call *event);
// Cuts another thread's write, which starts at `start`, to bytes that before does not hold.
void sp_cut_to_unheld(const sp_machine *machine, sp_object *object, int64_t start, sp_deed *deed);
// Whether before goes on to write the byte, and so has not handed it over at this release.
bool sp_is_kept_back(const sp_machine *before, const sp_call *release, const sp_object *object,
                     int64_t offset);
// For a plain access. Returns false if the run has stopped.
bool sp_check_contention(sp_machine *machine, const sp_access *access);
// Takes its value from each contended byte of a plain load.
void sp_blur_contended(sp_machine *machine, const sp_value *load, const sp_access *access);
void sp_find_invented_write(sp_machine *after);

#endif
