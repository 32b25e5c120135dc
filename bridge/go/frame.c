// What both sides must have alike: the signature, the variables and the argument area.
//
// An auto is a local. A parameter's slot and the argument area are `byval` parameters: private, but
// not uninitialised. A result's slot is a `noalias` parameter, which the caller sees on any exit.
#include <inttypes.h>

#include "bridge/go/importer.h"

// Covers the fixed part of a frame, which lies below the arguments, and a last wide store.
enum { AREA_MARGIN = 64, LARGEST_AREA = 1 << 30 };

static bool takes_address(const sp_go_value *value, uint32_t index) {
    static const char *const ops[] = {"OffPtr", "AddPtr", "Load", "Store", "Zero", "NilCheck"};
    for (size_t i = 0; !index && i < SP_COUNT_OF(ops); i++)
        if (sp_go_is(value, ops[i]))
            return true;
    return index < 2 && sp_go_is(value, "Move");
}

// An itab, for one, has the type uintptr. As an integer it would lose its object.
static void find_addresses(importer *m) {
    const sp_go_side *side = &m->pair->sides[SP_GO_BEFORE];
    m->is_address = SP_NEW_ARRAY(m->arena, bool, side->value_limit);
    sp_go_values work = {0};
    EACH_LIVE(value, side)
    for (uint32_t i = 0; i < value->args.count; i++)
        if (takes_address(value, i))
            SP_PUSH(m->arena, work, value->args.at[i]);
    while (work.count) {
        const sp_go_value *value = work.at[--work.count];
        if (!value || m->is_address[value->id])
            continue;
        m->is_address[value->id] = true;
        if (sp_go_is(value, "Phi") || sp_go_is(value, "Copy"))
            for (uint32_t i = 0; i < value->args.count; i++)
                SP_PUSH(m->arena, work, value->args.at[i]);
    }
}

static bool uses_area(const sp_go_value *value) {
    for (uint32_t i = 0; i < value->args.count; i++)
        if (sp_go_is_stack_pointer(value->args.at[i]))
            return !value->var && !sp_go_is_stack_pointer(value);
    return false;
}

static void survey_value(importer *m, sp_go_value *value, sp_map *inputs, int64_t *arguments) {
    if (sp_go_is_input(value)) {
        const char *name = sp_go_op_name(m, value);
        void **slot = sp_map_slot(m->arena, inputs, name, strlen(name));
        if (!*slot)
            SP_PUSH(m->arena, m->inputs, value);
        *slot = value;
    } else if (value->var && !sp_go_is(value, "VarDef")) {
        m->var_used[value->var->index] = true;
        m->var_kept[value->var->index] |= sp_go_is(value, "VarLive");
        m->defers |= sp_go_has(value->var->traits, 'd');
    }
    if (sp_go_has(value->traits, 'c')) {
        m->defers |= !strncmp(value->aux, "gruntime.defer", 14);
        if (value->aux_int > *arguments && value->aux_int < LARGEST_AREA &&
            !strstr(value->op, "Panic"))
            *arguments = value->aux_int;
    }
    if (uses_area(value))
        m->area_size = AREA_MARGIN;
}

// An interface's first word is a pointer in one place and an integer in the next. Where a pass may
// turn one into the other, only the address counts.
static bool is_returned_loosely(const importer *m, uint32_t index) {
    for (int which = SP_GO_BEFORE; m->rewrites && which <= SP_GO_AFTER; which++) {
        EACH_LIVE(value, &m->pair->sides[which]) {
            const sp_go_value *result = sp_go_is(value, "MakeResult") && index < value->args.count
                                            ? value->args.at[index]
                                            : NULL;
            if (result && !result->is_tuple && result->shapes.at[0].kind == 'i')
                return true;
        }
    }
    return false;
}

