// This does to text what LLVM's own reader does to old bitcode. It drops the old form of `inrange`,
// and turns the constant expressions that LLVM has retired into instructions. Those go to the top
// of their function, which is safe as none of them can trap; a division can, and so is left alone.
#include "bridge/llvm/upgrade.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"
#include "core/base/words.h"

enum { MAX_DEPTH = 256 };

static const char retired[] =
    "zext sext fptrunc fpext fptoui fptosi uitofp sitofp select icmp fcmp "
    "and or shl lshr ashr mul fneg fadd fsub fmul fdiv frem";
static const char surviving[] =
    "trunc ptrtoint inttoptr bitcast addrspacecast getelementptr add sub xor";
// As instructions, these name the type of their two operands once.
static const char binary[] =
    "icmp fcmp and or shl lshr ashr mul fadd fsub fmul fdiv frem add sub xor";

typedef struct upgrader {
    FILE *out;
    sp_text_stream body; // of the function at hand, if any: it follows the new instructions
    uint32_t names;      // that have been given out
    bool changed;
} upgrader;

static bool in_word(char c) {
    return isalnum((unsigned char)c) || (c && strchr("_.$-%@!#", c));
}

// A word, a string, a comment, or one other character.
static size_t token_length(const char *at, const char *end) {
    const char *stop = at + 1;
    if (*at == ';')
        return (size_t)(end - at);
    if (*at == '"') {
        stop = memchr(stop, '"', (size_t)(end - stop));
        return (size_t)((stop ? stop + 1 : end) - at);
    }
    while (in_word(*at) && stop < end && in_word(*stop))
        stop++;
    return (size_t)(stop - at);
}

// The first `mark` that is in no bracket, or `end`.
static const char *find_outside(const char *at, const char *end, char mark) {
    for (int depth = 0; at < end && (depth || *at != mark); at += token_length(at, end))
        depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL);
    return at;
}

// Where the operands begin, if a constant expression starts here: `add nuw nsw (`.
static const char *operands_of(const char *at, const char *end) {
    enum { MOST_WORDS = 4 };
    size_t length = token_length(at, end);
    if (!sp_among_words(retired, at, length) && !sp_among_words(surviving, at, length))
        return NULL;
    for (int words = 0; words < MOST_WORDS && at < end; words++) {
        length = token_length(at, end);
        // A type here makes it an instruction.
        if (!islower((unsigned char)*at) || isdigit((unsigned char)at[length - 1]) ||
            sp_among_words("ptr void half float double", at, length) || at[length] != ' ')
            return NULL;
        at += length + 1;
        if (at < end && *at == '(')
            return at + 1;
    }
    return NULL;
}

static bool has_retired(const char *at, const char *end) {
    for (; at < end; at += token_length(at, end))
        if (sp_among_words(retired, at, token_length(at, end)) && operands_of(at, end))
            return true;
    return false;
}

static void rewrite(upgrader *u, FILE *out, const char *at, const char *end, uint32_t depth);

// Writes the instruction, and returns its number.
static uint32_t hoist(upgrader *u, const char *start, const char *operands, const char *close,
                      uint32_t depth) {
    sp_text_stream list;
    sp_text_open(&list);
    rewrite(u, list.out, operands, close, depth + 1);
    sp_text_close(&list);
    const char *end = list.text + list.size, *comma = find_outside(list.text, end, ',');
    const char *rest = comma;
    if (sp_among_words(binary, start, strcspn(start, " ")) && sp_starts_with(comma, ", ")) {
        // The value is what follows the last space, now that it is no expression.
        for (const char *at = comma + 1; at < end; at = find_outside(at + 1, end, ' '))
            rest = at + 1;
    }
    fprintf(u->out, "%%upgraded.%u = %.*s%.*s%s%s ", ++u->names, (int)(operands - 1 - start), start,
            (int)(comma - list.text), list.text, rest == comma ? "" : ", ", rest);
    free(list.text);
    u->changed = true;
    return u->names;
}

// Within an expression that becomes an instruction, every other does too.
static void rewrite(upgrader *u, FILE *out, const char *at, const char *end, uint32_t depth) {
    static const char old_range[] = "inrange ";
    while (at < end) {
        const char *operands = u->body.out && depth < MAX_DEPTH ? operands_of(at, end) : NULL;
        const char *close = operands ? find_outside(operands, end, ')') : end;
        if (close < end && (depth || has_retired(at, close))) {
            fprintf(out, "%%upgraded.%u", hoist(u, at, operands, close, depth));
            at = close + 1;
        } else if (sp_starts_with(at, old_range) && at + strlen(old_range) < end) {
            at += strlen(old_range);
            u->changed = true;
        } else {
            at += fwrite(at, 1, token_length(at, end), out);
        }
    }
}

static void end_body(upgrader *u) {
    char *text = sp_text_close(&u->body);
    fputs(text, u->out);
    free(text);
    u->body.out = NULL;
}

// Not a label, a comment or a blank line.
static bool is_instruction(const char *line, const char *end) {
    line += strspn(line, " \t\r");
    return line < end && *line != ';' && line[token_length(line, end)] != ':';
}

const char *sp_llvm_upgrade_text(sp_arena *arena, const char *text) {
    sp_text_stream whole;
    sp_text_open(&whole);
    upgrader u = {.out = whole.out};
    for (bool at_entry = false; *text;) {
        const char *end = strchrnul(text, '\n');
        if (at_entry && is_instruction(text, end)) {
            sp_text_open(&u.body);
            at_entry = false;
        }
        if (u.body.out && *text == '}')
            end_body(&u);
        FILE *out = u.body.out ? u.body.out : u.out;
        rewrite(&u, out, text, end, 0);
        fputc('\n', out);
        at_entry |= !u.body.out && sp_starts_with(text, "define ");
        text = end + (*end != 0);
    }
    if (u.body.out)
        end_body(&u);
    sp_text_close(&whole);
    const char *upgraded = u.changed ? sp_strdup(arena, whole.text) : NULL;
    free(whole.text);
    return upgraded;
}
