// Imports the intrinsics that are functions of their arguments: as our ops where those can say the
// same, and otherwise as opaque ones.
#include "bridge/llvm/linked/import.h"

#include <string.h>

typedef struct rule rule;
struct rule {
    const char *stem;
    sp_value *(*import)(sp_importer *, LLVMValueRef, sp_value **, const rule *);
    sp_op op;
    uint32_t detail;
};

// `detail` is the flag that a last argument of `true` stands for.
static sp_value *direct(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    uint32_t count = (uint32_t)strlen(sp_ops[how->op].operands);
    sp_value *value = sp_li_emit(im, how->op, args[0]->type, count, args);
    value->flags = how->detail && !LLVMIsNull(LLVMGetOperand(call, 1)) ? how->detail : 0;
    return value;
}

static sp_value *first(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    (void)im, (void)call, (void)how;
    return args[0];
}

static bool may_be_undef(const sp_value *value) {
    return value->op != SP_OP_CONST && value->op != SP_OP_FREEZE &&
           !(sp_result_attrs(value)->flags & SP_ATTR_NOUNDEF);
}

// Each `extractvalue` is a use of its own, so the two halves need not agree on an undef operand.
// They must where the pair is used whole, so the function's `kept` text counts those.
static sp_value *checked(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    bool whole = false;
    for (LLVMUseRef use = LLVMGetFirstUse(call); use; use = LLVMGetNextUse(use))
        whole |= !LLVMIsAExtractValueInst(LLVMGetUser(use));
    im->f->whole_overflow_pairs += whole && (may_be_undef(args[0]) || may_be_undef(args[1]));
    sp_value *result = sp_li_emit(im, how->op, args[0]->type, 2, args);
    sp_value *flag =
        sp_li_emit(im, SP_OP_OVERFLOWS, sp_li_ints_like(im, args[0]->type, 1), 2, args);
    flag->aux = how->detail;
    return SP_LI_EMIT(im, SP_OP_BUILD, sp_li_type_of(im, call), result, flag);
}

// The exact sum or difference, held between two bounds. This uses each operand once, as the
// intrinsics do: a second use of an undef operand could see another value.
static sp_value *clamped(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how,
                         sp_i128 low, sp_i128 high) {
    uint32_t bits = sp_li_lane_bits(args[0]->type) + 2;
    sp_value *left = sp_li_resize(im, args[0], bits, how->detail, 0);
    sp_value *right = sp_li_resize(im, args[1], bits, how->detail, 0);
    const sp_type *wide = left->type;
    sp_value *value = SP_LI_EMIT(im, how->op, wide, left, right);
    value = SP_LI_EMIT(im, SP_OP_SMAX, wide, value, sp_li_number(im, wide, (sp_u128)low));
    value = SP_LI_EMIT(im, SP_OP_SMIN, wide, value, sp_li_number(im, wide, (sp_u128)high));
    return sp_li_resize(im, value, sp_li_lane_bits(sp_li_type_of(im, call)), SP_OP_SEXT, 0);
}

static bool can_clamp(const sp_value *operand) {
    return sp_li_lane_bits(operand->type) + 2 <= SP_WORD_BITS;
}

// In these two, `detail` is the op that extends an operand.
static sp_value *saturated(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    if (!can_clamp(args[0]))
        return NULL;
    bool is_signed = how->detail == SP_OP_SEXT;
    sp_i128 high = (sp_i128)sp_low_bits(sp_li_lane_bits(args[0]->type) - is_signed);
    return clamped(im, call, args, how, is_signed ? -high - 1 : 0, high);
}

static sp_value *three_way(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    return can_clamp(args[0]) ? clamped(im, call, args, how, -1, 1) : NULL;
}

static sp_value *reduced(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    (void)call;
    sp_value *result = sp_li_member(im, args[0], 0);
    for (uint32_t i = 1; i < args[0]->type->count; i++)
        result = SP_LI_EMIT(im, how->op, result->type, result, sp_li_member(im, args[0], i));
    return result;
}

// `detail` says which lane of the operands, laid end to end, each lane of the result is.
enum { REVERSED, PART, WITH_PART, INTERLEAVED };

static sp_value *rearranged(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    const sp_type *type = sp_li_type_of(im, call);
    uint32_t count = type->count, first = args[0]->type->count;
    uint64_t start =
        how->detail == PART || how->detail == WITH_PART
            ? LLVMConstIntGetZExtValue(LLVMGetOperand(call, how->detail == PART ? 1 : 2))
            : 0;
    sp_value **lanes = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    for (uint32_t i = 0; i < count; i++) {
        if (how->detail == REVERSED)
            lanes[i] = sp_li_member(im, args[0], count - 1 - i);
        else if (how->detail == INTERLEAVED)
            lanes[i] = sp_li_member(im, args[i % 2], i / 2);
        else if (how->detail == WITH_PART && i >= start && i - start < args[1]->type->count)
            lanes[i] = sp_li_member(im, args[1], (uint32_t)(i - start));
        else if (how->detail == WITH_PART || start + i < first)
            lanes[i] = sp_li_member(im, args[0], how->detail == PART ? (uint32_t)(start + i) : i);
        else
            return NULL;
    }
    return sp_li_emit(im, SP_OP_BUILD, type, count, lanes);
}

