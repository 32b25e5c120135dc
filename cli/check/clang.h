// Checks what Clang's passes did in workers, and reports each run.
#ifndef SP_CLI_CHECK_CLANG_H
#define SP_CLI_CHECK_CLANG_H

#include "bridge/clang/runs.h"
#include "cli/check/verdicts.h"

// With --out, a pair that was checked before gets its verdict from there. Each refutation that
// fails the build is also printed to standard error as a compiler's diagnostic.
void sp_check_clang_runs(sp_report *report, const sp_clang_runs *runs);

#endif
