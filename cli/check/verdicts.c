#include "cli/check/verdicts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/check/excuses.h"
#include "cli/check/finding.h"
#include "cli/check/obligations.h"
#include "results/counterexample.h"
#include "results/folder.h"
#include "results/trust.h"

void sp_record_set(json_t *record, const char *key, const char *text) {
    if (text && *text)
        json_object_set_new(record, key, sp_json_text(text));
}

json_t *sp_record_new(const char *function, const char *pass, const char *rule) {
    json_t *record =
        json_pack("{so ss sb sf s{}}", "function", sp_json_text(function), "verdict",
                  sp_verdict_name(SP_UNKNOWN), "changed", true, "seconds", 0.0, "private");
    sp_record_set(record, "pass", pass);
    sp_record_set(record, "rule", rule);
    return record;
}

void sp_record_set_private(json_t *record, const char *key, const char *text) {
    sp_record_set(json_object_get(record, "private"), key, text);
}

void sp_record_set_position(json_t *record, sp_position position) {
    if (!position.file || !position.line)
        return;
    sp_record_set(record, "file", position.file);
    json_object_set_new(record, "line", json_integer(position.line));
}

json_t *sp_record_stored(json_t *record) {
    json_t *private = json_object_get(record, "private");
    if (!json_object_get(private, "stored"))
        json_object_set_new(private, "stored", json_object());
    return json_object_get(private, "stored");
}

void sp_record_set_counterexample(json_t *record, json_t *counterexample, const char *text) {
    sp_record_set(record, "harm", sp_harm_name(sp_record_harm(counterexample)));
    sp_record_set(record, "looseness", sp_json_member(counterexample, "looseness"));
    json_object_set(record, "counterexample", counterexample);
    sp_record_set_private(record, "text", text);
}

void sp_record_set_result(json_t *record, const sp_result *result) {
    sp_record_set(record, "verdict", sp_verdict_name(result->verdict));
    json_object_set_new(record, "changed", json_boolean(result->changed));
    json_object_set_new(record, "seconds", json_real(result->seconds));
    json_object_set_new(record, "queries", json_integer(result->queries));
    sp_record_set(record, "reason", result->reason);
    if (result->reversed)
        json_object_set_new(record, "reversed", json_true());
    if (result->otherwise_proved && result->verdict != SP_PROVED)
        sp_record_set(record, "otherwise", sp_verdict_name(SP_PROVED));
    if (!result->counterexample || json_object_get(record, "counterexample"))
        return;
    json_t *counterexample = sp_counterexample_json(result->counterexample);
    char *text = sp_counterexample_text(result->counterexample);
    sp_record_set_counterexample(record, counterexample, text);
    json_decref(counterexample);
    free(text);
}

// It fails no build, and tools that read a build's log would take an error for a failure.
static void complain(const sp_report *report, const sp_error *error) {
    if (report->options->command->is_compiler)
        sp_warn("%s%s%s", error->file, *error->file ? ": " : "", error->cause);
    else
        sp_complain(error);
}

void sp_report_error(sp_report *report, const sp_error *error) {
    complain(report, error);
    report->failed = true;
}

static void report_loss(sp_report *report, const sp_error *error) {
    if (!report->lost)
        complain(report, error);
    report->lost = true;
}

