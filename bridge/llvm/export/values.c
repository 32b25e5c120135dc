// Spells types, operands and globals.
#include "bridge/llvm/export/writer.h"

#include <inttypes.h>

// Whatever the triple, it aligns each scalar to its size, up to 16 bytes.
const char *sp_le_layout(sp_exporter *ex) {
    uint32_t bits = ex->module->pointer_bits;
    return sp_le_text(ex, "%c-p:%u:%u-i64:64-i128:128-f80:128-n8:16:32%s-S128",
                      ex->module->big_endian ? 'E' : 'e', bits, bits, bits == 64 ? ":64" : "");
}

static uint64_t round_up(uint64_t size, uint64_t align) {
    return (size + align - 1) / align * align;
}

static uint64_t alignment(const sp_type *type);

// The alignment of the struct that LLVM lays out as this one is, or 0 where there is none.
static uint64_t struct_alignment(const sp_type *type, bool packed) {
    uint64_t end = 0, most = 1;
    for (uint32_t i = 0; i < type->count; i++) {
        uint64_t own = alignment(type->fields[i].type), align = packed ? 1 : own;
        if (type->fields[i].offset != round_up(end, align))
            return 0;
        end = type->fields[i].offset + round_up(type->fields[i].type->size, own);
        most = align > most ? align : most;
    }
    return round_up(end, most) == type->size ? most : 0;
}

static uint64_t alignment(const sp_type *type) {
    if (type->kind == SP_TYPE_ARRAY)
        return alignment(type->element);
    uint64_t align = type->kind == SP_TYPE_STRUCT ? struct_alignment(type, false) : 0;
    if (type->kind == SP_TYPE_STRUCT)
        return align ? align : 1;
    for (align = 1; align < type->size && (align < 16 || type->kind == SP_TYPE_VECTOR);)
        align *= 2;
    return align;
}

uint64_t sp_le_stride(const sp_type *type) {
    return round_up(type->size, alignment(type));
}

static const char *in_brackets(sp_exporter *ex, const sp_type *type, const sp_words *members) {
    const char *list = sp_le_join(ex, members, ", ");
    if (type->kind != SP_TYPE_STRUCT)
        return sp_le_text(ex, type->kind == SP_TYPE_VECTOR ? "<%s>" : "[%s]", list);
    if (struct_alignment(type, false))
        return sp_le_text(ex, "{ %s }", list);
    return struct_alignment(type, true) ? sp_le_text(ex, "<{ %s }>", list)
                                        : sp_le_refuse(ex, "this struct's padding");
}

static const char *float_type(sp_exporter *ex, uint32_t bits) {
    return bits == 16    ? "half"
           : bits == 32  ? "float"
           : bits == 64  ? "double"
           : bits == 80  ? "x86_fp80"
           : bits == 128 ? "fp128"
                         : sp_le_refuse(ex, "a float of this width");
}

const char *sp_le_type(sp_exporter *ex, const sp_type *type) {
    sp_words members = {0};
    switch (type->kind) {
    case SP_TYPE_INT:
        return sp_le_text(ex, "i%u", type->bits);
    case SP_TYPE_FLOAT:
        return float_type(ex, type->bits);
    case SP_TYPE_PTR:
        if (type->bits != ex->module->pointer_bits)
            return sp_le_refuse(ex, "pointers of two widths");
        return type->space ? sp_le_text(ex, "ptr addrspace(%u)", type->space) : "ptr";
    case SP_TYPE_VECTOR:
        return sp_le_text(ex, "<%u x %s>", type->count, sp_le_type(ex, type->element));
    case SP_TYPE_ARRAY:
        if (type->size != type->count * sp_le_stride(type->element))
            return sp_le_refuse(ex, "this array's stride");
        return sp_le_text(ex, "[%u x %s]", type->count, sp_le_type(ex, type->element));
    case SP_TYPE_STRUCT:
        for (uint32_t i = 0; i < type->count; i++)
            SP_PUSH(&ex->arena, members, sp_le_type(ex, type->fields[i].type));
        return in_brackets(ex, type, &members);
    default:
        return "void";
    }
}

