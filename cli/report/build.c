// Digests the records of a build, or of `check --out`: a file for each unit, with a header and then
// a line for each check. docs/builds.md gives the format.
#include "cli/report/digest.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/check/tally.h"
#include "cli/common/input.h"
#include "cli/report/facts.h"
#include "results/records.h"

enum { PLOT_POINTS = 120 };
// A longer wait between two checks, as from one build to the next, is plotted as this long.
static const double LONGEST_PAUSE = 30;

typedef struct reader {
    sp_digest *digest;
    const char *path;
    uint32_t line;
    json_t *header;
    sp_error *error;
} reader;

static const char *kept(const reader *r, const json_t *record, const char *key) {
    const char *text = sp_json_member(record, key);
    return *text ? sp_strdup(&r->digest->arena, text) : "";
}

static double time_of(const json_t *object) {
    return json_number_value(json_object_get(object, "time"));
}

static bool take_header(reader *r, json_t *header) {
    const json_t *format = json_object_get(header, "format");
    if (!json_is_integer(format))
        return sp_fail(r->error, r->path, r->line, "it states no format version");
    if (json_integer_value(format) != SP_RECORDS_FORMAT)
        return sp_fail(r->error, r->path, r->line,
                       "it has format %lld, and this storeproof reads format %d",
                       (long long)json_integer_value(format), SP_RECORDS_FORMAT);
    r->header = json_incref(header);
    json_object_set_nocheck(r->digest->headers, basename(r->path), header);
    r->digest->units++;
    r->digest->unchanged += (uint64_t)json_integer_value(json_object_get(header, "unchanged"));
    const char *subject = sp_json_member(header, "compiler");
    subject = *subject ? subject : sp_json_member(header, "command");
    sp_digest_row_for(r->digest, &r->digest->subjects, subject, subject);
    return true;
}

// Returns the name of its finding.
static const char *note_failure(reader *r, json_t *record) {
    sp_digest *digest = r->digest;
    const char *folder = sp_json_member(record, "finding"), *slash = strrchr(folder, '/');
    const char *name = *folder ? sp_strdup(&digest->arena, slash ? slash + 1 : folder)
                               : sp_format(&digest->arena, "check-%u", digest->checks.count + 1);
    json_t *more =
        json_pack("{ss ss ss ss ss}", "name", name, "kind", "miscompile", "summary",
                  sp_json_member(record, "reason"), "unit", sp_json_member(r->header, "unit"),
                  "folder", sp_json_member(r->header, "folder"));
    json_object_update_missing(record, more);
    json_decref(more);
    if (!json_object_get(digest->failures, name))
        json_object_set(digest->failures, name, record);
    return name;
}

static void count_check(sp_digest *digest, sp_digest_row *row, const sp_digest_check *check) {
    sp_digest_count(row, check->verdict, 1);
    row->seconds += check->seconds;
    row->unit = row == &digest->totals && digest->ledger ? "programs and checks" : "checks";
}

static const char *source_of(const reader *r, const json_t *record) {
    const char *source = sp_json_member(record, "source");
    source = *source ? source : sp_json_member(record, "package");
    return *source ? source : sp_json_member(r->header, "unit");
}

static bool take_record(reader *r, json_t *record) {
    sp_digest *digest = r->digest;
    sp_verdict verdict = sp_record_verdict(record);
    if (strcmp(sp_verdict_name(verdict), sp_json_member(record, "verdict")) != 0)
        return sp_fail(r->error, r->path, r->line, "the record has no \"verdict\"");
    if (verdict == SP_PROVED && json_is_false(json_object_get(record, "changed"))) {
        digest->unchanged++;
        return true;
    }
    const char *pass = sp_facts_pass(record), *source = source_of(r, record);
    sp_digest_row *by_pass = sp_digest_row_for(digest, &digest->passes, pass, pass);
    sp_digest_row *by_source = sp_digest_row_for(digest, &digest->sources, source, source);
    bool failed = verdict == SP_REFUTED || *sp_json_member(record, "kind");
    sp_digest_check check = {.function = kept(r, record, "function"),
                             .demangled = kept(r, record, "demangled"),
                             .pass = by_pass->name,
                             .reason = kept(r, record, "reason"),
                             .source = by_source->name,
                             .file = kept(r, record, "file"),
                             .line = sp_json_line(record),
                             .verdict = verdict,
                             .otherwise = sp_facts_are_otherwise_proved(record),
                             .seconds = json_number_value(json_object_get(record, "seconds")),
                             .time = time_of(record),
                             .finding = failed ? note_failure(r, record) : NULL};
    count_check(digest, by_pass, &check);
    count_check(digest, by_source, &check);
    count_check(digest, &digest->totals, &check);
    digest->cached += json_is_true(json_object_get(record, "cached"));
    digest->otherwise += check.otherwise;
    sp_suspects_add(&digest->suspects, record, source);
    if (sp_is_undecided(verdict))
        sp_digest_reason(digest, check.reason, 1);
    SP_PUSH(&digest->arena, digest->checks, check);
    return true;
}

