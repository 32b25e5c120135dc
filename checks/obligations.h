// `check --smt2 DIR`: the obligations of each proof, as files for a second solver.
#ifndef SP_CHECKS_OBLIGATIONS_H
#define SP_CHECKS_OBLIGATIONS_H

#include "checks/checks.h"

// In a worker, once the record has the result: gives it the scripts of the pair.
void sp_attach_obligations(const sp_judging *judging, const sp_judged *judged, json_t *record);
// Writes the record's scripts, if it has any, and lists their paths in it.
bool sp_keep_obligations(sp_checks *checks, json_t *record, sp_error *error);

#endif
