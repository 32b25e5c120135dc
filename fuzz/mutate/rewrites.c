// The rewrites of memory passes, applied where the ops look right and with nothing else checked.
// Many are right, and the others are wrong for the reasons that real passes are.
#include "fuzz/mutate/mutator.h"

enum { TRIES = 6, FARTHEST = 1 << 20 };

// How far `to` lies beyond `from`, which has the same base.
static int64_t distance(sp_value *from, sp_value *to) {
    uint64_t apart = (uint64_t)sp_mut_base_of(to).offset - (uint64_t)sp_mut_base_of(from).offset;
    return apart + FARTHEST < 2 * FARTHEST ? (int64_t)apart : FARTHEST;
}

static bool holds(const sp_value *write, sp_value *pointer, uint64_t size) {
    int64_t start = distance(write->args[0], pointer);
    return start >= 0 && (uint64_t)start + size <= sp_mut_access_size(write);
}

// Most rewrites need a pair of ops, so they get several tries at finding one.
static bool try_on(sp_mutator *m, sp_mut_value_test *test,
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
            (ends || holds(later, write->args[0], sp_mut_access_size(write)))) {
            sp_unlink(write);
            return true;
        }
    }
    return false;
}

bool sp_mutate_drop_overwritten(sp_mutator *m) {
    return try_on(m, sp_mut_is_write, drop_if_covered);
}

// Mostly by what a later write covers. Sometimes a detail is forgotten.
static bool trim_front(sp_mutator *m, sp_value *write) {
    uint64_t size = sp_mut_access_size(write);
    const sp_value *later = sp_mut_pick_partner(m, write, write->args[0], 1, sp_mut_is_write, 0);
    if (!later || !holds(later, write->args[0], 1))
        return false;
    uint64_t cut = sp_mut_access_size(later) - (uint64_t)distance(later->args[0], write->args[0]);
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
    return try_on(m, sp_mut_is_block_write, trim_front);
}

static bool is_single(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_store(m, value) || sp_mut_is_load(m, value);
}

