// Mutations in which one op goes, moves, or changes a little.
#include "fuzz/mutate/mutator.h"

static bool drop(sp_value *op) {
    if (op)
        sp_unlink(op);
    return op != NULL;
}

bool sp_mutate_drop_write(sp_mutator *m) {
    return drop(sp_mut_pick(m, sp_mut_is_write));
}

// An op that sees memory and can leave its place, as nothing uses its result.
static bool is_loose(const sp_mutator *m, const sp_value *value) {
    return sp_has_trait(value, SP_TAKES_MEMORY) && !sp_has_trait(value, SP_ENDS_BLOCK) &&
           value->op != SP_OP_LANDING && !sp_mut_is_invoke(value) && !m->uses[value->id];
}

static bool is_loose_event(const sp_mutator *m, const sp_value *value) {
    return is_loose(m, value) && !sp_mut_is_write(m, value);
}

bool sp_mutate_drop_event(sp_mutator *m) {
    return drop(sp_mut_pick(m, is_loose_event));
}

static bool is_leaf(const sp_value *value) {
    return value->op == SP_OP_CONST || value->op == SP_OP_GLOBAL;
}

static bool is_pure(const sp_value *value) {
    return value->op != SP_OP_PHI && !sp_has_trait(value, SP_UNIQUE | SP_TAKES_MEMORY | SP_TRAPS);
}

// Whether the value is there at `anchor`, or can be computed there again.
static bool can_have(const sp_mutator *m, const sp_value *value, const sp_value *anchor,
                     uint32_t depth) {
    if (is_leaf(value) || sp_mut_is_available(m, value, anchor))
        return true;
    for (uint32_t i = 0; i < value->arg_count; i++)
        if (!depth || !is_pure(value) || !can_have(m, value->args[i], anchor, depth - 1))
            return false;
    return is_pure(value);
}

static bool can_repeat_at(const sp_mutator *m, const sp_value *op, const sp_value *anchor) {
    enum { DEPTH = 3 };
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (!can_have(m, op->args[i], anchor, DEPTH))
            return false;
    return true;
}

// Puts a twin of `op` ahead of `anchor`, after those of the pure operands that are not there yet.
static sp_value *repeat_at(sp_mutator *m, const sp_value *op, sp_value *anchor) {
    sp_value **args = SP_NEW_ARRAY(&m->g.func->arena, sp_value *, op->arg_count);
    for (uint32_t i = 0; i < op->arg_count; i++)
        args[i] = sp_mut_is_available(m, op->args[i], anchor) ? op->args[i]
                                                              : repeat_at(m, op->args[i], anchor);
    sp_value *twin = sp_memdup(&m->g.func->arena, op, sizeof *op);
    twin->id = m->g.func->value_limit++;
    twin->args = args;
    sp_insert(sp_ahead_of(anchor), twin);
    return twin;
}

// An op a few memory ops or blocks away, ahead of which `op` could stand.
static sp_value *other_place(sp_mutator *m, const sp_value *op) {
    int direction = sp_gen_chance(&m->g, 50) ? -1 : 1;
    uint32_t left = SP_PICK(&m->g, 1, 1, 1, 2, 3, 6) + (direction > 0);
    for (int64_t i = (int64_t)m->order[op->id] + direction;
         i >= m->g.func->params.count && i < m->values.count; i += direction) {
        sp_value *anchor = m->values.at[i];
        if (sp_mut_can_be_preceded(m, anchor) && !--left)
            return can_repeat_at(m, op, anchor) ? anchor : NULL;
    }
    return NULL;
}

static bool move(sp_mutator *m, sp_value *op) {
    sp_value *anchor = op ? other_place(m, op) : NULL;
    if (!anchor)
        return false;
    if (sp_mut_operands_are_available(m, op, anchor)) {
        sp_unlink(op);
        sp_insert(sp_ahead_of(anchor), op);
    } else {
        repeat_at(m, op, anchor);
        sp_unlink(op);
    }
    return true;
}

static bool uses(const sp_value *user, const sp_value *value) {
    for (uint32_t i = 0; i < user->arg_count; i++)
        if (user->args[i] == value)
            return true;
    return false;
}

bool sp_mutate_move_op(sp_mutator *m) {
    return move(m, sp_mut_pick(m, is_loose));
}

// Down, it stays ahead of its first use in its block.
bool sp_mutate_move_load(sp_mutator *m) {
    sp_value *load = sp_mut_pick(m, sp_mut_is_load);
    sp_value *anchor = load ? other_place(m, load) : NULL;
    if (!anchor || !sp_mut_operands_are_available(m, load, anchor))
        return false;
    if (m->order[anchor->id] < m->order[load->id]) {
        if (!sp_dominates(&m->cfg, anchor->block, load->block))
            return false;
    } else {
        for (const sp_value *passed = load->next; passed != anchor; passed = passed->next)
            if (!passed || uses(passed, load))
                return false;
    }
    sp_unlink(load);
    sp_insert(sp_ahead_of(anchor), load);
    return true;
}

