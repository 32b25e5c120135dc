// Finds the fault that a file shows in a target, and shrinks the file around it. This is all that
// `recheck` and `reduce` do, whatever the compiler.
#ifndef SP_FUZZ_TRIAGE_DIAGNOSIS_H
#define SP_FUZZ_TRIAGE_DIAGNOSIS_H

#include "fuzz/triage/fault.h"
#include "results/finding.h"

typedef struct sp_case {
    sp_context *ctx;
    const char *file, *text;
    const char *function;        // may be NULL
    const json_t *stored;        // the facts of the finding that it is; may be NULL
    const sp_finding *as_stored; // that finding, if the target is its own; else NULL
    // For a reduction.
    const char *reduced_file; // its name in the facts; NULL for that of a finding's `before`
    double deadline;
    bool is_trusted;   // so it may be built and run
    bool is_generated; // so it is only a part of a file, for a compiler that assembles those
} sp_case;

typedef struct sp_fault_search {
    const char *function; // may be NULL
    bool in_one_program;  // of a file that was assembled from several
    uint32_t program;
    // Only a step's fault with its "pass", "cause" and "harm" counts. A filter's must have the
    // `likeness`, and its "counterexample" is tried first. Either may be NULL.
    const json_t *like;
    const sp_likeness *likeness;
    bool only_runs, quick;
    uint32_t runs;   // of a quick search for a filter's fault
    bool guarded;    // passes that run in this process are tried in a child first
    sp_tally *tally; // gets the verdict of each step; may be NULL
} sp_fault_search;

// It owns its members. A zeroed one is empty.
typedef struct sp_diagnosis {
    sp_verdict verdict; // the worst
    char reason[256];   // for that verdict, or the fault's summary
    bool ran;           // the target did, on all that was asked
    bool changed;
    bool otherwise_proved;
    // Of the worst fault. Its facts are NULL where there is none.
    sp_finding finding;
    char *text;               // for people; may be NULL
    char alone[128];          // a target that has the fault on the finding's `before`; or empty
    const sp_target *culprit; // of a reduction: runs the pass at fault
    uint32_t size;            // of the input, before a reduction
    uint32_t steps, proved, tested;
    // Of a filter's fault.
    sp_likeness likeness;
    uint32_t runs; // that it took; 0 for the solver
} sp_diagnosis;

// These two fail where the target refuses the file, or the file lacks the function. The second
// prefers the stored fault to a worse one, and leaves one of another kind or harm unreduced.
bool sp_diagnose(const sp_case *c, sp_diagnosis *found, sp_error *error);
bool sp_reduce_case(const sp_case *c, sp_diagnosis *found, sp_error *error);
void sp_diagnosis_free(sp_diagnosis *found);

// Completes the finding, around the smallest input that keeps its fault. If running the program
// shows the fault, running the result does. Fails, and drops the fault, if that does not happen
// again.
bool sp_reduce_fault(const sp_case *c, sp_diagnosis *found);

#endif
