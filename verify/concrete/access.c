// Whether an access is defined: bounds, lifetime, alignment, and the promises of attributes.
#include "verify/concrete/threads.h"
#include "verify/concrete/watch.h"

static bool contains_address(const sp_object *object, sp_u128 address) {
    int64_t offset = sp_offset_in(object, address);
    return offset >= object->start && offset < object->end;
}

sp_object *sp_object_at(const sp_world *world, sp_u128 address) {
    for (uint32_t i = 0; address && i < world->objects.count; i++)
        if (!world->objects.at[i]->is_private && contains_address(world->objects.at[i], address))
            return world->objects.at[i];
    return NULL;
}

// The object that a pointer without provenance reaches.
static sp_object *reached_object(sp_machine *machine, const sp_scalar *pointer) {
    sp_object *hint = pointer->object;
    if (hint && (hint->fitted || contains_address(hint, pointer->bits)))
        return hint;
    if (pointer->unknown || (machine->cautious && (hint || (pointer->flags & SP_IS_ADRIFT)))) {
        sp_stop_doubtful(machine, "the pointer has left the object that it may have had");
        return NULL;
    }
    sp_object *found = sp_object_at(machine->world, pointer->bits);
    if (found)
        return found;
    // Memory that the input does not list may lie at any other address.
    if (pointer->bits >= (pointer->flags & SP_IS_ADRIFT ? SP_FIRST_PAGE : 1))
        sp_stop_doubtful(machine, "the pointer has no object");
    else if (machine->func->null_is_valid)
        sp_stop_doubtful(machine, "the pointer is null, which may be valid here");
    else
        sp_stop_undefined(machine, "the pointer is null");
    return NULL;
}

bool sp_check_bounds(sp_machine *machine, const sp_scalar *pointer, sp_access *access) {
    if (!sp_need_defined(machine, pointer, "the pointer is poison or uninitialised"))
        return false;
    sp_object *object =
        pointer->flags & SP_IS_POINTER ? pointer->object : reached_object(machine, pointer);
    if (!object)
        return false;
    // Even where null is valid, what such a pointer reaches is not the caller's like any other.
    if (!(pointer->flags & SP_IS_POINTER) && machine->has_bare_promise)
        return sp_stop_doubtful(machine, "the pointer may be one that has promises but no object");
    int64_t start = sp_offset_in(object, pointer->bits);
    sp_object *prefix = sp_prefix_holding(machine, object, start, access->size);
    if (prefix && !access->writes && sp_is_aligned(machine, pointer, access->align)) {
        object = prefix;
        start += prefix->end;
    }
    const sp_object_state *state = &object->state[machine->side];
    if (object->uncertain || (state->global && (state->global->flags & SP_GLOBAL_FUNCTION)))
        return sp_stop_unsure(machine, "the global is a function, an alias or a weak reference");
    access->object = object;
    access->start = start;
    if (!sp_object_holds(object, access->start, access->size))
        return sp_stop_undefined(machine, "the bytes are out of bounds");
    if (!state->dead || object->kind == SP_OBJECT_LOCAL)
        return true;
    // Compilers take `dereferenceable` to last for the whole call.
    if (object->promised_to_last)
        return sp_stop_doubtful(machine, "what a `dereferenceable` points to has been freed");
    return sp_stop_undefined(machine, "the object has been freed");
}

bool sp_is_aligned(const sp_machine *machine, const sp_scalar *pointer, uint64_t align) {
    if (align <= 1)
        return true;
    sp_object_state *state = pointer->object ? &pointer->object->state[machine->side] : NULL;
    if (state && state->align < align)
        state->align = align;
    return !((pointer->bits | pointer->unknown) & (align - 1));
}

bool sp_func_may_touch(const sp_machine *machine, const sp_object *object, uint16_t param,
                       bool writes) {
    if (sp_base_attrs(machine, param)->flags & (writes ? SP_ATTR_NO_WRITE : SP_ATTR_NO_READ))
        return false;
    bool is_callers = writes && sp_is_made(object) && object->maker->op == SP_OP_PARAM; // `byval`
    if ((sp_is_made(object) && !is_callers) || sp_is_constant(object))
        return true;
    uint32_t arg = writes ? SP_FN_NO_WRITE_ARG : SP_FN_NO_READ_ARG;
    uint32_t other = writes ? SP_FN_NO_WRITE_OTHER : SP_FN_NO_READ_OTHER;
    return !(machine->func->effects.flags & (param ? arg : other));
}

