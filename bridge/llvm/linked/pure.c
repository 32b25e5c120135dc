// Imports the instructions and constant expressions that touch no memory.
#include "bridge/llvm/linked/import.h"

// A lane chosen at run time becomes a select for each lane, up to this many.
enum { MAX_SELECTED_LANES = 64 };

typedef struct {
    LLVMOpcode opcode;
    sp_op op;
    const char *name; // of an opaque op
} rule;

static const rule rules[] = {
    {LLVMAdd, SP_OP_ADD, NULL},
    {LLVMSub, SP_OP_SUB, NULL},
    {LLVMMul, SP_OP_MUL, NULL},
    {LLVMUDiv, SP_OP_UDIV, NULL},
    {LLVMSDiv, SP_OP_SDIV, NULL},
    {LLVMURem, SP_OP_UREM, NULL},
    {LLVMSRem, SP_OP_SREM, NULL},
    {LLVMAnd, SP_OP_AND, NULL},
    {LLVMOr, SP_OP_OR, NULL},
    {LLVMXor, SP_OP_XOR, NULL},
    {LLVMShl, SP_OP_SHL, NULL},
    {LLVMLShr, SP_OP_LSHR, NULL},
    {LLVMAShr, SP_OP_ASHR, NULL},
    {LLVMZExt, SP_OP_ZEXT, NULL},
    {LLVMSExt, SP_OP_SEXT, NULL},
    {LLVMTrunc, SP_OP_TRUNC, NULL},
    {LLVMBitCast, SP_OP_BITCAST, NULL},
    {LLVMICmp, SP_OP_CMP, NULL},
    {LLVMSelect, SP_OP_SELECT, NULL},
    {LLVMFreeze, SP_OP_FREEZE, NULL},
    {LLVMFNeg, SP_OP_OPAQUE, "fneg"},
    {LLVMFAdd, SP_OP_OPAQUE, "fadd"},
    {LLVMFSub, SP_OP_OPAQUE, "fsub"},
    {LLVMFMul, SP_OP_OPAQUE, "fmul"},
    {LLVMFDiv, SP_OP_OPAQUE, "fdiv"},
    {LLVMFRem, SP_OP_OPAQUE, "frem"},
    {LLVMFCmp, SP_OP_OPAQUE, "fcmp"},
    {LLVMFPToUI, SP_OP_OPAQUE, "fptoui"},
    {LLVMFPToSI, SP_OP_OPAQUE, "fptosi"},
    {LLVMUIToFP, SP_OP_OPAQUE, "uitofp"},
    {LLVMSIToFP, SP_OP_OPAQUE, "sitofp"},
    {LLVMFPTrunc, SP_OP_OPAQUE, "fptrunc"},
    {LLVMFPExt, SP_OP_OPAQUE, "fpext"},
};

const char *sp_li_fast_math(sp_importer *im, LLVMValueRef source) {
    static const char *const names[] = {"reassoc", "nnan",     "ninf", "nsz",
                                        "arcp",    "contract", "afn"};
    if (!LLVMCanValueUseFastMathFlags(source))
        return NULL;
    const char *text = NULL;
    for (uint32_t i = 0; i < SP_COUNT_OF(names); i++)
        if (LLVMGetFastMathFlags(source) >> i & 1)
            sp_li_append(im, &text, names[i]);
    // What they mean depends on the format, which our types do not tell.
    const char *type = text && (LLVMIsASelectInst(source) || LLVMIsAPHINode(source))
                           ? sp_li_type_text(im, LLVMTypeOf(source))
                           : "";
    sp_li_append(im, &text,
                 strstr(type, "bfloat") ? "bfloat"
                 : strstr(type, "ppc")  ? "ppc_fp128"
                                        : NULL);
    return text;
}

static sp_value *with_operands(sp_importer *im, LLVMValueRef source, sp_op op, uint32_t count) {
    sp_value **args = SP_NEW_ARRAY(&im->f->arena, sp_value *, count);
    for (uint32_t i = 0; i < count; i++)
        args[i] = sp_li_operand(im, source, i);
    return sp_li_emit(im, op, sp_li_type_of(im, source), count, args);
}

// The types are in the text, because ours do not tell `half` from `bfloat`.
static sp_value *opaque(sp_importer *im, LLVMValueRef source, const char *name, uint32_t count) {
    sp_value *value = with_operands(im, source, SP_OP_OPAQUE, count);
    value->text = name;
    sp_li_append(im, &value->text, sp_li_fast_math(im, source));
    if (count)
        sp_li_append(im, &value->text, sp_li_type_text(im, LLVMTypeOf(LLVMGetOperand(source, 0))));
    if (!count || LLVMTypeOf(source) != LLVMTypeOf(LLVMGetOperand(source, 0)))
        value->text =
            sp_li_format(im, "%s to %s", value->text, sp_li_type_text(im, LLVMTypeOf(source)));
    return value;
}

