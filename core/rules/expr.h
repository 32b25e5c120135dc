// Expressions over 64-bit words: what the rule language expands to. The passes evaluate them, and
// the prover turns the same nodes into solver terms.
#ifndef SP_CORE_RULES_EXPR_H
#define SP_CORE_RULES_EXPR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/ir/ops.h"

enum { SP_TABLE_ELSE = SP_OP_COUNT, SP_TABLE_KEY };

typedef enum sp_expr_kind {
    SP_X_CONST,
    SP_X_INPUT,   // word `value` of argument `argument`; argument 0 is the machine
    SP_X_UNKNOWN, // the function `name` of the operands, of which nothing is known; in proofs only
    SP_X_TABLE,   // has an operand, or NULL, for each op; then SP_TABLE_ELSE and SP_TABLE_KEY
    SP_X_CHOOSE,
    SP_X_NOT, // this and the next two take truth values
    SP_X_ALL,
    SP_X_ANY,
    SP_X_EQ,
    SP_X_LESS, // signed, as is the next
    SP_X_AT_MOST,
    SP_X_ADD,
    SP_X_SUB,
    SP_X_AND,
    SP_X_OR,
    SP_X_XOR,
    SP_X_SHL, // a shift by 64 or more gives 0
    SP_X_SHR,
} sp_expr_kind;

typedef struct sp_expr {
    sp_expr_kind kind;
    bool is_flag; // it is 0 or 1
    uint8_t argument;
    uint32_t count;
    uint64_t value;
    const char *name;
    const struct sp_expr *operands[];
} sp_expr;

// By kind, from SP_X_TABLE on.
extern uint64_t (*const sp_expr_operations[])(const sp_expr *, const void *const *);

// Each argument is a record from facts.h, or a word. The expression has no SP_X_UNKNOWN.
static inline uint64_t sp_expr_value(const sp_expr *expr, const void *const *arguments) {
    uint64_t word = expr->value;
    if (expr->kind > SP_X_INPUT)
        return sp_expr_operations[expr->kind](expr, arguments);
    if (expr->kind == SP_X_INPUT)
        memcpy(&word, (const char *)arguments[expr->argument] + word * sizeof word, sizeof word);
    return word;
}

#endif
