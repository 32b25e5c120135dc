// Imports the attributes of functions and call sites, by the table in attributes.def.
#include "bridge/llvm/linked/import.h"

#include <string.h>

typedef enum {
    UNMODELLED,
    UNSUPPORTED,
    IGNORED,
    KEPT,
    FLAG,
    ALIGN,
    DEREFERENCEABLE,
    OR_NULL,
    POINTEE,
    CAPTURES,
    DEAD_BYTES,
    RANGE,
    INITIALIZES,
    ALLOC_ALIGN,
    ALLOC_POINTER,
    NO_FREE,
    MEMORY,
    ALLOC_KIND,
    ALLOC_SIZE,
    BUILTIN,
    NO_BUILTIN,
    NULL_IS_VALID,
} treatment;

typedef struct {
    const char *name;
    treatment on_value, on_function;
    uint32_t flags;
} rule;

static const rule rules[] = {
#define ATTRIBUTE(name, on_value, on_function, flags) {name, on_value, on_function, flags},
#define HINT(name) {name, UNMODELLED, IGNORED, 0},
#include "bridge/llvm/linked/attributes.def"
};

// String attributes that only steer code generation, or say which callees are the library's. As to
// `no-trapping-math`, no floating-point op traps outside the constrained intrinsics in any case.
// The last two are our own, and bear on no proof.
static const char string_hints[] =
    " alloc-variant-zeroed frame-pointer function-inline-cost-multiplier min-legal-vector-width"
    " no-builtins no-jump-tables no-trapping-math prefer-vector-width probe-stack"
    " stack-protector-buffer-size target-cpu target-features trap-func-name "
    "tune-cpu " SP_LOG_NEVER_READS " " SP_LOG_NEVER_WRITES;

static const rule *rule_for(sp_importer *im, LLVMAttributeRef attribute) {
    static const rule unknown = {"", UNMODELLED, UNMODELLED, 0}, string = {"", KEPT, KEPT, 0};
    if (LLVMIsStringAttribute(attribute))
        return &string;
    if (!im->attribute_rules) {
        im->attribute_rules =
            SP_NEW_ARRAY(&im->arena, const void *, LLVMGetLastEnumAttributeKind() + 1);
        for (size_t i = 0; i < SP_COUNT_OF(rules); i++)
            im->attribute_rules[LLVMGetEnumAttributeKindForName(rules[i].name,
                                                                strlen(rules[i].name))] = &rules[i];
    }
    const rule *found = im->attribute_rules[LLVMGetEnumAttributeKind(attribute)];
    // A newer LLVM may give a value to what was a plain flag.
    bool has_grown = found && (found->on_value == FLAG || found->on_function == FLAG) &&
                     LLVMGetEnumAttributeValue(attribute);
    return found && !has_grown ? found : &unknown;
}

// The value has four bits for the result and, above them, four for every other way out.
static void add_captures(sp_importer *im, sp_attrs *attrs, uint64_t value,
                         bool may_return_pointer) {
    enum { NULLNESS = 1, ADDRESS = 2, READ = 4, WRITE = 8 };
    uint64_t kept = value >> 4, returned = value | kept;
    attrs->flags |= (kept & WRITE ? 0U : SP_ATTR_KEEPS_NO_WRITE) |
                    (kept & READ ? 0U : SP_ATTR_KEEPS_NO_ACCESS) |
                    (kept & ADDRESS ? 0U : SP_ATTR_KEEPS_NO_ADDRESS) |
                    (kept & NULLNESS ? 0U : SP_ATTR_KEEPS_NO_NULLNESS) |
                    (returned & READ ? 0U : SP_ATTR_RETURNS_NO_ACCESS) |
                    (returned & NULLNESS ? 0U : SP_ATTR_RETURNS_NO_ADDRESS);
    // These two promises have no flag. They are kept, spelt as string attributes for the exporter.
    if (may_return_pointer && (returned & (READ | WRITE)) == READ)
        sp_li_append(im, &attrs->abi, "\"returns-read-provenance\"");
    if (may_return_pointer && (returned & (NULLNESS | ADDRESS)) == NULLNESS)
        sp_li_append(im, &attrs->abi, "\"returns-address-is-null\"");
}

