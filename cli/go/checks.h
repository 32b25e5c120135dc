// Checks the Go compiler's pairs in workers, and reports each.
#ifndef SP_CLI_GO_CHECKS_H
#define SP_CLI_GO_CHECKS_H

#include "bridge/go/dump.h"
#include "cli/check/verdicts.h"

// With --function, only that function's pairs, and it is an error that there are none. A finding
// keeps the report's Go file, or without one the two sides as `.ssa`.
void sp_check_go_pairs(sp_report *report, const sp_go_index *index);

// The lines for people on the "values" of a record or a finding.
void sp_print_go_values(FILE *out, const json_t *values);

#endif
