// Splits a text of the rule language into tokens and declarations.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/rules/language.h"

typedef struct reader {
    sp_rulebook *language;
    const sp_lexeme *at;
    sp_error *error;
} reader;

bool sp_lexeme_is(const sp_lexeme *token, const char *text) {
    return token->text[0] == text[0] && token->kind != SP_LEXEME_STRING &&
           strcmp(token->text, text) == 0;
}

const sp_declaration *sp_rulebook_find(const sp_rulebook *language, const char *name) {
    return sp_map_get(&language->by_name, name, strlen(name));
}

static sp_declaration *built_in(sp_rulebook *language, sp_declaration_kind kind, const char *name) {
    sp_declaration *declaration = SP_NEW(&language->arena, sp_declaration);
    declaration->kind = kind;
    *sp_map_slot(&language->arena, &language->by_name, name, strlen(name)) = declaration;
    return declaration;
}

static sp_record *add_record(sp_rulebook *language, const char *name) {
    sp_record *record = SP_NEW(&language->arena, sp_record);
    record->name = name;
    built_in(language, SP_D_RECORD, name)->record = record;
    return record;
}

static void add_field(sp_rulebook *language, sp_record *record, const char *name, const char *type,
                      bool is_flag) {
    const sp_record *part = type ? sp_rulebook_find(language, type)->record : NULL;
    SP_PUSH(&language->arena, record->fields, (sp_record_field){name, part, is_flag});
    record->size += part ? part->size : 1;
}