// The value has a bit for reading and one for writing for each of: arguments, inaccessible
// memory, errno, all else, and two kinds of the target's own state.
static uint32_t memory_flags(uint64_t value, sp_target_memory *target) {
    uint64_t other = value >> 6 & 3, hidden = value >> 2 & 3;
    uint64_t first = value >> 8 & 3, second = value >> 10 & 3;
    target->denied |= ~(uint32_t)(value >> 8) & 15;
    target->named |= first != other || second != other;
    target->special |= ((first | second) & ~other & ~hidden) != 0;
    hidden |= (first | second) & ~other;
    uint64_t ours = (value & 3) | other << 2 | hidden << 4 | (value >> 4 & 3) << 6;
    _Static_assert(SP_FN_NO_READ_ARG == 1 && SP_FN_NO_READ_OTHER == 4 &&
                       SP_FN_NO_READ_HIDDEN == 16 && SP_FN_NO_WRITE_ERRNO == 128,
                   "the flags are in pairs, in this order");
    return ~(uint32_t)ours & (SP_FN_NO_READ | SP_FN_NO_WRITE);
}

static void raise_to(uint64_t *field, uint64_t value) {
    *field = value > *field ? value : *field;
}

// Of the result, or of an argument from 1.
static LLVMTypeRef type_at(LLVMValueRef holder, uint32_t operand) {
    if (!LLVMIsAFunction(holder))
        return LLVMTypeOf(operand ? LLVMGetOperand(holder, operand - 1) : holder);
    return operand ? LLVMTypeOf(LLVMGetParam(holder, operand - 1))
                   : LLVMGetReturnType(LLVMGlobalGetValueType(holder));
}

static void add_to_value(sp_importer *im, sp_signature *signature, LLVMValueRef holder,
                         uint32_t operand, LLVMAttributeRef attribute) {
    sp_attrs *attrs = operand ? &signature->operands[operand] : &signature->result;
    const rule *found = rule_for(im, attribute);
    uint64_t number = LLVMIsEnumAttribute(attribute) ? LLVMGetEnumAttributeValue(attribute) : 0;
    if (found->on_value != UNMODELLED)
        attrs->flags |= found->flags;
    switch (found->on_value) {
    case IGNORED:
    case FLAG:
        break;
    case ALIGN:
        raise_to(&attrs->align, number);
        break;
    case DEREFERENCEABLE:
        raise_to(&attrs->dereferenceable, number);
        break;
    case OR_NULL:
        raise_to(&attrs->dereferenceable_or_null, number);
        break;
    case POINTEE:
        raise_to(&attrs->pointee_size,
                 sp_li_allocated_size(im, LLVMGetTypeAttributeValue(attribute)));
        break;
    case DEAD_BYTES: // without a size, LLVM 22 has 0 and LLVM 23 all ones
        if (!number || number == UINT64_MAX)
            attrs->flags |= SP_ATTR_DEAD_ON_RETURN | SP_ATTR_DEAD_ON_UNWIND;
        else
            raise_to(&attrs->dead_bytes, number);
        break;
    case CAPTURES:
        add_captures(im, attrs, number, signature->may_return_pointer);
        break;
    case RANGE:
        sp_li_add_range(im, attrs, attribute);
        break;
    case INITIALIZES:
        sp_li_add_initializes(im, attrs, attribute);
        break;
    case ALLOC_ALIGN:
        signature->effects.align_arg = operand;
        break;
    case ALLOC_POINTER:
        signature->effects.freed_arg = operand;
        break;
    case UNSUPPORTED:
        sp_li_unsupported(im, "the attribute %s", found->name);
    default:
        sp_li_append(im, found->on_value == KEPT ? &attrs->abi : &attrs->unmodelled,
                     sp_li_attribute_text(im, attribute));
        if (sp_starts_with(sp_li_attribute_text(im, attribute), "nofpclass"))
            sp_li_append(im, &attrs->unmodelled, sp_li_rare_format(im, type_at(holder, operand)));
    }
}

