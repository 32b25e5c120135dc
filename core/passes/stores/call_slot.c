// call-slot: where a call fills a temporary that is only copied on, later in its block, the call is
// given the destination and the copy goes. This file gathers the facts, and use_slot in
// core/rules/reshape.rules decides.
#include "core/analysis/changes.h"
#include "core/analysis/liveness.h"
#include "core/ir/spaces.h"
#include "core/passes/run.h"

enum { USE_SLOT };
const char *const sp_call_slot_rule_names[] = {"use-slot", NULL};

typedef struct match {
    sp_run *run;
    sp_objects *objects;
    const uint32_t *uses;     // by value id
    const bool *has_lifetime; // by value id
    sp_value *copy, *load;    // `load` is NULL unless the copy is a load and a store
    sp_op_facts op;           // of the copy
    sp_object *temporary, *destination;
    sp_value *call;
    uint32_t argument;
} match;

// The object, if the pointer is a constant offset from it.
static sp_object *object_at(const match *m, const sp_value *pointer) {
    sp_address address = sp_address_of(m->objects, pointer);
    return address.object && address.base == address.object->value->id + 1 ? address.object : NULL;
}

// A load and a store count as the copy that memcpy-form would make of them.
static bool find_copy(match *m) {
    const sp_rules *rules = &m->run->rules;
    const sp_value *source = m->copy->args[1];
    m->op = sp_describe(m->objects, m->copy);
    if (m->copy->op == SP_OP_STORE) {
        m->load = m->copy->args[1];
        if (m->load->op != SP_OP_LOAD)
            return false;
        sp_op_facts load = sp_describe(m->objects, m->load);
        sp_shape_facts type = sp_shape_of(m->load->type);
        type.aggregate = true;
        if (!SP_ASK(rules, form_copy, &load, &m->op, &type, &(uint64_t){m->uses[m->load->id]}))
            return false;
        m->op.from = load.from;
        source = m->load->args[0];
    }
    m->temporary = object_at(m, source);
    m->destination = object_at(m, m->copy->args[0]);
    return m->temporary && m->destination && m->temporary != m->destination &&
           m->temporary->value->op == SP_OP_LOCAL && !m->temporary->value->arg_count &&
           sp_type_equal(m->temporary->value->type, m->destination->value->type);
}

static bool takes_temporary(match *m, const sp_value *call) {
    for (m->argument = 1; call->op == SP_OP_CALL && m->argument < call->arg_count; m->argument++) {
        const sp_value *argument = call->args[m->argument];
        if (object_at(m, argument) == m->temporary && !sp_address_of(m->objects, argument).offset)
            return !(sp_arg_attrs(call, m->argument)->flags & SP_ATTR_BYVAL);
    }
    return false;
}

static bool find_call(match *m) {
    bool read = !m->load; // whether the walk is ahead of where the temporary is read
    sp_value *value = m->copy->prev;
    for (int steps = 0; value && steps < SP_LOOK_BACK; value = value->prev, steps++) {
        if (takes_temporary(m, value)) {
            m->call = value;
            return read;
        }
        sp_op_facts op = sp_describe(m->objects, value);
        if ((value == m->destination->value && value->op != SP_OP_GLOBAL) ||
            !SP_ASK(&m->run->rules, avoids, &op, &m->op.to) ||
            (read && !SP_ASK(&m->run->rules, preserves, &op, &m->op.from)))
            return false;
        read |= value == m->load;
    }
    return false;
}

// Whether the local comes to life earlier in the call's block, with nothing since that writes it
// or, if `may_write`, that ends its life.
static bool starts_before_call(const match *m, const sp_object *local, bool may_write) {
    sp_place_facts whole = sp_whole_of(m->objects, local->value);
    const sp_value *value = m->call->prev;
    for (int steps = 0; value && steps < SP_LOOK_BACK; value = value->prev, steps++) {
        if (value == local->value)
            return !m->has_lifetime[value->id];
        bool marks = value->op == SP_OP_LIFE_START || value->op == SP_OP_LIFE_END;
        if (marks && object_at(m, value->args[0]) == local)
            return value->op == SP_OP_LIFE_START;
        sp_op_facts op = sp_describe(m->objects, value);
        if (!may_write && !SP_ASK(&m->run->rules, preserves, &op, &whole))
            return false;
    }
    return false;
}

// `writers` is how many ops that may write the local are known not to run ahead of the call.
static bool is_blank(const match *m, const sp_object *local, uint32_t writers) {
    const uint32_t *uses = local->uses;
    return (!m->objects->cfg.has_cycle && !m->has_lifetime[local->value->id] &&
            uses[SP_IS_WRITTEN] + uses[SP_IS_LENDS] + uses[SP_IS_ESCAPES] == writers) ||
           starts_before_call(m, local, false);
}

