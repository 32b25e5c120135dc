// --known and --baseline: marks the records of faults that are not this target's news, as "known"
// or "inherited". Such a record fails no run, and is no finding.
#ifndef SP_CHECKS_EXCUSES_H
#define SP_CHECKS_EXCUSES_H

#include "checks/checks.h"

// What the baseline makes of the run's `before`, once that is needed. A zeroed one is empty.
typedef struct sp_baseline_run {
    bool tried, ran; // it does not run a pass that it lacks
    sp_target_outcome outcome;
} sp_baseline_run;

// Fails where the plan has a baseline that does not run.
bool sp_try_baseline(const sp_check_plan *plan, sp_error *error);
// In a worker, for a result that is not proved. `kept` is for the run's own files.
void sp_excuse_result(const sp_checks *checks, sp_baseline_run *kept, const sp_judged *judged,
                      json_t *record);
// For the run's step, which gave no output that can be checked.
void sp_excuse_failure(const sp_checks *checks, const sp_target_outcome *outcome, json_t *record);
// For the step's differences outside the functions: whether the baseline makes each of them too.
bool *sp_excuse_changes(sp_arena *arena, const sp_checks *checks, const sp_llvm_changes *changes);

#endif
