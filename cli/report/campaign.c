// Digests a campaign's ledger. Its runs are laid end to end in time. One that has no history,
// having been run by an older storeproof, gives only its totals.
#include "cli/report/digest.h"

#include <string.h>

#include "bridge/tools.h"

enum { SECONDS, PROGRAMS, CHANGED, COVERAGE }; // the columns of a sample

static void count_totals(sp_digest_row *row, const sp_counts *counts) {
    const uint64_t outcomes[SP_OUTCOMES] = {[SP_PROVED] = counts->proved,
                                            [SP_REFUTED] = counts->refuted,
                                            [SP_BOUNDED] = counts->bounded,
                                            [SP_UNKNOWN] = counts->unknown,
                                            [SP_ONLY_TESTED] = counts->tested};
    for (uint32_t outcome = 0; outcome < SP_OUTCOMES; outcome++)
        sp_digest_count(row, outcome, outcomes[outcome]);
}

// Counts in different units must not share a row.
static sp_digest_row *pass_row(sp_digest *digest, const char *pass, const char *unit) {
    sp_digest_row *row = sp_digest_row_for(digest, &digest->passes, pass, pass);
    if (*row->unit && strcmp(row->unit, unit) != 0)
        row = sp_digest_row_for(digest, &digest->passes,
                                sp_format(&digest->arena, "%s\n%s", pass, unit), pass);
    row->unit = unit;
    return row;
}

static void count_sitting(sp_digest *digest, const json_t *entry) {
    sp_fuzz_run run = sp_fuzz_run_of(entry);
    const char *subject =
        *run.version && strcmp(run.target, sp_built_in(NULL, NULL, NULL).text) != 0
            ? sp_format(&digest->arena, "%s (%s)", run.target, run.version)
            : run.target;
    sp_digest_row_for(digest, &digest->subjects, subject, subject);
    count_totals(&digest->totals, &run.counts);
    const char *text;
    const json_t *value;
    json_object_foreach(json_object_get(entry, "passes"), text, value) {
        sp_digest_row *row = pass_row(digest, text, sp_json_member(entry, "unit"));
        for (uint32_t outcome = 0; outcome < SP_OUTCOMES; outcome++)
            sp_digest_count(
                row, outcome,
                (uint64_t)json_integer_value(json_object_get(value, sp_outcome_name(outcome))));
    }
    json_object_foreach(json_object_get(entry, "reasons"), text, value) {
        sp_digest_reason(digest, text, (uint64_t)json_integer_value(value));
    }
    if (json_object_get(entry, "passes"))
        return;
    const char *colon = strchr(run.target, ':');
    count_totals(pass_row(digest, colon ? colon + 1 : run.target, "programs"), &run.counts);
    if (run.counts.bounded + run.counts.unknown)
        sp_digest_reason(digest, "(this run of the campaign kept no reasons)",
                         run.counts.bounded + run.counts.unknown);
}

static double column(const json_t *sample, size_t index) {
    return json_number_value(json_array_get(sample, index));
}

// `base` holds the totals of the runs before this one.
static void plot_sample(sp_digest *digest, const double base[COVERAGE], double seconds,
                        double programs, double changed) {
    seconds += base[SECONDS];
    sp_digest_point(digest, SP_PLOT_WORK, 0, (sp_point){seconds, base[PROGRAMS] + programs, false});
    sp_digest_point(digest, SP_PLOT_WORK, 1, (sp_point){seconds, base[CHANGED] + changed, false});
}

