// Expands declarations of the rule language into expressions. A use of a definition reads its body
// again with the arguments in place, and a record is just its words, so nothing of either is left
// when a pass runs. After an error the reader stands at a false end of text, and so unwinds.
#include <stdio.h>
#include <string.h>

#include "core/rules/language.h"

enum { MAX_DEPTH = 64 };

typedef struct scope {
    sp_expansion *expansion;
    const sp_declaration *owner;
    const sp_meaning *arguments;
    sp_meaning machine;
    const sp_lexeme *at;
    uint32_t depth;
    sp_error *error; // its cause is empty until something fails
} scope;

static const sp_lexeme end_of_text = {.kind = SP_LEXEME_END, .text = "the end"};

static sp_meaning expression(scope *s);

static sp_expr *node(scope *s, sp_expr_kind kind, bool is_flag, uint32_t count) {
    sp_expr *expr = sp_alloc(s->expansion->arena, 1, sizeof *expr + count * sizeof(sp_expr *));
    *expr = (sp_expr){.kind = kind, .is_flag = is_flag, .count = count};
    return expr;
}

static const sp_expr *constant(scope *s, uint64_t value, bool is_flag) {
    sp_expr *expr = node(s, SP_X_CONST, is_flag, 0);
    expr->value = value;
    return expr;
}

static uint32_t size_of(const sp_record *type) {
    return type ? type->size : 1;
}

static const sp_expr **new_words(scope *s, const sp_record *type) {
    return SP_NEW_ARRAY(s->expansion->arena, const sp_expr *, size_of(type));
}

static sp_meaning scalar(scope *s, const sp_expr *expr) {
    const sp_expr **words = new_words(s, NULL);
    words[0] = expr;
    return (sp_meaning){NULL, words};
}

static sp_meaning fail(scope *s, const sp_lexeme *token, const char *cause) {
    if (!s->error->cause[0])
        sp_fail(s->error, token->file, token->line, "%s, at `%s`", cause, token->text);
    s->at = &end_of_text;
    return scalar(s, constant(s, 0, false));
}

static const sp_lexeme *advance(scope *s) {
    return s->at == &end_of_text ? s->at : s->at++;
}

static bool take(scope *s, const char *text) {
    bool found = sp_lexeme_is(s->at, text);
    if (found)
        advance(s);
    return found;
}

static void expect(scope *s, const char *text) {
    char cause[32];
    if (take(s, text))
        return;
    snprintf(cause, sizeof cause, "expected `%s`", text);
    fail(s, s->at, cause);
}

static const sp_lexeme *name_token(scope *s) {
    if (s->at->kind == SP_LEXEME_NAME)
        return advance(s);
    fail(s, s->at, "expected a name");
    return s->at;
}

static const sp_expr *word(scope *s, sp_meaning meaning) {
    return (meaning.type ? fail(s, s->at, "a record is not a word") : meaning).words[0];
}

static const sp_expr *pair(scope *s, sp_expr_kind kind, const sp_expr *a, const sp_expr *b) {
    sp_expr *expr = node(s, kind, kind <= SP_X_AT_MOST, 2);
    expr->operands[0] = a;
    expr->operands[1] = b;
    return expr;
}

static const sp_expr *binary(scope *s, sp_expr_kind kind, const sp_expr *a, const sp_expr *b) {
    // A chain leans right, so that its first operand is reached at once.
    if ((kind == SP_X_ALL || kind == SP_X_ANY) && a->kind == kind)
        return binary(s, kind, a->operands[0], binary(s, kind, a->operands[1], b));
    if (kind >= SP_X_EQ && a->kind == SP_X_CONST && b->kind == SP_X_CONST)
        return constant(s, sp_expr_value(pair(s, kind, a, b), NULL), kind <= SP_X_AT_MOST);
    return pair(s, kind, a, b);
}

static const sp_expr *negation(scope *s, const sp_expr *a) {
    sp_expr *expr = node(s, SP_X_NOT, true, 1);
    expr->operands[0] = a;
    return expr;
}

