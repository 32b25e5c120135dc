#include "cli/go/checks.h"

#include <stdlib.h>

#include "bridge/go/passes.h"
#include "cli/check/obligations.h"
#include "core/base/stream.h"
#include "core/text/text.h"
#include "fuzz/go/verdict.h"

enum { MOST_SHOWN = 12 };
// For reading and importing a pair, which is not part of its timeout.
static const double IMPORT_SECONDS = 0.7;
// In a build, the rewriting passes change nearly every function, and that several times.
static const double REWRITE_SECONDS = 0.25;

void sp_print_go_values(FILE *out, const json_t *values) {
    size_t count = json_array_size(values);
    fputs("  The pass changed:\n", out);
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        const json_t *change = json_array_get(values, i);
        const char *before = sp_json_member(change, "before");
        const char *after = sp_json_member(change, "after");
        fprintf(out, "    line %d: ", (int)json_integer_value(json_object_get(change, "line")));
        sp_print_plain(out, *before ? before : "(new)");
        fputs("  =>  ", out);
        sp_print_plain(out, *after ? after : "(gone)");
        fputc('\n', out);
    }
    if (count > MOST_SHOWN)
        fprintf(out, "    and %zu more, which --json lists\n", count - MOST_SHOWN);
}

static void describe_fault(json_t *record, const sp_go_pair *pair, const sp_result *result) {
    sp_position position = sp_go_fault_position(pair, result);
    sp_record_set_position(record, position);
    json_t *values = sp_go_changed_values(pair, position);
    json_object_set_new(record, "values", values);
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    fputs(sp_json_member(json_object_get(record, "private"), "text"), out);
    sp_print_go_values(out, values);
    char *text = sp_text_close(&stream);
    sp_record_set_private(record, "text", text);
    free(text);
}

static void attach_text(json_t *record, const char *key, const sp_func *side) {
    char *text = sp_func_text_as(side, sp_json_member(record, "function"));
    sp_record_set_private(record, key, text);
    free(text);
}

static sp_check_options limits_for(const sp_options *options, const char *pass) {
    sp_check_options limits = options->check;
    if (options->command == &sp_command_go && !sp_option_text(options, "timeout") &&
        sp_go_pass_rewrites(pass)) {
        limits.timeout = REWRITE_SECONDS;
        limits.no_vacuity_check = true;
    }
    return limits;
}

static void check_pair(sp_checking *c, const sp_task *task, sp_arena *arena, sp_go_pair *pair,
                       json_t *record) {
    if (!c->checker)
        c->checker = sp_checker_new();
    sp_go_import import = sp_go_import_pair(arena, pair);
    sp_check_options limits = limits_for(c->report->options, pair->head.pass);
    sp_result result = sp_go_check(c->checker, &import, &limits);
    sp_record_set_result(record, &result);
    if (result.verdict == SP_REFUTED)
        describe_fault(record, pair, &result);
    if (result.verdict == SP_REFUTED && !c->report->go && c->report->options->out) {
        attach_text(record, "before", import.before);
        attach_text(record, "after", import.after);
    }
    sp_func_pair sides = {import.before, import.after, import.obstacle};
    sp_attach_obligations(c, task, record, sides, &result, 0);
    sp_result_free(&result);
    sp_module_free(import.module);
}

static void run_task(void *context, sp_task *task) {
    sp_checking *c = context;
    const sp_go_entry *entry = &((const sp_go_index *)c->items)->at[task->index];
    sp_arena arena = {0};
    json_t *record =
        sp_record_new(sp_go_function_name(&arena, &entry->head), entry->head.pass, NULL);
    if (sp_go_is_memory_pass(entry->head.pass))
        json_object_set_new(record, "memory", json_true());
    sp_record_set(record, "package", entry->head.package);
    sp_record_set_position(record, entry->head.position);
    sp_record_set(record, "file", entry->shown_as);
    sp_begin_risk(task, record,
                  limits_for(c->report->options, entry->head.pass).timeout + IMPORT_SECONDS, 0);
    sp_error error;
    sp_go_pair *pair = sp_go_read_pair(&arena, entry, &error);
    if (pair)
        check_pair(c, task, &arena, pair, record);
    else
        sp_record_set(record, "reason", sp_format(&arena, "%s: %s", error.file, error.cause));
    sp_task_record(task, record);
    sp_arena_free(&arena);
}

void sp_check_go_pairs(sp_report *report, const sp_go_index *index) {
    const char *function = report->options->function;
    sp_arena arena = {0};
    sp_go_index chosen = {0};
    const char *passes = sp_option_text(report->options, "passes");
    if (passes && sp_lists(passes, SP_WATCH_ALL))
        sp_report_omit(report, SP_GO_UNMODELLED_PASSES);
    for (uint32_t i = 0; i < index->count; i++)
        if (sp_go_is_named(&arena, &index->at[i].head, function))
            SP_PUSH(&arena, chosen, index->at[i]);
    if (chosen.count) {
        sp_run_checks(&(sp_checking){.report = report, .items = &chosen}, chosen.count, run_task);
    } else if (function) {
        sp_error error;
        sp_fail(&error, NULL, 0, "the memory passes changed no function named %s", function);
        sp_report_error(report, &error);
    } else {
        sp_warn("no function is checked, since Go's memory passes changed none");
    }
    sp_arena_free(&arena);
}
