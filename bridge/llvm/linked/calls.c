// Imports calls. A call gets the attributes of its site, of its callee's declaration and, for a
// library function, those that its name implies.
#include "bridge/llvm/linked/import.h"

#include <ctype.h>
#include <string.h>

#include "core/ir/internal.h"

bool sp_li_is_intrinsic(const char *name, const char *stem) {
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0)
        return false;
    // A type is spelt as letters and then a digit, as in "i32", "p0" and "bf16".
    const char *rest = name + length;
    return !*rest ||
           (*rest == '.' && isdigit((unsigned char)rest[1 + strspn(rest + 1, "bfinpvx")]));
}

// NULL for an indirect call, and for one whose type is not its callee's.
static LLVMValueRef declared_callee(LLVMValueRef call) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    return callee && LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(call) ? callee
                                                                                       : NULL;
}

sp_signature sp_li_call_site(sp_importer *im, LLVMValueRef call) {
    sp_signature site = sp_li_signature(im, LLVMGetNumArgOperands(call));
    sp_li_add_attributes(im, &site, call);
    sp_li_settle_heap_role(im, &site);
    if (site.effects.flags || site.effects.heap) {
        sp_signature declared = sp_li_signature(im, site.operand_count - 1);
        sp_li_add_attributes(im, &declared, LLVMGetCalledValue(call));
        // These hold for every op that a call can become.
        declared.effects.flags |= SP_FN_NOUNWIND | SP_FN_NOFREE | SP_FN_MUSTPROGRESS;
        if (!sp_effects_imply(&declared.effects, &site.effects))
            sp_li_append(im, &site.unmodelled,
                         sp_li_format(im, "call-site effects %#x", site.effects.flags));
    }
    // An op has no `abi`. Of what that keeps, only a string attribute might bear on an op.
    for (uint32_t i = 0; i <= site.operand_count; i++) {
        const char *kept = i < site.operand_count ? site.operands[i].abi : site.result.abi;
        if (kept && strchr(kept, '"'))
            sp_li_append(im, &site.unmodelled, kept);
    }
    return site;
}

void sp_li_expect_bare_call(sp_importer *im, LLVMValueRef call) {
    sp_signature site = sp_li_call_site(im, call);
    bool bare = !site.unmodelled && sp_attrs_imply(&sp_no_attrs, &site.result);
    for (uint32_t i = 1; i < site.operand_count; i++)
        bare &= sp_attrs_imply(&sp_no_attrs, &site.operands[i]);
    if (!bare)
        sp_li_unsupported(im, "attributes on %s", sp_li_global_name(im, LLVMGetCalledValue(call)));
}

// A tail call must leave the variable arguments alone, and no object stands for those.
void sp_li_mark_tail(sp_importer *im, LLVMValueRef call, sp_value *op) {
    if (!LLVMIsACallInst(call) || !LLVMIsTailCall(call))
        return;
    op->flags |= SP_TAIL;
    if (im->f->reads_varargs)
        sp_li_append(im, &op->unmodelled, "!tail");
}

static sp_value *assembly_callee(sp_importer *im, LLVMValueRef assembly) {
    return sp_li_made_up_callee(im, sp_li_take_message(im, LLVMPrintValueToString(assembly)));
}

// What sets a call apart from others of the same callee and arguments.
static const char *manner_of(sp_importer *im, LLVMValueRef call) {
    const char *text = NULL;
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    if (LLVMGetInstructionCallConv(call) != LLVMCCallConv)
        text = sp_li_format(im, "cc%u", LLVMGetInstructionCallConv(call));
    if (LLVMIsFunctionVarArg(type))
        sp_li_append(im, &text, sp_li_format(im, "variadic(%u)", LLVMCountParamTypes(type)));
    if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail)
        sp_li_append(im, &text, "musttail");
    return text;
}

// Names what a pass may know about the callee that its attributes do not say.
static const char *unmodelled_callee(sp_importer *im, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        return "inline assembly";
    bool may_see_body = im->options.bodies_used && LLVMIsAGlobalValue(callee) &&
                        !LLVMIsDeclaration(callee) && !sp_li_is_interposable(callee);
    if (!LLVMIsAFunction(callee))
        return may_see_body ? SP_CALLEES_BODY : NULL;
    if (!declared_callee(call) ||
        LLVMGetFunctionCallConv(callee) != LLVMGetInstructionCallConv(call))
        return "a call that does not match its callee";
    if (may_see_body)
        return sp_li_waits_for_threads(callee) ? "a callee that waits" : SP_CALLEES_BODY;
    const char *name = sp_li_global_name(im, callee);
    if (!sp_starts_with(name, "llvm.") || !strcmp(name, "llvm.trap"))
        return NULL;
    return sp_li_text(im, name, strlen(name));
}

