// What a campaign with a loop of its own needs around that loop: its options, folder and ledger,
// interrupts, progress and the summary.
#ifndef SP_CLI_FUZZ_OWN_CAMPAIGN_H
#define SP_CLI_FUZZ_OWN_CAMPAIGN_H

#include "cli/fuzz/outcome.h"

typedef struct sp_own_campaign {
    const sp_options *options;
    sp_arena arena;
    sp_folder folder;
    const char *temporary; // the folder, where the user named none
    sp_known known;
    const volatile sig_atomic_t *interrupted;
    sp_sitting sitting;
    uint64_t end; // the index past the last program
    double began, seconds, next_line;
    bool failed;
    sp_error error;
} sp_own_campaign;

// Reads the options. `unit` is what the passes' verdicts count. Close it whatever the result.
bool sp_plan_own_campaign(sp_own_campaign *campaign, const sp_options *options, const char *unit);
// Opens or resumes the campaign of the options' target, and starts its time.
bool sp_open_own_campaign(sp_own_campaign *campaign, const char *version);
void sp_close_own_campaign(sp_own_campaign *campaign);
// By an interrupt, a failure or the time.
bool sp_own_campaign_is_over(const sp_own_campaign *campaign);
// Writes the ledger, unless the campaign has failed.
void sp_save_own_campaign(sp_own_campaign *campaign);
// Takes a sample for `report`, and prints a line, ever less often.
void sp_show_own_progress(sp_own_campaign *campaign);
// Prints the findings and the totals, and the error of a campaign that has failed.
sp_exit sp_summarise_own_campaign(sp_own_campaign *campaign);

#endif
