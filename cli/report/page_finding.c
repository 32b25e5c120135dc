// A finding on the page: what went wrong, the two versions side by side, and the commands.
#include <string.h>

#include "bridge/system/shell.h"
#include "cli/report/diff.h"
#include "cli/report/page.h"

enum { OPEN_AT_FIRST = 3, CONTEXT = 4, SHORT_LISTING = 30, MOST_ROWS = 200, LONGEST_LINE = 600 };

typedef struct listing {
    const char *titles[2]; // the second is NULL where there is one side
    sp_diff diff;
    const sp_line *fault; // in one of the rows; may be NULL
    bool is_whole;        // unchanged rows matter as much as the others
} listing;

// Ends at the start of a UTF-8 character.
static const char *shortened(sp_arena *arena, const char *text) {
    if (strnlen(text, LONGEST_LINE + 1) <= LONGEST_LINE)
        return text;
    int length = LONGEST_LINE;
    while (length && (text[length] & 0xC0) == 0x80)
        length--;
    return sp_format(arena, "%.*s...", length, text);
}

static void write_row(sp_page *page, const listing *l, const sp_diff_row *row) {
    fputs("<tr>", page->out);
    for (int side = 0; side < 2 && l->titles[side]; side++) {
        const sp_line *line = &row->sides[side];
        const char *style = !line->text ? "blank" : !row->changed ? "" : side ? "added" : "removed";
        sp_markup(page->out, "<th class=\"%s\">%s</th><td class=\"%s\">%s",
                  line == l->fault ? "fault" : style,
                  line->number ? sp_format(&page->scratch, "%u", line->number) : "", style,
                  line->text ? shortened(&page->scratch, line->text) : "");
        fputs(line == l->fault ? " <mark>at fault</mark></td>" : "</td>", page->out);
    }
    fputs("</tr>\n", page->out);
}

static uint32_t row_at_fault(const listing *l) {
    for (uint32_t i = 0; i < l->diff.count; i++)
        if (l->fault == &l->diff.at[i].sides[0] || l->fault == &l->diff.at[i].sides[1])
            return i;
    return 0;
}

// A long listing shows the rows around the fault, and as many as fit of those around a change.
static bool *rows_shown(sp_arena *arena, const listing *l) {
    uint32_t count = l->diff.count, fault = row_at_fault(l), budget = MOST_ROWS;
    bool *shown = SP_NEW_ARRAY(arena, bool, count);
    uint32_t reach = l->titles[1] ? CONTEXT : SHORT_LISTING / 2;
    for (uint32_t i = 0; i < count; i++) {
        bool wanted = count <= SHORT_LISTING || l->is_whole;
        for (uint32_t j = i > CONTEXT ? i - CONTEXT : 0; j < count && j <= i + CONTEXT; j++)
            wanted |= l->diff.at[j].changed;
        shown[i] = (wanted && budget) || (i + reach >= fault && i <= fault + reach);
        budget -= wanted && budget;
    }
    return shown;
}

static void write_listing(sp_page *page, const listing *l) {
    uint32_t sides = l->titles[1] ? 2 : 1;
    fputs("<table class=\"listing\">\n", page->out);
    for (uint32_t side = 0; side < sides; side++)
        fputs("<col class=\"numbers\"><col>", page->out);
    fputs("<thead><tr>", page->out);
    for (uint32_t side = 0; side < sides; side++)
        sp_markup(page->out, "<th colspan=\"2\">%s</th>", l->titles[side]);
    fputs("</tr></thead>\n", page->out);
    const bool *shown = rows_shown(&page->scratch, l);
    for (uint32_t i = 0, hidden = 0; i <= l->diff.count; i++) {
        bool is_row = i < l->diff.count;
        if (hidden && (!is_row || shown[i]))
            sp_markup(page->out, "<tr><td class=\"gap\" colspan=\"%u\">%s</td></tr>\n", 2 * sides,
                      sp_count_of(&page->scratch, hidden, "more line"));
        hidden = is_row && !shown[i] ? hidden + 1 : 0;
        if (is_row && shown[i])
            write_row(page, l, &l->diff.at[i]);
    }
    fputs("</table>\n", page->out);
}

// With debug information, the fault's position is a line of the source, which several ops may
// share. The one at fault is then a changed one, and at best one that is named like it.
static const sp_line *find_fault(const sp_digest_finding *finding, const sp_diff *diff) {
    const json_t *fault = sp_finding_fault(finding);
    sp_finding_file file = sp_finding_fault_side(finding);
    uint32_t own = sp_finding_fault_line(finding, file);
    const char *op = sp_json_member(fault, "op"), *space = strrchr(op, ' ');
    op = !strcmp(op, "fill") ? "memset" : space ? space + 1 : op;
    const sp_line *best = NULL;
    for (uint32_t i = 0; i < diff->count; i++) {
        const sp_line *line = &diff->at[i].sides[file == SP_FILE_AFTER];
        bool fits = own ? line->number == own
                        : diff->at[i].changed && line->source_line &&
                              line->source_line == sp_json_line(fault);
        if (fits && (!best || (!strstr(best->text, op) && strstr(line->text, op))))
            best = line;
    }
    return best;
}

