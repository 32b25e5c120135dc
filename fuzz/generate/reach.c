// Watches the pipeline for the rules that fire on each program.
#include "fuzz/generate/reach.h"

// The context holds, for each pass, a bit for each rule that fired.
static bool note_rule(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    (void)func;
    uint32_t *fired = context;
    fired[rewrite->pass - sp_passes] |= 1U << rewrite->rule_index;
    return true;
}

static void note_remark(void *context, const sp_func *func, const sp_remark *remark) {
    (void)func;
    uint32_t *fired = context;
    fired[remark->pass - sp_passes] |= (uint32_t)!remark->refuses << remark->rule_index;
}

bool sp_measure_reach(const sp_gen_settings *settings, const sp_pipeline *pipeline, uint64_t seed,
                      uint64_t count, sp_pass_reach *reach, sp_error *error) {
    for (uint64_t index = 0; index < count; index++) {
        uint32_t fired[SP_MAX_PASSES] = {0};
        sp_choices choices = sp_choices_of_seed(seed, index);
        sp_module *module = sp_generate(settings, &choices, &reach->generated);
        bool ran = sp_pipeline_run(pipeline, module->funcs.at[0],
                                   &(sp_observer){note_rule, fired, note_remark}, NULL, error);
        sp_module_free(module);
        if (!ran)
            return false;
        for (uint32_t pass = 0; pass < sp_pass_count; pass++) {
            reach->passes[pass] += fired[pass] != 0;
            for (uint32_t rule = 0; rule < SP_MAX_PASS_RULES; rule++)
                reach->rules[pass][rule] += fired[pass] >> rule & 1;
        }
    }
    return true;
}
