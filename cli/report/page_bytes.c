// The picture of the bytes that differ: a strip for each object, with a column for each byte. Where
// a value differs, and not memory, its bytes are drawn in the same way.
#include <stdlib.h>
#include <string.h>

#include "cli/report/page.h"
#include "verify/concrete/picture.h"

enum { MOST_DIGITS = 32 };

// The styles of bytes that are not plain data, by how their words begin.
static const struct sign {
    const char *start, *sign, *meaning;
} signs[] = {
    {"poison", "!!", "poison"},
    {"uninitialised", "??", "uninitialised"},
    {"byte ", "->", "part of an address"},
    {"out of bounds", "--", "out of bounds"},
    {"writes it", "wr", "written"},
    {"leaves it alone", "..", "left alone"},
    {"", "~~", "not fixed by the input"},
};

typedef struct drawing {
    sp_page *page;
    uint32_t signs_used; // a bit for each
    bool any_written, any_different;
} drawing;

static const char *sign_of(drawing *d, const char *words) {
    if (!strncmp(words, "0x", 2) && strlen(words) == strlen("0x00"))
        return words + 2;
    size_t i = 0;
    while (strncmp(words, signs[i].start, strlen(signs[i].start)) != 0)
        i++;
    d->signs_used |= 1U << i;
    return signs[i].sign;
}

static void write_cell(drawing *d, const char *words, bool written, bool differs) {
    d->any_written |= written;
    d->any_different |= differs;
    sp_markup(d->page->out, "<td class=\"%s%s\" title=\"%s\">%s</td>", written ? "written" : "",
              differs ? " differs" : "", words, sign_of(d, words));
}

static bool flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static void write_strip(drawing *d, const json_t *strip) {
    static const char *const titles[SP_STRIP_ROWS] = {"on entry", "before", "after"};
    FILE *out = d->page->out;
    const json_t *bytes = json_object_get(strip, "bytes"), *byte;
    long long start = json_integer_value(json_object_get(strip, "start"));
    const char *gap = "<td class=\"gap\">&hellip;</td>";
    const char *lead = flag(strip, "more_before") ? gap : "";
    const char *tail = flag(strip, "more_after") ? gap : "";
    size_t at;
    sp_markup(out, "<table class=\"bytes\">\n<tr><th class=\"object\">%s</th>",
              sp_json_member(strip, "object"));
    fputs(lead, out);
    json_array_foreach(bytes, at, byte) {
        sp_markup(out, "<th class=\"%s\">%lld</th>", flag(byte, "at_issue") ? "at-issue" : "",
                  start + (long long)at);
    }
    fprintf(out, "%s</tr>\n", tail);
    for (size_t row = 0; row < SP_STRIP_ROWS; row++) {
        fprintf(out, "<tr><th>%s</th>%s", titles[row], lead);
        json_array_foreach(bytes, at, byte) {
            const json_t *cell = json_array_get(json_object_get(byte, "rows"), row);
            write_cell(d, json_string_value(json_array_get(cell, 0)),
                       json_is_true(json_array_get(cell, 1)),
                       row != SP_ON_ENTRY && flag(byte, "differs"));
        }
        fprintf(out, "%s</tr>\n", tail);
    }
    fputs("</table>\n", out);
}

// An even number of hexadecimal digits, or NULL where the words are no number.
static const char *digits_of(sp_arena *arena, const char *words) {
    char *end = NULL;
    if (!strncmp(words, "0x", 2)) {
        size_t length = strspn(words + 2, "0123456789abcdef");
        bool is_number = length && length <= MOST_DIGITS && !words[2 + length];
        return is_number ? sp_format(arena, "%s%s", length % 2 ? "0" : "", words + 2) : NULL;
    }
    long number = strtol(words, &end, 10);
    return *words && !*end && number >= 0 ? digits_of(arena, sp_format(arena, "0x%lx", number))
                                          : NULL;
}

// `at` counts from the lowest byte.
static const char *byte_words(sp_arena *arena, const char *words, const char *digits, size_t at) {
    if (!digits)
        return words;
    size_t count = strlen(digits) / 2;
    return at < count ? sp_format(arena, "0x%.2s", digits + 2 * (count - 1 - at)) : "0x00";
}

static bool has_no_value(const char *words) {
    return !strcmp(words, "poison") || !strcmp(words, "uninitialised");
}

// From the two values that every counterexample stores, where they are numbers or single bytes.
static void write_values(drawing *d, const json_t *counterexample) {
    sp_arena *scratch = &d->page->scratch;
    const char *place = sp_json_member(counterexample, "place"), *words[2], *digits[2];
    size_t count = *place != '\0';
    for (int side = 0; side < 2; side++) {
        words[side] =
            sp_json_member(json_object_get(counterexample, side ? "after" : "before"), "value");
        digits[side] = digits_of(scratch, words[side]);
        if (digits[side] && strlen(digits[side]) / 2 > count)
            count = strlen(digits[side]) / 2;
    }
    for (int side = 0; side < 2; side++)
        if (!count || (!digits[side] && !*place && !has_no_value(words[side])))
            return;
    FILE *out = d->page->out;
    sp_markup(out, "<table class=\"bytes\">\n<tr><th class=\"object\">%s</th>",
              *place ? place : sp_json_member(counterexample, "kind"));
    for (size_t at = count; !*place && at--;)
        sp_markup(out, "<th>%u</th>", (unsigned)at);
    for (int side = 0; side < 2; side++) {
        fprintf(out, "</tr>\n<tr><th>%s</th>", side ? "after" : "before");
        for (size_t at = count; at--;) {
            const char *own = byte_words(scratch, words[side], digits[side], at);
            write_cell(d, own, false,
                       strcmp(own, byte_words(scratch, words[!side], digits[!side], at)) != 0);
        }
    }
    fputs("</tr>\n</table>\n", out);
}

static void write_legend(const drawing *d, const json_t *replayed) {
    FILE *out = d->page->out;
    fputs("<p class=\"legend\">", out);
    if (json_array_size(json_object_get(replayed, "strips")))
        fputs(flag(replayed, "where_seen") ? "<span>Memory where the difference is seen.</span> "
                                           : "<span>Memory where each run ends.</span> ",
              out);
    if (d->any_different)
        fputs("<span><i class=\"differs\"></i> differs</span> ", out);
    else if (json_array_size(json_object_get(replayed, "strips")))
        fputs("<span>No byte differs: the fault is in what the runs do.</span> ", out);
    if (d->any_written)
        fputs("<span><i class=\"written\"></i> written by this run</span> ", out);
    for (size_t i = 0; i < SP_COUNT_OF(signs); i++)
        if (d->signs_used & 1U << i)
            sp_markup(out, "<span><code>%s</code> %s</span> ", signs[i].sign, signs[i].meaning);
    fputs("</p>\n", out);
}

void sp_page_bytes(sp_page *page, const sp_digest_finding *finding) {
    const json_t *stored = json_object_get(finding->kept.facts, "counterexample");
    const json_t *strips = json_object_get(finding->replayed, "strips"), *strip;
    if (!stored)
        return;
    drawing d = {.page = page};
    fputs("<div class=\"picture\">\n", page->out);
    if (!json_array_size(strips) || !json_object_get(stored, "place"))
        write_values(&d, stored);
    size_t at;
    json_array_foreach(strips, at, strip) {
        write_strip(&d, strip);
    }
    fputs("</div>\n", page->out);
    write_legend(&d, finding->replayed);
}
