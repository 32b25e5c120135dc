// Compiles a file, and runs each of its functions against the interpreter.
#ifndef SP_BRIDGE_LLC_TRIAL_H
#define SP_BRIDGE_LLC_TRIAL_H

#include "bridge/llc/runtime/protocol.h"
#include "bridge/llc/take.h"

// How one take went, in the player's words.
typedef struct sp_mishap {
    sp_outcome outcome;
    uint32_t number; // of the take
    bool was_watched;
    uint64_t detail, found;
} sp_mishap;

typedef struct sp_tried {
    const sp_func *func;
    uint32_t agreed;      // takes
    const char *obstacle; // the first that kept a take from being run, or NULL
    bool is_cut_short;    // so that takes were left out which could be planned
    sp_mishap fault;      // the worst, or SP_AGREES
} sp_tried;

// A zeroed one is empty.
typedef struct sp_llc_trial {
    sp_arena arena;
    const sp_llc *llc;
    sp_program *program; // NULL where the text cannot be read
    sp_image image;
    SP_VEC(sp_tried) tried;
} sp_llc_trial;

typedef struct sp_trial_plan {
    const char *file, *text;
    double seconds;       // for llc
    uint32_t least_takes; // of each function. A file with few functions gets more
    const char *function; // only this one is run; may be NULL
    const char *flag;     // another for llc; may be NULL
} sp_trial_plan;

// Fails where the text cannot be read. Free the trial whatever the result.
bool sp_llc_try(sp_llc_trial *trial, sp_llc *llc, const sp_trial_plan *plan, sp_error *error);
void sp_llc_trial_free(sp_llc_trial *trial);

// verdict.c: a fault in words. The cause is the same for all that is made of one function.
sp_counterexample *sp_llc_counterexample(const sp_llc_trial *trial, const sp_tried *tried,
                                         const char **cause);

#endif
