// Imports the globals that functions name, and the bytes of the constant ones.
#include "bridge/llvm/linked/import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Larger constants have unknown bytes, unless all are zero.
enum { MAX_CONTENTS_SIZE = 16 << 20 };

bool sp_li_is_interposable(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage ||
           linkage == LLVMCommonLinkage || linkage == LLVMExternalWeakLinkage;
}

bool sp_li_is_internal(LLVMValueRef global) {
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

static bool is_taken(const sp_importer *im, const char *name) {
    return LLVMGetNamedGlobal(im->source, name) || LLVMGetNamedFunction(im->source, name) ||
           LLVMGetNamedGlobalAlias(im->source, name, strlen(name)) ||
           LLVMGetNamedGlobalIFunc(im->source, name, strlen(name));
}

static void name_if_unnamed(sp_importer *im, LLVMValueRef global) {
    size_t length;
    LLVMGetValueName2(global, &length);
    if (length)
        return;
    const char *name = sp_li_format(im, "%u", im->unnamed_globals++);
    while (is_taken(im, name))
        name = sp_li_format(im, "%s.", name);
    sp_li_put(&im->arena, &im->global_numbers, global, name);
}

// They get the numbers that LLVM prints for them.
void sp_li_name_unnamed_globals(sp_importer *im) {
    for (LLVMValueRef g = LLVMGetFirstGlobal(im->source); g; g = LLVMGetNextGlobal(g))
        name_if_unnamed(im, g);
    for (LLVMValueRef g = LLVMGetFirstGlobalAlias(im->source); g; g = LLVMGetNextGlobalAlias(g))
        name_if_unnamed(im, g);
    for (LLVMValueRef g = LLVMGetFirstGlobalIFunc(im->source); g; g = LLVMGetNextGlobalIFunc(g))
        name_if_unnamed(im, g);
    for (LLVMValueRef g = LLVMGetFirstFunction(im->source); g; g = LLVMGetNextFunction(g))
        name_if_unnamed(im, g);
}

const char *sp_li_global_name(sp_importer *im, LLVMValueRef global) {
    size_t length;
    const char *name = LLVMGetValueName2(global, &length);
    return length ? name : sp_li_get(&im->global_numbers, global);
}

static void describe_variable(sp_importer *im, LLVMValueRef source, sp_global *global) {
    LLVMTypeRef type = LLVMGlobalGetValueType(source);
    bool external = LLVMIsDeclaration(source) || sp_li_is_interposable(source);
    global->flags |= (external ? SP_GLOBAL_EXTERNAL : 0U) |
                     (LLVMIsGlobalConstant(source) ? SP_GLOBAL_CONSTANT : 0U) |
                     (LLVMIsThreadLocal(source) ? SP_GLOBAL_PER_THREAD : 0U);
    if (LLVMTypeIsSized(type)) {
        global->size = LLVMABISizeOfType(im->layout, type);
        bool laid_out_here =
            LLVMGetLinkage(source) == LLVMExternalLinkage ? !external : sp_li_is_internal(source);
        global->flags |= external || laid_out_here ? 0U : SP_GLOBAL_MERGED;
        global->align = laid_out_here ? LLVMPreferredAlignmentOfGlobal(im->layout, source)
                                      : LLVMABIAlignmentOfType(im->layout, type);
    }
    if (LLVMGetAlignment(source))
        global->align = LLVMGetAlignment(source);
    if (sp_li_add_variable_facts(im, source, global) ||
        (LLVMIsGlobalConstant(source) && !external && !LLVMIsExternallyInitialized(source)))
        SP_PUSH(&im->arena, im->unread_constants, source);
}

// The layout's "Fi" gives the alignment of every function's address in bits, and its "Fn" the
// least.
static void describe_function(sp_importer *im, LLVMValueRef source, sp_global *global) {
    global->flags |= SP_GLOBAL_FUNCTION | SP_GLOBAL_CONSTANT |
                     (LLVMIsDeclaration(source) ? SP_GLOBAL_EXTERNAL : 0U) |
                     (sp_li_is_internal(source) ? SP_GLOBAL_INTERNAL : 0U);
    const char *entry = strchr(LLVMGetDataLayoutStr(im->source), 'F');
    uint64_t least = entry ? strtoull(entry + 2, NULL, 10) / 8 : 1;
    uint64_t own = entry && entry[1] == 'i' ? 0 : LLVMGetAlignment(source);
    global->align = own > least ? own : least;
    sp_li_add_function_facts(im, source, global);
}

// No object is larger than half of the address space. Nothing is assumed of one that says so.
static bool fits_in_memory(const sp_importer *im, LLVMValueRef variable) {
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    return !LLVMTypeIsSized(type) ||
           LLVMABISizeOfType(im->layout, type) <= sp_low_bits(im->module->pointer_bits - 1);
}

// The `!absolute_symbol` of a global whose address is a number that the linker gives, or NULL.
static LLVMValueRef absolute_range(const sp_importer *im, LLVMValueRef global) {
    static const char name[] = "absolute_symbol";
    unsigned kind = LLVMGetMDKindIDInContext(im->context, name, sizeof name - 1);
    size_t count = 0;
    LLVMValueMetadataEntry *entries =
        LLVMIsAGlobalObject(global) ? LLVMGlobalCopyAllMetadata(global, &count) : NULL;
    LLVMValueRef range = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            range =
                LLVMMetadataAsValue(im->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return range;
}

// Whether the module may read the bytes at or around a function, as it does to find prefix data.
static bool is_used_as_data(LLVMValueRef address, uint32_t depth) {
    enum { MAX_DEPTH = 3 };
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) || LLVMIsAGetElementPtrInst(user) || LLVMIsAMemIntrinsic(user) ||
            (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == address) ||
            (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr &&
             LLVMGetFirstUse(user)))
            return true;
        if ((LLVMIsASelectInst(user) || LLVMIsAPHINode(user)) && depth < MAX_DEPTH &&
            is_used_as_data(user, depth + 1))
            return true;
    }
    return false;
}

