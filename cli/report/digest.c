// Reads the ledger, the records and the findings, whichever the folder has.
#include "cli/report/digest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report/facts.h"
#include "results/cause.h"

sp_digest_row *sp_digest_row_for(sp_digest *digest, sp_digest_table *table, const char *key,
                                 const char *name) {
    void **slot = sp_map_slot(&digest->arena, &table->by_key, key, strlen(key));
    if (*slot)
        return *slot;
    sp_digest_row *row = *slot = SP_NEW(&digest->arena, sp_digest_row);
    *row = (sp_digest_row){.name = sp_strdup(&digest->arena, name), .unit = ""};
    SP_PUSH(&digest->arena, table->rows, row);
    return row;
}

void sp_digest_count(sp_digest_row *row, uint32_t outcome, uint64_t count) {
    row->outcomes[outcome] += count;
    row->total += count;
}

// A line number says nothing of the other checks that have the reason.
static void drop_line_numbers(char *reason) {
    static const char words[] = " at line ";
    for (char *at; (at = strstr(reason, words));) {
        const char *rest = at + strlen(words);
        rest += strspn(rest, "0123456789");
        memmove(at, rest, strlen(rest) + 1);
    }
}

void sp_digest_reason(sp_digest *digest, const char *reason, uint64_t count) {
    reason = *reason ? reason : "no reason was given";
    sp_digest_row *row =
        sp_digest_row_for(digest, &digest->reasons, sp_cause_of_message(reason).text, reason);
    drop_line_numbers((char *)row->name);
    row->total += count;
}

void sp_digest_point(sp_digest *digest, int plot, int series, sp_point point) {
    SP_PUSH(&digest->arena, digest->plots[plot].series[series].points, point);
    if (point.seconds > digest->plot_seconds)
        digest->plot_seconds = point.seconds;
}

void sp_digest_damage(sp_digest *digest, const char *loss, const sp_error *error) {
    const char *line = error->line ? sp_format(&digest->arena, ":%u", error->line) : "";
    SP_PUSH(&digest->arena, digest->damaged,
            sp_format(&digest->arena, "a finding %s: %s%s: %.*s", loss, error->file, line,
                      (int)strcspn(error->cause, "\n"), error->cause));
}

static void add_finding(sp_digest *digest, sp_finding kept, const char *folder) {
    const json_t *record = json_object_get(digest->failures, sp_json_member(kept.facts, "name"));
    // A finding does not say all that its record does.
    json_object_update_missing(kept.facts, (json_t *)record);
    const char *unit = sp_json_member(record, "unit"), *ran_in = sp_json_member(record, "folder");
    sp_digest_finding finding = {kept, folder, *unit == '/' ? unit : NULL,
                                 .ran_in = *ran_in ? ran_in : NULL};
    SP_PUSH(&digest->arena, digest->findings, finding);
}

static void read_finding(sp_digest *digest, const char *folder, json_t *seen) {
    sp_finding kept;
    sp_error error;
    if (!sp_finding_read(folder, &kept, &error)) {
        sp_digest_damage(digest, "is left out", &error);
        return;
    }
    const char *name = sp_json_member(kept.facts, "name");
    bool is_unrecorded =
        digest->units && !digest->ledger && !json_object_get(digest->failures, name);
    if (is_unrecorded && sp_digest_supersedes(digest, kept.facts, folder)) {
        digest->stale++;
        sp_finding_free(&kept);
        return;
    }
    digest->unfinished += is_unrecorded;
    json_object_set_new(seen, name, json_true());
    add_finding(digest, kept, folder);
}

static bool read_findings(sp_digest *digest, bool has_folders, sp_error *error) {
    sp_names folders = {0};
    if (has_folders && !sp_finding_folders(&digest->arena, digest->path, &folders, error))
        return false;
    json_t *seen = json_object(), *record;
    for (uint32_t i = 0; i < folders.count; i++)
        read_finding(digest, folders.at[i], seen);
    // A refutation stays in the report even if its folder is gone.
    const char *name;
    json_object_foreach(digest->failures, name, record) {
        if (!json_object_get(seen, name))
            add_finding(digest, (sp_finding){.facts = json_copy(record)}, NULL);
    }
    json_decref(seen);
    for (uint32_t i = 0; i < digest->findings.count; i++) {
        const char *pass = sp_facts_pass(digest->findings.at[i].kept.facts);
        sp_digest_row_for(digest, &digest->passes, pass, pass)->findings++;
    }
    return true;
}