static void add_string(sp_importer *im, sp_signature *signature, LLVMAttributeRef attribute) {
    unsigned length, value_length;
    const char *name = LLVMGetStringAttributeKind(attribute, &length);
    const char *value = LLVMGetStringAttributeValue(attribute, &value_length);
    if (sp_among_words(" alloc-family ", name, length))
        signature->effects.family = sp_li_text(im, value, value_length);
    else if (!sp_among_words(string_hints, name, length) &&
             !sp_starts_with(sp_li_text(im, name, length), "no-builtin-"))
        sp_li_append(im, &signature->operands[0].abi, sp_li_attribute_text(im, attribute));
}

static void add_to_function(sp_importer *im, sp_signature *signature, LLVMAttributeRef attribute) {
    sp_effects *effects = &signature->effects;
    const rule *found = rule_for(im, attribute);
    uint64_t number = LLVMIsEnumAttribute(attribute) ? LLVMGetEnumAttributeValue(attribute) : 0;
    switch (found->on_function) {
    case IGNORED:
        break;
    case FLAG:
        effects->flags |= found->flags;
        break;
    case NO_FREE:
        effects->flags |= SP_FN_NOFREE;
        break;
    case MEMORY:
        effects->flags |= memory_flags(number, &signature->target);
        break;
    case ALLOC_KIND:
        signature->allocation_kind |= number;
        break;
    case ALLOC_SIZE: // two parameters counted from 0, of which the second is -1 where absent
        effects->size_arg = (uint32_t)(number >> 32) + 1;
        effects->count_arg = (uint32_t)number + 1;
        break;
    case BUILTIN:
        signature->builtin = true;
        break;
    case NO_BUILTIN:
        signature->no_builtin = true;
        break;
    case NULL_IS_VALID:
        signature->null_is_valid = true;
        break;
    case KEPT:
        if (LLVMIsStringAttribute(attribute))
            add_string(im, signature, attribute);
        else
            sp_li_append(im, &signature->operands[0].abi, sp_li_attribute_text(im, attribute));
        break;
    case UNSUPPORTED:
        sp_li_unsupported(im, "the attribute %s", found->name);
    default:
        sp_li_append(im, &signature->unmodelled, sp_li_attribute_text(im, attribute));
    }
}

static void add_at_index(sp_importer *im, sp_signature *signature, LLVMValueRef holder,
                         LLVMAttributeIndex index) {
    bool is_function = LLVMIsAFunction(holder);
    unsigned count = is_function ? LLVMGetAttributeCountAtIndex(holder, index)
                                 : LLVMGetCallSiteAttributeCount(holder, index);
    if (!count)
        return;
    LLVMAttributeRef *attributes = SP_NEW_ARRAY(&im->f->arena, LLVMAttributeRef, count);
    (is_function ? LLVMGetAttributesAtIndex : LLVMGetCallSiteAttributes)(holder, index, attributes);
    for (unsigned i = 0; i < count; i++) {
        if (index == (LLVMAttributeIndex)LLVMAttributeFunctionIndex)
            add_to_function(im, signature, attributes[i]);
        else
            add_to_value(im, signature, holder, index, attributes[i]);
    }
}

LLVMAttributeRef sp_li_attribute(LLVMValueRef holder, int index, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return (LLVMIsAFunction(holder) ? LLVMGetEnumAttributeAtIndex : LLVMGetCallSiteEnumAttribute)(
        holder, (LLVMAttributeIndex)index, kind);
}

sp_signature sp_li_signature(sp_importer *im, uint32_t argument_count) {
    return (sp_signature){.operands = SP_NEW_ARRAY(&im->f->arena, sp_attrs, argument_count + 1),
                          .operand_count = argument_count + 1};
}