static bool is_life_marker(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_LIFE_START || value->op == SP_OP_LIFE_END;
}

bool sp_mutate_move_marker(sp_mutator *m) {
    return move(m, sp_mut_pick(m, is_life_marker));
}

static bool is_repeatable(const sp_mutator *m, const sp_value *value) {
    return is_loose(m, value) || sp_mut_is_load(m, value);
}

bool sp_mutate_repeat_elsewhere(sp_mutator *m) {
    const sp_value *op = sp_mut_pick(m, is_repeatable);
    sp_value *anchor = op ? other_place(m, op) : NULL;
    return anchor && repeat_at(m, op, anchor);
}

bool sp_mutate_shift_address(sp_mutator *m) {
    sp_value *access = sp_mut_pick(m, sp_mut_is_access);
    if (!access)
        return false;
    bool source = sp_mut_is_copy(m, access) && sp_gen_chance(&m->g, 50);
    int64_t distance = SP_ONE_OF(m->g.choices, int64_t, 1, -1, 1, -1, 2, 4, -4, 8);
    access->args[source] = sp_mut_offset_by(m, access->args[source], distance);
    if (!access->ordering && !sp_gen_chance(&m->g, 25))
        *(source ? &access->source_align : &access->align) = 1;
    return true;
}

static bool is_resizable(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_block_write(m, value) || (sp_mut_is_store(m, value) && !value->ordering &&
                                               value->args[1]->type->kind == SP_TYPE_INT);
}

bool sp_mutate_resize_write(sp_mutator *m) {
    sp_value *write = sp_mut_pick(m, is_resizable);
    if (!write)
        return false;
    bool longer = sp_gen_chance(&m->g, 30);
    if (sp_mut_is_store(m, write)) {
        uint32_t bits = write->args[1]->type->bits;
        bits = (longer || bits <= 8) && bits < SP_WORD_BITS ? 2 * bits : bits / 2;
        write->args[1] = sp_gen_resize(&m->g, write->args[1], sp_gen_int(&m->g, bits));
        return true;
    }
    uint64_t size = sp_mut_access_size(write), step = SP_PICK(&m->g, 1, 1, 2, 4, 8);
    if (size)
        write->args[2] = sp_gen_number(&m->g, write->args[2]->type,
                                       longer || step > size ? size + step : size - step);
    else
        write->args[2] =
            sp_gen_with_number(&m->g, longer ? SP_OP_OR : SP_OP_UMIN, write->args[2], step);
    return true;
}

static bool has_free_operand(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_access(m, value) || value->op == SP_OP_BRANCH ||
           (sp_mut_is_call(m, value) && value->arg_count > 1) ||
           (value->op == SP_OP_RETURN && value->arg_count);
}

bool sp_mutate_swap_operand(sp_mutator *m) {
    sp_value *user = sp_mut_pick(m, has_free_operand);
    if (!user)
        return false;
    uint32_t first = sp_mut_is_call(m, user);
    uint32_t operand = first + sp_gen_below(&m->g, user->arg_count - first);
    sp_value *other = sp_mut_pick_operand(m, user, user->args[operand]);
    if (other)
        user->args[operand] = other;
    return other != NULL;
}

static bool ends_in_constant(const sp_mutator *m, const sp_value *value) {
    if (!sp_mut_is_store(m, value) && value->op != SP_OP_FILL &&
        (value->op < SP_OP_ADD || value->op > SP_OP_ASHR))
        return false;
    return value->args[1]->op == SP_OP_CONST && value->args[1]->type->kind == SP_TYPE_INT;
}

bool sp_mutate_change_constant(sp_mutator *m) {
    sp_value *user = sp_mut_pick(m, ends_in_constant);
    if (!user)
        return false;
    const sp_type *type = user->args[1]->type;
    uint32_t bit = sp_gen_below(&m->g, sp_smaller(type->bits, sp_mut_is_write(m, user) ? 64 : 3));
    if (SP_ALLOWS(m, POISON) && sp_mut_is_write(m, user) && sp_gen_chance(&m->g, 20))
        user->args[1] =
            sp_emit(m->g.place, bit % 2 || m->g.no_poison_constants ? SP_OP_UNDEF : SP_OP_POISON,
                    type, 0, NULL);
    else
        user->args[1] =
            sp_gen_number(&m->g, type, sp_const_bits(user->args[1]) ^ (sp_u128)1 << bit);
    return true;
}

static bool is_test(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_CMP;
}

bool sp_mutate_change_test(sp_mutator *m) {
    sp_value *test = sp_mut_pick(m, is_test);
    if (test)
        test->aux = (test->aux + 1 + sp_gen_below(&m->g, SP_SGE)) % (SP_SGE + 1);
    return test != NULL;
}
