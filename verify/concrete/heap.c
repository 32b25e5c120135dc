// Allocation and freeing. Whether an allocation fails is the world's decision: after's nth takes
// the outcome of before's nth.
#include "verify/concrete/machine.h"
#include "verify/concrete/trail.h"

// What malloc gives on the targets that compilers know.
enum { USUAL_ALIGN = 16 };

bool sp_free_block(sp_machine *machine, const sp_scalar *pointer, const char *family) {
    if (sp_is_null(pointer))
        return true;
    sp_access access = {.writes = true};
    if (!sp_check_access(machine, pointer, &access))
        return false;
    sp_object *object = access.object;
    if (object->kind == SP_OBJECT_LOCAL || object->kind == SP_OBJECT_GLOBAL)
        return sp_stop_undefined(machine, "it frees a local or a global");
    if (access.start || object->start)
        return sp_stop_doubtful(machine, "it frees a pointer that is not a block's start");
    if (object->kind == SP_OBJECT_HEAP && family && sp_call_effects(object->maker)->family &&
        !sp_text_equal(family, sp_call_effects(object->maker)->family))
        return sp_stop_doubtful(machine, "it frees a block of another allocator");
    bool promised = (machine->func->effects.flags & SP_FN_NOFREE) ||
                    (sp_base_attrs(machine, pointer->param)->flags & SP_ATTR_NOFREE);
    if (promised && object->kind == SP_OBJECT_GIVEN)
        return sp_stop_undefined(machine, "it frees memory, against `nofree`");
    object->is_block = true;
    sp_end_life(machine, object);
    return true;
}

static bool read_number(sp_machine *machine, const sp_call *call, uint32_t operand,
                        sp_u128 *number) {
    if (!operand)
        return true;
    *number = call->args[operand]->bits;
    return (sp_is_known(call->args[operand]) && *number <= UINT64_MAX) ||
           sp_stop_doubtful(machine, "an allocation's size or alignment is not known");
}

// One that may unwind fails by throwing.
static bool allocation_fails(sp_machine *machine, sp_call *call) {
    const sp_machine *before = machine->before;
    uint32_t index = machine->allocations.count;
    sp_act *act = before && index < before->allocations.count ? before->allocations.at[index]->act
                                                              : sp_begin_act(machine, call->op);
    SP_PUSH(machine->arena, machine->allocations, call);
    machine->last_act = call->act = act;
    if (before)
        return act->fails;
    if (sp_may_unwind(call))
        act->fails |= act->given
                          ? act->ending == SP_UNWINDS
                          : sp_draw_chance(machine->world, sp_key(act->key, SP_TOPIC_ENDING, 0),
                                           machine->world->style->unwind);
    else if (!(sp_call_effects(call->op)->flags & SP_FN_NOUNWIND))
        act->fails = false;
    act->ending = act->fails && sp_may_unwind(call) ? SP_UNWINDS : SP_RETURNS;
    return act->fails;
}

static bool move_block(sp_machine *machine, const sp_call *call, sp_object *block) {
    const sp_effects *effects = sp_call_effects(call->op);
    const sp_scalar *pointer = call->args[effects->freed_arg];
    sp_object *old = pointer->object;
    if (!block->end)
        return sp_stop_unsure(machine, "reallocating to no bytes is not modelled");
    if (old) {
        sp_object_holds(old, 0, (uint64_t)block->end);
        int64_t size = old->end < block->end ? old->end : block->end;
        sp_write_copy(machine, block, 0, old, 0, (uint64_t)size);
    }
    return sp_free_block(machine, pointer, effects->family);
}

static bool allocate(sp_machine *machine, sp_call *call, sp_scalar *result) {
    const sp_effects *effects = sp_call_effects(call->op);
    sp_u128 size = 0;
    sp_u128 count = 1;
    sp_u128 align = effects->align_arg ? 1 : USUAL_ALIGN;
    if (!read_number(machine, call, effects->size_arg, &size) ||
        !read_number(machine, call, effects->count_arg, &count) ||
        !read_number(machine, call, effects->align_arg, &align))
        return false;
    *result = (sp_scalar){0};
    // Before may succeed with any size, as a compiler may drop the allocation.
    bool is_misaligned = !align || (align & (align - 1));
    bool is_huge = machine->before && size * count >> (call->op->type->bits - 1);
    if ((is_huge ||
         (is_misaligned && sp_text_equal(call->args[0]->object->global, "aligned_alloc"))) &&
        !sp_may_unwind(call)) {
        machine->last_act = sp_begin_act(machine, call->op);
        return true;
    }
    if (!effects->size_arg || size * count >= SP_FAR || is_misaligned)
        return sp_stop_unsure(machine, "an allocation's size or alignment is not modelled");
    call->size = (uint64_t)(size * count);
    if (allocation_fails(machine, call)) {
        machine->has_bare_promise = true;
        if (sp_may_unwind(call) != (call->act->ending == SP_UNWINDS))
            return sp_stop_unsure(machine, "the two sides' allocations fail in different ways");
        if (call->act->ending == SP_RETURNS)
            return true;
        sp_unwind(machine, call);
        return false;
    }
    uint64_t promised = sp_result_attrs(call->op)->align;
    sp_object *block = sp_make_object(machine, call->op, SP_OBJECT_HEAP, (uint64_t)(size * count),
                                      align > promised ? (uint64_t)align : promised);
    if (!block)
        return false;
    if (effects->heap == SP_HEAP_ALLOC_ZEROED)
        sp_write_fill(machine, block, 0, (uint64_t)block->end, (sp_cell){0});
    *result = sp_pointer_to(machine, block, 0);
    return effects->heap != SP_HEAP_REALLOC || move_block(machine, call, block);
}

void sp_run_heap_call(sp_machine *machine, sp_call *call) {
    const sp_value *op = call->op;
    const sp_effects *effects = sp_call_effects(op);
    bool frees = effects->heap == SP_HEAP_FREE || effects->heap == SP_HEAP_REALLOC;
    bool gives_block = effects->heap != SP_HEAP_FREE;
    if ((frees && !effects->freed_arg) ||
        op->type->kind != (gives_block ? SP_TYPE_PTR : SP_TYPE_VOID)) {
        sp_stop_unsure(machine, "an allocator's signature is not modelled");
    } else if (!gives_block) {
        sp_free_block(machine, call->args[effects->freed_arg], effects->family);
    } else if (allocate(machine, call, sp_lanes_of(machine, op))) {
        sp_lanes_of(machine, op)->origin = sp_trail_draw(
            machine->world, sp_key(machine->last_act->key, SP_TOPIC_FAILS, 0), &sp_void_type);
        sp_keep_result_promises(machine, op);
    }
}
