// Until its calls are expanded, Go's SSA has values of struct, array, slice, string, interface and
// complex types. Here each is the list of its scalars, so taking one apart costs no op.
#include <stdlib.h>

#include "bridge/go/importer.h"

enum { LONGEST_STRING = 1 << 30 };

uint32_t sp_go_leaf_count(const sp_value *value) {
    return value->type->kind == SP_TYPE_STRUCT ? value->type->count : 1;
}

sp_value *sp_go_leaf(importer *m, sp_value *value, uint32_t index) {
    if (value->type->kind != SP_TYPE_STRUCT)
        return value;
    if (value->op == SP_OP_BUILD)
        return value->args[index];
    const sp_type *type = value->type->fields[index].type;
    if (value->op == SP_OP_CONST)
        return sp_go_constant(m, type, 0);
    sp_value *leaf = EMIT(m, EXTRACT, type, value);
    leaf->aux = index;
    return leaf;
}

sp_value *sp_go_join_leaves(importer *m, sp_value *const *leaves, uint32_t count) {
    if (count < 2)
        return count ? leaves[0] : sp_go_constant(m, sp_go_bytes_type(m, 0), 0);
    const sp_type **types = SP_NEW_ARRAY(m->arena, const sp_type *, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = leaves[i]->type;
    const sp_type *type = sp_go_struct_type(m, types, count);
    return type->kind == SP_TYPE_STRUCT ? sp_go_emit(m, SP_OP_BUILD, type, count, leaves)
                                        : leaves[0];
}

static int64_t string_length(const char *aux) {
    int64_t length = *aux == 's' ? strtoll(aux + 1, NULL, 10) : -1;
    return length < LONGEST_STRING ? length : -1;
}

static const sp_contents *read_string(importer *m, const char *digits, size_t length) {
    if (strspn(digits, "0123456789abcdef") != 2 * length)
        return NULL;
    uint8_t *data = sp_alloc(&m->module->arena, length, 1);
    for (size_t i = 0; i < length; i++)
        data[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    return sp_memdup(&m->module->arena, &(sp_contents){.data = data}, sizeof(sp_contents));
}

sp_value *sp_go_string_data(importer *m, const char *aux) {
    int64_t length = string_length(aux);
    const char *digits = strchr(aux, ' ');
    if (length <= 0 || !digits)
        return sp_go_constant(m, m->pointer, 0);
    const char *name = sp_format(m->arena, "go:string.%s", digits + 1);
    sp_value *address = sp_go_global(m, name, length, SP_GLOBAL_CONSTANT);
    sp_global *global = sp_module_global(m->module, name);
    if (!global->contents && global->size == (uint64_t)length)
        global->contents = read_string(m, digits + 1, (size_t)length);
    if (!global->contents)
        *sp_map_slot(m->arena, &m->known_symbols, name, strlen(name)) = address;
    return address;
}

static int64_t size_of(const importer *m, const sp_go_value *value) {
    if (!value || value->is_tuple)
        return 0;
    return value->shapes.at[0].kind == 'p' ? m->pair->head.pointer_size : value->shapes.at[0].size;
}

static sp_value *make(importer *m, const sp_go_value *value) {
    SP_VEC(sp_value *) leaves = {0};
    for (uint32_t i = 0; i < value->args.count; i++) {
        sp_value *part = sp_go_operand(m, value, i, NULL);
        for (uint32_t j = 0; size_of(m, value->args.at[i]) && j < sp_go_leaf_count(part); j++) {
            sp_value *leaf = sp_go_leaf(m, part, j);
            SP_PUSH(m->arena, leaves, leaf);
        }
    }
    sp_go_shape shape = value->shapes.at[0];
    if (leaves.count != (shape.kind == 'a' ? shape.leaves.count : 1))
        return sp_go_give_up(m, value, "its parts do not fit its type");
    // A constant's type may be wider than its place.
    for (uint32_t i = 0; shape.kind == 'a' && i < leaves.count; i++) {
        const sp_type *type = sp_go_shape_type(m, shape.leaves.at[i]);
        if (leaves.at[i]->type->size != type->size)
            leaves.at[i] = sp_go_coerce(m, leaves.at[i], type);
    }
    return sp_go_join_leaves(m, leaves.at, leaves.count);
}

static sp_value *part_at(importer *m, const sp_go_value *value, int64_t offset) {
    sp_value *whole = sp_go_operand(m, value, 0, NULL);
    const sp_go_value *source = value->args.count ? value->args.at[0] : NULL;
    int64_t size = size_of(m, value);
    if (!offset && size == size_of(m, source))
        return whole;
    sp_go_shape shape = size_of(m, source) ? source->shapes.at[0] : (sp_go_shape){0};
    if (shape.kind != 'a' || sp_go_leaf_count(whole) != shape.leaves.count)
        return sp_go_give_up(m, value, "it is part of a value that is too large");
    SP_VEC(sp_value *) leaves = {0};
    for (uint32_t i = 0; i < shape.leaves.count; i++) {
        if (shape.leaves.at[i].offset < offset || shape.leaves.at[i].offset - offset >= size)
            continue;
        sp_value *leaf = sp_go_leaf(m, whole, i);
        SP_PUSH(m->arena, leaves, leaf);
    }
    return sp_go_join_leaves(m, leaves.at, leaves.count);
}

// Rules know that a length is not negative, and no more than the capacity.
static void know_length(importer *m, const sp_go_value *value, sp_value *length) {
    if (!m->rewrites || m->which != SP_GO_BEFORE || length->op == SP_OP_CONST ||
        length->type != m->word)
        return;
    sp_go_assume(m, sp_go_compare(m, SP_SLE, sp_go_constant(m, m->word, 0), length));
    sp_value *slice = sp_go_operand(m, value, 0, NULL);
    if (sp_go_is(value, "SliceCap") && sp_go_leaf_count(slice) == 3)
        sp_go_assume(
            m, sp_go_compare(m, SP_ULE, sp_go_coerce(m, sp_go_leaf(m, slice, 1), m->word), length));
}

// Each is a word, or half of a complex number.
static const struct {
    const char *op;
    int64_t index;
    bool is_length;
} parts[] = {{"StringPtr", 0, false},   {"StringLen", 1, true},
             {"SlicePtr", 0, false},    {"SlicePtrUnchecked", 0, false},
             {"SliceLen", 1, true},     {"SliceCap", 2, true},
             {"ITab", 0, false},        {"IData", 1, false},
             {"ComplexReal", 0, false}, {"ComplexImag", 1, false}};

static bool is_make(const char *op) {
    static const char *const stems[] = {"StringMake",  "SliceMake",  "IMake",
                                        "ComplexMake", "StructMake", "ArrayMake"};
    for (size_t i = 0; i < SP_COUNT_OF(stems); i++)
        if (!strncmp(op, stems[i], strlen(stems[i])))
            return true;
    return false;
}

sp_value *sp_go_aggregate_op(importer *m, const sp_go_value *value) {
    if (value->is_tuple)
        return NULL;
    if (is_make(value->op))
        return make(m, value);
    if (sp_go_is(value, "ConstSlice") || sp_go_is(value, "ConstInterface"))
        return sp_go_constant(m, sp_go_type_of(m, value), 0);
    if (sp_go_is(value, "ConstString") && string_length(value->aux) >= 0) {
        sp_value *leaves[] = {sp_go_string_data(m, value->aux),
                              sp_go_constant(m, m->word, string_length(value->aux))};
        return sp_go_join_leaves(m, leaves, SP_COUNT_OF(leaves));
    }
    // Without an offset, its operand has the type of the one word that an interface held.
    if (sp_go_is(value, "StructSelect"))
        return part_at(m, value, *value->aux == 'f' ? strtoll(value->aux + 1, NULL, 10) : 0);
    if (sp_go_is(value, "ArraySelect"))
        return part_at(m, value, (int64_t)((uint64_t)value->aux_int * (uint64_t)size_of(m, value)));
    for (size_t i = 0; i < SP_COUNT_OF(parts); i++) {
        if (!sp_go_is(value, parts[i].op))
            continue;
        sp_value *part =
            part_at(m, value, (int64_t)((uint64_t)parts[i].index * (uint64_t)size_of(m, value)));
        if (parts[i].is_length)
            know_length(m, value, part);
        return part;
    }
    return NULL;
}
