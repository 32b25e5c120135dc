// The programs that the machine's passes take: those that are given, and those that are generated.
#ifndef SP_BRIDGE_MACHINE_INPUTS_H
#define SP_BRIDGE_MACHINE_INPUTS_H

#include "bridge/machine/stages.h"
#include "bridge/tools.h"

// What an open target of the machine's row owns.
typedef struct sp_mach_target {
    sp_mach_pipeline *pipeline;
    sp_mach_checker checker;
} sp_mach_target;

typedef SP_VEC(sp_any_func) sp_any_funcs;

// As sp_select_funcs, in the language that the pipeline takes.
bool sp_select_any_funcs(sp_arena *arena, const sp_mach_pipeline *pipeline, sp_program *program,
                         const char *name, sp_any_funcs *funcs, sp_error *error);
const char *sp_any_name(sp_any_func func);
// The second of the pair must be machine code.
bool sp_pair_with_machine(const sp_named_pair *pair, sp_stage_step *step, sp_error *error);

// A generated program, which owns its function.
typedef struct sp_drawn_func {
    sp_arena arena;
    sp_module *module;
    sp_any_func func;
} sp_drawn_func;

// The `index`th of a seed: SSA if the pipeline lowers, and otherwise machine code.
sp_drawn_func sp_draw_func(const sp_mach_pipeline *pipeline, const sp_gen_settings *settings,
                           uint64_t seed, uint64_t index);
// The same for a campaign. `passes` is the pipeline's text.
sp_drawn_func sp_draw_func_for(const sp_mach_pipeline *pipeline, const char *passes, uint64_t seed,
                               uint64_t index);
void sp_drawn_func_free(sp_drawn_func *drawn);

#endif
