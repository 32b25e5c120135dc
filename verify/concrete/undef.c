// A value that is computed from uninitialised bits is a set, from which each use picks anew
// ("Undefined Values"). A scalar holds only a mask of bits, so these two go back to the ops that
// computed it. Their operands are still at hand: in SSA form, an operand cannot change between an
// op and a use of it.
#include "verify/concrete/machine.h"

enum { DEEPEST = 12, MOST_REDRAWS = 64, MOST_MEMBERS = 64 };

static bool is_arithmetic(const sp_value *op) {
    return sp_has_trait(op, SP_LANEWISE) && !sp_type_has_pointer(op->type) &&
           !sp_type_has_pointer(op->args[0]->type);
}

static bool only_moves_lanes(const sp_value *op) {
    return op->op == SP_OP_COPY || op->op == SP_OP_BUILD || op->op == SP_OP_EXTRACT ||
           op->op == SP_OP_INSERT;
}

void sp_note_undef_use(sp_machine *after, const sp_value *op) {
    if (!after->varies) {
        if (sp_is_granted(after, SP_LOOSE_UNDEF_USED_TWICE))
            return;
        after->varies = SP_NEW_ARRAY(after->arena, bool, after->func->value_limit);
    }
    // The lanes of a value that is selected whole must stay together.
    after->varies[op->id] |= is_arithmetic(op) || only_moves_lanes(op) ||
                             (op->op == SP_OP_SELECT && op->type->lane_count == 1);
}

void sp_pick_anew(sp_machine *after, const sp_value *user, const sp_value *value) {
    if (!after->varies[value->id])
        return;
    sp_note_undef_use(after, user);
    if (after->redraws == MOST_REDRAWS)
        return;
    after->redraws++;
    after->steps++;
    sp_run_pure(after, value);
    after->turns[value->id]++;
}

typedef struct set {
    uint32_t count;
    sp_u128 at[MOST_MEMBERS];
} set;

static bool has(const set *members, sp_u128 bits) {
    for (uint32_t i = 0; i < members->count; i++)
        if (members->at[i] == bits)
            return true;
    return false;
}

static bool add(set *members, sp_u128 bits) {
    if (has(members, bits))
        return true;
    if (members->count == MOST_MEMBERS)
        return false;
    members->at[members->count++] = bits;
    return true;
}

static bool list_mask(const sp_scalar *scalar, set *members) {
    if ((scalar->flags & SP_IS_UNUSABLE) || scalar->object)
        return false;
    sp_u128 open = 0;
    do {
        if (!add(members, (scalar->bits & ~scalar->unknown) | open))
            return false;
        open = (open - scalar->unknown) & scalar->unknown;
    } while (open);
    return true;
}

static bool list(sp_machine *before, const sp_value *value, uint32_t depth, set *members);

static bool list_results(sp_machine *before, const sp_value *op, uint32_t depth, set *members) {
    set sets[3] = {{.count = 1}, {.count = 1}, {.count = 1}};
    for (uint32_t i = op->arg_count; i--;) {
        if (list(before, op->args[i], depth + 1, &sets[i]))
            continue;
        // Whatever is divided, the remainder is below the divisor.
        if (i || op->op != SP_OP_UREM || sets[1].count != 1 || sets[1].at[0] > MOST_MEMBERS ||
            (sp_lanes_of(before, op)->flags & SP_IS_UNUSABLE))
            return false;
        for (sets[0].count = 0; sets[0].count < sets[1].at[0];)
            add(&sets[0], sets[0].count);
    }
    for (uint32_t n = 0; n < sets[0].count * sets[1].count * sets[2].count; n++) {
        sp_scalar args[3] = {{.bits = sets[0].at[n % sets[0].count]},
                             {.bits = sets[1].at[n / sets[0].count % sets[1].count]},
                             {.bits = sets[2].at[n / sets[0].count / sets[1].count]}};
        sp_scalar result =
            op->op == SP_OP_SELECT ? args[args->bits ? 1 : 2] : sp_integer_op(before, op, args);
        if (!sp_is_known(&result) || !add(members, result.bits) || n > MOST_MEMBERS * MOST_MEMBERS)
            return false;
    }
    return true;
}

// Gives all that the integer may be, and perhaps more. Fails where that is too much, or poison.
static bool list(sp_machine *before, const sp_value *value, uint32_t depth, set *members) {
    // The run is over, and an op that it has run again has lost its earlier values.
    if (value->type->kind != SP_TYPE_INT || value->type->bits > SP_WORD_BITS ||
        (value->op != SP_OP_PARAM && before->turns[value->id] != 1))
        return false;
    const sp_scalar *scalar = sp_lanes_of(before, value);
    members->count = 0;
    if (!sp_is_known(scalar) && depth < DEEPEST && before->redraws++ < MOST_REDRAWS) {
        if (value->op == SP_OP_EXTRACT && value->args[0]->op == SP_OP_BUILD)
            return list(before, value->args[0]->args[value->aux], depth + 1, members);
        if ((is_arithmetic(value) || value->op == SP_OP_SELECT) &&
            list_results(before, value, depth, members))
            return true;
    }
    members->count = 0;
    return list_mask(scalar, members);
}

bool sp_is_no_member(sp_machine *before, const sp_value *value, const sp_scalar *left,
                     const sp_scalar *right) {
    if (!before->uses_undef || value->type->kind != SP_TYPE_INT || !left->unknown ||
        (left->flags & SP_IS_UNUSABLE) || !sp_is_known(right))
        return false;
    set members;
    before->redraws = 0;
    return list(before, value, 0, &members) && !has(&members, right->bits);
}
