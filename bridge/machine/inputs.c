// Matches pipelines to inputs, and picks functions.
#include <string.h>

#include "bridge/machine/inputs.h"

bool sp_mach_pipeline_takes(const sp_mach_pipeline *pipeline, const sp_program *program,
                            sp_error *error) {
    return pipeline->lowers == !program->mach ||
           sp_fail(error, program->file, 0, "%s",
                   program->mach ? "it is machine code already, and `lower` takes SSA"
                                 : "the peepholes take machine code: put `lower` ahead of them");
}

bool sp_select_any_funcs(sp_arena *arena, sp_program *program, const char *name,
                         sp_any_funcs *funcs, sp_error *error) {
    if (!program->mach) {
        sp_funcs found = {0};
        bool any = sp_select_funcs(arena, sp_program_module(program, false), name, &found, error);
        for (uint32_t i = 0; i < found.count; i++)
            SP_PUSH(arena, *funcs, (sp_any_func){.ssa = found.at[i]});
        return any;
    }
    for (uint32_t i = 0; i < program->mach->funcs.count; i++)
        if (!name || strcmp(name, program->mach->funcs.at[i]->name) == 0)
            SP_PUSH(arena, *funcs, (sp_any_func){.code = program->mach->funcs.at[i]});
    return funcs->count ||
           sp_fail(error, program->file, 0, "there is no function @%s", name ? name : "");
}

const char *sp_any_name(sp_any_func func) {
    return func.ssa ? func.ssa->name : func.code->name;
}

bool sp_pair_with_machine(sp_any_func before, const sp_program *after, const char *name,
                          sp_stage_step *step, sp_error *error) {
    if (!after->mach)
        return sp_fail(error, after->file, 0,
                       "only machine code can be checked against machine code");
    const sp_mach_func *code = sp_mach_func_named(after->mach, name);
    if (!code)
        return sp_fail(error, after->file, 0, "there is no @%s to check @%s against", name,
                       sp_any_name(before));
    *step = (sp_stage_step){.before = before, .after.code = code};
    if (before.code)
        return sp_mach_comparable(before.code, code, error);
    return before.ssa->module->big_endian == code->big_endian ||
           sp_fail(error, code->file, code->line,
                   "@%s cannot be compared with its SSA: they differ in byte order", name);
}
