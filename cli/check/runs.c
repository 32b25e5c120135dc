#include "cli/check/runs.h"

#include <math.h>
#include <stdlib.h>

#include "cli/check/cache.h"
#include "cli/check/checks.h"
#include "cli/check/excuses.h"
#include "cli/check/lone_pass.h"
#include "cli/check/scalable.h"
#include "core/base/clock.h"
#include "core/base/words.h"

#define UNREADABLE "the compiler's IR cannot be read"

// For reading a pair, which is not part of its timeout.
enum { READING_SECONDS = 60 };
// Most looks end long before their limit, so each may take this many times its share of the
// budget. A quick one gets the least whatever is left, and a closer one is not begun with less.
static const double OVERBOOKING = 3, LEAST_QUICK_SECONDS = 0.01, LEAST_CLOSER_SECONDS = 0.04;
// A few small runs are somebody's test, and no build: they get up to these seconds, and the fewer
// the more their text exceeds these bytes.
static const double SMALL_SECONDS = 0.25, SMALL_BYTES = 100000;

typedef struct item {
    const sp_pass_run *run;
    double size;
    double share;   // of what is left of the budget at its turn; zero where it has no part in that
    json_t *record; // until it is reported
} item;

typedef struct session {
    SP_VEC(item *) items; // of this round
    uint32_t delivered;
    bool closer;
    double budget, least;  // what all of our processes may take in all, and a round in any case
    double left;           // of the budget; a worker counts down its own copy
    const char *last_text; // in a worker: the last `after`, which may be the next `before`
    sp_program *last;
} session;

// Where the two sides are kept under these names, a position without debug information is right.
static const char *const side_names[] = {"before.ll", "after.ll"};

static bool is_source(const char *file) {
    return file && *file && strcmp(file, side_names[0]) != 0 && strcmp(file, side_names[1]) != 0;
}

static void point_at_fault(json_t *record) {
    const json_t *fault = json_object_get(json_object_get(record, "counterexample"), "fault");
    const char *file = sp_json_member(fault, "file");
    uint32_t line = (uint32_t)json_integer_value(json_object_get(fault, "line"));
    if (is_source(file))
        sp_record_set_position(record, (sp_position){file, line});
}

static sp_check_options limits_for(const sp_checking *c, const item *it) {
    const session *s = c->items;
    sp_check_options limits = c->report->options->check;
    if (it->share <= 0)
        return limits;
    limits.quick = limits.no_solver = !s->closer;
    limits.no_vacuity_check = true;
    // The first round leaves something for the second.
    double seconds = fmin(s->closer ? 1 : 0.5, OVERBOOKING * it->share) * s->left;
    limits.timeout =
        fmin(limits.timeout, fmax(seconds, s->closer ? LEAST_CLOSER_SECONDS : LEAST_QUICK_SECONDS));
    return limits;
}

static void check_files(sp_checking *c, const sp_task *task, const item *it, sp_pair_files files,
                        json_t *record) {
    const sp_pass_run *run = it->run;
    sp_func_pair pair = {sp_module_func(sp_program_module(files.before, false), run->function),
                         sp_module_func(sp_program_module(files.after, false), run->function),
                         NULL};
    sp_error error;
    if (!pair.before || !pair.after || !sp_comparable(pair.before, pair.after, &error)) {
        sp_record_set(record, "reason", pair.before && pair.after ? error.cause : "it was lost");
        sp_task_record(task, record);
        return;
    }
    if (is_source(pair.before->position.file))
        sp_record_set_position(record, pair.before->position);
    if (run->on_call_graph && !strcmp(run->pass, "inline"))
        pair.obstacle = "not modelled: inlining";
    // What follows a verdict finds the pair in the report. This copy of that is the worker's own.
    sp_report report = *c->report;
    report.before = files.before;
    report.after = files.after;
    sp_check_options limits = limits_for(c, it);
    sp_baseline_run baseline = {0};
    sp_checking own = {&report, .checker = c->checker, .limits = &limits, .baseline = &baseline};
    sp_result result = sp_check_pair(&own, task, record, pair, files);
    ((session *)c->items)->left -= it->share > 0 ? result.seconds : 0;
    if (result.verdict == SP_REFUTED) {
        sp_record_set_result(record, &result);
        if (report.options->command->is_compiler)
            point_at_fault(record);
    }
    if (result.verdict == SP_REFUTED && !own.fixed[0]) {
        sp_record_set_private(record, "before", run->before);
        sp_record_set_private(record, "after", run->after);
        sp_record_set_private(record, "language", "ll");
    }
    sp_lone_pass lone = {0};
    if (result.verdict != SP_PROVED)
        report.step = sp_find_lone_pass(&lone, &own, task, record, pair, &result);
    sp_send_result(&own, task, record, pair, &result, 0);
    c->checker = own.checker;
    sp_target_outcome_free(&baseline.outcome);
    sp_lone_pass_free(&lone);
    sp_free_fixed_files(&own);
}

