// The page's frame, its summary and its tables.
#include "cli/report/page.h"

#include <string.h>
#include <time.h>

#include "core/base/embed.h"
#include "core/base/version.h"

SP_EMBED(sp_page_style, "cli/report/page.css");

enum { MOST_PASSES = 100, MOST_SOURCES = 200, MOST_REASONS = 15, MOST_UNDECIDED = 300 };

static const char *const meanings[SP_OUTCOMES] = {
    [SP_PROVED] = "right for every input",
    [SP_REFUTED] = "a replayed input shows a difference",
    [SP_BOUNDED] = "right for a loop's first iterations",
    [SP_UNKNOWN] = "out of time, or not modelled",
    [SP_ONLY_TESTED] = "run on chosen inputs, not proved",
};

static const char *count(sp_page *page, uint64_t number) {
    return sp_count_words(&page->scratch, number);
}

// 100% only where it is all, and 0% only where it is none.
static const char *share(sp_page *page, uint64_t part, uint64_t whole) {
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (part && percent < 0.1)
        return "under 0.1%";
    return sp_format(&page->scratch, "%.*f%%", part && part < whole,
                     part < whole && percent > 99.9 ? 99.9 : percent);
}

static const char *kind_of(const sp_digest *digest) {
    return digest->ledger ? "Campaign" : digest->units ? "Checked code" : "Findings";
}

static void write_head(sp_page *page) {
    const sp_digest *digest = page->digest;
    sp_markup(page->out,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
              "style-src 'unsafe-inline'; img-src data:\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<link rel=\"icon\" href=\"data:,\">\n<title>%s: %s | storeproof</title>\n<style>\n",
              strrchr(digest->path, '/') + 1,
              sp_count_of(&page->scratch, digest->findings.count, "finding"));
    fputs(sp_page_style, page->out);
    fputs("</style>\n</head>\n<body>\n", page->out);
}

static void write_scope(sp_page *page) {
    const sp_digest *digest = page->digest;
    sp_arena *scratch = &page->scratch;
    if (digest->ledger) {
        sp_counts counts = sp_ledger_counts(digest->ledger);
        sp_markup(page->out, "%s in %s, of which the target changed %s. ",
                  sp_count_of(scratch, counts.programs, "program"),
                  sp_time_words(scratch, digest->plot_seconds), count(page, counts.changed));
        if (counts.crashes + counts.hangs + counts.invalid)
            sp_markup(page->out, "It crashed on %s, hung on %s, and gave invalid IR for %s. ",
                      count(page, counts.crashes), count(page, counts.hangs),
                      count(page, counts.invalid));
        if (counts.rejected)
            sp_markup(page->out, "It refused %s. ", count(page, counts.rejected));
    }
    if (digest->units)
        sp_markup(page->out, "%s in %s. A check is one run of a pass that changed a function. ",
                  sp_count_of(scratch, digest->checks.count, "check"),
                  sp_count_of(scratch, digest->sources.rows.count, "source"));
    if (digest->otherwise)
        sp_markup(page->out, "Proved only with the known loosenesses granted: %s. ",
                  count(page, digest->otherwise));
    if (digest->cached)
        sp_markup(page->out, "Verdicts kept from an earlier check: %s. ",
                  count(page, digest->cached));
    if (digest->unchanged)
        sp_markup(page->out, "Runs that changed nothing: %s. ", count(page, digest->unchanged));
}

static void write_title(sp_page *page) {
    const sp_digest *digest = page->digest;
    const uint64_t *outcomes = digest->totals.outcomes;
    uint64_t open = outcomes[SP_BOUNDED] + outcomes[SP_UNKNOWN], total = digest->totals.total;
    uint32_t harmful = digest->findings.count - digest->harms[SP_HARM_TOLERATED];
    const char *style = "unknown", *words;
    if (harmful || digest->failing) {
        style = digest->failing ? "refuted" : style;
        words = harmful ? sp_count_of(&page->scratch, harmful, "finding")
                        : sp_count_of(&page->scratch, digest->failing, "tolerated finding");
    } else if (digest->damaged.count) {
        words = "Some findings cannot be read";
    } else if (total && digest->otherwise && outcomes[SP_PROVED] + digest->otherwise == total) {
        style = "proved";
        words = "All proved, but for known loosenesses";
    } else if (digest->findings.count) {
        words = "Only tolerated findings";
    } else if (open == total) {
        words = open ? "Nothing was decided" : "Nothing was checked";
    } else {
        style = "proved";
        words = outcomes[SP_PROVED] == total ? "All proved" : "No findings";
    }
    if (harmful && harmful < digest->findings.count)
        words = sp_format(&page->scratch, "%s, and %s tolerated", words,
                          count(page, digest->harms[SP_HARM_TOLERATED]));
    sp_markup(page->out, "<h1 class=\"%s\">%s</h1>\n", style, words);
}

