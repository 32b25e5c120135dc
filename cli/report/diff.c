// A longest common subsequence of lines. Lines are compared without what LLVM's printer changes by
// itself: comments, spacing, and the numbers of metadata and of attribute groups.
#include "cli/report/diff.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"

// Past this many pairs of lines, the part that differs is shown as replaced whole.
enum { MOST_CELLS = 1 << 20 };

typedef struct line {
    sp_diff_line shown;
    uint64_t key;
} line;

typedef SP_VEC(line) lines;

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static uint64_t key_of(const char *text) {
    uint64_t key = 0;
    bool quoted = false;
    for (const char *at = text; *at && (quoted || *at != ';'); at++) {
        quoted ^= *at == '"';
        if (quoted || !isspace((unsigned char)*at))
            key = sp_hash_mix(key, (unsigned char)*at);
        if (!quoted && (*at == '!' || *at == '#'))
            at += strspn(at + 1, "0123456789");
    }
    return key;
}

static bool opens_function(const char *text) {
    return starts_with(text, "define ") || starts_with(text, "func ");
}

// Both LLVM's text and ours write a name bare, or in quotes with `\22` for a byte.
static bool defines(const char *text, const char *name) {
    const char *at = opens_function(text) ? strchr(text, '@') : NULL;
    if (!at || *++at != '"')
        return at && starts_with(at, name) && at[strlen(name)] == '(';
    for (at++; *at && *at != '"'; name++) {
        bool is_hex =
            *at == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        char byte = is_hex ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at;
        if (!*name || byte != *name)
            return false;
        at += is_hex ? 3 : starts_with(at, "\\\\") ? 2 : 1;
    }
    return !*name;
}

static lines only_function(lines all, const char *name) {
    uint32_t functions = 0, first = all.count;
    for (uint32_t i = 0; i < all.count; i++) {
        functions += opens_function(all.at[i].shown.text);
        first = defines(all.at[i].shown.text, name) ? i : first;
    }
    if (functions < 2 || first == all.count)
        return all;
    uint32_t last = first;
    while (last + 1 < all.count && *all.at[last].shown.text != '}')
        last++;
    return (lines){all.at + first, last + 1 - first, 0};
}

static lines lines_of(sp_arena *arena, const char *text, const char *function, bool is_ir) {
    lines all = {0};
    char *rest = sp_strdup(arena, text);
    for (uint32_t number = 1; rest && *rest; number++) {
        char *start = strsep(&rest, "\n");
        size_t length = strlen(start);
        if (length && start[length - 1] == '\r')
            start[length - 1] = '\0';
        uint64_t key = key_of(start);
        if (!is_ir || (key && !starts_with(start, "source_filename")))
            SP_PUSH(arena, all, (line){{start, number}, key});
    }
    return only_function(all, function);
}

// Puts the lines that were removed beside those that took their place.
static void add_changes(sp_arena *arena, sp_diff *diff, const lines sides[2], uint32_t at[2],
                        const uint32_t end[2]) {
    while (at[0] < end[0] || at[1] < end[1]) {
        sp_diff_row row = {.changed = true};
        for (int side = 0; side < 2; side++)
            if (at[side] < end[side])
                row.sides[side] = sides[side].at[at[side]++].shown;
        SP_PUSH(arena, *diff, row);
    }
}

static void add_match(sp_arena *arena, sp_diff *diff, const lines sides[2], uint32_t at[2],
                      const uint32_t match[2]) {
    add_changes(arena, diff, sides, at, match);
    sp_diff_row row = {{sides[0].at[at[0]].shown, sides[1].at[at[1]].shown}, false};
    SP_PUSH(arena, *diff, row);
    at[0]++, at[1]++;
}

static void add_middle(sp_arena *arena, sp_diff *diff, const lines sides[2], uint32_t at[2],
                       const uint32_t end[2]) {
    const line *left = sides[0].at + at[0], *right = sides[1].at + at[1];
    const uint32_t start[2] = {at[0], at[1]}, rows = end[0] - at[0], columns = end[1] - at[1];
    size_t stride = (size_t)columns + 1;
    uint16_t *common = (uint64_t)rows * columns <= MOST_CELLS
                           ? SP_NEW_ARRAY(arena, uint16_t, ((size_t)rows + 1) * stride)
                           : NULL;
    for (size_t i = rows; common && i--;) {
        for (size_t j = columns; j--;) {
            uint16_t *cell = &common[i * stride + j];
            uint16_t best = cell[stride] > cell[1] ? cell[stride] : cell[1];
            *cell = left[i].key == right[j].key ? (uint16_t)(cell[stride + 1] + 1) : best;
        }
    }
    for (uint32_t i = 0, j = 0; common && i < rows && j < columns;) {
        if (left[i].key == right[j].key)
            add_match(arena, diff, sides, at, (uint32_t[]){start[0] + i++, start[1] + j++});
        else if (common[(i + 1) * stride + j] >= common[i * stride + j + 1])
            i++;
        else
            j++;
    }
    add_changes(arena, diff, sides, at, end);
}

sp_diff sp_diff_texts(sp_arena *arena, const char *before, const char *after,
                      const char *function) {
    sp_diff diff = {0};
    const lines sides[2] = {lines_of(arena, before, function, after),
                            lines_of(arena, after, function, true)};
    for (uint32_t i = 0; !after && i < sides[0].count; i++)
        SP_PUSH(arena, diff, (sp_diff_row){.sides = {sides[0].at[i].shown}});
    uint32_t at[2] = {0}, end[2] = {sides[0].count, sides[1].count};
    while (at[0] < end[0] && at[1] < end[1] && sides[0].at[at[0]].key == sides[1].at[at[1]].key)
        add_match(arena, &diff, sides, at, at);
    while (at[0] < end[0] && at[1] < end[1] &&
           sides[0].at[end[0] - 1].key == sides[1].at[end[1] - 1].key)
        end[0]--, end[1]--;
    if (at[0] < end[0] && at[1] < end[1])
        add_middle(arena, &diff, sides, at, end);
    else if (after)
        add_changes(arena, &diff, sides, at, end);
    while (after && at[0] < sides[0].count)
        add_match(arena, &diff, sides, at, at);
    return diff;
}
