// cse: replaces a value by an equal one that dominates it. Blocks are visited down the
// dominator tree, so a value that does not dominate the present one will dominate no later one,
// and the table needs only the latest of each kind.
#include "core/passes/cleanup/cse.h"

#include <string.h>

enum { MERGE_EQUAL };
const char *const sp_cse_rule_names[] = {"merge-equal", NULL};

static bool is_function_of_operands(const sp_value *value) {
    return !sp_has_trait(value, SP_UNIQUE | SP_KEPT | SP_ENDS_BLOCK) && !sp_makes_memory(value) &&
           !value->ordering && !value->unmodelled;
}

// Operands that commute are taken by rising id.
static const sp_value *operand(sp_value **replacements, const sp_value *value, uint32_t index) {
    const sp_value *own = sp_replacement_of(replacements, value->args[index]);
    if (!sp_has_trait(value, SP_COMMUTES))
        return own;
    const sp_value *other = sp_replacement_of(replacements, value->args[1 - index]);
    return (own->id < other->id) == (index == 0) ? own : other;
}

static uint64_t word_of(const sp_value *constant, uint32_t index) {
    return constant->words ? constant->words[index] : 0;
}

static uint32_t word_count(const sp_value *value) {
    return value->op == SP_OP_CONST && sp_type_is_scalar(value->type)
               ? (value->type->bits + 63) / 64
               : 0;
}

static uint64_t hash_of(sp_value **replacements, const sp_value *value) {
    const sp_type *type = value->type;
    const char *text = value->op == SP_OP_GLOBAL ? value->global->name : value->text;
    uint64_t parts[] = {value->op,
                        value->flags,
                        value->aux,
                        type->kind,
                        type->bits,
                        type->size,
                        value->mem ? value->mem->id : 0,
                        text ? sp_hash_bytes(text, strlen(text)) : 0};
    uint64_t hash = sp_hash_bytes(parts, sizeof parts);
    for (uint32_t i = 0; i < value->arg_count; i++)
        hash = sp_hash_mix(hash, operand(replacements, value, i)->id);
    for (uint32_t i = 0; i < word_count(value); i++)
        hash = sp_hash_mix(hash, word_of(value, i));
    return hash;
}

static bool are_equal(sp_value **replacements, const sp_value *a, const sp_value *b) {
    if (a->op != b->op || a->flags != b->flags || a->aux != b->aux || a->mem != b->mem ||
        a->arg_count != b->arg_count || a->attrs != b->attrs || a->tags != b->tags ||
        !sp_type_equal(a->type, b->type) || !sp_text_equal(a->text, b->text) ||
        (a->op == SP_OP_GLOBAL && a->global != b->global))
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (operand(replacements, a, i) != operand(replacements, b, i))
            return false;
    for (uint32_t i = 0; i < word_count(a); i++)
        if (word_of(a, i) != word_of(b, i))
            return false;
    return true;
}

void sp_merge_equal(sp_run *run, bool with_operands) {
    sp_value **replacements = SP_NEW_ARRAY(&run->arena, sp_value *, run->func->value_limit);
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    sp_block **downwards = SP_NEW_ARRAY(&run->arena, sp_block *, cfg.count);
    sp_map latest = {0};
    for (uint32_t i = 0; i < cfg.count; i++)
        downwards[cfg.enter[i]] = cfg.order[i];
    for (uint32_t i = 0; i < cfg.count; i++) {
        SP_EACH_VALUE(value, downwards[i]) {
            if (!is_function_of_operands(value) || (value->arg_count && !with_operands))
                continue;
            uint64_t hash = hash_of(replacements, value);
            void **slot = sp_map_slot(&run->arena, &latest, &hash, sizeof hash);
            sp_value *earlier = *slot;
            if (earlier && sp_dominates(&cfg, earlier->block, value->block) &&
                are_equal(replacements, earlier, value))
                replacements[value->id] = earlier;
            else
                *slot = value;
        }
    }
    sp_replace_values(run, replacements, MERGE_EQUAL);
}

void sp_run_cse(sp_run *run) {
    sp_merge_equal(run, true);
}
