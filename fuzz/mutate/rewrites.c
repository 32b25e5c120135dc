// The rewrites of memory passes, applied where the ops look right and with nothing else checked.
// Many are right, and the others are wrong for the reasons that real passes are.
#include "fuzz/mutate/mutator.h"

enum { TRIES = 6, FARTHEST = 1 << 20 };

int64_t sp_mut_distance(sp_value *from, sp_value *to) {
    uint64_t apart = (uint64_t)sp_mut_base_of(to).offset - (uint64_t)sp_mut_base_of(from).offset;
    return apart + FARTHEST < 2 * FARTHEST ? (int64_t)apart : FARTHEST;
}

bool sp_mut_holds(const sp_value *write, sp_value *pointer, uint64_t size) {
    int64_t start = sp_mut_distance(write->args[0], pointer);
    return start >= 0 && (uint64_t)start + size <= sp_mut_access_size(write);
}

bool sp_mut_try_on(sp_mutator *m, sp_mut_value_test *test,
                   bool (*rewrite)(sp_mutator *, sp_value *)) {
    for (uint32_t i = 0; i < TRIES; i++) {
        sp_value *op = sp_mut_pick(m, test);
        if (!op || rewrite(m, op))
            return op != NULL;
    }
    return false;
}

static bool drop_if_covered(sp_mutator *m, sp_value *write) {
    for (uint32_t i = m->order[write->id] + 1; i < m->values.count; i++) {
        const sp_value *later = m->values.at[i];
        bool ends = later->op == SP_OP_LIFE_END;
        if ((ends || sp_mut_is_write(m, later)) &&
            sp_mut_base_of(later->args[0]).base == sp_mut_base_of(write->args[0]).base &&
            (ends || sp_mut_holds(later, write->args[0], sp_mut_access_size(write)))) {
            sp_unlink(write);
            return true;
        }
    }
    return false;
}

bool sp_mutate_drop_overwritten(sp_mutator *m) {
    return sp_mut_try_on(m, sp_mut_is_write, drop_if_covered);
}

static bool same_value(const sp_value *a, const sp_value *b) {
    return a == b ||
           (a->op == SP_OP_CONST && b->op == SP_OP_CONST && sp_const_bits(a) == sp_const_bits(b));
}

// The value was loaded from there, or written there before.
static bool drop_known_value(sp_mutator *m, sp_value *write) {
    const sp_value *earlier =
        sp_mut_pick_partner(m, write, write->args[0], -1, sp_mut_is_access, 0);
    if (!earlier || !sp_mut_holds(earlier, write->args[0], sp_mut_access_size(write)) ||
        !same_value(sp_mut_is_load(m, earlier) ? earlier : earlier->args[1], write->args[1]))
        return false;
    sp_unlink(write);
    return true;
}

bool sp_mutate_drop_known_value(sp_mutator *m) {
    return sp_mut_try_on(m, sp_mut_is_write, drop_known_value);
}

static bool reuse_call(sp_mutator *m, sp_value *call) {
    for (uint32_t i = m->order[call->id]; !sp_mut_is_invoke(call) && i--;) {
        sp_value *earlier = m->values.at[i];
        if (!sp_mut_is_call(m, earlier) || earlier->args[0] != call->args[0] ||
            !sp_type_equal(earlier->type, call->type) || !sp_mut_is_available(m, earlier, call))
            continue;
        if (call->type->kind == SP_TYPE_VOID)
            sp_unlink(call);
        else
            sp_become_copy(call, earlier);
        return true;
    }
    return false;
}

bool sp_mutate_reuse_call(sp_mutator *m) {
    return sp_mut_try_on(m, sp_mut_is_call, reuse_call);
}

static bool is_fill(const sp_mutator *m, const sp_value *value) {
    (void)m;
    return value->op == SP_OP_FILL && sp_mut_access_size(value);
}

