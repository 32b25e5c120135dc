// Reads the model and the claims, and holds them to their form.
#include "verify/rules/claims.h"

#include <string.h>

#include "core/base/embed.h"
#include "core/passes/machine/pipeline.h"

SP_EMBED(sp_model_proof, "verify/rules/model.proof");
SP_EMBED(sp_walks_proof, "verify/rules/walks.proof");
SP_EMBED(sp_counts_proof, "verify/rules/counts.proof");
SP_EMBED(sp_rules_proof, "verify/rules/rules.proof");
SP_EMBED(sp_machine_model_proof, "verify/rules/machine_model.proof");
SP_EMBED(sp_machine_proof, "verify/rules/machine.proof");

// The models come first.
enum { MODELS = 2 };
static const sp_rule_text texts[] = {{"verify/rules/model.proof", sp_model_proof},
                                     {"verify/rules/machine_model.proof", sp_machine_model_proof},
                                     {"verify/rules/machine.proof", sp_machine_proof},
                                     {"verify/rules/walks.proof", sp_walks_proof},
                                     {"verify/rules/counts.proof", sp_counts_proof},
                                     {"verify/rules/rules.proof", sp_rules_proof}};

bool sp_lists(const char *list, const char *word) {
    for (size_t length; *list; list += length + strspn(list + length, " ")) {
        length = strcspn(list, " ");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static sp_expansion new_expansion(sp_rulebook *language, const sp_lexeme *left_out) {
    return (sp_expansion){
        .language = language, .arena = &language->arena, .for_proof = true, .left_out = left_out};
}

// What a claim uses of the model must expand without the passes' definitions.
static bool model_stands_alone(sp_rulebook *model, const sp_claim *claim, sp_map *seen,
                               sp_error *error) {
    for (uint32_t i = 0; i < claim->expansion.used.count; i++) {
        const sp_lexeme *name = claim->expansion.used.at[i]->name;
        if (name->file != texts[0].file && name->file != texts[1].file)
            continue;
        void **slot = sp_map_slot(&model->arena, seen, name->text, strlen(name->text));
        sp_expansion expansion = new_expansion(model, NULL);
        if (!*slot &&
            !sp_expand(&expansion, sp_rulebook_find(model, name->text), &(sp_meaning){0}, error))
            return false;
        *slot = model;
    }
    return true;
}

static bool check_clause(const sp_clause *clause, sp_error *error) {
    const sp_lexeme *label = clause->label;
    const sp_record *type = clause->meaning.type;
    bool fits =
        sp_lexeme_is(label, "example")
            ? type && sp_lists("op piece", type->name)
            : !type &&
                  (sp_lists("given show bitwise hope", label->text) ||
                   (sp_lexeme_is(label, "each") && clause->meaning.words[0]->kind == SP_X_INPUT));
    return fits || sp_fail(error, label->file, label->line,
                           "expected `given`, `show`, `hope` or `bitwise` with a truth value, "
                           "`each` with an op's "
                           "code, or `example` with an op or a piece");
}

// A misspelt pass would silently lose the claim.
static bool names_only_passes(const char *list) {
    char name[64];
    int length, count = 0;
    for (; sscanf(list, "%63s%n", name, &length) == 1; list += length, count++)
        if (!sp_listed_pass_named(name))
            return false;
    return count > 0;
}

static bool check_form(const sp_claim *claim, sp_error *error) {
    const sp_lexeme *name = claim->declaration->name;
    bool shows = false;
    for (uint32_t i = 0; i < claim->expansion.claimed.count; i++) {
        if (!check_clause(&claim->expansion.claimed.at[i], error))
            return false;
        shows |= sp_lexeme_is(claim->expansion.claimed.at[i].label, "show");
    }
    return (shows && names_only_passes(claim->passes)) ||
           sp_fail(error, name->file, name->line,
                   "a claim needs a `show`, and a list of passes that names nothing else");
}

static bool expand_claims(sp_claims *claims, sp_rulebook *model, sp_error *error) {
    sp_rulebook *language = &claims->definitions.language;
    sp_map seen = {0};
    for (uint32_t i = 0; i < language->claims.count; i++) {
        const sp_declaration *found = language->claims.at[i];
        sp_claim claim = {found, found->name[0].text, found->name[1].text, found->name[2].text,
                          new_expansion(language, NULL)};
        if (!sp_expand(&claim.expansion, found, &(sp_meaning){0}, error) ||
            !check_form(&claim, error) || !model_stands_alone(model, &claim, &seen, error))
            return false;
        SP_PUSH(&language->arena, claims->all, claim);
    }
    return true;
}

bool sp_claims_read(sp_claims *claims, sp_error *error) {
    sp_rulebook *language = &claims->definitions.language, model = {0};
    bool read = sp_definitions_read(&claims->definitions, error);
    for (size_t i = 0; read && i < SP_COUNT_OF(texts); i++)
        read = sp_rulebook_read(language, texts[i], error);
    for (size_t i = 0; read && i < MODELS; i++)
        read = sp_rulebook_read(&model, texts[i], error);
    read = read && expand_claims(claims, &model, error);
    sp_arena_free(&model.arena);
    return read;
}

void sp_claims_free(sp_claims *claims) {
    sp_arena_free(&claims->definitions.language.arena);
}

sp_claim sp_claim_without(sp_claims *claims, const sp_claim *claim, const sp_lexeme *label) {
    sp_claim weaker = *claim;
    sp_error unreachable; // the same tokens have been expanded before
    weaker.expansion = new_expansion(&claims->definitions.language, label);
    sp_expand(&weaker.expansion, claim->declaration, &(sp_meaning){0}, &unreachable);
    return weaker;
}

bool sp_claim_needs(const sp_claim *claim, const sp_lexeme *label) {
    for (uint32_t i = 0; i < claim->expansion.needed.count; i++)
        if (claim->expansion.needed.at[i].label == label)
            return true;
    return false;
}

bool sp_claim_uses(const sp_claim *claim, const char *definition) {
    for (uint32_t i = 0; i < claim->expansion.used.count; i++)
        if (sp_lexeme_is(claim->expansion.used.at[i]->name, definition))
            return true;
    return false;
}

const sp_expr *sp_claim_clause(const sp_claim *claim, const char *label) {
    for (uint32_t i = 0; i < claim->expansion.claimed.count; i++)
        if (sp_lexeme_is(claim->expansion.claimed.at[i].label, label))
            return claim->expansion.claimed.at[i].meaning.words[0];
    return NULL;
}
