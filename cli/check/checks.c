#include "cli/check/checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/check/excerpts.h"
#include "cli/check/excuses.h"
#include "cli/check/obligations.h"
#include "cli/check/scalable.h"
#include "verify/concrete/concrete.h"
#include "verify/identity.h"

// How long past its timeout a check may take to give its own reason, before it is killed. One that
// has only milliseconds gets less, but enough to start a solver.
#define GRACE_SECONDS 0.3
#define LEAST_GRACE_SECONDS 0.06
// For what is done with a verdict, such as running the baseline or cutting out its finding.
#define AFTERMATH_SECONDS 120

typedef struct pair_list {
    const sp_func_pair *at;
    sp_pair_files files;
} pair_list;

static void explain_loss(void *context, json_t *record, sp_loss loss, int signal) {
    const sp_options *options = ((sp_checking *)context)->report->options;
    const json_t *private = json_object_get(record, "private");
    if (json_object_get(private, "decided"))
        return;
    bool in_target = json_object_get(private, "target");
    const char *who = in_target ? "the core" : "the checker";
    char reason[128];
    if (loss == SP_LOST_TIME)
        snprintf(reason, sizeof reason, "time ran out, and %s was stopped", who);
    else if (loss == SP_LOST_MEMORY)
        snprintf(reason, sizeof reason, "memory ran out: %s took over %u MiB", who,
                 (unsigned)(options->memory >> 20));
    else
        snprintf(reason, sizeof reason, "%s crashed: %s", who,
                 signal ? strsignal(signal) : "it exited");
    sp_record_set(record, "reason", reason);
    if (in_target)
        sp_record_set(record, "kind", loss == SP_LOST_TIME ? "hang" : "crash");
}

static bool deliver(void *context, json_t *record) {
    return sp_report_add(((sp_checking *)context)->report, record);
}

static void receive(void *context, json_t *record) {
    sp_report_keep(((sp_checking *)context)->report, record);
}

void sp_run_checks(sp_checking *c, uint32_t count, void (*run)(void *, sp_task *)) {
    const sp_options *options = c->report->options;
    sp_work work = {count,
                    options->jobs,
                    options->memory,
                    c,
                    run,
                    explain_loss,
                    c->deliver ? c->deliver : deliver,
                    receive};
    sp_error error;
    if (!sp_work_run(&work, &error))
        sp_report_error(c->report, &error);
}

void sp_begin_risk(const sp_task *task, json_t *record, double seconds, uint32_t resume) {
    sp_task_limit(task, json_incref(record),
                  seconds + fmin(GRACE_SECONDS, LEAST_GRACE_SECONDS + seconds), resume);
}

static const sp_check_options *limits_of(const sp_checking *c) {
    return c->limits ? c->limits : &c->report->options->check;
}

static sp_result check_within(sp_checking *c, const sp_func *before, const sp_func *after,
                              double seconds) {
    if (seconds <= 0)
        return (sp_result){.verdict = SP_UNKNOWN, .changed = true, .reason = "time ran out"};
    if (!c->checker)
        c->checker = sp_checker_new();
    sp_check_options options = *limits_of(c);
    options.timeout = seconds;
    return sp_check(c->checker, before, after, &options);
}

void sp_stand_by_result(const sp_checking *c, const sp_task *task, json_t *record,
                        const sp_result *result, uint32_t resume) {
    const sp_target *target = c->report->target;
    sp_record_set_result(record, result);
    sp_record_set_private(record, "decided", "yes");
    sp_begin_risk(task, record, AFTERMATH_SECONDS + (target ? target->spec.timeout : 0), resume);
}

void sp_send_result(sp_checking *c, const sp_task *task, json_t *record, sp_func_pair pair,
                    sp_result *result, uint32_t resume) {
    const sp_report *report = c->report;
    sp_record_set_result(record, result);
    if (result->counterexample && !report->whole &&
        (report->options->out || report->known.findings) &&
        !json_object_get(json_object_get(record, "private"), "before")) {
        sp_stand_by_result(c, task, record, result, resume);
        sp_attach_excerpts(report, c->outlines, pair, result, record);
    }
    if (result->verdict != SP_PROVED) {
        sp_stand_by_result(c, task, record, result, resume);
        sp_excuse_result(report, c->baseline, pair, result, record);
    }
    sp_attach_obligations(c, task, record, pair, result, resume);
    sp_task_record(task, record);
    sp_result_free(result);
}