// The findings come first, and may be many.
static void write_contents(sp_page *page) {
    const sp_digest *digest = page->digest;
    if (!digest->findings.count)
        return;
    fputs("<nav>", page->out);
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        if (digest->harms[harm])
            sp_markup(page->out, "<a class=\"badge %s\" href=\"#%s\">%s %s</a> ",
                      sp_harm_name(harm), sp_harm_name(harm), count(page, digest->harms[harm]),
                      sp_harm_name(harm));
    fputs("<a href=\"#passes\">Verdicts</a></nav>\n", page->out);
}

static void write_header(sp_page *page) {
    const sp_digest *digest = page->digest;
    sp_markup(page->out, "<header>\n<p class=\"kicker\">storeproof &middot; %s", kind_of(digest));
    for (uint32_t i = 0; i < digest->subjects.rows.count; i++)
        sp_markup(page->out, " &middot; <code>%s</code>", digest->subjects.rows.at[i]->name);
    fputs("</p>\n", page->out);
    write_title(page);
    fputs("<p>", page->out);
    write_scope(page);
    fputs("</p>\n", page->out);
    write_contents(page);
    if (digest->unfinished)
        sp_markup(page->out,
                  "<p class=\"warning\">A run has not finished. Its checks are not counted, but "
                  "what it found is here: %s.</p>\n",
                  sp_count_of(&page->scratch, digest->unfinished, "finding"));
    for (uint32_t i = 0; i < digest->damaged.count; i++)
        sp_markup(page->out, "<p class=\"warning\">%s</p>\n", digest->damaged.at[i]);
    fputs("</header>\n", page->out);
}

static void write_totals(sp_page *page) {
    const sp_digest_row *totals = &page->digest->totals;
    if (!totals->total)
        return;
    fputs("<div class=\"totals\">\n", page->out);
    for (uint32_t i = 0; i < sp_digest_outcomes(page->digest); i++) {
        uint32_t outcome = sp_shown_outcomes[i];
        uint64_t number = totals->outcomes[outcome];
        sp_markup(
            page->out,
            "<div class=\"%s\"><b>%s</b> <span>%s &middot; %s</span> <small>%s</small></div>\n",
            number ? sp_outcome_name(outcome) : "none", count(page, number),
            sp_outcome_name(outcome), share(page, number, totals->total), meanings[outcome]);
    }
    fputs("</div>\n", page->out);
}

static void write_bar(sp_page *page, const sp_digest_row *row) {
    fputs("<td><div class=\"bar\">", page->out);
    for (uint32_t i = 0; i < SP_OUTCOMES; i++) {
        uint32_t outcome = sp_shown_outcomes[i];
        if (row->outcomes[outcome] && row->total)
            sp_markup(page->out, "<i class=\"%s\" style=\"flex:%.3f\" title=\"%s %s\"></i>",
                      sp_outcome_name(outcome),
                      1000.0 * (double)row->outcomes[outcome] / (double)row->total,
                      share(page, row->outcomes[outcome], row->total), sp_outcome_name(outcome));
    }
    fputs("</div></td>", page->out);
}

static void write_number(sp_page *page, uint64_t number, const char *style) {
    sp_markup(page->out, "<td class=\"number %s\">%s</td>", number ? style : "none",
              count(page, number));
}

static void write_row(sp_page *page, const sp_digest_row *row, bool with_findings) {
    sp_markup(page->out, "<tr><th><code>%s</code></th>", row->name);
    // A pipeline's findings are in the rows of the passes at fault.
    if (with_findings && !row->findings && row->outcomes[SP_REFUTED])
        fputs("<td></td>", page->out);
    else if (with_findings)
        write_number(page, row->findings, row->failing ? "refuted" : "");
    if (!row->total) {
        sp_markup(page->out, "<td class=\"none\" colspan=\"%u\">%s</td></tr>\n", SP_OUTCOMES + 2U,
                  page->digest->totals.total ? "its verdicts are in its pipeline's row" : "");
        return;
    }
    const char *unit = page->digest->ledger ? row->unit : "";
    size_t length = strlen(unit);
    if (row->total == 1 && length && unit[length - 1] == 's')
        unit = sp_strndup(&page->scratch, unit, length - 1);
    sp_markup(page->out, "<td class=\"number\">%s <small>%s</small></td>", count(page, row->total),
              unit);
    for (uint32_t i = 0; i < sp_digest_outcomes(page->digest); i++)
        write_number(page, row->outcomes[sp_shown_outcomes[i]],
                     sp_shown_outcomes[i] == SP_REFUTED ? "refuted" : "");
    if (!page->digest->ledger)
        sp_markup(page->out, "<td class=\"number\">%s</td>",
                  sp_time_words(&page->scratch, row->seconds));
    write_bar(page, row);
    fputs("</tr>\n", page->out);
}

static void end_table(sp_page *page, uint64_t rows, uint32_t most) {
    fputs("</table></div>\n", page->out);
    if (rows > most)
        sp_markup(page->out, "<p class=\"note\">And %s more.</p>\n", count(page, rows - most));
}

