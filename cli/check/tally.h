// Counts the records of a run, and draws from them its exit status and its line on what is not
// proved.
#ifndef SP_CLI_CHECK_TALLY_H
#define SP_CLI_CHECK_TALLY_H

#include <jansson.h>
#include <stdio.h>

#include "cli/command.h"
#include "results/record.h"

// A zeroed one is empty.
typedef struct sp_check_tally {
    uint64_t verdicts[SP_VERDICTS], unchanged, faults; // each record is in one of these
    uint64_t idle;    // runs of a pass that changed nothing, and have no record
    uint64_t failing; // records that fail the run
    // What is not proved, even with the loosenesses that the run tolerates, is in one of these.
    uint64_t refuted[SP_HARMS], undecided, broken, known, inherited;
    uint64_t otherwise;  // proved only with those loosenesses
    json_t *reasons;     // how many are undecided for each reason
    json_t *omissions;   // as keys: what was asked for, and not checked
    json_t *assumptions; // likewise: what proofs rest on that is not checked
} sp_check_tally;

void sp_check_tally_add(sp_check_tally *tally, const sp_options *options, const json_t *record);
void sp_check_tally_omit(sp_check_tally *tally, const char *clause);
// The counts stay.
void sp_check_tally_free(sp_check_tally *tally);

sp_exit sp_check_tally_status(const sp_check_tally *tally);
void sp_print_totals(FILE *out, const sp_check_tally *tally);
// One line on standard error, unless all is proved. `subject` may be NULL.
void sp_warn_of_unproved(const sp_check_tally *tally, const char *subject);

#endif
