// The parts of the HTML report. The page has no script, and loads nothing.
#ifndef SP_CLI_REPORT_PAGE_H
#define SP_CLI_REPORT_PAGE_H

#include "cli/report/facts.h"
#include "cli/report/markup.h"

typedef struct sp_page {
    FILE *out;
    const sp_digest *digest;
    sp_arena scratch; // emptied after each finding
} sp_page;

// page_plot.c
void sp_page_plots(sp_page *page);
// page_finding.c
void sp_page_findings(sp_page *page);
// page_bytes.c
void sp_page_bytes(sp_page *page, const sp_digest_finding *finding);

#endif
