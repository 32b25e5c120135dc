// A function's natural loops, and the counters that end them.
#ifndef SP_CORE_ANALYSIS_LOOPS_H
#define SP_CORE_ANALYSIS_LOOPS_H

#include "core/ir/cfg.h"

typedef struct sp_loop {
    sp_block *head;
    struct sp_loop *parent;
    uint32_t depth, index; // the outermost has depth 1
    // A simple loop has one edge in and one edge back. These are their places in head->preds.
    bool simple;
    uint32_t entry, back;
} sp_loop;

typedef struct sp_loops {
    sp_cfg cfg;
    SP_VEC(sp_loop *) all; // inner ones first
    sp_loop **of;          // by block id: the innermost, or NULL
    bool *repeats;         // by block id: it may run twice, if only in an irreducible loop
} sp_loops;

sp_loops sp_loops_of(sp_arena *arena, const sp_func *func);
bool sp_loop_holds(const sp_loops *loops, const sp_loop *loop, const sp_block *block);

// A test on every turn: the loop goes on while `goes_on` holds of the counter and the limit.
typedef struct sp_exit_test {
    sp_value *counter, *next; // a phi, and that plus `step`
    sp_value *start, *limit;  // neither changes in the loop
    sp_value *compare;
    uint64_t step;
    sp_predicate goes_on;
    bool tests_next;   // rather than the counter
    bool starts_below; // `goes_on` is known to hold of the start and the limit
    sp_block *guard;   // whose branch shows that, if any does. Its edge leads straight to the head
    sp_block *block;   // that the test ends
    uint32_t stays;    // its successor in the loop
} sp_exit_test;

// False where the loop is not simple, or has no such test on a counter of at most 64 bits.
bool sp_find_exit_test(const sp_loops *loops, const sp_loop *loop, sp_exit_test *test);

// A branch that was taken on the only way to some place.
typedef struct sp_decision {
    sp_block *block;
    bool truth; // of its condition
} sp_decision;

// The nearest on the way to the block's nth predecessor edge. Its block is NULL where there is
// none.
sp_decision sp_decision_before(const sp_block *block, uint32_t pred);

// The predicate that holds where this one does not, and the one for the operands swapped.
sp_predicate sp_negated(sp_predicate predicate);
sp_predicate sp_swapped(sp_predicate predicate);

#endif
