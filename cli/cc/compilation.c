#include "cli/cc/compilation.h"

#include <math.h>
#include <stdlib.h>

#include "bridge/llvm/runs/units.h"
#include "checks/units.h"
#include "cli/cc/caller.h"
#include "cli/cc/folder.h"
#include "cli/check/report.h"

// Nearly every pair takes milliseconds, and the rest should not cost more than the build.
enum { DEFAULT_SECONDS = 2 };
// A compilation is to take at most four times as long as the compiler alone, and the last check
// overruns.
static const double BUDGET_FACTOR = 3.3;

sp_asked sp_asked_by(sp_arena *arena, const sp_options *options) {
    return (sp_asked){arena, sp_option_text(options, "passes"), options->function,
                      .is_one_of_many =
                          sp_is_from_environment(options, "function") || sp_is_under_build_tool()};
}

static void describe_unit(sp_arena *arena, const sp_compilation *c, sp_records *records) {
    sp_words files = {0};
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

static void report_gaps(const sp_gaps *gaps, sp_checks *checks) {
    for (uint32_t i = 0; i < gaps->count; i++) {
        const char *function = gaps->at[i].function;
        json_t *record = sp_record_new(function ? function : SP_WHOLE_UNIT, NULL, NULL);
        sp_record_set(record, "reason", gaps->at[i].reason);
        sp_record_set(record, "source", checks->subject);
        sp_record_set(sp_record_stored(record), "target", "(not checked)");
        sp_checks_add(checks, record);
    }
}

bool sp_check_compilation(const sp_options *given, const sp_compilation *c) {
    const sp_pass_runs *runs = c->runs;
    if (!runs->pipelines && !sp_has_changes(c) && !c->asked.gaps.count)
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
    report.tally.idle = runs->unchanged;
    sp_checks *checks = &report.checks;
    checks->subject = sp_join(&arena, c->files);
    checks->plan.cache = options.out;
    checks->plan.hurries = budget > 0;
    if (checks->records)
        describe_unit(&arena, c, checks->records);
    if (c->row) {
        sp_check_units(checks, &(sp_target){.compiler = c->row}, c->steps);
    } else {
        sp_compiled made = {0};
        sp_add_runs(&made, NULL, runs->pairs.at, runs->pairs.count);
        checks->llvm_version = c->version ? c->version : sp_llvm_version();
        checks->plan.budget = budget;
        sp_check_units(checks, NULL, &made);
        sp_compiled_free(NULL, &made);
    }
    report_gaps(&c->asked.gaps, checks);
    sp_report_close(&report);
    sp_arena_free(&arena);
    return report.tally.failing && !sp_option_text(given, "keep-going");
}
