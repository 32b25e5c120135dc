// Inverts one op at a time, keeping its other operands as they were.
#include "verify/concrete/wish.h"

#include <string.h>

#include "verify/concrete/machine.h"

// A number, an address in an object, or with `fresh` an object of its own.
typedef struct aim {
    uint64_t bits;
    sp_object *object;
    bool fresh;
} aim;

static bool want(sp_wisher *w, sp_traced value, aim goal);

static bool want_bits(sp_wisher *w, sp_traced value, uint64_t bits) {
    return want(w, value, (aim){.bits = bits});
}

void sp_recipe_copy(sp_recipe *to, const sp_recipe *from) {
    memcpy(to, from, offsetof(sp_recipe, wishes) + from->count * sizeof *from->wishes);
}

bool sp_add_wish(sp_recipe *recipe, sp_wish wish) {
    uint32_t at = 0;
    while (at < recipe->count && recipe->wishes[at].key != wish.key)
        at++;
    if (at == SP_MOST_WISHES)
        at = (uint32_t)(wish.key % SP_MOST_WISHES);
    else if (at == recipe->count)
        recipe->count++;
    else if (recipe->wishes[at].kind == wish.kind && recipe->wishes[at].bits == wish.bits &&
             recipe->wishes[at].object == wish.object)
        return false;
    recipe->wishes[at] = wish;
    return true;
}

static bool decide(sp_wisher *w, const sp_trail_step *step, aim goal) {
    sp_wish wish = {.key = step->key, .bits = goal.bits};
    if (step->type->kind == SP_TYPE_VOID) { // whether an allocation fails
        wish.bits = !goal.bits && !goal.fresh;
    } else if (goal.object && !goal.object->is_private) {
        wish = (sp_wish){step->key, SP_WISH_INTO, (uint64_t)sp_offset_in(goal.object, goal.bits),
                         goal.object->key};
    } else if (goal.fresh || goal.object || (step->type->kind == SP_TYPE_PTR && goal.bits)) {
        wish = (sp_wish){.key = step->key, .kind = SP_WISH_FRESH};
    }
    return sp_add_wish(w->recipe, wish);
}

static uint32_t below(sp_wisher *w, uint32_t limit) {
    return sp_random_below(w->random, limit);
}

// Of the first two operands, one that comes from the input.
static uint32_t pick_side(sp_wisher *w, const sp_trail_step *step) {
    return !step->args[0].origin ? 1 : !step->args[1].origin ? 0 : below(w, 2);
}

static uint32_t operand_width(const sp_trail_step *step) {
    uint32_t width = sp_lane_type(step->op->args[0]->type)->bits;
    return width < 64 ? width : 64;
}

static uint64_t cut(uint64_t bits, uint32_t width) {
    return bits & (uint64_t)sp_low_bits(width);
}

static bool want_compared(sp_wisher *w, const sp_trail_step *step, bool outcome) {
    uint32_t side = pick_side(w, step);
    sp_traced own = step->args[side];
    sp_traced other = step->args[!side];
    uint32_t width = operand_width(step);
    bool is_address = own.object || other.object || step->op->args[0]->type->kind == SP_TYPE_PTR;
    if (is_address && step->op->aux <= SP_NE && (step->op->aux == SP_NE) == outcome &&
        (!other.object || !below(w, 3)))
        return want(w, own, (aim){.fresh = true});
    uint64_t grain = is_address ? (uint64_t)8 << below(w, 3) : 1;
    uint64_t far = grain * (2 + below(w, 16U << below(w, 3)));
    const uint64_t distances[] = {0,   grain, -grain,      grain,         -grain,
                                  far, -far,  -other.bits, 1 - other.bits};
    for (uint32_t i = 0, first = below(w, SP_COUNT_OF(distances)); i < SP_COUNT_OF(distances);
         i++) {
        uint64_t distance = distances[(first + i) % SP_COUNT_OF(distances)];
        uint64_t bits = cut(other.bits + distance, width);
        bool wraps = (step->op->aux <= SP_NE && !other.bits && distance >> 63 && below(w, 4)) ||
                     (other.object && distance + 4096 > 8192);
        if (!wraps && sp_predicate_holds((sp_predicate)step->op->aux, side ? other.bits : bits,
                                         side ? bits : other.bits, width) == outcome)
            return want(w, own, (aim){bits, other.object, false});
    }
    return false;
}