// NULL where the refutation's input does not show its harm on this pair.
static sp_counterexample *replay(const sp_func *before, const sp_func *after,
                                 const sp_result *result) {
    const sp_func *funcs[] = {before, after};
    sp_error ignored;
    if (!before || !after || !sp_comparable(before, after, &ignored) ||
        sp_changed_global(funcs[result->reversed], funcs[!result->reversed]))
        return NULL;
    sp_runner *runner = sp_runner_new();
    sp_comparison replayed = sp_replay(runner, funcs[result->reversed], funcs[!result->reversed],
                                       &result->counterexample->input);
    sp_runner_free(runner);
    if (replayed.counterexample && replayed.counterexample->harm == result->counterexample->harm)
        return replayed.counterexample;
    sp_counterexample_free(replayed.counterexample);
    return NULL;
}

bool sp_replays(const sp_func *before, const sp_func *after, const sp_result *result) {
    sp_counterexample *found = replay(before, after, result);
    bool shows = found;
    sp_counterexample_free(found);
    return shows;
}

// A proof for any callee holds for the real one. A counterexample may not, so where the optimizer
// could see the rest of the module, it must also be found in keeping with that.
static void confirm(sp_checking *c, const sp_task *task, json_t *record, sp_func_pair pair,
                    sp_pair_files files, sp_result *result) {
    // The first time, this imports the whole module, which is no part of one function's time.
    sp_begin_risk(task, record, AFTERMATH_SECONDS, 0);
    const sp_func *before =
        sp_module_func(sp_program_module(files.before, true), pair.before->name);
    const sp_func *after = sp_module_func(sp_program_module(files.after, true), pair.after->name);
    if (!sp_rests_on_module(before) && !sp_rests_on_module(after))
        return;
    sp_counterexample *again = replay(before, after, result);
    sp_result_free(result);
    if (again) {
        result->counterexample = again;
        snprintf(result->reason, sizeof result->reason, "%s", again->summary);
        return;
    }
    double spent = result->seconds;
    bool otherwise_proved = result->otherwise_proved;
    double left = limits_of(c)->timeout - spent;
    sp_begin_risk(task, record, left > 0 ? left : 0, 0);
    *result = check_within(c, before, after, left);
    result->seconds += spent;
    result->otherwise_proved |= otherwise_proved;
}

sp_result sp_check_pair(sp_checking *c, const sp_task *task, json_t *record, sp_func_pair pair,
                        sp_pair_files files) {
    if (sp_has_scalable_vectors(pair, files))
        return sp_check_scalable(c, task, record, pair, files);
    double seconds = limits_of(c)->timeout;
    sp_begin_risk(task, record, seconds, 0);
    sp_result result = {.verdict = SP_UNKNOWN, .changed = true};
    if (pair.obstacle)
        snprintf(result.reason, sizeof result.reason, "%s", pair.obstacle);
    else
        result = check_within(c, pair.before, pair.after, seconds);
    if (result.verdict == SP_REFUTED && files.sees_callees && files.before->llvm)
        confirm(c, task, record, pair, files, &result);
    return result;
}

static void check_listed_pair(void *context, sp_task *task) {
    sp_checking *c = context;
    const pair_list *pairs = c->items;
    const sp_target_step *step = c->report->step;
    sp_func_pair pair = pairs->at[task->index];
    json_t *record = sp_record_new(pair.before->name, step ? step->name : NULL, NULL);
    if (c->report->records)
        sp_record_set_position(sp_record_stored(record), pair.before->position);
    sp_result result = sp_check_pair(c, task, record, pair, pairs->files);
    sp_send_result(c, task, record, pair, &result, 0);
}

bool sp_is_skipped_as_optnone(sp_func_pair pair) {
    return pair.before->optnone && !pair.obstacle && sp_identical(pair.before, pair.after);
}

static void report_module_changes(sp_report *report) {
    sp_arena arena = {0};
    sp_llvm_changes changes =
        sp_llvm_module_changes(&arena, report->before->llvm, report->after->llvm);
    const bool *inherited = sp_excuse_changes(&arena, report, &changes);
    for (uint32_t i = 0; i < changes.count; i++)
        sp_report_unchecked(report, report->step ? report->step->name : NULL, changes.at[i].reason,
                            inherited[i]);
    sp_arena_free(&arena);
}

void sp_check_pairs(sp_report *report, const sp_func_pair *pairs, uint32_t count,
                    bool sees_callees) {
    sp_outlines outlines = {0};
    sp_baseline_run baseline = {0};
    pair_list list = {pairs, {report->before, report->after, .sees_callees = sees_callees}};
    sp_run_checks(
        &(sp_checking){
            .report = report, .items = &list, .outlines = &outlines, .baseline = &baseline},
        count, check_listed_pair);
    if (!report->options->function && !report->failed && report->before != report->after &&
        report->before->llvm && report->after->llvm)
        report_module_changes(report);
}