// A metadata argument becomes a constant zero, and its content joins the call's text.
static sp_value *emit_call(sp_importer *im, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    uint32_t count = LLVMGetNumArgOperands(call) + 1;
    sp_value **args = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    const char *text = manner_of(im, call);
    args[0] = LLVMIsAInlineAsm(callee) ? assembly_callee(im, callee) : sp_li_value(im, callee);
    for (uint32_t i = 1; i < count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i - 1);
        if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMMetadataTypeKind) {
            sp_li_append(im, &text,
                         sp_li_format(im, "%u=%s", i, sp_li_metadata_text(im, argument)));
            args[i] = sp_li_number(im, sp_int_type(im->module, 1), 0);
        } else {
            args[i] = sp_li_value(im, argument);
        }
    }
    sp_value *op = sp_li_emit(im, SP_OP_CALL, sp_li_type_of(im, call), count, args);
    op->text = text;
    return op;
}

// Whether the call promises something that is false of a fill or copy, which the op would lose.
static bool belies_transfer(const sp_signature *signature, sp_op kind) {
    uint32_t untrue = SP_FN_NORETURN | SP_FN_SPECULATABLE | SP_FN_NO_WRITE_ARG |
                      (kind == SP_OP_FILL ? 0U : SP_FN_NO_READ_ARG);
    const sp_attrs *to = &signature->operands[1], *from = &signature->operands[2];
    return (signature->effects.flags & untrue) || to->abi ||
           (to->flags & (SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS)) ||
           (from->flags & SP_ATTR_RETURNED);
}

// `memcpy`, `memmove` and `memset` of the C library give their destination.
static bool can_become_transfer(sp_importer *im, LLVMValueRef call, const sp_signature *signature) {
    sp_attrs result = signature->result;
    return LLVMIsACallInst(call) && !signature->unmodelled && !manner_of(im, call) &&
           (!LLVMGetFirstUse(call) || sp_attrs_imply(&sp_no_attrs, &result)) &&
           sp_attrs_imply(&signature->operands[1], &result);
}

// The unwinder looks for a handler before any pad runs, and ends the program if it finds none. So
// what an `invoke` catches matters even where its pad does the same either way.
static void add_catches(sp_importer *im, LLVMValueRef call, sp_signature *signature) {
    if (!LLVMIsAInvokeInst(call) || (signature->effects.flags & SP_FN_NOUNWIND))
        return;
    LLVMValueRef pad = LLVMGetFirstInstruction(LLVMGetUnwindDest(call));
    while (LLVMIsAPHINode(pad))
        pad = LLVMGetNextInstruction(pad);
    const char *clauses = LLVMIsALandingPadInst(pad) ? sp_li_clauses(im, pad) : NULL;
    sp_li_append(im, &signature->operands[0].abi, clauses);
    // An allocation is no event, so the provers need not match it with its like.
    if (clauses && signature->effects.heap)
        im->f->caught_allocations =
            sp_hash_mix(im->f->caught_allocations + 1, sp_hash_bytes(clauses, strlen(clauses)));
}

// The target's state has no flags of its own, so what is said of it must stay as it is.
static void add_target_memory(sp_importer *im, sp_signature *signature) {
    sp_target_memory own = im->f->target, called = signature->target;
    if (called.named)
        sp_li_append(im, &signature->operands[0].abi,
                     sp_li_format(im, "target_mem(%u)", called.denied));
    if (called.special) {
        sp_li_append(im, &signature->unmodelled, "target_mem");
        sp_li_bar_proofs(im, "a call that uses target_mem");
    }
    im->f->calls_beyond_target_memory +=
        (own.named || called.named) && (own.denied & ~called.denied);
}

// These act on state that is hidden memory to us, whatever their attributes say: the floating-point
// environment, and the other threads of a group.
static void add_hidden_state(sp_importer *im, const sp_signature *signature, sp_value *op) {
    static const char *const attributes[] = {"strictfp", "convergent"};
    if (!(signature->effects.flags & (SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN)))
        return;
    for (size_t i = 0; i < SP_COUNT_OF(attributes); i++)
        if (sp_li_keeps(signature, attributes[i]))
            sp_li_append(im, &op->unmodelled, attributes[i]);
}

