// Finds the value for an operand. A constant is made once, at the top of the entry block.
#include "bridge/llvm/linked/import.h"

#include <string.h>

// The C API gives at most 64 bits of a number, but prints all of them, in signed decimal.
static void read_wide_integer(LLVMValueRef integer, uint64_t *words, uint32_t count) {
    char *text = LLVMPrintValueToString(integer);
    const char *digits = strrchr(text, ' ') + 1;
    bool negative = *digits == '-';
    for (digits += negative; *digits; digits++) {
        sp_u128 carry = (sp_u128)(*digits - '0');
        for (uint32_t i = 0; i < count; i++, carry >>= 64) {
            carry += (sp_u128)words[i] * 10;
            words[i] = (uint64_t)carry;
        }
    }
    bool carry = true;
    for (uint32_t i = 0; negative && i < count; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && !words[i];
    }
    LLVMDisposeMessage(text);
}

uint64_t *sp_li_words(sp_importer *im, LLVMValueRef constant) {
    uint32_t bits = (uint32_t)LLVMSizeOfTypeInBits(im->layout, LLVMTypeOf(constant));
    uint32_t count = (bits + 63) / 64;
    uint64_t *words = SP_NEW_ARRAY(&im->module->arena, uint64_t, count);
    LLVMValueRef integer = LLVMConstBitCast(constant, LLVMIntTypeInContext(im->context, bits));
    if (bits <= 64)
        words[0] = LLVMConstIntGetZExtValue(integer);
    else
        read_wide_integer(integer, words, count);
    words[count - 1] &= (uint64_t)sp_low_bits((bits - 1) % 64 + 1);
    return words;
}

static sp_value *aggregate(sp_importer *im, LLVMValueRef constant, const sp_type *type) {
    sp_value **members = SP_NEW_ARRAY(&im->f->arena, sp_value *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = sp_li_value(im, LLVMGetAggregateElement(constant, i));
    return sp_li_emit(im, SP_OP_BUILD, type, type->count, members);
}

// Like a function, a block has an address and no bytes.
static sp_value *block_address(sp_importer *im, LLVMValueRef constant) {
    if (LLVMGetBlockAddressFunction(constant) != im->f->source)
        sp_li_unsupported(im, "the address of another function's block");
    return sp_li_made_up_callee(im, sp_li_label_name(im, constant));
}

static sp_value *new_constant(sp_importer *im, LLVMValueRef constant) {
    const sp_type *type = sp_li_type_of(im, constant);
    if (LLVMIsUndef(constant))
        return sp_li_emit(im, LLVMIsPoison(constant) ? SP_OP_POISON : SP_OP_UNDEF, type, 0, NULL);
    if (LLVMIsNull(constant))
        return sp_li_emit(im, SP_OP_CONST, type, 0, NULL);
    if (LLVMIsAGlobalValue(constant))
        return sp_li_global(im, constant);
    if (LLVMIsAConstantExpr(constant))
        return sp_li_pure(im, constant, LLVMGetConstOpcode(constant));
    if (LLVMIsABlockAddress(constant))
        return block_address(im, constant);
    if (!sp_type_is_scalar(type))
        return aggregate(im, constant, type);
    if (!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant))
        sp_li_unsupported(im, "the constant %.200s",
                          sp_li_take_message(im, LLVMPrintValueToString(constant)));
    sp_value *value = sp_li_emit(im, SP_OP_CONST, type, 0, NULL);
    value->words = sp_li_words(im, constant);
    return value;
}

sp_value *sp_li_value(sp_importer *im, LLVMValueRef source) {
    sp_function_import *f = im->f;
    sp_value *value = sp_li_get(&f->values, source);
    if (value)
        return value;
    if (!LLVMIsAConstant(source))
        sp_li_unsupported(im, "an operand of type %s", sp_li_type_text(im, LLVMTypeOf(source)));
    sp_place place = f->place;
    f->place = sp_ahead_of(f->constants_end);
    value = new_constant(im, source);
    f->place = place;
    sp_li_put(&f->arena, &f->values, source, value);
    return value;
}
