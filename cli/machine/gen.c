// `storeproof gen --emit mach`: random machine functions, or how often each peephole fires on them.
#include <inttypes.h>

#include "bridge/machine/generate.h"
#include "cli/machine/machine.h"
#include "core/base/format.h"

enum { LARGEST_SIZE = SP_MAX_INSTRUCTIONS - 1024 };

typedef struct firing {
    uint32_t rules[SP_MAX_PASSES]; // a bit for each that fired, by pass
} firing;

static bool note_rule(void *context, const sp_mach_func *func, const sp_mach_rewrite *rewrite) {
    (void)func;
    ((firing *)context)->rules[rewrite->pass - sp_mach_passes] |= 1U << rewrite->rule;
    return true;
}

static void print_share(const sp_options *options, const sp_pass *pass, const char *rule,
                        uint64_t programs, uint64_t total) {
    json_t *row = json_pack("{ss ss* sI sI}", "pass", pass->name, "rule", rule, "programs",
                            (json_int_t)programs, "of", (json_int_t)total);
    if (options->json)
        sp_print_json(stdout, row);
    else
        printf("%-8s%6.2f%%  %s%s%s\n", rule ? "rule" : "pass",
               100.0 * (double)programs / (double)total, pass->name, rule ? " " : "",
               rule ? rule : "");
    json_decref(row);
}

typedef struct tally {
    uint64_t passes[SP_MAX_PASSES], rules[SP_MAX_PASSES][SP_MAX_PASS_RULES];
} tally;

static bool count_firings(const sp_mach_pipeline *pipeline, sp_mach_func *func, tally *counts,
                          sp_error *error) {
    firing fired = {0};
    bool valid = sp_run_peepholes(pipeline, func, &(sp_mach_observer){note_rule, &fired},
                                  &(uint64_t){0}, error);
    for (uint32_t pass = 0; pass < sp_mach_pass_count; pass++) {
        counts->passes[pass] += fired.rules[pass] != 0;
        for (uint32_t rule = 0; rule < SP_MAX_PASS_RULES; rule++)
            counts->rules[pass][rule] += fired.rules[pass] >> rule & 1;
    }
    return valid;
}

// `lower` fires on each function that it can take.
static bool count_lowering(const sp_mach_pipeline *pipeline, const sp_gen_settings *settings,
                           sp_choices choices, tally *counts, sp_error *error) {
    sp_arena arena = {0};
    sp_module *module = sp_gen_module(settings, &choices);
    sp_func *source = sp_gen_lowerable(module, "f", settings, &choices);
    sp_mach_func lowered;
    bool valid = !pipeline->ssa || sp_pipeline_run(pipeline->ssa, source, NULL, NULL, error);
    if (valid && sp_lower(&arena, source, &lowered, error)) {
        counts->passes[0]++;
        counts->rules[0][0]++;
        valid = count_firings(pipeline, &lowered, counts, error);
    }
    sp_module_free(module);
    sp_arena_free(&arena);
    return valid;
}

static void print_tally(const sp_options *options, const sp_mach_pipeline *pipeline,
                        const tally *counts, uint64_t total) {
    for (uint32_t index = 0; index < sp_mach_pass_count; index++) {
        const sp_pass *pass = &sp_mach_passes[index];
        bool ran = pass == SP_LOWER && pipeline->lowers;
        for (uint32_t i = 0; i < pipeline->stages.count; i++)
            ran |= pipeline->stages.at[i].pass == pass;
        if (ran)
            print_share(options, pass, NULL, counts->passes[index], total);
        for (uint32_t rule = 0; ran && pass->rules[rule]; rule++)
            print_share(options, pass, pass->rules[rule], counts->rules[index][rule], total);
    }
}

sp_exit sp_gen_machine(const sp_options *options, const sp_gen_settings *settings, uint64_t seed,
                       uint64_t count) {
    if (settings->size > LARGEST_SIZE)
        return sp_refuse("--size is at most %d for machine code", LARGEST_SIZE);
    bool stats = sp_option_text(options, "stats") != NULL, valid = true, big_endian = false;
    sp_error error;
    sp_mach_pipeline *pipeline = sp_mach_pipeline_parse(settings->aim, &error);
    if (!pipeline)
        return sp_complain(&error);
    tally counts = {0};
    bool lowers = stats && pipeline->lowers;
    for (uint64_t index = 0; index < count && valid && lowers; index++)
        valid =
            count_lowering(pipeline, settings, sp_choices_of_seed(seed, index), &counts, &error);
    for (uint64_t index = 0; index < count && valid && !lowers; index++) {
        sp_arena arena = {0};
        sp_choices choices = sp_choices_of_seed(seed, index);
        bool drawn = sp_gen_mach_order(settings, &choices);
        big_endian = stats || !index ? drawn : big_endian; // a file has one byte order
        sp_mach_func func =
            sp_gen_mach_func(&arena, index ? sp_format(&arena, "f%" PRIu64, index) : "f",
                             big_endian, settings, &choices);
        if (!stats && !index)
            sp_print_mach_header(stdout, big_endian);
        if (stats)
            valid = count_firings(pipeline, &func, &counts, &error);
        else
            sp_print_mach_func(stdout, &func);
        sp_arena_free(&arena);
    }
    if (stats && valid)
        print_tally(options, pipeline, &counts, count);
    sp_mach_pipeline_free(pipeline);
    return valid ? SP_EXIT_OK : sp_complain(&error);
}
