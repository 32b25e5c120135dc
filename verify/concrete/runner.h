// The runner: a pair of functions, and one trial of an input on them at a time.
#ifndef SP_VERIFY_CONCRETE_RUNNER_H
#define SP_VERIFY_CONCRETE_RUNNER_H

#include "verify/concrete/machine.h"

// An arena that starts in a buffer of its own, which it keeps when it is emptied.
typedef struct sp_pool {
    sp_arena arena;
    char *buffer;
    size_t size;
} sp_pool;

struct sp_runner {
    sp_pool pair_pool, trial_pool;
    sp_plan plans[2];
    sp_func *inlined[2]; // what those are of, where the pair calls internal functions; else NULL
    bool changes_marked;
    sp_world world;
    sp_machine machines[2];
    uint64_t most_steps; // see sp_runner_limit
    sp_harm harm;        // of the last trial that sp_rank has found a difference in
    sp_looseness looseness;
};

typedef struct sp_attempt {
    const sp_input *input; // must outlive the trial
    sp_wishes wishes;
    struct sp_trail *trail; // may be NULL
    uint64_t steps;
    sp_terms terms;
    bool may_halt_early; // see sp_halt_early
    FILE *trace;
    const struct sp_watcher *watcher; // of before's run; may be NULL
} sp_attempt;

enum { SP_REPLAY_STEPS = 1 << 23 };

// runner.c
void sp_runner_load(sp_runner *runner, const sp_func *before, const sp_func *after);
void sp_runner_mark_changes(sp_runner *runner);
// Returns whether before is certainly defined. It ends the last trial.
bool sp_run_before(sp_runner *runner, const sp_attempt *trial);
// Where before went wrong after an event that need not return, makes that the end instead.
bool sp_halt_early(sp_runner *runner);
// Returns whether it has found a difference. Before must be defined.
bool sp_run_after(sp_runner *runner, const sp_attempt *trial);
// Runs both, and returns whether they differ.
bool sp_run_both(sp_runner *runner, const sp_attempt *trial);
bool sp_input_refutes(sp_runner *runner, const sp_input *input);
// Replays the last trial from its completed input alone. NULL if that shows no difference.
sp_counterexample *sp_confirm(sp_runner *runner, bool rough, double deadline);

// harm.c: the terms on which a trial finds the differences of this harm, and of any worse.
sp_terms sp_terms_for(const sp_runner *runner, sp_harm harm);
// Finds the worst difference on the trial's input, if it is no less than `least`, and leaves the
// runs that show it. The trial's own terms are ignored.
bool sp_rank(sp_runner *runner, sp_attempt trial, sp_harm least);

// simplify.c: the input refutes, and will in the same way afterwards.
void sp_simplify_input(sp_runner *runner, sp_arena *arena, sp_input *input, double deadline);

// explain.c: of the last trial, which has found a difference.
sp_counterexample *sp_explain(sp_runner *runner);

// The part of sp_run_after that runs and compares one thread.
void sp_run_second(sp_runner *runner, const sp_attempt *trial);
// convergence.c: once that has shown nothing. It may fill in the mismatch, and may run both again.
void sp_check_convergence(sp_runner *runner, const sp_attempt *trial);

#endif