static sp_value *parted(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    (void)how;
    const sp_type *type = sp_li_type_of(im, call), *half = type->fields[0].type;
    sp_value *halves[2], **lanes = SP_NEW_ARRAY(&im->f->arena, sp_value *, half->count);
    for (uint32_t odd = 0; odd < 2; odd++) {
        for (uint32_t i = 0; i < half->count; i++)
            lanes[i] = sp_li_member(im, args[0], 2 * i + odd);
        halves[odd] = sp_li_emit(im, SP_OP_BUILD, half, half->count, lanes);
    }
    return sp_li_emit(im, SP_OP_BUILD, type, 2, halves);
}

static sp_value *counted(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    (void)args, (void)how;
    const sp_type *type = sp_li_type_of(im, call);
    if (type->element->bits < 32 && type->count > 1U << type->element->bits)
        return NULL;
    sp_value **lanes = SP_NEW_ARRAY(&im->f->arena, sp_value *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = sp_li_number(im, type->element, i);
    return sp_li_emit(im, SP_OP_BUILD, type, type->count, lanes);
}

// Unlike the intrinsic, this lets the object escape and uses the pointer more than once. So the
// function's `kept` text counts these.
static sp_value *masked(sp_importer *im, LLVMValueRef call, sp_value **args, const rule *how) {
    (void)call, (void)how;
    const sp_type *type = args[1]->type;
    im->f->pointer_masks++;
    sp_value *address = SP_LI_EMIT(im, SP_OP_PTRTOINT, type, args[0]);
    sp_value *kept = SP_LI_EMIT(im, SP_OP_AND, type, address, args[1]);
    return SP_LI_EMIT(im, SP_OP_PTRADD, args[0]->type, args[0],
                      SP_LI_EMIT(im, SP_OP_SUB, type, kept, address));
}

static const rule rules[] = {
    {"umin", direct, SP_OP_UMIN, 0},
    {"umax", direct, SP_OP_UMAX, 0},
    {"smin", direct, SP_OP_SMIN, 0},
    {"smax", direct, SP_OP_SMAX, 0},
    {"fshl", direct, SP_OP_FSHL, 0},
    {"fshr", direct, SP_OP_FSHR, 0},
    {"abs", direct, SP_OP_ABS, SP_NSW},
    {"ctpop", direct, SP_OP_CTPOP, 0},
    {"ctlz", direct, SP_OP_CTLZ, SP_NONZERO},
    {"cttz", direct, SP_OP_CTTZ, SP_NONZERO},
    {"bswap", direct, SP_OP_BSWAP, 0},
    {"bitreverse", direct, SP_OP_BITREVERSE, 0},
    {"expect", first, SP_OP_COPY, 0},
    {"expect.with.probability", first, SP_OP_COPY, 0},
    {"threadlocal.address", first, SP_OP_COPY, 0}, // a function runs in one thread
    {"uadd.with.overflow", checked, SP_OP_ADD, SP_UADD},
    {"sadd.with.overflow", checked, SP_OP_ADD, SP_SADD},
    {"usub.with.overflow", checked, SP_OP_SUB, SP_USUB},
    {"ssub.with.overflow", checked, SP_OP_SUB, SP_SSUB},
    {"umul.with.overflow", checked, SP_OP_MUL, SP_UMUL},
    {"smul.with.overflow", checked, SP_OP_MUL, SP_SMUL},
    {"uadd.sat", saturated, SP_OP_ADD, SP_OP_ZEXT},
    {"sadd.sat", saturated, SP_OP_ADD, SP_OP_SEXT},
    {"usub.sat", saturated, SP_OP_SUB, SP_OP_ZEXT},
    {"ssub.sat", saturated, SP_OP_SUB, SP_OP_SEXT},
    {"ucmp", three_way, SP_OP_SUB, SP_OP_ZEXT},
    {"scmp", three_way, SP_OP_SUB, SP_OP_SEXT},
    {"vector.reduce.add", reduced, SP_OP_ADD, 0},
    {"vector.reduce.mul", reduced, SP_OP_MUL, 0},
    {"vector.reduce.and", reduced, SP_OP_AND, 0},
    {"vector.reduce.or", reduced, SP_OP_OR, 0},
    {"vector.reduce.xor", reduced, SP_OP_XOR, 0},
    {"vector.reduce.umin", reduced, SP_OP_UMIN, 0},
    {"vector.reduce.umax", reduced, SP_OP_UMAX, 0},
    {"vector.reduce.smin", reduced, SP_OP_SMIN, 0},
    {"vector.reduce.smax", reduced, SP_OP_SMAX, 0},
    {"vector.reverse", rearranged, SP_OP_BUILD, REVERSED},
    {"vector.extract", rearranged, SP_OP_BUILD, PART},
    {"vector.insert", rearranged, SP_OP_BUILD, WITH_PART},
    {"vector.interleave2", rearranged, SP_OP_BUILD, INTERLEAVED},
    {"vector.deinterleave2", parted, SP_OP_BUILD, 0},
    {"stepvector", counted, SP_OP_BUILD, 0},
    {"ptrmask", masked, SP_OP_PTRADD, 0},
};

static sp_value *poison_unless(sp_importer *im, sp_value *holds, sp_value *value) {
    sp_value *poison = sp_li_emit(im, SP_OP_POISON, value->type, 0, NULL);
    return SP_LI_EMIT(im, SP_OP_SELECT, value->type, holds, value, poison);
}

static sp_value *within(sp_importer *im, sp_value *value, sp_value_range range) {
    const sp_type *type = value->type;
    if (range.low)
        value = SP_LI_EMIT(im, SP_OP_SUB, type, value, sp_li_number(im, type, range.low));
    return sp_li_compare(im, SP_ULT, value, sp_li_number(im, type, range.high - range.low));
}

static bool is_true_of_global(const sp_value *value, const sp_attrs *attrs) {
    if (value->op != SP_OP_GLOBAL || (value->global->flags & SP_GLOBAL_UNCERTAIN))
        return false;
    sp_attrs known = {.flags = SP_ATTR_NOUNDEF | SP_ATTR_NONNULL,
                      .align = value->global->align,
                      .dereferenceable = value->global->size};
    return sp_attrs_imply(&known, attrs);
}

// Only loads and calls carry attributes in our IR, so here they become ops.
static sp_value *promised(sp_importer *im, sp_value *value, sp_attrs attrs) {
    if (is_true_of_global(value, &attrs))
        return value;
    bool defined = attrs.flags & SP_ATTR_NOUNDEF;
    if (attrs.range_count)
        value = poison_unless(im, within(im, value, attrs.ranges[0]), value);
    if (attrs.flags & SP_ATTR_NONNULL) {
        sp_value *null = sp_li_emit(im, SP_OP_CONST, value->type, 0, NULL);
        value = poison_unless(im, sp_li_compare(im, SP_NE, value, null), value);
    }
    if (attrs.align > 1) {
        const sp_type *type = sp_li_ints_like(im, value->type, sp_li_lane_bits(value->type));
        sp_value *address = SP_LI_EMIT(im, SP_OP_PTRTOINT, type, value);
        sp_value *low =
            SP_LI_EMIT(im, SP_OP_AND, type, address, sp_li_number(im, type, attrs.align - 1));
        value = poison_unless(im, sp_li_compare(im, SP_EQ, low, sp_li_number(im, type, 0)), value);
    }
    value = sp_li_blur(im, value, attrs.unmodelled);
    if (defined)
        sp_li_require_defined(im, value);
    if (attrs.dereferenceable || attrs.dereferenceable_or_null ||
        (attrs.flags & ~(uint32_t)(SP_ATTR_NOUNDEF | SP_ATTR_NONNULL)))
        sp_li_unsupported(im, "attributes on an intrinsic's pointer");
    return value;
}

// Whether LLVM may run the call anywhere, and its operands are plain numbers.
static bool is_total(sp_importer *im, LLVMValueRef call, const char *name) {
    enum { TOTAL = SP_FN_NO_READ | SP_FN_NO_WRITE | SP_FN_SPECULATABLE };
    if (sp_li_is_intrinsic(name, "eh.typeid.for"))
        return true;
    sp_signature declared = sp_li_signature(im, LLVMGetNumArgOperands(call));
    sp_li_add_attributes(im, &declared, LLVMGetCalledValue(call));
    for (uint32_t i = 0; i + 1 < declared.operand_count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
        if (LLVMGetTypeKind(type) == LLVMMetadataTypeKind ||
            sp_type_has_pointer(sp_li_type(im, type)))
            return false;
    }
    const sp_type *result = sp_li_type_of(im, call);
    return (declared.effects.flags & TOTAL) == TOTAL && !sp_li_keeps(&declared, "convergent") &&
           result->kind != SP_TYPE_VOID && !sp_type_has_pointer(result);
}

sp_value *sp_li_pure_intrinsic(sp_importer *im, LLVMValueRef call, const char *name) {
    const rule *how = NULL;
    for (size_t i = 0; i < SP_COUNT_OF(rules) && !how; i++)
        how = sp_li_is_intrinsic(name, rules[i].stem) ? &rules[i] : NULL;
    if (!how && !is_total(im, call, name))
        return NULL;
    sp_signature site = sp_li_call_site(im, call);
    if (site.unmodelled ||
        (!how && (sp_li_keeps(&site, "strictfp") || sp_li_keeps(&site, "convergent"))))
        return NULL;
    uint32_t count = site.operand_count - 1;
    sp_value **args = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    for (uint32_t i = 0; i < count; i++)
        args[i] = promised(im, sp_li_operand(im, call, i), site.operands[i + 1]);
    sp_value *value = how ? how->import(im, call, args, how) : NULL;
    if (!value) {
        value = sp_li_emit(im, SP_OP_OPAQUE, sp_li_type_of(im, call), count, args);
        value->text = sp_li_format(im, "llvm.%s", name);
        sp_li_append(im, &value->text, sp_li_fast_math(im, call));
    }
    return promised(im, value, site.result);
}