static sp_program *read_side(int side, const char *text, sp_error *error) {
    return sp_program_read(side_names[side], text, strlen(text), SP_LANGUAGE_LL, error);
}

static sp_program *read_before(session *s, const sp_pass_run *run, sp_error *error) {
    sp_program *last = s->last;
    s->last = NULL;
    if (last && run->before == s->last_text && !run->on_call_graph) {
        sp_program_rename(last, side_names[0]);
        return last;
    }
    sp_program_free(last);
    return read_side(0, run->before, error);
}

static json_t *record_for(const sp_report *report, const sp_pass_run *run) {
    json_t *record = sp_record_new(run->function, run->pass, NULL);
    sp_record_set(record, "demangled", run->demangled);
    if (!report->source)
        sp_record_set(record, "source", run->source);
    if (run->changes_memory)
        json_object_set_new(record, "memory", json_true());
    return record;
}

static void run_task(void *context, sp_task *task) {
    sp_checking *c = context;
    session *s = (session *)c->items;
    const item *it = s->items.at[task->index];
    json_t *record = record_for(c->report, it->run);
    sp_begin_risk(task, record, READING_SECONDS, 0);
    sp_error error;
    sp_pair_files files = {read_before(s, it->run, &error), NULL, .sees_callees = true};
    files.after = files.before ? read_side(1, it->run->after, &error) : NULL;
    if (files.after) {
        if (it->run->on_call_graph)
            sp_llvm_adopt_facts(files.before->llvm, files.after->llvm);
        check_files(c, task, it, files, record);
    } else {
        char reason[sizeof error.cause + 64];
        snprintf(reason, sizeof reason, UNREADABLE ": %s", error.cause);
        sp_record_set(record, "reason", reason);
        sp_task_record(task, record);
    }
    sp_program_free(files.before);
    s->last = files.after;
    s->last_text = it->run->after;
}

static bool is_settled(const sp_options *options, const json_t *record) {
    return sp_record_verdict(record) == SP_PROVED ||
           (sp_record_verdict(record) == SP_REFUTED &&
            sp_record_harm(record) != SP_HARM_TOLERATED) ||
           (json_object_get(record, "otherwise") &&
            !sp_harms_have(options->fail_on, SP_HARM_TOLERATED));
}

static double seconds_of(const json_t *record) {
    return json_number_value(json_object_get(record, "seconds"));
}

// A closer look that is cut short takes nothing from what the quick one has found.
static void keep_better(item *it, json_t *record) {
    double seconds = seconds_of(it->record) + seconds_of(record);
    if (!it->record || sp_record_verdict(record) >= sp_record_verdict(it->record) ||
        json_object_get(record, "otherwise")) {
        json_decref(it->record);
        it->record = json_incref(record);
    }
    json_object_set_new(it->record, "seconds", json_real(seconds));
}

static bool hold(void *context, json_t *record) {
    session *s = (session *)((sp_checking *)context)->items;
    item *it = s->items.at[s->delivered++];
    s->left -= it->share > 0 ? seconds_of(record) : 0;
    keep_better(it, record);
    return !s->closer || s->left >= LEAST_CLOSER_SECONDS;
}

