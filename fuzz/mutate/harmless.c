// Mutations whose result always refines the original. A checker that refutes one is wrong.
#include "fuzz/mutate/mutator.h"

static bool promises(const sp_mutator *m, const sp_value *value) {
    bool aligned = sp_mut_is_access(m, value) && !value->ordering && value->align > 1;
    return aligned || (value->flags & SP_PROMISE_FLAGS) ||
           (sp_mut_is_access(m, value) && (value->tags || value->attrs || value->arg_attrs));
}

static void forget(sp_value *access) {
    access->tags = NULL;
    access->attrs = access->arg_attrs = NULL;
    if (!access->ordering)
        access->align = access->source_align = 0;
}

bool sp_mutate_forget_promises(sp_mutator *m) {
    sp_value *op = sp_mut_pick(m, promises);
    if (!op)
        return false;
    op->flags &= ~(uint32_t)SP_PROMISE_FLAGS;
    if (sp_mut_is_access(m, op))
        forget(op);
    return true;
}

static bool is_plain_memcpy(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_MEMCPY && sp_mut_is_plain(value);
}

bool sp_mutate_allow_overlap(sp_mutator *m) {
    sp_value *copy = sp_mut_pick(m, is_plain_memcpy);
    if (copy)
        copy->op = SP_OP_MEMMOVE;
    return copy != NULL;
}

static bool is_plain_store(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_store(m, value) && sp_mut_is_plain(value);
}

static bool has_two_halves(const sp_mutator *m, const sp_value *value) {
    return is_plain_store(m, value) && value->args[1]->type->kind == SP_TYPE_INT &&
           value->args[1]->type->bits % 16 == 0;
}

bool sp_mutate_split_store(sp_mutator *m) {
    sp_value *store = sp_mut_pick(m, has_two_halves);
    if (!store)
        return false;
    const sp_type *half = sp_gen_int(&m->g, store->args[1]->type->bits / 2);
    sp_value *high = sp_gen_with_number(&m->g, SP_OP_LSHR, store->args[1], half->bits);
    sp_value *halves[2] = {sp_gen_resize(&m->g, store->args[1], half)};
    halves[1] = sp_gen_resize(&m->g, high, half);
    bool big_endian = m->g.module->big_endian;
    sp_value *address = sp_mut_offset_by(m, store->args[0], (int64_t)half->size);
    SP_EMIT(m->g.place, SP_OP_STORE, &sp_void_type, address, halves[!big_endian]);
    store->args[1] = halves[big_endian];
    return true;
}

static bool is_long_fill(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_FILL && sp_mut_is_plain(value) && sp_mut_access_size(value) > 1 &&
           sp_mut_access_size(value) <= INT32_MAX;
}

bool sp_mutate_split_fill(sp_mutator *m) {
    sp_value *fill = sp_mut_pick(m, is_long_fill);
    if (!fill)
        return false;
    uint32_t size = (uint32_t)sp_mut_access_size(fill), front = 1 + sp_gen_below(&m->g, size - 1);
    sp_value *address = sp_mut_offset_by(m, fill->args[0], front);
    sp_value *rest = sp_gen_number(&m->g, fill->args[2]->type, size - front);
    SP_EMIT(m->g.place, SP_OP_FILL, &sp_void_type, address, fill->args[1], rest);
    fill->args[2] = sp_gen_number(&m->g, rest->type, front);
    return true;
}

// The first store writes another value, which nothing can see.
bool sp_mutate_store_twice(sp_mutator *m) {
    sp_value *store = sp_mut_pick(m, is_plain_store);
    if (!store)
        return false;
    sp_value *zero = sp_emit(m->g.place, SP_OP_CONST, store->args[1]->type, 0, NULL);
    SP_EMIT(m->g.place, SP_OP_STORE, &sp_void_type, store->args[0], zero);
    return true;
}

bool sp_mutate_address_in_steps(sp_mutator *m) {
    sp_value *access = sp_mut_pick(m, sp_mut_is_access);
    if (!access)
        return false;
    int64_t step = SP_ONE_OF(m->g.choices, int64_t, 1, -1, 8, 65536);
    access->args[0] = sp_mut_offset_by(m, sp_mut_offset_by(m, access->args[0], step), -step);
    return true;
}

static bool commutes(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return sp_has_trait(value, SP_COMMUTES) && value->args[0] != value->args[1];
}

bool sp_mutate_commute(sp_mutator *m) {
    sp_value *op = sp_mut_pick(m, commutes);
    if (!op)
        return false;
    sp_value *first = op->args[0];
    op->args[0] = op->args[1];
    op->args[1] = first;
    return true;
}

static bool is_small_local(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_LOCAL && !value->arg_count && value->aux < 4096 && value->align < 16;
}

bool sp_mutate_align_local(sp_mutator *m) {
    sp_value *local = sp_mut_pick(m, is_small_local);
    if (local)
        local->align = 16;
    return local != NULL;
}
