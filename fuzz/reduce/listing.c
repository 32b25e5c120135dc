// Reads LLVM's text into lines, and edits them token by token.
#include "fuzz/reduce/listing.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"

static bool is_name_part(char c) {
    return isalnum((unsigned char)c) || (c && strchr("_.$-", c));
}

const char *sp_token_end(const char *at) {
    const char *end = at + (*at && strchr("%@!#", *at));
    if (*end == '"')
        return end + 1 + strcspn(end + 1, "\"\n") + (end[1 + strcspn(end + 1, "\"\n")] == '"');
    while (is_name_part(*end))
        end++;
    return end > at || !*at ? end : at + 1;
}

const char *sp_splice(sp_arena *arena, const char *line, const char *start, const char *end,
                      const char *replacement) {
    size_t size = (size_t)(start - line) + strlen(replacement) + strlen(end) + 1;
    char *spliced = sp_alloc(arena, 1, size);
    (void)snprintf(spliced, size, "%.*s%s%s", (int)(start - line), line, replacement, end);
    return spliced;
}

const char *sp_replace_token(sp_arena *arena, const char *line, const char *token,
                             const char *replacement) {
    size_t length = strlen(token);
    for (const char *at = strstr(line, token); at; at = strstr(at, token)) {
        size_t done = (size_t)(at - line);
        if (sp_token_end(at) != at + length) {
            at += length;
            continue;
        }
        line = sp_splice(arena, line, at, at + length, replacement);
        at = line + done + strlen(replacement);
    }
    return line;
}

bool sp_begins(const char *line, const char *prefix) {
    return line && strncmp(line, prefix, strlen(prefix)) == 0;
}

bool sp_is_label(const char *line) {
    return line && strcmp(sp_token_end(line), ":") == 0;
}

bool sp_is_terminator(const char *line) {
    return sp_begins(line, "ret ") || sp_begins(line, "unreachable") ||
           sp_begins(line, "resume ") || (line && strstr(line, " label %"));
}

uint32_t sp_function_end(sp_listing listing, uint32_t line) {
    while (line + 1 < listing.count && !sp_begins(listing.at[line], "}"))
        line++;
    return line;
}

static bool is_number(const char *start, const char *end) {
    return end > start && strspn(start, "0123456789") == (size_t)(end - start);
}

// Returns how many numbered values the line mentions.
static uint32_t name_numbers(sp_arena *arena, const char **line) {
    uint32_t count = 0;
    if (sp_is_label(*line) && is_number(*line, sp_token_end(*line)))
        *line = sp_splice(arena, *line, *line, *line, "v.");
    for (const char *at = *line; *at; at = sp_token_end(at))
        if (*at == '%' && is_number(at + 1, sp_token_end(at))) {
            size_t done = (size_t)(at - *line);
            *line = sp_splice(arena, *line, at, at + 1, "%v.");
            at = *line + done;
            count++;
        }
    return count;
}

// Without its indent and its comment. It moves `text` on to the next line.
static const char *take_line(sp_arena *arena, const char **text) {
    const char *start = *text + strspn(*text, " \t");
    const char *end = start;
    while (*end && *end != '\n' && *end != ';')
        end = sp_token_end(end);
    *text = end + strcspn(end, "\n");
    *text += **text == '\n';
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return sp_strndup(arena, start, (size_t)(end - start));
}

static bool continues(const char *last, const char *line) {
    if (sp_begins(last, "switch ") && !strchr(last, ']'))
        return true;
    if (sp_begins(last, "define ") && last[strlen(last) - 1] != '{')
        return true;
    return !sp_is_label(line) && (sp_begins(line, "to label ") || sp_begins(line, "catch ") ||
                                  sp_begins(line, "filter ") || strcmp(line, "cleanup") == 0);
}

sp_listing sp_listing_of(sp_arena *arena, const char *text) {
    sp_listing listing = {0};
    uint32_t numbered_params = 0;
    while (*text) {
        const char *line = take_line(arena, &text);
        const char *last = listing.count ? listing.at[listing.count - 1] : NULL;
        if (!*line)
            continue;
        uint32_t numbers = name_numbers(arena, &line);
        if (last && continues(last, line)) {
            const char *spaced = sp_splice(arena, line, line, line, " ");
            listing.at[listing.count - 1] = sp_splice(arena, spaced, spaced, spaced, last);
            continue;
        }
        if (sp_begins(last, "define ") && !sp_is_label(line)) {
            char entry[32];
            (void)snprintf(entry, sizeof entry, "v.%u:", numbered_params);
            SP_PUSH(arena, listing, sp_strdup(arena, entry));
        }
        numbered_params = numbers;
        SP_PUSH(arena, listing, line);
    }
    return listing;
}

char *sp_listing_text(sp_listing listing) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    bool inside = false;
    for (uint32_t i = 0; i < listing.count; i++) {
        const char *line = listing.at[i];
        if (!line)
            continue;
        inside = inside && !sp_begins(line, "}");
        bool opens = sp_begins(line, "define ");
        const char *lead = opens && ftell(out) ? "\n" : inside && !sp_is_label(line) ? "  " : "";
        (void)fprintf(out, "%s%s\n", lead, line);
        inside = inside || opens;
    }
    return sp_text_close(&stream);
}
