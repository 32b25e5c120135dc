#include "cli/check/steps.h"

#include <math.h>

#include "cli/check/cache.h"
#include "cli/common/output.h"

// For reading and importing a step, which is not part of its timeout.
static const double IMPORT_SECONDS = 0.7;
static const double ROUTINE_SECONDS = 0.25;

typedef struct work {
    const sp_target *target;
    SP_VEC(const sp_unit *) units;
    bool hurries;
    sp_options cached; // the options, with the folder of a build's proofs as `out`
} work;

typedef struct progress {
    sp_checking *checking;
    const sp_task *task;
    const sp_unit *unit;
    uint32_t seen;
} progress;

// Until the next step, the time is the passes'.
static void risk_passes(const progress *p) {
    json_t *record = sp_record_new(p->unit->function, NULL, NULL);
    sp_record_set_private(record, "target", "running");
    sp_begin_risk(p->task, record, p->checking->report->options->check.timeout, 0);
    json_decref(record);
}

static void add_fault(json_t *record, const sp_judged *judged) {
    json_t *counterexample = json_object_get(judged->facts, "counterexample");
    json_object_set(record, "values", json_object_get(judged->facts, "values"));
    if (counterexample)
        sp_record_set_counterexample(record, counterexample, judged->text);
    else
        sp_record_set(record, "kind", sp_json_member(judged->facts, "kind"));
    sp_record_set_position(record, judged->position);
    sp_record_set_private(record, "before", judged->sides[0]);
    sp_record_set_private(record, "after", judged->sides[1]);
    sp_record_set_private(record, "language", judged->language);
}

static void send_verdict(const progress *p, const sp_step *step, const sp_judging *judging,
                         json_t *record, uint32_t resume) {
    const work *all = p->checking->items;
    const sp_source_part *row = &all->target->compiler->source;
    sp_arena arena = {0};
    sp_pass_run run = {
        .function = step->function,
        .after = "",
        .before = all->cached.out && row->text_of_step ? row->text_of_step(&arena, step) : NULL};
    if (run.before && sp_recall_verdict(&all->cached, &run, judging->check.timeout, record)) {
        sp_task_record(p->task, record);
    } else {
        sp_judged judged = row->judge(all->target, step, judging);
        if (judged.facts)
            add_fault(record, &judged);
        sp_record_set_result(record, &judged.result);
        sp_record_set(record, "assumes", judged.assumes);
        if (run.before)
            sp_remember_verdict(&all->cached, &run, judging->check.timeout, record);
        sp_func_pair pair = {judged.src, judged.tgt, judged.src ? NULL : "it is not in our IR"};
        sp_send_result(p->checking, p->task, record, pair, &judged.result, resume);
        sp_judged_free(&judged);
    }
    sp_arena_free(&arena);
}

// The steps of a function share its time. Each but the last may take half of what is left.
static bool check_step(void *context, const sp_step *step) {
    progress *p = context;
    sp_checking *c = p->checking;
    const work *all = c->items;
    if (++p->seen <= p->task->resume)
        return true;
    sp_judging judging = {&c->checker, c->report->options->check, .wants_sides = !c->report->whole};
    sp_check_options *limits = &judging.check;
    if (!p->unit->is_step)
        limits->timeout = (limits->timeout - sp_task_seconds(p->task)) / (step->is_last ? 1 : 2);
    judging.patience = all->hurries ? ROUTINE_SECONDS : 0;
    if (all->hurries && step->is_routine) {
        limits->timeout = ROUTINE_SECONDS;
        limits->no_vacuity_check = true;
    }
    json_t *record = sp_record_new(step->function, step->pass, step->rule);
    if (step->changes_memory)
        json_object_set_new(record, "memory", json_true());
    sp_record_set(record, "demangled", step->demangled);
    sp_record_set(record, "package", step->package);
    sp_record_set_position(record, step->position);
    uint32_t resume = p->unit->is_step ? 0 : p->seen;
    sp_begin_risk(p->task, record,
                  fmax(limits->timeout, 0) + (p->unit->is_step ? IMPORT_SECONDS : 0), resume);
    send_verdict(p, step, &judging, record, resume);
    if (!p->unit->is_step)
        risk_passes(p);
    return limits->timeout > 0;
}

