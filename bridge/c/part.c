#include "bridge/c/part.h"

#include <stdlib.h>

#include "bridge/source/text.h"
#include "core/base/format.h"
#include "core/base/words.h"

const sp_c_input sp_c_inputs[] = {
    {"h", "void *h", 0},        {"k", "void *k", 0},         {"x", "u64 x", UINT64_MAX},
    {"y", "u64 y", UINT64_MAX}, {"i", "int i", SP_C_MOST_I}, {"n", "int n", SP_C_MOST_N},
    {"c", "int c", 1},          {"d", "_Bool d", 1},         {NULL, NULL, 0},
};

typedef struct reader {
    sp_arena *arena;
    sp_c_part all;
    char *rest;
} reader;

// One that is lost gets a stand-in, since the part will not be whole if it is used.
static const sp_c_type *type_named(const reader *r, const char *name) {
    for (uint32_t i = 0; i < r->all.declarations.count; i++) {
        const sp_c_declaration *known = &r->all.declarations.at[i];
        if (known->role == SP_C_TYPE && !strcmp(known->type->name, name))
            return known->type;
    }
    return sp_c_basic_type(sp_c_basic_type(name) ? name : "int");
}

static const sp_c_type *with_lengths(sp_arena *arena, const sp_c_type *type, const char *text) {
    const char *bracket = strchr(text, '[');
    return bracket ? sp_c_array_of(arena, with_lengths(arena, type, bracket + 1),
                                   (uint32_t)strtoul(bracket + 1, NULL, 10))
                   : type;
}

// Such as "short a[2][3]", "int b : 3" or "int  : 3".
static sp_c_member read_declarator(const reader *r, const char *text) {
    const char *colon = strstr(text, " : "), *end = colon ? colon : text + strcspn(text, "[;\n");
    const char *name = end;
    while (name > text + 1 && name[-1] != ' ')
        name--;
    const sp_c_type *base = type_named(r, sp_strndup(r->arena, text, (size_t)(name - 1 - text)));
    return (sp_c_member){name < end ? sp_strndup(r->arena, name, (size_t)(end - name)) : NULL,
                         with_lengths(r->arena, base, end),
                         .width = colon ? (uint32_t)strtoul(colon + 3, NULL, 10) : 0};
}

static const sp_c_type *read_record(const reader *r, const char *name, const char *text) {
    char *lines = sp_strdup(r->arena, text), *head = strsep(&lines, "\n");
    bool is_struct = sp_starts_with(head, "struct");
    sp_c_type *record = SP_NEW(r->arena, sp_c_type);
    record->name = sp_format(r->arena, "%s %s", is_struct ? "struct" : "union", name);
    record->kind = is_struct ? SP_C_STRUCT : *name == 'V' ? SP_C_VARIANT : SP_C_UNION;
    record->is_packed = strstr(head, "packed");
    record->is_reversed = strstr(head, "REVERSED");
    for (char *line; (line = strsep(&lines, "\n")) && *line && *line != '}';)
        sp_c_add_member(r->arena, record, read_declarator(r, line));
    return record;
}

static int opened_by(const char *line) {
    int open = 0;
    for (; *line; line++)
        open += (*line == '{') - (*line == '}');
    return open;
}

// With the lines that follow, until its braces are closed.
static char *read_group(reader *r, const char *first) {
    char *text = sp_format(r->arena, "%s\n", first + (*first == '!'));
    for (int open = opened_by(first); open > 0 && r->rest;) {
        const char *line = strsep(&r->rest, "\n");
        open += opened_by(line);
        text = sp_format(r->arena, "%s%s\n", text, line + (*line == '!'));
    }
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = '\n';
    return text;
}

static sp_c_declaration read_declaration(reader *r, char *line) {
    const char *mark = strsep(&line, " ");
    sp_c_declaration made = {.is_restricted = !strcmp(mark, "@restrict")};
    if (!strcmp(mark, "@type") || !strcmp(mark, "@static")) {
        made.role = !strcmp(mark, "@type") ? SP_C_TYPE : SP_C_STATIC;
        made.name = strsep(&line, " ");
        made.text = read_group(r, line);
        made.type = made.role == SP_C_TYPE ? read_record(r, made.name, made.text) : NULL;
        return made;
    }
    sp_c_member object = read_declarator(r, line);
    made.role = !strcmp(mark, "@global") ? SP_C_GLOBAL : SP_C_POINTER;
    made.name = object.name;
    made.type = object.type;
    made.text = sp_format(r->arena, "%s;\n", line);
    return made;
}

static bool declares_all(const sp_c_part *part, const char *text) {
    for (const char *end = text; (end = strchr(end, '$')); end++) {
        const char *name = end;
        while (name > text && sp_is_name_letter(name[-1]))
            name--;
        bool is_declared = false;
        for (uint32_t i = 0; i < part->declarations.count; i++)
            is_declared |= !strncmp(part->declarations.at[i].name, name, (size_t)(end + 1 - name));
        if (!is_declared)
            return false;
    }
    return true;
}

// A declaration uses only those before it.
static sp_c_part in_use(sp_arena *arena, const sp_c_part *all) {
    sp_c_part part = {.body = all->body, .has_result = sp_source_uses(all->body, "r")};
    const char *text = all->body;
    bool *is_used = SP_NEW_ARRAY(arena, bool, all->declarations.count);
    bool needs_c = sp_source_uses(all->body, "k");
    for (uint32_t i = all->declarations.count; i--;) {
        const sp_c_declaration *declared = &all->declarations.at[i];
        is_used[i] = sp_source_uses(text, declared->name);
        text = is_used[i] ? sp_format(arena, "%s%s", text, declared->text) : text;
        needs_c |= is_used[i] && declared->type && declared->type->traits & SP_C_HAS_VARIANT;
    }
    for (uint32_t i = 0; i < all->declarations.count; i++)
        if (is_used[i])
            SP_PUSH(arena, part.declarations, all->declarations.at[i]);
    for (const sp_c_input *input = sp_c_inputs; input->name; input++)
        if (sp_source_uses(part.body, input->name) || (needs_c && *input->name == 'c'))
            SP_PUSH(arena, part.inputs, input);
    part.is_whole = declares_all(&part, text);
    return part;
}

sp_c_part sp_c_read_part(sp_arena *arena, const char *text) {
    reader r = {arena, {.body = ""}, sp_strdup(arena, text)};
    for (char *line; (line = strsep(&r.rest, "\n"));) {
        if (*line == '@') {
            sp_c_declaration declared = read_declaration(&r, line);
            SP_PUSH(arena, r.all.declarations, declared);
        } else if (*line) {
            r.all.body = sp_format(arena, "%s%s", r.all.body, read_group(&r, line));
        }
    }
    return in_use(arena, &r.all);
}

const char *sp_c_parameters(sp_arena *arena, const sp_c_part *part, bool with_types) {
    const char *list = "";
    for (uint32_t i = 0; i < part->declarations.count; i++) {
        const sp_c_declaration *at = &part->declarations.at[i];
        if (at->role != SP_C_POINTER)
            continue;
        const char *name =
            sp_format(arena, "*%s%s", at->is_restricted ? "restrict " : "", at->name);
        list =
            sp_format(arena, "%s, %s", list,
                      with_types ? sp_c_declarator(arena, sp_c_pointee(at->type), name) : at->name);
    }
    for (uint32_t i = 0; i < part->inputs.count; i++)
        list = sp_format(arena, "%s, %s", list,
                         with_types ? part->inputs.at[i]->declarator : part->inputs.at[i]->name);
    return *list ? list + 2 : with_types ? "void" : "";
}
