#include "bridge/llvm/watch/printed.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/excerpt.h"
#include "bridge/llvm/llvm.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"

#define INTERNAL "define internal "

static const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

bool sp_printed_keeps(sp_printed_state *state, const char *line) {
    bool was_in_body = state->in_body;
    state->in_body = was_in_body ? *line != '}' : sp_starts_with(line, "define ");
    return was_in_body || state->in_body || strchr("@%$!", *line) ||
           sp_among_words("declare attributes target source_filename module", line,
                          strcspn(line, " "));
}

static const char *unquoted(sp_arena *arena, const char *text) {
    char *plain = sp_strndup(arena, text, strcspn(text, "\"")), *to = plain;
    for (const char *from = plain; *from; from++) {
        bool is_hex = *from == '\\' && from[1] && from[1] != '\\' && from[2];
        *to++ = (char)(is_hex ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
        from += is_hex ? 2 : *from == '\\' && from[1];
    }
    *to = '\0';
    return plain;
}

const char *sp_printed_source(sp_arena *arena, const char *module) {
    static const char lead[] = "source_filename = \"";
    const char *name = sp_starts_with(module, lead) ? module + strlen(lead) : "";
    return unquoted(arena, name);
}

// Whether this is the `define` of the function. A name in quotes has its odd bytes in hexadecimal.
static bool defines(const char *line, const char *function) {
    if (!sp_starts_with(line, "define "))
        return false;
    const char *at = strchrnul(line, '@');
    bool quoted = *at && at[1] == '"';
    for (at += (*at != 0) + quoted; *function && *at; function++) {
        bool escaped = quoted && at[0] == '\\' && at[1] && at[2];
        char digits[3] = {escaped ? at[1] : *at, escaped ? at[2] : *at, 0};
        if (*function != (escaped ? (char)strtoul(digits, NULL, 16) : *at))
            return false;
        at += escaped ? 3 : 1;
    }
    return !*function && *at == (quoted ? '"' : '(');
}

const char *sp_printed_body(const char *module, const char *function) {
    while (*module && !defines(module, function))
        module = next_line(module);
    return *module ? module : NULL;
}

static bool has(const char *line, const char *end, const char *words) {
    return memmem(line, (size_t)(end - line), words, strlen(words));
}

// What follows `lead` on this line, or NULL.
static const char *field_of(const char *line, const char *lead) {
    const char *at = line ? memmem(line, strcspn(line, "\n"), lead, strlen(lead)) : NULL;
    return at ? at + strlen(lead) : NULL;
}

// The line that defines the node whose number stands here, or NULL.
static const char *node_at(sp_arena *arena, const char *module, const char *number) {
    const char *line =
        number ? strstr(module, sp_format(arena, "\n!%lu = ", strtoul(number, NULL, 10))) : NULL;
    return line ? line + 1 : NULL;
}

const char *sp_printed_position(sp_arena *arena, const char *module, const char *function,
                                uint32_t *line) {
    const char *scope =
        node_at(arena, module, field_of(sp_printed_body(module, function), " !dbg !"));
    const char *name =
        field_of(node_at(arena, module, field_of(scope, " file: !")), "filename: \"");
    const char *number = field_of(scope, " line: ");
    *line = number ? (uint32_t)strtoul(number, NULL, 10) : 0;
    return name ? unquoted(arena, name) : NULL;
}

// Values, metadata and attribute groups are numbered anew after any change.
static uint64_t hash_without_names(uint64_t hash, const char *at, const char *end) {
    for (; at < end; at++) {
        hash = sp_hash_mix(hash, (unsigned char)*at);
        if (strchr("%!#", *at))
            at += strcspn(at + 1, " ,)\n");
    }
    return hash;
}

uint64_t sp_printed_accesses(const char *body) {
    static const char *const accesses[] = {" load ",  " store ",   " atomicrmw ",   " cmpxchg ",
                                           " fence ", "@llvm.mem", "@llvm.masked.", "@llvm.vp."};
    uint64_t sum = 0, block = 0, label = 0, calls = 0;
    for (const char *line = next_line(body), *end; *line && *line != '}'; line = end) {
        end = next_line(line);
        bool is_access = false;
        for (size_t i = 0; i < SP_COUNT_OF(accesses); i++)
            is_access |= has(line, end, accesses[i]);
        if (*line != ' ') {
            sum += block;
            block = calls = 0;
            label = isdigit((unsigned char)*line) ? 0 : sp_hash_bytes(line, strcspn(line, ":\n"));
        } else if (is_access) {
            line += strspn(line, " ");
            line += sp_starts_with(line, "tail ") ? strlen("tail ") : 0;
            block = hash_without_names(sp_hash_mix(block + label + 1, calls), line, end);
        } else {
            calls += has(line, end, " call ") && !has(line, end, "@llvm.");
        }
    }
    return sum + block;
}

enum { READS = 1, WRITES = 2 };

// Of each group of attributes, by its number: what it rules out.
typedef SP_VEC(uint8_t) attribute_groups;

static attribute_groups read_groups(sp_arena *arena, const char *module) {
    static const char lead[] = "\nattributes #";
    attribute_groups groups = {0};
    for (const char *at = module; (at = strstr(at, lead));) {
        at += strlen(lead);
        const char *effects = field_of(at, " memory(");
        const char *end = effects ? strchrnul(effects, ')') : NULL;
        if (strtoul(at, NULL, 10) != groups.count)
            break;
        SP_PUSH(arena, groups,
                (uint8_t)(!effects ? 0
                                   : (has(effects, end, "read") ? 0 : READS) |
                                         (has(effects, end, "write") ? 0 : WRITES)));
    }
    return groups;
}

static unsigned plain_effects(const char *line, const char *end) {
    if (has(line, end, " @llvm.memcpy.") || has(line, end, " @llvm.memmove."))
        return READS | WRITES;
    if (sp_starts_with(line, "  store ") || has(line, end, " @llvm.memset."))
        return WRITES;
    return has(line, end, " = load ") ? READS : 0;
}

// A function pass learns from another body only whether that reads or writes at all, and which
// internal variables. No callee of an excerpt touches those. So the attributes say it all, if the
// body plainly does whatever they allow. Returns where they stand in the `define`, or else NULL.
static const char *sufficient_attributes(const attribute_groups *groups, const char *define) {
    const char *line = next_line(define), *group = memrchr(define, '#', (size_t)(line - define));
    unsigned long number = group && group[-1] == ' ' ? strtoul(group + 1, NULL, 10) : ULONG_MAX;
    if (number >= groups->count)
        return NULL;
    unsigned known = groups->at[number];
    for (const char *end; *line && *line != '}' && known != (READS | WRITES); line = end)
        known |= plain_effects(line, end = next_line(line));
    return known == (READS | WRITES) ? group : NULL;
}

// Returns the line after the function. One that is internal must not pass for the library's.
static const char *write_stub(FILE *out, const char *define, const char *attributes) {
    const char *body = next_line(define), *split = attributes ? attributes : body;
    fwrite(define, 1, (size_t)(split - define), out);
    if (attributes &&
        (sp_starts_with(define, INTERNAL) || sp_starts_with(define, "define private ")))
        fputs("nobuiltin ", out);
    fwrite(split, 1, (size_t)(body - split), out);
    fputs(attributes ? "}\n" : "  unreachable\n}\n", out);
    const char *end = strstr(body - 1, "\n}");
    return end ? next_line(end + 1) : strchr(body, 0);
}

// A pass on one function knows nothing of its callers, so it need not stay internal. Where a global
// holds the address of a block, no body can go.
static char *without_other_bodies(sp_arena *arena, const char *module, const char *function,
                                  bool sees_bodies) {
    attribute_groups groups = sees_bodies ? (attribute_groups){0} : read_groups(arena, module);
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    bool has_labels = false;
    for (const char *line = module, *end; *line; line = end) {
        bool own = defines(line, function);
        if (!own && !has_labels && sp_starts_with(line, "define ")) {
            end = write_stub(out, line, sufficient_attributes(&groups, line));
            continue;
        }
        end = next_line(line);
        has_labels |= *line == '@' && has(line, end, "blockaddress(");
        if (own && sp_starts_with(line, INTERNAL)) {
            fputs("define ", out);
            line += strlen(INTERNAL);
        }
        fwrite(line, 1, (size_t)(end - line), out);
    }
    return sp_text_close(&stream);
}

const char *sp_printed_excerpt(sp_arena *arena, const char *module, const char *function,
                               bool sees_bodies) {
    sp_arena scratch = {0};
    char *stubbed = without_other_bodies(&scratch, module, function, sees_bodies);
    char *cut =
        sp_llvm_excerpt_of(sp_llvm_outline_of(&scratch, stubbed), function, function, true).text;
    const char *text = cut ? sp_format(arena, "%s!" SP_LLVM_EXCERPT " = !{}\n", cut) : NULL;
    free(cut);
    free(stubbed);
    sp_arena_free(&scratch);
    return text;
}
