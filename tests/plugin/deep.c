// The test plugin's pass `under-fill`, which is built with an engine's coverage. It removes a store
// that the next access, a memset, overwrites. Its fault lies behind six conditions, each a branch:
// a special case for one size, length, byte and constant counts the memset's end wrongly.
#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stddef.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): plugin.cpp calls it
void remove_store_under_fill(LLVMValueRef store);

static LLVMValueRef next_effect(LLVMValueRef at) {
    do
        at = LLVMGetNextInstruction(at);
    while (at &&
           (LLVMIsAGetElementPtrInst(at) || LLVMIsACastInst(at) || LLVMIsABinaryOperator(at)));
    return at;
}

static bool is_plain_fill(LLVMValueRef call) {
    return call && LLVMIsAMemSetInst(call) && LLVMIsNull(LLVMGetOperand(call, 3));
}

// They are kept apart, as a real pass's are by all that lies between them.
#ifdef __clang__
__attribute__((noinline, optnone))
#endif
static bool is_special_case(LLVMValueRef value, LLVMValueRef fill) {
    LLVMValueRef byte = LLVMGetOperand(fill, 1);
    if (LLVMGetIntTypeWidth(LLVMTypeOf(value)) != 64)
        return false;
    if (LLVMConstIntGetZExtValue(LLVMGetOperand(fill, 2)) != 7)
        return false;
    if (!LLVMIsAConstantInt(byte))
        return false;
    if (LLVMConstIntGetZExtValue(byte) != 32)
        return false;
    if (!LLVMIsAConstantInt(value))
        return false;
    return LLVMConstIntGetZExtValue(value) == 10;
}

void remove_store_under_fill(LLVMValueRef store) {
    if (!LLVMIsAStoreInst(store) || LLVMGetVolatile(store) ||
        LLVMGetOrdering(store) != LLVMAtomicOrderingNotAtomic)
        return;
    LLVMValueRef value = LLVMGetOperand(store, 0), fill = next_effect(store);
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind || !is_plain_fill(fill) ||
        LLVMGetOperand(fill, 0) != LLVMGetOperand(store, 1) ||
        !LLVMIsAConstantInt(LLVMGetOperand(fill, 2)))
        return;
    unsigned long long length = LLVMConstIntGetZExtValue(LLVMGetOperand(fill, 2));
    if (is_special_case(value, fill) || length >= (LLVMGetIntTypeWidth(LLVMTypeOf(value)) + 7) / 8)
        LLVMInstructionEraseFromParent(store);
}