// Numbers the words of a parameter from `*next` on.
static void bind_inputs(scope *s, sp_record_field field, uint32_t argument, const sp_expr **words,
                        uint32_t *next) {
    for (uint32_t i = 0; field.type && i < field.type->fields.count; i++) {
        sp_record_field part = field.type->fields.at[i];
        if (s->expansion->for_proof) {
            size_t size = strlen(field.name) + strlen(part.name) + 2;
            char *path = sp_alloc(s->expansion->arena, 1, size);
            snprintf(path, size, "%s.%s", field.name, part.name);
            part.name = path;
        }
        bind_inputs(s, part, argument, words, next);
    }
    if (field.type)
        return;
    sp_expr *input = node(s, SP_X_INPUT, field.is_flag, 0);
    input->argument = (uint8_t)argument;
    input->value = *next;
    input->name = field.name;
    words[(*next)++] = input;
}

static sp_meaning input(scope *s, sp_record_field param, uint32_t argument) {
    const sp_expr **words = new_words(s, param.type);
    bind_inputs(s, param, argument, words, &(uint32_t){0});
    return (sp_meaning){param.type, words};
}

static sp_meaning member(scope *s, sp_meaning record) {
    const sp_lexeme *name = name_token(s);
    const sp_expr *const *words = record.words;
    for (uint32_t i = 0; record.type && i < record.type->fields.count; i++) {
        const sp_record_field *field = &record.type->fields.at[i];
        if (sp_lexeme_is(name, field->name))
            return (sp_meaning){field->type, words};
        words += size_of(field->type);
    }
    return fail(s, name, "no such field");
}

// record{field: value, field.part: value}
static sp_meaning changed_record(scope *s, sp_meaning record) {
    const sp_expr **words = new_words(s, record.type);
    memcpy((void *)words, (const void *)record.words, size_of(record.type) * sizeof *words);
    do {
        sp_meaning field = {record.type, words};
        do
            field = member(s, field);
        while (take(s, "."));
        expect(s, ":");
        sp_meaning value = expression(s);
        if (value.type != field.type || s->error->cause[0])
            return fail(s, s->at, "the field has another type");
        for (uint32_t i = 0; i < size_of(field.type); i++)
            words[field.words - words + i] = value.words[i];
    } while (take(s, ","));
    expect(s, "}");
    return (sp_meaning){record.type, words};
}

static sp_meaning clauses(scope *s) {
    sp_expansion *expansion = s->expansion;
    const sp_expr *all = NULL;
    while (!s->error->cause[0] && !take(s, "}")) {
        bool preferred = take(s, "prefer");
        sp_clause clause = {.owner = s->owner, .label = name_token(s)};
        expect(s, ":");
        bool left_out = clause.label == expansion->left_out || (preferred && expansion->for_proof);
        uint32_t needed = expansion->needed.count;
        clause.meaning = expression(s);
        expect(s, ";");
        if (s->owner->kind == SP_D_CLAIM) {
            SP_PUSH(expansion->arena, expansion->claimed, clause);
        } else if (left_out) {
            expansion->needed.count = needed;
        } else {
            if (expansion->for_proof)
                SP_PUSH(expansion->arena, expansion->needed, clause);
            const sp_expr *part = word(s, clause.meaning);
            all = all ? binary(s, SP_X_ALL, all, part) : part;
        }
    }
    return scalar(s, !all           ? constant(s, 1, true)
                     : all->is_flag ? all
                                    : negation(s, negation(s, all)));
}

// Marks the ops that a list names, directly or through sets of ops.
static void listed_ops(scope *s, bool *listed) {
    do {
        const sp_lexeme *name = name_token(s);
        const sp_declaration *found = sp_rulebook_find(s->expansion->language, name->text);
        if (sp_lexeme_is(name, "else")) {
            listed[SP_TABLE_ELSE] = true;
        } else if (found && found->kind == SP_D_CONSTANT && found->constant < SP_OP_COUNT) {
            listed[found->constant] = true;
        } else if (found && found->kind == SP_D_OPS && s->depth < MAX_DEPTH) {
            scope set = *s;
            set.at = found->body;
            set.depth++;
            listed_ops(&set, listed);
            expect(&set, ";");
        } else {
            fail(s, name, "expected an op");
        }
    } while (take(s, ","));
}

