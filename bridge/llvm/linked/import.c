// Imports a module, one function at a time. A function that cannot be expressed is marked
// `unsupported`, and costs the others nothing.
#include "bridge/llvm/linked/import.h"

#include <string.h>

#include "core/ir/validate.h"

static const char *abi_of(sp_importer *im, LLVMValueRef source, const sp_signature *signature) {
    const char *abi = signature->operands[0].abi;
    sp_li_append(im, &abi, signature->unmodelled);
    if (LLVMGetFunctionCallConv(source) != LLVMCCallConv)
        sp_li_append(im, &abi, sp_li_format(im, "cc%u", LLVMGetFunctionCallConv(source)));
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(source)))
        sp_li_append(im, &abi, "variadic");
    if (LLVMGetGC(source))
        sp_li_append(im, &abi, sp_li_format(im, "gc(%s)", LLVMGetGC(source)));
    if (LLVMHasPersonalityFn(source)) {
        LLVMValueRef personality = LLVMGetPersonalityFn(source);
        if (!LLVMIsAGlobalValue(personality))
            sp_li_unsupported(im, "a personality that is no function");
        sp_li_append(im, &abi,
                     sp_li_format(im, "personality(%s)", sp_li_global_name(im, personality)));
    }
    return abi;
}

// An `sret` parameter that states no alignment has that of its type.
static void align_result_slot(const sp_importer *im, uint32_t index, sp_attrs *attrs) {
    if (!(attrs->flags & SP_ATTR_SRET) || attrs->align)
        return;
    LLVMAttributeRef slot = sp_li_attribute(im->f->source, (int)index, "sret");
    attrs->align = LLVMABIAlignmentOfType(im->layout, LLVMGetTypeAttributeValue(slot));
}

static void import_signature(sp_importer *im) {
    sp_function_import *f = im->f;
    sp_func *func = f->func;
    if (im->module->pointer_bits != 8 * LLVMPointerSize(im->layout))
        sp_li_unsupported(im, "pointers of %u bits", 8 * LLVMPointerSize(im->layout));
    if (LLVMHasPrologueData(f->source))
        sp_li_unsupported(im, "prologue data");
    sp_signature signature = sp_li_signature(im, LLVMCountParams(f->source));
    sp_li_add_attributes(im, &signature, f->source);
    sp_li_settle_heap_role(im, &signature);
    func->result = sp_li_type(im, LLVMGetReturnType(LLVMGlobalGetValueType(f->source)));
    func->result_attrs = signature.result;
    func->effects = signature.effects;
    func->null_is_valid = signature.null_is_valid;
    f->target = signature.target;
    f->reads_varargs = sp_li_starts_varargs(im, f->source);
    func->abi = abi_of(im, f->source, &signature);
    for (uint32_t i = 1; i < signature.operand_count; i++) {
        LLVMValueRef source = LLVMGetParam(f->source, i - 1);
        align_result_slot(im, i, &signature.operands[i]);
        size_t length;
        const char *name = LLVMGetValueName2(source, &length);
        sp_value *param = sp_add_param(func, length ? sp_li_text(im, name, length) : NULL,
                                       sp_li_type_of(im, source),
                                       sp_li_keep_attrs(im, &signature.operands[i], 1));
        sp_li_put(&f->arena, &f->values, source, param);
    }
}

static bool try_import(sp_importer *im, const sp_defined_lines *lines, const char *file) {
    if (setjmp(im->f->give_up))
        return false;
    import_signature(im);
    sp_li_refuse_new_words(im);
    sp_li_body(im, lines, file);
    sp_li_add_spanning_facts(im);
    sp_thread_memory(im->f->func);
    sp_error error;
    if (!sp_validate(im->f->func, &error))
        sp_li_unsupported(im, "line %u cannot be expressed: %s", error.line, error.cause);
    return true;
}

// The signature stays, as far as it was read, so that the function compares with its other version.
static void make_unsupported(sp_importer *im, uint32_t definition) {
    sp_func *func = im->f->func;
    func->unsupported = im->f->unsupported;
    func->blocks.count = 0;
    sp_emit((sp_place){sp_add_block(func, NULL), NULL}, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    sp_thread_memory(func);
    sp_li_hash_source(im, definition, func->source_hash);
}

// The first function that names features speaks for the module.
static void import_features(sp_importer *im, LLVMValueRef source) {
    static const char key[] = "target-features";
    LLVMAttributeRef found = LLVMGetStringAttributeAtIndex(
        source, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, key, sizeof key - 1);
    unsigned length = 0;
    const char *features = found ? LLVMGetStringAttributeValue(found, &length) : NULL;
    if (length && im->module->triple && !im->module->features)
        im->module->features = sp_li_text(im, features, length);
}

static void import_function(sp_importer *im, LLVMValueRef source, uint32_t definition,
                            const sp_defined_lines *lines) {
    const char *file = im->module->file;
    sp_function_import f = {.source = source, .definition = definition};
    im->f = &f;
    f.func = sp_module_add_func(im->module, sp_li_global_name(im, source), &sp_void_type);
    f.func->position = sp_li_debug_position(im, source, (sp_position){file, lines->line});
    f.func->optnone = sp_li_attribute(source, LLVMAttributeFunctionIndex, "optnone");
    import_features(im, source);
    if (!try_import(im, lines, file))
        make_unsupported(im, definition);
    sp_arena_free(&f.arena);
    im->f = NULL;
}

static void import_functions(sp_importer *im, const sp_source_lines *lines) {
    static const sp_defined_lines no_lines = {0};
    uint32_t definition = 0;
    for (LLVMValueRef source = LLVMGetFirstFunction(im->source); source;
         source = LLVMGetNextFunction(source)) {
        if (LLVMIsDeclaration(source))
            continue;
        if (!im->options.function || !strcmp(im->options.function, sp_li_global_name(im, source)))
            import_function(im, source, definition,
                            definition < lines->count ? &lines->at[definition] : &no_lines);
        definition++;
    }
}

sp_module *sp_llvm_import(const sp_llvm *llvm, const sp_llvm_import_options *options) {
    sp_importer im = {.source = llvm->module,
                      .context = llvm->source->context,
                      .layout = LLVMGetModuleDataLayout(llvm->module)};
    if (options)
        im.options = *options;
    uint32_t pointer_bits = 8 * LLVMPointerSize(im.layout);
    im.module = sp_module_new(SP_DIALECT_LLVM, LLVMByteOrder(im.layout) == LLVMBigEndian,
                              pointer_bits < 64 ? pointer_bits : 64);
    im.module->loosenesses = SP_LLVM_LOOSENESSES;
    const char *triple = LLVMGetTarget(llvm->module);
    im.module->triple = *triple ? sp_strdup(&im.module->arena, triple) : NULL;
    im.module->file =
        sp_li_format(&im, "%s%s", im.options.file ? im.options.file : llvm->source->file,
                     llvm->optimized ? " (optimized)" : "");
    const char *text = llvm->optimized ? NULL : llvm->source->text;
    sp_source_lines lines = {0};
    if (!im.options.without_lines)
        lines = sp_li_scan_lines(&im.arena, text ? text : sp_li_printed_module(&im));
    sp_li_name_unnamed_globals(&im);
    import_functions(&im, &lines);
    if (im.printing_module)
        LLVMDisposeModule(im.printing_module);
    LLVMDisposeMessage(im.printed);
    sp_arena_free(&im.arena);
    return im.module;
}
