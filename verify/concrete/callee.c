// What attributes let a callee do, and what escapes to it. A volatile access or an ordered atomic
// is taken for a call to a device or to the other threads.
#include <string.h>

#include "verify/concrete/threads.h"

bool sp_is_on_own_local(const sp_scalar *place) {
    const sp_object *object = place->object;
    return object && object->kind == SP_OBJECT_LOCAL && !object->state[SP_BEFORE].escaped_at &&
           !object->state[SP_BEFORE].exposed;
}

static uint32_t access_flags(const sp_machine *machine, const sp_value *op) {
    uint32_t flags = SP_FN_NO_READ | SP_FN_NO_WRITE | SP_FN_NOUNWIND | SP_FN_NOFREE;
    if (op->op != SP_OP_STORE || !(op->flags & SP_VOLATILE))
        flags |= SP_FN_WILLRETURN;
    if (machine->world->terms.alone ||
        (!machine->before && op->arg_count && sp_is_on_own_local(sp_operand(machine, op, 0))))
        return flags;
    if (sp_releases(op))
        flags &= ~(uint32_t)SP_FN_NO_READ_OTHER;
    if (sp_acquires(op) && (op->op != SP_OP_CMPXCHG || sp_orders_later((sp_ordering)op->aux)))
        flags &= ~(uint32_t)SP_FN_NO_WRITE_OTHER;
    return flags;
}

uint32_t sp_event_flags(const sp_machine *machine, const sp_value *op) {
    uint32_t inherited = SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN | SP_FN_WILLRETURN |
                         SP_FN_MUSTPROGRESS | SP_FN_NOFREE | SP_FN_NOSYNC;
    if (op->next->op != SP_OP_CAUGHT)
        inherited |= SP_FN_NOUNWIND;
    uint32_t flags = op->op == SP_OP_CALL ? sp_call_effects(op)->flags : access_flags(machine, op);
    flags |= machine->func->effects.flags & inherited;
    if (flags & SP_FN_SPECULATABLE)
        flags |= SP_FN_ONLY_COMPUTES;
    // Compilers take a callee that must make progress, and has no way to, as one that returns.
    uint32_t idle = SP_FN_MUSTPROGRESS | SP_FN_NO_WRITE_OTHER | SP_FN_NO_WRITE_HIDDEN;
    if (op->op == SP_OP_CALL && (flags & idle) == idle)
        flags |= SP_FN_WILLRETURN;
    return flags;
}

// A device has state of its own. Another thread's writes show only after an acquire.
bool sp_changes_hidden_state(const sp_call *call) {
    if (call->op->op == SP_OP_CALL)
        return !(call->flags & SP_FN_NO_WRITE_HIDDEN);
    return (call->op->flags & SP_VOLATILE) || !(call->flags & SP_FN_NO_WRITE_OTHER);
}

bool sp_may_unwind(const sp_call *call) {
    return !(call->flags & SP_FN_NOUNWIND);
}

bool sp_may_halt(const sp_call *call) {
    return !(call->flags & SP_FN_WILLRETURN);
}

static bool can_keep_pointers(const sp_call *call) {
    if (call->op->op != SP_OP_CALL)
        return !(call->flags & SP_FN_NO_READ_OTHER);
    return ~call->flags & (SP_FN_NO_WRITE_OTHER | SP_FN_NO_WRITE_HIDDEN);
}

