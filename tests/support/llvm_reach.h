// Takes programs through a lineup of LLVM's passes as a campaign does, and counts and times them.
#ifndef SP_TESTS_SUPPORT_LLVM_REACH_H
#define SP_TESTS_SUPPORT_LLVM_REACH_H

#include "bridge/llvm/export.h"
#include "bridge/target.h"
#include "fuzz/generate/generate.h"

enum { GENERATING, WRITING, PARSING, OPTIMIZING, IMPORTING, RUNNING, STAGES };
enum { LLVM_REACH_GROUP = 32 };

typedef struct llvm_reach {
    uint32_t programs;
    uint32_t changed; // in their loads or stores
    uint32_t run;     // changed in any way
    uint32_t defined; // of those, on one of the inputs that a campaign tries
    uint32_t refused; // by LLVM's parser
    double seconds[STAGES];
} llvm_reach;

// Adds to `reach`. A group on which LLVM crashes is left out.
void measure_llvm_reach(const sp_lineup *lineup, uint64_t seed, uint32_t programs,
                        llvm_reach *reach);
void add_llvm_reach(llvm_reach *total, const llvm_reach *more);

#endif