static void check_unit(void *context, sp_task *task) {
    sp_checking *c = context;
    const work *all = c->items;
    progress p = {c, task, all->units.at[task->index], 0};
    if (!p.unit->is_step)
        risk_passes(&p);
    all->target->compiler->source.each_step(p.unit, false, check_step, &p);
    if (p.seen)
        return;
    json_t *record = sp_record_new(p.unit->function, NULL, NULL);
    sp_record_set_result(record, &(sp_result){.verdict = SP_PROVED});
    sp_task_record(task, record);
}

static bool deliver_in_build(void *context, json_t *record) {
    sp_report *report = ((sp_checking *)context)->report;
    sp_record_set(record, "source", report->subject);
    if (sp_record_fails(report->options, record))
        sp_print_diagnostic(record);
    return sp_report_add(report, record);
}

void sp_check_units(sp_report *report, const sp_target *target, const sp_compiled *made,
                    const char *cache) {
    const char *function = report->options->function;
    sp_arena arena = {0};
    bool is_compiler = report->options->command->is_compiler;
    work all = {target,
                .hurries = (cache || is_compiler) && !sp_option_text(report->options, "timeout"),
                .cached = *report->options};
    all.cached.out = cache;
    for (uint32_t i = 0; i < made->units.count; i++)
        if (sp_unit_is_named(&made->units.at[i], function))
            SP_PUSH(&arena, all.units, &made->units.at[i]);
    if (target->omission)
        sp_report_omit(report, "%s", target->omission);
    sp_error error;
    // One file of a build cannot know that no other has the function.
    if (all.units.count || is_compiler) {
        sp_run_checks(
            &(sp_checking){report, &all, .deliver = is_compiler ? deliver_in_build : NULL},
            all.units.count, check_unit);
    } else if (function) {
        bool is_absent = target->in_process || target->lists_every_function;
        sp_fail(&error, is_absent ? report->source : NULL, 0,
                is_absent ? "there is no function @%s"
                          : "the memory passes changed no function named %s",
                function);
        sp_report_error(report, &error);
    } else {
        sp_warn("no function is checked, since the memory passes changed none");
    }
    sp_arena_free(&arena);
}

static void check_text(sp_report *report, const sp_target *target, const char *text) {
    sp_compiled made = {0};
    target->compiler->source.compile(target, report->source, text, &made);
    json_t *fault = sp_compiled_fault(target, &made);
    if (fault) {
        json_t *record = sp_record_new("", NULL, NULL);
        json_object_update(record, fault);
        sp_record_set(record, "reason", made.cause);
        sp_report_add(report, record);
        json_decref(record);
    } else if (made.status == SP_TARGET_RAN) {
        sp_check_units(report, target, &made, NULL);
    } else {
        sp_report_error(report, &made.error);
    }
    json_decref(fault);
    sp_compiled_free(target, &made);
}

static bool can_check(const sp_options *options, const sp_target *target, const char *text,
                      sp_error *error) {
    const sp_source_part *row = &target->compiler->source;
    if (target->is_one_way && options->check.equivalent)
        return sp_fail(error, NULL, 0, "--equivalent does not apply to `lower` or llc");
    return !row->prepare || row->prepare(target, text, error);
}

sp_exit sp_check_source(const sp_options *options, const sp_target_spec *spec, const char *file,
                        const char *text, FILE *out) {
    sp_error error;
    sp_report report;
    sp_exit status = SP_EXIT_USAGE;
    sp_target *target = sp_target_open(spec, &error);
    if (!target || !can_check(options, target, text, &error)) {
        sp_complain(&error);
    } else if (sp_report_open(&report, options, out)) {
        sp_whole_source whole = {.text = text, .extension = target->compiler->source.extension};
        report.target = target;
        report.source = file;
        report.text = text;
        report.whole = whole.extension ? &whole : NULL;
        report.shown = whole.extension ? SP_SHOW_UNPROVED : SP_SHOW_ALL;
        check_text(&report, target, text);
        status = sp_report_close(&report);
    }
    sp_target_close(target);
    return status;
}
