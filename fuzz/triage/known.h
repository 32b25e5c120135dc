// The faults that --known names.
#ifndef SP_FUZZ_TRIAGE_KNOWN_H
#define SP_FUZZ_TRIAGE_KNOWN_H

#include "fuzz/triage/fault.h"
#include "results/finding.h"

// A zeroed one is empty.
typedef struct sp_known {
    json_t *findings; // facts by name
    json_t *folders;  // by function: a list for the findings that were not reduced
} sp_known;

// `path` is a campaign, the output of `check` or of a build, or one finding.
bool sp_known_add(sp_known *known, const char *path, sp_error *error);
void sp_known_free(sp_known *known);
// The name of the known finding that is the same fault as this one, or NULL.
const char *sp_known_name(const sp_known *known, const json_t *facts);

// A failure that has not been reduced.
typedef struct sp_failure {
    const char *pass;              // as a finding has it
    sp_target_spec target;         // runs that pass alone; its text is NULL where none does
    const sp_func *before, *after; // NULL where there is none, as after a crash
    const sp_counterexample *counterexample; // NULL unless it is a miscompilation
    sp_fault_kind kind;                      // of any other
    const char *message;                     // likewise: the target's, whole
} sp_failure;

// It is known where a finding has the same pair, or the same pass and looseness, or the cause and
// harm of each fault that reducing this one gives. That may take until `deadline`, a reading of
// sp_now().
bool sp_known_has(const sp_known *known, const sp_failure *failure, double deadline);

#endif
