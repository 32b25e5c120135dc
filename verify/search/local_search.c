// Each move takes a false conjunct, works out down one path which value would mend it, and gives
// that to the variable at the end (Niemetz, Preiner and Biere's propagation-based local search).
#include "verify/search/local_search.h"

enum { MOST_MOVES = 400, MOST_WORK = 400000 };

typedef struct node {
    sp_u128 value;
    sp_u128 *leaf; // of a variable or a function's result
    sp_term term;
    uint32_t args[3];
    uint32_t changed; // in which move
} node;

typedef struct descent {
    uint32_t operand;
    sp_u128 wanted;
} descent;

static uint64_t roll(sp_local_search *ls, uint64_t sides) {
    return (ls->dice = sp_hash_mix(ls->dice, 1)) % sides;
}

static sp_u128 mask_of(sp_term term) {
    return sp_low_bits(term->width ? term->width : 1);
}

static sp_u128 sign_bit(sp_term term) {
    return mask_of(term) ^ mask_of(term) >> 1;
}

static sp_u128 divide(sp_term term, sp_u128 a, sp_u128 b) {
    bool is_signed = term->kind == SP_T_SDIV || term->kind == SP_T_SREM;
    bool negative[] = {is_signed && a & sign_bit(term), is_signed && b & sign_bit(term)};
    a = (negative[0] ? -a : a) & mask_of(term);
    b = (negative[1] ? -b : b) & mask_of(term);
    if (term->kind == SP_T_UREM || term->kind == SP_T_SREM)
        return negative[0] ? -(b ? a % b : a) : b ? a % b : a;
    sp_u128 quotient = b ? a / b : mask_of(term);
    return negative[0] != negative[1] ? -quotient : quotient;
}

static sp_u128 *find_leaf(sp_local_search *ls, const sp_formula *formula, sp_term term) {
    uint64_t key = (uint64_t)term->value;
    for (uint32_t i = 0; i < term->arg_count; i++) {
        sp_u128 value = ls->nodes.at[sp_formula_place(formula, term->args[i])].value;
        key = sp_hash_mix(sp_hash_mix(key, (uint64_t)value), (uint64_t)(value >> 64));
    }
    void **found = sp_map_slot(&ls->arena, &ls->leaves, &key, sizeof key);
    return *found ? *found : (*found = SP_NEW(&ls->arena, sp_u128));
}

static sp_u128 evaluate(sp_local_search *ls, const sp_formula *formula, node *it) {
    sp_term term = it->term;
    sp_u128 a = ls->nodes.at[it->args[0]].value, b = ls->nodes.at[it->args[1]].value;
    // clang-format off
    switch (term->kind) {
    case SP_T_VAR: case SP_T_APPLY: return *(it->leaf = find_leaf(ls, formula, term));
    case SP_T_NOT: return ~a;
    case SP_T_AND: return a & b;
    case SP_T_OR: return a | b;
    case SP_T_XOR: return a ^ b;
    case SP_T_ITE: return a ? b : ls->nodes.at[it->args[2]].value;
    case SP_T_EQ: return a == b;
    case SP_T_ULT: return a < b;
    case SP_T_SLT: return (a ^ sign_bit(term->args[0])) < (b ^ sign_bit(term->args[0]));
    case SP_T_ADD: return a + b;
    case SP_T_SUB: return a - b;
    case SP_T_MUL: return a * b;
    case SP_T_UDIV: case SP_T_SDIV: case SP_T_UREM: case SP_T_SREM: return divide(term, a, b);
    case SP_T_SHL: return b < term->width ? a << b : 0;
    case SP_T_LSHR: return b < term->width ? a >> b : 0;
    case SP_T_ASHR: return (sp_u128)(sp_sign_extend(a, term->width) >> (b < SP_WORD_BITS ? b : SP_WORD_BITS - 1));
    case SP_T_CONCAT: return a << term->args[1]->width | b;
    case SP_T_EXTRACT: return a >> term->value;
    case SP_T_SEXT: return (sp_u128)sp_sign_extend(a, term->args[0]->width);
    default: return term->value;
    }
    // clang-format on
}

static bool has_changed(const sp_local_search *ls, const sp_formula *formula, const node *it,
                        uint32_t move) {
    if (it->leaf && *it->leaf != it->value)
        return true;
    for (uint32_t i = 0; i < it->term->arg_count; i++)
        if (ls->nodes.at[it->leaf ? sp_formula_place(formula, it->term->args[i]) : it->args[i]]
                .changed == move)
            return true;
    return false;
}

static void update(sp_local_search *ls, const sp_formula *formula, uint32_t move) {
    for (node *it = ls->nodes.at; it < ls->nodes.at + ls->nodes.count; it++) {
        if (move && !has_changed(ls, formula, it, move))
            continue;
        sp_u128 value = evaluate(ls, formula, it) & mask_of(it->term);
        it->changed = value == it->value ? it->changed : move;
        it->value = value;
    }
}

