// The rule language, which docs/adding-a-rule.md describes. A text is a list of declarations. They
// are kept as tokens, and expanded where they are used, so a definition becomes one expression
// over the words of its arguments.
#ifndef SP_CORE_RULES_LANGUAGE_H
#define SP_CORE_RULES_LANGUAGE_H

#include "core/base/error.h"
#include "core/base/map.h"
#include "core/rules/expr.h"

enum { SP_MAX_PARAMS = 8, SP_MAX_TITLES = 3 };

typedef struct sp_rule_text {
    const char *file, *text;
} sp_rule_text;

typedef enum sp_lexeme_kind {
    SP_LEXEME_END,
    SP_LEXEME_NAME,
    SP_LEXEME_NUMBER,
    SP_LEXEME_STRING,
    SP_LEXEME_SIGN,
} sp_lexeme_kind;

typedef struct sp_lexeme {
    sp_lexeme_kind kind;
    uint32_t line;
    const char *file, *text;
    uint64_t number;
} sp_lexeme;

typedef struct sp_record_field {
    const char *name;
    const struct sp_record *type; // NULL for a word or a flag
    bool is_flag;
} sp_record_field;

typedef struct sp_record {
    const char *name;
    uint32_t size; // in words
    SP_VEC(sp_record_field) fields;
} sp_record;

typedef enum sp_declaration_kind {
    SP_D_CONSTANT,
    SP_D_RECORD,
    SP_D_LET,
    SP_D_OPS,
    SP_D_CONDITION,
    SP_D_TABLE,
    SP_D_UNKNOWN,
    SP_D_CLAIM,
} sp_declaration_kind;

typedef struct sp_declaration {
    sp_declaration_kind kind;
    const sp_lexeme *name; // of a claim, the first of its SP_MAX_TITLES strings
    const sp_lexeme *body;
    uint32_t param_count;
    sp_record_field params[SP_MAX_PARAMS];
    uint64_t constant;
    const sp_record *record;
} sp_declaration;

// A zeroed one is empty. Free it through its arena.
typedef struct sp_rulebook {
    sp_arena arena;
    sp_map by_name;
    SP_VEC(const sp_declaration *) claims;
} sp_rulebook;

// Adds the declarations of a text, which may use those that came before it.
bool sp_rulebook_read(sp_rulebook *language, sp_rule_text source, sp_error *error);
// NULL where there is none.
const sp_declaration *sp_rulebook_find(const sp_rulebook *language, const char *name);
bool sp_lexeme_is(const sp_lexeme *token, const char *text);

// A word, or a record of them.
typedef struct sp_meaning {
    const sp_record *type;
    const sp_expr *const *words;
} sp_meaning;

// A labelled line of a condition or a claim.
typedef struct sp_clause {
    const sp_declaration *owner;
    const sp_lexeme *label;
    sp_meaning meaning;
} sp_clause;

// Zero it but for the first two fields.
typedef struct sp_expansion {
    const sp_rulebook *language;
    sp_arena *arena;
    bool for_proof;            // leaves out what conditions only `prefer`
    const sp_lexeme *left_out; // the label of one more clause to leave out
    SP_VEC(sp_clause) needed;  // for a proof, the clauses of the conditions that were expanded
    SP_VEC(sp_clause) claimed; // the clauses of a claim
    SP_VEC(const sp_declaration *) used; // for a proof, each declaration as it was expanded
} sp_expansion;

// Expands a declaration over its own parameters: the nth is argument n + 1.
bool sp_expand(sp_expansion *expansion, const sp_declaration *declaration, sp_meaning *meaning,
               sp_error *error);

#endif
