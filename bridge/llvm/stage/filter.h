// Shows by running that a filter of LLVM's text, such as `opt`, miscompiles a function.
#ifndef SP_BRIDGE_LLVM_STAGE_FILTER_H
#define SP_BRIDGE_LLVM_STAGE_FILTER_H

#include "bridge/demo.h"
#include "verify/concrete/concrete.h"

// The program `stem` of the LLVM that `sibling` belongs to, or of one as near to it as there is.
// `sibling` may be NULL, and `version` empty.
const char *sp_llvm_tool(sp_arena *arena, const char *stem, const char *sibling,
                         const char *version);

// The module with this data layout and no triple. Its lines keep their numbers, if it starts with a
// comment or with either of those.
const char *sp_with_layout(sp_arena *arena, const char *text, const char *layout);

// A function, and what a filter makes of it. It owns the programs.
typedef struct sp_filtered {
    sp_program *programs[2];
    const sp_func *funcs[2]; // both NULL where the filter has failed
} sp_filtered;

// The function is the finding's. sp_llvm_import_options explains `bodies_used`.
sp_filtered sp_run_filter(const sp_demo *demo, sp_words argv, const char *text, bool bodies_used);
void sp_filtered_free(sp_filtered *filtered);
// A counterexample with this harm, or NULL. With the seed 0, the finding's own is tried first.
sp_counterexample *sp_find_harm(const sp_demo *demo, sp_runner *runner, const sp_filtered *filtered,
                                sp_harm harm, uint64_t seed);

// Completes a demo whose `compile` runs these words and leaves after.ll. `opt` may be NULL.
void sp_stage_filter(sp_demo *demo, sp_words argv, const char *opt, bool bodies_used);
// The command that cuts the function out of one file into another, with what it uses declared.
const char *sp_extraction(sp_demo *demo, const char *function, const char *from, const char *to);

#endif
