#include "cli/check/report.h"

#include <string.h>

#include "cli/common/input.h"

static void print_obligations(FILE *out, const json_t *record) {
    const json_t *paths = json_object_get(record, "smt2");
    size_t count = json_array_size(paths);
    if (count) {
        fprintf(out, "  %zu in SMT-LIB, from ", count);
        sp_print_plain(out, json_string_value(json_array_get(paths, 0)));
        fputc('\n', out);
    } else if (paths && json_is_true(json_object_get(record, "changed"))) {
        fputs("  Nothing in SMT-LIB: the kernel has left no formula.\n", out);
    }
}

static void print_member(FILE *out, const char *lead, const json_t *record, const char *key) {
    if (!json_object_get(record, key))
        return;
    fputs(lead, out);
    sp_print_plain(out, sp_json_member(record, key));
}

static void print_indented(FILE *out, const char *text) {
    sp_arena arena = {0};
    for (char *rest = sp_strdup(&arena, text); rest && *rest; fputc('\n', out)) {
        fputs("    ", out);
        sp_print_plain(out, strsep(&rest, "\n"));
    }
    sp_arena_free(&arena);
}

static void print_text(FILE *out, const json_t *record, const json_t *private) {
    const char *kind = sp_json_member(record, "kind");
    sp_print_coloured(out, *kind ? kind : sp_json_member(record, "verdict"), 8);
    print_member(out, " ", record, "function");
    print_member(out, "  ", record, "pass");
    print_member(out, "/", record, "rule");
    print_member(out, " at ", record, "file");
    if (json_object_get(record, "line"))
        fprintf(out, ":%" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(record, "line")));
    if (json_is_false(json_object_get(record, "changed")))
        fputs("  (unchanged)", out);
    else if (!*kind)
        fprintf(out, "  (%.3f s)", json_number_value(json_object_get(record, "seconds")));
    print_member(out, "  otherwise ", record, "otherwise");
    fputs(json_object_get(record, "known") ? "  known" : "", out);
    fputs(json_object_get(record, "inherited") ? "  as in the baseline\n" : "\n", out);
    if (json_object_get(record, "reversed"))
        fputs("  In reverse: below, `before` and `after` have changed places.\n", out);
    if (json_object_get(private, "text")) {
        print_member(out, "", private, "text");
    } else if (json_object_get(record, "reason")) {
        print_member(out, "  ", record, "reason");
        fputc('\n', out);
    }
    print_obligations(out, record);
    print_indented(out, sp_json_member(record, "errors"));
    if (json_object_get(record, "finding")) {
        print_member(out, "  Kept in ", record, "finding");
        fputc('\n', out);
    }
    fflush(out);
}

static bool is_shown(const sp_report *report, const json_t *record) {
    bool proved = sp_record_verdict(record) == SP_PROVED;
    if (report->shown == SP_SHOW_ALL)
        return !proved || !report->checks.target ||
               !json_is_false(json_object_get(record, "changed"));
    return report->shown == SP_SHOW_UNPROVED ? !proved || json_object_get(record, "assumes")
                                             : sp_record_fails(record, report->options->fail_on);
}

// Of a refutation, in the form that editors and CI systems pick out of a build's log.
static void print_diagnostic(const json_t *record) {
    sp_error error;
    const char *file = sp_json_member(record, "file"), *name = sp_json_member(record, "demangled");
    sp_fail(&error, *file ? file : sp_json_member(record, "source"),
            (uint32_t)json_integer_value(json_object_get(record, "line")),
            "%s miscompiles %.900s [storeproof]", sp_json_member(record, "pass"),
            *name ? name : sp_json_member(record, "function"));
    sp_complain(&error);
}

bool sp_report_is_unheard(const sp_report *report) {
    return ferror(report->out) && !report->options->out;
}

static bool show(void *context, const json_t *record, const json_t *private) {
    sp_report *report = context;
    const sp_options *options = report->options;
    const char *package = sp_json_member(record, "package");
    sp_check_tally_add(&report->tally, options, record);
    sp_suspects_add(&report->suspects, record, *package ? package : NULL);
    if (options->command->is_compiler && sp_record_fails(record, options->fail_on))
        print_diagnostic(record);
    if (options->json)
        sp_print_json(report->out, record);
    else if (is_shown(report, record))
        print_text(report->out, record, private);
    return !sp_report_is_unheard(report);
}

static void omit(void *context, const char *clause) {
    sp_check_tally_omit(&((sp_report *)context)->tally, clause);
}

// It fails no build, and tools that read a build's log would take an error for a failure.
static void complain(void *context, const sp_error *error) {
    if (((sp_report *)context)->options->command->is_compiler)
        sp_warn("%s%s%s", error->file, *error->file ? ": " : "", error->cause);
    else
        sp_complain(error);
}

void sp_report_open_shared(sp_report *report, const sp_options *options, FILE *out) {
    sp_check_plan plan = {options->check,
                          options->target,
                          options->jobs,
                          options->memory,
                          options->fail_on,
                          options->function,
                          options->out,
                          sp_option_text(options, "smt2"),
                          .baseline = sp_option_text(options, "baseline")};
    *report = (sp_report){{plan, .listener = {show, omit, complain, report}}, options, .out = out};
    if (!options->out)
        return;
    sp_records *records = sp_records_new(options->command->name, options->operands);
    records->function = options->function;
    records->target = options->target.text;
    records->opt = options->target.opt;
    report->checks.records = records;
    sp_outlive_readers();
}

bool sp_report_open(sp_report *report, const sp_options *options, FILE *out) {
    sp_error error;
    sp_report_open_shared(report, options, out);
    if (sp_load_known(options, &report->checks.known, &error) &&
        sp_checks_prepare(&report->checks, &error))
        return true;
    sp_checks_fail(&report->checks, &error);
    sp_report_close(report);
    return false;
}

sp_exit sp_report_close(sp_report *report) {
    sp_checks *checks = &report->checks;
    // A run that bad input has cut short must not replace the records of a whole one.
    sp_checks_close(checks, !checks->failed || report->options->command->is_compiler);
    if (!checks->failed && !report->options->json && report->shown != SP_SHOW_REFUTED) {
        if (report->shown != SP_SHOW_TOTALS)
            sp_print_suspects(report->out, &report->suspects);
        sp_print_totals(report->out, &report->tally);
    }
    sp_suspects_free(&report->suspects);
    fflush(report->out);
    if (!checks->failed)
        sp_warn_of_unproved(&report->tally, checks->subject);
    sp_exit status = sp_check_tally_status(&report->tally);
    sp_check_tally_free(&report->tally);
    return (checks->failed || checks->lost) && status != SP_EXIT_FOUND ? SP_EXIT_USAGE : status;
}
