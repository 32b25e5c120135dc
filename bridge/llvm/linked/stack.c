// Imports the intrinsics that free variable-length arrays. A `stackrestore` becomes a `life.end`
// for each local that was made since its `stacksave`.
#include "bridge/llvm/linked/import.h"

typedef SP_VEC(LLVMValueRef) instructions;

static bool calls(sp_importer *im, LLVMValueRef value, const char *stem) {
    LLVMValueRef callee =
        LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
    return callee && sp_li_is_intrinsic(sp_li_global_name(im, callee), stem);
}

static LLVMValueRef save_of(sp_importer *im, LLVMValueRef restore) {
    if (!calls(im, LLVMGetOperand(restore, 0), "llvm.stacksave"))
        sp_li_unsupported(im, "a stackrestore whose stacksave is not evident");
    return LLVMGetOperand(restore, 0);
}

static const sp_block *block_of(const sp_importer *im, LLVMValueRef instruction) {
    return sp_li_block(im, LLVMGetInstructionParent(instruction))->block;
}

// The LangRef has a restore free every local since its save, but LLVM gives one of fixed size in
// the entry block its place for the whole call. Only the printed text shows `inalloca`.
static bool is_surely_freed(sp_importer *im, LLVMValueRef local) {
    return block_of(im, local)->preds.count || !LLVMIsAConstantInt(LLVMGetOperand(local, 0)) ||
           strstr(sp_li_take_message(im, LLVMPrintValueToString(local)), "= alloca inalloca ");
}

static bool comes_after(const sp_importer *im, LLVMValueRef later, LLVMValueRef earlier) {
    if (block_of(im, later) != block_of(im, earlier))
        return sp_dominates(&im->f->cfg, block_of(im, earlier), block_of(im, later));
    do
        later = LLVMGetPreviousInstruction(later);
    while (later && later != earlier);
    return later;
}

typedef struct {
    instructions found, waiting;
    sp_map seen;
} walk;

static void go_back_from(sp_importer *im, walk *w, LLVMValueRef instruction) {
    if (!sp_li_get(&w->seen, instruction))
        SP_PUSH(&im->f->arena, w->waiting, instruction);
    sp_li_put(&im->f->arena, &w->seen, instruction, instruction);
}

// The locals made since `save` that can be alive at `end`, which it dominates. The walk goes
// backwards, and leaps from another restore to its save.
static instructions locals_between(sp_importer *im, LLVMValueRef save, LLVMValueRef end) {
    walk w = {0};
    go_back_from(im, &w, end);
    while (w.waiting.count) {
        LLVMValueRef last = w.waiting.at[--w.waiting.count], at = LLVMGetPreviousInstruction(last);
        for (; at && at != save && !calls(im, at, "llvm.stackrestore");
             at = LLVMGetPreviousInstruction(at))
            if (LLVMIsAAllocaInst(at))
                SP_PUSH(&im->f->arena, w.found, at);
        if (at && at != save && comes_after(im, save_of(im, at), save))
            go_back_from(im, &w, save_of(im, at));
        const sp_block *block = block_of(im, last);
        for (uint32_t i = 0; !at && i < block->preds.count; i++)
            go_back_from(
                im, &w,
                LLVMGetBasicBlockTerminator(im->f->blocks_by_id[block->preds.at[i]->id]->source));
    }
    return w.found;
}

static bool is_made_once(sp_importer *im, LLVMValueRef local, LLVMValueRef save,
                         LLVMValueRef restore) {
    if (!sp_li_get(&im->f->values, local) ||
        !sp_dominates(&im->f->cfg, block_of(im, local), block_of(im, restore)))
        return false;
    instructions earlier = locals_between(im, save, local);
    for (uint32_t i = 0; i < earlier.count; i++)
        if (earlier.at[i] == local)
            return false;
    return true;
}

static void restore(sp_importer *im, LLVMValueRef call) {
    LLVMValueRef save = save_of(im, call);
    instructions locals = locals_between(im, save, call);
    for (uint32_t i = 0; i < locals.count; i++) {
        if (!is_surely_freed(im, locals.at[i]))
            sp_li_unsupported(im, "a stackrestore that may or may not free a local of fixed size");
        if (!is_made_once(im, locals.at[i], save, call))
            sp_li_unsupported(im, "a stackrestore that frees a varying number of locals");
        sp_value *end =
            SP_LI_EMIT(im, SP_OP_LIFE_END, &sp_void_type, sp_li_value(im, locals.at[i]));
        SP_PUSH(&im->f->arena, im->f->frees, end);
    }
}

// A saved pointer that only restores use needs no value.
sp_value *sp_li_stack_intrinsic(sp_importer *im, LLVMValueRef call) {
    if (calls(im, call, "llvm.stackrestore")) {
        sp_li_expect_bare_call(im, call);
        restore(im, call);
        return sp_li_operand(im, call, 0);
    }
    if (!calls(im, call, "llvm.stacksave"))
        return NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(call); use; use = LLVMGetNextUse(use))
        if (!calls(im, LLVMGetUser(use), "llvm.stackrestore"))
            return NULL;
    sp_li_expect_bare_call(im, call);
    return sp_li_value(im, LLVMConstNull(LLVMTypeOf(call)));
}

bool sp_li_starts_varargs(sp_importer *im, LLVMValueRef function) {
    if (!LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
        return false;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef at = LLVMGetFirstInstruction(b); at; at = LLVMGetNextInstruction(at))
            if (calls(im, at, "llvm.va_start"))
                return true;
    return false;
}
