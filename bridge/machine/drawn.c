// Draws a program of the kind that a pipeline takes.
#include "bridge/machine/generate.h"
#include "bridge/machine/inputs.h"

sp_drawn_func sp_draw_func_for(const sp_mach_pipeline *pipeline, const char *passes, uint64_t seed,
                               uint64_t index) {
    sp_choices choices = sp_choices_of_seed(seed, index);
    sp_gen_settings settings = {.aim = pipeline->lowers ? pipeline->ssa_text : passes};
    sp_drawn_func drawn = {0};
    if (pipeline->lowers) {
        drawn.module = sp_gen_module(&settings, &choices);
        drawn.func.ssa = sp_gen_lowerable(drawn.module, "f", &settings, &choices);
        return drawn;
    }
    sp_mach_func *func = SP_NEW(&drawn.arena, sp_mach_func);
    bool big_endian = sp_gen_mach_order(&settings, &choices);
    *func = sp_gen_mach_func(&drawn.arena, "f", big_endian, &settings, &choices);
    drawn.func.code = func;
    return drawn;
}

void sp_drawn_func_free(sp_drawn_func *drawn) {
    sp_module_free(drawn->module);
    sp_arena_free(&drawn->arena);
}
