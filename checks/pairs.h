// Checks the functions of two programs against each other, and what differs outside them.
#ifndef SP_CHECKS_PAIRS_H
#define SP_CHECKS_PAIRS_H

#include "checks/checks.h"

// The units are from sp_add_pair, with the run's `files`.
void sp_check_pairs(sp_checks *checks, const sp_compiled *pairs);

// Two files that were given, or one twice, and their pairs. A zeroed one is empty.
typedef struct sp_given {
    sp_pair_files files;
    sp_target *target; // runs no pass, and judges the pairs; NULL where they are in our IR
    sp_compiled pairs;
} sp_given;

// Each function with its namesake, or in one file `src` with `tgt`. `function` may be NULL.
bool sp_pair_up(sp_given *given, const char *function, sp_error *error);
void sp_check_given(sp_checks *checks, sp_given *given);
// Whether there are pairs, and sp_is_skipped_as_optnone holds of each.
bool sp_is_all_optnone(const sp_given *given);

#endif