void sp_li_add_attributes(sp_importer *im, sp_signature *signature, LLVMValueRef holder) {
    LLVMTypeRef result = LLVMIsAFunction(holder) ? LLVMGetReturnType(LLVMGlobalGetValueType(holder))
                                                 : LLVMTypeOf(holder);
    // A number can tell of a pointer only through a cast or a comparison, which is another way out.
    LLVMTypeKind kind = LLVMGetTypeKind(result);
    signature->may_return_pointer = kind != LLVMVoidTypeKind && kind != LLVMIntegerTypeKind &&
                                    kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind;
    // Assembly may throw only where it is marked `unwind`.
    LLVMValueRef assembly =
        LLVMIsAFunction(holder) ? NULL : LLVMIsAInlineAsm(LLVMGetCalledValue(holder));
    if (assembly && !LLVMGetInlineAsmCanUnwind(assembly))
        signature->effects.flags |= SP_FN_NOUNWIND;
    add_at_index(im, signature, holder, (LLVMAttributeIndex)LLVMAttributeFunctionIndex);
    for (uint32_t index = 0; index < signature->operand_count; index++) {
        add_at_index(im, signature, holder, index);
        sp_li_add_pointee_type(im, &signature->operands[index], holder, (int)index);
    }
}

// The bits of `allockind`.
enum { ALLOC = 1, REALLOC = 2, FREE = 4, UNINITIALIZED = 8, ZEROED = 16, ALIGNED = 32 };

bool sp_li_heap_attributes_fit(const sp_signature *signature, const sp_effects *known) {
    static const uint64_t kinds[] = {[SP_HEAP_ALLOC] = ALLOC | UNINITIALIZED,
                                     [SP_HEAP_ALLOC_ZEROED] = ALLOC | ZEROED,
                                     [SP_HEAP_REALLOC] = REALLOC | UNINITIALIZED,
                                     [SP_HEAP_FREE] = FREE};
    const sp_effects *said = &signature->effects;
    return !(signature->allocation_kind & ~(kinds[known->heap] | ALIGNED)) &&
           (!said->size_arg ||
            (said->size_arg == known->size_arg && said->count_arg == known->count_arg)) &&
           (!said->align_arg || said->align_arg == known->align_arg) &&
           (!said->freed_arg || said->freed_arg == known->freed_arg);
}

static sp_heap_role heap_role(uint64_t kind, const sp_effects *effects) {
    if ((kind & ALLOC) && effects->size_arg && (kind & (UNINITIALIZED | ZEROED)))
        return kind & ZEROED ? SP_HEAP_ALLOC_ZEROED : SP_HEAP_ALLOC;
    if ((kind & REALLOC) && effects->size_arg && effects->freed_arg && !(kind & ZEROED))
        return SP_HEAP_REALLOC;
    return (kind & FREE) && effects->freed_arg ? SP_HEAP_FREE : SP_HEAP_NONE;
}

const char *sp_li_allocator_text(sp_importer *im, const sp_signature *signature) {
    const sp_effects *effects = &signature->effects;
    return sp_li_format(im, "an allocator(kind %u, size %u, count %u, align %u, pointer %u)",
                        (unsigned)signature->allocation_kind, effects->size_arg, effects->count_arg,
                        effects->align_arg, effects->freed_arg);
}

void sp_li_settle_heap_role(sp_importer *im, sp_signature *signature) {
    sp_effects *effects = &signature->effects;
    if (!effects->heap)
        effects->heap = heap_role(signature->allocation_kind, effects);
    if (effects->heap)
        return;
    if (signature->allocation_kind || effects->size_arg || effects->align_arg)
        sp_li_append(im, &signature->unmodelled, sp_li_allocator_text(im, signature));
    *effects = (sp_effects){.flags = effects->flags};
}

const sp_attrs *sp_li_keep_attrs(sp_importer *im, const sp_attrs *attrs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!sp_attrs_imply(&sp_no_attrs, &attrs[i]))
            return sp_li_share(im, attrs, count * sizeof *attrs);
    return NULL;
}

// The value has the least in its upper half, and in its lower the most, or zero for no limit.
void sp_llvm_vscale_range(const sp_llvm *llvm, const char *function, uint32_t *least,
                          uint32_t *most) {
    LLVMValueRef holder = LLVMGetNamedFunction(llvm->module, function);
    LLVMAttributeRef range =
        holder ? sp_li_attribute(holder, LLVMAttributeFunctionIndex, "vscale_range") : NULL;
    uint64_t value = range ? LLVMGetEnumAttributeValue(range) : 0;
    *least = value >> 32 ? (uint32_t)(value >> 32) : 1;
    *most = (uint32_t)value ? (uint32_t)value : UINT32_MAX;
}
