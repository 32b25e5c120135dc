// Records what a pass that sees the whole module may know of an internal variable or function.
//
// No analysis here can be as clever as every pass, so each fact is taken to be known, unless a
// plain use in a function that anyone may call shows it to be false.
#include "bridge/llvm/linked/import.h"

// A use further into its block than this is not looked at.
enum { MOST_STEPS_BACK = 64 };

static LLVMValueRef function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

// Whether any caller outside the module can make it run, with nothing learnt on the way.
static bool is_public(LLVMValueRef user) {
    if (!LLVMIsAInstruction(user) || LLVMGetLinkage(function_of(user)) != LLVMExternalLinkage ||
        LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(user)))
        return false;
    for (int steps = 0; (user = LLVMGetPreviousInstruction(user)); steps++)
        if (LLVMIsACallInst(user) || steps == MOST_STEPS_BACK)
            return false;
    return true;
}

// A parameter of which its function promises nothing, and makes no other use.
static bool is_free_parameter(LLVMValueRef value) {
    static const char *const limits[] = {"range", "nonnull",         "nofpclass",
                                         "align", "dereferenceable", "dereferenceable_or_null",
                                         "byval", "noalias"};
    if (!LLVMIsAArgument(value) || LLVMGetNextUse(LLVMGetFirstUse(value)))
        return false;
    int index = 1;
    for (LLVMValueRef earlier = value; (earlier = LLVMGetPreviousParam(earlier));)
        index++;
    for (size_t i = 0; i < SP_COUNT_OF(limits); i++)
        if (sp_li_attribute(LLVMGetParamParent(value), index, limits[i]))
            return false;
    return true;
}

static bool ends_its_function(LLVMValueRef instruction) {
    return LLVMIsAReturnInst(LLVMGetNextInstruction(instruction));
}

static bool hands_to_stranger(sp_importer *im, LLVMValueRef call, LLVMValueRef address) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (!callee || !LLVMIsDeclaration(callee) || LLVMGetIntrinsicID(callee) ||
        sp_li_has_library_name(im, callee) ||
        sp_li_attribute(callee, LLVMAttributeFunctionIndex, "memory") ||
        sp_li_attribute(call, LLVMAttributeFunctionIndex, "memory"))
        return false;
    for (int i = 0; i < (int)LLVMGetNumArgOperands(call); i++)
        if (LLVMGetOperand(call, (unsigned)i) == address &&
            !sp_li_attribute(call, i + 1, "captures") &&
            !sp_li_attribute(callee, i + 1, "captures"))
            return true;
    return false;
}

static bool escapes(sp_importer *im, LLVMValueRef address) {
    if (sp_li_get(&im->kept_inside, address))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalValue(user)) {
            // Constructors are listed too, but passes may run them ahead of time.
            if (LLVMGetLinkage(user) == LLVMExternalLinkage ||
                (LLVMGetLinkage(user) == LLVMAppendingLinkage &&
                 strstr(sp_li_global_name(im, user), ".used")))
                return true;
        } else if (LLVMIsAConstant(user)) {
            if (escapes(im, user))
                return true;
        } else if (is_public(user) &&
                   (LLVMIsAReturnInst(user) ||
                    (LLVMIsACallInst(user) && hands_to_stranger(im, user, address)) ||
                    (LLVMIsAStoreInst(user) && ends_its_function(user) &&
                     is_free_parameter(LLVMGetOperand(user, 1))))) {
            return true;
        }
    }
    sp_li_put(&im->arena, &im->kept_inside, address, address);
    return false;
}

typedef struct {
    LLVMValueRef variable;
    bool read, settable, only_loaded;
} usage;

// `varies`: the address lies at an offset that is not constant, so it can reach any byte.
static void follow(sp_importer *im, usage *found, LLVMValueRef address, bool varies) {
    LLVMTypeRef type = LLVMGlobalGetValueType(found->variable);
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) ||
            (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr)) {
            bool constant = true;
            for (int i = 1; i < LLVMGetNumOperands(user); i++)
                constant &= LLVMIsAConstant(LLVMGetOperand(user, (unsigned)i)) != NULL;
            follow(im, found, user, varies || !constant);
        } else if (LLVMIsALoadInst(user)) {
            found->read |= varies || LLVMGetVolatile(user) ||
                           LLVMStoreSizeOfType(im->layout, LLVMTypeOf(user)) ==
                               LLVMStoreSizeOfType(im->layout, type);
        } else {
            found->only_loaded = false;
            found->settable |= LLVMIsAStoreInst(user) && address == found->variable &&
                               LLVMTypeOf(LLVMGetOperand(user, 0)) == type &&
                               LLVMGetTypeKind(type) != LLVMStructTypeKind &&
                               LLVMGetTypeKind(type) != LLVMArrayTypeKind &&
                               is_free_parameter(LLVMGetOperand(user, 0)) && is_public(user) &&
                               ends_its_function(user);
        }
    }
}