static void write_table(sp_page *page, const sp_digest_table *table, const char *what,
                        uint32_t most) {
    const sp_digest *digest = page->digest;
    bool with_findings = table == &digest->passes;
    sp_markup(page->out, "<div class=\"scroll\"><table class=\"counts\">\n<tr><th>%s</th>", what);
    fputs(with_findings ? "<th class=\"number\">findings</th>" : "", page->out);
    sp_markup(page->out, "<th class=\"number\">%s</th>", digest->ledger ? "changed" : "checks");
    for (uint32_t i = 0; i < sp_digest_outcomes(digest); i++)
        sp_markup(page->out, "<th class=\"number\">%s</th>", sp_outcome_name(sp_shown_outcomes[i]));
    fputs(digest->ledger ? "" : "<th class=\"number\">time</th>", page->out);
    fputs("<td></td></tr>\n", page->out);
    for (uint32_t i = 0; i < table->rows.count && i < most; i++)
        write_row(page, table->rows.at[i], with_findings);
    end_table(page, table->rows.count, most);
}

static void write_passes(sp_page *page) {
    const sp_digest *digest = page->digest;
    if (!digest->passes.rows.count)
        return;
    fputs("<section id=\"passes\">\n<h2>Verdicts</h2>\n", page->out);
    write_totals(page);
    write_table(page, &digest->passes, "pass", MOST_PASSES);
    if (digest->sources.rows.count > 1) {
        sp_markup(page->out, "<details><summary>By source (%s)</summary>\n",
                  count(page, digest->sources.rows.count));
        write_table(page, &digest->sources, "source", MOST_SOURCES);
        fputs("</details>\n", page->out);
    }
    fputs("</section>\n", page->out);
}

static void write_undecided(sp_page *page) {
    const sp_digest *digest = page->digest;
    uint64_t seen = 0;
    for (uint32_t i = 0; i < digest->checks.count; i++) {
        const sp_digest_check *check = &digest->checks.at[i];
        if (!sp_is_undecided(check->verdict) || seen++ >= MOST_UNDECIDED)
            continue;
        if (seen == 1)
            fputs("<details><summary>The undecided checks</summary>\n<div class=\"scroll\">"
                  "<table class=\"undecided\">\n<tr><th>function</th><th>pass</th><th>where</th>"
                  "<th>reason</th></tr>\n",
                  page->out);
        sp_markup(page->out,
                  "<tr><td><code>%s</code></td><td><code>%s</code></td><td>%s%s</td>"
                  "<td>%s%s: %s</td></tr>\n",
                  *check->demangled ? check->demangled : check->function, check->pass,
                  *check->file ? check->file : check->source,
                  *check->file && check->line ? sp_format(&page->scratch, ":%u", check->line) : "",
                  sp_verdict_name(check->verdict), check->otherwise ? ", otherwise proved" : "",
                  check->reason);
    }
    if (!seen)
        return;
    end_table(page, seen, MOST_UNDECIDED);
    fputs("</details>\n", page->out);
}

static void write_reasons(sp_page *page) {
    const sp_digest_table *reasons = &page->digest->reasons;
    if (!reasons->rows.count)
        return;
    fputs("<section id=\"reasons\">\n<h2>Reasons for unknown and bounded</h2>\n"
          "<div class=\"scroll\"><table class=\"reasons\">\n",
          page->out);
    for (uint32_t i = 0; i < reasons->rows.count && i < MOST_REASONS; i++) {
        const sp_digest_row *row = reasons->rows.at[i];
        double most = (double)reasons->rows.at[0]->total;
        sp_markup(page->out,
                  "<tr><td class=\"number\">%s</td><td><div class=\"bar\" style=\"width:%.1f%%\">"
                  "<i class=\"unknown\"></i></div></td><td>%s</td></tr>\n",
                  count(page, row->total), most > 0 ? 100 * (double)row->total / most : 0,
                  row->name);
    }
    end_table(page, reasons->rows.count, MOST_REASONS);
    fputs("<p class=\"note\">Reasons that differ only in names and numbers share a row.</p>\n",
          page->out);
    write_undecided(page);
    fputs("</section>\n", page->out);
}

static void write_footer(sp_page *page) {
    char date[sizeof "2000-01-01 00:00"] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){time(NULL)}, &parts))
        strftime(date, sizeof date, "%F %R", &parts);
    sp_markup(page->out,
              "<footer>Written by storeproof " SP_VERSION " on %s UTC, from <code>%s</code>.", date,
              page->digest->path);
    if (page->digest->stale)
        sp_markup(page->out, " It also holds %s that later checks did not repeat.",
                  sp_count_of(&page->scratch, page->digest->stale, "finding"));
    fputs("</footer>\n</body>\n</html>\n", page->out);
}

void sp_write_page(FILE *out, const sp_digest *digest) {
    sp_page page = {.out = out, .digest = digest};
    write_head(&page);
    write_header(&page);
    fputs("<main>\n", out);
    sp_page_findings(&page);
    write_passes(&page);
    write_reasons(&page);
    sp_page_plots(&page);
    fputs("</main>\n", out);
    write_footer(&page);
    sp_arena_free(&page.scratch);
}