// A compiler and the workers of a round count once they have ended.
static double time_left(const session *s) {
    return fmax(s->least, s->budget - sp_cpu_now() - sp_children_seconds());
}

static void run_round(sp_report *report, session *s) {
    double rest = 0;
    for (uint32_t i = s->items.count; i--;) {
        item *it = s->items.at[i];
        if (it->share > 0)
            it->share = it->size / (rest += it->size);
    }
    s->delivered = 0;
    sp_run_checks(&(sp_checking){.report = report, .items = s, .deliver = hold}, s->items.count,
                  run_task);
}

static int by_size(const void *a, const void *b) {
    double first = (*(item *const *)a)->size, second = (*(item *const *)b)->size;
    return (first > second) - (first < second);
}

static void blame_budget(json_t *record) {
    const char *reason = sp_json_member(record, "reason");
    if (sp_record_verdict(record) != SP_UNKNOWN || sp_starts_with(reason, "not modelled") ||
        sp_starts_with(reason, UNREADABLE))
        return;
    sp_record_set(record, "reason", "the build's time for checks ran out: give --timeout for more");
}

// The smallest go first, since they are the soonest decided.
static void look_closer(sp_report *report, session *s) {
    uint32_t open = 0;
    for (uint32_t i = 0; i < s->delivered; i++)
        if (s->items.at[i]->share > 0 && !is_settled(report->options, s->items.at[i]->record))
            s->items.at[open++] = s->items.at[i];
    for (uint32_t i = 0; i < open; i++)
        blame_budget(s->items.at[i]->record);
    s->left = time_left(s);
    if (!open || s->left < LEAST_CLOSER_SECONDS)
        return;
    s->items.count = open;
    qsort((void *)s->items.at, open, sizeof(item *), by_size);
    s->closer = true;
    run_round(report, s);
}

// Returns NULL where the run has to be checked.
static json_t *known_record(const sp_report *report, const sp_pass_run *run) {
    json_t *record = record_for(report, run);
    if (!run->before) {
        sp_record_set(record, "reason", "the compiler does not show what this pass changed");
    } else if (!report->options->command->is_compiler ||
               !sp_recall_verdict(report->options, run, 0, record)) {
        json_decref(record);
        return NULL;
    }
    return record;
}

// A folder that cannot be written to must not end the checks.
static void report_held(sp_report *report, const item *it) {
    if (report->options->command->is_compiler) {
        if (it->run->before && !json_object_get(it->record, "cached"))
            sp_remember_verdict(report->options, it->run, 0, it->record);
        if (sp_record_fails(report->options, it->record))
            sp_print_diagnostic(it->record);
    }
    sp_report_add(report, it->record);
}

void sp_check_runs(sp_report *report, const sp_pass_run *runs, uint32_t count, double budget) {
    const char *only = report->options->function;
    bool holds = report->options->command->is_compiler;
    sp_arena arena = {0};
    item *items = SP_NEW_ARRAY(&arena, item, count);
    session s = {.budget = budget};
    double bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sp_pass_run *run = &runs[i];
        if (only && strcmp(only, run->function) != 0)
            continue;
        bool shares = budget > 0 && !run->is_named && !sp_lists(SP_WATCH_MEMORY_PASSES, run->pass);
        items[i] = (item){run, run->before ? (double)strlen(run->before) : 0, shares,
                          known_record(report, run)};
        if (items[i].record)
            continue;
        SP_PUSH(&arena, s.items, &items[i]);
        bytes += items[i].size;
    }
    s.least = SMALL_SECONDS * SMALL_BYTES / fmax(bytes, SMALL_BYTES);
    s.left = time_left(&s);
    if (holds) {
        run_round(report, &s);
        look_closer(report, &s);
    } else {
        sp_run_checks(&(sp_checking){.report = report, .items = &s}, s.items.count, run_task);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (items[i].record)
            report_held(report, &items[i]);
        json_decref(items[i].record);
    }
    sp_arena_free(&arena);
}