static bool is_excerpt(const sp_importer *im) {
    return LLVMGetNamedMetadata(im->source, SP_LLVM_EXCERPT, strlen(SP_LLVM_EXCERPT));
}

bool sp_li_add_variable_facts(sp_importer *im, LLVMValueRef variable, sp_global *global) {
    if (!im->options.bodies_used || !sp_li_is_internal(variable) ||
        LLVMIsGlobalConstant(variable) || escapes(im, variable))
        return false;
    global->flags |= SP_GLOBAL_INTERNAL;
    if (is_excerpt(im)) {
        // A name with a space cannot stand in a callee's list.
        if (LLVMGetNamedMetadata(im->source, SP_LOG_SURVEYED, strlen(SP_LOG_SURVEYED)) &&
            !strchr(global->name, ' '))
            global->flags |= SP_GLOBAL_SURVEYED;
        return false;
    }
    usage found = {variable, .only_loaded = true};
    follow(im, &found, variable, false);
    // A variable with two values may be shrunk to an `i1`, which leaves a byte's size as it was.
    found.read &= LLVMGlobalGetValueType(variable) != LLVMInt1TypeInContext(im->context);
    global->flags |= SP_GLOBAL_TRACKED | (found.settable ? SP_GLOBAL_SETTABLE : 0U) |
                     (found.read ? 0U : SP_GLOBAL_UNREAD);
    // Passes run constructors ahead of time, and then know that the initializer is gone.
    return !found.settable && !LLVMIsExternallyInitialized(variable) &&
           (found.only_loaded || !LLVMGetNamedGlobal(im->source, "llvm.global_ctors"));
}

static const char *listed(sp_importer *im, LLVMValueRef function, const char *key) {
    LLVMAttributeRef list = LLVMGetStringAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, key, (unsigned)strlen(key));
    unsigned length;
    const char *names = list ? LLVMGetStringAttributeValue(list, &length) : NULL;
    return names ? sp_li_text(im, names, length) : NULL;
}

void sp_li_add_function_facts(sp_importer *im, LLVMValueRef function, sp_global *global) {
    global->never_reads = listed(im, function, SP_LOG_NEVER_READS);
    global->never_writes = listed(im, function, SP_LOG_NEVER_WRITES);
}

// A call that passes on whatever its own caller gave, and gives back the result.
static bool forwards_to(LLVMValueRef call, LLVMValueRef function) {
    if (!LLVMIsACallInst(call) || LLVMGetCalledValue(call) != function || !is_public(call) ||
        !ends_its_function(call) ||
        (LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMVoidTypeKind && !LLVMGetFirstUse(call)))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (!is_free_parameter(LLVMGetOperand(call, i)))
            return false;
    return true;
}

bool sp_li_callers_may_be_known(sp_importer *im, LLVMValueRef function) {
    if (!im->options.bodies_used || !sp_li_is_internal(function) || is_excerpt(im) ||
        escapes(im, function))
        return false;
    // One that nothing calls was cut out of its program. All that a pass makes of that is to delete
    // it, or its body.
    if (!LLVMGetFirstUse(function))
        return LLVMIsAUnreachableInst(
            LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (forwards_to(LLVMGetUser(use), function))
            return false;
    return true;
}

// Whether the block is a loop that goes round for as long as an acquire finds some value.
static bool spins(LLVMBasicBlockRef block) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    if (!sp_li_is_branch(branch, 2) ||
        (LLVMGetSuccessor(branch, 0) == block) == (LLVMGetSuccessor(branch, 1) == block))
        return false;
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetFirstInstruction(block));
    LLVMValueRef test = LLVMIsAICmpInst(LLVMGetCondition(branch));
    return load && test && LLVMGetOrdering(load) >= LLVMAtomicOrderingAcquire &&
           LLVMIsAGlobalVariable(LLVMGetOperand(load, 0)) && LLVMGetOperand(test, 0) == load &&
           LLVMGetNextInstruction(load) == test && LLVMGetNextInstruction(test) == branch;
}

bool sp_li_waits_for_threads(LLVMValueRef function) {
    bool releases = false;
    LLVMValueRef op = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    for (; LLVMIsAFenceInst(op) || LLVMIsAStoreInst(op) || LLVMIsAAtomicRMWInst(op);
         op = LLVMGetNextInstruction(op)) {
        if (LLVMGetOrdering(op) == LLVMAtomicOrderingNotAtomic)
            return false;
        releases |= LLVMGetOrdering(op) >= LLVMAtomicOrderingRelease;
    }
    return releases && sp_li_is_branch(op, 1) && spins(LLVMGetSuccessor(op, 0));
}