uint32_t sp_operand_flags(const sp_machine *machine, const sp_call *call, uint32_t operand) {
    const sp_scalar *pointer = call->args[operand];
    uint32_t flags = sp_arg_attrs(call->op, operand)->flags;
    flags |= call->flags & SP_FN_NO_READ_ARG ? SP_ATTR_NO_READ : 0;
    if (flags & SP_ATTR_BYVAL)
        return SP_ATTR_BYVAL | SP_ATTR_NOCAPTURE | SP_ATTR_NO_WRITE | SP_ATTR_NOFREE |
               (flags & SP_ATTR_NO_READ);
    flags |= call->flags & SP_FN_NO_WRITE_ARG ? SP_ATTR_NO_WRITE : 0;
    flags |= call->flags & SP_FN_NOFREE ? SP_ATTR_NOFREE : 0;
    uint32_t silent = SP_FN_NO_WRITE | SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    if ((flags & SP_ATTR_SRET) || ((call->flags & silent) == silent && !call->op->type->lane_count))
        flags |= SP_ATTR_NOCAPTURE;
    if (!call->op->args[operand]->type->lane_count || !pointer->object)
        return flags;
    flags |= sp_base_attrs(machine, pointer->param)->flags & (SP_ATTR_NOCAPTURE | SP_ATTR_NOFREE);
    if ((call->op->flags & SP_TAIL) && pointer->object->kind == SP_OBJECT_LOCAL)
        flags |= SP_ATTR_NO_READ | SP_ATTR_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS;
    return flags;
}

// Whether another operand is `noalias` and points to the object.
static bool is_reserved(const sp_call *call, const sp_object *object, uint32_t except) {
    for (uint32_t i = 1; call->op->arg_attrs && i < call->op->arg_count; i++)
        if (i != except && (call->op->arg_attrs[i].flags & SP_ATTR_NOALIAS) &&
            call->args[i]->object == object)
            return true;
    return false;
}

static bool is_writable(const sp_machine *machine, const sp_object *object, uint16_t param) {
    return !object->read_only && !object->uncertain && !object->state[machine->side].dead &&
           sp_func_may_touch(machine, object, param, true);
}

bool sp_may_write_through(const sp_machine *machine, const sp_call *call, uint32_t operand) {
    const sp_scalar *pointer = call->args[operand];
    if (call->op->args[operand]->type->kind != SP_TYPE_PTR || !(pointer->flags & SP_IS_POINTER) ||
        !is_writable(machine, pointer->object, pointer->param))
        return false;
    if (call->op->op != SP_OP_CALL) {
        bool reads = call->op->op == SP_OP_LOAD || call->op->op == SP_OP_RMW ||
                     call->op->op == SP_OP_CMPXCHG;
        return !operand && reads &&
               (!pointer->object->is_private || pointer->object->state[machine->side].writable_at);
    }
    return operand && !(sp_operand_flags(machine, call, operand) & SP_ATTR_NO_WRITE) &&
           !is_reserved(call, pointer->object, operand);
}