const char *sp_le_mangled(sp_exporter *ex, const sp_type *type) {
    if (type->kind == SP_TYPE_VECTOR)
        return sp_le_text(ex, "v%u%s", type->count, sp_le_mangled(ex, type->element));
    if (type->kind == SP_TYPE_PTR)
        return sp_le_text(ex, "p%u", type->space);
    return sp_le_text(ex, "%c%u", type->kind == SP_TYPE_FLOAT ? 'f' : 'i', type->bits);
}

const char *sp_le_integer(sp_exporter *ex, sp_u128 bits, uint32_t width) {
    sp_i128 number = sp_sign_extend(bits, width);
    if (width == 1)
        return bits & 1 ? "true" : "false";
    if (number == (int64_t)number)
        return sp_le_text(ex, "%" PRId64, (int64_t)number);
    return sp_le_text(ex, "u0x%" PRIX64 "%016" PRIX64, (uint64_t)(bits >> 64), (uint64_t)bits);
}

static const char *constant(sp_exporter *ex, const sp_value *value) {
    const sp_type *type = value->type;
    if (!value->words && type->kind != SP_TYPE_INT)
        return type->kind == SP_TYPE_PTR ? "null" : "zeroinitializer";
    const char *number = sp_le_integer(ex, sp_const_bits(value), type->bits);
    if (value->words && type->bits > SP_WORD_BITS) {
        sp_words digits = {0};
        for (uint32_t i = (type->bits + 63) / 64; i--;)
            SP_PUSH(&ex->arena, digits, sp_le_text(ex, "%016" PRIX64, value->words[i]));
        number = sp_le_text(ex, "u0x%s", sp_le_join(ex, &digits, ""));
    }
    if (type->kind == SP_TYPE_INT)
        return number;
    return sp_le_text(ex, "%s (i%u %s to %s)", type->kind == SP_TYPE_PTR ? "inttoptr" : "bitcast",
                      type->bits, number, sp_le_type(ex, type));
}

static bool is_constant(const sp_value *value) {
    for (uint32_t i = 0; value->op == SP_OP_BUILD && i < value->arg_count; i++)
        if (!is_constant(value->args[i]))
            return false;
    return value->op == SP_OP_CONST || value->op == SP_OP_UNDEF || value->op == SP_OP_POISON ||
           value->op == SP_OP_GLOBAL || value->op == SP_OP_BUILD;
}

bool sp_le_is_inline(const sp_value *value) {
    return value->op == SP_OP_COPY || is_constant(value);
}

static const char *spell(sp_exporter *ex, const sp_value *value) {
    if (!is_constant(value))
        return sp_le_local_name(ex, value->name, "v");
    if (value->op == SP_OP_CONST)
        return constant(ex, value);
    if (value->op == SP_OP_GLOBAL)
        return sp_le_use_global(ex, value->global);
    if (value->op != SP_OP_BUILD)
        return sp_ops[value->op].name;
    sp_words members = {0};
    for (uint32_t i = 0; i < value->arg_count; i++)
        SP_PUSH(&ex->arena, members, sp_le_typed(ex, value->args[i]));
    return in_brackets(ex, value->type, &members);
}

const char *sp_le_operand(sp_exporter *ex, const sp_value *value) {
    while (value->op == SP_OP_COPY)
        value = value->args[0];
    if (!ex->operands[value->id])
        ex->operands[value->id] = spell(ex, value);
    return ex->operands[value->id];
}

const char *sp_le_typed(sp_exporter *ex, const sp_value *value) {
    return sp_le_text(ex, "%s %s", sp_le_type(ex, value->type), sp_le_operand(ex, value));
}