static void write_alone(sp_page *page, const sp_digest_finding *finding, const char *title) {
    sp_lines lines = sp_lines_of(&page->scratch, finding->kept.texts[SP_FILE_BEFORE]);
    listing l = {.titles = {title}};
    for (uint32_t i = 0; i < lines.count; i++)
        SP_PUSH(&page->scratch, l.diff, (sp_diff_row){.sides = {lines.at[i]}});
    uint32_t fault = sp_finding_fault_line(finding, SP_FILE_BEFORE);
    l.fault = fault && fault <= l.diff.count ? &l.diff.at[fault - 1].sides[0] : NULL;
    write_listing(page, &l);
}

static void write_texts(sp_page *page, const sp_digest_finding *finding) {
    sp_arena *scratch = &page->scratch;
    const sp_finding *kept = &finding->kept;
    listing l = {.titles = {sp_finding_file_name(scratch, kept->facts, SP_FILE_BEFORE),
                            sp_finding_file_name(scratch, kept->facts, SP_FILE_AFTER)}};
    if (!kept->texts[SP_FILE_AFTER]) {
        write_alone(page, finding, l.titles[0]);
        return;
    }
    const char *function = sp_json_member(kept->facts, "function");
    sp_ir_lines before = sp_ir_lines_of(scratch, kept->texts[SP_FILE_BEFORE], function);
    sp_ir_lines after = sp_ir_lines_of(scratch, kept->texts[SP_FILE_AFTER], function);
    l.diff = sp_diff_lines(scratch, before.function, after.function);
    // Between two languages, every line would count as changed.
    bool is_translation = strcmp(strchr(l.titles[0], '.'), strchr(l.titles[1], '.')) != 0;
    for (uint32_t i = 0; is_translation && i < l.diff.count; i++)
        l.diff.at[i].changed = false;
    l.fault = find_fault(finding, &l.diff);
    l.is_whole = is_translation;
    write_listing(page, &l);
    l.diff = sp_diff_lines(scratch, before.declarations, after.declarations);
    l.fault = NULL;
    if (!l.diff.count)
        return;
    fputs("<details class=\"rest\"><summary>Declarations</summary>\n", page->out);
    write_listing(page, &l);
    fputs("</details>\n", page->out);
}

// Go's compiler has no text for its SSA, but the finding lists the values that the pass changed.
static void write_values(sp_page *page, const json_t *facts) {
    listing l = {.titles = {"values before the pass", "values after the pass"}};
    size_t at;
    const json_t *change;
    json_array_foreach(json_object_get(facts, "values"), at, change) {
        sp_diff_row row = {.changed = true};
        for (int side = 0; side < 2; side++) {
            const char *text =
                json_string_value(json_object_get(change, side ? "after" : "before"));
            row.sides[side] = (sp_line){text, text ? sp_json_line(change) : 0, 0};
        }
        SP_PUSH(&page->scratch, l.diff, row);
    }
    if (l.diff.count)
        write_listing(page, &l);
}

static void write_command(sp_page *page, const char *purpose, const char *command) {
    sp_markup(page->out, "<dt>%s</dt><dd><code class=\"command\">%s</code></dd>\n", purpose,
              command);
}

static void write_commands(sp_page *page, const sp_digest_finding *finding) {
    sp_arena *scratch = &page->scratch;
    const json_t *facts = finding->kept.facts;
    const char *replay = sp_finding_command(scratch, finding);
    if (!replay) {
        fputs("<p class=\"note\">Its folder is gone. Check the source again to get it back.</p>\n",
              page->out);
        return;
    }
    const char *folder = sp_shell_word(scratch, finding->folder);
    const char *recheck = sp_format(scratch, "storeproof recheck %s", folder);
    bool has_target = *sp_json_member(facts, "target");
    fputs("<dl>\n", page->out);
    write_command(page, "Replay", replay);
    if (has_target && json_is_false(json_object_get(facts, "reduced")))
        write_command(page, "Reduce", sp_format(scratch, "storeproof reduce %s", folder));
    if (has_target && strcmp(recheck, replay) != 0)
        write_command(page, "Test a fix", recheck);
    fputs("</dl>\n", page->out);
}