static const sp_type *result_type(importer *m) {
    const sp_go_side *side = &m->pair->sides[SP_GO_BEFORE];
    EACH_LIVE(value, side) {
        if (!sp_go_is(value, "MakeResult"))
            continue;
        uint32_t count = sp_go_operand_count(value);
        const sp_type **members = SP_NEW_ARRAY(m->arena, const sp_type *, count);
        for (uint32_t i = 0; i < count; i++)
            members[i] = value->shapes.count == count + 1 ? sp_go_shape_type(m, value->shapes.at[i])
                                                          : sp_go_type_of(m, value->args.at[i]);
        for (uint32_t i = 0; i < count; i++)
            members[i] =
                members[i] == m->pointer && is_returned_loosely(m, i) ? m->word : members[i];
        m->result_count = count;
        return sp_go_struct_type(m, members, count);
    }
    return &sp_void_type;
}

void sp_go_survey(importer *m) {
    find_addresses(m);
    m->var_used = SP_NEW_ARRAY(m->arena, bool, m->pair->vars.count);
    m->var_kept = SP_NEW_ARRAY(m->arena, bool, m->pair->vars.count);
    sp_map inputs = {0};
    int64_t arguments = 0;
    for (int which = SP_GO_BEFORE; which <= SP_GO_AFTER; which++)
        EACH_LIVE(value, &m->pair->sides[which])
    survey_value(m, value, &inputs, &arguments);
    m->area_size += m->area_size ? arguments : 0;
    m->result = result_type(m);
}

static sp_value *add_slot(importer *m, const char *name, int64_t size, bool caller_sees) {
    sp_attrs *attrs = SP_NEW(m->arena, sp_attrs);
    attrs->flags = SP_ATTR_NOUNDEF | (caller_sees ? SP_ATTR_NOALIAS : SP_ATTR_BYVAL);
    *(caller_sees ? &attrs->dereferenceable : &attrs->pointee_size) = (uint64_t)size;
    return sp_add_param(m->func, name, m->pointer, attrs);
}

static sp_value *add_var(importer *m, const sp_go_var *var) {
    // Code that is called by ABI0 may reach any argument through the address of the first.
    bool caller_sees = sp_go_has(var->traits, 'r') || sp_go_has(var->traits, '0');
    if (var->size && strpbrk(var->traits, "pr"))
        return add_slot(m, sp_format(m->arena, "&%s", var->name), var->size, caller_sees);
    sp_value *local = sp_go_emit(m, SP_OP_LOCAL, m->pointer, 0, NULL);
    local->aux = (uint64_t)var->size;
    local->name = sp_format(m->arena, "&%s", var->name);
    return local;
}

static void add_input(importer *m, const sp_go_value *value) {
    const char *key = sp_go_op_name(m, value), *name = value->var ? value->var->name : value->op;
    int64_t offset = sp_go_is(value, "Arg") ? value->aux_int : value->var_offset;
    if (offset)
        name = sp_format(m->arena, "%s+%" PRId64, name, offset);
    sp_value *param = sp_add_param(m->func, name, sp_go_type_of(m, value), NULL);
    *sp_map_slot(m->arena, &m->params, key, strlen(key)) = param;
    if (sp_go_is_never_nil(value))
        sp_go_know_not_nil(m, param);
}

void sp_go_open_frame(importer *m) {
    m->params = (sp_map){0};
    m->vars = SP_NEW_ARRAY(m->arena, sp_value *, m->pair->vars.count);
    for (uint32_t i = 0; i < m->inputs.count; i++)
        add_input(m, m->inputs.at[i]);
    m->area = m->area_size ? add_slot(m, "SP", m->area_size, false) : NULL;
    // The runtime finds the slots of open-coded defers by itself, at any panic.
    call_plan registered = {"runtime.frame", .effects = SP_FN_NOUNWIND};
    for (uint32_t i = 0; i < m->pair->vars.count; i++) {
        if (m->var_used[i])
            m->vars[i] = add_var(m, m->pair->vars.at[i]);
        if (m->var_kept[i] && m->defers)
            sp_go_pass(m, &registered, m->vars[i], 0);
    }
    if (registered.args.count)
        sp_go_emit_call(m, &registered);
}