static bool take_line(reader *r, const char *line) {
    if (!line[strspn(line, " \t\r")])
        return true;
    json_error_t problem;
    json_t *json = json_loads(line, 0, &problem);
    bool taken = !json       ? sp_fail(r->error, r->path, r->line, "%s", problem.text)
                 : r->header ? take_record(r, json)
                             : take_header(r, json);
    json_decref(json);
    return taken;
}

static bool read_unit(sp_digest *digest, const char *path, sp_error *error) {
    reader r = {.digest = digest, .path = path, .error = error};
    char *text = sp_load_text(path, error);
    char *rest = text ? text + sp_byte_order_mark(text) : NULL;
    bool read = text;
    while (read && rest) {
        r.line++;
        read = take_line(&r, strsep(&rest, "\n"));
    }
    json_decref(r.header);
    free(text);
    return read;
}

// A finding may name neither its records nor its time. Then its source and its file's date must do.
static bool is_superseded_by_date(sp_digest *digest, const json_t *facts, const char *folder) {
    struct stat status;
    if (stat(sp_format(&digest->arena, "%s/finding.json", folder), &status))
        return false;
    double written = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
    const char *source = basename(sp_json_member(facts, "source")), *name;
    const json_t *header;
    json_object_foreach(digest->headers, name, header) {
        if (time_of(header) >= written && strstr(sp_json_member(header, "unit"), source))
            return true;
    }
    return false;
}

bool sp_digest_supersedes(sp_digest *digest, const json_t *facts, const char *folder) {
    const char *records = sp_json_member(facts, "records");
    return *records ? time_of(json_object_get(digest->headers, records)) > time_of(facts)
                    : is_superseded_by_date(digest, facts, folder);
}

static int by_time(const void *a, const void *b) {
    double first = (*(const sp_digest_check *const *)a)->time;
    double second = (*(const sp_digest_check *const *)b)->time;
    return (first > second) - (first < second);
}

static void plot_point(sp_digest *digest, double seconds, uint32_t checks, uint32_t proved) {
    sp_digest_point(digest, SP_PLOT_WORK, 0, (sp_point){seconds, checks, false});
    sp_digest_point(digest, SP_PLOT_WORK, 1, (sp_point){seconds, proved, false});
    if (checks)
        sp_digest_point(digest, SP_PLOT_COVERAGE, 0,
                        (sp_point){seconds, 100.0 * proved / checks, false});
}

static void plot_checks(sp_digest *digest) {
    digest->plots[SP_PLOT_WORK] = (sp_plot){
        .title = "Checks",
        .series = {{.name = "all", .style = "tested"}, {.name = "proved", .style = "proved"}}};
    digest->plots[SP_PLOT_COVERAGE] =
        (sp_plot){.title = "Coverage",
                  .is_percentage = true,
                  .series = {{.name = "share proved so far", .style = "proved"}}};
    uint32_t count = digest->checks.count, proved = 0;
    const sp_digest_check **order = SP_NEW_ARRAY(&digest->arena, const sp_digest_check *, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = &digest->checks.at[i];
    qsort((void *)order, count, sizeof *order, by_time);
    plot_point(digest, 0, 0, 0);
    double seconds = order[0]->seconds;
    for (uint32_t i = 0; i < count; i++) {
        double pause = i ? order[i]->time - order[i - 1]->time : 0;
        seconds += pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE;
        if (pause > LONGEST_PAUSE)
            digest->plots[SP_PLOT_WORK].note = "Long pauses are cut short.";
        proved += order[i]->verdict == SP_PROVED;
        if (order[i]->finding && !json_object_get(digest->found_at, order[i]->finding))
            json_object_set_new(digest->found_at, order[i]->finding, json_real(seconds));
        if (i % (count / PLOT_POINTS + 1) == 0 || i + 1 == count)
            plot_point(digest, seconds, i + 1, proved);
    }
}

bool sp_digest_build(sp_digest *digest, const char *records_folder, sp_error *error) {
    sp_names names = {0};
    if (!sp_disk_list(&digest->arena, records_folder, &names, error))
        return false;
    for (uint32_t i = 0; i < names.count; i++) {
        if (sp_has_extension(names.at[i], "jsonl") &&
            !read_unit(digest, sp_format(&digest->arena, "%s/%s", records_folder, names.at[i]),
                       error))
            return false;
    }
    if (digest->checks.count && !digest->ledger)
        plot_checks(digest);
    return true;
}