static void write_summary(sp_page *page, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    sp_position source = sp_finding_source(finding);
    sp_markup(page->out,
              "<summary><span class=\"badge %s\">%s</span> <code class=\"pass\">%s</code> "
              "<span class=\"subject\">%s</span> <span class=\"where\">",
              sp_harm_name(finding->harm),
              sp_facts_are_miscompile(facts) ? sp_facts_harm_words(&page->scratch, facts)
                                             : sp_json_member(facts, "kind"),
              sp_facts_pass(facts), shortened(&page->scratch, sp_facts_subject(facts)));
    json_int_t size = json_integer_value(json_object_get(facts, "instructions"));
    if (source.file)
        sp_markup(page->out, source.line ? "%s:%u" : "%s", source.file, source.line);
    else if (size > 0 && !sp_finding_is_source(facts))
        sp_markup(page->out, "%s", sp_count_of(&page->scratch, (uint64_t)size, "instruction"));
    fputs("</span></summary>\n", page->out);
}

static void write_evidence(sp_page *page, const sp_digest_finding *finding) {
    if (finding->folder)
        write_texts(page, finding);
    write_values(page, finding->kept.facts);
    sp_page_bytes(page, finding);
    const char *details = sp_finding_details(&page->scratch, finding);
    if (*details)
        sp_markup(page->out, "<pre>%s</pre>\n", details);
}

static void write_finding(sp_page *page, const sp_digest_finding *finding, bool open) {
    const json_t *facts = finding->kept.facts;
    sp_markup(page->out, "<details class=\"finding\" id=\"finding-%s\"%s>\n",
              sp_json_member(facts, "name"), open ? " open" : "");
    write_summary(page, finding);
    sp_markup(page->out, "<div>\n<p class=\"difference\">%s</p>\n",
              sp_json_member(facts, "summary"));
    if (*sp_json_member(facts, "rule"))
        sp_markup(page->out, "<p class=\"note\">The rule at fault is <code>%s</code>.</p>\n",
                  sp_json_member(facts, "rule"));
    if (json_is_true(json_object_get(facts, "reversed")))
        fputs(
            "<p class=\"note\">It is the original that does not refine the optimized code. In the "
            "words and the bytes, <i>before</i> and <i>after</i> have changed places.</p>\n",
            page->out);
    if (finding->is_drawn)
        write_evidence(page, finding);
    write_commands(page, finding);
    fputs("</div>\n</details>\n", page->out);
}

static const struct {
    const char *title, *meaning;
} headings[SP_HARMS] = {
    [SP_HARM_VALUE] = {"Wrong behaviour",
                       "Other bytes, results or events, or a failure of the pass itself."},
    [SP_HARM_UNDEFINED] = {"New undefined behaviour",
                           "Undefined behaviour or poison that the input did not bring."},
    [SP_HARM_RACE] = {"Races", "They show only when another thread runs."},
    [SP_HARM_TOLERATED] = {"Tolerated",
                           "Only what the compiler is known to do on purpose. Where one is "
                           "otherwise proved, there is no other difference."},
};

static void write_looseness(sp_page *page, const char *name) {
    for (sp_looseness each = 0; each < SP_LOOSENESSES; each++)
        if (!strcmp(name, sp_looseness_name(each)))
            sp_markup(page->out, "<h3><code>%s</code>: %s</h3>\n", name, sp_looseness_words(each));
}

static void write_harm(sp_page *page, sp_harm harm, uint32_t first) {
    const sp_digest *digest = page->digest;
    const char *looseness = "";
    sp_markup(page->out, "<section id=\"%s\">\n<h2>%s</h2>\n<p class=\"note\">%s</p>\n",
              sp_harm_name(harm), headings[harm].title, headings[harm].meaning);
    for (uint32_t i = first; i < first + digest->harms[harm]; i++) {
        const sp_digest_finding *finding = &digest->findings.at[i];
        const char *own = sp_json_member(finding->kept.facts, "looseness");
        if (strcmp(own, looseness) != 0)
            write_looseness(page, own);
        looseness = own;
        if (!finding->is_drawn && finding[-1].is_drawn)
            fputs("<p class=\"note\">The rest have no listing here. Replay them to see it.</p>\n",
                  page->out);
        write_finding(page, finding, i < OPEN_AT_FIRST && finding->fails);
        sp_arena_free(&page->scratch);
    }
    fputs("</section>\n", page->out);
}

void sp_page_findings(sp_page *page) {
    const sp_digest *digest = page->digest;
    if (!digest->findings.count)
        return;
    fputs("<div id=\"findings\">\n", page->out);
    uint32_t first = 0;
    for (sp_harm harm = 0; harm < SP_HARMS; first += digest->harms[harm++])
        if (digest->harms[harm])
            write_harm(page, harm, first);
    fputs("</div>\n", page->out);
}
