// Turns `getelementptr` into a chain of `ptradd`, one for each index. Neighbouring constant steps
// in one direction become one, since a pointer between two that are in bounds is in bounds too.
#include "bridge/llvm/linked/import.h"

// An index adds `field` bytes, or else itself times `stride`.
typedef struct {
    LLVMValueRef index; // NULL for a struct's field
    uint64_t field, stride;
} step;

// `type` is what the previous index chose, and becomes what this one does.
static step next_step(sp_importer *im, LLVMValueRef source, uint32_t operand, LLVMTypeRef *type) {
    LLVMValueRef index = LLVMGetOperand(source, operand);
    if (operand == 1) {
        *type = LLVMGetGEPSourceElementType(source);
    } else if (LLVMGetTypeKind(*type) == LLVMStructTypeKind) {
        if (LLVMGetTypeKind(LLVMTypeOf(index)) != LLVMIntegerTypeKind)
            index = LLVMGetAggregateElement(index, 0);
        unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
        step result = {.field = LLVMOffsetOfElement(im->layout, *type, field)};
        *type = LLVMStructGetTypeAtIndex(*type, field);
        return result;
    } else {
        bool in_vector = LLVMGetTypeKind(*type) != LLVMArrayTypeKind;
        *type = LLVMGetElementType(*type);
        // Releases disagree on which of the two sizes is the step from lane to lane.
        if (in_vector && LLVMStoreSizeOfType(im->layout, *type) != sp_li_allocated_size(im, *type))
            sp_li_unsupported(im, "the address of a lane of an odd size");
    }
    return (step){.index = index, .stride = sp_li_allocated_size(im, *type)};
}

// Fails where the step is not constant, or its product does not fit `bits` as a signed number.
static bool constant_step(step taken, uint32_t bits, int64_t *offset) {
    sp_i128 product = (sp_i128)taken.field;
    if (taken.index) {
        if (!LLVMIsAConstantInt(taken.index) ||
            LLVMGetTypeKind(LLVMTypeOf(taken.index)) != LLVMIntegerTypeKind ||
            LLVMGetIntTypeWidth(LLVMTypeOf(taken.index)) > 64)
            return false;
        product = (sp_i128)LLVMConstIntGetSExtValue(taken.index) * (sp_i128)taken.stride;
    }
    *offset = (int64_t)product;
    return product == sp_sign_extend((sp_u128)product, bits);
}

bool sp_li_constant_offset(sp_importer *im, LLVMValueRef source, int64_t *offset) {
    LLVMTypeRef type = NULL;
    *offset = 0;
    for (uint32_t i = 1; i < (uint32_t)LLVMGetNumOperands(source); i++) {
        int64_t part;
        if (!constant_step(next_step(im, source, i, &type), 64, &part) ||
            __builtin_add_overflow(*offset, part, offset))
            return false;
    }
    return true;
}

typedef struct {
    sp_importer *im;
    const sp_type *offset_type;
    uint32_t flags;      // of each ptradd
    uint32_t wrap_flags; // of the arithmetic on indices
    sp_value *pointer;
    int64_t pending; // constant steps that are not yet added
    sp_value *sum;   // of the offsets so far, where that must be kept from wrapping
} chain;

// Under `nusw` the offsets' own sum must not wrap either, which `inbounds` ensures by itself. Gives
// the offset, made poison where the sum wraps.
static sp_value *checked_offset(chain *c, sp_value *offset) {
    if (!c->sum)
        return c->sum = offset;
    sp_importer *im = c->im;
    sp_value *wraps =
        SP_LI_EMIT(im, SP_OP_OVERFLOWS, sp_li_ints_like(im, offset->type, 1), c->sum, offset);
    wraps->aux = SP_SADD;
    c->sum = SP_LI_EMIT(im, SP_OP_ADD, offset->type, c->sum, offset);
    sp_value *poison = sp_li_emit(im, SP_OP_POISON, offset->type, 0, NULL);
    return SP_LI_EMIT(im, SP_OP_SELECT, offset->type, wraps, poison, offset);
}

static void add_offset(chain *c, sp_value *offset) {
    if ((c->flags & (SP_NUSW | SP_INBOUNDS)) == SP_NUSW)
        offset = checked_offset(c, offset);
    c->pointer = SP_LI_EMIT(c->im, SP_OP_PTRADD, c->pointer->type, c->pointer, offset);
    c->pointer->flags = c->flags;
}

static void flush(chain *c) {
    if (c->pending)
        add_offset(c, sp_li_number(c->im, c->offset_type, (sp_u128)c->pending));
    c->pending = 0;
}

static void add_constant(chain *c, int64_t offset) {
    sp_i128 sum = (sp_i128)c->pending + offset;
    if (offset && (offset < 0 || c->pending < 0 ||
                   sum != sp_sign_extend((sp_u128)sum, sp_li_lane_bits(c->offset_type))))
        flush(c);
    c->pending += offset;
}