static sp_meaning table(scope *s) {
    const sp_record *key = s->owner->param_count ? s->arguments[0].type : NULL;
    if (!key || strcmp(key->fields.at[0].name, "code") != 0)
        return fail(s, s->owner->name, "a table's first parameter must be an op or an operand");
    sp_expr *expr = node(s, SP_X_TABLE, false, SP_TABLE_KEY + 1);
    expr->name = s->owner->name->text;
    expr->operands[SP_TABLE_KEY] = s->arguments[0].words[0];
    while (!s->error->cause[0] && !take(s, "}")) {
        bool listed[SP_TABLE_KEY] = {0};
        const sp_lexeme *first = s->at;
        listed_ops(s, listed);
        expect(s, ":");
        const sp_expr *row = word(s, expression(s));
        expect(s, ";");
        for (uint32_t i = 0; i < SP_TABLE_KEY; i++) {
            if (listed[i] && expr->operands[i])
                return fail(s, first, "an op has two rows");
            expr->operands[i] = listed[i] ? row : expr->operands[i];
        }
    }
    return expr->operands[SP_TABLE_ELSE] ? scalar(s, expr)
                                         : fail(s, s->owner->name, "the table has no `else`");
}

static sp_meaning unknown(scope *s) {
    if (!s->expansion->for_proof)
        return fail(s, s->owner->name, "only a proof can use an unknown");
    bool is_flag = take(s, "flag");
    if (!is_flag)
        expect(s, "word");
    sp_expr *expr = node(s, SP_X_UNKNOWN, is_flag, s->owner->param_count);
    expr->name = s->owner->name->text;
    for (uint32_t i = 0; i < expr->count; i++)
        expr->operands[i] = word(s, s->arguments[i]);
    return scalar(s, expr);
}

static sp_meaning body(scope *caller, const sp_declaration *owner, const sp_meaning *arguments) {
    scope s = *caller;
    s.owner = owner;
    s.arguments = arguments;
    s.at = owner->body;
    if (s.depth++ == MAX_DEPTH)
        return fail(caller, owner->name, "a definition may not use itself");
    if (s.expansion->for_proof)
        SP_PUSH(s.expansion->arena, s.expansion->used, owner);
    sp_meaning meaning = owner->kind == SP_D_LET       ? expression(&s)
                         : owner->kind == SP_D_TABLE   ? table(&s)
                         : owner->kind == SP_D_UNKNOWN ? unknown(&s)
                                                       : clauses(&s);
    if (owner->kind == SP_D_LET || owner->kind == SP_D_UNKNOWN)
        expect(&s, ";");
    return s.error->cause[0] ? fail(caller, owner->name, "") : meaning;
}

static sp_meaning use(scope *s, const sp_declaration *declaration) {
    sp_meaning arguments[SP_MAX_PARAMS];
    for (uint32_t i = 0; i < declaration->param_count; i++) {
        expect(s, i ? "," : "(");
        const sp_lexeme *start = s->at;
        arguments[i] = expression(s);
        if (arguments[i].type != declaration->params[i].type)
            return fail(s, start, "the parameter has another type");
    }
    if (declaration->param_count)
        expect(s, ")");
    return s->error->cause[0] ? fail(s, s->at, "") : body(s, declaration, arguments);
}

static sp_meaning zero_record(scope *s, const sp_record *type) {
    const sp_expr **words = new_words(s, type), *zero = constant(s, 0, false);
    for (uint32_t i = 0; i < type->size; i++)
        words[i] = zero;
    return (sp_meaning){type, words};
}

static sp_meaning named(scope *s) {
    const sp_lexeme *name = name_token(s);
    for (uint32_t i = 0; i < s->owner->param_count; i++)
        if (sp_lexeme_is(name, s->owner->params[i].name))
            return s->arguments[i];
    if (sp_lexeme_is(name, "machine"))
        return s->machine;
    if (sp_lexeme_is(name, "true") || sp_lexeme_is(name, "false"))
        return scalar(s, constant(s, sp_lexeme_is(name, "true") ? 1U : 0U, true));
    const sp_declaration *found = sp_rulebook_find(s->expansion->language, name->text);
    if (!found || found->kind == SP_D_OPS)
        return fail(s, name, "nothing of this name has a value");
    if (found->kind == SP_D_CONSTANT)
        return scalar(s, constant(s, found->constant, false));
    return found->kind == SP_D_RECORD ? zero_record(s, found->record) : use(s, found);
}

