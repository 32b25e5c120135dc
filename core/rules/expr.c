// The evaluator. verify/rules/encode.c gives the same nodes their meaning for the solver.
#include "core/rules/expr.h"

#include <string.h>

// Most operands are leaves, which are not worth a call.
static inline uint64_t operand(const sp_expr *expr, uint64_t index, const void *const *arguments) {
    const sp_expr *part = expr->operands[index];
    if (part->kind == SP_X_CONST)
        return part->value;
    if (part->kind != SP_X_INPUT)
        return sp_expr_value(part, arguments);
    uint64_t word;
    memcpy(&word, (const char *)arguments[part->argument] + part->value * sizeof word, sizeof word);
    return word;
}

uint64_t sp_expr_value(const sp_expr *expr, const void *const *arguments) {
#define AT(index) operand(expr, index, arguments)
    uint64_t word;
    switch (expr->kind) {
    case SP_X_INPUT:
        memcpy(&word, (const char *)arguments[expr->argument] + expr->value * sizeof word,
               sizeof word);
        return word;
    case SP_X_TABLE:
        word = AT(SP_TABLE_KEY);
        return AT(word < SP_OP_COUNT && expr->operands[word] ? word : SP_TABLE_ELSE);
    case SP_X_CHOOSE:
        return AT(0) ? AT(1) : AT(2);
    case SP_X_NOT:
        return !AT(0);
    case SP_X_ALL:
        return AT(0) && AT(1);
    case SP_X_ANY:
        return AT(0) || AT(1);
    case SP_X_EQ:
        return AT(0) == AT(1);
    case SP_X_LESS:
        return (int64_t)AT(0) < (int64_t)AT(1);
    case SP_X_AT_MOST:
        return (int64_t)AT(0) <= (int64_t)AT(1);
    case SP_X_ADD:
        return AT(0) + AT(1);
    case SP_X_SUB:
        return AT(0) - AT(1);
    case SP_X_AND:
        return AT(0) & AT(1);
    case SP_X_OR:
        return AT(0) | AT(1);
    case SP_X_XOR:
        return AT(0) ^ AT(1);
    case SP_X_SHL:
        word = AT(1);
        return word < 64 ? AT(0) << word : 0;
    case SP_X_SHR:
        word = AT(1);
        return word < 64 ? AT(0) >> word : 0;
    default:
        return expr->value;
    }
#undef AT
}
