// Only facts are gathered here. What follows from them is decided in core/rules.
#include "core/analysis/describe.h"

static sp_place_facts place_of(const sp_objects *objects, const sp_value *pointer, bool exact,
                               uint64_t size, uint64_t align) {
    exact &=
        pointer->type->bits == objects->rules->pointer_bits && size <= objects->rules->machine.mask;
    return (sp_place_facts){.base = sp_base_of(objects, pointer),
                            .offset = sp_address_of(objects, pointer).offset,
                            .size = exact ? size : 0,
                            .exact = exact,
                            .align = align ? align : 1};
}

sp_place_facts sp_whole_of(const sp_objects *objects, const sp_value *pointer) {
    const sp_value *local = sp_uncopied(pointer);
    return place_of(objects, pointer, sp_is_modelled(local, SP_OP_LOCAL) && !local->arg_count,
                    local->aux, local->align);
}

static void describe_call(const sp_value *call, sp_op_facts *op) {
    const uint32_t reads_none = SP_FN_NO_READ & ~SP_FN_NO_READ_HIDDEN;
    const uint32_t writes_none = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_HIDDEN;
    const uint32_t returns = SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    const sp_effects *effects = sp_call_effects(call);
    op->may_read = (effects->flags & reads_none) != reads_none || effects->heap == SP_HEAP_REALLOC;
    op->may_write = (effects->flags & writes_none) != writes_none || effects->freed_arg;
    op->may_leave = (effects->flags & (returns | SP_FN_NORETURN)) != returns;
    for (uint32_t i = 1; call->arg_attrs && i < call->arg_count; i++) {
        op->may_read |= (call->arg_attrs[i].flags & SP_ATTR_BYVAL) != 0;
        op->may_write |= call->arg_attrs[i].initializes_count != 0;
        op->unmodelled |= sp_passes_unmodelled(call, i);
    }
}

static void describe_places(const sp_objects *objects, const sp_value *value, sp_op_facts *op) {
    sp_value *const *args = value->args;
    uint64_t length = 0;
    bool exact;
    switch (value->op) {
    case SP_OP_LOAD:
    case SP_OP_MASKED_LOAD:
        op->from =
            place_of(objects, args[0], value->op == SP_OP_LOAD, value->type->size, value->align);
        break;
    case SP_OP_STORE:
    case SP_OP_MASKED_STORE:
        op->to =
            place_of(objects, args[0], value->op == SP_OP_STORE, args[1]->type->size, value->align);
        break;
    case SP_OP_RMW:
    case SP_OP_CMPXCHG:
        op->to = op->from = place_of(objects, args[0], true, args[1]->type->size, value->align);
        break;
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        exact = sp_small_constant(args[2], &length);
        op->to = place_of(objects, args[0], exact, length, value->align);
        if (value->op != SP_OP_FILL)
            op->from = place_of(objects, args[1], op->to.exact, length, value->source_align);
        if (value->op != SP_OP_FILL && !op->from.exact)
            op->to = place_of(objects, args[0], false, 0, value->align);
        break;
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
        op->to = sp_whole_of(objects, args[0]);
        break;
    default:
        break;
    }
}

sp_op_facts sp_describe(const sp_objects *objects, const sp_value *value) {
    sp_op_facts op = {.code = value->op,
                      .id = value->id,
                      .is_volatile = (value->flags & SP_VOLATILE) != 0,
                      .atomic = value->ordering != SP_NOT_ATOMIC,
                      .ordered = value->ordering > SP_UNORDERED,
                      .nontemporal = (value->flags & SP_NONTEMPORAL) != 0,
                      .unmodelled = value->unmodelled != NULL};
    if (value->op == SP_OP_CALL)
        describe_call(value, &op);
    describe_places(objects, value, &op);
    op.does = SP_ASK(objects->rules, effects, &op);
    return op;
}

sp_shape_facts sp_shape_of(const sp_type *type) {
    uint64_t filled = 0;
    for (uint32_t i = 0; i < type->lane_count; i++)
        filled += type->lanes[i].type->bits;
    bool aggregate = type->kind == SP_TYPE_ARRAY || type->kind == SP_TYPE_STRUCT;
    return (sp_shape_facts){.bits = aggregate ? 0 : type->bits,
                            .size = type->size,
                            .integer = type->kind == SP_TYPE_INT,
                            .vector = type->kind == SP_TYPE_VECTOR,
                            .aggregate = aggregate,
                            .padded = filled % 8 || filled / 8 != type->size,
                            .lane_bits = type->kind == SP_TYPE_VECTOR ? type->element->bits : 0};
}