static sp_value *floating(sp_importer *im, LLVMValueRef source, const rule *found) {
    static const char *const predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                             "one",   "ord", "uno", "ueq", "ugt", "uge",
                                             "ult",   "ule", "une", "true"};
    const char *name = found->name;
    if (found->opcode == LLVMFCmp)
        sp_li_append(im, &name, predicates[LLVMGetFCmpPredicate(source)]);
    if (found->opcode == LLVMUIToFP && LLVMGetNNeg(source))
        sp_li_append(im, &name, "nneg");
    return opaque(im, source, name, (uint32_t)LLVMGetNumOperands(source));
}

static uint32_t flags_of(sp_importer *im, LLVMValueRef source, sp_op op) {
    uint32_t allowed = sp_ops[op].flags;
    if (!LLVMIsAInstruction(source)) { // the getters take only instructions
        const char *text = sp_li_take_message(im, LLVMPrintValueToString(source));
        if (sp_among_words(text, "nsw", 3) || sp_among_words(text, "nuw", 3))
            sp_li_unsupported(im, "the constant %.200s", text);
        return 0;
    }
    return ((allowed & SP_NSW) && LLVMGetNSW(source) ? SP_NSW : 0U) |
           ((allowed & SP_NUW) && LLVMGetNUW(source) ? SP_NUW : 0U) |
           ((allowed & SP_EXACT) && LLVMGetExact(source) ? SP_EXACT : 0U) |
           ((allowed & SP_DISJOINT) && LLVMGetIsDisjoint(source) ? SP_DISJOINT : 0U) |
           ((allowed & SP_NNEG) && LLVMGetNNeg(source) ? SP_NNEG : 0U) |
           ((allowed & SP_SAMESIGN) && LLVMGetICmpSameSign(source) ? SP_SAMESIGN : 0U);
}

static sp_value *direct(sp_importer *im, LLVMValueRef source, sp_op op) {
    static const sp_predicate predicates[] = {SP_EQ,  SP_NE,  SP_UGT, SP_UGE, SP_ULT,
                                              SP_ULE, SP_SGT, SP_SGE, SP_SLT, SP_SLE};
    sp_value *value = with_operands(im, source, op, (uint32_t)LLVMGetNumOperands(source));
    value->flags = flags_of(im, source, op);
    if (op == SP_OP_CMP)
        value->aux = predicates[LLVMGetICmpPredicate(source) - LLVMIntEQ];
    return sp_li_blur(im, value, sp_li_fast_math(im, source));
}

static sp_value *address_bits(sp_importer *im, sp_value *pointer) {
    const sp_type *type = sp_li_ints_like(im, pointer->type, sp_li_lane_bits(pointer->type));
    return SP_LI_EMIT(im, SP_OP_PTRTOINT, type, pointer);
}

// These two casts are unknown functions of the pointer, and not of its address alone.
static sp_value *opaque_cast(sp_importer *im, LLVMValueRef source, LLVMOpcode opcode) {
    return opaque(im, source, opcode == LLVMPtrToAddr ? "ptrtoaddr" : "addrspacecast", 1);
}

static sp_value *pointer_cast(sp_importer *im, LLVMValueRef source, LLVMOpcode opcode) {
    const sp_type *type = sp_li_type_of(im, source);
    sp_value *value = sp_li_operand(im, source, 0);
    if (opcode == LLVMPtrToInt)
        value = address_bits(im, value);
    value = sp_li_resize(im, value, sp_li_lane_bits(type), SP_OP_ZEXT, 0);
    return opcode == LLVMIntToPtr ? SP_LI_EMIT(im, SP_OP_INTTOPTR, type, value) : value;
}

static sp_value *with_member(sp_importer *im, sp_value *whole, uint32_t index, sp_value *member) {
    sp_value *result = SP_LI_EMIT(im, SP_OP_INSERT, whole->type, whole, member);
    result->aux = index;
    return result;
}

// Between pointers, a cast can only wrap one in a vector or unwrap it.
static sp_value *pointer_bitcast(sp_importer *im, const sp_type *type, sp_value *value) {
    return value->type->kind == SP_TYPE_VECTOR && type->kind != SP_TYPE_VECTOR
               ? sp_li_member(im, value, 0)
               : sp_li_splat(im, type, value);
}

static sp_value *insert_at(sp_importer *im, sp_value *whole, const unsigned *path, uint32_t length,
                           sp_value *member) {
    if (length > 1)
        member = insert_at(im, sp_li_member(im, whole, *path), path + 1, length - 1, member);
    return with_member(im, whole, *path, member);
}

static sp_value *extract_at(sp_importer *im, LLVMValueRef source) {
    sp_value *value = sp_li_operand(im, source, 0);
    for (uint32_t i = 0; i < LLVMGetNumIndices(source); i++)
        value = sp_li_member(im, value, LLVMGetIndices(source)[i]);
    return value;
}

typedef struct {
    sp_value *vector, *lane, *index;
    uint32_t count; // of the lanes that the index can name
} lane_choice;

