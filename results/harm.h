// The harm of a finding, as its facts hold it.
#ifndef SP_RESULTS_HARM_H
#define SP_RESULTS_HARM_H

#include "results/finding.h"
#include "verify/concrete/counterexample.h"

// Facts that do not say count as `value`, and so do a crash, a hang and invalid output.
sp_harm sp_finding_harm(const json_t *facts);
// A crash, a hang and invalid output fail whatever `fail_on` holds.
bool sp_finding_fails(const json_t *facts, sp_harms fail_on);
// Sets "harm", and "looseness" where that is tolerated.
void sp_finding_set_harm(json_t *facts, const sp_counterexample *found);
// Gives its harm, by replay, to a finding that was stored without one; any other is left alone. The
// replay has a process of its own, so a damaged file harms nothing. Where it shows no difference,
// the stored kind of difference decides, which is never tolerated.
void sp_finding_learn_harm(sp_finding *finding);
// Reads each finding at `path`, as sp_finding_folders lists them, and gives it its harm.
bool sp_each_finding(const char *path,
                     void (*visit)(void *context, const char *folder, const sp_finding *finding),
                     void *context, sp_error *error);

#endif
