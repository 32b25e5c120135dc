// The line that `recheck` prints for a finding, whatever its language.
#ifndef SP_CLI_FINDINGS_STATE_H
#define SP_CLI_FINDINGS_STATE_H

#include <jansson.h>

#include "cli/common/options.h"

typedef enum sp_state { SP_FIXED, SP_STILL_FAILING, SP_UNDECIDED, SP_STATES } sp_state;

// What the target makes of a finding's input now.
typedef struct sp_rechecked {
    sp_state state;
    sp_verdict verdict;
    const char *kind; // of the fault; NULL where there is none
    const char *reason;
    json_t *counterexample; // may be NULL, and is borrowed
} sp_rechecked;

const char *sp_state_name(sp_state state);
// For a target that is fixed only once its output is proved. `fault` is its facts, or NULL.
sp_rechecked sp_rechecked_of(const json_t *fault, sp_verdict verdict, const char *reason);
// `facts` are the stored finding's.
void sp_print_rechecked(const sp_options *options, const json_t *facts, const sp_rechecked *now);

#endif
