// Passes on a module add promises that no check of one function can confirm. Where the module's own
// uses and bodies bear one out, it held all along, so `before` may have it too.
#include "bridge/llvm/linked/import.h"

enum { DEEPEST = 16 };

typedef struct walk {
    sp_arena arena;
    sp_map seen;
} walk;

static bool is_call(LLVMValueRef user) {
    return LLVMIsACallInst(user) || LLVMIsAInvokeInst(user);
}

static bool is_callee(LLVMUseRef use) {
    LLVMValueRef user = LLVMGetUser(use);
    return is_call(user) && LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1) == use;
}

static bool only_accesses(LLVMUseRef use) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user))
        return LLVMGetOperandUse(user, 1) == use;
    if (LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user))
        return LLVMGetOperandUse(user, 0) == use;
    return LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) || is_callee(use);
}

static bool derives_address(LLVMValueRef user) {
    static const char local[] = "llvm.threadlocal.address";
    return LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user) ||
           (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr) ||
           (LLVMIsAIntrinsicInst(user) && LLVMGetIntrinsicID(LLVMGetCalledValue(user)) ==
                                              LLVMLookupIntrinsicID(local, sizeof local - 1));
}

// Whether nothing in the module compares the address, or hands it on.
static bool is_insignificant(walk *w, LLVMValueRef address, int depth) {
    if (sp_li_get(&w->seen, address))
        return true;
    sp_li_put(&w->arena, &w->seen, address, address);
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!only_accesses(use) &&
            !(derives_address(user) && depth < DEEPEST && is_insignificant(w, user, depth + 1)))
            return false;
    }
    return true;
}

static void adopt_unnamed_address(LLVMValueRef old, LLVMValueRef new) {
    LLVMUnnamedAddr claim = LLVMGetUnnamedAddress(new);
    walk w = {0};
    if (claim > LLVMGetUnnamedAddress(old) &&
        (claim == LLVMLocalUnnamedAddr || sp_li_is_internal(old)) && is_insignificant(&w, old, 0))
        LLVMSetUnnamedAddress(old, claim);
    sp_arena_free(&w.arena);
}

static bool has(LLVMValueRef holder, const char *attribute) {
    return sp_li_attribute(holder, LLVMAttributeFunctionIndex, attribute);
}

static LLVMValueRef caller_of(LLVMValueRef call) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
}

static bool is_must_tail(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) &&
           LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

static bool all_instructions(LLVMValueRef function, bool (*holds)(LLVMValueRef)) {
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef at = LLVMGetFirstInstruction(b); at; at = LLVMGetNextInstruction(at))
            if (!holds(at))
                return false;
    return true;
}

// Whether the function is internal, and each use is a call of it that passes the test.
static bool all_calls(LLVMValueRef function, bool (*holds)(LLVMValueRef)) {
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (!is_callee(use) || !holds(LLVMGetUser(use)))
            return false;
    return sp_li_is_internal(function);
}

static bool is_no_must_tail(LLVMValueRef instruction) {
    return !is_must_tail(instruction);
}

static bool fits_callee(LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    return !is_must_tail(call) &&
           LLVMGetInstructionCallConv(call) == LLVMGetFunctionCallConv(callee) &&
           LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee);
}

static void adopt_convention(LLVMValueRef old, LLVMValueRef new) {
    unsigned claim = LLVMGetFunctionCallConv(new);
    if (LLVMGetFunctionCallConv(old) != LLVMCCallConv ||
        (claim != LLVMFastCallConv && claim != LLVMColdCallConv) || has(old, "naked") ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(old)) || !all_calls(old, fits_callee) ||
        !all_instructions(old, is_no_must_tail))
        return;
    LLVMSetFunctionCallConv(old, claim);
    for (LLVMUseRef use = LLVMGetFirstUse(old); use; use = LLVMGetNextUse(use))
        LLVMSetInstructionCallConv(LLVMGetUser(use), claim);
}

// If a callee came back to the function, it would come back to itself too.
static bool cannot_come_back(LLVMValueRef instruction) {
    if (!is_call(instruction))
        return !LLVMIsACallBrInst(instruction);
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
    return callee && callee != caller_of(instruction) &&
           (has(callee, "norecurse") || (LLVMIsDeclaration(callee) && has(callee, "nocallback")));
}

static bool has_caller_without_recursion(LLVMValueRef call) {
    return has(caller_of(call), "norecurse");
}

// Returns whether it did.
static bool adopt_no_recursion(LLVMValueRef old, LLVMValueRef new) {
    static const char name[] = "norecurse";
    if (has(old, name) || !has(new, name) || sp_li_is_interposable(old) ||
        !(all_instructions(old, cannot_come_back) || all_calls(old, has_caller_without_recursion)))
        return false;
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(old));
    LLVMAddAttributeAtIndex(
        old, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name, sizeof name - 1),
                                0));
    return true;
}

static LLVMValueRef namesake(const sp_llvm *after, LLVMValueRef old) {
    size_t length;
    const char *name = LLVMGetValueName2(old, &length);
    return !length                ? NULL
           : LLVMIsAFunction(old) ? LLVMGetNamedFunctionWithLength(after->module, name, length)
                                  : LLVMGetNamedGlobalWithLength(after->module, name, length);
}

void sp_llvm_adopt_facts(sp_llvm *before, const sp_llvm *after) {
    for (LLVMValueRef old = LLVMGetFirstGlobal(before->module); old; old = LLVMGetNextGlobal(old))
        if (namesake(after, old))
            adopt_unnamed_address(old, namesake(after, old));
    for (bool again = true; again;) {
        again = false;
        for (LLVMValueRef old = LLVMGetFirstFunction(before->module); old;
             old = LLVMGetNextFunction(old)) {
            LLVMValueRef new = namesake(after, old);
            if (!new)
                continue;
            adopt_unnamed_address(old, new);
            if (LLVMIsDeclaration(old))
                continue;
            adopt_convention(old, new);
            again |= adopt_no_recursion(old, new);
        }
    }
}