const char *sp_le_use_global(sp_exporter *ex, const sp_global *global) {
    void **slot = sp_map_slot(&ex->arena, &ex->used_globals, global->name, strlen(global->name));
    if (!*slot) {
        *slot = (void *)sp_le_symbol(ex, global->name);
        SP_PUSH(&ex->arena, ex->globals, global);
    }
    return *slot;
}

static const char *pointer_constant(sp_exporter *ex, const sp_relocation *relocation) {
    const char *target = sp_le_use_global(ex, relocation->target);
    return relocation->addend ? sp_le_text(ex, "ptr getelementptr (i8, ptr %s, i64 %" PRId64 ")",
                                           target, relocation->addend)
                              : sp_le_text(ex, "ptr %s", target);
}

static const char *byte_constant(sp_exporter *ex, const sp_contents *contents, uint64_t offset) {
    uint8_t poison = contents->poison ? contents->poison[offset] : 0;
    uint8_t undef = contents->undef ? contents->undef[offset] : 0;
    if (poison == UINT8_MAX || undef == UINT8_MAX)
        return poison ? "i8 poison" : "i8 undef";
    if (poison || undef)
        return sp_le_refuse(ex, "a constant's byte that is only partly defined");
    return sp_le_text(ex, "i8 %d", contents->data ? (int8_t)contents->data[offset] : 0);
}

// The type, and then the value.
static const char *initializer(sp_exporter *ex, const sp_global *global) {
    const sp_contents *contents = global->contents ? global->contents : global->initial;
    if (!contents->relocation_count && !contents->undef && !contents->poison)
        return sp_le_text(ex, "[%" PRIu64 " x i8] %s%s", global->size, contents->data ? "c" : "",
                          contents->data ? sp_le_quoted(ex, contents->data, global->size)
                                         : "zeroinitializer");
    sp_words types = {0}, members = {0};
    uint32_t next = 0;
    for (uint64_t offset = 0; offset < global->size;) {
        bool pointer =
            next < contents->relocation_count && contents->relocations[next].offset == offset;
        const char *member = pointer ? pointer_constant(ex, &contents->relocations[next++])
                                     : byte_constant(ex, contents, offset);
        SP_PUSH(&ex->arena, types, pointer ? "ptr" : "i8");
        SP_PUSH(&ex->arena, members, member);
        offset += pointer ? ex->module->pointer_bits / 8 : 1;
    }
    return sp_le_text(ex, "<{ %s }> <{ %s }>", sp_le_join(ex, &types, ", "),
                      sp_le_join(ex, &members, ", "));
}

const char *sp_le_global(sp_exporter *ex, const sp_global *global) {
    const char *name = sp_le_symbol(ex, global->name);
    bool weak = global->flags & SP_GLOBAL_UNCERTAIN, constant = global->flags & SP_GLOBAL_CONSTANT;
    if (sp_map_get(&ex->declared, global->name, strlen(global->name)))
        return NULL;
    if (global->flags & SP_GLOBAL_FUNCTION)
        return sp_le_text(ex, "declare %svoid %s()", weak ? "extern_weak " : "", name);
    bool external = !global->contents && (weak || constant || (global->flags & SP_GLOBAL_EXTERNAL));
    const char *value = global->contents || global->initial
                            ? initializer(ex, global)
                            : sp_le_text(ex, "[%" PRIu64 " x i8]%s", global->size,
                                         external ? "" : " zeroinitializer");
    const char *linkage = weak && external                     ? "extern_weak "
                          : external                           ? "external "
                          : global->flags & SP_GLOBAL_INTERNAL ? "internal "
                                                               : "";
    return sp_le_text(ex, "%s = %s%s%s %s, align %" PRIu64, name, linkage,
                      global->space ? sp_le_text(ex, "addrspace(%u) ", global->space) : "",
                      constant ? "constant" : "global", value, global->align ? global->align : 1);
}
