// What the core's fuzz targets share: running its passes on an input, and reporting a fault.
#ifndef SP_FUZZ_TARGETS_HARNESS_H
#define SP_FUZZ_TARGETS_HARNESS_H

#include "bridge/core/rewrites.h"
#include "fuzz/targets/signals.h"
#include "verify/concrete/counterexample.h"

// Gives a verdict on a function that the pipeline changed, and whose concrete runs agreed.
typedef atomic_ullong *sp_harness_prover(const sp_pipeline *pipeline, const sp_func *func,
                                         sp_scoreboard *scores);

// Decodes, optimizes and runs one input. `prove`, which may be NULL, returns the score to add to.
void sp_harness_run(const uint8_t *data, size_t size, sp_harness_prover *prove);
// Prints the wrong rewrite, and aborts.
_Noreturn void sp_harness_refuted(const sp_func *before, const sp_func *after,
                                  const sp_rewrite *rewrite, const sp_counterexample *found);

#endif