// A fill grows over a neighbouring write of its own byte, which goes.
static bool absorb_into_fill(sp_mutator *m, sp_value *fill) {
    int direction = sp_gen_chance(&m->g, 50) ? -1 : 1;
    sp_value *other = sp_mut_pick_partner(m, fill, fill->args[0], direction, sp_mut_is_write, 0);
    if (!other || other->args[1]->op != SP_OP_CONST || fill->args[1]->op != SP_OP_CONST ||
        (uint8_t)sp_const_bits(other->args[1]) != sp_const_bits(fill->args[1]) ||
        sp_mut_access_size(fill) > FARTHEST || sp_mut_access_size(other) > FARTHEST)
        return false;
    int64_t apart = sp_mut_distance(fill->args[0], other->args[0]),
            end = (int64_t)sp_mut_access_size(fill);
    int64_t other_end = apart + (int64_t)sp_mut_access_size(other), start = apart < 0 ? apart : 0;
    if (apart > end + 1 || other_end < -1)
        return false;
    fill->args[0] = sp_mut_offset_by(m, fill->args[0], start);
    fill->args[2] = sp_gen_number(&m->g, fill->args[2]->type,
                                  (uint64_t)((end > other_end ? end : other_end) - start));
    fill->align = 1;
    fill->arg_attrs = NULL;
    sp_unlink(other);
    return true;
}

bool sp_mutate_absorb_into_fill(sp_mutator *m) {
    return sp_mut_try_on(m, is_fill, absorb_into_fill);
}

// Mostly by what a later write covers. Sometimes a detail is forgotten.
static bool trim_front(sp_mutator *m, sp_value *write) {
    uint64_t size = sp_mut_access_size(write);
    const sp_value *later = sp_mut_pick_partner(m, write, write->args[0], 1, sp_mut_is_write, 0);
    if (!later || !sp_mut_holds(later, write->args[0], 1))
        return false;
    uint64_t cut =
        sp_mut_access_size(later) - (uint64_t)sp_mut_distance(later->args[0], write->args[0]);
    cut += sp_gen_chance(&m->g, 15);
    if (cut >= size || cut > FARTHEST)
        return false;
    write->args[0] = sp_mut_offset_by(m, write->args[0], (int64_t)cut);
    if (sp_mut_is_copy(m, write) && !sp_gen_chance(&m->g, 10))
        write->args[1] = sp_mut_offset_by(m, write->args[1], (int64_t)cut);
    write->args[2] = sp_gen_number(&m->g, write->args[2]->type, size - cut);
    if (!sp_gen_chance(&m->g, 25))
        write->align = write->source_align = 0;
    if (!sp_gen_chance(&m->g, 40))
        write->arg_attrs = NULL;
    return true;
}

bool sp_mutate_trim_front(sp_mutator *m) {
    return sp_mut_try_on(m, sp_mut_is_block_write, trim_front);
}

static bool is_single(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_store(m, value) || sp_mut_is_load(m, value);
}

static bool forward_to_load(sp_mutator *m, sp_value *load) {
    sp_value *earlier = sp_mut_pick_partner(m, load, load->args[0], -1, is_single, 0);
    if (!earlier || !sp_mut_holds(earlier, load->args[0], load->type->size))
        return false;
    sp_value *value = sp_mut_is_store(m, earlier) ? earlier->args[1] : earlier;
    bool integers = value->type->kind == SP_TYPE_INT && load->type->kind == SP_TYPE_INT;
    if (!sp_mut_is_available(m, value, load) ||
        !(integers || sp_type_equal(value->type, load->type)))
        return false;
    if (integers) {
        uint64_t skipped = (uint64_t)sp_mut_distance(earlier->args[0], load->args[0]);
        if (m->g.module->big_endian != sp_gen_chance(&m->g, 15))
            skipped = value->type->size - load->type->size - skipped;
        if (skipped)
            value = sp_gen_with_number(&m->g, SP_OP_LSHR, value, (sp_u128)8 * skipped);
        value = sp_gen_resize(&m->g, value, load->type);
    }
    sp_become_copy(load, value);
    return true;
}

bool sp_mutate_forward_to_load(sp_mutator *m) {
    return sp_mut_try_on(m, sp_mut_is_load, forward_to_load);
}

static bool stores_constant(const sp_mutator *m, const sp_value *value) {
    if (!sp_mut_is_store(m, value) || value->ordering)
        return false;
    const sp_type *type = value->args[1]->type;
    return value->args[1]->op == SP_OP_CONST && type->kind == SP_TYPE_INT && type->bits <= 64;
}

