// Finds and reduces the faults of a compiler that shows its steps.
#ifndef SP_FUZZ_TRIAGE_STEP_FAULTS_H
#define SP_FUZZ_TRIAGE_STEP_FAULTS_H

#include "fuzz/triage/diagnosis.h"
#include "results/tally.h"

void sp_compile(sp_context *ctx, const sp_target *target, const char *file, const char *text,
                sp_compiled *made);

typedef struct sp_step_search {
    const char *function; // may be NULL
    bool in_one_program;  // of a file that was assembled from several
    uint32_t program;
    const json_t *like; // only a fault with its "pass", "cause" and "harm" counts; may be NULL
    bool only_runs, quick;
    bool guarded;    // passes that run in this process are tried in a child first
    sp_tally *tally; // gets the verdict of each step; may be NULL
} sp_step_search;

sp_diagnosis sp_judge_units(sp_context *ctx, const sp_target *target, const sp_compiled *made,
                            const sp_step_search *search);

// Whether the context has a baseline, with the same fault on this file.
bool sp_baseline_has(sp_context *ctx, const char *text, const json_t *facts);

typedef struct sp_step_reduction {
    const char *text;         // in which the fault was found
    const char *reduced_file; // its name in the facts; NULL for that of a finding's `before`
    double deadline;
    bool is_generated; // so it is only a part of a file, for a compiler that assembles those
    bool is_trusted;   // so it may be built and run
} sp_step_reduction;

// Completes the finding, around the smallest input that keeps its fault. If running the program
// shows the fault, running the result does. Fails, and drops the fault, if that does not happen
// again.
bool sp_reduce_step_fault(sp_context *ctx, const sp_step_reduction *plan, sp_diagnosis *found);

#endif