static void describe_destination(const match *m, sp_slot_facts *slot) {
    const sp_value *object = m->destination->value;
    const sp_attrs *attrs = sp_result_attrs(object);
    slot->escaped = m->destination->uses[SP_IS_ESCAPES] != 0;
    if (object->op != SP_OP_LOCAL) {
        slot->may_be_null = m->run->func->null_is_valid || sp_null_is_valid_in(object->type->space);
        slot->write_only = (m->run->func->effects.flags & SP_FN_NO_READ) ||
                           (attrs->flags & SP_ATTR_NO_READ) || attrs->initializes_count;
        return;
    }
    bool alive = m->has_lifetime[object->id] ? starts_before_call(m, m->destination, true) : true;
    slot->room = alive && !object->arg_count && object->aux <= INT64_MAX ? object->aux : 0;
    slot->base_align = object->align ? object->align : 1;
    slot->blank = is_blank(m, m->destination, 1);
}

static sp_slot_facts describe_slot(const match *m) {
    const uint32_t stays =
        (SP_FN_NO_READ | SP_FN_NO_WRITE) & ~SP_FN_NO_READ_ARG & ~SP_FN_NO_WRITE_ARG;
    const sp_value *temporary = m->temporary->value;
    const uint32_t *uses = m->temporary->uses;
    const sp_attrs *attrs = sp_arg_attrs(m->call, m->argument);
    const sp_effects *effects = sp_call_effects(m->call);
    sp_slot_facts slot = {
        .size = temporary->aux,
        .align = temporary->align ? temporary->align : 1,
        .fresh = is_blank(m, m->temporary, 1),
        .captured = sp_use_of(m->objects, m->call, m->argument) != SP_IS_LENDS,
        .shared =
            uses[SP_IS_WRITTEN] + uses[SP_IS_READ] + uses[SP_IS_LENDS] + uses[SP_IS_ESCAPES] != 2,
        .initialized = attrs->initializes_count && attrs->initializes[0].start <= 0 &&
                       attrs->initializes[0].end >= (int64_t)temporary->aux,
        .roams = (effects->flags & stays) != stays};
    for (uint32_t i = 1; i < m->call->arg_count; i++) {
        sp_base_facts other = sp_base_of(m->objects, m->call->args[i]);
        if (i != m->argument && sp_type_has_pointer(m->call->args[i]->type))
            slot.passed |= !SP_ASK(&m->run->rules, apart, &other, &m->op.to.base);
    }
    describe_destination(m, &slot);
    return slot;
}

static void pass_destination(match *m) {
    sp_place place = sp_ahead_of(m->call);
    sp_value *object = m->destination->value;
    if (object->op == SP_OP_GLOBAL) {
        object = sp_emit(place, SP_OP_GLOBAL, object->type, 0, NULL);
        object->global = m->destination->value->global;
    }
    sp_touch(m->run, m->call);
    m->call->args[m->argument] = sp_emit_ptradd(place, object, m->op.to.offset);
    m->call->tags = NULL;
    sp_remove_effect(m->run, m->copy);
    if (m->load) {
        sp_touch(m->run, m->load);
        sp_unlink(m->load);
    }
    // The other counts may stay too high, which only holds later rewrites back.
    m->destination->uses[SP_IS_LENDS]++;
    if (object->op == SP_OP_LOCAL)
        m->destination->kind =
            SP_ASK(&m->run->rules, local_kind, &(uint64_t){sp_uses_of(m->destination)});
    sp_rewrote(m->run, USE_SLOT);
}

static void try_copy(match m) {
    if (!find_copy(&m) || !find_call(&m) || sp_call_effects(m.call)->heap)
        return;
    sp_op_facts call = sp_describe(m.objects, m.call);
    sp_slot_facts slot = describe_slot(&m);
    if (SP_ASK(&m.run->rules, use_slot, &call, &m.op, &slot))
        pass_destination(&m);
}

void sp_run_call_slot(sp_run *run) {
    sp_objects objects = sp_objects_of(&run->arena, &run->rules, run->func, NULL);
    bool *has_lifetime = SP_NEW_ARRAY(&run->arena, bool, run->func->value_limit);
    match m = {.run = run,
               .objects = &objects,
               .uses = sp_use_counts(&run->arena, run->func),
               .has_lifetime = has_lifetime};
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            if (value->op == SP_OP_LIFE_START || value->op == SP_OP_LIFE_END)
                has_lifetime[sp_uncopied(value->args[0])->id] = true;
        }
    }
    for (uint32_t i = 0; i < objects.cfg.count; i++) {
        SP_EACH_VALUE(value, objects.cfg.order[i]) {
            m.copy = value;
            if (!run->stopped && (value->op == SP_OP_STORE || value->op == SP_OP_MEMCPY ||
                                  value->op == SP_OP_MEMMOVE))
                try_copy(m);
        }
    }
}
