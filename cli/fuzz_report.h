// What a campaign prints: progress on standard error, and findings and the summary on standard
// output.
#ifndef SP_CLI_FUZZ_REPORT_H
#define SP_CLI_FUZZ_REPORT_H

#include "fuzz/campaign/campaign.h"

typedef struct sp_fuzz_report {
    const sp_campaign *campaign;
    const char *engine;
    bool json;
    bool terminal;  // progress is one line, drawn again and again
    int line_drawn; // its length, while it is on the screen
    double next_progress;
} sp_fuzz_report;

// Prints what is about to run, and returns the listener that prints the rest.
sp_listener sp_fuzz_report_begin(sp_fuzz_report *report, const sp_campaign *campaign,
                                 const char *engine, bool json);
void sp_fuzz_report_end(sp_fuzz_report *report, const sp_standing *standing, const sp_reach *reach);

#endif
