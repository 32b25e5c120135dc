// An analysis changes nothing, so there is no pair to check. Its reports are held to runs of the
// interpreter instead. It needs only libc.
#ifndef SP_FUZZ_AUDIT_AUDIT_H
#define SP_FUZZ_AUDIT_AUDIT_H

#include "core/passes/passes.h"
#include "verify/concrete/concrete.h"

// Only runs that are certainly defined count.
typedef struct sp_audit {
    sp_runner *runner;
    uint32_t tries; // inputs for each function
    uint64_t runs;
    uint64_t accesses, must_writes;  // that were found as reported
    uint64_t loads, puns, confirmed; // traced; and executions of loads reported as certain puns
} sp_audit;

// These two add to the counts, and fail at an op on which a run belies the report.
bool sp_audit_summary(sp_audit *audit, const sp_func *func, sp_error *error);
// Any pipeline will do: it only lends its rules.
bool sp_audit_puns(sp_audit *audit, const sp_pipeline *pipeline, sp_func *func, sp_error *error);

typedef enum sp_core_end {
    SP_CORE_RAN,
    SP_CORE_REFUSED, // a pass found an error in the input
    SP_CORE_FAILED,  // a pass left the function invalid, or made a false report
} sp_core_end;

typedef struct sp_core_counts {
    uint64_t rewrites, reports;
} sp_core_counts;

// As sp_pipeline_run, and then audits each analysis of the pipeline on the result. The observer
// sees only rewrites.
sp_core_end sp_run_audited(const sp_pipeline *pipeline, sp_func *func, const sp_observer *observer,
                           sp_core_counts *counts, sp_error *error);

#endif
