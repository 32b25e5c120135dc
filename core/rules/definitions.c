// Reads the rule texts, and expands each definition that the passes call.
#include "core/rules/definitions.h"

#include <stdio.h>
#include <string.h>

enum { MAX_RECORD_WORDS = 64 };

static const struct {
    const char *name, *signature;
} entries[] = {
#define SP_DEFINITION(name, signature) {#name, signature},
#include "core/rules/definitions.def"
#undef SP_DEFINITION
};

const char *sp_definition_name(sp_definition definition) {
    return entries[definition].name;
}

static const char *type_name(const sp_record *type) {
    return type ? type->name : "word";
}

static bool expand_entry(sp_definitions *definitions, uint32_t index, sp_error *error) {
    const sp_declaration *found = sp_rulebook_find(&definitions->language, entries[index].name);
    sp_expansion expansion = {.language = &definitions->language,
                              .arena = &definitions->language.arena};
    if (!found || !found->body)
        return sp_fail(error, NULL, 0, "the rules do not define `%s`", entries[index].name);
    if (!sp_expand(&expansion, found, &definitions->meanings[index], error))
        return false;
    char signature[256];
    int length = 0;
    for (uint32_t i = 0; i < found->param_count; i++)
        length += snprintf(signature + length, sizeof signature - (size_t)length, "%s ",
                           type_name(found->params[i].type));
    snprintf(signature + length, sizeof signature - (size_t)length, "-> %s",
             type_name(definitions->meanings[index].type));
    return strcmp(signature, entries[index].signature) == 0 ||
           sp_fail(error, found->name->file, found->name->line,
                   "`%s` is `%s`, but the passes call it as `%s`", entries[index].name, signature,
                   entries[index].signature);
}

bool sp_definitions_read(sp_definitions *definitions, sp_error *error) {
    sp_rule_text source;
    for (uint32_t i = 0; (source = sp_rules_text(&definitions->language.arena, i)).file; i++)
        if (!sp_rulebook_read(&definitions->language, source, error))
            return false;
    for (uint32_t i = 0; i < SP_DEFINITION_COUNT; i++)
        if (!expand_entry(definitions, i, error))
            return false;
    const sp_expr *effects = definitions->meanings[SP_DEF_effects].words[0];
    for (uint32_t op = 0; effects->kind == SP_X_TABLE && op < SP_OP_COUNT; op++) {
        const sp_expr *row = effects->operands[op];
        definitions->inert[op] = row && row->kind == SP_X_CONST && !row->value;
    }
    return true;
}

sp_rules sp_rules_for(const sp_definitions *definitions, const sp_module *module) {
    static const uint32_t widths[] = SP_PROVED_WIDTHS;
    sp_rules rules = {.definitions = definitions,
                      .machine = {.mask = (uint64_t)sp_low_bits(module->pointer_bits),
                                  .big_endian = module->big_endian,
                                  .has_poison = sp_properties_of(module)->has_poison}};
    for (size_t i = 0; i < SP_COUNT_OF(widths); i++)
        if (widths[i] == module->pointer_bits)
            rules.pointer_bits = widths[i];
    return rules;
}

void sp_rules_record(const sp_meaning *meaning, const void *const *arguments, void *result) {
    uint64_t words[MAX_RECORD_WORDS];
    for (uint32_t i = 0; i < meaning->type->size; i++)
        words[i] = sp_expr_value(meaning->words[i], arguments);
    memcpy(result, words, meaning->type->size * sizeof *words);
}
