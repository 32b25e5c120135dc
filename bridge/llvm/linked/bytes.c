// Imports the byte type of LLVM 23, whose values are raw memory: a bit may be poison, or a part of
// a pointer. Our registers hold no such thing, so each value lives in a local of its own. Only
// loads, stores and bitcasts can reach that, and any other use makes the function unsupported.
#include "bridge/llvm/linked/import.h"

static bool is_bytes(sp_importer *im, LLVMValueRef value) {
    if (!im->byte_type) {
        LLVMTypeRef (*byte_type)(LLVMContextRef, unsigned) =
            (LLVMTypeRef (*)(LLVMContextRef, unsigned))sp_llvm_optional("LLVMByteTypeInContext");
        im->byte_type = byte_type(im->context, 8);
    }
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMGetTypeKind(im->byte_type);
}

bool sp_li_moves_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    return sp_llvm_major() >= 23 &&
           (opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMBitCast) &&
           (is_bytes(im, instruction) || is_bytes(im, LLVMGetOperand(instruction, 0)));
}

static uint64_t size_of(sp_importer *im, LLVMValueRef bytes) {
    uint64_t bits = LLVMSizeOfTypeInBits(im->layout, LLVMTypeOf(bytes));
    if (bits % 8)
        sp_li_unsupported(im, "the type %s", sp_li_type_text(im, LLVMTypeOf(bytes)));
    return bits / 8;
}

static sp_value *new_home(sp_importer *im, LLVMValueRef bytes) {
    sp_function_import *f = im->f;
    sp_place place = f->place;
    f->place = sp_ahead_of(f->constants_end);
    sp_value *home = sp_li_emit(im, SP_OP_LOCAL,
                                sp_li_type(im, LLVMPointerTypeInContext(im->context, 0)), 0, NULL);
    f->place = place;
    home->aux = size_of(im, bytes);
    home->align = 1;
    sp_li_put(&f->arena, &f->byte_homes, bytes, home);
    return home;
}

static sp_value *home_of(sp_importer *im, LLVMValueRef bytes) {
    sp_value *home = sp_li_get(&im->f->byte_homes, bytes);
    if (!home)
        sp_li_unsupported(im, "an operand of type %s", sp_li_type_text(im, LLVMTypeOf(bytes)));
    return home;
}

static sp_value *store(sp_importer *im, sp_value *to, sp_value *value, uint64_t align) {
    sp_value *op = SP_LI_EMIT(im, SP_OP_STORE, &sp_void_type, to, sp_li_stored_value(value));
    op->align = align;
    return op;
}

static sp_value *copy(sp_importer *im, LLVMValueRef bytes, sp_value *to, uint64_t to_align,
                      sp_value *from, uint64_t from_align) {
    sp_value *size = sp_li_number(im, sp_int_type(im->module, to->type->bits), size_of(im, bytes));
    sp_value *op = SP_LI_EMIT(im, SP_OP_MEMCPY, &sp_void_type, to, from, size);
    op->align = to_align;
    op->source_align = from_align;
    return op;
}

// NULL unless it is a constant. That has no pointer in it, and so is an integer's bits.
static sp_value *as_integer(sp_importer *im, LLVMValueRef bytes) {
    if (!LLVMIsAConstant(bytes) || LLVMIsAConstantExpr(bytes))
        return NULL;
    LLVMTypeRef type = LLVMIntTypeInContext(im->context, (unsigned)(8 * size_of(im, bytes)));
    return sp_li_value(im, LLVMConstBitCast(bytes, type));
}

// A bitcast means what a store and a load do.
static sp_value *cast(sp_importer *im, LLVMValueRef instruction, LLVMValueRef from) {
    if (!is_bytes(im, from))
        return store(im, new_home(im, instruction), sp_li_value(im, from), 1);
    const sp_type *type = sp_li_type_of(im, instruction);
    sp_value *loaded = SP_LI_EMIT(im, SP_OP_LOAD, type, home_of(im, from));
    loaded->align = 1;
    return loaded;
}

sp_value *sp_li_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    if (opcode == LLVMBitCast)
        return cast(im, instruction, first);
    if (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction))
        sp_li_unsupported(im, "a volatile or atomic access of the byte type");
    uint64_t align = LLVMGetAlignment(instruction);
    if (opcode == LLVMLoad)
        return copy(im, instruction, new_home(im, instruction), 1, sp_li_value(im, first), align);
    sp_value *to = sp_li_operand(im, instruction, 1), *integer = as_integer(im, first);
    return integer ? store(im, to, integer, align)
                   : copy(im, first, to, align, home_of(im, first), 1);
}