static bool forward_to_load(sp_mutator *m, sp_value *load) {
    sp_value *earlier = sp_mut_pick_partner(m, load, load->args[0], -1, is_single, 0);
    if (!earlier || !holds(earlier, load->args[0], load->type->size))
        return false;
    sp_value *value = sp_mut_is_store(m, earlier) ? earlier->args[1] : earlier;
    bool integers = value->type->kind == SP_TYPE_INT && load->type->kind == SP_TYPE_INT;
    if (!sp_mut_is_available(m, value, load) ||
        !(integers || sp_type_equal(value->type, load->type)))
        return false;
    if (integers) {
        uint64_t skipped = (uint64_t)distance(earlier->args[0], load->args[0]);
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
    return try_on(m, sp_mut_is_load, forward_to_load);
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
    uint64_t own = sp_mut_access_size(store),
             shift = 8 * (big_endian ? size - offset - own : offset);
    return (image & ~(sp_low_bits(8 * (uint32_t)own) << shift)) | sp_const_bits(store->args[1])
                                                                      << shift;
}

// Two stores that touch or overlap become one, in the place of either.
static bool merge_constants(sp_mutator *m, sp_value *first) {
    sp_value *second = sp_mut_pick_partner(m, first, first->args[0], 1, stores_constant, 0);
    if (!second)
        return false;
    int64_t apart = distance(first->args[0], second->args[0]);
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
    return try_on(m, stores_constant, merge_constants);
}

static sp_value *replace(sp_value *old, sp_value *replacement) {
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
    return replace(store,
                   SP_EMIT(m->g.place, op, &sp_void_type, store->args[0], load->args[0], length));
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
    return replace(write, SP_EMIT(m->g.place, SP_OP_STORE, &sp_void_type, write->args[0], value));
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
    return try_on(m, sp_mut_is_write, change_form);
}

static bool reads_through_operand(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_copy(m, value) || sp_mut_is_load(m, value) ||
           (sp_mut_is_call(m, value) && value->arg_count > 1 &&
            value->args[1]->type == m->g.pointer);
}

// A reader of a copy's destination reads its source instead; a copy of a fill becomes a fill.
static bool forward_copy(sp_mutator *m, sp_value *reader) {
    uint32_t operand = !sp_mut_is_load(m, reader);
    sp_value *pointer = reader->args[operand];
    const sp_value *earlier = sp_mut_pick_partner(m, reader, pointer, -1, sp_mut_is_block_write, 0);
    if (!earlier || !sp_mut_is_available(m, earlier->args[1], reader))
        return false;
    uint64_t size =
        sp_mut_is_call(m, reader) || sp_gen_chance(&m->g, 25) ? 0 : sp_mut_access_size(reader);
    if (!holds(earlier, pointer, size))
        return false;
    if (earlier->op == SP_OP_FILL)
        return sp_mut_is_copy(m, reader) &&
               replace(reader, SP_EMIT(m->g.place, SP_OP_FILL, &sp_void_type, reader->args[0],
                                       earlier->args[1], reader->args[2]));
    if (!sp_type_equal(earlier->args[1]->type, pointer->type))
        return false;
    reader->args[operand] =
        sp_mut_offset_by(m, earlier->args[1], distance(earlier->args[0], pointer));
    if (sp_gen_chance(&m->g, 25))
        return true;
    reader->tags = NULL;
    if (sp_mut_is_copy(m, reader)) {
        reader->op = SP_OP_MEMMOVE;
        reader->source_align = 1;
    }
    return true;
}

bool sp_mutate_forward_copy(sp_mutator *m) {
    return try_on(m, reads_through_operand, forward_copy);
}

static bool is_marker(const sp_value *value) {
    return value->op == SP_OP_LIFE_START || value->op == SP_OP_LIFE_END ||
           value->op == SP_OP_VARDEF;
}

static void drop_markers(sp_mutator *m, const sp_value *local) {
    for (uint32_t i = 0; i < m->values.count; i++) {
        sp_value *value = m->values.at[i];
        if (value->block && is_marker(value) && value->args[0] == local)
            sp_unlink(value);
    }
}

// Points the local's users, where they can be, at another address. Its markers stay as they are.
static bool redirect(sp_mutator *m, const sp_value *local, sp_mut_based to) {
    bool changed = false;
    for (uint32_t i = m->order[local->id] + 1; i < m->values.count; i++) {
        sp_value *user = m->values.at[i];
        if (is_marker(user) || user->op == SP_OP_PHI || !sp_mut_is_available(m, to.base, user))
            continue;
        m->g.place = sp_ahead_of(user);
        for (uint32_t j = 0; j < user->arg_count; j++) {
            if (user->args[j] == local) {
                user->args[j] = sp_mut_offset_by(m, to.base, to.offset);
                changed = true;
            }
        }
    }
    return changed;
}

static bool is_transfer(const sp_mutator *m, const sp_value *value) {
    return sp_mut_is_copy(m, value) ||
           (sp_mut_is_store(m, value) && sp_mut_is_load(m, value->args[1]));
}

// The local at one end of a copy is replaced by the other end, and the copy goes: a call slot, or
// two merged stack slots.
static bool bypass_temporary(sp_mutator *m, sp_value *copy) {
    sp_value *local = sp_mut_is_copy(m, copy) ? copy->args[1] : copy->args[1]->args[0];
    sp_value *other = copy->args[0];
    if (other->op == SP_OP_LOCAL && (local->op != SP_OP_LOCAL || sp_gen_chance(&m->g, 50))) {
        other = local;
        local = copy->args[0];
    }
    sp_mut_based to = sp_mut_base_of(other);
    if (local->op != SP_OP_LOCAL || to.base == local || !sp_type_equal(local->type, other->type) ||
        !redirect(m, local, to))
        return false;
    sp_unlink(copy);
    if (to.base->op == SP_OP_LOCAL && !sp_gen_chance(&m->g, 30)) {
        drop_markers(m, to.base);
        if (to.base->align < local->align)
            to.base->align = local->align;
    }
    return true;
}

bool sp_mutate_bypass_temporary(sp_mutator *m) {
    return try_on(m, is_transfer, bypass_temporary);
}

static bool is_fixed_local(const sp_mutator *m, const sp_value *value) {
    return value->op == SP_OP_LOCAL && !value->arg_count && value->type == m->g.pointer;
}

static bool merge_locals(sp_mutator *m, sp_value *gone) {
    sp_value *kept = sp_mut_pick(m, is_fixed_local);
    if (kept == gone || !redirect(m, gone, (sp_mut_based){kept, 0}))
        return false;
    if (!sp_gen_chance(&m->g, 15)) {
        kept->aux = kept->aux > gone->aux ? kept->aux : gone->aux;
        kept->align = kept->align > gone->align ? kept->align : gone->align;
    }
    if (!sp_gen_chance(&m->g, 25))
        drop_markers(m, kept);
    return true;
}

bool sp_mutate_merge_locals(sp_mutator *m) {
    return try_on(m, is_fixed_local, merge_locals);
}

static bool drop_local_writes(sp_mutator *m, sp_value *local) {
    bool changed = false;
    for (uint32_t i = m->order[local->id]; i < m->values.count; i++) {
        sp_value *write = m->values.at[i];
        if (sp_mut_is_write(m, write) && sp_mut_base_of(write->args[0]).base == local) {
            sp_unlink(write);
            changed = true;
        }
    }
    return changed;
}

bool sp_mutate_drop_local_writes(sp_mutator *m) {
    return try_on(m, is_fixed_local, drop_local_writes);
}