static void plot_sitting(sp_digest *digest, const json_t *entry, double base[COVERAGE]) {
    sp_fuzz_run run = sp_fuzz_run_of(entry);
    sp_series *coverage = &digest->plots[SP_PLOT_COVERAGE].series[0];
    const char *measure = sp_json_member(entry, "coverage"), *name;
    if (*measure && !coverage->name)
        *coverage = (sp_series){.name = measure, .style = "proved"};
    size_t at;
    const json_t *sample, *seconds;
    json_array_foreach(json_object_get(entry, "history"), at, sample) {
        plot_sample(digest, base, column(sample, SECONDS), column(sample, PROGRAMS),
                    column(sample, CHANGED));
        if (*measure && !strcmp(measure, coverage->name))
            sp_digest_point(
                digest, SP_PLOT_COVERAGE, 0,
                (sp_point){base[SECONDS] + column(sample, SECONDS), column(sample, COVERAGE), !at});
    }
    json_object_foreach(json_object_get(entry, "found"), name, seconds) {
        if (!json_object_get(digest->found_at, name))
            json_object_set_new(digest->found_at, name,
                                json_real(base[SECONDS] + json_number_value(seconds)));
    }
    base[SECONDS] += run.seconds;
    base[PROGRAMS] += (double)run.counts.programs;
    base[CHANGED] += (double)run.counts.changed;
    plot_sample(digest, base, 0, 0, 0);
}

// Where nothing measured coverage, the verdicts say how much of the target's work was judged.
static void plot_decided(sp_digest *digest) {
    sp_plot *plot = &digest->plots[SP_PLOT_COVERAGE];
    *plot = (sp_plot){.title = "Coverage",
                      .note = "Known only at the end of each run of the campaign.",
                      .series = {{.name = "programs proved or refuted", .style = "proved"}}};
    sp_point point = {0};
    sp_digest_point(digest, SP_PLOT_COVERAGE, 0, point);
    size_t at;
    const json_t *entry;
    json_array_foreach(sp_ledger_entries(digest->ledger), at, entry) {
        sp_fuzz_run run = sp_fuzz_run_of(entry);
        point.seconds += run.seconds;
        point.value += (double)(run.counts.proved + run.counts.refuted);
        sp_digest_point(digest, SP_PLOT_COVERAGE, 0, point);
    }
}

bool sp_digest_campaign(sp_digest *digest, const char *ledger_path, sp_error *error) {
    digest->ledger = sp_ledger_read(ledger_path, error);
    if (!digest->ledger)
        return false;
    const json_t *entries = sp_ledger_entries(digest->ledger), *entry;
    digest->totals.unit = "changed programs";
    digest->plots[SP_PLOT_WORK] = (sp_plot){
        .title = "Programs",
        .series = {{.name = "tried", .style = "tested"}, {.name = "changed", .style = "changed"}}};
    digest->plots[SP_PLOT_COVERAGE] = (sp_plot){
        .title = "Coverage",
        .note = json_array_size(entries) > 1 ? "Each run of the campaign counts anew." : NULL};
    double base[COVERAGE] = {0};
    plot_sample(digest, base, 0, 0, 0);
    size_t at;
    json_array_foreach(entries, at, entry) {
        count_sitting(digest, entry);
        plot_sitting(digest, entry, base);
    }
    if (!digest->plots[SP_PLOT_COVERAGE].series[0].points.count)
        plot_decided(digest);
    return true;
}

// As if the run that had the finding's program went at an even pace. Failing that, the end.
static double estimate_time(const sp_digest *digest, const json_t *facts) {
    uint64_t seed = (uint64_t)json_integer_value(json_object_get(facts, "seed"));
    uint64_t program = (uint64_t)json_integer_value(json_object_get(facts, "program"));
    double start = 0;
    size_t at;
    const json_t *entry;
    json_array_foreach(sp_ledger_entries(digest->ledger), at, entry) {
        sp_fuzz_run run = sp_fuzz_run_of(entry);
        uint64_t programs = run.counts.programs;
        uint64_t first = run.next > programs ? run.next - programs : 0;
        if (run.seed == seed && program - first < programs)
            return start + run.seconds * (double)(program - first) / (double)programs;
        start += run.seconds;
    }
    return start;
}

void sp_digest_date_findings(sp_digest *digest) {
    for (uint32_t i = 0; i < digest->findings.count; i++) {
        const json_t *facts = digest->findings.at[i].kept.facts;
        const char *name = sp_json_member(facts, "name");
        if (json_object_get(digest->found_at, name))
            continue;
        json_object_set_new(digest->found_at, name, json_real(estimate_time(digest, facts)));
        digest->plots[SP_PLOT_FINDINGS].note = "Times are estimated from the programs' numbers.";
    }
}