// A function of our IR has an address and no bytes. Nothing is assumed of one that has more.
static bool is_only_code(LLVMValueRef function) {
    return !LLVMHasPrefixData(function) && !LLVMHasPrologueData(function) &&
           !is_used_as_data(function, 0);
}

static sp_global *global_for(sp_importer *im, LLVMValueRef source) {
    sp_global *global = sp_li_get(&im->globals, source);
    if (global)
        return global;
    global = sp_module_add_global(im->module, sp_li_global_name(im, source), 0, 1);
    sp_li_put(&im->arena, &im->globals, source, global);
    global->space = LLVMGetPointerAddressSpace(LLVMTypeOf(source));
    if (LLVMGetLinkage(source) == LLVMExternalWeakLinkage)
        global->flags |= SP_GLOBAL_UNCERTAIN;
    bool is_object = !absolute_range(im, source);
    if (is_object && LLVMIsAGlobalVariable(source) && fits_in_memory(im, source))
        describe_variable(im, source, global);
    else if (is_object && LLVMIsAFunction(source) && is_only_code(source))
        describe_function(im, source, global);
    else
        global->flags |= SP_GLOBAL_UNCERTAIN | SP_GLOBAL_EXTERNAL;
    if (LLVMIsAFunction(source) && LLVMHasPrefixData(source) && !sp_li_is_interposable(source))
        SP_PUSH(&im->arena, im->unread_constants, source);
    if ((global->flags & SP_GLOBAL_CONSTANT) &&
        LLVMGetUnnamedAddress(source) == LLVMGlobalUnnamedAddr)
        global->flags |= SP_GLOBAL_UNNAMED_ADDR;
    return global;
}

static const sp_global *made_up_global(sp_importer *im, const char *name) {
    sp_global *global = sp_module_global(im->module, name);
    if (!global) {
        global = sp_module_add_global(im->module, name, 0, 1);
        global->flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_CONSTANT | SP_GLOBAL_EXTERNAL;
    }
    return global;
}

bool sp_li_has_label(LLVMBasicBlockRef block) {
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
         use = LLVMGetNextUse(use))
        if (LLVMIsABlockAddress(LLVMGetUser(use)))
            return true;
    return false;
}

// Only blocks whose address is taken are counted, so that others may come and go.
const char *sp_li_label_name(sp_importer *im, LLVMValueRef block_address) {
    uint32_t number = 0;
    for (LLVMBasicBlockRef block = LLVMGetBlockAddressBasicBlock(block_address);
         (block = LLVMGetPreviousBasicBlock(block));)
        number += sp_li_has_label(block);
    return sp_li_format(im, "block %u of %s", number,
                        sp_li_global_name(im, LLVMGetBlockAddressFunction(block_address)));
}

static bool is_firm_alias(LLVMValueRef value) {
    return LLVMIsAGlobalAlias(value) && !sp_li_is_interposable(value);
}

// A constant's bytes as they are written. Each array is made when it is first needed.
typedef struct {
    sp_importer *im;
    uint64_t size;
    uint8_t *data, *undef, *poison;
    SP_VEC(sp_relocation) relocations;
} image;

