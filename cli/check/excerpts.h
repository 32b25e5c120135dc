// Chooses the files of a refuted pair's finding. They hold only the function and what it needs, so
// that the findings of a large file do not each hold all of it.
#ifndef SP_CLI_CHECK_EXCERPTS_H
#define SP_CLI_CHECK_EXCERPTS_H

#include "bridge/llvm/excerpt.h"
#include "cli/check/checks.h"

// What a worker has learnt of the report's `before` and `after`. A zeroed one is empty.
typedef struct sp_outlines {
    sp_arena arena;
    const sp_llvm_outline *of[2];
} sp_outlines;

// Gives the record its private "before" and "after". Where no excerpt shows the fault, it gives
// none, and the finding has the whole files.
void sp_attach_excerpts(const sp_report *report, sp_outlines *outlines, sp_func_pair pair,
                        const sp_result *result, json_t *record);

#endif