static sp_value *plain_call(sp_importer *im, LLVMValueRef call) {
    LLVMValueRef callee = declared_callee(call);
    sp_signature signature = sp_li_signature(im, LLVMGetNumArgOperands(call));
    sp_li_add_attributes(im, &signature, call);
    if (callee) {
        sp_li_add_attributes(im, &signature, callee);
        sp_li_add_site_passing(im, &signature, call, callee);
        // What a call site promises is true only where it stands, so such a call may not move.
        if (signature.effects.flags & SP_FN_SPECULATABLE && sp_li_call_site(im, call).unmodelled)
            signature.effects.flags =
                (signature.effects.flags & ~(uint32_t)SP_FN_SPECULATABLE) | SP_FN_ONLY_COMPUTES;
    }
    sp_op kind = callee ? sp_li_add_library_facts(im, &signature, callee) : SP_OP_CALL;
    sp_li_settle_heap_role(im, &signature);
    sp_li_append(im, &signature.unmodelled, unmodelled_callee(im, call));
    if (kind != SP_OP_CALL && can_become_transfer(im, call, &signature) &&
        !belies_transfer(&signature, kind)) {
        sp_value *transfer = sp_li_transfer(im, call, kind);
        sp_li_put(&im->f->arena, &im->f->values, call, transfer->args[0]);
        return transfer;
    }
    add_catches(im, call, &signature);
    add_target_memory(im, &signature);
    sp_value *op = emit_call(im, call);
    op->attrs = sp_li_keep_attrs(im, &signature.result, 1);
    op->arg_attrs = sp_li_keep_attrs(im, signature.operands, signature.operand_count);
    op->effects = sp_li_share_effects(im, &signature.effects);
    op->unmodelled = signature.unmodelled;
    sp_li_append(im, &op->unmodelled, sp_li_fast_math(im, call));
    if (!callee)
        sp_li_append(im, &op->text, sp_li_rare_format(im, LLVMGetCalledFunctionType(call)));
    add_hidden_state(im, &signature, op);
    sp_li_mark_tail(im, call, op);
    return op;
}

const sp_effects *sp_li_share_effects(sp_importer *im, const sp_effects *effects) {
    return sp_effects_imply(&sp_no_effects, effects) ? NULL
                                                     : sp_li_share(im, effects, sizeof *effects);
}

sp_value *sp_li_call(sp_importer *im, LLVMValueRef call) {
    LLVMValueRef callee = declared_callee(call);
    const char *name =
        callee && LLVMGetIntrinsicID(callee) && LLVMIsACallInst(call) && !manner_of(im, call)
            ? sp_li_global_name(im, callee) + strlen("llvm.")
            : NULL;
    if (LLVMGetNumOperandBundles(call) && !sp_text_equal(name, "assume")) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(call, 0);
        size_t length;
        const char *tag = LLVMGetOperandBundleTag(bundle, &length);
        tag = sp_li_text(im, tag, length);
        LLVMDisposeOperandBundle(bundle);
        sp_li_unsupported(im, "the operand bundle \"%s\"", tag);
    }
    sp_value *value = name ? sp_li_memory_intrinsic(im, call, name) : NULL;
    if (name && !value)
        value = sp_li_pure_intrinsic(im, call, name);
    return value ? value : plain_call(im, call);
}

// It reads and writes the list, and reads memory that the list leads to.
sp_value *sp_li_va_arg(sp_importer *im, LLVMValueRef instruction) {
    const char *type = sp_li_type_text(im, LLVMTypeOf(instruction));
    sp_value *callee = sp_li_made_up_callee(im, sp_li_format(im, "llvm.va_arg %s", type));
    sp_value *op = SP_LI_EMIT(im, SP_OP_CALL, sp_li_type_of(im, instruction), callee,
                              sp_li_operand(im, instruction, 0));
    sp_effects effects = {.flags = SP_FN_NO_WRITE_OTHER | SP_FN_NO_WRITE_HIDDEN | SP_FN_NOFREE |
                                   SP_FN_NO_WRITE_ERRNO | SP_FN_NOUNWIND | SP_FN_WILLRETURN |
                                   SP_FN_NOSYNC};
    sp_attrs operands[] = {{0}, {.flags = SP_ATTR_NOCAPTURE}};
    op->effects = sp_li_share_effects(im, &effects);
    op->arg_attrs = sp_li_keep_attrs(im, operands, SP_COUNT_OF(operands));
    op->unmodelled = "va_arg";
    return op;
}
