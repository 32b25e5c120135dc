// Imports types, laid out as the module's data layout says.
#include "bridge/llvm/linked/import.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"

enum { MOST_SPELT_TYPES = 4 * SP_MAX_LANES };

// Returns false where that takes more types than are `left`, as a few lines of named structs can.
static bool spell(FILE *out, LLVMTypeRef type, uint32_t *left) {
    if (!(*left)--)
        return false;
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMIsOpaqueStruct(type)) {
        char *text = LLVMPrintTypeToString(type);
        fputs(text, out);
        LLVMDisposeMessage(text);
        return true;
    }
    fputc('{', out);
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
        fputs(i ? ", " : "", out);
        if (!spell(out, LLVMStructGetTypeAtIndex(type, i), left))
            return false;
    }
    fputc('}', out);
    return true;
}

// Named structs are spelt out, since the name alone does not say what they hold.
const char *sp_li_rare_format(sp_importer *im, LLVMTypeRef type) {
    const char *text = sp_li_type_text(im, type);
    return strstr(text, "bfloat") || strstr(text, "ppc_fp128") ? text : NULL;
}

const char *sp_li_type_text(sp_importer *im, LLVMTypeRef type) {
    sp_text_stream stream;
    uint32_t left = MOST_SPELT_TYPES;
    bool whole = spell(sp_text_open(&stream), type, &left);
    char *spelt = sp_text_close(&stream);
    const char *text = whole ? sp_li_text(im, spelt, stream.size) : NULL;
    free(spelt);
    if (!text)
        sp_li_unsupported(im, "a type of more than %d parts", MOST_SPELT_TYPES);
    return text;
}

static _Noreturn void refuse(sp_importer *im, LLVMTypeRef type) {
    sp_li_unsupported(im, "the type %.200s", sp_li_type_text(im, type));
}

// Whether the type has a size that is known before the program runs.
static bool has_fixed_size(LLVMTypeRef type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMScalableVectorTypeKind || kind == LLVMTargetExtTypeKind ||
        !LLVMTypeIsSized(type))
        return false;
    // A struct that holds one scalable vector holds nothing else.
    return kind != LLVMStructTypeKind || !LLVMCountStructElementTypes(type) ||
           has_fixed_size(LLVMStructGetTypeAtIndex(type, 0));
}

uint64_t sp_li_allocated_size(sp_importer *im, LLVMTypeRef type) {
    if (!has_fixed_size(type))
        refuse(im, type);
    return LLVMABISizeOfType(im->layout, type);
}

// The layout's "p[SPACE]:SIZE:ABI:PREFERRED:INDEX" may give offsets fewer bits than pointers, and
// its "ni:SPACE:..." or a letter after the "p" takes away their plain addresses.
static bool entry_is_plain(const char *entry, uint32_t space) {
    char *at;
    if (!strncmp(entry, "ni:", 3)) {
        for (entry += 2; *entry == ':'; entry = at)
            if (strtoul(entry + 1, &at, 10) == space)
                return false;
        return true;
    }
    if (*entry != 'p')
        return true;
    size_t letters = strspn(entry + 1, "ue");
    if (strtoul(entry + 1 + letters, &at, 10) != space)
        return true;
    unsigned long fields[4] = {0};
    for (size_t i = 0; i < SP_COUNT_OF(fields) && *at == ':'; i++)
        fields[i] = strtoul(at + 1, &at, 10);
    return !letters && (!fields[3] || fields[3] == fields[0]);
}

static const sp_type *pointer_type(sp_importer *im, LLVMTypeRef type) {
    uint32_t space = LLVMGetPointerAddressSpace(type);
    for (const char *entry = LLVMGetDataLayoutStr(im->source); *entry;) {
        if (!entry_is_plain(entry, space))
            sp_li_unsupported(im, "pointers that are more than an address");
        entry += strcspn(entry, "-");
        entry += *entry == '-';
    }
    uint32_t bits = (uint32_t)LLVMSizeOfTypeInBits(im->layout, type);
    if (bits > 64 || bits % 8)
        sp_li_unsupported(im, "pointers of %u bits", bits);
    return sp_scalar_type(im->module, SP_TYPE_PTR, bits, space);
}

static const sp_type *struct_type(sp_importer *im, LLVMTypeRef type) {
    uint64_t size = sp_li_allocated_size(im, type);
    uint32_t count = LLVMCountStructElementTypes(type);
    sp_field *fields = SP_NEW_ARRAY(&im->arena, sp_field, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (sp_field){sp_li_type(im, LLVMStructGetTypeAtIndex(type, i)),
                               LLVMOffsetOfElement(im->layout, type, i)};
    return sp_type_struct(&im->module->arena, fields, count, size);
}

static const sp_type *array_type(sp_importer *im, LLVMTypeRef type) {
    LLVMTypeRef element = LLVMGetElementType(type);
    uint64_t count = LLVMGetArrayLength2(type);
    if (count > SP_MAX_LANES)
        return NULL;
    return sp_type_array(&im->module->arena, sp_li_type(im, element), (uint32_t)count,
                         sp_li_allocated_size(im, element));
}

static const sp_type *new_type(sp_importer *im, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
        return &sp_void_type;
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(type) > SP_MAX_INT_BITS)
            return NULL;
        return sp_int_type(im->module, LLVMGetIntTypeWidth(type));
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
        return sp_scalar_type(im->module, SP_TYPE_FLOAT,
                              (uint32_t)LLVMSizeOfTypeInBits(im->layout, type), 0);
    case LLVMPointerTypeKind:
        return pointer_type(im, type);
    case LLVMVectorTypeKind:
        return sp_type_vector(&im->module->arena, sp_li_type(im, LLVMGetElementType(type)),
                              LLVMGetVectorSize(type));
    case LLVMArrayTypeKind:
        return array_type(im, type);
    case LLVMStructTypeKind:
        return struct_type(im, type);
    default:
        return NULL;
    }
}

const sp_type *sp_li_type(sp_importer *im, LLVMTypeRef type) {
    const sp_type *known = sp_li_get(&im->types, type);
    if (known)
        return known;
    known = new_type(im, type);
    if (!known)
        refuse(im, type);
    sp_li_put(&im->arena, &im->types, type, known);
    return known;
}

const sp_type *sp_li_ints_like(sp_importer *im, const sp_type *shape, uint32_t bits) {
    LLVMTypeRef lane = LLVMIntTypeInContext(im->context, bits);
    return sp_li_type(im,
                      shape->kind == SP_TYPE_VECTOR ? LLVMVectorType(lane, shape->count) : lane);
}
