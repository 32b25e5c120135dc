// Promises that the IR holds only as the LLVM importer's text, and that a run can check all the
// same.
#include <stdlib.h>
#include <string.h>

#include "core/base/format.h"
#include "verify/concrete/machine.h"

static const char *after_word(const char *text, const char *word) {
    const char *found = text ? strstr(text, word) : NULL;
    return found ? found + strlen(word) : NULL;
}

// Two numbers, with `separator` between them.
static bool read_range(const char *text, const char *separator, sp_byte_range *range) {
    char *rest = NULL;
    range->start = text ? strtoll(text, &rest, 10) : 0;
    if (!rest || rest == text || strncmp(rest, separator, strlen(separator)) != 0)
        return false;
    range->end = strtoll(rest + strlen(separator), NULL, 10);
    return true;
}

static bool has_index_range(const sp_value *op, sp_byte_range *range) {
    return op->op == SP_OP_OPAQUE && sp_text_equal(op->text, "a pointer with inrange") &&
           read_range(after_word(op->args[0]->unmodelled, "!inrange("), ", ", range);
}

// A target may leave the bits of a pointer as they are. It may also keep its spaces apart, so an
// object lies in only one besides the generic one. What becomes of null is up to the target.
static sp_scalar cast_space(const sp_value *op, sp_scalar pointer) {
    sp_object *object = pointer.object;
    if (sp_is_own_poison(pointer.flags))
        return pointer;
    uint32_t from = sp_lane_type(op->args[0]->type)->space, to = sp_lane_type(op->type)->space;
    if (!(pointer.flags & SP_IS_POINTER) || object->width != sp_lane_type(op->type)->bits ||
        (from && to) || (object->space && object->space != from + to))
        return sp_vague();
    object->space = from + to;
    return pointer;
}

bool sp_run_spelt_op(sp_machine *machine, const sp_value *op) {
    sp_byte_range range;
    if (op->arg_count == 1 && after_word(op->text, "addrspacecast ")) {
        for (uint32_t i = 0; i < op->type->lane_count; i++)
            sp_lanes_of(machine, op)[i] = cast_space(op, sp_operand(machine, op, 0)[i]);
        return true;
    }
    if (op->type->kind != SP_TYPE_PTR || op->arg_count != 1)
        return false;
    if (machine->before && has_index_range(op, &range)) {
        *sp_lanes_of(machine, op) = *sp_operand(machine, op, 0);
        return true;
    }
    // The linker gives an absolute symbol any address in its range, such as the first.
    const char *name = op->args[0]->op == SP_OP_GLOBAL ? op->args[0]->global->name : NULL;
    if (!name || !read_range(after_word(op->text, "absolute_symbol {i64 "), ", i64 ", &range))
        return false;
    uint64_t key = sp_hash_bytes(name, strlen(name)),
             size = (uint64_t)range.end - (uint64_t)range.start;
    uint64_t step = size && machine->world->input->seed && sp_draw_chance(machine->world, key, 50)
                        ? sp_draw_bits(machine->world, key + 1) % size
                        : 0;
    *sp_lanes_of(machine, op) =
        (sp_scalar){.bits = ((uint64_t)range.start + step) & sp_low_bits(op->type->bits)};
    return true;
}

bool sp_leaves_index_range(const sp_machine *machine, const sp_value *op, const sp_access *access) {
    const sp_value *base = op->args[0];
    while (base->op == SP_OP_PTRADD)
        base = base->args[0];
    sp_byte_range range;
    const sp_scalar *pointer = sp_lanes_of(machine, base);
    if (!has_index_range(base, &range) || pointer->object != access->object)
        return false;
    int64_t start = access->start - sp_offset_of(pointer);
    return start < range.start || start + (int64_t)access->size > range.end;
}

// Before leaves a pointer that nothing may be known of, and after one that gives no access.
void sp_limit_capture(sp_machine *machine, const sp_value *store, const sp_access *access) {
    sp_scalar pointer = *sp_operand(machine, store, 1);
    if (store->args[1]->type->kind != SP_TYPE_PTR)
        sp_stop_unsure(machine, "`!captures` is on what is no pointer");
    else if (machine->cautious)
        pointer = sp_vague();
    else if (!strstr(store->unmodelled, "provenance"))
        pointer.flags |= SP_GIVES_NO_ACCESS;
    if (!machine->stopped)
        sp_write_scalar(machine, access->object, access->start, &pointer,
                        store->args[1]->type->bits);
}

// A single group is spelt `{}` or `{}#2`.
static const char *single_group(const sp_value *access, size_t *length) {
    const char *group = after_word(access->unmodelled, "!llvm.access.group ");
    *length = group ? strcspn(group, " ") : 0;
    return group && !strncmp(group, "{}", 2) ? group : NULL;
}

