// Checks the steps of units in workers, and adds a record for each: the one way from a pair to its
// record, whatever the compiler.
#ifndef SP_CHECKS_UNITS_H
#define SP_CHECKS_UNITS_H

#include "checks/checks.h"

// With a `function` in the plan, only its units. Returns how many those are. `target` may be NULL
// where the units have a `part` of their own.
uint32_t sp_check_units(sp_checks *checks, const sp_target *target, const sp_compiled *made);

#endif
