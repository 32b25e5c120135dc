// The module is split into entities: globals, functions, types, attribute groups, metadata and
// comdats. One begins where a line, outside any brackets, starts as only an entity can.
#include "bridge/llvm/excerpt.h"

#include <ctype.h>
#include <string.h>

#include "core/base/format.h"
#include "core/base/map.h"
#include "core/base/stream.h"
#include "core/base/words.h"

static const char keywords[] =
    "define declare attributes target source_filename module uselistorder uselistorder_bb";
static const char linkages[] =
    "private internal available_externally linkonce weak linkonce_odr weak_odr external";
// What may follow a function's attributes in a definition, and not in a declaration.
static const char body_words[] = "{ section partition comdat prefix prologue personality";
// Through these, a compile unit reaches the debug information of the whole module.
static const char unit_lists[] = "enums retainedTypes globals imports macros";

typedef struct token {
    const char *at;
    size_t length; // 0 at the end of the text
    bool starts_line;
} token;

typedef struct entity {
    const char *start, *end;
    token name;
    bool has_body, is_hollow, is_internal, is_constant, is_alias, is_unit;
} entity;

struct sp_llvm_outline {
    SP_VEC(entity *) common; // what every excerpt has
    sp_map by_name;
};

static const char *past_blanks(const char *at, bool *starts_line) {
    for (;;) {
        const char *end = *at == '/' && at[1] == '*' ? strstr(at, "*/") : NULL;
        *starts_line |= *at == '\n';
        if (end)
            at = end + 2;
        else if (*at == ';')
            at = strchrnul(at, '\n');
        else if (isspace((unsigned char)*at))
            at++;
        else
            return at;
    }
}

// A word or a string, with its sigil; or else one character.
static token token_at(const char *text) {
    token t = {0};
    const char *end = t.at = past_blanks(text, &t.starts_line);
    end += *end && strchr("@%!#$", *end);
    if (*end == '"') {
        end = strchrnul(end + 1, '"');
        end += *end == '"';
    } else {
        while (isalnum((unsigned char)*end) || (*end && strchr("-$._", *end)))
            end++;
    }
    t.length = end > t.at ? (size_t)(end - t.at) : *t.at != '\0';
    return t;
}

static token next(token t) {
    return token_at(t.at + t.length);
}

static bool is(token t, const char *words) {
    return sp_among_words(words, t.at, t.length);
}

static int nesting(token t) {
    return t.length != 1 ? 0 : strchr("([{", *t.at) ? 1 : strchr(")]}", *t.at) ? -1 : 0;
}

static bool is_name(token t) {
    return t.length > 1 && strchr("@%!#$", *t.at);
}

