#include "cli/check/lone_pass.h"

#include <string.h>

#include "verify/identity.h"

// It has every pass of Clang's other levels.
#define USUAL_TARGET "llvm:default<O3>"

static bool does_the_same(const sp_target *target, const sp_target_step *step, sp_program *before,
                          sp_func_pair pair, const sp_result *result) {
    sp_target_outcome outcome = sp_target_run(target, step, before);
    const sp_func *after =
        outcome.after ? sp_module_func(sp_program_module(outcome.after, false), pair.after->name)
                      : NULL;
    bool same = result->counterexample ? sp_replays(pair.before, after, result)
                                       : after && sp_identical(pair.after, after);
    sp_target_outcome_free(&outcome);
    return same;
}

static const sp_target_step *choose(const sp_target *target, const sp_target_step *plain,
                                    sp_program *before, sp_func_pair pair,
                                    const sp_result *result) {
    if (does_the_same(target, plain, before, pair, result))
        return plain;
    for (uint32_t i = 0; i < target->passes.count; i++) {
        const sp_target_step *pass = &target->passes.at[i];
        if (!strcmp(pass->name, plain->name) && does_the_same(target, pass, before, pair, result))
            return pass;
    }
    return plain;
}

// Opening it takes longer than most checks, so a worker keeps it to its end. It runs in the
// worker itself, whose record stands by in case that crashes.
static const sp_target *usual_target(const sp_report *report) {
    static sp_target *usual;
    sp_error ignored;
    sp_target_spec spec = {USUAL_TARGET, .timeout = report->options->check.timeout};
    if (!usual)
        usual = sp_target_open(&spec, &ignored);
    return usual;
}

const sp_target_step *sp_find_lone_pass(sp_lone_pass *lone, const sp_checking *c,
                                        const sp_task *task, json_t *record, sp_func_pair pair,
                                        const sp_result *result) {
    const sp_report *report = c->report;
    const char *name = sp_strdup(&lone->arena, sp_json_member(record, "pass"));
    lone->step = (sp_target_step){name, sp_format(&lone->arena, "llvm:%s", name), name,
                                  .sees_callees = true};
    bool is_kept = result->counterexample && result->counterexample->harm != SP_HARM_TOLERATED;
    if (is_kept || sp_option_text(report->options, "baseline")) {
        sp_stand_by_result(c, task, record, result, 0);
        const sp_target *target = report->target ? report->target : usual_target(report);
        if (target)
            lone->step = *choose(target, &lone->step, report->before, pair, result);
    }
    sp_record_set_private(record, "alone", lone->step.target);
    return &lone->step;
}

void sp_lone_pass_free(sp_lone_pass *lone) {
    sp_arena_free(&lone->arena);
}
