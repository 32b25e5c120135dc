// Unchecked rewrites that move data between objects: forwarded copies, call slots, merged locals.
#include "fuzz/mutate/mutator.h"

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
    if (!sp_mut_holds(earlier, pointer, size))
        return false;
    if (earlier->op == SP_OP_FILL)
        return sp_mut_is_copy(m, reader) &&
               sp_mut_replace(reader, SP_EMIT(m->g.place, SP_OP_FILL, &sp_void_type,
                                              reader->args[0], earlier->args[1], reader->args[2]));
    if (!sp_type_equal(earlier->args[1]->type, pointer->type))
        return false;
    reader->args[operand] =
        sp_mut_offset_by(m, earlier->args[1], sp_mut_distance(earlier->args[0], pointer));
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
    return sp_mut_try_on(m, reads_through_operand, forward_copy);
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
    return sp_mut_try_on(m, is_transfer, bypass_temporary);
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
    return sp_mut_try_on(m, is_fixed_local, merge_locals);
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
    return sp_mut_try_on(m, is_fixed_local, drop_local_writes);
}
