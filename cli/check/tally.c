#include "cli/check/tally.h"

#include <inttypes.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "cli/common/output.h"
#include "core/base/stream.h"

enum { MOST_OMISSIONS = 4, LONGEST_CLAUSE = 240 };

static void count_clause(json_t **counts, const char *text) {
    if (!*counts)
        *counts = json_object();
    json_t *clause = sp_json_text(text);
    const char *key = json_string_value(clause);
    json_object_set_new(*counts, key,
                        json_integer(json_integer_value(json_object_get(*counts, key)) + 1));
    json_decref(clause);
}

void sp_check_tally_omit(sp_check_tally *tally, const char *clause) {
    count_clause(&tally->omissions, clause);
}

static void add_unproved(sp_check_tally *tally, const sp_options *options, const json_t *record) {
    bool fails = sp_record_fails(record, options->fail_on);
    tally->failing += fails;
    if (!fails && sp_record_is_proof(record, options->fail_on)) {
        tally->otherwise++;
    } else if (json_object_get(record, "inherited")) {
        tally->inherited++;
    } else if (json_object_get(record, "known")) {
        tally->known++;
    } else if (json_object_get(record, "kind")) {
        tally->broken++;
    } else if (sp_record_verdict(record) == SP_REFUTED) {
        tally->refuted[sp_record_harm(record)]++;
    } else if (!strcmp(sp_json_member(record, "function"), SP_WHOLE_UNIT)) {
        sp_check_tally_omit(tally, sp_json_member(record, "reason"));
    } else {
        tally->undecided++;
        count_clause(&tally->reasons, sp_json_member(record, "reason"));
    }
}

void sp_check_tally_add(sp_check_tally *tally, const sp_options *options, const json_t *record) {
    sp_verdict verdict = sp_record_verdict(record);
    if (json_object_get(record, "kind"))
        tally->faults++;
    else if (verdict == SP_PROVED && json_is_false(json_object_get(record, "changed")))
        tally->unchanged++;
    else
        tally->verdicts[verdict]++;
    if (verdict != SP_PROVED)
        add_unproved(tally, options, record);
    else if (json_object_get(record, "assumes"))
        count_clause(&tally->assumptions, sp_json_member(record, "assumes"));
}

void sp_check_tally_free(sp_check_tally *tally) {
    json_decref(tally->reasons);
    json_decref(tally->omissions);
    json_decref(tally->assumptions);
    tally->reasons = tally->omissions = tally->assumptions = NULL;
}

static uint64_t count_refuted(const sp_check_tally *tally) {
    uint64_t count = 0;
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        count += tally->refuted[harm];
    return count;
}

// A refutation that does not fail is undecided, since no proof rules out a worse harm beside it.
sp_exit sp_check_tally_status(const sp_check_tally *tally) {
    if (tally->failing)
        return SP_EXIT_FOUND;
    return count_refuted(tally) || tally->undecided || tally->omissions ? SP_EXIT_UNDECIDED
                                                                        : SP_EXIT_OK;
}

// Prints nothing for a count of zero.
static void print_count(FILE *out, const char **lead, uint64_t count, const char *words) {
    if (!count)
        return;
    fprintf(out, "%s%" PRIu64 " %s", *lead, count, words);
    *lead = ", ";
}

void sp_print_totals(FILE *out, const sp_check_tally *tally) {
    const char *lead = ", ";
    fprintf(out, "%" PRIu64 " proved", tally->verdicts[SP_PROVED]);
    for (sp_verdict verdict = SP_PROVED; verdict--;)
        print_count(out, &lead, tally->verdicts[verdict], sp_verdict_name(verdict));
    print_count(out, &lead, tally->unchanged + tally->idle, "unchanged");
    print_count(out, &lead, tally->faults, "failed in the target");
    lead = "; of these, ";
    print_count(out, &lead, tally->otherwise, "otherwise proved");
    print_count(out, &lead, tally->known, "known");
    print_count(out, &lead, tally->inherited, "as in the baseline");
    fputc('\n', out);
}

static void print_clause(FILE *out, const char *text) {
    size_t length = strcspn(text, "\n"), shown = length < LONGEST_CLAUSE ? length : LONGEST_CLAUSE;
    while (shown && (text[shown] & 0xC0) == 0x80) // inside a character of UTF-8
        shown--;
    fprintf(out, "%.*s%s", (int)shown, text, shown < length ? "..." : "");
}

static void print_commonest_reason(FILE *out, json_t *reasons) {
    const char *reason, *commonest = "";
    json_t *count;
    json_int_t most = 0;
    json_object_foreach(reasons, reason, count) {
        if (json_integer_value(count) > most) {
            most = json_integer_value(count);
            commonest = reason;
        }
    }
    fputs(" (", out);
    if (json_object_size(reasons) > 1)
        fprintf(out, "for %" JSON_INTEGER_FORMAT " of them, ", most);
    print_clause(out, commonest);
    fputc(')', out);
}

// Returns whether there are any.
static bool print_unproved(FILE *out, const sp_check_tally *tally) {
    uint64_t all = tally->unchanged + tally->faults;
    for (sp_verdict verdict = SP_UNKNOWN; verdict <= SP_PROVED; verdict++)
        all += tally->verdicts[verdict];
    uint64_t count =
        count_refuted(tally) + tally->undecided + tally->broken + tally->known + tally->inherited;
    if (!count)
        return false;
    fprintf(out, "%" PRIu64 " of %" PRIu64 " check%s not proved", count, all, all == 1 ? "" : "s");
    const char *lead = ": ";
    for (sp_harm harm = 0; harm < SP_HARMS; harm++) {
        print_count(out, &lead, tally->refuted[harm], "refuted");
        if (tally->refuted[harm])
            fprintf(out, " (%s)", sp_harm_name(harm));
    }
    print_count(out, &lead, tally->broken, "failed in the target");
    print_count(out, &lead, tally->known, "known");
    print_count(out, &lead, tally->inherited, "as in the baseline");
    print_count(out, &lead, tally->undecided, "undecided");
    if (tally->undecided)
        print_commonest_reason(out, tally->reasons);
    return true;
}

static void print_omissions(FILE *out, const char *lead, json_t *omissions) {
    const char *clause;
    json_t *count;
    size_t shown = 0;
    json_object_foreach(omissions, clause, count) {
        if (shown++ == MOST_OMISSIONS) {
            fprintf(out, "; and %zu more", json_object_size(omissions) - MOST_OMISSIONS);
            return;
        }
        fputs(shown == 1 ? lead : "; ", out);
        print_clause(out, clause);
        if (json_integer_value(count) > 1)
            fprintf(out, " (%" JSON_INTEGER_FORMAT " times)", json_integer_value(count));
    }
}

void sp_warn_of_unproved(const sp_check_tally *tally, const char *subject) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    bool counted = print_unproved(out, tally);
    print_omissions(out, counted ? "; not checked: " : "not checked: ", tally->omissions);
    print_omissions(out,
                    counted || tally->omissions ? "; a proof takes on trust: "
                                                : "a proof takes on trust: ",
                    tally->assumptions);
    char *text = sp_text_close(&stream);
    if (*text)
        sp_warn("%.400s%s%s", subject ? subject : "", subject ? ": " : "", text);
    free(text);
}
