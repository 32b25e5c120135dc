// It goes by the layout that the printers give, and parses nothing, so a file that is not valid can
// be shown too.
#include "cli/report/lines.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"

sp_lines sp_lines_of(sp_arena *arena, const char *text) {
    sp_lines lines = {0};
    for (char *rest = sp_strdup(arena, text); rest && *rest;) {
        char *start = strsep(&rest, "\n");
        start[strcspn(start, "\r")] = '\0';
        sp_line line = {start, lines.count + 1, 0};
        SP_PUSH(arena, lines, line);
    }
    return lines;
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static bool opens_function(const char *text) {
    return starts_with(text, "define ") || starts_with(text, "func ");
}

// Both LLVM's text and ours write a name bare, or in quotes with `\22` for a byte.
static bool defines(const char *text, const char *name) {
    const char *at = opens_function(text) ? strchr(text, '@') : NULL;
    if (!at || *++at != '"')
        return at && starts_with(at, name) && strchr("( ", at[strlen(name)]);
    for (at++; *at && *at != '"'; name++) {
        bool is_hex =
            *at == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        long byte = is_hex ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : (unsigned char)*at;
        if (!*name || byte != (unsigned char)*name)
            return false;
        at += is_hex ? 3 : starts_with(at, "\\\\") ? 2 : 1;
    }
    return !*name;
}

static uint32_t number_after(const char *text, const char *mark) {
    const char *at = strstr(text, mark);
    return at ? (uint32_t)strtoul(at + strlen(mark), NULL, 10) : 0;
}

// The line that defines each `!N = !DILocation(...)`, by N.
static sp_map locations_of(sp_arena *arena, sp_lines lines) {
    sp_map locations = {0};
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *text = lines.at[i].text;
        if (*text == '!' && strstr(text, "!DILocation("))
            *sp_map_slot(arena, &locations, text + 1, strspn(text + 1, "0123456789")) =
                (void *)text;
    }
    return locations;
}

// Ours is ` at="FILE":LINE`.
static void take_ssa_position(sp_line *line) {
    static const char mark[] = " at=\"";
    for (char *at = (char *)line->text; (at = strstr(at, mark)); at++) {
        char *rest = strchrnul(at + strlen(mark), '"');
        if (!starts_with(rest, "\":") || !isdigit((unsigned char)rest[2]))
            continue;
        line->source_line = (uint32_t)strtoul(rest + 2, &rest, 10);
        memmove(at, rest, strlen(rest) + 1);
        return;
    }
}

// Cuts the position from the text.
static void take_position(sp_line *line, const sp_map *locations) {
    static const char mark[] = " !dbg !";
    char *at = strstr(line->text, mark);
    if (!at) {
        take_ssa_position(line);
        return;
    }
    const char *digits = at + strlen(mark), *rest = digits + strspn(digits, "0123456789");
    const char *location = sp_map_get(locations, digits, (size_t)(rest - digits));
    line->source_line = location ? number_after(location, "line: ") : 0;
    memmove(at - (at > line->text && at[-1] == ','), rest, strlen(rest) + 1);
}

static void drop_comment(char *text) {
    char *end = text;
    for (bool quoted = false; *end && (quoted || *end != ';'); end++)
        quoted ^= *end == '"';
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
}

static bool is_noise(const char *text) {
    return !*text || *text == '!' || starts_with(text, "source_filename") ||
           starts_with(text + strspn(text, " "), "#dbg_");
}

sp_ir_lines sp_ir_lines_of(sp_arena *arena, const char *text, const char *function) {
    sp_lines all = sp_lines_of(arena, text);
    sp_map locations = locations_of(arena, all);
    bool has_any = false, has_named = false, inside = false, wanted = false;
    for (uint32_t i = 0; i < all.count; i++) {
        has_any |= opens_function(all.at[i].text);
        has_named |= defines(all.at[i].text, function);
    }
    sp_ir_lines parts = {0};
    for (sp_line *line = all.at; all.count && line < all.at + all.count; line++) {
        drop_comment((char *)line->text);
        if (is_noise(line->text))
            continue;
        take_position(line, &locations);
        if (opens_function(line->text)) {
            inside = true;
            wanted = !has_named || defines(line->text, function);
        }
        sp_lines *part = inside || !has_any ? &parts.function : &parts.declarations;
        if (!inside || wanted)
            SP_PUSH(arena, *part, *line);
        inside &= *line->text != '}';
    }
    return parts;
}
