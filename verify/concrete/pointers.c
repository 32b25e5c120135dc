// Objects that the function makes, and arithmetic and comparison on pointers. A cautious run knows
// of a local's or a heap block's address only its alignment, and that live objects are apart.
#include <string.h>

#include "core/ir/spaces.h"
#include "verify/concrete/machine.h"

sp_scalar sp_pointer_to(const sp_machine *machine, sp_object *object, int64_t offset) {
    sp_u128 mask = sp_low_bits(object->width);
    bool is_free = machine->cautious && sp_is_made(object);
    return (sp_scalar){.bits = (object->address + (uint64_t)offset) & mask,
                       .unknown = is_free ? mask & -(sp_u128)object->align : 0,
                       .object = object,
                       .flags = SP_IS_POINTER};
}

sp_object *sp_make_object(sp_machine *machine, const sp_value *maker, sp_object_kind kind,
                          uint64_t size, uint64_t align) {
    uint32_t width = maker->type->bits;
    align = align ? align : 1;
    if (size >> (width * 5 / 8) || align >> (width / 2)) {
        sp_stop_unsure(machine, "the object is too large to make");
        return NULL;
    }
    if (!machine->next_address)
        machine->next_address = (uint64_t)7 << (width - 4);
    // No better aligned than promised, so that a claim of more shows.
    uint64_t address = ((machine->next_address + 2 * align - 1) & -(2 * align)) + align;
    machine->next_address = address + size + 1;
    sp_object *object = SP_NEW(machine->arena, sp_object);
    object->kind = kind;
    object->index = machine->made.count;
    object->width = width;
    object->address = address;
    object->align = align;
    object->end = (int64_t)size;
    object->maker = maker;
    object->site = sp_current_site(machine, maker);
    object->key = sp_site_key(object->site);
    object->is_private = true;
    SP_PUSH(machine->arena, machine->made, object);
    machine->steps += 8;
    return object;
}

void sp_run_global(sp_machine *machine, const sp_value *op) {
    const sp_global *global = op->global;
    sp_object *object = sp_world_global(machine->world, global, op->type->bits);
    const sp_global *first = object->state[SP_BEFORE].global;
    if (((first->flags ^ global->flags) &
         ~(uint32_t)(SP_GLOBAL_EXTERNAL | SP_GLOBAL_MODULE_FACTS | SP_GLOBAL_UNNAMED_ADDR)) ||
        first->size != global->size || object->width != op->type->bits)
        sp_stop_unsure(machine, "the two sides declare a global differently");
    object->state[machine->side].global = global;
    *sp_lanes_of(machine, op) = sp_pointer_to(machine, object, 0);
}

bool sp_points_inside(const sp_scalar *pointer, bool or_at_end) {
    if (!pointer->object)
        return false;
    int64_t offset = sp_offset_of(pointer);
    return offset >= pointer->object->start && offset < pointer->object->end + or_at_end;
}

static bool stays_in_bounds(const sp_scalar *pointer, sp_i128 step) {
    sp_i128 end = sp_offset_of(pointer) + step;
    return end > -SP_FAR && end < SP_FAR &&
           sp_object_holds(pointer->object, sp_offset_of(pointer), 0) &&
           sp_object_holds(pointer->object, (int64_t)end, 0);
}

static bool stays_in_prefix(const sp_machine *machine, const sp_scalar *pointer, sp_i128 step) {
    int64_t start = sp_offset_of(pointer);
    return start + step > -SP_FAR && start + step < 0 &&
           (!start || sp_prefix_holding(machine, pointer->object, start, 0)) &&
           sp_prefix_holding(machine, pointer->object, (int64_t)(start + step), 0);
}

// Whether the step breaks the op's flags: SP_IS_POISON if so, and SP_IS_VAGUE if it may.
static uint8_t step_fault(const sp_machine *machine, const sp_value *op, const sp_scalar *base,
                          sp_u128 offset) {
    const sp_type *type = sp_lane_type(op->type);
    sp_i128 step = sp_sign_extend(offset, type->bits);
    uint8_t doubt = machine->cautious ? SP_IS_VAGUE : 0;
    if (op->flags & SP_INBOUNDS) {
        if (sp_is_null(base) && !base->object && !machine->func->null_is_valid &&
            !sp_null_is_valid_in(type->space))
            return SP_IS_POISON;
        if (!base->object)
            return doubt;
        if (base->object->uncertain)
            return !(op->flags & SP_NUW) && stays_in_prefix(machine, base, step) ? 0 : doubt;
        if (!stays_in_bounds(base, step))
            return base->flags & SP_IS_POINTER ? SP_IS_POISON : doubt;
    } else if (base->unknown && !(base->object && stays_in_bounds(base, step))) {
        return SP_IS_VAGUE;
    }
    bool is_signed = op->flags & (SP_NUSW | SP_INBOUNDS);
    sp_u128 highest = sp_low_bits(type->bits);
    if (((op->flags & SP_NUW) && base->bits + offset > highest) ||
        (is_signed && base->bits + (sp_u128)step > highest))
        return SP_IS_POISON;
    return 0;
}