static int by_number(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void plot_findings(sp_digest *digest) {
    sp_plot *plot = &digest->plots[SP_PLOT_FINDINGS];
    plot->title = "Findings";
    plot->in_steps = true;
    plot->series[0] =
        (sp_series){.name = digest->ledger ? "distinct faults" : "so far", .style = "refuted"};
    if (!digest->plots[SP_PLOT_WORK].series[0].points.count)
        return;
    uint32_t count = digest->findings.count;
    double *times = SP_NEW_ARRAY(&digest->arena, double, count);
    for (uint32_t i = 0; i < count; i++)
        times[i] = json_number_value(json_object_get(
            digest->found_at, sp_json_member(digest->findings.at[i].kept.facts, "name")));
    qsort(times, count, sizeof *times, by_number);
    for (uint32_t i = 0; i <= count; i++)
        sp_digest_point(digest, SP_PLOT_FINDINGS, 0, (sp_point){i ? times[i - 1] : 0, i, !i});
    sp_digest_point(digest, SP_PLOT_FINDINGS, 0, (sp_point){digest->plot_seconds, count, false});
}

static int by_weight(const void *a, const void *b) {
    const sp_digest_row *first = *(sp_digest_row *const *)a, *second = *(sp_digest_row *const *)b;
    uint64_t faults[] = {first->findings + first->outcomes[SP_REFUTED],
                         second->findings + second->outcomes[SP_REFUTED]};
    if (!faults[0] != !faults[1])
        return faults[0] ? -1 : 1;
    if (first->total != second->total)
        return first->total > second->total ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void sort_table(sp_digest_table *table) {
    if (table->rows.count)
        qsort((void *)table->rows.at, table->rows.count, sizeof *table->rows.at, by_weight);
}

static bool has(sp_digest *digest, const char *name) {
    return sp_disk_exists(sp_format(&digest->arena, "%s/%s", digest->path, name));
}

bool sp_digest_open(sp_digest *digest, const char *path, sp_error *error) {
    *digest =
        (sp_digest){.headers = json_object(), .failures = json_object(), .found_at = json_object()};
    char *real = realpath(path, NULL);
    if (!real)
        return sp_fail(error, path, 0, "cannot open: %s", strerror(errno));
    sp_arena *arena = &digest->arena;
    digest->path = sp_strdup(arena, real);
    free(real);
    real = realpath(".", NULL);
    digest->here = sp_format(arena, "%s/", real && real[1] ? real : "");
    free(real);
    bool is_campaign = has(digest, "campaign.json"), has_records = has(digest, "records");
    bool has_findings = has(digest, "findings") || has(digest, "finding.json");
    if (!is_campaign && !has_records && !has_findings)
        return sp_fail(error, path, 0,
                       "it is not the folder of a campaign or a build: it has no campaign.json, "
                       "records or findings");
    if (is_campaign &&
        !sp_digest_campaign(digest, sp_format(arena, "%s/campaign.json", path), error))
        return false;
    if (has_records && !sp_digest_build(digest, sp_format(arena, "%s/records", path), error))
        return false;
    if (!read_findings(digest, has_findings, error))
        return false;
    if (is_campaign)
        sp_digest_date_findings(digest);
    plot_findings(digest);
    sort_table(&digest->passes);
    sort_table(&digest->sources);
    sort_table(&digest->reasons);
    return true;
}

json_t *sp_digest_totals(const sp_digest *digest) {
    json_t *totals = json_pack("{sI sI s{}}", "findings", (json_int_t)digest->findings.count,
                               "failing", (json_int_t)digest->failing, "harms");
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        json_object_set_new(json_object_get(totals, "harms"), sp_harm_name(harm),
                            json_integer(digest->harms[harm]));
    for (uint32_t i = 0; i < SP_OUTCOMES; i++)
        json_object_set_new(
            totals, sp_outcome_name(sp_shown_outcomes[i]),
            json_integer((json_int_t)digest->totals.outcomes[sp_shown_outcomes[i]]));
    json_object_set_new(totals, "otherwise", json_integer((json_int_t)digest->otherwise));
    return totals;
}

void sp_digest_close(sp_digest *digest) {
    sp_suspects_free(&digest->suspects);
    for (uint32_t i = 0; i < digest->findings.count; i++) {
        sp_finding_free(&digest->findings.at[i].kept);
        json_decref(digest->findings.at[i].replayed);
    }
    json_decref(digest->ledger);
    json_decref(digest->headers);
    json_decref(digest->failures);
    json_decref(digest->found_at);
    sp_arena_free(&digest->arena);
}
