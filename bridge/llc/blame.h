// Says what a fault of llc's comes from.
#ifndef SP_BRIDGE_LLC_BLAME_H
#define SP_BRIDGE_LLC_BLAME_H

#include <jansson.h>

#include "bridge/llc/trial.h"

// A few words for what llc has printed as it died, without names and numbers.
const char *sp_llc_crash_cause(sp_arena *arena, const char *errors);
// Of a reduced finding: sets "pass", and adds to "cause" what is unusual about its function.
void sp_llc_blame(sp_llc *llc, sp_trial_plan plan, json_t *facts);

#endif
