// Keeps what `check --out` finds, in a campaign's format but not reduced.
#ifndef SP_CLI_CHECK_FINDING_H
#define SP_CLI_CHECK_FINDING_H

#include "cli/check/verdicts.h"

// Adds the finding's folder to the record, as "finding".
bool sp_keep_check_finding(sp_report *report, json_t *record, sp_error *error);

#endif
