// What an op's kind and attributes say that it cannot do ("Function Attributes").
#include "verify/semantics/effects.h"

enum { HARMLESS = SP_FN_NO_READ | SP_FN_NO_WRITE | ENDS | SP_FN_NOFREE | SP_FN_NOSYNC };

bool sp_e_is_opaque(const sp_value *op) {
    return op->unmodelled && !sp_is_only_promise(op->unmodelled);
}

bool sp_e_is_marker(const sp_value *op) {
    return op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END;
}

bool sp_e_is_event(const sp_value *op) {
    if (op->op == SP_OP_LOCAL || sp_e_is_marker(op))
        return !sp_e_is_fixed(sp_e_is_marker(op) ? op->args[0] : op);
    return op->op == SP_OP_CALL || op->op == SP_OP_FENCE || op->op == SP_OP_SCOPE ||
           op->op == SP_OP_RMW || op->op == SP_OP_CMPXCHG ||
           (op->op >= SP_OP_LOAD && op->op <= SP_OP_MEMMOVE &&
            (sp_is_ordered(op) || sp_e_is_opaque(op)));
}

// An allocator whose size is not stated, or that gets a pool to work in, is an ordinary callee.
sp_heap_role sp_e_heap_role(const sp_value *op) {
    if (op->op != SP_OP_CALL || sp_e_is_opaque(op))
        return SP_HEAP_NONE;
    const sp_effects *effects = sp_call_effects(op);
    for (uint32_t i = 1; i < op->arg_count && !(effects->flags & SP_FN_LIBRARY); i++)
        if (i != effects->freed_arg && sp_type_has_pointer(op->args[i]->type))
            return SP_HEAP_NONE;
    if (effects->heap == SP_HEAP_FREE)
        return effects->freed_arg && op->args[effects->freed_arg]->type->kind == SP_TYPE_PTR &&
                       !op->type->lane_count
                   ? SP_HEAP_FREE
                   : SP_HEAP_NONE;
    return effects->size_arg && op->type->kind == SP_TYPE_PTR && !op->type->space &&
                   (effects->heap != SP_HEAP_REALLOC ||
                    (effects->freed_arg &&
                     sp_type_equal(op->args[effects->freed_arg]->type, op->type)))
               ? effects->heap
               : SP_HEAP_NONE;
}

bool sp_e_allocates(const sp_value *op) {
    return op->op == SP_OP_LOCAL || (sp_e_heap_role(op) && sp_e_heap_role(op) != SP_HEAP_FREE);
}

bool sp_e_moves_block(const sp_value *op) {
    return sp_e_heap_role(op) == SP_HEAP_REALLOC && !op->block->func->null_is_valid;
}

// What the op is known not to do. Its own bytes, and what other threads do, are set apart.
uint32_t sp_e_effects(const sp_value *op) {
    if (sp_e_is_opaque(op))
        return 0;
    if (op->op != SP_OP_CALL) {
        // A volatile store need not return.
        uint32_t does = (op->flags & SP_VOLATILE ? NO_HIDDEN | SP_FN_NOSYNC : 0) |
                        (op->flags & SP_VOLATILE && op->op != SP_OP_LOAD ? SP_FN_WILLRETURN : 0);
        does |= (sp_e_order(op) ? SP_FN_NOSYNC : 0) |
                (op->op == SP_OP_FENCE ? NO_OTHER | NO_HIDDEN : 0);
        return HARMLESS & ~does;
    }
    uint32_t flags = sp_call_effects(op)->flags;
    // To unwind out of a `nounwind` function is undefined.
    flags |= op->next->op == SP_OP_CAUGHT ? 0 : op->block->func->effects.flags & SP_FN_NOUNWIND;
    uint32_t progresses = SP_FN_MUSTPROGRESS | SP_FN_NO_WRITE | SP_FN_NOSYNC;
    if ((flags & progresses) == progresses)
        flags |= SP_FN_WILLRETURN;
    if ((flags & SP_FN_NO_WRITE) == SP_FN_NO_WRITE)
        flags |= SP_FN_NOFREE;
    return flags;
}

