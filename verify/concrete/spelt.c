// Promises that the IR holds only as the LLVM importer's text, and that a run can check all the
// same.
#include <stdlib.h>
#include <string.h>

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

bool sp_run_spelt_op(sp_machine *machine, const sp_value *op) {
    sp_byte_range range;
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

const char *sp_fault_in_passing(const sp_machine *after, const sp_call *expected,
                                const sp_call *found) {
    for (uint32_t i = 1; i < found->op->arg_count; i++) {
        const sp_attrs *attrs = sp_arg_attrs(found->op, i);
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
