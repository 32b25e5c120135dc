// Imports the byte type of LLVM 23, whose values are raw memory: a bit may be poison, or a part of
// a pointer. Our registers hold no such thing, so each value lives in a local of its own, and what
// moves it is a copy. So does a vector, array or struct of nothing but bytes. Any other use makes
// the function unsupported.
#include "bridge/llvm/linked/import.h"

enum { DEEPEST_CONDITION = 6 };

static bool is_struct(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static bool is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

// None for a scalar.
static uint64_t member_count(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMGetArrayLength2(type);
    return is_struct(type)   ? LLVMCountStructElementTypes(type)
           : is_vector(type) ? LLVMGetVectorSize(type)
                             : 0;
}

static LLVMTypeRef member_type(LLVMTypeRef type, uint32_t index) {
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

static uint64_t member_offset(sp_importer *im, LLVMTypeRef type, uint32_t index) {
    return is_struct(type) ? LLVMOffsetOfElement(im->layout, type, index)
                           : index * LLVMStoreSizeOfType(im->layout, LLVMGetElementType(type));
}

bool sp_li_is_byte_type(sp_importer *im, LLVMTypeRef type) {
    if (sp_llvm_major() < 23)
        return false;
    if (!im->byte_type) {
        LLVMTypeRef (*byte_type)(LLVMContextRef, unsigned) =
            (LLVMTypeRef (*)(LLVMContextRef, unsigned))sp_llvm_optional("LLVMByteTypeInContext");
        im->byte_type = byte_type(im->context, 8);
    }
    return LLVMGetTypeKind(type) == LLVMGetTypeKind(im->byte_type);
}

// By its first scalar. size_of looks at the rest.
static bool is_bytes(sp_importer *im, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    while (member_count(type))
        type = member_type(type, 0);
    return sp_li_is_byte_type(im, type);
}

bool sp_li_moves_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    if (sp_llvm_major() < 23)
        return false;
    switch (opcode) {
    case LLVMLoad:
    case LLVMPHI:
    case LLVMSelect:
        return is_bytes(im, instruction);
    case LLVMBitCast:
        return is_bytes(im, instruction) || is_bytes(im, LLVMGetOperand(instruction, 0));
    case LLVMStore:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return is_bytes(im, LLVMGetOperand(instruction, 0));
    default:
        return false;
    }
}

// Adds up the scalars. Fails unless each is whole bytes of the byte type, and they are few enough.
static bool count_bytes(sp_importer *im, LLVMTypeRef type, uint64_t *size, uint32_t *left) {
    uint64_t count = member_count(type);
    if (count > *left)
        return false;
    *left -= (uint32_t)count;
    for (uint32_t i = 0; i < count; i++)
        if (!count_bytes(im, member_type(type, i), size, left))
            return false;
    if (count || !sp_li_is_byte_type(im, type))
        return count;
    *size += LLVMStoreSizeOfType(im->layout, type);
    return LLVMSizeOfTypeInBits(im->layout, type) % 8 == 0;
}

// A copy would keep padding, which a value does not.
static uint64_t size_of(sp_importer *im, LLVMValueRef bytes) {
    LLVMTypeRef type = LLVMTypeOf(bytes);
    uint64_t size = 0;
    if (!count_bytes(im, type, &size, &(uint32_t){SP_MAX_LANES}) ||
        size != LLVMStoreSizeOfType(im->layout, type))
        sp_li_unsupported(im, "the type %.200s", sp_li_type_text(im, type));
    return size;
}

static sp_value *past(sp_importer *im, sp_value *local, uint64_t offset) {
    const sp_type *word = sp_int_type(im->module, local->type->bits);
    return offset ? SP_LI_EMIT(im, SP_OP_PTRADD, local->type, local, sp_li_number(im, word, offset))
                  : local;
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

// What a constant is stored as, where one value says it all. Only an expression has a pointer in
// it.
static LLVMValueRef plain_constant(sp_importer *im, LLVMValueRef bytes) {
    LLVMTypeRef type = LLVMTypeOf(bytes);
    uint32_t count = (uint32_t)member_count(type);
    if (LLVMIsAConstantExpr(bytes)) {
        if (LLVMGetConstOpcode(bytes) != LLVMBitCast || is_bytes(im, LLVMGetOperand(bytes, 0)))
            sp_li_unsupported(im, "a constant expression of type %s", sp_li_type_text(im, type));
        return LLVMGetOperand(bytes, 0);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!is_vector(type) || LLVMIsAConstantExpr(LLVMGetAggregateElement(bytes, i)))
            return NULL;
    LLVMTypeRef lane = LLVMIntTypeInContext(
        im->context,
        (unsigned)LLVMSizeOfTypeInBits(im->layout, count ? member_type(type, 0) : type));
    return LLVMConstBitCast(bytes, count ? LLVMVectorType(lane, count) : lane);
}

static void put_constant(sp_importer *im, LLVMValueRef bytes, sp_value *local, uint64_t offset) {
    LLVMValueRef plain = plain_constant(im, bytes);
    LLVMTypeRef type = LLVMTypeOf(bytes);
    if (plain)
        store(im, past(im, local, offset), sp_li_value(im, plain), 1);
    for (uint32_t i = 0; !plain && i < member_count(type); i++)
        put_constant(im, LLVMGetAggregateElement(bytes, i), local,
                     offset + member_offset(im, type, i));
}

// A constant gets a local for this one use.
static sp_value *place_of(sp_importer *im, LLVMValueRef bytes) {
    if (!LLVMIsAConstant(bytes))
        return home_of(im, bytes);
    sp_value *local = new_local(im, bytes);
    put_constant(im, bytes, local, 0);
    return local;
}

// Its last op is the one that writes to `to`.
static sp_value *put(sp_importer *im, LLVMValueRef bytes, sp_value *to, uint64_t align) {
    size_of(im, bytes); // for its refusal
    LLVMValueRef plain = LLVMIsAConstant(bytes) ? plain_constant(im, bytes) : NULL;
    return plain ? store(im, to, sp_li_value(im, plain), align)
                 : copy(im, bytes, to, align, place_of(im, bytes), 1);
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

// Whether it is plainly neither poison nor undef.
static bool is_defined(const sp_value *value, uint32_t depth) {
    if (value->op == SP_OP_CONST || value->op == SP_OP_FREEZE ||
        sp_result_attrs(value)->flags & SP_ATTR_NOUNDEF)
        return true;
    static const sp_op total[] = {SP_OP_CMP,   SP_OP_AND,    SP_OP_OR,   SP_OP_XOR,
                                  SP_OP_ADD,   SP_OP_SUB,    SP_OP_ZEXT, SP_OP_SEXT,
                                  SP_OP_TRUNC, SP_OP_SELECT, SP_OP_BUILD};
    bool defined = false;
    for (size_t i = 0; i < SP_COUNT_OF(total); i++)
        defined |= value->op == total[i] && depth && !value->flags && !value->unmodelled;
    // Of a `build` only the lanes themselves are looked at, since there may be many.
    for (uint32_t i = 0; defined && i < value->arg_count; i++)
        defined = is_defined(value->args[i], value->op == SP_OP_BUILD ? 0 : depth - 1);
    return defined;
}

// A copy from a poison address would be undefined, where the `select` only gives poison.
static sp_value *choose(sp_importer *im, LLVMValueRef instruction, sp_value *condition) {
    if (!is_defined(condition, DEEPEST_CONDITION))
        sp_li_unsupported(im, "a select of the byte type on what may be poison or undef");
    sp_value *first = place_of(im, LLVMGetOperand(instruction, 1));
    sp_value *second = place_of(im, LLVMGetOperand(instruction, 2));
    sp_value *home = new_home(im, instruction), *last = NULL;
    bool by_lane = condition->type->kind == SP_TYPE_VECTOR;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef like = by_lane ? LLVMGetPoison(member_type(type, 0)) : instruction;
    for (uint32_t i = 0; i < (by_lane ? condition->type->count : 1); i++) {
        uint64_t offset = by_lane ? member_offset(im, type, i) : 0;
        sp_value *holds = by_lane ? sp_li_member(im, condition, i) : condition;
        sp_value *chosen = SP_LI_EMIT(im, SP_OP_SELECT, home->type, holds, first, second);
        chosen = past(im, chosen, offset);
        last = copy(im, like, past(im, home, offset), 1, chosen, 1);
    }
    return last;
}

// Where the member that the instruction names lies in its first operand. Fails for a lane past the
// end, which gives poison.
static bool find_member(sp_importer *im, LLVMValueRef instruction, uint64_t *offset) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    if (!is_vector(type)) {
        const unsigned *path = LLVMGetIndices(instruction);
        for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
            *offset += member_offset(im, type, path[i]);
            type = member_type(type, path[i]);
        }
        return true;
    }
    const sp_value *index =
        sp_li_operand(im, instruction, (uint32_t)LLVMGetNumOperands(instruction) - 1);
    if (index->op != SP_OP_CONST || index->type->bits > SP_WORD_BITS)
        sp_li_unsupported(im, "a lane of the byte type that is chosen at run time");
    *offset = member_offset(im, type, (uint32_t)sp_const_bits(index));
    return sp_const_bits(index) < member_count(type);
}

static sp_value *at_member(sp_importer *im, LLVMValueRef instruction, bool inserts) {
    LLVMValueRef whole = LLVMGetOperand(instruction, 0);
    size_of(im, whole); // for its refusal
    sp_value *home = new_home(im, instruction);
    uint64_t offset = 0;
    if (!find_member(im, instruction, &offset))
        return put(im, LLVMGetPoison(LLVMTypeOf(instruction)), home, 1);
    if (!inserts)
        return copy(im, instruction, home, 1, past(im, place_of(im, whole), offset), 1);
    put(im, whole, home, 1);
    return put(im, LLVMGetOperand(instruction, 1), past(im, home, offset), 1);
}

static sp_value *shuffle(sp_importer *im, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction), half = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    LLVMValueRef poison = LLVMGetPoison(member_type(type, 0));
    sp_value *home = new_home(im, instruction), *halves[2] = {0}, *last = NULL;
    uint32_t width = LLVMGetVectorSize(half);
    for (uint32_t i = 0; i < LLVMGetVectorSize(type); i++) {
        int chosen = LLVMGetMaskValue(instruction, i);
        sp_value *to = past(im, home, member_offset(im, type, i));
        if (chosen < 0) {
            last = put(im, poison, to, 1);
            continue;
        }
        bool is_second = (uint32_t)chosen >= width;
        if (!halves[is_second])
            halves[is_second] = place_of(im, LLVMGetOperand(instruction, is_second));
        uint64_t offset = member_offset(im, half, (uint32_t)chosen % width);
        last = copy(im, poison, to, 1, past(im, halves[is_second], offset), 1);
    }
    return last;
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

// Gives up on all metadata but the alias tags of an access, and returns whether it has those. A
// copy has them of both its ends, where a write must not exclude itself.
static bool has_tags(sp_importer *im, LLVMValueRef instruction, bool accesses) {
    sp_value stand_in = {.op = SP_OP_MEMCPY};
    const char *unmodelled = sp_li_add_metadata(im, instruction, &stand_in);
    if (unmodelled ||
        (stand_in.tags && (!accesses || sp_tags_exclude(stand_in.tags, stand_in.tags))))
        sp_li_unsupported(im, "%.200s on an instruction of the byte type",
                          unmodelled ? unmodelled : "such alias tags");
    return stand_in.tags;
}

// No local gets the tags of two instructions, which might exclude each other.
static sp_value *load_or_store(sp_importer *im, LLVMValueRef instruction, bool is_tagged) {
    if (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction))
        sp_li_unsupported(im, "a volatile or atomic access of the byte type");
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    uint64_t align = LLVMGetAlignment(instruction);
    if (LLVMIsALoadInst(instruction))
        return copy(im, instruction, new_home(im, instruction), 1, sp_li_value(im, first), align);
    sp_value *to = sp_li_operand(im, instruction, 1);
    if (!is_tagged || LLVMIsAConstant(first))
        return put(im, first, to, align);
    sp_value *own = new_local(im, first);
    put(im, first, own, 1);
    return copy(im, first, to, align, own, 1);
}

sp_value *sp_li_bytes(sp_importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    bool is_tagged = has_tags(im, instruction, opcode == LLVMLoad || opcode == LLVMStore);
    switch (opcode) {
    case LLVMPHI:
        new_home(im, instruction);
        SP_PUSH(&im->f->arena, im->f->phis, instruction);
        return im->f->constants_end; // as it has no result, no other op can use it
    case LLVMBitCast:
        return cast(im, instruction, LLVMGetOperand(instruction, 0));
    case LLVMSelect:
        return choose(im, instruction, sp_li_operand(im, instruction, 0));
    case LLVMShuffleVector:
        return shuffle(im, instruction);
    case LLVMLoad:
    case LLVMStore:
        return load_or_store(im, instruction, is_tagged);
    default:
        return at_member(im, instruction, opcode == LLVMInsertElement || opcode == LLVMInsertValue);
    }
}
