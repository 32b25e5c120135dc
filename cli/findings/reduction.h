// Finds the fault that a file shows in a target, and shrinks the file around it.
#ifndef SP_CLI_FINDINGS_REDUCTION_H
#define SP_CLI_FINDINGS_REDUCTION_H

#include "fuzz/campaign/triage.h"

typedef struct sp_reduction_job {
    sp_lab *lab;
    const char *file, *reduced_file; // names for messages
    const char *text;                // in the target's language
    const char *function;            // may be NULL
    const json_t *stored;            // the facts of the finding that it is; may be NULL
    double deadline;
} sp_reduction_job;

// It owns its text and its counterexample.
typedef struct sp_reduction {
    sp_fault_kind kind;
    sp_verdict verdict;        // the worst, where there is no fault
    const sp_subject *subject; // the pass at fault, or the whole target
    char *text;
    char summary[SP_MESSAGE_SIZE]; // of the fault, or of why there is no verdict
    sp_counterexample *counterexample;
    uint32_t instructions_before, instructions;
    bool changed;     // any function, by the target
    bool other_fault; // shows in the place of the finding's own, and was left alone
    bool finished;    // ahead of the deadline
} sp_reduction;

// Fails where the target refuses the file, or it lacks the function.
bool sp_reduce_file(const sp_reduction_job *job, sp_reduction *reduction, sp_error *error);
void sp_reduction_free(sp_reduction *reduction);

#endif