// A number up to `most`: mostly a small one, since that keeps sums from wrapping.
static sp_u128 up_to(sp_local_search *ls, sp_u128 most) {
    sp_u128 any = (sp_u128)roll(ls, 4) << roll(ls, roll(ls, 4) ? 7 : 64);
    return any < most ? any : most;
}

static sp_u128 mend_order(sp_local_search *ls, sp_term term, bool wanted, uint32_t operand,
                          sp_u128 other) {
    sp_u128 flip = term->kind == SP_T_SLT ? sign_bit(term->args[0]) : 0;
    other ^= flip;
    if (wanted == (operand == 1))
        return (other + wanted + up_to(ls, mask_of(term->args[0]) - other - wanted)) ^ flip;
    sp_u128 step = up_to(ls, other - wanted);
    return (flip || roll(ls, 2) ? other - wanted - step : step) ^ flip;
}

// What one operand would have to be, if the other stays as it is.
static sp_u128 invert(sp_local_search *ls, const node *it, uint32_t operand, sp_u128 wanted) {
    sp_term term = it->term;
    sp_u128 own = ls->nodes.at[it->args[operand]].value,
            other = ls->nodes.at[it->args[!operand]].value;
    // clang-format off
    switch (term->kind) {
    case SP_T_NOT: return ~wanted;
    case SP_T_AND: return wanted | (own & ~other);
    case SP_T_OR: return wanted & (own | ~other);
    case SP_T_XOR: return wanted ^ other;
    case SP_T_EQ: return wanted ? other : other + ((sp_u128)1 << roll(ls, term->args[0]->width < 8 || !roll(ls, 4) ? term->args[0]->width : 8));
    case SP_T_ULT: case SP_T_SLT: return mend_order(ls, term, wanted, operand, other);
    case SP_T_ADD: return wanted - other;
    case SP_T_SUB: return operand ? other - wanted : wanted + other;
    case SP_T_MUL: return other && wanted % other == 0 ? wanted / other : up_to(ls, wanted);
    case SP_T_UDIV: case SP_T_SDIV: return operand ? 1 : wanted * other;
    case SP_T_UREM: case SP_T_SREM: return operand ? wanted + 1 : wanted;
    case SP_T_SHL: return operand || other >= term->width ? roll(ls, 2) : wanted >> other;
    case SP_T_LSHR: case SP_T_ASHR: return operand || other >= term->width ? roll(ls, 2) : wanted << other;
    case SP_T_CONCAT: return operand ? wanted : wanted >> term->args[1]->width;
    case SP_T_EXTRACT: return own ^ (it->value ^ wanted) << term->value;
    default: return wanted;
    }
    // clang-format on
}

static descent descend(sp_local_search *ls, const node *it, sp_u128 wanted) {
    const node *nodes = ls->nodes.at;
    if (it->term->kind == SP_T_ITE) {
        uint32_t taken = nodes[it->args[0]].value ? 1 : 2;
        bool turns = sp_t_is_const(it->term->args[taken]) ||
                     roll(ls, 8) < (nodes[it->args[3 - taken]].value == wanted ? 5 : 1);
        return turns ? (descent){0, taken == 2} : (descent){taken, wanted};
    }
    descent way = {it->term->arg_count > 1 ? (uint32_t)roll(ls, 2) : 0, 0};
    for (uint32_t tries = it->term->arg_count; tries--; way.operand = !way.operand) {
        const node *below = &nodes[it->args[way.operand]];
        way.wanted = invert(ls, it, way.operand, wanted) & mask_of(below->term);
        if (!tries || (way.wanted != below->value && !sp_t_is_const(below->term)))
            break;
    }
    return way;
}

static void mend(sp_local_search *ls, const node *it) {
    sp_u128 wanted = 1;
    while (!it->leaf && it->term->arg_count) {
        descent way = descend(ls, it, wanted);
        it = &ls->nodes.at[it->args[way.operand]];
        wanted = way.wanted;
    }
    if (it->leaf)
        *it->leaf = wanted;
}

bool sp_s_satisfy(void *local_search, const sp_formula *formula) {
    sp_local_search *ls = local_search;
    ls->nodes.count = 0;
    for (uint32_t i = 0; i < formula->terms.count; i++) {
        node added = {.term = formula->terms.at[i]};
        if (added.term->width > SP_WORD_BITS)
            return false;
        for (uint32_t j = 0; j < added.term->arg_count && j < SP_COUNT_OF(added.args); j++)
            added.args[j] = sp_formula_place(formula, added.term->args[j]);
        SP_PUSH(&ls->arena, ls->nodes, added);
    }
    const node *root = &ls->nodes.at[ls->nodes.count - 1];
    for (uint32_t move = 0; move < MOST_MOVES && move * ls->nodes.count < MOST_WORK; move++) {
        update(ls, formula, move);
        if (root->value)
            return true;
        mend(ls, root);
    }
    ls->leaves = (sp_map){0};
    return false;
}
