// The core's rewrites, one at a time, and the situations that they happen in. It needs only libc.
#ifndef SP_BRIDGE_CORE_REWRITES_H
#define SP_BRIDGE_CORE_REWRITES_H

#include "core/passes/passes.h"

// Runs the pipeline on a clone of `func`, and shows each rewrite as a pair of functions. Fails
// where a pass leaves the function invalid.
bool sp_each_rewrite(const sp_pipeline *pipeline, const sp_func *func, sp_rewrite_visitor *visit,
                     void *context, sp_error *error);

enum { SP_RULE_SLOTS = SP_MAX_PASSES * SP_MAX_PASS_RULES };

// Below SP_RULE_SLOTS.
static inline uint32_t sp_rule_slot(const sp_rewrite *rewrite) {
    return (uint32_t)(rewrite->pass - sp_passes) * SP_MAX_PASS_RULES + rewrite->rule_index;
}

// A hash of the rule and of the kind of place where it fired: the op, its size, its object, what
// follows it, and the byte order. `original` is the function that the pipeline started from.
uint64_t sp_situation(const sp_func *original, const sp_rewrite *rewrite);

#endif