// An `or` is an `and` of the complements, so `flip` is all ones for it.
static bool want_masked(sp_wisher *w, const sp_trail_step *step, uint64_t bits, uint64_t flip) {
    uint32_t side = pick_side(w, step);
    uint32_t width = operand_width(step);
    uint64_t own = step->args[side].bits ^ flip;
    uint64_t mask = cut(step->args[!side].bits ^ flip, width);
    bits = cut(bits ^ flip, width);
    bool changed = false;
    if ((bits & ~mask) && step->args[!side].origin)
        changed = want_bits(w, step->args[!side], cut((mask | bits) ^ flip, width));
    else if (bits && !(bits & mask))
        bits = mask & -mask;
    return want_bits(w, step->args[side], cut(((own & ~mask) | bits) ^ flip, width)) || changed;
}

static bool want_selected(sp_wisher *w, const sp_trail_step *step, aim goal) {
    sp_traced taken = step->args[step->args[0].bits ? 1 : 2];
    sp_traced other = step->args[step->args[0].bits ? 2 : 1];
    bool switches = !taken.origin || (other.bits == goal.bits ? below(w, 4) : !below(w, 4));
    if (!switches || !want_bits(w, step->args[0], !step->args[0].bits))
        return want(w, taken, goal);
    want(w, other, goal);
    return true;
}

static bool want_sum(sp_wisher *w, const sp_trail_step *step, aim goal) {
    uint32_t side = goal.fresh ? !step->args[0].origin : pick_side(w, step);
    sp_traced other = step->args[!side];
    if (step->op->op == SP_OP_SUB && step->args[0].object && step->args[1].object) {
        goal.bits = side ? other.bits - goal.bits : other.bits + goal.bits;
        goal.object = other.object;
    } else if (step->op->op == SP_OP_SUB) {
        goal.bits = side ? other.bits - goal.bits : other.bits + goal.bits;
    } else if (other.object && goal.object && other.object != goal.object) {
        goal.bits -= step->args[side].bits;
        return want(w, other, goal);
    } else {
        goal.bits -= other.bits;
        goal.object = other.object ? NULL : goal.object;
    }
    return want(w, step->args[side], goal);
}

// Of an odd number, modulo 2^64. Each of Newton's steps doubles the bits that are right.
static uint64_t inverse(uint64_t odd) {
    uint64_t guess = odd;
    while (guess * odd != 1)
        guess *= 2 - guess * odd;
    return guess;
}

static bool want_scaled(sp_wisher *w, const sp_trail_step *step, uint64_t bits) {
    sp_op op = step->op->op;
    uint32_t side = op == SP_OP_MUL ? pick_side(w, step) : 0;
    uint64_t by = step->args[!side].bits;
    int64_t number = (int64_t)sp_sign_extend(bits, operand_width(step));
    if (op == SP_OP_SHL || op == SP_OP_LSHR || op == SP_OP_ASHR)
        by = (uint64_t)1 << (by % 64);
    if (!step->args[side].origin || !by || by >> 63)
        return false;
    if (op == SP_OP_MUL && by % 2 && !step->op->flags && number % (int64_t)by && below(w, 2))
        return want_bits(w, step->args[side], bits * inverse(by));
    if (op == SP_OP_MUL || op == SP_OP_SHL) {
        int64_t quotient = number / (int64_t)by + (number % (int64_t)by > 0 && below(w, 4));
        return want_bits(w, step->args[side], (uint64_t)quotient);
    }
    uint64_t rest = step->op->flags & SP_EXACT ? 0 : step->args[0].bits % by;
    return want_bits(w, step->args[0], (uint64_t)number * by + rest);
}

// A comparison of strings leaves a step for each pair of bytes that differ, linked to the last.
static bool want_equal_bytes(sp_wisher *w, const sp_trail_step *step) {
    bool changed = false;
    for (uint32_t side = pick_side(w, step);;
         step = &w->trail->steps.at[step->args[2].origin - 1]) {
        changed |= want_bits(w, step->args[side], step->args[!side].bits);
        if (!step->args[2].origin)
            return changed;
    }
}

