#include "cli/check/clang.h"

#include <string.h>

#include "cli/check/cache.h"
#include "cli/check/checks.h"

typedef SP_VEC(const sp_clang_pair *) pair_list;

// For reading a pair, which is not part of its timeout.
enum { READING_SECONDS = 60 };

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

static bool recall(const sp_options *options, sp_pair_files files, const char *function,
                   json_t *record) {
    if (!options->out)
        return false;
    sp_arena arena = {0};
    const char *key = sp_verdict_key(&arena, options, files.before, files.after, function);
    bool known = sp_recall_verdict(options, key, record);
    if (!known)
        sp_record_set_private(record, "key", key);
    sp_arena_free(&arena);
    return known;
}

static bool check_files(sp_checking *c, const sp_task *task, sp_pair_files files,
                        const char *function, json_t *record, sp_error *error) {
    sp_func_pair pair = {sp_module_func(sp_program_module(files.before, false), function), NULL,
                         NULL};
    if (pair.before && is_source(pair.before->position.file))
        sp_record_set_position(record, pair.before->position);
    if (pair.before && recall(c->report->options, files, function, record))
        return true;
    pair.after = sp_module_func(sp_program_module(files.after, false), function);
    if (!pair.before || !pair.after)
        return sp_fail(error, NULL, 0, "it lacks the function");
    if (!sp_comparable(pair.before, pair.after, error))
        return false;
    sp_result result = sp_check_pair(c, task, record, pair, files);
    sp_record_set_result(record, &result);
    if (result.verdict == SP_REFUTED) {
        point_at_fault(record);
        sp_record_set_private(record, "before", sp_program_text(files.before));
        sp_record_set_private(record, "after", sp_program_text(files.after));
        sp_record_set_private(record, "language", "ll");
    }
    sp_result_free(&result);
    return true;
}

static sp_program *read_side(int side, const char *text, sp_error *error) {
    return sp_program_read(side_names[side], text, strlen(text), SP_LANGUAGE_LL, error);
}

static void run_task(void *context, sp_task *task) {
    sp_checking *c = context;
    const sp_clang_pair *run = ((const pair_list *)c->items)->at[task->index];
    json_t *record = sp_record_new(run->function, run->pass, NULL);
    sp_record_set(record, "demangled", run->demangled);
    sp_record_set(record, "source", run->source);
    sp_begin_risk(task, record, READING_SECONDS, 0);
    sp_error error;
    sp_pair_files files = {read_side(0, run->before, &error), NULL, .sees_callees = true};
    files.after = files.before ? read_side(1, run->after, &error) : NULL;
    if (!files.after || !check_files(c, task, files, run->function, record, &error)) {
        char reason[sizeof error.cause + 64];
        snprintf(reason, sizeof reason, "Clang's IR cannot be read: %s", error.cause);
        sp_record_set(record, "reason", reason);
    }
    sp_task_record(task, record);
    sp_program_free(files.before);
    sp_program_free(files.after);
}

// In the form that editors and CI systems pick out of a build's log.
static void print_diagnostic(const json_t *record) {
    sp_error error;
    const char *file = sp_json_member(record, "file"), *name = sp_json_member(record, "demangled");
    sp_fail(&error, *file ? file : sp_json_member(record, "source"),
            (uint32_t)json_integer_value(json_object_get(record, "line")),
            "%s miscompiles %.900s [storeproof]", sp_json_member(record, "pass"),
            *name ? name : sp_json_member(record, "function"));
    sp_complain(&error);
}

// A folder that cannot be written to must not end the checks.
static bool deliver(void *context, json_t *record) {
    sp_report *report = ((sp_checking *)context)->report;
    const char *key = sp_json_member(json_object_get(record, "private"), "key");
    if (*key)
        sp_remember_verdict(report->options, key, record);
    if (sp_record_fails(report->options, record))
        print_diagnostic(record);
    sp_report_add(report, record);
    return true;
}

void sp_check_clang_runs(sp_report *report, const sp_clang_runs *runs) {
    const char *only = report->options->function;
    sp_arena arena = {0};
    pair_list chosen = {0};
    for (uint32_t i = 0; i < runs->pairs.count; i++)
        if (!only || !strcmp(only, runs->pairs.at[i].function))
            SP_PUSH(&arena, chosen, &runs->pairs.at[i]);
    sp_run_checks(&(sp_checking){.report = report, .items = &chosen, .deliver = deliver},
                  chosen.count, run_task);
    sp_arena_free(&arena);
}
