// A step of a target that is a whole pipeline, such as `default<O2>`, is checked pass by pass.
#ifndef SP_CLI_CHECK_OPENED_H
#define SP_CLI_CHECK_OPENED_H

#include "cli/check/checks.h"

// The report's step has been watched. `funcs` are those of its `before` that were asked for, and
// its `after` is NULL where the step did not come to its end.
void sp_check_opened_step(sp_report *report, const sp_funcs *funcs, const sp_pass_runs *runs);

#endif