static void add_scaled(chain *c, step taken) {
    flush(c);
    sp_value *offset = taken.index ? sp_li_value(c->im, taken.index)
                                   : sp_li_number(c->im, c->offset_type, taken.field);
    offset =
        sp_li_resize(c->im, offset, sp_li_lane_bits(c->offset_type), SP_OP_SEXT, c->wrap_flags);
    offset = sp_li_splat(c->im, c->offset_type, offset);
    if (taken.index && taken.stride != 1) {
        sp_value *stride = sp_li_number(c->im, c->offset_type, taken.stride);
        offset = SP_LI_EMIT(c->im, SP_OP_MUL, c->offset_type, offset, stride);
        offset->flags = c->wrap_flags;
    }
    add_offset(c, offset);
}

// A step of no bytes, which carries a promise that is not modelled.
static void add_promise(chain *c, const char *promise) {
    sp_value *zero = sp_li_number(c->im, c->offset_type, 0);
    c->pointer = SP_LI_EMIT(c->im, SP_OP_PTRADD, c->pointer->type, c->pointer, zero);
    c->pointer->unmodelled = promise;
}

// Such as "!inrange(-16, 24)", or "". Only constants have it, and only their text shows it.
static const char *index_range(sp_importer *im, LLVMValueRef constant) {
    const char *range = sp_li_get(&im->index_ranges, constant);
    if (range)
        return range;
    char *text = LLVMPrintValueToString(constant);
    const char *flags = strstr(text, "getelementptr"), *start = strstr(flags, " inrange(");
    range = start && start < strchr(flags, '(')
                ? sp_li_format(im, "!%.*s", (int)strcspn(start, ")"), start + 1)
                : "";
    LLVMDisposeMessage(text);
    sp_li_put(&im->arena, &im->index_ranges, constant, range);
    return range;
}

static const char LIMITED[] = "a pointer with inrange";

sp_value *sp_li_stored_value(sp_value *value) {
    return value->text == LIMITED ? value->args[0] : value;
}

// Whether the pointer lies in its object or at its end, wherever the result is used at all.
static bool is_evidently_in_bounds(const sp_value *pointer, LLVMValueRef source) {
    if (pointer->op == SP_OP_LOCAL || pointer->op == SP_OP_GLOBAL ||
        sp_attrs_dereferenceable(sp_result_attrs(pointer)) ||
        (pointer->op == SP_OP_PTRADD && (pointer->flags & SP_INBOUNDS) &&
         pointer->args[1]->op == SP_OP_CONST && sp_const_bits(pointer->args[1])))
        return true;
    for (LLVMUseRef use = LLVMGetFirstUse(source); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsALoadInst(user) &&
            !(LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != source))
            return false;
    }
    return true;
}

sp_value *sp_li_address(sp_importer *im, LLVMValueRef source) {
    const sp_type *type = sp_li_type_of(im, source);
    LLVMGEPNoWrapFlags given = LLVMGEPGetNoWrapFlags(source);
    uint32_t nuw = given & LLVMGEPFlagNUW ? SP_NUW : 0U, bits = sp_li_lane_bits(type);
    chain c = {
        .im = im,
        .offset_type = sp_li_ints_like(im, type, bits),
        .flags = nuw | (given & LLVMGEPFlagInBounds ? SP_INBOUNDS : 0U) |
                 (given & LLVMGEPFlagNUSW ? SP_NUSW : 0U),
        .wrap_flags = nuw | (given & LLVMGEPFlagNUSW ? SP_NSW : 0U),
        .pointer = sp_li_splat(im, type, sp_li_operand(im, source, 0)),
    };
    LLVMTypeRef indexed = NULL;
    bool moves = false, idles = false;
    for (uint32_t i = 1; i < (uint32_t)LLVMGetNumOperands(source); i++) {
        step taken = next_step(im, source, i, &indexed);
        int64_t offset = 0;
        // Under `nuw` a negative index is a large one, whose product may wrap.
        if (constant_step(taken, bits, &offset) && (offset >= 0 || !nuw))
            add_constant(&c, offset);
        else
            add_scaled(&c, taken);
        moves |= offset != 0;
        idles |= !taken.field && !taken.stride && !LLVMIsNull(LLVMGetOperand(source, i));
    }
    flush(&c);
    // `inbounds` binds wherever an index is not zero, and our op only where it adds bytes.
    if (idles && !moves && (c.flags & SP_INBOUNDS) && !is_evidently_in_bounds(c.pointer, source))
        add_promise(&c, "!inbounds");
    if (LLVMIsAInstruction(source) || !*index_range(im, source))
        return c.pointer;
    add_promise(&c, index_range(im, source));
    return sp_li_blur(im, c.pointer, LIMITED);
}