// Whether the run has written all of the bytes itself, through a pointer with this base.
static bool reads_back(sp_machine *machine, uint16_t param, const sp_access *access) {
    const sp_object_state *state = &access->object->state[machine->side];
    for (int64_t at = access->start; at < access->start + (int64_t)access->size;) {
        const sp_entry *entry = sp_earlier_write(state, at, &(uint32_t){state->log.count});
        if (!entry || entry->writer->op == SP_OP_PARAM ||
            (machine->cautious && entry->param != param))
            return false;
        at = entry->end;
    }
    return true;
}

// A read that before's attributes forbid too may be one that after has only speculated, and the
// base of a pointer without provenance is a guess.
static bool breaks_attributes(sp_machine *machine, const sp_scalar *pointer, sp_access *access) {
    if (sp_func_may_touch(machine, access->object, pointer->param, access->writes))
        return false;
    bool is_write_only =
        !access->writes && sp_func_may_touch(machine, access->object, pointer->param, true);
    if (is_write_only && reads_back(machine, pointer->param, access))
        return false;
    if (machine->cautious)
        return true;
    bool breaks =
        (pointer->flags & SP_IS_POINTER) && !access->for_byval &&
        (!machine->before || access->writes ||
         sp_func_may_touch(machine->before, access->object, pointer->param, access->writes));
    // Where it may write, LICM loads what the loop may leave alone and stores that back, which
    // nobody outside can tell.
    bool may_write_back =
        sp_base_attrs(machine, pointer->param)->flags & (SP_ATTR_WRITABLE | SP_ATTR_SRET);
    access->gives_poison = breaks && is_write_only && !may_write_back && !sp_seeks_values(machine);
    return breaks && !is_write_only;
}

// LLVM takes the type of `sret` for the size of the object, on which its manual is silent.
static bool leaves_result(const sp_machine *machine, uint16_t param, const sp_access *access) {
    const sp_attrs *attrs = sp_base_attrs(machine, param);
    if (!(attrs->flags & SP_ATTR_SRET) || !machine->cautious)
        return false;
    int64_t first = sp_offset_of(sp_lanes_of(machine, machine->func->params.at[param - 1]));
    return access->start < first ||
           (uint64_t)(access->start - first) + access->size > attrs->pointee_size;
}

bool sp_check_access(sp_machine *machine, const sp_scalar *pointer, sp_access *access) {
    if (!sp_check_bounds(machine, pointer, access))
        return false;
    sp_object *object = access->object;
    const sp_object_state *state = &object->state[machine->side];
    if (!sp_is_aligned(machine, pointer, access->align) &&
        !sp_break_promise(machine, "the address is not aligned as claimed"))
        return false;
    if ((pointer->flags & SP_GIVES_NO_ACCESS) &&
        !sp_break_promise(machine, "the pointer was stored with `!captures` that gives no access"))
        return false;
    if (access->writes && state->dead)
        return sp_stop_undefined(machine, "it writes to a local outside its lifetime");
    // Where only the input makes it read-only, the write shows as an invented one.
    if (access->writes && object->read_only &&
        !(machine->before && object->kind == SP_OBJECT_GIVEN && access->size))
        return sp_stop_undefined(machine, "it writes to read-only memory");
    if (access->by_tail_call && object->kind == SP_OBJECT_LOCAL &&
        !sp_break_promise(machine, "a tail call touches a local"))
        return false;
    if (breaks_attributes(machine, pointer, access) &&
        !sp_break_promise(machine, "the function's attributes forbid the access"))
        return false;
    if (leaves_result(machine, pointer->param, access))
        return sp_stop_unsure(machine, "the bytes lie outside the type of `sret`");
    if (!machine->at->ordering && !sp_check_contention(machine, access))
        return false;
    if (!machine->at->ordering)
        sp_hold(machine, access, true);
    machine->accessed_param = access->writes ? pointer->param : machine->accessed_param;
    object->needs_writing |= access->writes;
    if (machine->watcher)
        machine->watcher->accesses(machine->watcher->context, machine,
                                   &(sp_watched_access){machine->at, object,
                                                        (uint64_t)pointer->bits, access->size,
                                                        access->writes});
    if (pointer->param)
        sp_widen(&machine->reached[pointer->param - 1], access);
    return sp_check_aliasing(machine, pointer->param, access);
}
