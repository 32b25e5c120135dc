// A greedy search, from long runs of statements down to single ones.
#include "fuzz/reduce/lines.h"

#include <string.h>

#include "core/base/arena.h"
#include "core/base/clock.h"
#include "core/base/words.h"

enum { MOST_REPAIRS = 4 };

typedef SP_VEC(const char *) lines;

typedef struct shrinker {
    sp_arena *arena;
    const sp_line_syntax *syntax;
    const sp_text_oracle *oracle;
    lines best;
} shrinker;

static const char *joined(sp_arena *arena, const lines *text) {
    size_t size = 1;
    for (uint32_t i = 0; i < text->count; i++)
        size += strlen(text->at[i]) + 1;
    char *whole = sp_alloc(arena, size, 1), *end = whole;
    for (uint32_t i = 0; i < text->count; i++)
        end = stpcpy(stpcpy(end, text->at[i]), "\n");
    return whole;
}

// How many more brackets the line opens than it closes.
static int balance(const char *line) {
    int open = 0;
    for (char quote = 0; *line && (quote || strncmp(line, "//", 2) != 0); line++) {
        if (quote && quote != '`' && *line == '\\' && line[1])
            line++;
        else if (quote)
            quote = *line == quote ? 0 : quote;
        else if (strchr("\"'`", *line))
            quote = *line;
        else
            open += (strchr("{(", *line) != NULL) - (strchr("})", *line) != NULL);
    }
    return open;
}

static bool is_directive(const shrinker *s, const char *line) {
    return s->syntax->directive && sp_starts_with(line, s->syntax->directive);
}

// The end of the statement or declaration that starts here, or `first` where none does.
static uint32_t unit_end(const shrinker *s, const lines *text, uint32_t first) {
    int open = 0;
    for (uint32_t at = first; at < text->count; at++) {
        open += balance(text->at[at]);
        if (open < 0)
            break;
        if (!open && !is_directive(s, text->at[at]))
            return at + 1;
    }
    return first;
}

static void cut(lines *text, uint32_t from, uint32_t to) {
    memmove((void *)(text->at + from), (const void *)(text->at + to),
            (text->count - to) * sizeof *text->at);
    text->count -= to - from;
}

// Tries the text without the lines from `from` up to `to`, but for those from `keep` up to `kept`.
static bool try_without(shrinker *s, uint32_t from, uint32_t keep, uint32_t kept, uint32_t to) {
    sp_arena scratch = {0};
    lines text = s->best;
    text.at = sp_memdup(&scratch, (const void *)text.at, text.count * sizeof *text.at);
    cut(&text, kept, to);
    cut(&text, from, keep);
    bool keeps = false;
    for (int repairs = 0; !keeps && repairs <= MOST_REPAIRS && sp_now() < s->oracle->deadline;
         repairs++) {
        keeps = s->oracle->fails(s->oracle->context, joined(&scratch, &text));
        uint32_t unused = keeps || !s->syntax->unused_line
                              ? 0
                              : s->syntax->unused_line(s->oracle->complaint(s->oracle->context));
        if (!unused || unit_end(s, &text, unused - 1) < unused)
            break;
        cut(&text, unused - 1, unit_end(s, &text, unused - 1));
    }
    if (keeps) {
        memcpy((void *)s->best.at, (const void *)text.at, text.count * sizeof *text.at);
        s->best.count = text.count;
    }
    sp_arena_free(&scratch);
    return keeps;
}

static bool is_blank(const char *line) {
    return !line[strspn(line, " \t\r")];
}

// Runs of `length` neighbours, at every depth. A run that stays is passed over, unless it is one
// unit, whose inside comes next.
static void cut_runs(shrinker *s, uint32_t length) {
    for (uint32_t at = 0; at < s->best.count && sp_now() < s->oracle->deadline;) {
        uint32_t end = at, units = 0;
        for (uint32_t next; units < length && (next = unit_end(s, &s->best, end)) > end; end = next)
            units += !is_blank(s->best.at[end]);
        bool worth_trying = units == length && !is_blank(s->best.at[at]);
        if (worth_trying && try_without(s, at, end, end, end))
            continue;
        at = worth_trying && length > 1 ? end : at + 1;
    }
}

static void open_blocks(shrinker *s) {
    for (uint32_t at = 0; at < s->best.count; at++) {
        const char *line = s->best.at[at] + strspn(s->best.at[at], " \t");
        uint32_t end = unit_end(s, &s->best, at);
        if (end > at + 2 && (!strncmp(line, "if ", 3) || !strncmp(line, "for ", 4) || *line == '{'))
            try_without(s, at, at + 1, end - 1, end);
    }
}

char *sp_reduce_lines_of(const sp_line_syntax *syntax, const char *text,
                         const sp_text_oracle *oracle) {
    sp_arena *arena = &(sp_arena){0};
    shrinker s = {arena, syntax, oracle, {0}};
    for (char *rest = sp_strdup(arena, text); rest && *rest;)
        SP_PUSH(arena, s.best, strsep(&rest, "\n"));
    for (uint32_t length = s.best.count / 2; length > 2; length /= 2)
        cut_runs(&s, length);
    for (uint32_t count = 0; count != s.best.count && sp_now() < oracle->deadline;) {
        count = s.best.count;
        cut_runs(&s, 1);
        open_blocks(&s);
        cut_runs(&s, 2);
    }
    for (uint32_t at = s.best.count; at--;)
        if (is_blank(s.best.at[at]) &&
            (!at || at + 1 == s.best.count || is_blank(s.best.at[at - 1])))
            cut(&s.best, at, at + 1);
    char *reduced = strdup(joined(arena, &s.best));
    sp_arena_free(arena);
    return reduced;
}

char *sp_reduce_lines(const char *text, const sp_text_oracle *oracle) {
    return sp_reduce_lines_of(&(sp_line_syntax){0}, text, oracle);
}
