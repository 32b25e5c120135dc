// The passes that make or take machine code: `lower`, and the peepholes. A pipeline is SSA passes,
// then `lower`, then peepholes; or, for machine code, peepholes alone.
#ifndef SP_CORE_PASSES_MACHINE_PIPELINE_H
#define SP_CORE_PASSES_MACHINE_PIPELINE_H

#include "core/machine/machine.h"
#include "core/passes/passes.h"

// `lower` is the first. Their `run` is NULL, as that is for SSA.
extern const sp_pass sp_mach_passes[];
extern const uint32_t sp_mach_pass_count;
#define SP_LOWER (&sp_mach_passes[0])

// The SSA passes and then these, as one list. The first two give NULL where there is none.
const sp_pass *sp_listed_pass(uint32_t index);
const sp_pass *sp_listed_pass_named(const char *name);
uint32_t sp_listed_index(const sp_pass *pass);
bool sp_is_mach_pass(const sp_pass *pass);
// Whether a pipeline's text, which may be NULL, names one of these passes.
bool sp_names_mach_pass(const char *text);

// What the name `peepholes` stands for.
#define SP_PEEPHOLE_PIPELINE                                                                       \
    "load-hit-store,constprop,copyprop,subprop,castprop,zext-elim,copyprop,shiftprop,"             \
    "fuse-op-move,fuse-clear,fuse-multiple,auto-increment,pushback"

typedef struct sp_mach_stage {
    const sp_pass *pass;
    uint64_t allowed;
} sp_mach_stage;

typedef struct sp_mach_pipeline {
    sp_arena arena;
    struct sp_definitions *definitions;
    const char *ssa_text; // the passes ahead of `lower`, or NULL
    sp_pipeline *ssa;     // the same
    bool lowers;
    SP_VEC(sp_mach_stage) stages; // the peepholes
} sp_mach_pipeline;

// As sp_pipeline_parse. Without `lower`, NULL, `default` and `all` stand for `peepholes`.
sp_mach_pipeline *sp_mach_pipeline_parse(const char *text, sp_error *error);
// NULL is ignored.
void sp_mach_pipeline_free(sp_mach_pipeline *pipeline);

typedef struct sp_mach_rewrite {
    const sp_pass *pass;
    uint32_t rule; // an index in pass->rules
    uint32_t line;
} sp_mach_rewrite;

typedef struct sp_mach_observer {
    // Called after each rewrite, whose result is not yet known to be valid. Returning false ends
    // the run there.
    bool (*rewrote)(void *context, const sp_mach_func *func, const sp_mach_rewrite *rewrite);
    void *context;
} sp_mach_observer;

// Runs one peephole on a valid function, in place, and returns how many rewrites it made.
// `observer` may be NULL.
uint64_t sp_run_peephole(const sp_mach_pipeline *pipeline, sp_mach_stage stage, sp_mach_func *func,
                         const sp_mach_observer *observer);
// Runs them all. Fails, naming the pass, where one leaves the function invalid. `rewrites` is added
// to.
bool sp_run_peepholes(const sp_mach_pipeline *pipeline, sp_mach_func *func,
                      const sp_mach_observer *observer, uint64_t *rewrites, sp_error *error);

// The result lies in the arena, and borrows names from the function's module. Fails where the
// function has no form on the machine.
bool sp_lower(sp_arena *arena, const sp_func *func, sp_mach_func *lowered, sp_error *error);

#endif