static bool calls_parallel(const sp_value *terminator, const char *group, size_t length) {
    const char *list = after_word(terminator->text, "{llvm.loop.parallel_accesses");
    for (; list && !strncmp(list, ", ", 2); list += 4 + strspn(list + 4, "#0123456789")) {
        if (strncmp(list + 2, "{}", 2) != 0)
            return false;
        if (!strncmp(list + 2, group, length) && strchr(",}", list[2 + length]))
            return true;
    }
    return false;
}

bool sp_may_be_parallel(const sp_value *access) {
    size_t length;
    const char *group = single_group(access, &length);
    SP_EACH_BLOCK(block, access->block->func) {
        const char *text = block->last->text;
        // A long list is spelt as its hash.
        if (text && (!group || calls_parallel(block->last, group, length) || strstr(text, "{#")))
            return true;
    }
    return false;
}

bool sp_is_surely_parallel(const sp_value *access) {
    size_t length;
    const char *group = single_group(access, &length);
    const sp_block *block = access->block;
    bool loops = false;
    for (uint32_t i = 0; i < block->succs.count; i++)
        loops |= block->succs.at[i] == block;
    return group && loops && calls_parallel(block->last, group, length);
}

sp_object *sp_prefix_holding(const sp_machine *machine, const sp_object *function, int64_t start,
                             uint64_t size) {
    if (!function->uncertain || start >= 0 || start < -SP_FAR || size > (uint64_t)-start)
        return NULL;
    const sp_global *prefix = sp_module_global(
        machine->func->module, sp_format(machine->arena, "prefix of %s", function->global));
    if (!prefix || (uint64_t)-start > prefix->size)
        return NULL;
    sp_object *object = sp_world_global(machine->world, prefix, function->width);
    object->state[machine->side].global = prefix;
    return object->first->size == prefix->size ? object : NULL;
}

// The alignment of the stack slot for a `byval` copy. No slot has less than a pointer's.
static uint64_t slot_alignment(const sp_value *call, uint32_t operand) {
    const sp_attrs *attrs = sp_arg_attrs(call, operand);
    const char *of_type = after_word(attrs->abi, "\"pointee-align\"=\"");
    uint64_t align = of_type && !attrs->align ? strtoull(of_type, NULL, 10) : attrs->align;
    uint64_t least = call->args[operand]->type->size;
    return align > least ? align : least;
}

// A bit for reading and one for writing, for each kind of the target's state. Unless the call names
// them, they are as for other memory, by `flags`.
static uint64_t denied_target_state(const sp_value *call, uint32_t flags) {
    const char *named = after_word(sp_arg_attrs(call, 0)->abi, "target_mem(");
    return named
               ? strtoull(named, NULL, 10)
               : (flags & SP_FN_NO_READ_OTHER ? 5U : 0) | (flags & SP_FN_NO_WRITE_OTHER ? 10U : 0);
}

const char sp_forbids_target_state[] = "the callee uses `target_mem` that the call forbids it";

static bool forbids_target_state(const sp_machine *before, const sp_call *expected,
                                 const sp_call *found) {
    uint64_t denied = denied_target_state(found->op, 0);
    if (!denied || after_word(before->func->kept, "target_mem"))
        return false;
    // Another call of this callee, on other state, may have changed places with this one.
    for (uint32_t i = 0; !sp_may_halt(expected) && i < before->events.count; i++)
        if (before->events.at[i]->op != expected->op && sp_same_callee(before->events.at[i], found))
            return false;
    return denied &
           ~denied_target_state(expected->op, expected->flags | before->func->effects.flags);
}

const char *sp_fault_in_passing(const sp_machine *after, const sp_call *expected,
                                const sp_call *found) {
    // A pass may change a callee that it sees together with its calls.
    const sp_global *callee = found->args[0]->object->state[SP_AFTER].global;
    bool is_foreign =
        (!callee || (callee->flags & SP_GLOBAL_EXTERNAL)) && !(found->flags & SP_FN_LIBRARY);
    if (is_foreign && forbids_target_state(after->before, expected, found))
        return sp_forbids_target_state;
    for (uint32_t i = 1; i < found->op->arg_count; i++) {
        const sp_attrs *attrs = sp_arg_attrs(found->op, i);
        if (is_foreign && (attrs->flags & SP_ATTR_BYVAL) &&
            slot_alignment(found->op, i) != slot_alignment(expected->op, i))
            return "a `byval` copy is aligned otherwise than its callee expects";
        if ((attrs->flags & SP_ATTR_BYVAL) && after_word(attrs->abi, "\"at-site\"") &&
            !sp_arg_attrs(expected->op, i)->abi && expected->op->args[0]->op == SP_OP_GLOBAL)
            return "the call lacks the `byval` that its callee declares";
        const sp_object *list =
            found->op->args[i]->type->kind == SP_TYPE_PTR ? found->args[i]->object : NULL;
        if (list && list == after->varargs && (found->op->flags & ~expected->op->flags & SP_TAIL) &&
            !(found->flags & SP_FN_NO_READ_OTHER) &&
            !(sp_operand_flags(after, found, i) & SP_ATTR_NO_READ))
            return "a tail call may read the function's variable arguments";
    }
    return NULL;
}
