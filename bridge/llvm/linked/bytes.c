// Imports the byte type of LLVM 23, whose values are raw memory: a bit may be poison, or a part of
// a pointer. Our registers hold no such thing, so each value lives in a local of its own, and what
// moves it is a copy. Any other use makes the function unsupported.
#include "bridge/llvm/linked/import.h"

// The type, or of a vector that of its lanes.
static LLVMTypeRef lane_of(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static bool is_bytes(sp_importer *im, LLVMValueRef value) {
    if (!im->byte_type) {
        LLVMTypeRef (*byte_type)(LLVMContextRef, unsigned) =
            (LLVMTypeRef (*)(LLVMContextRef, unsigned))sp_llvm_optional("LLVMByteTypeInContext");
        im->byte_type = byte_type(im->context, 8);
    }
    return LLVMGetTypeKind(lane_of(value)) == LLVMGetTypeKind(im->byte_type);
}

bool sp_li_moves_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    if (sp_llvm_major() < 23)
        return false;
    if (opcode == LLVMLoad || opcode == LLVMPHI || opcode == LLVMSelect)
        return is_bytes(im, instruction);
    return (opcode == LLVMStore || opcode == LLVMBitCast) &&
           (is_bytes(im, instruction) || is_bytes(im, LLVMGetOperand(instruction, 0)));
}

static uint64_t size_of(sp_importer *im, LLVMValueRef bytes) {
    if (LLVMSizeOfTypeInBits(im->layout, lane_of(bytes)) % 8)
        sp_li_unsupported(im, "the type %s", sp_li_type_text(im, LLVMTypeOf(bytes)));
    return LLVMSizeOfTypeInBits(im->layout, LLVMTypeOf(bytes)) / 8;
}

static sp_value *new_local(sp_importer *im, LLVMValueRef bytes) {
    sp_function_import *f = im->f;
    sp_place place = f->place;
    f->place = sp_ahead_of(f->constants_end);
    sp_value *home = sp_li_emit(im, SP_OP_LOCAL,
                                sp_li_type(im, LLVMPointerTypeInContext(im->context, 0)), 0, NULL);
    f->place = place;
    home->aux = size_of(im, bytes);
    home->align = 1;
    return home;
}

static sp_value *new_home(sp_importer *im, LLVMValueRef bytes) {
    sp_value *home = new_local(im, bytes);
    sp_li_put(&im->f->arena, &im->f->byte_homes, bytes, home);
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

static sp_value *home_of(sp_importer *im, LLVMValueRef bytes) {
    sp_value *home = sp_li_get(&im->f->byte_homes, bytes);
    if (!home)
        sp_li_unsupported(im, "an operand of type %s", sp_li_type_text(im, LLVMTypeOf(bytes)));
    return home;
}

// A constant has no pointer in it, and so is the bits of integers.
static sp_value *put(sp_importer *im, LLVMValueRef bytes, sp_value *to, uint64_t align) {
    if (!LLVMIsAConstant(bytes) || LLVMIsAConstantExpr(bytes))
        return copy(im, bytes, to, align, home_of(im, bytes), 1);
    LLVMTypeRef type = LLVMIntTypeInContext(
        im->context, (unsigned)LLVMSizeOfTypeInBits(im->layout, lane_of(bytes)));
    if (lane_of(bytes) != LLVMTypeOf(bytes))
        type = LLVMVectorType(type, LLVMGetVectorSize(LLVMTypeOf(bytes)));
    size_of(im, bytes); // for its refusal
    return store(im, to, sp_li_value(im, LLVMConstBitCast(bytes, type)), align);
}

// A constant gets a local for this one use.
static sp_value *place_of(sp_importer *im, LLVMValueRef bytes) {
    if (!LLVMIsAConstant(bytes))
        return home_of(im, bytes);
    sp_value *local = new_local(im, bytes);
    put(im, bytes, local, 1);
    return local;
}

// A bitcast means what a store and a load do.
static sp_value *cast(sp_importer *im, LLVMValueRef instruction, LLVMValueRef from) {
    if (!is_bytes(im, from))
        return store(im, new_home(im, instruction), sp_li_value(im, from), 1);
    if (is_bytes(im, instruction))
        return put(im, from, new_home(im, instruction), 1);
    const sp_type *type = sp_li_type_of(im, instruction);
    sp_value *loaded = SP_LI_EMIT(im, SP_OP_LOAD, type, place_of(im, from));
    loaded->align = 1;
    return loaded;
}

static bool is_plainly_defined(LLVMValueRef value) {
    if (!LLVMIsAArgument(value))
        return LLVMIsAConstantInt(value) ||
               (LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMFreeze);
    int index = 1;
    for (LLVMValueRef earlier = value; (earlier = LLVMGetPreviousParam(earlier));)
        index++;
    return sp_li_attribute(LLVMGetParamParent(value), index, "noundef");
}

// A copy from a poison address would be undefined, where the `select` only gives poison.
static sp_value *choose(sp_importer *im, LLVMValueRef instruction, LLVMValueRef condition) {
    if (lane_of(condition) != LLVMTypeOf(condition) || !is_plainly_defined(condition))
        sp_li_unsupported(im, "a select of the byte type, on a vector or on what may be poison");
    sp_value *first = place_of(im, LLVMGetOperand(instruction, 1));
    sp_value *second = place_of(im, LLVMGetOperand(instruction, 2));
    sp_value *chosen =
        SP_LI_EMIT(im, SP_OP_SELECT, first->type, sp_li_value(im, condition), first, second);
    return copy(im, instruction, new_home(im, instruction), 1, chosen, 1);
}

// Each predecessor leaves its value in a second local, so that phis can swap theirs.
void sp_li_fill_byte_phi(sp_importer *im, LLVMValueRef phi) {
    sp_value *handed = new_local(im, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        const sp_block_import *from = sp_li_block(im, LLVMGetIncomingBlock(phi, i));
        if (!from->reached)
            continue;
        im->f->place = sp_ahead_of(from->block->last);
        put(im, LLVMGetIncomingValue(phi, i), handed, 1);
    }
    LLVMBasicBlockRef block = LLVMGetInstructionParent(phi);
    sp_value *first = sp_li_block(im, block)->block->first;
    while (first->op == SP_OP_PHI || first->op == SP_OP_LANDING)
        first = first->next;
    im->f->place = sp_ahead_of(first);
    copy(im, phi, home_of(im, phi), 1, handed, 1);
}

// The tags of an access would hold of our local too, where they may well be false.
static void expect_no_metadata(sp_importer *im, LLVMValueRef instruction) {
    size_t count;
    LLVMDisposeValueMetadataEntries(
        LLVMInstructionGetAllMetadataOtherThanDebugLoc(instruction, &count));
    if (count)
        sp_li_unsupported(im, "metadata on an instruction of the byte type");
}

sp_value *sp_li_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    expect_no_metadata(im, instruction);
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    if (opcode == LLVMPHI) {
        new_home(im, instruction);
        SP_PUSH(&im->f->arena, im->f->phis, instruction);
        return im->f->constants_end; // as it has no result, no other op can use it
    }
    if (opcode == LLVMBitCast || opcode == LLVMSelect)
        return (opcode == LLVMSelect ? choose : cast)(im, instruction, first);
    if (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction))
        sp_li_unsupported(im, "a volatile or atomic access of the byte type");
    uint64_t align = LLVMGetAlignment(instruction);
    if (opcode == LLVMLoad)
        return copy(im, instruction, new_home(im, instruction), 1, sp_li_value(im, first), align);
    return put(im, first, sp_li_operand(im, instruction, 1), align);
}
