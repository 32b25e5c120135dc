// A longest common subsequence of lines. LLVM's printer numbers unnamed values, blocks, metadata
// and groups of attributes anew, so lines are matched without those numbers. A matched line has
// then changed only if it uses a value that does not correspond.
#include "cli/report/diff.h"

#include <ctype.h>
#include <string.h>

#include "core/base/map.h"

// Past this many pairs of lines, the part that differs is shown as replaced whole.
enum { MOST_CELLS = 1 << 20 };

typedef struct line {
    sp_line shown;
    uint64_t key;
} line;

typedef struct lines {
    line *at;
    uint32_t count;
} lines;

static size_t digits(const char *text) {
    return strspn(text, "0123456789");
}

static lines keyed(sp_arena *arena, sp_lines plain) {
    lines all = {SP_NEW_ARRAY(arena, line, plain.count), plain.count};
    for (uint32_t i = 0; i < plain.count; i++) {
        const char *text = plain.at[i].text;
        all.at[i].shown = plain.at[i];
        for (const char *at = text + digits(text); *at; at++) {
            if (!isspace((unsigned char)*at))
                all.at[i].key = sp_hash_mix(all.at[i].key, (unsigned char)*at);
            if (strchr("!#%", *at))
                at += digits(at + 1);
        }
    }
    return all;
}

// The number of the value or the block that the line defines, or NULL.
static const char *number_defined(const char *text) {
    if (!text)
        return NULL;
    text += strspn(text, " \t");
    text += *text == '%';
    return digits(text) ? text : NULL;
}

// A number that no line defines is a parameter's or the entry block's, and stays as it is.
static bool uses_correspond(const sp_map *numbers, const char *before, const char *after) {
    while ((before = strchr(before, '%')) && (after = strchr(after, '%'))) {
        size_t length = digits(++before);
        const char *expected = length ? sp_map_get(numbers, before, length) : NULL;
        expected = expected ? expected : before;
        if (digits(++after) != digits(expected) || strncmp(after, expected, digits(after)) != 0)
            return false;
    }
    return true;
}

static void mark_other_operands(sp_arena *arena, sp_diff *diff) {
    sp_map numbers = {0};
    for (uint32_t i = 0; i < diff->count; i++) {
        const char *before = number_defined(diff->at[i].sides[0].text);
        const char *after = number_defined(diff->at[i].sides[1].text);
        if (before)
            *sp_map_slot(arena, &numbers, before, digits(before)) = (void *)(after ? after : "");
    }
    for (uint32_t i = 0; i < diff->count; i++) {
        sp_diff_row *row = &diff->at[i];
        row->changed =
            row->changed || !uses_correspond(&numbers, row->sides[0].text, row->sides[1].text);
    }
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

sp_diff sp_diff_lines(sp_arena *arena, sp_lines before, sp_lines after) {
    sp_diff diff = {0};
    const lines sides[2] = {keyed(arena, before), keyed(arena, after)};
    uint32_t at[2] = {0}, end[2] = {sides[0].count, sides[1].count};
    while (at[0] < end[0] && at[1] < end[1] && sides[0].at[at[0]].key == sides[1].at[at[1]].key)
        add_match(arena, &diff, sides, at, at);
    while (at[0] < end[0] && at[1] < end[1] &&
           sides[0].at[end[0] - 1].key == sides[1].at[end[1] - 1].key)
        end[0]--, end[1]--;
    add_middle(arena, &diff, sides, at, end);
    while (at[0] < sides[0].count)
        add_match(arena, &diff, sides, at, at);
    mark_other_operands(arena, &diff);
    return diff;
}
