// What every campaign shares at its two ends, whatever the target: how it is interrupted, and how
// its findings and its silences are told.
#ifndef SP_CLI_FUZZ_OUTCOME_H
#define SP_CLI_FUZZ_OUTCOME_H

#include "cli/common/output.h"
#include "fuzz/campaign/standing.h"
#include "results/folder.h"

// Returns the flag that Ctrl-C and its kin set from now on. A reader that closes its pipe stops
// only a campaign that has no other end.
const volatile sig_atomic_t *sp_catch_interrupts(const sp_options *options);

void sp_print_finding(FILE *out, const sp_folder *folder, const json_t *facts);
// Those that are not known, the worst first.
void sp_print_findings(const sp_folder *folder, const sp_known *known);
// Such as "findings by harm: 1 value, 2 tolerated", where there are any.
void sp_print_harms(const sp_standing *standing);
// Says in one line what the run has not proved, and why, and returns the exit status.
sp_exit sp_conclude_campaign(const sp_standing *standing);

#endif
