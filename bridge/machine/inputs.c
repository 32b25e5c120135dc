#include "bridge/machine/inputs.h"

#include "bridge/machine/generate.h"

// Both of its members are NULL where there is none.
static sp_any_func func_named(sp_program *program, const char *name) {
    return program->mach
               ? (sp_any_func){.code = sp_mach_func_named(program->mach, name)}
               : (sp_any_func){.ssa = sp_module_func(sp_program_module(program, false), name)};
}

bool sp_select_any_funcs(sp_arena *arena, const sp_mach_pipeline *pipeline, sp_program *program,
                         const char *name, sp_any_funcs *funcs, sp_error *error) {
    if (pipeline->lowers != !program->mach)
        return sp_fail(error, program->file, 0, "%s",
                       program->mach
                           ? "it is machine code already, and `lower` takes SSA"
                           : "the peepholes take machine code: put `lower` ahead of them");
    sp_names names = {0};
    bool found = sp_select_names(arena, program, name, &names, error);
    for (uint32_t i = 0; i < names.count; i++)
        SP_PUSH(arena, *funcs, func_named(program, names.at[i]));
    return found;
}

const char *sp_any_name(sp_any_func func) {
    return func.ssa ? func.ssa->name : func.code->name;
}

bool sp_pair_with_machine(const sp_named_pair *pair, sp_stage_step *step, sp_error *error) {
    const char *file = pair->programs[1]->file;
    if (!pair->programs[1]->mach)
        return sp_fail(error, file, 0, "only machine code can be checked against machine code");
    sp_any_func before = func_named(pair->programs[0], pair->names[0]);
    const sp_mach_func *code = func_named(pair->programs[1], pair->names[1]).code;
    if (!code || !(before.code || before.ssa))
        return sp_fail(error, file, 0, "there is no @%s to check @%s against", pair->names[1],
                       pair->names[0]);
    *step = (sp_stage_step){.before = before, .after.code = code};
    if (before.code)
        return sp_mach_comparable(before.code, code, error);
    return before.ssa->module->big_endian == code->big_endian ||
           sp_fail(error, code->file, code->line,
                   "@%s cannot be compared with its SSA: they differ in byte order", code->name);
}

sp_drawn_func sp_draw_func(const sp_mach_pipeline *pipeline, const sp_gen_settings *settings,
                           uint64_t seed, uint64_t index) {
    sp_choices choices = sp_choices_of_seed(seed, index);
    sp_drawn_func drawn = {0};
    if (pipeline->lowers) {
        drawn.module = sp_gen_module(settings, &choices);
        drawn.func.ssa = sp_gen_lowerable(drawn.module, "f", settings, &choices);
        return drawn;
    }
    sp_mach_func *func = SP_NEW(&drawn.arena, sp_mach_func);
    bool big_endian = sp_gen_mach_order(settings, &choices);
    *func = sp_gen_mach_func(&drawn.arena, "f", big_endian, settings, &choices);
    drawn.func.code = func;
    return drawn;
}

sp_drawn_func sp_draw_func_for(const sp_mach_pipeline *pipeline, const char *passes, uint64_t seed,
                               uint64_t index) {
    sp_gen_settings settings = {.aim = pipeline->lowers ? pipeline->ssa_text : passes};
    return sp_draw_func(pipeline, &settings, seed, index);
}

void sp_drawn_func_free(sp_drawn_func *drawn) {
    sp_module_free(drawn->module);
    sp_arena_free(&drawn->arena);
}
