// Matches targets to inputs, and picks functions.
#include <string.h>

#include "cli/machine/machine.h"

static const char core_prefix[] = "core:";

const char *sp_core_passes(const char *target) {
    return target && strncmp(target, core_prefix, strlen(core_prefix)) == 0
               ? target + strlen(core_prefix)
               : NULL;
}

bool sp_target_is_machine(const char *target) {
    return sp_names_mach_pass(sp_core_passes(target));
}

bool sp_is_machine_finding(const json_t *facts) {
    return strcmp(sp_json_member(facts, "language"), "mach") == 0 ||
           sp_names_mach_pass(sp_json_member(facts, "pass")) ||
           (!json_object_get(facts, "reduced_target") &&
            sp_target_is_machine(sp_json_member(facts, "target")));
}

sp_mach_pipeline *sp_open_machine_target(const char *target, const sp_program *program,
                                         sp_error *error) {
    if (!sp_core_passes(target) && strcmp(target, "core") != 0) {
        sp_fail(error, program->file, 0, "only the core's peepholes take machine code, not `%s`",
                target);
        return NULL;
    }
    sp_mach_pipeline *pipeline = sp_mach_pipeline_parse(sp_core_passes(target), error);
    if (!pipeline || pipeline->lowers == !program->mach)
        return pipeline;
    sp_fail(error, program->file, 0, "%s",
            program->mach ? "it is machine code already, and `lower` takes SSA"
                          : "the peepholes take machine code: put `lower` ahead of them");
    sp_mach_pipeline_free(pipeline);
    return NULL;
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
