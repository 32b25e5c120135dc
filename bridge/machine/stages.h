// A pipeline that ends in machine code, as a list of steps that are each checked alone: the
// rewrites of SSA passes, `lower`, and the rewrites of peepholes.
#ifndef SP_BRIDGE_MACHINE_STAGES_H
#define SP_BRIDGE_MACHINE_STAGES_H

#include <jansson.h>

#include "core/passes/machine/pipeline.h"
#include "verify/machine/check.h"

// One of the two is set.
typedef struct sp_any_func {
    const sp_func *ssa;
    const sp_mach_func *code;
} sp_any_func;

// A whole file. The caller frees it. `name` may be NULL for the function's own.
char *sp_any_text(sp_any_func func, const char *name);
uint32_t sp_any_size(sp_any_func func);

typedef struct sp_stage_step {
    const sp_pass *pass; // NULL for a pair that is given
    const char *rule;    // NULL for a whole run of the pass
    sp_position position;
    sp_any_func before, after;
    const char *invalid;  // why `after` is not valid, or NULL
    const char *obstacle; // why `lower` made no `after`, or NULL
} sp_stage_step;

typedef struct sp_stage_walk {
    const sp_mach_pipeline *pipeline;
    bool whole_peepholes; // a step for each run of one, and not for each rewrite
    // Returning false ends the walk. So does a step that is invalid, or has an obstacle.
    bool (*visit)(void *context, const sp_stage_step *step);
    void *context;
} sp_stage_walk;

// The function is SSA exactly where the pipeline lowers. It is left as it is.
void sp_each_stage_step(const sp_stage_walk *walk, sp_any_func func);

// It owns its members.
typedef struct sp_step_verdict {
    sp_result plain; // without a counterexample
    bool invalid;
    json_t *counterexample; // this and the next are for `refuted`
    char *text;
} sp_step_verdict;

sp_step_verdict sp_judge_step(sp_mach_checker *checker, const sp_stage_step *step,
                              const sp_check_options *options);
// `refuted` if so many runs show a difference, and otherwise `unknown`.
sp_step_verdict sp_test_step(sp_mach_checker *checker, const sp_stage_step *step, uint64_t runs);
void sp_step_verdict_free(sp_step_verdict *verdict);

// encoding.c
json_t *sp_mach_difference_json(const sp_mach_difference *difference);
// Lines for people. The caller frees them.
char *sp_mach_difference_text(const sp_mach_difference *difference);
bool sp_mach_input_from_json(sp_arena *arena, const json_t *counterexample, const char *file,
                             sp_mach_input *input, sp_error *error);

#endif