static void add_built_ins(sp_rulebook *language) {
    sp_record *record;
#define SP_RECORD(name, ...)                                                                       \
    record = add_record(language, #name);                                                          \
    __VA_ARGS__
#define SP_WORD(name) add_field(language, record, #name, NULL, false);
#define SP_FLAG(name) add_field(language, record, #name, NULL, true);
#define SP_PART(type, name) add_field(language, record, #name, #type, false);
#define SP_CONSTANT(name, value) built_in(language, SP_D_CONSTANT, #name)->constant = (value);
#include "core/rules/facts.def"
#define SP_OP(name, ...) built_in(language, SP_D_CONSTANT, #name)->constant = SP_OP_##name;
#include "core/ir/ops.def"
    built_in(language, SP_D_CONSTANT, "OP_COUNT")->constant = SP_OP_COUNT;
}

static size_t token_length(const char *at, sp_lexeme_kind *kind) {
    static const char *const pairs[] = {"->", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"};
    size_t length = 0;
    if (*at == '"') {
        *kind = SP_LEXEME_STRING;
        length = 1 + strcspn(at + 1, "\"\n");
        return length + (at[length] == '"');
    }
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    *kind = !length                       ? SP_LEXEME_SIGN
            : isdigit((unsigned char)*at) ? SP_LEXEME_NUMBER
                                          : SP_LEXEME_NAME;
    for (size_t i = 0; !length && i < SP_COUNT_OF(pairs); i++)
        length = at[0] == pairs[i][0] && at[1] == pairs[i][1] ? 2 : 0;
    return length ? length : 1;
}

// The last token is SP_LEXEME_END.
static const sp_lexeme *split(sp_arena *arena, sp_rule_text source, sp_error *error) {
    SP_VEC(sp_lexeme) tokens = {0};
    sp_lexeme token = {.line = 1, .file = source.file};
    for (const char *at = source.text; *at;) {
        if (*at == '#' || isspace((unsigned char)*at)) {
            token.line += *at == '\n';
            at += *at == '#' ? strcspn(at, "\n") : 1;
            continue;
        }
        size_t length = token_length(at, &token.kind), quotes = token.kind == SP_LEXEME_STRING;
        char *end = NULL;
        token.number = token.kind == SP_LEXEME_NUMBER ? strtoull(at, &end, 0) : 0;
        if ((end && end != at + length) || (quotes && (length < 2 || at[length - 1] != '"'))) {
            sp_fail(error, token.file, token.line, "cannot read `%.*s`", (int)length, at);
            return NULL;
        }
        token.text = sp_strndup(arena, at + quotes, length - 2 * quotes);
        SP_PUSH(arena, tokens, token);
        at += length;
    }
    SP_PUSH(arena, tokens, (sp_lexeme){SP_LEXEME_END, token.line, token.file, "the end", 0});
    return tokens.at;
}

static bool expected(reader *r, const char *what) {
    return sp_fail(r->error, r->at->file, r->at->line, "expected %s, found `%s`", what,
                   r->at->text);
}

static bool take(reader *r, const char *text) {
    bool found = sp_lexeme_is(r->at, text);
    r->at += found;
    return found;
}

static bool read_param(reader *r, sp_record_field *param) {
    if (r->at->kind != SP_LEXEME_NAME)
        return expected(r, "a parameter");
    param->name = r->at++->text;
    if (!take(r, ":"))
        return true;
    param->is_flag = take(r, "flag");
    if (param->is_flag)
        return true;
    const sp_declaration *type = sp_rulebook_find(r->language, r->at->text);
    if (!type || type->kind != SP_D_RECORD)
        return expected(r, "`flag` or a record of facts.def");
    param->type = type->record;
    r->at++;
    return true;
}

static bool read_params(reader *r, sp_declaration *declaration) {
    if (!take(r, "("))
        return true;
    do {
        if (declaration->param_count == SP_MAX_PARAMS)
            return expected(r, "fewer parameters");
        if (!read_param(r, &declaration->params[declaration->param_count++]))
            return false;
    } while (take(r, ","));
    return take(r, ")") || expected(r, "`)`");
}

static bool skip_body(reader *r, sp_declaration *declaration) {
    bool braced = declaration->kind == SP_D_CONDITION || declaration->kind == SP_D_TABLE ||
                  declaration->kind == SP_D_CLAIM;
    if (!take(r, braced ? "{" : "="))
        return expected(r, braced ? "`{`" : "`=`");
    declaration->body = r->at;
    for (int depth = 0; depth || !take(r, braced ? "}" : ";"); r->at++) {
        if (r->at->kind == SP_LEXEME_END)
            return expected(r, braced ? "`}`" : "`;`");
        depth += sp_lexeme_is(r->at, "{") - sp_lexeme_is(r->at, "}");
    }
    return true;
}

static bool read_name(reader *r, sp_declaration *declaration) {
    sp_rulebook *language = r->language;
    declaration->name = r->at;
    if (declaration->kind == SP_D_CLAIM) {
        for (int i = 0; i < SP_MAX_TITLES; i++, r->at++)
            if (r->at->kind != SP_LEXEME_STRING)
                return expected(r, "the claim's passes, rule and title, each in quotes");
        SP_PUSH(&language->arena, language->claims, declaration);
        return true;
    }
    const char *name = r->at->text;
    if (r->at->kind != SP_LEXEME_NAME || sp_rulebook_find(language, name))
        return expected(r, "a new name");
    *sp_map_slot(&language->arena, &language->by_name, name, strlen(name)) = declaration;
    r->at++;
    return true;
}

static bool read_declaration(reader *r) {
    static const char *const keywords[] = {
        [SP_D_LET] = "let",     [SP_D_OPS] = "ops",         [SP_D_CONDITION] = "condition",
        [SP_D_TABLE] = "table", [SP_D_UNKNOWN] = "unknown", [SP_D_CLAIM] = "claim"};
    for (sp_declaration_kind kind = SP_D_LET; kind <= SP_D_CLAIM; kind++) {
        if (!take(r, keywords[kind]))
            continue;
        sp_declaration *declaration = SP_NEW(&r->language->arena, sp_declaration);
        declaration->kind = kind;
        return read_name(r, declaration) && read_params(r, declaration) &&
               skip_body(r, declaration);
    }
    return expected(r, "a declaration");
}

bool sp_rulebook_read(sp_rulebook *language, sp_rule_text source, sp_error *error) {
    if (!language->by_name.count)
        add_built_ins(language);
    reader r = {language, split(&language->arena, source, error), error};
    while (r.at && r.at->kind != SP_LEXEME_END)
        if (!read_declaration(&r))
            return false;
    return r.at != NULL;
}
