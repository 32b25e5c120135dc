// The evaluator: a small function for each kind of node, as one large switch is half as fast.
// verify/rules/encode.c gives the same nodes their meaning for the solver.
#include "core/rules/expr.h"

#define AT(index) sp_expr_value(expr->operands[index], arguments)
#define OPERATION(name, result)                                                                    \
    static uint64_t name(const sp_expr *expr, const void *const *arguments) {                      \
        return result;                                                                             \
    }

static uint64_t row_for(const sp_expr *table, uint64_t op) {
    return op < SP_OP_COUNT && table->operands[op] ? op : SP_TABLE_ELSE;
}

static uint64_t shift(uint64_t word, uint64_t by, bool left) {
    return by >= 64 ? 0 : left ? word << by : word >> by;
}

// clang-format off
OPERATION(table,       AT(row_for(expr, AT(SP_TABLE_KEY))))
OPERATION(choose,      AT(0) ? AT(1) : AT(2))
OPERATION(negate,      !AT(0))
OPERATION(all,         AT(0) && AT(1))
OPERATION(any,         AT(0) || AT(1))
OPERATION(equal,       AT(0) == AT(1))
OPERATION(less,        (int64_t)AT(0) < (int64_t)AT(1))
OPERATION(at_most,     (int64_t)AT(0) <= (int64_t)AT(1))
OPERATION(add,         AT(0) + AT(1))
OPERATION(subtract,    AT(0) - AT(1))
OPERATION(bit_and,     AT(0) & AT(1))
OPERATION(bit_or,      AT(0) | AT(1))
OPERATION(bit_xor,     AT(0) ^ AT(1))
OPERATION(shift_left,  shift(AT(0), AT(1), true))
OPERATION(shift_right, shift(AT(0), AT(1), false))

uint64_t (*const sp_expr_operations[])(const sp_expr *, const void *const *) = {
    [SP_X_TABLE] = table, [SP_X_CHOOSE] = choose,   [SP_X_NOT] = negate,
    [SP_X_ALL] = all,     [SP_X_ANY] = any,         [SP_X_EQ] = equal,
    [SP_X_LESS] = less,   [SP_X_AT_MOST] = at_most, [SP_X_ADD] = add,
    [SP_X_SUB] = subtract, [SP_X_AND] = bit_and,    [SP_X_OR] = bit_or,
    [SP_X_XOR] = bit_xor, [SP_X_SHL] = shift_left,  [SP_X_SHR] = shift_right,
};
// clang-format on
