// Checks the runs of passes that were seen in a real pipeline, in workers, and reports each.
#ifndef SP_CLI_CHECK_RUNS_H
#define SP_CLI_CHECK_RUNS_H

#include "bridge/llvm/watch/runs.h"
#include "cli/check/verdicts.h"

// Each run is of a pass on one function. With a `budget` of seconds for this process and all of its
// children, the runs of passes that were not named get a quick look each, without the solver. Those
// that stay open share what is left for a closer one.
//
// For a compiler, a pair that --out has a proof of is not checked again, and each refutation that
// fails the build is also printed to standard error as a diagnostic.
void sp_check_runs(sp_report *report, const sp_pass_run *runs, uint32_t count, double budget);

#endif
