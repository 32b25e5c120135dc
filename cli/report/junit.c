// JUnit XML. A build has a test for each check, which is skipped where it is undecided. A campaign
// has one for each pass, and one for each finding. A finding that does not fail is skipped.
#include <stdlib.h>
#include <string.h>

#include "cli/report/facts.h"
#include "cli/report/markup.h"
#include "core/base/stream.h"

typedef struct writer {
    FILE *out;
    const sp_digest *digest;
    sp_arena arena;
    sp_map findings; // by name
    uint32_t tests, failures, errors, skipped;
} writer;

static void open_case(writer *w, const char *group, const char *name, double seconds) {
    w->tests++;
    sp_markup(w->out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.4f\"", group, name,
              seconds);
}

static void skip_case(writer *w, const char *verdict, const char *reason) {
    w->skipped++;
    sp_markup(w->out, ">\n      <skipped message=\"%s: %s\"/>\n    </testcase>\n", verdict, reason);
}

// Takes over the object, whose members are strings.
static void write_properties(writer *w, json_t *properties) {
    const char *name;
    const json_t *value;
    fputs(">\n      <properties>\n", w->out);
    json_object_foreach(properties, name, value) {
        sp_markup(w->out, "        <property name=\"%s\" value=\"%s\"/>\n", name,
                  json_string_value(value));
    }
    fputs("      </properties", w->out);
    json_decref(properties);
}

static void end_finding(writer *w, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    const char *command = sp_finding_command(&w->arena, finding);
    const char *headline = sp_facts_headline(&w->arena, facts);
    write_properties(w, sp_facts_harm_json(facts));
    if (!finding->fails) {
        skip_case(w, finding->harm == SP_HARM_TOLERATED ? "tolerated" : "not failed", headline);
        return;
    }
    w->failures++;
    sp_markup(w->out, ">\n      <failure type=\"%s\" message=\"%s\">%s\n%s",
              sp_json_member(facts, "kind"), headline, headline,
              sp_finding_details(&w->arena, finding));
    if (command)
        sp_markup(w->out, "Replay: %s\n", command);
    fputs("</failure>\n    </testcase>\n", w->out);
}

static void end_undecided(writer *w, const sp_digest_check *check) {
    if (check->otherwise)
        write_properties(w, json_pack("{ss}", "otherwise", sp_verdict_name(SP_PROVED)));
    if (check->otherwise && !sp_harms_have(w->digest->fail_on, SP_HARM_TOLERATED))
        fputs(">\n    </testcase>\n", w->out);
    else
        skip_case(w, sp_verdict_name(check->verdict), check->reason);
}

// A pass runs on a function more than once, and CI systems keep one test of each name.
static const char *unique_name(writer *w, sp_map *seen, const sp_digest_check *check) {
    const char *name = *check->demangled ? check->demangled : check->function;
    const char *key = sp_format(&w->arena, "%s\n%s\n%s", check->source, check->pass, name);
    void **slot = sp_map_slot(&w->arena, seen, key, strlen(key));
    uint32_t *count = *slot = *slot ? *slot : SP_NEW(&w->arena, uint32_t);
    return ++*count == 1 ? name : sp_format(&w->arena, "%s (%u)", name, *count);
}

static void write_checks(writer *w) {
    sp_map seen = {0};
    for (uint32_t i = 0; i < w->digest->checks.count; i++) {
        const sp_digest_check *check = &w->digest->checks.at[i];
        const sp_digest_finding *finding =
            check->finding ? sp_map_get(&w->findings, check->finding, strlen(check->finding))
                           : NULL;
        open_case(w, sp_format(&w->arena, "%s: %s", check->source, check->pass),
                  unique_name(w, &seen, check), check->seconds);
        sp_position place =
            finding ? sp_finding_source_from_here(&w->arena, w->digest, finding) : (sp_position){0};
        if (!place.line)
            place = (sp_position){check->file, check->line};
        if (*place.file && place.line)
            sp_markup(w->out, " file=\"%s\" line=\"%u\"", place.file, place.line);
        if (finding)
            end_finding(w, finding);
        else if (check->verdict != SP_PROVED)
            end_undecided(w, check);
        else
            fputs("/>\n", w->out);
    }
}

static void write_passes(writer *w) {
    for (uint32_t i = 0; i < w->digest->passes.rows.count; i++) {
        const sp_digest_row *row = w->digest->passes.rows.at[i];
        if (row->findings || row->outcomes[SP_REFUTED] || !row->total)
            continue;
        open_case(w, row->name, sp_format(&w->arena, "no finding in its %s", row->unit), 0);
        if (row->outcomes[SP_PROVED] + row->outcomes[SP_ONLY_TESTED])
            fputs("/>\n", w->out);
        else
            skip_case(w, "unknown", "nothing was decided");
    }
}

static void write_cases(writer *w) {
    const sp_digest *digest = w->digest;
    write_checks(w);
    for (uint32_t i = 0; i < digest->findings.count; i++) {
        const json_t *facts = digest->findings.at[i].kept.facts;
        if (json_object_get(digest->failures, sp_json_member(facts, "name")))
            continue;
        open_case(w, sp_facts_pass(facts), sp_facts_subject(facts), 0);
        end_finding(w, &digest->findings.at[i]);
    }
    if (digest->ledger)
        write_passes(w);
    for (; w->errors < digest->damaged.count; w->errors++) {
        open_case(w, "storeproof", sp_format(&w->arena, "damaged finding %u", w->errors + 1), 0);
        sp_markup(w->out, ">\n      <error message=\"%s\"/>\n    </testcase>\n",
                  digest->damaged.at[w->errors]);
    }
    // CI systems take a report with no tests for a broken one.
    if (!w->tests) {
        open_case(w, "storeproof", "checks", 0);
        skip_case(w, "unknown", "nothing was checked");
    }
}

void sp_write_junit(FILE *out, const sp_digest *digest) {
    sp_text_stream cases;
    writer w = {.out = sp_text_open(&cases), .digest = digest};
    for (uint32_t i = 0; i < digest->findings.count; i++) {
        const char *name = sp_json_member(digest->findings.at[i].kept.facts, "name");
        *sp_map_slot(&w.arena, &w.findings, name, strlen(name)) = &digest->findings.at[i];
    }
    write_cases(&w);
    char *text = sp_text_close(&cases);
    const char *counts = sp_format(&w.arena,
                                   "name=\"storeproof\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
                                   "skipped=\"%u\" time=\"%.3f\"",
                                   w.tests, w.failures, w.errors, w.skipped,
                                   digest->ledger ? digest->plot_seconds : digest->totals.seconds);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s>\n%s"
            "  </testsuite>\n</testsuites>\n",
            counts, counts, text);
    free(text);
    sp_arena_free(&w.arena);
}
