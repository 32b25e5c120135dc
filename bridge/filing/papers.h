// The parts of filing. Each text is for the caller to free.
#ifndef SP_BRIDGE_FILING_PAPERS_H
#define SP_BRIDGE_FILING_PAPERS_H

#include "bridge/demo.h"
#include "bridge/filing/filing.h"

// A larger input is left in its own file.
enum { SP_LARGEST_QUOTED = 16 * 1024 };
enum { SP_SCRIPT_FIXED, SP_SCRIPT_SHOWS, SP_SCRIPT_CANNOT_BUILD };

// script.c
char *sp_script_of(const sp_demo *demo);

typedef struct sp_script_run {
    int status;
    const char *expected, *got; // what the program should print, and does; may be NULL
    const char *complaint;      // the first line of its errors
} sp_script_run;

// `compiler` takes the place of the first tool, unless it is NULL.
sp_script_run sp_run_script(sp_demo *demo, const char *script, sp_demo_mode mode,
                            const char *compiler);

// survey.c: sets "versions" and "whole". `script` shows the fault, or is NULL.
void sp_survey(sp_filer *filer, sp_demo *demo, const char *script);

// report.c: of the finding as it now is. With `explains` it replays the counterexample.
char *sp_report_of(const sp_demo *demo, bool explains);

#endif
