// What is known of loops ahead of running them, and the guesses that are made only at their heads.
#ifndef SP_VERIFY_SEARCH_LOOPS_H
#define SP_VERIFY_SEARCH_LOOPS_H

#include "verify/search/walk.h"

// nests.c
// A loop of one function. The entry block heads none, so a header of 0 stands for no loop.
typedef struct loop {
    guide *guide;
    side side;
    uint32_t header; // its rank
} loop;

// What one turn does, leaving out the inner loops.
typedef enum work { EVENTS, BYTES_STORED, BYTES_LOADED, WORKS } work;

// The innermost one.
loop sp_s_loop_of(guide *g, side which, const sp_value *op);
bool sp_s_is_inside(loop it, const sp_value *op);
op_list sp_s_own_ops(sp_arena *arena, loop of);
int64_t sp_s_work(const sp_value *op, work kind);
int64_t sp_s_turn_work(loop of, work kind);
// Strips the constants that are added to a value, and adds them to `offset`.
const sp_value *sp_s_without_offset(const sp_value *op, int64_t *offset);
// By how much the value grows in each turn. False where that is no constant.
bool sp_s_stride(loop in, const sp_value *op, int64_t *stride);
// The block that the loop goes on in, where it may also be left from this one. Else NULL.
const sp_block *sp_s_past_test(loop it, const sp_block *block);
// What the loop's tests and addresses are computed from: its phis, and values from outside.
op_list sp_s_inputs_of(sp_arena *arena, loop of);
// How many turns of src's loop one of tgt's stands for.
uint32_t sp_s_turns_for_one(loop src, loop tgt);
// The op of src's loop at which a turn of tgt's begins.
const sp_value *sp_s_anchor(loop src, loop tgt);

// loops.c
// Runs a state once round the loop.
typedef stage (*round_runner)(search *s, void *data, state *from);
// Finds the loop's invariant, and returns the paths that leave the loop. `lessons` are the arrivals
// of its earlier runs. With `wants_peeling`, it gives up where a variable stays lonely.
runners sp_s_close_loop(search *s, state *entry_state, arrivals *lessons, bool one_sided,
                        bool *wants_peeling, round_runner run_round, void *data);

// facts.c
// Adds the fact if it is true of every arrival so far.
bool sp_s_try_fact(merging *m, sp_term fact);

bool sp_s_try_permit(merging *m, claim wanted);

// counters.c
void sp_s_guess_counters(merging *m);

// derivations.c
// Replaces a variable wherever a register has it. Terms that the two sides build from what replaces
// it are then the same, and need no solver.
void sp_s_substitute(merging *m, sp_term variable, sp_term by);
// NULL where the cut point leaves the register as it was.
value sp_s_value_at_cut(const merging *m, side which, const sp_value *op);

// strides.c
// Whether it is a fill or a copy, and no event.
bool sp_s_is_bulk(const sp_value *op);

// restate.c
// Adds the state's holes as they are, oldest first: those of the object, or those of all others.
void sp_s_keep_holes(sp_arena *arena, invariant *inv, const state *at, sp_term object, bool own);
// An open cut point that is just like the state, but for the holes in the object, if that is one.
cut *sp_s_cut_at(search *s, state *at, sp_term object);
// Returns the state to go on from. What is known to be neither poison nor undef says so itself
// there, which keeps all terms that are made from it small.
state *sp_s_forget_doubts(search *s, state *at);

// runs.c
// `at_start` holds until the first turn, and `turn` is the state after that.
void sp_s_guess_runs(merging *m, sp_term at_start, const state *turn);
// These two return the state to go on from. Makes one hole of each run and the stores next to it,
// but for those that were made before the loop was `entered`, if that is not NULL.
state *sp_s_merge_runs(search *s, state *at, const state *entered);
// Tgt is at a fill or a copy. Puts what src has written there in tgt's terms.
state *sp_s_gather_run(search *s, state *at);
// Whether src has written to the object that tgt is about to fill.
bool sp_s_has_written(kernel *k, const state *at);

#endif