static uint8_t *plane(image *to, uint8_t **bytes) {
    if (!*bytes)
        *bytes = SP_NEW_ARRAY(&to->im->module->arena, uint8_t, to->size);
    return *bytes;
}

static void write_padding(image *to, uint64_t start, uint64_t end) {
    if (start < end)
        memset(plane(to, &to->undef) + start, 0xFF, end - start);
}

// Sets a bit of the integer that takes `size` bytes at `offset`.
static void set_bit(image *to, uint8_t **bytes, uint64_t offset, uint64_t size, uint64_t bit) {
    uint64_t byte = to->im->module->big_endian ? size - 1 - bit / 8 : bit / 8;
    plane(to, bytes)[offset + byte] |= (uint8_t)(1U << bit % 8);
}

static bool write_pointer(image *to, LLVMValueRef pointer, uint64_t offset) {
    uint64_t addend = 0;
    while (is_firm_alias(pointer) ||
           (!LLVMIsAGlobalValue(pointer) && !LLVMIsABlockAddress(pointer))) {
        int64_t step = 0;
        if (!is_firm_alias(pointer) &&
            (!LLVMIsAConstantExpr(pointer) || LLVMGetConstOpcode(pointer) != LLVMGetElementPtr ||
             !sp_li_constant_offset(to->im, pointer, &step)))
            return false;
        addend += (uint64_t)step;
        pointer = LLVMGetOperand(pointer, 0);
    }
    if (absolute_range(to->im, pointer))
        return false;
    const sp_global *target = LLVMIsABlockAddress(pointer)
                                  ? made_up_global(to->im, sp_li_label_name(to->im, pointer))
                                  : global_for(to->im, pointer);
    sp_relocation relocation = {offset, target, (int64_t)addend};
    SP_PUSH(&to->im->module->arena, to->relocations, relocation);
    return true;
}

// The lane lies at bit `shift` of the integer that takes `size` bytes at `offset`.
static bool write_lane(image *to, LLVMValueRef lane, uint64_t offset, uint64_t size,
                       uint64_t shift) {
    uint64_t bits = LLVMSizeOfTypeInBits(to->im->layout, LLVMTypeOf(lane));
    if (LLVMIsUndef(lane)) {
        for (uint64_t i = 0; i < bits; i++)
            set_bit(to, LLVMIsPoison(lane) ? &to->poison : &to->undef, offset, size, shift + i);
        return true;
    }
    if (LLVMIsNull(lane))
        return true;
    if (LLVMGetTypeKind(LLVMTypeOf(lane)) == LLVMPointerTypeKind)
        return bits == size * 8 && write_pointer(to, lane, offset);
    bool is_number = LLVMIsAConstantInt(lane) || LLVMIsAConstantFP(lane) ||
                     (sp_li_is_byte_type(to->im, LLVMTypeOf(lane)) && !LLVMIsAConstantExpr(lane));
    if (!is_number || bits > SP_MAX_INT_BITS ||
        LLVMGetTypeKind(LLVMTypeOf(lane)) == LLVMPPC_FP128TypeKind)
        return false;
    const uint64_t *words = sp_li_words(to->im, lane);
    for (uint64_t i = 0; i < bits; i++)
        if (words[i / 64] >> i % 64 & 1)
            set_bit(to, &to->data, offset, size, shift + i);
    return true;
}

static bool write_unit(image *to, LLVMValueRef unit, uint64_t offset) {
    LLVMTypeRef type = LLVMTypeOf(unit);
    uint64_t bits = LLVMSizeOfTypeInBits(to->im->layout, type), size = (bits + 7) / 8;
    for (uint64_t spare = bits; spare < size * 8; spare++)
        set_bit(to, &to->undef, offset, size, spare);
    write_padding(to, offset + size, offset + LLVMABISizeOfType(to->im->layout, type));
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return write_lane(to, unit, offset, size, 0);
    uint32_t count = LLVMGetVectorSize(type);
    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef lane = LLVMGetAggregateElement(unit, i);
        uint64_t shift = bits / count * (to->im->module->big_endian ? count - 1 - i : i);
        if (!lane || !write_lane(to, lane, offset, size, shift))
            return false;
    }
    return true;
}

// Tables of numbers, which LLVM keeps as bytes in this machine's order.
static void write_table(image *to, LLVMValueRef table, uint64_t offset, uint64_t stride) {
    size_t size;
    const char *raw = LLVMGetRawDataValues(table, &size);
    uint64_t width = size / LLVMGetArrayLength2(LLVMTypeOf(table));
    bool swapped = to->im->module->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    uint8_t *data = plane(to, &to->data);
    for (uint64_t i = 0; i < size; i += width, offset += stride) {
        for (uint64_t j = 0; j < width; j++)
            data[offset + j] = (uint8_t)raw[i + (swapped ? width - 1 - j : j)];
        write_padding(to, offset + width, offset + stride);
    }
}

