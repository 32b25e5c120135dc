// The concrete interpreter: runs a function, replays an input on a pair, or searches for an input
// that tells a pair apart. Every `refuted` comes from here; docs/counterexamples.md says why it
// holds.
//
// Functions must be valid, and those of a pair comparable. They may be of different modules.
#ifndef SP_VERIFY_CONCRETE_CONCRETE_H
#define SP_VERIFY_CONCRETE_CONCRETE_H

#include <stdio.h>

#include "verify/concrete/counterexample.h"

// Holds the memory that runs reuse, so keep one for many. It is for one thread.
typedef struct sp_runner sp_runner;

sp_runner *sp_runner_new(void);
// NULL is ignored.
void sp_runner_free(sp_runner *runner);
// From now on, a run of before that takes more steps shows nothing. 0 lifts the limit.
void sp_runner_limit(sp_runner *runner, uint64_t steps);

typedef struct sp_comparison {
    sp_counterexample *counterexample; // the caller frees it; NULL where none was found
    bool before_defined;               // some run of before was certainly defined
    uint32_t runs;                     // inputs tried; a very long run counts as several
    uint32_t found_at;                 // how many of them it took to find the counterexample
    char why_not[200];                 // of a replay without a counterexample
} sp_comparison;

// The counterexample's input is the given one, completed and simplified. Its harm is the worst that
// the given input shows.
sp_comparison sp_replay(sp_runner *runner, const sp_func *before, const sp_func *after,
                        const sp_input *input);
// Leaves the input as it is, and prints each step of both runs.
sp_comparison sp_replay_aloud(sp_runner *runner, const sp_func *before, const sp_func *after,
                              const sp_input *input, FILE *trace);

typedef struct sp_search_options {
    uint32_t runs;   // the most inputs to try; 0 for no limit, which needs a deadline
    double deadline; // a reading of sp_cpu_now(); 0 for none
    uint64_t seed;
    bool rough;       // do not simplify the input that is found
    sp_harms ignored; // an input whose worst difference has one of these is passed over
    // So is one that this says no to. It may be NULL.
    bool (*admits)(void *context, const sp_counterexample *found);
    void *context;
} sp_search_options;

// This harm and all lesser ones. A search that ignores them looks only for a worse.
static inline sp_harms sp_harms_up_to(sp_harm harm) {
    return SP_ALL_HARMS & ~((1U << harm) - 1);
}

// Tries chosen inputs first, and past a few dozen runs also steers towards the ops that differ.
// Past a lesser harm it goes on, and gives the worst that it finds. It is the same for the same
// seed.
sp_comparison sp_search(sp_runner *runner, const sp_func *before, const sp_func *after,
                        const sp_search_options *options);

typedef enum sp_run_end {
    SP_RUN_RETURNED,
    SP_RUN_UNWOUND,
    SP_RUN_PANICKED,
    SP_RUN_HALTED,    // in a callee or volatile store that never returns
    SP_RUN_UNDEFINED, // in a cautious run: possibly so
    SP_RUN_UNSURE,    // it met what is not modelled, or the input is not a possible one
    SP_RUN_TOO_LONG,
} sp_run_end;

typedef struct sp_run_options {
    // Stand for all of the function's free choices at once, as before does, rather than make them.
    // What depends on one is then `unknown`.
    bool cautious;
    uint64_t steps; // 0 for the default
    FILE *trace;    // gets a line for each step; may be NULL
} sp_run_options;

// A lane or a byte. A pointer's bits are its address.
typedef struct sp_observed {
    sp_u128 bits;
    sp_u128 unknown; // a mask: uninitialised, or not known
    bool poison;
    bool is_pointer;
} sp_observed;

// It is valid until the runner's next use.
typedef struct sp_run {
    sp_run_end end;
    const char *why;    // where the end is undefined or unsure
    const sp_value *at; // the last op run
    uint64_t steps;
    uint32_t result_count;
    const sp_observed *result; // lanes
    const sp_input *input;     // completed with all that the seed decided
} sp_run;

sp_run sp_run_func(sp_runner *runner, const sp_func *func, const sp_input *input,
                   const sp_run_options *options);
// After sp_run_func: a byte of run.input->objects[object], as the run left it or as it found it.
sp_observed sp_final_byte(sp_runner *runner, uint32_t object, int64_t offset);
sp_observed sp_initial_byte(sp_runner *runner, uint32_t object, int64_t offset);
// After sp_run_func: prints how it ended, its result, its events, and the caller's bytes that it
// wrote.
void sp_print_run(sp_runner *runner, FILE *out);

#endif