static bool is_listed(const char *names, const char *name) {
    size_t length = strlen(name);
    for (const char *at = names; at && (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

// Intrinsics and the library know nothing of the module's variables.
bool sp_reaches_variable(const sp_call *call, const sp_object *object, bool to_write) {
    if (object->kind != SP_OBJECT_GLOBAL || !(object->first->flags & SP_GLOBAL_SURVEYED) ||
        call->op->op != SP_OP_CALL || (call->flags & SP_FN_LIBRARY))
        return false;
    const sp_object *callee = call->args[0]->object;
    const sp_global *known = callee && callee->kind == SP_OBJECT_GLOBAL ? callee->first : NULL;
    return !known ||
           (strncmp(known->name, "llvm.", strlen("llvm.")) != 0 &&
            !is_listed(to_write ? known->never_writes : known->never_reads, object->global));
}

bool sp_may_write_unnamed(const sp_machine *machine, const sp_call *call, const sp_object *object) {
    uint32_t since = object->state[machine->side].writable_at;
    return !(call->flags & (SP_FN_NO_WRITE_OTHER | SP_FN_LIBRARY)) && !object->sole_holder &&
           !object->is_unobserved && is_writable(machine, object, object->owner) &&
           (!object->is_private || (since && since <= call->number) ||
            sp_reaches_variable(call, object, true)) &&
           !((call->op->flags & SP_TAIL) && object->kind == SP_OBJECT_LOCAL) &&
           !is_reserved(call, object, 0);
}

// A free touches the whole block, which alias tags may keep the callee from.
bool sp_may_free(const sp_call *call) {
    return call->op->op == SP_OP_CALL && !(call->flags & SP_FN_NOFREE) && !call->op->tags;
}

// No flag says whether a callee that keeps a pointer only for reading may return it for writing.
bool sp_may_return_operand(const sp_machine *machine, const sp_call *call, uint32_t operand) {
    if (!operand || operand >= call->op->arg_count ||
        call->op->args[operand]->type->kind != SP_TYPE_PTR)
        return false;
    uint32_t flags = sp_operand_flags(machine, call, operand);
    return !(flags & (SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS)) &&
           (flags & (SP_ATTR_KEEPS_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS)) != SP_ATTR_KEEPS_NO_WRITE;
}

uint64_t sp_operand_extent(const sp_call *call, uint32_t operand) {
    if (call->op->op != SP_OP_CALL)
        return call->size;
    const sp_attrs *attrs = sp_arg_attrs(call->op, operand);
    if (attrs->flags & SP_ATTR_BYVAL)
        return attrs->pointee_size;
    if (!attrs->extent_arg)
        return SP_FAR;
    const sp_scalar *extent = call->args[attrs->extent_arg];
    return !sp_is_known(extent) ? 0 : extent->bits < SP_FAR ? (uint64_t)extent->bits : SP_FAR;
}

static void escape(sp_machine *machine, const sp_call *call, const sp_scalar *pointer,
                   uint32_t flags, uint32_t writable_at) {
    flags |= sp_base_attrs(machine, pointer->param)->flags;
    if (!pointer->object || (flags & SP_ATTR_KEEPS_NO_ACCESS))
        return;
    sp_object_state *state = &pointer->object->state[machine->side];
    if (!state->escaped_at)
        state->escaped_at = call->number;
    if (!state->writable_at && !(flags & SP_ATTR_KEEPS_NO_WRITE))
        state->writable_at = writable_at;
}

static bool reads_holder(const sp_machine *machine, const sp_call *call, const sp_object *object) {
    if ((call->op->flags & SP_TAIL) && object->kind == SP_OBJECT_LOCAL)
        return false;
    if (!(call->flags & SP_FN_NO_READ_OTHER) &&
        (!object->is_private || (object->state[machine->side].escaped_at &&
                                 object->state[machine->side].escaped_at < call->number)))
        return sp_func_may_touch(machine, object, object->owner, false);
    for (uint32_t i = 1; call->op->op == SP_OP_CALL && i < call->op->arg_count; i++) {
        const sp_attrs *attrs = sp_arg_attrs(call->op, i);
        if (call->op->args[i]->type->kind == SP_TYPE_PTR && call->args[i]->object == object &&
            !(sp_operand_flags(machine, call, i) & (SP_ATTR_NO_READ | SP_ATTR_SRET)) &&
            !attrs->initializes_count && !attrs->extent_arg &&
            (!attrs->pointee_size || attrs->pointee_size == (uint64_t)object->end) &&
            sp_func_may_touch(machine, object, call->args[i]->param, false))
            return true;
    }
    return false;
}

// Returns whether the place is still worth watching.
static bool escape_from(sp_machine *machine, const sp_call *call, sp_holder holder) {
    if (!reads_holder(machine, call, holder.object))
        return true;
    sp_span span = sp_find_span(machine, holder.object, holder.offset, machine->time);
    if (span.entry && span.entry->kind == SP_ENTRY_SCALAR && !span.index &&
        span.length >= span.entry->width / 8 &&
        !sp_tags_forbid_read(machine, holder.object, holder.offset, call->op->tags))
        escape(machine, call, &span.entry->scalar, 0, call->number);
    return false;
}

void sp_note_escapes(sp_machine *machine, const sp_call *call) {
    if (!can_keep_pointers(call))
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < machine->holders.count; i++)
        if (escape_from(machine, call, machine->holders.at[i]))
            machine->holders.at[kept++] = machine->holders.at[i];
    machine->holders.count = kept;
    machine->steps += kept / 4;
    for (uint32_t i = 1; call->op->op == SP_OP_CALL && i < call->op->arg_count; i++)
        for (uint32_t lane = 0; lane < call->op->args[i]->type->lane_count; lane++)
            escape(machine, call, &call->args[i][lane], sp_operand_flags(machine, call, i),
                   call->number + 1);
}
