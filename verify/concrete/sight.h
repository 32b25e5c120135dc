// Compares what one observer sees of two runs: a callee, another thread, or the caller on exit.
//
// A difference must be certain. So nothing differs from a bit that the left run does not know, and
// a local or a heap block on the left may stand for any on the right, until an observer that
// learns its address has seen which.
#ifndef SP_VERIFY_CONCRETE_SIGHT_H
#define SP_VERIFY_CONCRETE_SIGHT_H

#include "verify/concrete/machine.h"

typedef struct sp_view {
    sp_machine *machine[2];
    const sp_call *call[2]; // NULL on exit
    uint32_t time[2];
    bool remembers; // the observer: it is an event or the exit
    bool follows;   // it may read through the pointers that it finds
    uint32_t visit, depth;
    sp_mismatch *mismatch;
} sp_view;

// These all return whether they have found a difference, and fill in the mismatch if so.
bool sp_values_differ(sp_view *view, const sp_type *type, const sp_scalar *left,
                      const sp_scalar *right);
// The same, where the left lanes are those of `value`.
bool sp_operands_differ(sp_view *view, const sp_value *value, const sp_scalar *left,
                        const sp_scalar *right);
bool sp_arguments_differ(sp_view *view);
// `size` bytes at each pointer, which have objects.
bool sp_bytes_differ(sp_view *view, const sp_scalar *left, const sp_scalar *right, uint64_t size);
// The globals, the caller's memory, and all that has escaped.
bool sp_shared_memory_differs(sp_view *view);

// Whether a parameter makes what the function has written to the object poison on this way out.
bool sp_is_discarded(const sp_machine *machine, const sp_object *object);

// overlap.c: of two calls in different runs.
bool sp_ways_merge(const sp_view *view);

// Whether the left run's promises let its callee read the byte by way of this operand, or with 0 by
// another way, through a pointer that is based on `param`.
bool sp_callee_may_read(const sp_view *view, const sp_object *object, uint32_t operand,
                        uint16_t param, int64_t offset);

#endif
