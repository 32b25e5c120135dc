// Makes a finding fit to be filed: gives it report.md, and reproduce.sh where running shows its
// fault. It runs what the finding names, so it is only for one that this run has made.
#ifndef SP_BRIDGE_FILING_FILING_H
#define SP_BRIDGE_FILING_FILING_H

#include "core/base/map.h"
#include "results/finding.h"

// What one run has spent on its findings. A zeroed one is new.
typedef struct sp_filer {
    uint32_t filed;     // unreduced findings for which a compiler was run
    uint8_t tries[256]; // to show a fault with a larger input, by the hash of its name
    sp_arena arena;     // for its user to free
    sp_map versions;    // of the compilers on PATH, by their names
} sp_filer;

// For unreduced findings, of which there can be thousands. Only the first get compilers run.
void sp_file(sp_filer *filer, sp_finding *finding);
// For a reduced one. Does nothing, and returns false, unless it may take the place of `kept`, the
// facts of the same fault. That may be NULL.
bool sp_file_if_better(sp_filer *filer, sp_finding *finding, const json_t *kept);

#endif
