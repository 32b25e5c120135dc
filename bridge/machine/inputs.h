// The programs that the machine's passes take: those that are given, and those that are generated.
#ifndef SP_BRIDGE_MACHINE_INPUTS_H
#define SP_BRIDGE_MACHINE_INPUTS_H

#include "bridge/input/program.h"
#include "bridge/machine/stages.h"

bool sp_mach_pipeline_takes(const sp_mach_pipeline *pipeline, const sp_program *program,
                            sp_error *error);

typedef SP_VEC(sp_any_func) sp_any_funcs;

// As sp_select_funcs, in either language.
bool sp_select_any_funcs(sp_arena *arena, sp_program *program, const char *name,
                         sp_any_funcs *funcs, sp_error *error);
const char *sp_any_name(sp_any_func func);
// The step from `before` to the function of this name in a program of machine code.
bool sp_pair_with_machine(sp_any_func before, const sp_program *after, const char *name,
                          sp_stage_step *step, sp_error *error);

// A generated program, which owns its function.
typedef struct sp_drawn_func {
    sp_arena arena;
    sp_module *module;
    sp_any_func func;
} sp_drawn_func;

// The `index`th of a seed: SSA if the pipeline lowers, and otherwise machine code. `passes` is the
// pipeline's text.
sp_drawn_func sp_draw_func_for(const sp_mach_pipeline *pipeline, const char *passes, uint64_t seed,
                               uint64_t index);
void sp_drawn_func_free(sp_drawn_func *drawn);

// What a unit of the machine's row points to: a step that is given, or only the `before` of the
// first.
typedef struct sp_mach_unit {
    const sp_mach_pipeline *pipeline;
    sp_stage_step step;
} sp_mach_unit;

#endif
