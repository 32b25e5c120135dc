// Keeps what `check --out` finds, in a campaign's format but not reduced.
#ifndef SP_CHECKS_FINDING_H
#define SP_CHECKS_FINDING_H

#include "checks/checks.h"

// Adds the finding's folder to the record, as "finding".
bool sp_keep_check_finding(sp_checks *checks, json_t *record, sp_error *error);
// Whether --known has the very finding that the record's own texts would give. That tells
// source, machine code, and a pair whose callees its finding only declares.
bool sp_is_known_by_name(const sp_checks *checks, const json_t *record);

#endif
