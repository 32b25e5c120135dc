// What a call promises by its callee's name alone, as passes take it to. The facts are our own
// reading of the standards, not LLVM's tables, so that a fault in those can be found.
#include "bridge/llvm/linked/import.h"

#include <stdio.h>
#include <string.h>

typedef enum {
    READER,
    WRITER,
    CHECKED_WRITER, // it may abort
    MEMCPY,
    MEMMOVE,
    MEMSET,
    MALLOC,
    CALLOC,
    REALLOC,
    FREE,
    NEW,
    DELETE,
} kind;

typedef struct {
    const char *name, *prototype;
    kind kind;
} function;

static const function functions[] = {
#define FUNCTION(name, prototype, kind) {name, prototype, kind},
#include "bridge/llvm/linked/library.def"
};

enum {
    RETURNS = SP_FN_NOUNWIND | SP_FN_WILLRETURN,
    OWN_MEMORY = SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER,
    ARGUMENTS_ONLY = OWN_MEMORY | SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN |
                     SP_FN_NO_READ_ERRNO | SP_FN_NO_WRITE_ERRNO | SP_FN_NOFREE | SP_FN_NOSYNC,
    ALLOCATOR = OWN_MEMORY | SP_FN_NO_READ_ERRNO | SP_FN_NO_WRITE_ERRNO,
    MAKES_BLOCK = ALLOCATOR | SP_FN_NO_READ_ARG | SP_FN_NO_WRITE_ARG | SP_FN_NOFREE,
};

static const struct {
    uint32_t flags;
    sp_heap_role heap;
    sp_op op;
} kinds[] = {
    [READER] = {RETURNS | ARGUMENTS_ONLY | SP_FN_NO_WRITE, SP_HEAP_NONE, SP_OP_CALL},
    [WRITER] = {RETURNS | ARGUMENTS_ONLY, SP_HEAP_NONE, SP_OP_CALL},
    [CHECKED_WRITER] = {SP_FN_NOUNWIND | ARGUMENTS_ONLY, SP_HEAP_NONE, SP_OP_CALL},
    [MEMCPY] = {RETURNS | ARGUMENTS_ONLY, SP_HEAP_NONE, SP_OP_MEMCPY},
    [MEMMOVE] = {RETURNS | ARGUMENTS_ONLY, SP_HEAP_NONE, SP_OP_MEMMOVE},
    [MEMSET] = {RETURNS | ARGUMENTS_ONLY, SP_HEAP_NONE, SP_OP_FILL},
    [MALLOC] = {RETURNS | MAKES_BLOCK, SP_HEAP_ALLOC, SP_OP_CALL},
    [CALLOC] = {RETURNS | MAKES_BLOCK, SP_HEAP_ALLOC_ZEROED, SP_OP_CALL},
    [REALLOC] = {RETURNS | ALLOCATOR, SP_HEAP_REALLOC, SP_OP_CALL},
    [FREE] = {RETURNS | ALLOCATOR, SP_HEAP_FREE, SP_OP_CALL},
    [NEW] = {MAKES_BLOCK, SP_HEAP_ALLOC, SP_OP_CALL}, // its handler may throw, or never end
    [DELETE] = {RETURNS, SP_HEAP_FREE, SP_OP_CALL},
};

// Other functions whose calls passes fold or rewrite. Those of mathematics may end in `f` or `l`,
// and glibc has had them as `__NAME_finite` too.
static const char known_by_name[] =
    " __cxa_atexit __cxa_guard_abort __cxa_guard_acquire __cxa_guard_release __memccpy_chk"
    " __mempcpy_chk __snprintf_chk __sprintf_chk __stpcpy_chk __stpncpy_chk __strcat_chk"
    " __strcpy_chk __strdup __strlcat_chk __strlcpy_chk __strlen_chk __strncat_chk __strncpy_chk"
    " __strndup __vsnprintf_chk __vsprintf_chk abs atexit atoi atol atoll ffs ffsl ffsll fiprintf"
    " fls flsl flsll fprintf fputc fputs fwrite htonl htons iprintf isascii isdigit labs llabs"
    " ntohl ntohs posix_memalign printf putchar puts reallocarray reallocf siprintf snprintf"
    " sprintf strdup strlcat strlcpy strndup strtod strtof strtol strtold strtoll strtoul"
    " strtoull toascii vsnprintf vsprintf ";
static const char mathematics[] =
    " acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2"
    " expm1 fabs fdim floor fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log"
    " log10 log1p log2 logb modf nan nearbyint nextafter pow remainder remquo rint round roundeven"
    " scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc __cospi __sinpi ";

// Allocators come in more spellings than library.def has.
static const char *const allocator_stems[] = {"_Znw",
                                              "_Zna",
                                              "_Zdl",
                                              "_Zda",
                                              "??2@",
                                              "??3@",
                                              "??_U@",
                                              "??_V@",
                                              "__kmpc_alloc_shared",
                                              "__kmpc_free_shared",
                                              "vec_malloc",
                                              "vec_calloc",
                                              "vec_realloc",
                                              "vec_free",
                                              "valloc",
                                              "pvalloc",
                                              "__size_returning_new"};

static bool is_known_by_name(LLVMValueRef callee, const char *name) {
    for (size_t i = 0; i < SP_COUNT_OF(allocator_stems); i++)
        if (!strncmp(name, allocator_stems[i], strlen(allocator_stems[i])))
            return true;
    size_t length = strlen(name);
    if (sp_among_words(known_by_name, name, length))
        return true;
    // A program may well have a `log` of its own.
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    if (LLVMIsFunctionVarArg(type) || !LLVMCountParamTypes(type))
        return false;
    const char *suffix = strstr(name, "_finite");
    if (sp_starts_with(name, "__") && suffix && suffix > name + 2) {
        name += 2;
        length = (size_t)(suffix - name);
    }
    return sp_among_words(mathematics, name, length) ||
           (strchr("fl", name[length - 1]) && sp_among_words(mathematics, name, length - 1));
}

