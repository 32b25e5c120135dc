// What a campaign prints: progress on standard error, and findings and the summary on standard
// output.
#ifndef SP_CLI_FUZZ_PROGRESS_H
#define SP_CLI_FUZZ_PROGRESS_H

#include "fuzz/campaign/campaign.h"

typedef struct sp_fuzz_progress {
    const sp_campaign *campaign;
    const char *engine;
    bool json;
    bool terminal;  // progress is one line, drawn again and again
    int line_drawn; // its length, while it is on the screen
    double next_progress;
} sp_fuzz_progress;

// Prints what is about to run, and returns the listener that prints the rest.
sp_listener sp_fuzz_progress_begin(sp_fuzz_progress *progress, const sp_campaign *campaign,
                                   const char *engine, bool json);
// Takes the live line off the terminal.
void sp_fuzz_progress_clear(sp_fuzz_progress *progress);
// Prints the summary.
void sp_fuzz_progress_end(sp_fuzz_progress *progress, const sp_standing *standing,
                          const sp_reach *reach);

#endif
