// Prints the results of a run of checks as they come, counts them, and gives the exit status.
#ifndef SP_CLI_CHECK_REPORT_H
#define SP_CLI_CHECK_REPORT_H

#include "checks/checks.h"
#include "cli/check/suspects.h"
#include "cli/check/tally.h"
#include "cli/common/output.h"

// What is printed for people. A build has thousands of proofs, and they want at most their count.
// SP_SHOW_REFUTED is for only those that fail the run, and SP_SHOW_TOTALS adds the counts.
typedef enum sp_shown { SP_SHOW_ALL, SP_SHOW_UNPROVED, SP_SHOW_TOTALS, SP_SHOW_REFUTED } sp_shown;

// It must stay where it is.
typedef struct sp_report {
    sp_checks checks;
    const sp_options *options;
    FILE *out;
    sp_shown shown;
    sp_check_tally tally; // its counts outlast sp_report_close
    sp_suspects suspects;
} sp_report;

// Prints the error, and returns false, where --out, --known or --baseline cannot be used.
bool sp_report_open(sp_report *report, const sp_options *options, FILE *out);
// For a compiler, whose checks go on whatever becomes of --out.
void sp_report_open_shared(sp_report *report, const sp_options *options, FILE *out);
// Whether there is no one left to check for: the output is broken, and there is no --out.
bool sp_report_is_unheard(const sp_report *report);
// Saves the records, and prints the totals and the line on what is not proved.
sp_exit sp_report_close(sp_report *report);

#endif
