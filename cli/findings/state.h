// The line that `recheck` prints for a finding, whatever its language.
#ifndef SP_CLI_FINDINGS_STATE_H
#define SP_CLI_FINDINGS_STATE_H

#include <jansson.h>

#include "cli/common/options.h"
#include "fuzz/triage/diagnosis.h"

typedef enum sp_state { SP_FIXED, SP_STILL_FAILING, SP_UNDECIDED, SP_STATES } sp_state;

typedef struct sp_rechecks {
    uint32_t states[SP_STATES];
    uint32_t failing; // of those that still fail, the ones that --fail-on counts
} sp_rechecks;

const char *sp_state_name(sp_state state);
// Prints the finding's line, counts it, and returns its state. `facts` are the stored finding's.
sp_state sp_report_rechecked(const sp_options *options, const json_t *facts,
                             const sp_diagnosis *now, sp_rechecks *counts);

#endif
