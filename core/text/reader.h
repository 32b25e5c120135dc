// The parser's state and its tokens. An error is sticky: after the first, every token is the end
// of the file, so callers need look at `failed` only before they use what they have read.
#ifndef SP_CORE_TEXT_READER_H
#define SP_CORE_TEXT_READER_H

#include "core/text/text.h"
#include "core/text/words.h"

// Any other token is a mark, whose kind is its character. Names have the kind of their sigil.
enum { SP_TOKEN_END = 0, SP_TOKEN_WORD = 'w', SP_TOKEN_STRING = '"', SP_TOKEN_ARROW = 'a' };

typedef struct sp_token {
    char kind;
    uint32_t line;
    const char *text; // without sigil, quotes and escapes, and not terminated
    size_t size;
} sp_token;

typedef struct sp_reader {
    const char *file, *at, *end;
    uint32_t line;
    sp_token token, next;
    sp_error *error;
    bool failed;
    size_t allowance; // bytes for the module, apart from its functions
    sp_arena scratch;
    sp_module *module;
    sp_map alias_types; // by name
    sp_map types;       // by shape, so that a large type costs memory once
    sp_map strings;
} sp_reader;

// For the two halves of "%.*s", cut to a length that suits a message.
#define SP_QUOTE(token) (int)((token).size < 80 ? (token).size : 80), (token).text

void sp_reader_start(sp_reader *reader, const char *text, size_t size);
__attribute__((format(printf, 3, 4))) void sp_reject(sp_reader *reader, uint32_t line,
                                                     const char *format, ...);
void sp_expected(sp_reader *reader, const char *what);

sp_token sp_take(sp_reader *reader);
bool sp_is_word(const sp_token *token, const char *word);
bool sp_accept(sp_reader *reader, char kind);
bool sp_accept_word(sp_reader *reader, const char *word);
// Takes `word=`.
bool sp_accept_key(sp_reader *reader, const char *word);
sp_token sp_expect(sp_reader *reader, char kind, const char *what);
void sp_expect_mark(sp_reader *reader, char mark);
// Steps through "(a, b)": true ahead of each item, given how many have been read.
bool sp_next_item(sp_reader *reader, uint32_t count);
bool sp_at_line_end(const sp_reader *reader);
void sp_end_line(sp_reader *reader);
// A terminated copy in the module's arena.
const char *sp_keep(sp_reader *reader, sp_token token);

// parse_parts.c
uint64_t sp_read_number(sp_reader *reader, uint64_t limit);
int64_t sp_read_signed(sp_reader *reader);
// The words of a constant of this many bits, or NULL for zero.
const uint64_t *sp_read_bits(sp_reader *reader, uint32_t bits);
bool sp_at_type(const sp_reader *reader);
// These two give a harmless stand-in after an error, never NULL.
const sp_type *sp_read_type(sp_reader *reader);
const sp_alias_type *sp_read_alias_type(sp_reader *reader);
// Each of these returns false, having read nothing, where the next token is not its kind.
bool sp_read_property(sp_reader *reader, const sp_property *properties, void *owner);
bool sp_read_attrs(sp_reader *reader, sp_attrs *attrs);
bool sp_read_tag(sp_reader *reader, sp_tags *tags);
bool sp_read_position(sp_reader *reader, sp_position *position);

// parse_func.c
void sp_read_func(sp_reader *reader);

#endif
