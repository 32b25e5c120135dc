// Splits an LLVM pipeline into passes that can run one by one. It needs no LLVM.
#ifndef SP_BRIDGE_LLVM_PIPELINE_H
#define SP_BRIDGE_LLVM_PIPELINE_H

#include "core/base/arena.h"
#include "core/base/error.h"

typedef struct sp_llvm_pass {
    const char *name;  // without adaptors and parameters: "licm"
    const char *text;  // for sp_llvm_run or `opt -passes=`: "function(loop-mssa(licm<...>))"
    bool sees_callees; // it may use the bodies of other functions, or how globals are used
    // What to watch as it runs, as watch/log.h says: of a whole pipeline such as `default<O2>`, and
    // of a function pass that only the analysis of globals tells about its module. Else NULL.
    const char *watched;
} sp_llvm_pass;

typedef SP_VEC(sp_llvm_pass) sp_llvm_pipeline;

// Adaptors such as `function(...)` are opened, and `default<O2>` stays whole. An analysis that is
// asked for with `require<...>` stays with the passes after it. Names are not checked.
bool sp_llvm_split_pipeline(sp_arena *arena, const char *text, sp_llvm_pipeline *pipeline,
                            sp_error *error);
// The same for what `-print-pipeline-passes` gives. It keeps only what may change the IR.
bool sp_llvm_split_spelt_pipeline(sp_arena *arena, const char *text, sp_llvm_pipeline *pipeline);
// The pipeline as that major version of LLVM is to run it. `memory` is `default<O2>`. From 18 on, a
// plain `instcombine` aborts where a second round would change more, as a check for LLVM's own
// tests. That is turned off, unless the pass's parameters mention it.
const char *sp_llvm_pipeline_to_run(sp_arena *arena, const char *text, uint32_t version);
// Whether it is one of LLVM's passes that are known to look at one function at a time.
bool sp_llvm_is_function_pass(const char *name);

// A target whose one pass changes nothing.
#define SP_LLVM_IDLE_TARGET "llvm:verify"

#endif
