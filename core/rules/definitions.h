// The definitions in *.rules that the passes evaluate: their side conditions, transfer steps and
// range arithmetic. The prover reads the same texts, and fails if one of these is in no proof.
#ifndef SP_CORE_RULES_DEFINITIONS_H
#define SP_CORE_RULES_DEFINITIONS_H

#include "core/ir/ir.h"
#include "core/rules/facts.h"
#include "core/rules/language.h"

// The pointer widths that the proofs cover. At any other, the passes compare no offsets.
#define SP_PROVED_WIDTHS {16, 32, 64}

typedef enum sp_definition {
#define SP_DEFINITION(name, ...) SP_DEF_##name,
#include "core/rules/definitions.def"
#undef SP_DEFINITION
    SP_DEFINITION_COUNT
} sp_definition;

typedef struct sp_definitions {
    sp_rulebook language;
    sp_meaning meanings[SP_DEFINITION_COUNT];
    bool inert[SP_OP_COUNT]; // the ops whose effects are always none
} sp_definitions;

// The nth text, or one whose `file` is NULL. A text that is not constant is made in the arena.
sp_rule_text sp_rules_text(sp_arena *arena, uint32_t index);
const char *sp_definition_name(sp_definition definition);

// Fills a zeroed struct. Free it through `language.arena`, after an error too.
bool sp_definitions_read(sp_definitions *definitions, sp_error *error);

// The definitions, for one module.
typedef struct sp_rules {
    const sp_definitions *definitions;
    sp_machine_facts machine;
    uint32_t pointer_bits; // the module's if the proofs cover it, and otherwise 0
} sp_rules;

sp_rules sp_rules_for(const sp_definitions *definitions, const sp_module *module);
// `result` may be one of the arguments.
void sp_rules_record(const sp_meaning *meaning, const void *const *arguments, void *result);

// The value of a definition. Each argument points to a record, or to a uint64_t.
#define SP_ASK(rules, name, ...)                                                                   \
    sp_expr_value((rules)->definitions->meanings[SP_DEF_##name].words[0],                          \
                  (const void *const[]){&(rules)->machine, __VA_ARGS__})
// The same, of a definition that gives a record.
#define SP_ASK_RECORD(result, rules, name, ...)                                                    \
    sp_rules_record(&(rules)->definitions->meanings[SP_DEF_##name],                                \
                    (const void *const[]){&(rules)->machine, __VA_ARGS__}, result)

#endif