// The sigil, and the name without quotes and escapes. A name holds no zero byte.
static char *key_of(sp_arena *arena, token t) {
    char *key = sp_strndup(arena, t.at, t.length), *to = key + 1;
    if (*to != '"')
        return key;
    for (const char *from = key + 2; *from && *from != '"';) {
        bool is_hex =
            *from == '\\' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        size_t length = is_hex ? 3 : sp_starts_with(from, "\\\\") ? 2 : 1;
        *to++ = (char)(is_hex ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
        from += length;
    }
    *to = '\0';
    return key;
}

static bool starts_entity(token t) {
    return t.starts_line &&
           (is(t, keywords) || ((is_name(t) || *t.at == '^') && *next(t).at == '='));
}

// Leaves `t` at the start of the next.
static entity read_entity(token *t) {
    entity e = {.start = t->at, .has_body = is(*t, "define")};
    bool has_name = is_name(*t) || is(*t, "define declare attributes");
    int depth = 0;
    do {
        if (has_name && !e.name.length && is_name(*t) && (t->at == e.start || strchr("@#", *t->at)))
            e.name = *t;
        if (!depth) {
            e.is_internal |= is(*t, "private internal");
            e.is_constant |= is(*t, "constant");
            e.is_alias |= is(*t, "alias ifunc");
            e.is_unit |= is(*t, "!DICompileUnit");
        }
        depth += nesting(*t);
        e.is_hollow = e.has_body && *t->at == '}' && e.end[-1] == '{';
        e.end = t->at + t->length;
        *t = next(*t);
    } while (t->length && (depth > 0 || !starts_entity(*t)));
    return e;
}

sp_llvm_outline *sp_llvm_outline_of(sp_arena *arena, const char *text) {
    sp_llvm_outline *outline = SP_NEW(arena, sp_llvm_outline);
    for (token t = token_at(text); t.length;) {
        bool is_common = is(t, "target !llvm.module.flags !llvm.dbg.cu");
        entity found = read_entity(&t), *e = sp_memdup(arena, &found, sizeof found);
        if (is_common)
            SP_PUSH(arena, outline->common, e);
        if (e->name.length) {
            const char *key = key_of(arena, e->name);
            *sp_map_slot(arena, &outline->by_name, key, strlen(key)) = e;
        }
    }
    return outline;
}

typedef struct part {
    const entity *entity;
    bool whole; // a function that is not whole is only declared
    char *text;
} part;

typedef struct cutter {
    sp_arena arena;
    const sp_llvm_outline *outline;
    const entity *renamed; // may be NULL
    const char *new_name;
    bool with_callees;
    sp_map parts_by_entity;
    SP_VEC(part *) parts;
    SP_VEC(part *) unwritten;
} cutter;

static void include(cutter *c, const entity *e, bool whole) {
    if (!e)
        return;
    whole = whole || !e->has_body || (c->with_callees && !e->is_hollow);
    void **slot = sp_map_slot(&c->arena, &c->parts_by_entity, &e->start, sizeof e->start);
    part *p = *slot;
    if (p && (p->whole || !whole))
        return;
    if (!p) {
        p = *slot = SP_NEW(&c->arena, part);
        SP_PUSH(&c->arena, c->parts, p);
    }
    *p = (part){e, whole, NULL};
    SP_PUSH(&c->arena, c->unwritten, p);
}

static const entity *named(const cutter *c, const char *key) {
    return sp_map_get(&c->outline->by_name, key, strlen(key));
}

static void write_global_name(FILE *out, const char *name) {
    fputs("@\"", out);
    for (; *name; name++) {
        if (isprint((unsigned char)*name) && !strchr("\"\\", *name))
            fputc(*name, out);
        else
            fprintf(out, "\\%02X", (unsigned char)*name);
    }
    fputc('"', out);
}

// A numbered global gets its number for a name, since the numbers before it may be gone.
static void write_token(cutter *c, FILE *out, const part *p, token t) {
    const entity *meant = is_name(t) ? named(c, key_of(&c->arena, t)) : NULL;
    if (meant && meant == c->renamed)
        write_global_name(out, c->new_name);
    else if (*t.at == '@' && isdigit((unsigned char)t.at[1]))
        write_global_name(out, key_of(&c->arena, t) + 1);
    else
        fwrite(t.at, 1, t.length, out);
    include(c, meant, p->entity->is_alias);
    if (is(t, "comdat") && p->entity->name.length) {
        char *namesake = key_of(&c->arena, p->entity->name);
        *namesake = '$';
        include(c, named(c, namesake), false);
    }
}

static void write_whole(cutter *c, FILE *out, const part *p) {
    const char *written = p->entity->start;
    for (token t = token_at(written); t.length && t.at < p->entity->end; t = next(t)) {
        token field = next(t);
        if (p->entity->is_unit && *t.at == ',' && is(field, unit_lists) &&
            is_name(next(next(field)))) {
            t = next(next(field));
        } else {
            fwrite(written, 1, (size_t)(t.at - written), out);
            if (p->entity->is_hollow && t.at + t.length == p->entity->end)
                fputs("  unreachable\n", out); // an alias needs a definition
            write_token(c, out, p, t);
        }
        written = t.at + t.length;
    }
}

static void write_declaration(cutter *c, FILE *out, const part *p) {
    const entity *e = p->entity;
    token t = token_at(e->start);
    const char *written = t.at + t.length;
    fputs("declare", out);
    int depth = 0;
    for (t = next(t); t.length && t.at < e->end; t = next(t)) {
        if (!depth && t.at > e->name.at && (*t.at == '!' || is(t, body_words)))
            break;
        if (depth || !is(t, linkages)) {
            fwrite(written, 1, (size_t)(t.at - written), out);
            write_token(c, out, p, t);
        }
        depth += nesting(t);
        written = t.at + t.length;
    }
}

static int by_place(const void *a, const void *b) {
    const char *first = (*(part *const *)a)->entity->start;
    const char *second = (*(part *const *)b)->entity->start;
    return (first > second) - (first < second);
}

static sp_llvm_excerpt cut(cutter *c, const entity *function) {
    include(c, function, true);
    for (uint32_t i = 0; i < c->outline->common.count; i++)
        include(c, c->outline->common.at[i], true);
    sp_text_stream stream;
    for (uint32_t i = 0; i < c->unwritten.count; i++) {
        part *p = c->unwritten.at[i];
        (p->whole ? write_whole : write_declaration)(c, sp_text_open(&stream), p);
        p->text = sp_strdup(&c->arena, sp_text_close(&stream));
        free(stream.text);
    }
    qsort((void *)c->parts.at, c->parts.count, sizeof(part *), by_place);
    FILE *out = sp_text_open(&stream);
    bool is_closed = true;
    for (uint32_t i = 0; i < c->parts.count; i++) {
        const part *p = c->parts.at[i];
        fprintf(out, "%s\n", p->text);
        is_closed &= p->whole && (!p->entity->is_internal || p->entity->is_constant);
    }
    return (sp_llvm_excerpt){sp_text_close(&stream), is_closed};
}

sp_llvm_excerpt sp_llvm_excerpt_of(const sp_llvm_outline *outline, const char *function,
                                   const char *as, bool with_callees) {
    cutter c = {.outline = outline, .new_name = as, .with_callees = with_callees};
    const entity *wanted = named(&c, sp_format(&c.arena, "@%s", function));
    c.renamed = strcmp(function, as) != 0 ? wanted : NULL;
    sp_llvm_excerpt excerpt = wanted && wanted->has_body ? cut(&c, wanted) : (sp_llvm_excerpt){0};
    sp_arena_free(&c.arena);
    return excerpt;
}