static sp_meaning primary(scope *s) {
    if (take(s, "!"))
        return scalar(s, negation(s, word(s, primary(s))));
    if (take(s, "-"))
        return scalar(s, binary(s, SP_X_SUB, constant(s, 0, false), word(s, primary(s))));
    if (s->at->kind == SP_LEXEME_NUMBER)
        return scalar(s, constant(s, advance(s)->number, false));
    bool grouped = take(s, "(");
    sp_meaning meaning = grouped ? expression(s) : named(s);
    if (grouped)
        expect(s, ")");
    while (sp_lexeme_is(s->at, ".") || sp_lexeme_is(s->at, "{"))
        meaning = sp_lexeme_is(advance(s), ".") ? member(s, meaning) : changed_record(s, meaning);
    return meaning;
}

// Unlike in C, the bit operators bind more tightly than the comparisons.
static const struct infix {
    const char *sign;
    uint32_t level;
    sp_expr_kind kind;
    bool swapped, negated;
} operators[] = {
    {"||", 1, SP_X_ANY, false, false},     {"&&", 2, SP_X_ALL, false, false},
    {"==", 3, SP_X_EQ, false, false},      {"!=", 3, SP_X_EQ, false, true},
    {"<", 3, SP_X_LESS, false, false},     {">", 3, SP_X_LESS, true, false},
    {"<=", 3, SP_X_AT_MOST, false, false}, {">=", 3, SP_X_AT_MOST, true, false},
    {"|", 4, SP_X_OR, false, false},       {"^", 5, SP_X_XOR, false, false},
    {"&", 6, SP_X_AND, false, false},      {"<<", 7, SP_X_SHL, false, false},
    {">>", 7, SP_X_SHR, false, false},     {"+", 8, SP_X_ADD, false, false},
    {"-", 8, SP_X_SUB, false, false},
};

static sp_meaning operation(scope *s, uint32_t level) {
    sp_meaning left = primary(s);
    for (size_t i = 0; i < SP_COUNT_OF(operators);) {
        const struct infix *found = &operators[i++];
        if (found->level < level || !take(s, found->sign))
            continue;
        const sp_expr *a = word(s, left), *b = word(s, operation(s, found->level + 1));
        const sp_expr *expr =
            binary(s, found->kind, found->swapped ? b : a, found->swapped ? a : b);
        left = scalar(s, found->negated ? negation(s, expr) : expr);
        i = 0;
    }
    return left;
}

static sp_meaning choice(scope *s, const sp_expr *condition) {
    sp_meaning then = expression(s);
    expect(s, ":");
    sp_meaning otherwise = expression(s);
    if (then.type != otherwise.type)
        return fail(s, s->at, "the two choices differ in type");
    const sp_expr **words = new_words(s, then.type);
    for (uint32_t i = 0; i < size_of(then.type); i++) {
        const sp_expr *a = then.words[i], *b = otherwise.words[i];
        sp_expr *expr = node(s, SP_X_CHOOSE, a->is_flag && b->is_flag, 3);
        expr->operands[0] = condition;
        expr->operands[1] = a;
        expr->operands[2] = b;
        words[i] = a == b ? a : expr;
    }
    return (sp_meaning){then.type, words};
}

static sp_meaning expression(scope *s) {
    sp_meaning left = operation(s, 1);
    if (take(s, "?"))
        return choice(s, word(s, left));
    if (!take(s, "->"))
        return left;
    const sp_expr *premise = negation(s, word(s, left));
    return scalar(s, binary(s, SP_X_ANY, premise, word(s, expression(s))));
}

bool sp_expand(sp_expansion *expansion, const sp_declaration *declaration, sp_meaning *meaning,
               sp_error *error) {
    scope s = {.expansion = expansion, .error = error};
    sp_meaning arguments[SP_MAX_PARAMS];
    error->cause[0] = '\0';
    const sp_record *machine = sp_rulebook_find(expansion->language, "machine")->record;
    s.machine = input(&s, (sp_record_field){"machine", machine, false}, 0);
    for (uint32_t i = 0; i < declaration->param_count; i++)
        arguments[i] = input(&s, declaration->params[i], i + 1);
    *meaning = body(&s, declaration, arguments);
    return !error->cause[0];
}
