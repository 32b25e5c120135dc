#include "cli/cc/compilation.h"

#include <math.h>
#include <stdlib.h>

#include "cli/cc/folder.h"
#include "cli/check/runs.h"
#include "cli/check/steps.h"

// Nearly every pair takes milliseconds, and the rest should not cost more than the build.
enum { DEFAULT_SECONDS = 2 };
// A compilation is to take at most four times as long as the compiler alone, and the last check
// overruns.
static const double BUDGET_FACTOR = 3.3;

static void describe_unit(sp_arena *arena, const sp_compilation *c, sp_records *records) {
    sp_texts files = {0};
    for (uint32_t i = 0; i < c->files.count; i++) {
        char *whole = realpath(c->files.at[i], NULL);
        SP_PUSH(arena, files, sp_strdup(arena, whole ? whole : c->files.at[i]));
        free(whole);
    }
    sp_record_set(records->header, "unit", sp_join(arena, files));
    sp_record_set(records->header, "compiler", c->program);
    json_object_set_new(records->header, "unchanged", json_integer((json_int_t)c->runs->unchanged));
    records->identity = files;
    for (uint32_t i = 0; i < c->outputs.count; i++)
        SP_PUSH(arena, records->identity, c->outputs.at[i]);
}

static void report_gaps(const sp_gaps *gaps, sp_report *report) {
    for (uint32_t i = 0; i < gaps->count; i++) {
        json_t *record = sp_record_new(gaps->at[i].function, NULL, NULL);
        sp_record_set(record, "reason", gaps->at[i].reason);
        sp_record_set(record, "source", report->subject);
        sp_record_set(sp_record_stored(record), "target", "(not checked)");
        sp_report_add(report, record);
        json_decref(record);
    }
}

bool sp_check_compilation(const sp_options *given, const sp_compilation *c) {
    const sp_pass_runs *runs = c->runs;
    if (!runs->pipelines && !sp_has_changes(c) && !c->gaps.count)
        return false;
    sp_arena arena = {0};
    sp_options options = *given;
    options.out = sp_results_folder(&arena, given);
    double budget = 0;
    if (!sp_option_text(&options, "timeout")) {
        options.check.timeout = DEFAULT_SECONDS;
        budget = (BUDGET_FACTOR - c->compiles_again) * fmax(c->seconds, 0.001) + runs->dump_seconds;
    }
    if (!sp_option_text(&options, "jobs"))
        options.jobs = 1; // the build tool runs the compilers side by side
    // Once, and not in each worker. Where it cannot be loaded, each check says why.
    if (runs->pairs.count)
        sp_llvm_available(&(sp_error){0});
    sp_report report;
    sp_report_open_shared(&report, &options, options.json ? stdout : stderr);
    report.shown = sp_option_text(&options, "summary") ? SP_SHOW_UNPROVED : SP_SHOW_REFUTED;
    report.subject = sp_join(&arena, (sp_texts){c->files.at, c->files.count, 0});
    report.llvm_version = c->row ? NULL : c->version ? c->version : sp_llvm_version();
    report.tally.idle = runs->unchanged;
    if (report.records)
        describe_unit(&arena, c, report.records);
    if (c->row)
        sp_check_units(&report, &(sp_target){.compiler = c->row}, c->steps, options.out);
    else
        sp_check_runs(&report, runs->pairs.at, runs->pairs.count, budget);
    report_gaps(&c->gaps, &report);
    sp_report_close(&report);
    sp_arena_free(&arena);
    return report.tally.failing && !sp_option_text(given, "keep-going");
}
