// The states that are under way, as the files that run them share them.
#ifndef SP_VERIFY_SEARCH_WALK_H
#define SP_VERIFY_SEARCH_WALK_H

#include "verify/search/guide.h"

typedef struct place {
    const sp_value *at[2];
} place;

// A loop that is being run.
typedef struct head {
    const struct head *outer;
    place place;
    side side; // which is at a header
    uint32_t header, depth;
    bool holds_tgt; // the loop is src's alone
} head;

// A state that runs, and the places at which it has just been let go on.
typedef struct runner {
    state *state;
    place released;
    const sp_value *forked[2]; // the latest branch, until the other side has taken its partner
    uint32_t unaligned;        // writes since memory was last aligned
    uint32_t unpaid;           // debts that were left when they were last settled
} runner;

typedef SP_VEC(runner) runners;

// The states that are inside the innermost head.
typedef struct stage {
    search *s;
    const head *head;
    sp_map by_place;
    SP_VEC(states *) waiting;
    states returned;
    runners left;
} stage;

// walk.c
bool sp_s_is_at_header(const search *s, const state *at, side which);
bool sp_s_may_go_on(search *s);
bool sp_s_must_wait(const search *s, const runner *r, side which);
runner sp_s_released(state *at);
// Runs the state until each that comes of it is closed, waits, or has left the loop.
void sp_s_run(stage *in, runner first);
// Joins the states that wait and runs them on, until none is left.
void sp_s_finish(stage *in);
// The header of the loop whose turns are counted from the side's place, or 0.
uint32_t sp_s_loop_cut_at(const search *s, const state *at, side which);
// Where the other side is at a loop: the like place, if this side has yet to get there.
const sp_value *sp_s_awaited_cut(const search *s, const state *at, side which);

// moves.c
// Makes one move. False where the state is to wait.
bool sp_s_move(stage *in, runner *r);
bool sp_s_runs_alone(const sp_value *op);
// Whether jumps alone lead the side on to the namesake of the other's block.
bool sp_s_is_on_way_to(const search *s, const state *at, side which);

// branches.c
void sp_s_decide_branch(search *s, state *at, side which);

// meetings.c
void sp_s_take_event(search *s, runner *r);

// joins.c
bool sp_s_enter(search *s, state *at, const junction *j);
// NULL where they do not all fit.
state *sp_s_join(search *s, states list);
// Keeps apart those states of which a join would lose how the two sides stand to each other.
states sp_s_join_alike(search *s, states list);

// stride_loops.c
// Whether src is at the header of a loop that tgt takes in other strides.
bool sp_s_is_out_of_step(const search *s, const state *at);
// Whether it is there, or need only compute to get there.
bool sp_s_nears_strides(const search *s, const state *at);
// Runs that loop and tgt's like, and returns the paths that leave them.
runners sp_s_stride_past(search *s, state *entry_state);
void sp_s_stride_through(search *s, state *first);

// loops.c
void sp_s_run_loop(stage *outer, state *entry_state);

#endif
