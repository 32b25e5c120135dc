// The line that `recheck` prints for a finding, whatever its language.
#ifndef SP_CLI_FINDINGS_STATE_H
#define SP_CLI_FINDINGS_STATE_H

#include <jansson.h>

#include "cli/common/options.h"

typedef enum sp_state { SP_FIXED, SP_STILL_FAILING, SP_UNDECIDED, SP_STATES } sp_state;

// What the target makes of a finding's input now. Its members are borrowed.
typedef struct sp_rechecked {
    sp_verdict verdict;
    bool ran;              // the target did
    bool otherwise_proved; // once the known loosenesses are granted
    const json_t *fault;   // its "kind", "harm", "looseness" and "counterexample"; or NULL
    const char *reason;
} sp_rechecked;

typedef struct sp_rechecks {
    uint32_t states[SP_STATES];
    uint32_t failing; // of those that still fail, the ones that --fail-on counts
} sp_rechecks;

const char *sp_state_name(sp_state state);
// Prints the finding's line, counts it, and returns its state. `facts` are the stored finding's.
sp_state sp_report_rechecked(const sp_options *options, const json_t *facts,
                             const sp_rechecked *now, sp_rechecks *counts);

#endif