void sp_report_omit(sp_report *report, const char *format, ...) {
    char clause[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(clause, sizeof clause, format, args);
    va_end(args);
    sp_check_tally_omit(&report->tally, clause);
}

void sp_report_open_shared(sp_report *report, const sp_options *options, FILE *out) {
    *report = (sp_report){
        .options = options, .out = out, .records = options->out ? sp_records_new(options) : NULL};
    if (options->out)
        sp_outlive_readers();
}

bool sp_report_open(sp_report *report, const sp_options *options, FILE *out) {
    sp_error error;
    sp_report_open_shared(report, options, out);
    const char *smt2 = sp_option_text(options, "smt2");
    if (!sp_load_excuses(report, &error) || (smt2 && !sp_disk_make_folder(smt2, &error)) ||
        (options->out && !sp_folder_prepare(options->out, &error))) {
        sp_report_error(report, &error);
        sp_report_close(report);
        return false;
    }
    if (options->out)
        sp_trust_target(&options->target);
    return true;
}

const char *sp_record_target(sp_arena *arena, const sp_report *report, const json_t *record) {
    const char *pass = sp_json_member(record, "pass");
    const char *alone = sp_json_member(json_object_get(record, "private"), "alone");
    if (*alone)
        return sp_strdup(arena, alone);
    if (!report->target)
        return sp_format(arena, "llvm:%s", pass);
    if (report->target->compiler->pass_prefix && *pass)
        return sp_format(arena, "%s%s", report->target->compiler->pass_prefix, pass);
    return report->step ? report->step->target : report->target->spec.text;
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
    sp_print_obligations(out, record);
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
        return !proved || !report->target || !json_is_false(json_object_get(record, "changed"));
    return report->shown == SP_SHOW_UNPROVED ? !proved || json_object_get(record, "assumes")
                                             : sp_record_fails(report->options, record);
}

void sp_report_keep(sp_report *report, json_t *record) {
    json_object_update_missing(record, report->shared);
    if (report->known.findings && sp_record_is_finding(record) &&
        sp_is_known_by_name(report, record))
        json_object_set_new(record, "known", json_true());
    sp_error error;
    if (report->options->out && sp_record_is_finding(record) &&
        !json_object_get(record, "finding") && !sp_keep_check_finding(report, record, &error))
        report_loss(report, &error);
    if (!sp_keep_obligations(report, record, &error))
        report_loss(report, &error);
}

bool sp_report_is_unheard(const sp_report *report) {
    return ferror(report->out) && !report->options->out;
}

bool sp_report_add(sp_report *report, json_t *record) {
    sp_report_keep(report, record);
    sp_check_tally_add(&report->tally, report->options, record);
    const char *package = sp_json_member(record, "package");
    sp_suspects_add(&report->suspects, record, *package ? package : NULL);
    if (report->records)
        sp_record_set(sp_record_stored(record), "source", report->source);
    // A report names the row of a check that has no pass after its target.
    if (report->records && report->target && !json_object_get(record, "pass"))
        sp_record_set(sp_record_stored(record), "target", report->target->spec.text);
    json_t *private = json_incref(json_object_get(record, "private"));
    json_object_del(record, "private");
    if (report->records)
        sp_records_add(report->records, record, json_object_get(private, "stored"));
    if (report->options->json)
        sp_print_json(report->out, record);
    else if (is_shown(report, record))
        print_text(report->out, record, private);
    json_decref(private);
    return !report->failed && !sp_report_is_unheard(report);
}

void sp_report_unchecked(sp_report *report, const char *pass, const char *reason, bool inherited) {
    json_t *record = sp_record_new(SP_WHOLE_UNIT, pass, NULL);
    if (inherited)
        json_object_set_new(record, "inherited", json_true());
    sp_record_set(record, "reason", reason);
    sp_report_add(report, record);
    json_decref(record);
}

sp_exit sp_report_close(sp_report *report) {
    sp_error error;
    // A run that bad input has cut short must not replace the records of a whole one.
    bool is_whole = !report->failed || report->options->command->is_compiler;
    if (report->records && is_whole && !sp_records_save(report->records, report->options, &error))
        report_loss(report, &error);
    sp_records_free(report->records);
    json_decref(report->shared);
    sp_known_free(&report->known);
    if (!report->failed && !report->options->json && report->shown != SP_SHOW_REFUTED) {
        if (report->shown != SP_SHOW_TOTALS)
            sp_print_suspects(report->out, &report->suspects);
        sp_print_totals(report->out, &report->tally);
    }
    sp_suspects_free(&report->suspects);
    fflush(report->out);
    if (!report->failed && !report->hushed)
        sp_warn_of_unproved(&report->tally, report->subject);
    sp_exit status = sp_check_tally_status(&report->tally);
    sp_check_tally_free(&report->tally);
    return (report->failed || report->lost) && status != SP_EXIT_FOUND ? SP_EXIT_USAGE : status;
}

void sp_print_diagnostic(const json_t *record) {
    sp_error error;
    const char *file = sp_json_member(record, "file"), *name = sp_json_member(record, "demangled");
    sp_fail(&error, *file ? file : sp_json_member(record, "source"),
            (uint32_t)json_integer_value(json_object_get(record, "line")),
            "%s miscompiles %.900s [storeproof]", sp_json_member(record, "pass"),
            *name ? name : sp_json_member(record, "function"));
    sp_complain(&error);
}