// Chooses among the `span` lanes from `first` on. Each path tests each bit of the index once, so
// one with undef bits still names a lane that it could name.
static sp_value *choose_lane(sp_importer *im, const lane_choice *c, uint32_t first, uint32_t span) {
    if (span == 1)
        return c->lane ? with_member(im, c->vector, first, c->lane)
                       : sp_li_member(im, c->vector, first);
    span /= 2;
    sp_value *low = choose_lane(im, c, first, span);
    if (first + span >= c->count)
        return low;
    sp_value *high = choose_lane(im, c, first + span, span);
    const sp_type *type = c->index->type;
    sp_value *bit = SP_LI_EMIT(im, SP_OP_AND, type, c->index, sp_li_number(im, type, span));
    sp_value *is_high = sp_li_compare(im, SP_NE, bit, sp_li_number(im, type, 0));
    return SP_LI_EMIT(im, SP_OP_SELECT, low->type, is_high, high, low);
}

// Extracts a lane, or with `lane` inserts one. An index past the end gives poison.
static sp_value *at_lane(sp_importer *im, LLVMValueRef source, sp_value *lane, sp_value *index) {
    sp_value *vector = sp_li_operand(im, source, 0);
    uint32_t count = vector->type->count;
    if (index->op == SP_OP_CONST && index->type->bits <= SP_WORD_BITS &&
        sp_const_bits(index) < count) {
        uint32_t at = (uint32_t)sp_const_bits(index);
        return lane ? with_member(im, vector, at, lane) : sp_li_member(im, vector, at);
    }
    if (count > MAX_SELECTED_LANES)
        sp_li_unsupported(im, "a lane chosen at run time among %u", count);
    bool can_miss = count <= sp_low_bits(index->type->bits);
    lane_choice choice = {vector, lane, index, can_miss ? count : 1U << index->type->bits};
    sp_value *result = choose_lane(im, &choice, 0, MAX_SELECTED_LANES);
    if (!can_miss)
        return result;
    sp_value *hits = sp_li_compare(im, SP_ULT, index, sp_li_number(im, index->type, count));
    return SP_LI_EMIT(im, SP_OP_SELECT, result->type, hits, result,
                      sp_li_value(im, LLVMGetPoison(LLVMTypeOf(source))));
}

static sp_value *shuffle(sp_importer *im, LLVMValueRef source) {
    if (!LLVMIsAInstruction(source))
        sp_li_unsupported(im, "a constant shufflevector");
    const sp_type *type = sp_li_type_of(im, source);
    sp_value *halves[] = {sp_li_operand(im, source, 0), sp_li_operand(im, source, 1)};
    sp_value **lanes = SP_NEW_ARRAY(&im->f->arena, sp_value *, type->count);
    uint32_t width = halves[0]->type->count;
    for (uint32_t i = 0; i < type->count; i++) {
        int chosen = LLVMGetMaskValue(source, i);
        lanes[i] =
            chosen < 0
                ? sp_li_value(im, LLVMGetPoison(LLVMGetElementType(LLVMTypeOf(source))))
                : sp_li_member(im, halves[(uint32_t)chosen / width], (uint32_t)chosen % width);
    }
    return sp_li_emit(im, SP_OP_BUILD, type, type->count, lanes);
}

static sp_value *by_rule(sp_importer *im, LLVMValueRef source, LLVMOpcode opcode) {
    for (size_t i = 0; i < SP_COUNT_OF(rules); i++)
        if (rules[i].opcode == opcode)
            return rules[i].name ? floating(im, source, &rules[i])
                                 : direct(im, source, rules[i].op);
    const char *text = sp_li_take_message(im, LLVMPrintValueToString(source));
    text += strspn(text, " ");
    if (*text == '%' && strstr(text, " = "))
        text = strstr(text, " = ") + strlen(" = ");
    sp_li_unsupported(im, "the instruction %.*s", (int)strcspn(text, " "), text);
}

sp_value *sp_li_pure(sp_importer *im, LLVMValueRef source, LLVMOpcode opcode) {
    sp_value *first, *second;
    switch (opcode) {
    case LLVMGetElementPtr:
        return sp_li_address(im, source);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return pointer_cast(im, source, opcode);
    case LLVMPtrToAddr:
    case LLVMAddrSpaceCast:
        return opaque_cast(im, source, opcode);
    case LLVMExtractValue:
        return extract_at(im, source);
    case LLVMInsertValue:
        first = sp_li_operand(im, source, 0);
        second = sp_li_operand(im, source, 1);
        return insert_at(im, first, LLVMGetIndices(source), LLVMGetNumIndices(source), second);
    case LLVMExtractElement:
        return at_lane(im, source, NULL, sp_li_operand(im, source, 1));
    case LLVMInsertElement:
        second = sp_li_operand(im, source, 1);
        return at_lane(im, source, second, sp_li_operand(im, source, 2));
    case LLVMShuffleVector:
        return shuffle(im, source);
    case LLVMBitCast:
        if (sp_type_has_pointer(sp_li_type_of(im, source)))
            return pointer_bitcast(im, sp_li_type_of(im, source), sp_li_operand(im, source, 0));
        return by_rule(im, source, opcode);
    default:
        return by_rule(im, source, opcode);
    }
}