// Which of RELEASES and ACQUIRES the event may do. A callee needs a lock that it may write.
uint32_t sp_e_syncs(const sp_value *op) {
    uint32_t effects = sp_e_effects(op), no_lock = SP_FN_NO_WRITE & ~SP_FN_NO_WRITE_ERRNO;
    if (op->op != SP_OP_CALL && !sp_e_is_opaque(op))
        return sp_e_order(op) & (RELEASES | ACQUIRES);
    bool is_alone =
        effects & SP_FN_NOSYNC || (effects & no_lock) == no_lock ||
        ((effects & NO_OTHER) == NO_OTHER && (sp_e_heap_role(op) || effects & SP_FN_LIBRARY));
    return is_alone ? 0 : RELEASES | ACQUIRES;
}

// What a callee is known not to do with an argument.
uint32_t sp_e_operand_promises(const sp_value *op, uint32_t operand) {
    if (sp_e_is_opaque(op))
        return 0;
    uint32_t flags = sp_arg_attrs(op, operand)->flags, effects = sp_e_effects(op);
    if (flags & SP_ATTR_BYVAL)
        return SP_ATTR_NO_WRITE | SP_ATTR_NOFREE | SP_ATTR_NOCAPTURE;
    if (op->op != SP_OP_CALL) // an operand but for the address is stored, or is compared
        return op->flags & SP_VOLATILE || operand ? 0 : SP_ATTR_NOCAPTURE;
    if (sp_e_heap_role(op))
        flags |= SP_ATTR_NOCAPTURE;
    if (sp_e_moves_block(op) && operand == sp_call_effects(op)->freed_arg)
        return SP_ATTR_NOCAPTURE;
    // 'memory': a pointer within an aggregate is no pointer argument, so it may count as "other".
    sp_type_kind kind = op->args[operand]->type->kind;
    uint32_t others = kind == SP_TYPE_STRUCT || kind == SP_TYPE_ARRAY ? ~effects : 0;
    if (effects & SP_FN_NO_READ_ARG && !(others & SP_FN_NO_READ_OTHER))
        flags |= SP_ATTR_NO_READ;
    if (effects & SP_FN_NO_WRITE_ARG && !(others & SP_FN_NO_WRITE_OTHER))
        flags |= SP_ATTR_NO_WRITE;
    if (effects & SP_FN_NOFREE || flags & SP_ATTR_NO_WRITE)
        flags |= SP_ATTR_NOFREE;
    // A callee that writes nothing and does not unwind has nowhere to keep a pointer.
    if ((effects & (SP_FN_NO_WRITE | SP_FN_NOUNWIND)) == (SP_FN_NO_WRITE | SP_FN_NOUNWIND))
        flags |= SP_ATTR_KEEPS_NO_ACCESS;
    if (flags & SP_ATTR_KEEPS_NO_ACCESS)
        flags |= SP_ATTR_KEEPS_NO_WRITE;
    if (!op->type->lane_count)
        flags |= SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS;
    if (flags & SP_ATTR_RETURNED)
        flags &= ~(uint32_t)(SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS);
    return flags;
}

// `malloc` and `calloc` differ only in what the block holds.
bool sp_e_is_malloc(const sp_value *op) {
    const sp_effects *effects = op->op == SP_OP_CALL ? sp_call_effects(op) : &sp_no_effects;
    return (sp_e_heap_role(op) == SP_HEAP_ALLOC || sp_e_heap_role(op) == SP_HEAP_ALLOC_ZEROED) &&
           (effects->flags & (SP_FN_LIBRARY | SP_FN_NOUNWIND)) ==
               (SP_FN_LIBRARY | SP_FN_NOUNWIND) &&
           effects->family && !effects->align_arg &&
           op->arg_count == (effects->count_arg ? 3U : 2U);
}
