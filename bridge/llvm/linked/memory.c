// Imports `alloca`, loads, stores, atomics and fences.
#include "bridge/llvm/linked/import.h"

#include <string.h>

static sp_ordering ordering_of(LLVMAtomicOrdering ordering) {
    static const sp_ordering orderings[] = {
        [LLVMAtomicOrderingNotAtomic] = SP_NOT_ATOMIC,
        [LLVMAtomicOrderingUnordered] = SP_UNORDERED,
        [LLVMAtomicOrderingMonotonic] = SP_MONOTONIC,
        [LLVMAtomicOrderingAcquire] = SP_ACQUIRE,
        [LLVMAtomicOrderingRelease] = SP_RELEASE,
        [LLVMAtomicOrderingAcquireRelease] = SP_ACQ_REL,
        [LLVMAtomicOrderingSequentiallyConsistent] = SP_SEQ_CST,
    };
    return orderings[ordering];
}

// NULL for the whole system. The C API gives only a number, which differs between modules.
static const char *sync_scope(sp_importer *im, LLVMValueRef instruction) {
    unsigned id = LLVMGetAtomicSyncScopeID(instruction);
    if (id == LLVMGetSyncScopeID(im->context, "", 0))
        return NULL;
    const char *scope = sp_map_get(&im->sync_scopes, &id, sizeof id);
    if (!scope) {
        const char *text = sp_li_take_message(im, LLVMPrintValueToString(instruction));
        const char *start = strstr(text, "syncscope(\"");
        scope = sp_li_text(im, start, (size_t)(strstr(start, "\")") + 2 - start));
        *sp_map_slot(&im->arena, &im->sync_scopes, &id, sizeof id) = (void *)scope;
    }
    return scope;
}

// The scope is part of the op's identity. Passes treat a single thread's as they do the system's.
static sp_value *finish_access(sp_importer *im, LLVMValueRef instruction, sp_value *op) {
    if (op->op != SP_OP_FENCE) {
        op->align = LLVMGetAlignment(instruction);
        op->flags |= LLVMGetVolatile(instruction) ? SP_VOLATILE : 0U;
    }
    op->ordering = ordering_of(op->op == SP_OP_CMPXCHG ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                                       : LLVMGetOrdering(instruction));
    const char *scope = op->ordering ? sync_scope(im, instruction) : NULL;
    sp_li_append(im, op->op == SP_OP_RMW ? &op->unmodelled : &op->text, scope);
    return op;
}

static sp_value *local(sp_importer *im, LLVMValueRef instruction) {
    const sp_type *type = sp_li_type_of(im, instruction);
    uint64_t size = sp_li_allocated_size(im, LLVMGetAllocatedType(instruction)), total;
    LLVMValueRef count = LLVMGetOperand(instruction, 0);
    sp_value *value;
    if (LLVMIsAConstantInt(count) && LLVMGetIntTypeWidth(LLVMTypeOf(count)) <= 64 &&
        !__builtin_mul_overflow(size, LLVMConstIntGetZExtValue(count), &total)) {
        value = sp_li_emit(im, SP_OP_LOCAL, type, 0, NULL);
        value->aux = total;
    } else {
        sp_value *times = sp_li_resize(im, sp_li_value(im, count), type->bits, SP_OP_ZEXT, 0);
        value = SP_LI_EMIT(im, SP_OP_LOCAL, type, times);
        value->aux = size;
    }
    if (value->aux > sp_low_bits(type->bits - 1))
        sp_li_unsupported(im, "a local of half the address space or more");
    value->align = LLVMGetAlignment(instruction);
    return value;
}

static const char *update_name(sp_importer *im, LLVMValueRef instruction) {
    static const char *const names[] = {
        "xchg", "add",       "sub",       "and",       "nand",     "or",       "xor",
        "max",  "min",       "umax",      "umin",      "fadd",     "fsub",     "fmax",
        "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"};
    size_t kind = LLVMGetAtomicRMWBinOp(instruction);
    if (kind >= SP_COUNT_OF(names))
        sp_li_unsupported(im, "a new kind of atomicrmw");
    return names[kind];
}

static sp_value *atomic_update(sp_importer *im, LLVMValueRef instruction, sp_value *pointer) {
    sp_value *operand = sp_li_operand(im, instruction, 1), *op;
    const sp_type *type = sp_li_type_of(im, instruction);
    if (LLVMIsAAtomicRMWInst(instruction)) {
        op = SP_LI_EMIT(im, SP_OP_RMW, type, pointer, operand);
        op->text = update_name(im, instruction);
        // Our types do not tell it from `half`.
        if (*op->text == 'f' && strstr(sp_li_type_text(im, LLVMTypeOf(instruction)), "bfloat"))
            op->unmodelled = "bfloat";
        return op;
    }
    sp_value *replacement = sp_li_operand(im, instruction, 2);
    op = SP_LI_EMIT(im, SP_OP_CMPXCHG, type, pointer, operand, replacement);
    op->aux = ordering_of(LLVMGetCmpXchgFailureOrdering(instruction));
    op->flags = LLVMGetWeak(instruction) ? SP_WEAK : 0;
    return op;
}

sp_value *sp_li_memory(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    if (opcode == LLVMAlloca)
        return local(im, instruction);
    if (opcode == LLVMFence)
        return finish_access(im, instruction, sp_li_emit(im, SP_OP_FENCE, &sp_void_type, 0, NULL));
    sp_value *first = sp_li_operand(im, instruction, 0), *op;
    if (opcode == LLVMLoad)
        op = SP_LI_EMIT(im, SP_OP_LOAD, sp_li_type_of(im, instruction), first);
    else if (opcode == LLVMStore)
        op = SP_LI_EMIT(im, SP_OP_STORE, &sp_void_type, sp_li_operand(im, instruction, 1),
                        sp_li_stored_value(first));
    else
        op = atomic_update(im, instruction, first);
    return finish_access(im, instruction, op);
}