static bool write_constant(image *to, LLVMValueRef constant, uint64_t offset) {
    LLVMTargetDataRef layout = to->im->layout;
    LLVMTypeRef type = LLVMTypeOf(constant);
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    uint64_t size = LLVMABISizeOfType(layout, type), written = offset;
    if (LLVMIsAConstantAggregateZero(constant))
        return true;
    if (!is_struct && LLVMGetTypeKind(type) != LLVMArrayTypeKind)
        return write_unit(to, constant, offset);
    uint64_t count = is_struct ? LLVMCountStructElementTypes(type) : LLVMGetArrayLength2(type);
    if (LLVMIsAConstantDataArray(constant)) {
        write_table(to, constant, offset, size / count);
        return true;
    }
    for (uint32_t i = 0; size && i < count; i++) {
        LLVMValueRef member = LLVMGetAggregateElement(constant, i);
        uint64_t start = is_struct ? offset + LLVMOffsetOfElement(layout, type, i) : written;
        write_padding(to, written, start);
        if (!member || !write_constant(to, member, start))
            return false;
        written = start + LLVMABISizeOfType(layout, LLVMTypeOf(member));
    }
    write_padding(to, written, offset + size);
    return true;
}

static const sp_contents *read_contents(sp_importer *im, LLVMValueRef constant, uint64_t size) {
    image bytes = {.im = im, .size = size};
    if (!LLVMIsAConstantAggregateZero(constant) &&
        (size > MAX_CONTENTS_SIZE || !write_constant(&bytes, constant, 0)))
        return NULL;
    sp_contents contents = {bytes.data, bytes.undef, bytes.poison, bytes.relocations.count,
                            bytes.relocations.at};
    return sp_memdup(&im->module->arena, &contents, sizeof contents);
}

// No op names this constant, so no proof rests on it. Runs find it by its name.
static void read_prefix(sp_importer *im, LLVMValueRef function) {
    LLVMValueRef data = LLVMGetPrefixData(function);
    uint64_t size = LLVMABISizeOfType(im->layout, LLVMTypeOf(data));
    const char *name = sp_li_format(im, "prefix of %s", sp_li_global_name(im, function));
    const sp_contents *contents = read_contents(im, data, size);
    if (!contents || is_taken(im, name))
        return;
    sp_global *prefix = sp_module_add_global(im->module, name, size, 1);
    prefix->flags = SP_GLOBAL_CONSTANT;
    prefix->contents = contents;
}

// What cannot be read is known by a hash of its text, so that a change to it does not pass.
static void read_constants(sp_importer *im) {
    while (im->unread_constants.count) {
        LLVMValueRef constant = im->unread_constants.at[--im->unread_constants.count];
        if (LLVMIsAFunction(constant)) {
            read_prefix(im, constant);
            continue;
        }
        sp_global *global = global_for(im, constant);
        const sp_contents *contents = read_contents(im, LLVMGetInitializer(constant), global->size);
        *(LLVMIsGlobalConstant(constant) ? &global->contents : &global->initial) = contents;
        if (contents || !LLVMIsGlobalConstant(constant))
            continue;
        uint64_t hash[2];
        sp_li_hash_variable(im, constant, hash);
        global->unmodelled = sp_li_format(im, "bytes %016" PRIx64 "%016" PRIx64, hash[1], hash[0]);
    }
}

static sp_value *address_of(sp_importer *im, const sp_global *global, const sp_type *type) {
    sp_value *value = sp_li_emit(im, SP_OP_GLOBAL, type, 0, NULL);
    value->global = global;
    return value;
}

// Passes know the range of an absolute symbol, so nothing may depend on its address.
sp_value *sp_li_global(sp_importer *im, LLVMValueRef source) {
    if (is_firm_alias(source))
        return sp_li_value(im, LLVMAliasGetAliasee(source));
    const sp_global *global = global_for(im, source);
    read_constants(im);
    sp_value *address = address_of(im, global, sp_li_type_of(im, source));
    LLVMValueRef range = absolute_range(im, source);
    return range
               ? sp_li_blur(im, address,
                            sp_li_format(im, "absolute_symbol %s", sp_li_metadata_text(im, range)))
               : address;
}

sp_value *sp_li_made_up_callee(sp_importer *im, const char *name) {
    return address_of(im, made_up_global(im, name), sp_ptr_type(im->module));
}