sp_scalar sp_pointer_add(const sp_machine *machine, const sp_value *op, const sp_scalar *args) {
    if ((args[0].flags | args[1].flags) & SP_IS_POISON)
        return sp_poison();
    if (!sp_is_known(&args[1]) || (args[0].flags & SP_IS_VAGUE) ||
        (args[0].unknown && !args[0].object))
        return sp_vague();
    sp_scalar result = args[0];
    if (!result.object && args[1].bits && !(result.flags & SP_IS_ADRIFT)) {
        result.object = sp_object_at(machine->world, result.bits);
        result.flags |= result.object ? 0 : SP_IS_ADRIFT;
    }
    uint8_t fault = op->flags && args[1].bits ? step_fault(machine, op, &result, args[1].bits) : 0;
    if (fault)
        return (sp_scalar){.flags = fault};
    result.bits = (result.bits + args[1].bits) & sp_low_bits(sp_lane_type(op->type)->bits);
    return result;
}

static bool is_in_live_object(const sp_machine *machine, const sp_scalar *pointer) {
    sp_object *object = pointer->object;
    return object && !object->state[machine->side].was_dead &&
           sp_object_holds(object, sp_offset_of(pointer), 1);
}

// Equal constants may be merged, and an alias may be any global.
static bool may_be_one_global(const sp_object *a, const sp_object *b) {
    return a && b && a != b && a->kind == SP_OBJECT_GLOBAL && b->kind == SP_OBJECT_GLOBAL &&
           (a->uncertain || b->uncertain || (a->read_only && b->read_only));
}

static bool can_be_merged(const sp_object *a, const sp_object *b) {
    const sp_global *x = a ? a->first : NULL, *y = b ? b->first : NULL;
    if (!x || !y || !(x->flags & y->flags & SP_GLOBAL_UNNAMED_ADDR) || !x->contents || !y->contents)
        return false;
    const sp_contents *p = x->contents, *q = y->contents;
    return x->size == y->size && p->data && q->data && !p->relocation_count &&
           !q->relocation_count && !memcmp(p->data, q->data, x->size);
}

static bool is_certain(const sp_machine *machine, sp_predicate predicate, const sp_scalar *a,
                       const sp_scalar *b) {
    if (may_be_one_global(a->object, b->object))
        return false;
    if (!a->unknown && !b->unknown)
        return true;
    if (a->object == b->object)
        return predicate <= SP_NE ||
               (predicate < SP_SLT && sp_points_inside(a, true) && sp_points_inside(b, true));
    if (sp_is_null(a) || sp_is_null(b))
        return predicate < SP_SLT && !machine->func->null_is_valid &&
               sp_points_inside(a->object ? a : b, true);
    if (predicate > SP_NE || !a->object || !b->object)
        return false;
    // A local that has been dead may share its place with another local, but with nothing else.
    const sp_scalar *made = sp_is_made(a->object) ? a : b;
    const sp_scalar *other = made == a ? b : a;
    if (made->object->kind == SP_OBJECT_LOCAL && other->object->kind != SP_OBJECT_LOCAL)
        return sp_points_inside(made, false) && is_in_live_object(machine, other);
    return is_in_live_object(machine, a) && is_in_live_object(machine, b);
}

static bool keeps_address_secret(const sp_machine *machine, const sp_scalar *pointer) {
    return sp_base_attrs(machine, pointer->param)->flags & SP_ATTR_KEEPS_NO_ADDRESS;
}

// At least one operand has an object, and neither is poison.
sp_scalar sp_address_compare(const sp_machine *machine, const sp_value *op, const sp_scalar *args) {
    const sp_scalar *a = &args[0];
    const sp_scalar *b = &args[1];
    sp_predicate predicate = (sp_predicate)op->aux;
    uint32_t width = sp_lane_type(op->args[0]->type)->bits;
    if (op->flags & SP_SAMESIGN) {
        if (a->unknown || b->unknown)
            return sp_vague();
        if ((a->bits ^ b->bits) >> (width - 1))
            return sp_poison();
    }
    if (machine->cautious && a->param != b->param && a->object && b->object &&
        (keeps_address_secret(machine, a) || keeps_address_secret(machine, b)))
        return sp_vague();
    if (is_certain(machine, predicate, a, b))
        return (sp_scalar){.bits = sp_predicate_holds(predicate, a->bits, b->bits, width)};
    if (!machine->cautious && predicate <= SP_NE && can_be_merged(a->object, b->object))
        return (sp_scalar){.bits = (sp_offset_of(a) == sp_offset_of(b)) == (predicate == SP_EQ)};
    if (!machine->cautious)
        return sp_vague();
    return (sp_scalar){.unknown = 1, .flags = (a->flags | b->flags) & SP_IS_UNDEF};
}
