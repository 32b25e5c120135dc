// --known and --baseline: marks the records of faults that are not this target's news, as "known"
// or "inherited". Such a record fails no run, and is no finding.
#ifndef SP_CLI_CHECK_EXCUSES_H
#define SP_CLI_CHECK_EXCUSES_H

#include "cli/check/checks.h"

// What the baseline makes of the report's `before`, once that is needed. A zeroed one is empty.
typedef struct sp_baseline_run {
    bool tried, ran; // it does not run a pass that it lacks
    sp_target_outcome outcome;
} sp_baseline_run;

// Reads the folders of --known, and tries the opt of --baseline.
bool sp_load_excuses(sp_report *report, sp_error *error);
// In a worker, for a result that is not proved. `baseline` is NULL where the report has no step.
void sp_excuse_result(const sp_report *report, sp_baseline_run *baseline, sp_func_pair pair,
                      const sp_result *result, json_t *record);
// For the report's step, which gave no output that can be checked.
void sp_excuse_failure(const sp_report *report, const sp_target_outcome *outcome, json_t *record);
// For the step's differences outside the functions: whether the baseline makes each of them too.
bool *sp_excuse_changes(sp_arena *arena, const sp_report *report, const sp_llvm_changes *changes);

#endif
