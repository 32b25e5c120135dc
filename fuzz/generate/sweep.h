// Counted loops over arrays, in the forms that front ends and earlier passes leave them in.
//
// An array is longer than a region's window. A cursor is a region that moves along one with each
// turn, so that accesses through it are dressed, and met by obstacles, like any others.
#ifndef SP_FUZZ_GENERATE_SWEEP_H
#define SP_FUZZ_GENERATE_SWEEP_H

#include "fuzz/generate/control.h"

// Two loops with the same bounds make the same turns.
typedef struct sp_bounds {
    sp_value *first, *end; // of the counter, which takes at least one value
    uint32_t limit;        // every index is below this
    bool descends, wraps, tests_first;
} sp_bounds;

typedef struct sp_sweep {
    sp_bounds bounds;
    sp_block *head, *exit;
    sp_value *counter;
    sp_value *index; // the counter, as wide as an offset
    sp_value *digest;
    const sp_construct *outer;
    sp_pool_mark mark;
    bool breaks;
} sp_sweep;

typedef struct sp_array {
    sp_region *region; // of its first bytes
    uint32_t size;
    uint32_t stride; // bytes from one element to the next
} sp_array;

// With `is_long`, there are mostly enough turns for a vector.
sp_bounds sp_gen_bounds(sp_gen *g, bool is_long);
// Loaded values do not join the result until the loop is closed.
sp_sweep sp_gen_open_sweep(sp_gen *g, sp_bounds bounds);
// A phi of the loop. The caller sets its second operand, outside any branch of the body.
sp_value *sp_gen_carried(const sp_sweep *sweep, sp_value *initial);
// Leaves the loop if the condition holds. It must stand outside any branch of the body.
void sp_gen_break(sp_gen *g, sp_sweep *sweep, sp_value *condition);
void sp_gen_close_sweep(sp_gen *g, const sp_sweep *sweep);
// What a carried value has come to, behind the loop.
sp_value *sp_gen_final(const sp_sweep *sweep, sp_value *carried);

// With `count` elements and some more, all initialised. Make it ahead of the loop.
sp_array sp_gen_array(sp_gen *g, uint32_t count, uint32_t stride);
// Makes an array that only the function can see matter, behind the loop.
void sp_gen_publish(sp_gen *g, sp_array array);
// The address of an element, mostly as a typed index.
sp_value *sp_gen_scaled(sp_gen *g, sp_value *base, sp_value *index, uint32_t stride);
// Lists a region at this address of one of the array's elements, and gives its first `size` bytes.
sp_span sp_gen_element(sp_gen *g, sp_array array, sp_value *address, uint32_t size);
// The same for the element that lies `ahead` of this turn's, by at most SP_MOST_AHEAD.
sp_span sp_gen_cursor(sp_gen *g, const sp_sweep *sweep, sp_array array, uint32_t ahead,
                      uint32_t size);

enum { SP_MOST_AHEAD = 8 };

#endif
