// Splits text into tokens. Line ends are tokens, as each op has a line of its own.
#include "core/text/reader.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { BASE_ALLOWANCE = 128 << 20, ALLOWANCE_PER_BYTE = 64 };

void sp_reject(sp_reader *reader, uint32_t line, const char *format, ...) {
    if (!reader->failed) {
        sp_fail(reader->error, reader->file, line, "%s", "");
        va_list args;
        va_start(args, format);
        vsnprintf(reader->error->cause, sizeof reader->error->cause, format, args);
        va_end(args);
    }
    reader->failed = true;
    reader->at = reader->end;
    reader->token = reader->next = (sp_token){.line = line, .text = ""};
}

void sp_expected(sp_reader *reader, const char *what) {
    sp_token found = reader->token;
    if (sp_at_line_end(reader)) {
        sp_reject(reader, found.line, "expected %s, but the %s ends", what,
                  found.kind ? "line" : "file");
        return;
    }
    char sigil[] = {strchr("%$@!", found.kind) ? found.kind : (char)0, 0};
    sp_reject(reader, found.line, "expected %s, found `%s%.*s`", what, sigil, SP_QUOTE(found));
}

static char peek(const sp_reader *reader, ptrdiff_t ahead) {
    return reader->end - reader->at > ahead ? reader->at[ahead] : (char)0;
}

static void skip_blanks(sp_reader *reader) {
    while (peek(reader, 0) == ' ' || peek(reader, 0) == '\t' || peek(reader, 0) == '\r')
        reader->at++;
    if (peek(reader, 0) == ';')
        while (peek(reader, 0) && peek(reader, 0) != '\n')
            reader->at++;
}

static char scan_string_char(sp_reader *reader) {
    char c = *reader->at++;
    if (c != '\\')
        return c;
    char digits[] = {peek(reader, 0), peek(reader, 1), 0};
    if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
        return 0;
    reader->at += 2;
    return (char)strtol(digits, NULL, 16);
}

static void scan_string(sp_reader *reader, sp_token *token) {
    ptrdiff_t length = 0;
    reader->at++;
    for (; peek(reader, length) != '"'; length++)
        if (!peek(reader, length) || peek(reader, length) == '\n') {
            sp_reject(reader, token->line, "a string has no closing quote");
            return;
        }
    char *text = sp_alloc(&reader->scratch, 1, (size_t)length + 1);
    token->text = text;
    for (; *reader->at != '"'; token->size++) {
        text[token->size] = scan_string_char(reader);
        if (!text[token->size]) {
            sp_reject(reader, token->line, "a backslash needs two hex digits, other than 00");
            return;
        }
    }
    reader->at++;
}

static void scan_word(sp_reader *reader, sp_token *token) {
    token->text = reader->at;
    reader->at += peek(reader, 0) == '-';
    while (sp_is_word_char(peek(reader, 0)))
        reader->at++;
    token->size = (size_t)(reader->at - token->text);
    if (!token->size)
        sp_reject(reader, token->line, "expected a name after `%c`", token->kind);
}

static sp_token scan(sp_reader *reader) {
    // A few bytes of text can stand for a type or a constant of many kilobytes.
    if (reader->module->arena.total > reader->allowance)
        sp_reject(reader, reader->line, "its types and constants are past the limit of %zu MiB",
                  reader->allowance >> 20);
    skip_blanks(reader);
    char c = peek(reader, 0);
    sp_token token = {.kind = c, .line = reader->line, .text = reader->at};
    if (reader->at == reader->end)
        return token;
    if (c == '-' && peek(reader, 1) == '>') {
        token.kind = SP_TOKEN_ARROW;
        reader->at += token.size = 2;
    } else if (sp_is_word_char(c) || c == '-') {
        token.kind = SP_TOKEN_WORD;
        scan_word(reader, &token);
    } else if (c && strchr("\"%$@!", c)) {
        reader->at += c != '"';
        (peek(reader, 0) == '"' ? scan_string : scan_word)(reader, &token);
    } else if (c && strchr("\n()[]{}<>,:=", c)) {
        reader->at += token.size = 1;
        reader->line += c == '\n';
    } else if (c > ' ' && c <= '~') {
        sp_reject(reader, token.line, "unexpected `%c`", c);
    } else {
        sp_reject(reader, token.line, "unexpected byte 0x%02x: not .ssa text", (unsigned char)c);
    }
    return reader->failed ? reader->token : token;
}

sp_token sp_take(sp_reader *reader) {
    sp_token taken = reader->token;
    reader->token = reader->next;
    reader->next = scan(reader);
    return taken;
}

void sp_reader_start(sp_reader *reader, const char *text, size_t size) {
    reader->at = text;
    reader->end = text + size;
    reader->line = 1;
    reader->allowance = BASE_ALLOWANCE + (ALLOWANCE_PER_BYTE * size);
    sp_take(reader);
    sp_take(reader);
}

bool sp_is_word(const sp_token *token, const char *word) {
    return token->kind == SP_TOKEN_WORD && token->text[0] == word[0] &&
           !strncmp(token->text, word, token->size) && !word[token->size];
}

bool sp_accept(sp_reader *reader, char kind) {
    if (reader->token.kind != kind)
        return false;
    sp_take(reader);
    return true;
}

bool sp_accept_word(sp_reader *reader, const char *word) {
    return sp_is_word(&reader->token, word) && sp_accept(reader, SP_TOKEN_WORD);
}

bool sp_accept_key(sp_reader *reader, const char *word) {
    return reader->next.kind == '=' && sp_accept_word(reader, word) && sp_accept(reader, '=');
}

sp_token sp_expect(sp_reader *reader, char kind, const char *what) {
    if (reader->token.kind != kind)
        sp_expected(reader, what);
    return sp_take(reader);
}

void sp_expect_mark(sp_reader *reader, char mark) {
    sp_expect(reader, mark, (char[]){'`', mark, '`', 0});
}

bool sp_next_item(sp_reader *reader, uint32_t count) {
    if (!count)
        sp_expect_mark(reader, '(');
    while (sp_accept(reader, '\n')) {
    }
    if (sp_accept(reader, ')'))
        return false;
    if (count)
        sp_expect(reader, ',', "`,` or `)`");
    while (sp_accept(reader, '\n')) {
    }
    return !reader->failed;
}

bool sp_at_line_end(const sp_reader *reader) {
    return reader->token.kind == '\n' || reader->token.kind == SP_TOKEN_END;
}

void sp_end_line(sp_reader *reader) {
    if (!sp_at_line_end(reader))
        sp_expected(reader, "the end of the line");
    while (sp_accept(reader, '\n')) {
    }
}

const char *sp_keep(sp_reader *reader, sp_token token) {
    void **slot = sp_map_slot(&reader->scratch, &reader->strings, token.text, token.size);
    if (!*slot)
        *slot = sp_strndup(&reader->module->arena, token.text, token.size);
    return *slot;
}