// Writes the bytes of a constant store into an image of `size` bytes, `offset` from its start.
static sp_u128 overlay(sp_u128 image, uint64_t size, const sp_value *store, uint64_t offset,
                       bool big_endian) {
    uint64_t own = sp_mut_access_size(store);
    uint64_t shift = 8 * (big_endian ? size - offset - own : offset) % SP_WORD_BITS;
    sp_u128 mask = sp_low_bits(8 * (uint32_t)own) << shift;
    return (image & ~mask) | sp_const_bits(store->args[1]) << shift;
}

// Two stores that touch or overlap become one, in the place of either.
static bool merge_constants(sp_mutator *m, sp_value *first) {
    sp_value *second = sp_mut_pick_partner(m, first, first->args[0], 1, stores_constant, 0);
    if (!second)
        return false;
    int64_t apart = sp_mut_distance(first->args[0], second->args[0]);
    int64_t first_end = (int64_t)sp_mut_access_size(first);
    int64_t second_end = apart + (int64_t)sp_mut_access_size(second);
    if (apart > first_end || second_end < 0)
        return false;
    int64_t start = apart < 0 ? apart : 0;
    uint64_t size = (uint64_t)((first_end > second_end ? first_end : second_end) - start);
    bool big_endian = m->g.module->big_endian != sp_gen_chance(&m->g, 10);
    sp_u128 image = overlay(0, size, first, (uint64_t)-start, big_endian);
    image = overlay(image, size, second, (uint64_t)(apart - start), big_endian);

    sp_value *kept = sp_gen_chance(&m->g, 50) ? first : second;
    m->g.place = sp_ahead_of(kept);
    kept->args[0] = sp_mut_offset_by(m, kept->args[0], kept == first ? start : start - apart);
    kept->args[1] = sp_gen_number(&m->g, sp_gen_int(&m->g, 8 * (uint32_t)size), image);
    if (!sp_gen_chance(&m->g, 20)) {
        kept->align = 1;
        kept->tags = NULL;
    }
    sp_unlink(kept == first ? second : first);
    return true;
}

bool sp_mutate_merge_constants(sp_mutator *m) {
    return sp_mut_try_on(m, stores_constant, merge_constants);
}

sp_value *sp_mut_replace(sp_value *old, sp_value *replacement) {
    replacement->align = old->align;
    replacement->flags = old->flags & SP_VOLATILE;
    sp_unlink(old);
    return replacement;
}

static bool store_to_copy(sp_mutator *m, sp_value *store) {
    const sp_value *load = store->args[1];
    if (!sp_mut_is_load(m, load) || store->ordering)
        return false;
    const sp_type *type = sp_gen_int(&m->g, store->args[0]->type->bits);
    sp_value *length = sp_gen_number(&m->g, type, load->type->size);
    sp_op op = sp_gen_chance(&m->g, 30) ? SP_OP_MEMCPY : SP_OP_MEMMOVE;
    return sp_mut_replace(
        store, SP_EMIT(m->g.place, op, &sp_void_type, store->args[0], load->args[0], length));
}

static bool block_to_store(sp_mutator *m, sp_value *write) {
    uint64_t size = sp_mut_access_size(write);
    if (!size || size > 16 || (write->op == SP_OP_FILL && write->args[1]->op != SP_OP_CONST))
        return false;
    const sp_type *type = sp_gen_int(&m->g, 8 * (uint32_t)size);
    sp_value *value =
        write->op == SP_OP_FILL
            ? sp_gen_number(&m->g, type, ~(sp_u128)0 / 0xFF * sp_const_bits(write->args[1]))
            : SP_EMIT(m->g.place, SP_OP_LOAD, type, write->args[1]);
    return sp_mut_replace(write,
                          SP_EMIT(m->g.place, SP_OP_STORE, &sp_void_type, write->args[0], value));
}

static bool change_form(sp_mutator *m, sp_value *write) {
    if (write->op == SP_OP_MEMMOVE && sp_gen_chance(&m->g, 70)) {
        write->op = SP_OP_MEMCPY;
        return true;
    }
    if (sp_mut_is_block_write(m, write))
        return block_to_store(m, write);
    return sp_mut_is_store(m, write) && store_to_copy(m, write);
}

bool sp_mutate_change_form(sp_mutator *m) {
    return sp_mut_try_on(m, sp_mut_is_write, change_form);
}