static bool fits_letter(const sp_importer *im, LLVMTypeRef type, char letter) {
    if (letter == 'v')
        return LLVMGetTypeKind(type) == LLVMVoidTypeKind;
    if (!strchr("isan", letter))
        return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
           (letter == 'i' || LLVMGetIntTypeWidth(type) == im->module->pointer_bits);
}

static bool fits(const sp_importer *im, LLVMValueRef callee, const char *prototype) {
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    if (LLVMIsFunctionVarArg(type) || LLVMCountParamTypes(type) + 1 != strlen(prototype) ||
        !fits_letter(im, LLVMGetReturnType(type), prototype[0]))
        return false;
    for (unsigned i = 1; prototype[i]; i++)
        if (!fits_letter(im, LLVMTypeOf(LLVMGetParam(callee, i - 1)), prototype[i]))
            return false;
    return true;
}

static uint32_t pointer_flags(char letter) {
    enum {
        ONLY_RETURNED =
            SP_ATTR_NOCAPTURE & ~(SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS)
    };
    return (strchr("rRkK", letter) ? SP_ATTR_NO_WRITE : 0U) |
           (strchr("wWdDe", letter) ? SP_ATTR_NO_READ : 0U) |
           (strchr("rRwWf", letter) ? SP_ATTR_NOCAPTURE : 0U) |
           (strchr("kKdDue", letter) ? ONLY_RETURNED : 0U) |
           (strchr("dDu", letter) ? SP_ATTR_RETURNED : 0U);
}

// `new` and `delete` pair up by whether they are for arrays.
static const char *family_of(const function *known) {
    if (known->kind != NEW && known->kind != DELETE)
        return "malloc";
    return known->name[3] == 'a' ? "_Znam" : "_Znwm";
}

static void add_facts(sp_importer *im, sp_signature *signature, const function *known) {
    const sp_signature stated = *signature;
    sp_effects *effects = &signature->effects;
    const char *prototype = known->prototype, *extent = strchr(prototype, 'n');
    *effects = (sp_effects){.flags = effects->flags | kinds[known->kind].flags,
                            .heap = kinds[known->kind].heap};
    if (effects->heap)
        effects->family = sp_li_format(im, "%s", family_of(known));
    if (effects->heap && effects->heap != SP_HEAP_FREE)
        signature->result.flags |= SP_ATTR_NOALIAS;
    for (uint32_t i = 1; prototype[i]; i++) {
        signature->operands[i].flags |= pointer_flags(prototype[i]);
        if (extent && strchr("RKWD", prototype[i]))
            signature->operands[i].extent_arg = (uint32_t)(extent - prototype);
        if (prototype[i] == 's' && effects->heap)
            *(effects->size_arg ? &effects->count_arg : &effects->size_arg) = i;
        if (prototype[i] == 'a')
            effects->align_arg = i;
        if (prototype[i] == 'f')
            effects->freed_arg = i;
    }
    if (!sp_li_heap_attributes_fit(&stated, effects))
        sp_li_append(im, &signature->unmodelled, sp_li_allocator_text(im, &stated));
}

static void add_character_size(sp_importer *im, sp_attrs *string) {
    static const char key[] = "wchar_size";
    LLVMMetadataRef flag = LLVMGetModuleFlag(im->source, key, strlen(key));
    LLVMValueRef size = NULL;
    if (flag && LLVMGetMetadataKind(flag) == LLVMConstantAsMetadataMetadataKind)
        LLVMGetMDNodeOperands(LLVMMetadataAsValue(im->context, flag), &size);
    if (LLVMIsAConstantInt(size))
        sp_li_append(im, &string->abi,
                     sp_li_format(im, "%s(%llu)", key, LLVMConstIntGetZExtValue(size)));
}

static bool caller_forbids(sp_importer *im, const char *name) {
    char one[96];
    (void)snprintf(one, sizeof one, "no-builtin-%s", name);
    const char *keys[] = {"no-builtins", one};
    for (size_t i = 0; i < SP_COUNT_OF(keys); i++)
        if (LLVMGetStringAttributeAtIndex(im->f->source,
                                          (LLVMAttributeIndex)LLVMAttributeFunctionIndex, keys[i],
                                          (unsigned)strlen(keys[i])))
            return true;
    return false;
}

bool sp_li_has_library_name(sp_importer *im, LLVMValueRef callee) {
    const char *name = sp_li_global_name(im, callee);
    for (size_t i = 0; i < SP_COUNT_OF(functions); i++)
        if (!strcmp(name, functions[i].name))
            return true;
    return is_known_by_name(callee, name);
}

sp_op sp_li_add_library_facts(sp_importer *im, sp_signature *signature, LLVMValueRef callee) {
    const char *name = sp_li_global_name(im, callee);
    if ((signature->no_builtin && !signature->builtin) || sp_li_is_internal(callee) ||
        caller_forbids(im, name))
        return SP_OP_CALL;
    for (size_t i = 0; i < SP_COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) != 0 || !fits(im, callee, functions[i].prototype))
            continue;
        add_facts(im, signature, &functions[i]);
        if (sp_starts_with(name, "wcs"))
            add_character_size(im, &signature->operands[1]);
        signature->effects.flags |= SP_FN_LIBRARY;
        return kinds[functions[i].kind].op;
    }
    if (is_known_by_name(callee, name))
        signature->effects.flags |= SP_FN_LIBRARY;
    return SP_OP_CALL;
}
