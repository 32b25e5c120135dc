// Turns a failing function into a finding: names the pass at fault, reduces the function, and says
// what the cause is.
#ifndef SP_FUZZ_CAMPAIGN_TRIAGE_H
#define SP_FUZZ_CAMPAIGN_TRIAGE_H

#include "fuzz/campaign/fault.h"
#include "fuzz/campaign/finding.h"

typedef enum sp_triage_end {
    SP_TRIAGE_FOUND,
    SP_TRIAGE_INHERITED, // the baseline has the same fault
    SP_TRIAGE_GONE,      // alone, the function does not fail
} sp_triage_end;

// `fault` is what sp_judge found in `func` under the whole target. Reduction stops at `deadline`, a
// reading of sp_now(). The finding, which the caller frees, lacks only its seed and its command.
sp_triage_end sp_triage(sp_lab *lab, const sp_func *func, const sp_fault *fault, double deadline,
                        sp_finding *finding);

#endif