// A load of a part of a value has that value as its operand, and the mask of the part as its key.
static bool want_slice(sp_wisher *w, const sp_trail_step *step, uint64_t bits) {
    uint64_t placed = (bits << __builtin_ctzll(step->key)) & step->key;
    return want_bits(w, step->args[0], (step->args[0].bits & ~step->key) | placed);
}

static bool invert(sp_wisher *w, const sp_trail_step *step, aim goal) {
    uint32_t side = pick_side(w, step);
    switch (step->op->op) {
    case SP_OP_CMP:
        return want_compared(w, step, goal.bits & 1);
    case SP_OP_SELECT:
        return want_selected(w, step, goal);
    case SP_OP_ADD:
    case SP_OP_SUB:
    case SP_OP_PTRADD:
        return want_sum(w, step, goal);
    case SP_OP_AND:
    case SP_OP_OR:
        return want_masked(w, step, goal.bits, step->op->op == SP_OP_OR ? UINT64_MAX : 0);
    case SP_OP_XOR:
        return want_bits(w, step->args[side], goal.bits ^ step->args[!side].bits);
    case SP_OP_MUL:
    case SP_OP_SHL:
    case SP_OP_LSHR:
    case SP_OP_ASHR:
    case SP_OP_UDIV:
    case SP_OP_SDIV:
        return want_scaled(w, step, goal.bits);
    case SP_OP_UMIN:
    case SP_OP_UMAX:
    case SP_OP_SMIN:
    case SP_OP_SMAX:
        return (below(w, 2) && want(w, step->args[!side], goal)) + want(w, step->args[side], goal);
    case SP_OP_BSWAP:
        return want_bits(w, step->args[0],
                         __builtin_bswap64(goal.bits) >> (64 - operand_width(step)));
    case SP_OP_OVERFLOWS:
        return want_bits(w, step->args[side], goal.bits ? UINT64_MAX >> below(w, 2) : 1);
    case SP_OP_CALL:
        return !goal.bits && want_equal_bytes(w, step);
    case SP_OP_LOAD:
        return step->key && want_slice(w, step, goal.bits);
    case SP_OP_OPAQUE:
        return false;
    default:
        return want(w, step->args[0], goal);
    }
}

static bool shake(sp_wisher *w, sp_traced value, bool needs_object, bool plainly) {
    if (!value.origin || !w->fuel)
        return false;
    w->fuel--;
    const sp_trail_step *step = &w->trail->steps.at[value.origin - 1];
    if (!step->op && step->type->kind == SP_TYPE_FLOAT)
        return sp_add_wish(w->recipe,
                           (sp_wish){step->key, SP_WISH_FLOAT, sp_random_next(w->random), 0});
    if (!step->op)
        return decide(
            w, step,
            (aim){.bits = below(w, plainly || below(w, 2) ? 4 : 256),
                  .fresh = needs_object || step->type->kind == SP_TYPE_PTR || value.object});
    uint32_t side = pick_side(w, step);
    if (step->op->op == SP_OP_PTRADD)
        side = step->args[0].object && step->args[1].origin;
    else if (step->op->op == SP_OP_SUB && step->args[0].object && step->args[1].object)
        return want_sum(w, step, (aim){.bits = (uint64_t)8 * below(w, 7)});
    else if (step->op->op == SP_OP_SELECT)
        side = below(w, 3) ? (step->args[0].bits ? 1 : 2) : 0;
    bool is_base = step->op->op == SP_OP_PTRADD
                       ? !side && !step->args[0].object
                       : needs_object && (step->op->op == SP_OP_SELECT) == !!side;
    return shake(w, step->args[side], is_base, plainly);
}

static bool want(sp_wisher *w, sp_traced value, aim goal) {
    if (!value.origin || !w->fuel ||
        (!goal.fresh && value.bits == goal.bits && value.object == goal.object))
        return false;
    w->fuel--;
    const sp_trail_step *step = &w->trail->steps.at[value.origin - 1];
    if (!step->op)
        return decide(w, step, goal);
    return invert(w, step, goal) || shake(w, value, false, false);
}

bool sp_wish_value(sp_wisher *wisher, sp_traced value, uint64_t bits) {
    return want_bits(wisher, value, bits);
}

bool sp_wish_plainer(sp_wisher *wisher, sp_traced value, bool needs_object) {
    return shake(wisher, value, needs_object, true);
}
