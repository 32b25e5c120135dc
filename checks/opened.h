// A step of a target that is a whole pipeline, such as `default<O2>`, is checked pass by pass.
#ifndef SP_CHECKS_OPENED_H
#define SP_CHECKS_OPENED_H

#include "checks/checks.h"

// The run's step has been watched. `funcs` are those of its `before` that were asked for, and
// its `after` is NULL where the step did not come to its end.
void sp_check_opened_step(sp_checks *checks, const sp_funcs *funcs, const sp_pass_runs *runs);

#endif
