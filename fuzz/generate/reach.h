// Counts how many generated programs reach each of the core's passes and rules.
#ifndef SP_FUZZ_GENERATE_REACH_H
#define SP_FUZZ_GENERATE_REACH_H

#include "core/passes/passes.h"
#include "fuzz/generate/generate.h"

// Each count is of programs. Passes are in the order of sp_passes.
typedef struct sp_pass_reach {
    sp_gen_stats generated;
    uint64_t passes[SP_MAX_PASSES];
    uint64_t rules[SP_MAX_PASSES][SP_MAX_PASS_RULES];
} sp_pass_reach;

// Runs the first `count` programs of the seed through the pipeline, and adds to `reach`.
bool sp_measure_reach(const sp_gen_settings *settings, const sp_pipeline *pipeline, uint64_t seed,
                      uint64_t count, sp_pass_reach *reach, sp_error *error);

#endif
