// The importer's small tools: texts that live in the module, and ways to emit common ops.
#include "bridge/llvm/linked/import.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/format.h"

const char *sp_li_text(sp_importer *im, const char *text, size_t length) {
    if (!length)
        return "";
    void **slot = sp_map_slot(&im->arena, &im->texts, text, length);
    if (!*slot)
        *slot = sp_strndup(&im->module->arena, text, length);
    return *slot;
}

__attribute__((format(printf, 2, 0))) static const char *
format_list(sp_importer *im, const char *format, va_list arguments) {
    const char *text = sp_format_list(&im->arena, format, arguments);
    return sp_li_text(im, text, strlen(text));
}

const char *sp_li_format(sp_importer *im, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(im, format, arguments);
    va_end(arguments);
    return text;
}

void sp_li_unsupported(sp_importer *im, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    im->f->unsupported = format_list(im, format, arguments);
    va_end(arguments);
    longjmp(im->f->give_up, 1);
}

const char *sp_li_take_message(sp_importer *im, char *message) {
    const char *text = sp_li_text(im, message, strlen(message));
    LLVMDisposeMessage(message);
    return text;
}

void sp_li_append(sp_importer *im, const char **text, const char *words) {
    if (!words || !words[0])
        return;
    if (!*text)
        *text = words;
    else if (!sp_has_phrase(*text, words, strlen(words)))
        *text = sp_li_format(im, "%s %s", *text, words);
}

const void *sp_li_share(sp_importer *im, const void *data, size_t size) {
    if (!size)
        return NULL;
    void **slot = sp_map_slot(&im->arena, &im->shared, data, size);
    if (!*slot)
        *slot = sp_memdup(&im->module->arena, data, size);
    return *slot;
}

const char *sp_li_printed_module(sp_importer *im) {
    if (!im->printed)
        im->printed = LLVMPrintModuleToString(im->source);
    return im->printed;
}

sp_value *sp_li_emit(sp_importer *im, sp_op op, const sp_type *type, uint32_t arg_count,
                     sp_value *const *args) {
    sp_value *value = sp_emit(im->f->place, op, type, arg_count, args);
    value->position = im->f->position;
    return value;
}

sp_value *sp_li_splat(sp_importer *im, const sp_type *type, sp_value *lane) {
    if (type->kind != SP_TYPE_VECTOR || lane->type->kind == SP_TYPE_VECTOR)
        return lane;
    sp_value *vector = sp_li_emit(im, SP_OP_BUILD, type, type->count, NULL);
    for (uint32_t i = 0; i < type->count; i++)
        vector->args[i] = lane;
    return vector;
}

sp_value *sp_li_number(sp_importer *im, const sp_type *type, sp_u128 bits) {
    uint32_t width = sp_li_lane_bits(type);
    bits &= sp_low_bits(width);
    uint64_t words[] = {(uint64_t)bits, (uint64_t)(bits >> 64)};
    LLVMTypeRef lane = LLVMIntTypeInContext(im->context, width);
    LLVMValueRef number = LLVMConstIntOfArbitraryPrecision(lane, SP_COUNT_OF(words), words);
    return sp_li_splat(im, type, sp_li_value(im, number));
}

sp_value *sp_li_compare(sp_importer *im, sp_predicate predicate, sp_value *a, sp_value *b) {
    sp_value *result = SP_LI_EMIT(im, SP_OP_CMP, sp_li_ints_like(im, a->type, 1), a, b);
    result->aux = predicate;
    return result;
}

sp_value *sp_li_member(sp_importer *im, sp_value *whole, uint32_t index) {
    sp_value *member =
        SP_LI_EMIT(im, SP_OP_EXTRACT, sp_type_member(whole->type, index).type, whole);
    member->aux = index;
    return member;
}

sp_value *sp_li_resize(sp_importer *im, sp_value *value, uint32_t bits, sp_op extension,
                       uint32_t flags) {
    uint32_t old_bits = sp_li_lane_bits(value->type);
    if (old_bits == bits)
        return value;
    const sp_type *type = sp_li_ints_like(im, value->type, bits);
    if (value->op == SP_OP_CONST && bits > old_bits && bits <= SP_WORD_BITS) {
        sp_u128 number = sp_const_bits(value);
        return sp_li_number(
            im, type, extension == SP_OP_SEXT ? (sp_u128)sp_sign_extend(number, old_bits) : number);
    }
    if (value->op == SP_OP_CONST && old_bits <= SP_WORD_BITS && bits < old_bits &&
        !(sp_const_bits(value) >> (bits - 1)))
        return sp_li_number(im, type, sp_const_bits(value));
    sp_value *resized = SP_LI_EMIT(im, bits > old_bits ? extension : SP_OP_TRUNC, type, value);
    resized->flags = bits > old_bits ? 0 : flags;
    return resized;
}

sp_value *sp_li_blur(sp_importer *im, sp_value *value, const char *unmodelled) {
    if (!unmodelled)
        return value;
    sp_value *blurred = SP_LI_EMIT(im, SP_OP_OPAQUE, value->type, value);
    blurred->text = unmodelled;
    return blurred;
}
