// Scans text by lines and by tokens, without parsing it.
#include "bridge/input/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/llvm.h"
#include "core/base/words.h"
#include "core/text/text.h"

// The widest integer that is modelled has 19,729 digits.
enum { MAX_WIDTH = 1 << 20, MAX_DIGITS = 20000, MAX_CHAIN = 4096 };

static uint32_t line_at(const char *text, const char *place) {
    uint32_t line = 1;
    while ((text = memchr(text, '\n', (size_t)(place - text)))) {
        line++;
        text++;
    }
    return line;
}

static bool opens_function(const char *line) {
    return sp_starts_with(line, "define ") || sp_starts_with(line, "func ");
}

// Blank lines and comments do not count.
bool sp_check_function_sizes(const char *file, const char *text, sp_error *error) {
    uint32_t number = 1, start = 0, count = 0;
    for (const char *line = text; *line; number++) {
        while (*line == ' ' || *line == '\t')
            line++;
        if (*line == '}' || opens_function(line)) {
            start = *line == '}' ? 0 : number;
            count = 0;
        } else if (start && !strchr(";\r\n", *line) && ++count > SP_MAX_FUNCTION_SIZE) {
            return sp_fail(error, file, start, "the function is longer than the limit, %d lines",
                           SP_MAX_FUNCTION_SIZE);
        }
        line = strchrnul(line, '\n');
        line += *line != 0;
    }
    return true;
}

static bool in_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$' || c == '-';
}

// Past a name with its sigil, a word, a number, a string, a comment, or one other character.
static const char *skip_token(const char *at) {
    if (*at == ';')
        return strchrnul(at, '\n');
    const char *name = at + (*at == '%' || *at == '@' || *at == '!' || *at == '#');
    if (*name == '"') {
        name = strchrnul(name + 1, '"');
        return name + (*name != 0);
    }
    while (in_name(*name))
        name++;
    return name > at ? name : at + 1;
}

// A named type or an alias.
typedef struct definition {
    const char *name, *rest;
    uint32_t height; // of the longest chain of definitions from it, once it has been met
} definition;

typedef struct scan {
    sp_arena arena;
    const char *file, *text;
    sp_error *error;
    SP_VEC(definition *) definitions;
    sp_map by_name;
} scan;

static void note_definition(scan *s, const char *name, const char *rest) {
    const char *end = strchrnul(rest, '\n'), *quote = memchr(rest, '"', (size_t)(end - rest));
    const char *mark = *name == '%' ? " type " : " alias ";
    if (!memmem(rest, (size_t)((quote ? quote : end) - rest), mark, strlen(mark)))
        return;
    definition *made = sp_memdup(&s->arena, &(definition){name, rest, 0}, sizeof *made);
    SP_PUSH(&s->arena, s->definitions, made);
    *sp_map_slot(&s->arena, &s->by_name, name, (size_t)(rest - name)) = made;
}

// It stops counting past the limit. Pointers to named types, as old versions have, end a chain.
static uint32_t height_of(scan *s, definition *from, uint32_t depth) {
    if (from->height || depth > MAX_CHAIN)
        return from->height;
    uint32_t height = from->height = 1;
    for (const char *at = from->rest, *next; *at && *at != '\n'; at = next) {
        next = skip_token(at);
        definition *to = *at == *from->name && *next != '*'
                             ? sp_map_get(&s->by_name, at, (size_t)(next - at))
                             : NULL;
        uint32_t through = to ? 1 + height_of(s, to, depth + 1) : 0;
        height = through > height ? through : height;
    }
    return from->height = height;
}

static bool check_chains(scan *s) {
    for (uint32_t i = 0; s->definitions.count > MAX_CHAIN && i < s->definitions.count; i++)
        if (height_of(s, s->definitions.at[i], 0) > MAX_CHAIN)
            return sp_fail(s->error, s->file, line_at(s->text, s->definitions.at[i]->name),
                           "named types or aliases nest deeper than the limit, %d", MAX_CHAIN);
    return true;
}

// Whether digits stand here that give a number past the limit on widths.
static bool is_too_wide(const char *digits, const char *follower) {
    char *end;
    return isdigit((unsigned char)*digits) && strtoull(digits, &end, 10) > MAX_WIDTH &&
           (follower ? sp_starts_with(end, follower) : !in_name(*end) && *end != ':');
}

static bool check_token(const scan *s, const char *at, const char *end) {
    if ((*at == 'i' && is_too_wide(at + 1, NULL)) || (*at == '<' && is_too_wide(at + 1, " x ")))
        return sp_fail(s->error, s->file, line_at(s->text, at),
                       "a type is wider than the limit, %d bits or lanes", MAX_WIDTH);
    if (end - at > MAX_DIGITS && in_name(*at) && isdigit((unsigned char)at[1]))
        return sp_fail(s->error, s->file, line_at(s->text, at),
                       "a number is longer than the limit, %d digits", MAX_DIGITS);
    return true;
}

static bool check_tokens(scan *s) {
    uint32_t depth = 0;
    for (const char *at = s->text, *end; *at; at = end) {
        end = *at == ' ' ? at + 1 : skip_token(at);
        bool opens = *at == '(' || *at == '[' || *at == '{' || *at == '<';
        depth += opens;
        depth -= depth && (*at == ')' || *at == ']' || *at == '}' || *at == '>');
        if (depth > SP_MAX_NESTING)
            return sp_fail(s->error, s->file, line_at(s->text, at),
                           "brackets nest deeper than the limit, %d", SP_MAX_NESTING);
        if (!depth && (*at == '%' || *at == '@') && (at == s->text || at[-1] == '\n'))
            note_definition(s, at, end);
        if (!check_token(s, at, end))
            return false;
    }
    return true;
}

bool sp_check_llvm_limits(const char *file, const char *text, sp_error *error) {
    scan s = {.file = file, .text = text, .error = error};
    bool within = check_tokens(&s) && check_chains(&s);
    sp_arena_free(&s.arena);
    return within;
}
