// `storeproof check` on machine code: given pairs, and each step of a pipeline.
#include <stdlib.h>
#include <string.h>

#include "cli/check/checks.h"
#include "cli/machine/machine.h"
#include "fuzz/target/version.h"

typedef struct work {
    const sp_mach_pipeline *pipeline;
    sp_any_funcs funcs;
    SP_VEC(sp_stage_step) pairs;
    sp_mach_checker *checker; // each worker fills its own
} work;

static void attach(json_t *record, const char *key, sp_any_func func, const char *name) {
    char *text = sp_any_text(func, name);
    sp_record_set_private(record, key, text);
    free(text);
}

static void check_step(const sp_checking *c, const sp_task *task, const sp_stage_step *step,
                       double seconds, uint32_t resume) {
    const char *name = sp_any_name(step->before);
    json_t *record = sp_record_new(name, step->pass ? step->pass->name : NULL, step->rule);
    sp_record_set_position(record, step->position);
    sp_begin_risk(task, record, seconds > 0 ? seconds : 0, resume);
    sp_check_options options = c->report->options->check;
    options.timeout = seconds;
    sp_step_verdict verdict = sp_judge_step(((const work *)c->items)->checker, step, &options);
    sp_record_set_result(record, &verdict.plain);
    sp_record_set(record, "kind", verdict.invalid ? "invalid" : NULL);
    if (verdict.counterexample)
        sp_record_set_counterexample(record, verdict.counterexample, verdict.text);
    if (verdict.counterexample || verdict.invalid) {
        attach(record, "before", step->before, name);
        attach(record, "after", step->after, name);
        sp_record_set_private(record, "language", step->before.ssa ? "ssa" : "mach");
    }
    sp_step_verdict_free(&verdict);
    sp_task_record(task, record);
}

static void check_pair(void *context, sp_task *task) {
    const sp_checking *c = context;
    check_step(c, task, &((const work *)c->items)->pairs.at[task->index],
               c->report->options->check.timeout, 0);
}

typedef struct progress {
    const sp_checking *checking;
    const sp_task *task;
    uint32_t seen;
} progress;

// The steps of a function share its time. Each may take half of what is left.
static bool check_next_step(void *context, const sp_stage_step *step) {
    progress *p = context;
    if (++p->seen <= p->task->resume)
        return true;
    double left = p->checking->report->options->check.timeout - sp_task_seconds(p->task);
    check_step(p->checking, p->task, step, left / 2, p->seen);
    // Until the next step, the time is the passes'.
    json_t *record = sp_record_new(sp_any_name(step->before), NULL, NULL);
    sp_record_set_private(record, "target", "running");
    sp_begin_risk(p->task, record, p->checking->report->options->check.timeout, 0);
    json_decref(record);
    return left > 0;
}

static void check_func(void *context, sp_task *task) {
    const sp_checking *c = context;
    const work *all = c->items;
    sp_any_func func = all->funcs.at[task->index];
    json_t *record = sp_record_new(sp_any_name(func), NULL, NULL);
    sp_record_set_private(record, "target", "running");
    sp_begin_risk(task, record, c->report->options->check.timeout, 0);
    progress p = {c, task, 0};
    sp_each_stage_step(&(sp_stage_walk){all->pipeline, false, check_next_step, &p}, func);
    if (p.seen) {
        json_decref(record);
        return;
    }
    sp_record_set_result(record, &(sp_result){.verdict = SP_PROVED});
    sp_task_record(task, record);
}

static sp_exit run_checks(const sp_options *options, work *all, const char *target,
                          sp_program *program, FILE *out) {
    const sp_target core = {.spec.text = target, .kind = SP_TARGET_CORE, .version = SP_VERSION};
    sp_mach_checker checker = {0};
    sp_report report;
    if (!sp_report_open(&report, options, out))
        return SP_EXIT_USAGE;
    report.source = program->file;
    report.before = program;
    report.target = target ? &core : NULL;
    all->checker = &checker;
    sp_run_checks(&(sp_checking){.report = &report, .items = all},
                  target ? all->funcs.count : all->pairs.count, target ? check_func : check_pair);
    all->checker = NULL;
    return sp_report_close(&report);
}

sp_exit sp_check_machine_target(const sp_options *options, const char *target, sp_program *program,
                                FILE *out) {
    sp_arena arena = {0};
    sp_error error;
    sp_mach_pipeline *pipeline = sp_open_machine_target(target, program, &error);
    work all = {.pipeline = pipeline};
    if (!program->mach)
        sp_program_module(program, false)->loosenesses = 0; // they are LLVM's, not the core's
    bool ready =
        pipeline && sp_select_any_funcs(&arena, program, options->function, &all.funcs, &error);
    if (ready && pipeline->lowers && options->check.equivalent)
        ready = sp_fail(&error, NULL, 0, "--equivalent does not apply to `lower`");
    sp_exit status = ready ? run_checks(options, &all, target, program, out) : sp_complain(&error);
    sp_mach_pipeline_free(pipeline);
    sp_arena_free(&arena);
    return status;
}

static bool pair_up(sp_arena *arena, work *all, const sp_program *before, const sp_program *after,
                    sp_error *error) {
    for (uint32_t i = 0; i < all->funcs.count; i++) {
        const char *name = sp_any_name(all->funcs.at[i]);
        const char *twin = before == after ? sp_twin_name(arena, name) : name;
        if (!twin)
            continue;
        sp_stage_step step;
        if (!sp_pair_with_machine(all->funcs.at[i], after, twin, &step, error))
            return false;
        SP_PUSH(arena, all->pairs, step);
    }
    return all->pairs.count ||
           sp_fail(error, before->file, 0,
                   "there is no @src to check against @tgt: add them, or give a second file or "
                   "--target");
}

sp_exit sp_check_machine_pairs(const sp_options *options, sp_program *before, sp_program *after) {
    if (!before->mach && options->check.equivalent)
        return sp_refuse("--equivalent does not apply between SSA and machine code");
    sp_arena arena = {0};
    sp_error error;
    work all = {0};
    bool ready = sp_select_any_funcs(&arena, before, options->function, &all.funcs, &error) &&
                 pair_up(&arena, &all, before, after, &error);
    sp_exit status = ready ? run_checks(options, &all, NULL, before, stdout) : sp_complain(&error);
    sp_arena_free(&arena);
    return status;
}
