// Turns a failing function into a finding: names the pass at fault, reduces the function, and says
// what the cause is.
#ifndef SP_FUZZ_TRIAGE_TRIAGE_H
#define SP_FUZZ_TRIAGE_TRIAGE_H

#include "fuzz/triage/fault.h"
#include "results/finding.h"

typedef enum sp_triage_end {
    SP_TRIAGE_FOUND,
    SP_TRIAGE_INHERITED, // the baseline has the same fault
    SP_TRIAGE_GONE,      // alone, the function does not fail
} sp_triage_end;

typedef struct sp_triage_plan {
    double deadline; // of the reduction, a reading of sp_now()
    bool keeps_harm; // even where a pass, or the reduced function, shows a worse one
    uint32_t *needs; // gets sp_needs_of the reduced function; may be NULL
    // Gets each further fault that the pass has in this function, behind the first. May be NULL.
    void (*also)(void *context, sp_finding *finding);
    void *context;
} sp_triage_plan;

// `fault` is what sp_judge found in `func` under the whole target. The finding has a milder harm
// only where that is the worst of any of its passes. The caller frees it, and it lacks only its
// seed and its command.
sp_triage_end sp_triage(sp_context *ctx, const sp_func *func, const sp_fault *fault,
                        const sp_triage_plan *plan, sp_finding *finding);
// Only names the pass, or the whole target where no pass has the fault alone. NULL where the fault
// does not show again, or is the baseline's too.
const sp_subject *sp_culprit_of(sp_context *ctx, const sp_func *func, const sp_fault *fault);

#endif
