// Imports `dead_on_return(N)`, of LLVM 23. Our IR has only the form without a size, under which all
// that is written through the pointer dies. The two agree where no write past N could be dropped.
#include <inttypes.h>

#include "bridge/llvm/linked/import.h"

static bool lies_within(int64_t offset, uint64_t length, uint64_t size) {
    return offset >= 0 && length <= size && (uint64_t)offset <= size - length;
}

static bool promises(LLVMValueRef call, const char *attribute) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return sp_li_attribute(call, LLVMAttributeFunctionIndex, attribute) ||
           (callee && sp_li_attribute(callee, LLVMAttributeFunctionIndex, attribute));
}

// A callee may write anywhere. But one that may not return is an event, which both sides must have.
static bool call_stays_within(sp_importer *im, LLVMValueRef call, LLVMValueRef pointer,
                              int64_t offset, uint64_t size) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (!LLVMIsAMemIntrinsic(call))
        return !promises(call, "willreturn") && !(callee && sp_li_has_library_name(im, callee)) &&
               (!LLVMGetFirstUse(call) || LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMIntegerTypeKind);
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    return LLVMGetOperand(call, 0) != pointer ||
           (length && lies_within(offset, LLVMConstIntGetZExtValue(length), size));
}

static bool stays_within(sp_importer *im, LLVMValueRef pointer, int64_t offset, uint64_t size,
                         uint32_t depth);

// A front end keeps each parameter in a local of its own, which is written once.
static bool spill_stays_within(sp_importer *im, LLVMValueRef store, int64_t offset, uint64_t size,
                               uint32_t depth) {
    LLVMValueRef local = LLVMIsAAllocaInst(LLVMGetOperand(store, 1));
    for (LLVMUseRef use = local ? LLVMGetFirstUse(local) : NULL; use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool reloads = LLVMIsALoadInst(user) && LLVMTypeOf(user) == LLVMTypeOf(local);
        if (user != store && !(reloads && stays_within(im, user, offset, size, depth + 1)))
            return false;
    }
    return local;
}

static bool use_stays_within(sp_importer *im, LLVMValueRef user, LLVMValueRef pointer,
                             int64_t offset, uint64_t size, uint32_t depth) {
    int64_t step;
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMLoad:
    case LLVMICmp:
        return true;
    case LLVMStore:
        if (LLVMGetOperand(user, 0) == pointer)
            return spill_stays_within(im, user, offset, size, depth);
        return lies_within(
            offset, LLVMStoreSizeOfType(im->layout, LLVMTypeOf(LLVMGetOperand(user, 0))), size);
    case LLVMGetElementPtr:
        return sp_li_constant_offset(im, user, &step) &&
               !__builtin_add_overflow(offset, step, &offset) &&
               stays_within(im, user, offset, size, depth + 1);
    case LLVMCall:
    case LLVMInvoke:
        return call_stays_within(im, user, pointer, offset, size);
    default:
        return false;
    }
}

static bool stays_within(sp_importer *im, LLVMValueRef pointer, int64_t offset, uint64_t size,
                         uint32_t depth) {
    enum { DEEPEST = 16 };
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use))
        if (depth == DEEPEST ||
            !use_stays_within(im, LLVMGetUser(use), pointer, offset, size, depth))
            return false;
    return true;
}

void sp_li_add_dead_bytes(sp_importer *im, sp_attrs *attrs, LLVMValueRef parameter, uint64_t size) {
    // The size must stay as it is. It is spelt as a string attribute, for the exporter.
    sp_li_append(im, &attrs->abi, sp_li_format(im, "\"dead-bytes\"=\"%" PRIu64 "\"", size));
    if (parameter && stays_within(im, parameter, 0, size, 0))
        attrs->flags |= SP_ATTR_DEAD_ON_RETURN | SP_ATTR_DEAD_ON_UNWIND;
    else
        sp_li_append(im, &attrs->unmodelled, sp_li_format(im, "dead_on_return(%" PRIu64 ")", size));
}
