// `gen` and `opt` on our IR.
#include "bridge/core/tools.h"

#include <inttypes.h>

#include "bridge/llvm/export.h"
#include "core/base/plain.h"
#include "core/base/stream.h"
#include "core/base/words.h"
#include "core/text/text.h"

bool sp_print_sample(const sp_gen_request *sample, sp_func_maker *make, FILE *out,
                     sp_error *error) {
    sp_choices choices = sp_choices_of_seed(sample->seed, 0);
    sp_module *module = sp_gen_module(&sample->settings, &choices);
    for (uint64_t index = 0; index < sample->count; index++) {
        char name[32] = "f";
        if (index) {
            snprintf(name, sizeof name, "f%" PRIu64, index);
            choices = sp_choices_of_seed(sample->seed, index);
        }
        if (make)
            make(module, name, &sample->settings, &choices);
        else
            sp_gen_func(module, name, &sample->settings, &choices, NULL);
    }
    bool printed = true;
    if (sp_text_equal(sample->language, "llvm"))
        printed = sp_llvm_export(out, module, sample->settings.llvm_version, error);
    else
        sp_print_module(out, module);
    sp_module_free(module);
    return printed;
}

bool sp_core_print(const sp_gen_request *sample, FILE *out, sp_error *error) {
    return sp_print_sample(sample, NULL, out, error);
}

static void add_share(sp_shares *shares, sp_share row) {
    SP_PUSH(&shares->arena, shares->rows, row);
}

void sp_add_pass_shares(sp_shares *shares, const sp_pass *pass, const sp_pass_reach *reach,
                        uint32_t index) {
    add_share(shares, (sp_share){"pass", pass->name, NULL, reach->passes[index]});
    for (uint32_t i = 0; pass->rules[i]; i++)
        add_share(shares, (sp_share){"pass", pass->name, pass->rules[i], reach->rules[index][i]});
}

static bool lists_pass(const char *passes, const char *name) {
    return sp_names_pass(passes, name) ||
           (sp_names_pass(passes, "default") && sp_names_pass(SP_DEFAULT_PIPELINE, name));
}

bool sp_core_measure(const sp_gen_request *sample, sp_shares *shares, sp_error *error) {
    const char *passes = sample->settings.aim;
    sp_pass_reach reach = {0};
    const sp_gen_stats *made = &reach.generated;
    sp_pipeline *pipeline = sp_pipeline_parse(passes, error);
    bool measured = pipeline && sp_measure_reach(&sample->settings, pipeline, sample->seed,
                                                 sample->count, &reach, error);
    sp_pipeline_free(pipeline);
    shares->memory_ops = made->memory_ops;
    for (sp_feature i = 0; i < SP_FEATURE_COUNT; i++)
        add_share(shares, (sp_share){"feature", sp_feature_name(i), NULL, made->features[i]});
    for (uint32_t i = 0; sp_shape_name(i); i++)
        add_share(shares, (sp_share){"shape", sp_shape_name(i), NULL, made->shapes[i]});
    for (uint32_t i = 0; i < sp_pass_count; i++)
        if (lists_pass(passes ? passes : "default", sp_passes[i].name))
            sp_add_pass_shares(shares, &sp_passes[i], &reach, i);
    return measured;
}

bool sp_log_rewrite(FILE *log, sp_position position, const char *function, const char *pass,
                    const char *rule) {
    if (log) {
        sp_print_plain(log, position.file ? position.file : "?");
        fprintf(log, ":%u: @", position.line);
        sp_print_plain(log, function);
        fprintf(log, ": %s: %s\n", pass, rule);
    }
    return true;
}

static bool log_rewrite(void *context, const sp_func *func, const sp_rewrite *rewrite) {
    return sp_log_rewrite(((sp_optimizing *)context)->log, rewrite->position, func->name,
                          rewrite->pass->name, rewrite->rule);
}

static void pass_remark_on(void *context, const sp_func *func, const sp_remark *remark) {
    const sp_optimizing *how = context;
    how->remarked(how->context, func, remark);
}

bool sp_optimize_func(const sp_pipeline *pipeline, sp_func *func, const sp_optimizing *how,
                      sp_error *error) {
    sp_observer observer = {how->log ? log_rewrite : NULL, (void *)how,
                            how->remarked ? pass_remark_on : NULL};
    return sp_pipeline_run(pipeline, func, &observer, NULL, error);
}

sp_target_status sp_core_optimize(const sp_target *target, sp_program *program,
                                  const sp_optimizing *how, char **text, sp_error *error) {
    sp_module *module = sp_program_module(program, false);
    sp_arena arena = {0};
    sp_funcs funcs = {0};
    sp_target_status status = SP_TARGET_RAN;
    if (!sp_select_funcs(&arena, module, how->function, &funcs, error))
        status = SP_TARGET_REJECTED;
    for (uint32_t i = 0; i < funcs.count && !status; i++)
        if (!sp_optimize_func(target->own, funcs.at[i], how, error))
            status = SP_TARGET_INVALID;
    if (!status && how->function) {
        *text = sp_target_source(target, (const sp_func *const *)funcs.at, funcs.count, error);
    } else if (!status) {
        sp_text_stream stream;
        sp_print_module(sp_text_open(&stream), module);
        *text = sp_text_close(&stream);
    }
    sp_arena_free(&arena);
    return status;
}
