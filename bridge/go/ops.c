// One Go value as IR: constants, addresses, and the generic memory ops.
#include <stdlib.h>

#include "bridge/go/importer.h"

enum { MOST_NESTING = 4000 };

uint32_t sp_go_operand_count(const sp_go_value *value) {
    const sp_go_value *last = value->args.count ? value->args.at[value->args.count - 1] : NULL;
    return value->args.count - (last && sp_go_is_memory(last) && !last->is_tuple);
}

sp_value *sp_go_operand(importer *m, const sp_go_value *value, uint32_t index,
                        const sp_type *type) {
    sp_value *operand = index < value->args.count && value->args.at[index]
                            ? sp_go_translate(m, value->args.at[index])
                            : NULL;
    if (!operand || operand->type->kind == SP_TYPE_VOID)
        operand = sp_go_give_up(m, value, "an operand has no value");
    return type ? sp_go_coerce(m, operand, type) : operand;
}

int64_t sp_go_stored_size(const sp_go_value *value) {
    bool is_store = value && value->live && sp_go_is(value, "Store") && value->args.count == 3;
    int64_t size = is_store && *value->aux == 't' ? strtoll(value->aux + 1, NULL, 10) : 0;
    return size > 0 ? size : 0;
}

bool sp_go_is_stack_pointer(const sp_go_value *value) {
    return value && (sp_go_is(value, "SP") || sp_go_is(value, "SPanchored"));
}

static bool is_constant(const sp_go_value *value) {
    static const char *const ops[] = {"Const8",    "Const16",   "Const32",  "Const64",
                                      "Const64F",  "ConstBool", "ConstNil", "MOVLconst",
                                      "MOVQconst", "MOVDconst"};
    for (size_t i = 0; !value->args.count && i < SP_COUNT_OF(ops); i++)
        if (sp_go_is(value, ops[i]))
            return !value->is_tuple;
    return false;
}

static bool is_empty(const sp_go_value *value) {
    return !value->is_tuple && value->shapes.at[0].kind == 'i' && !value->shapes.at[0].size;
}

bool sp_go_is_input(const sp_go_value *value) {
    return !value->args.count && strncmp(value->op, "Const", strlen("Const")) != 0 &&
           !is_empty(value) && !is_constant(value) && !sp_go_is_memory(value) &&
           !sp_go_is(value, "SP") && !sp_go_is(value, "SB") && value->shapes.count &&
           value->shapes.at[0].kind != 'v' && !strpbrk(value->traits, "csn");
}

static sp_value *narrow_float(importer *m, const sp_go_value *value) {
    union {
        int64_t bits;
        double number;
    } wide = {value->aux_int};
    union {
        float number;
        uint32_t bits;
    } narrow = {(float)wide.number};
    return sp_go_constant(m, sp_go_bytes_type(m, 4), narrow.bits);
}

static sp_value *first_operand(importer *m, const sp_go_value *value) {
    return sp_go_is_memory(value) ? NULL : sp_go_operand(m, value, 0, NULL);
}

static sp_value *truth_as_number(importer *m, const sp_go_value *value) {
    sp_value *truth = sp_go_operand(m, value, 0, sp_go_bytes_type(m, 1));
    sp_go_know_truth(m, truth);
    return truth;
}

static sp_value *goroutine(importer *m, const sp_go_value *value) {
    sp_value *own = sp_go_unknown_op(m, value);
    sp_go_know_not_nil(m, own);
    return own;
}

static sp_value *convert(importer *m, const sp_go_value *value) {
    sp_go_note_unknown(m, value); // which object a pointer then has
    return sp_go_operand(m, value, 0, sp_go_type_of(m, value));
}

static sp_value *stack_pointer(importer *m, const sp_go_value *value) {
    return m->area ? m->area : sp_go_give_up(m, value, "the frame has no argument area");
}

static sp_value *zero(importer *m, const sp_go_value *value) {
    (void)value;
    return sp_go_constant(m, m->word, 0);
}

static sp_value *select_member(importer *m, const sp_go_value *value) {
    if (sp_go_is_memory(value))
        return NULL;
    sp_value *tuple = sp_go_operand(m, value, 0, NULL);
    uint64_t index =
        sp_go_is(value, "SelectN") ? (uint64_t)value->aux_int : sp_go_is(value, "Select1");
    const sp_go_value *source = value->args.count ? value->args.at[0] : NULL;
    if (source && source->shapes.count - sp_go_is_memory(source) == 1 && !index)
        return tuple;
    if (tuple->type->kind != SP_TYPE_STRUCT || index >= tuple->type->count)
        return sp_go_give_up(m, value, "its tuple has no such member");
    return sp_go_leaf(m, tuple, (uint32_t)index);
}

static sp_value *offset_pointer(importer *m, const sp_go_value *value) {
    return sp_go_offset(m, sp_go_operand(m, value, 0, m->pointer), value->aux_int);
}

static sp_value *add_pointer(importer *m, const sp_go_value *value) {
    sp_value *base = sp_go_operand(m, value, 0, m->pointer);
    return sp_go_advance(m, base, sp_go_operand(m, value, 1, m->word));
}

static sp_value *index_pointer(importer *m, const sp_go_value *value) {
    sp_value *base = sp_go_operand(m, value, 0, m->pointer);
    sp_value *index = sp_go_operand(m, value, 1, m->word);
    int64_t size = value->is_tuple ? 0 : value->shapes.at[0].size;
    if (index->op == SP_OP_CONST)
        return sp_go_offset(m, base, (int64_t)((uint64_t)sp_const_bits(index) * (uint64_t)size));
    return sp_go_advance(
        m, base,
        size == 1 ? index : EMIT(m, MUL, m->word, index, sp_go_constant(m, m->word, size)));
}

static sp_value *compare_pointers(importer *m, const sp_go_value *value) {
    sp_value *left = sp_go_operand(m, value, 0, m->pointer);
    sp_value *right = sp_go_is(value, "IsNonNil") ? sp_go_constant(m, m->pointer, 0)
                                                  : sp_go_operand(m, value, 1, m->pointer);
    sp_value *truth = sp_go_compare(m, sp_go_is(value, "EqPtr") ? SP_EQ : SP_NE, left, right);
    return EMIT(m, ZEXT, sp_go_bytes_type(m, 1), truth);
}

// Go compares only the first words of interfaces and slices in this way.
static sp_value *compare_heads(importer *m, const sp_go_value *value) {
    sp_value *left = sp_go_leaf(m, sp_go_operand(m, value, 0, NULL), 0);
    sp_value *right = sp_go_leaf(m, sp_go_operand(m, value, 1, NULL), 0);
    left = sp_go_coerce(m, left, m->pointer);
    right = sp_go_coerce(m, right, m->pointer);
    sp_value *truth = sp_go_compare(m, *value->op == 'E' ? SP_EQ : SP_NE, left, right);
    return EMIT(m, ZEXT, sp_go_bytes_type(m, 1), truth);
}

static sp_value *choose(importer *m, const sp_go_value *value) {
    const sp_type *type = sp_go_type_of(m, value);
    sp_value *yes = sp_go_operand(m, value, 0, type), *no = sp_go_operand(m, value, 1, type);
    sp_value *flag = sp_go_operand(m, value, 2, sp_go_bytes_type(m, 1));
    sp_go_know_truth(m, flag);
    sp_value *truth = sp_go_compare(m, SP_NE, flag, sp_go_constant(m, flag->type, 0));
    return EMIT(m, SELECT, type, truth, yes, no);
}

static sp_value *tagged(importer *m, const sp_go_value *value, sp_value *access) {
    sp_go_tag_access(m, access, value);
    return access;
}

static sp_value *load(importer *m, const sp_go_value *value) {
    const sp_type *type = sp_go_type_of(m, value);
    sp_value *address = sp_go_operand(m, value, 0, m->pointer);
    sp_value *known = type == m->word || type == m->pointer ? sp_go_known_word(m, address) : NULL;
    if (known)
        return sp_go_coerce(m, known, type);
    sp_go_note_read(m, value, address);
    if (!value->is_tuple && value->shapes.at[0].kind == 'a') {
        sp_go_shape shape = value->shapes.at[0];
        sp_value **leaves = SP_NEW_ARRAY(m->arena, sp_value *, shape.leaves.count);
        for (uint32_t i = 0; i < shape.leaves.count; i++) {
            sp_value *place = sp_go_offset(m, address, shape.leaves.at[i].offset);
            leaves[i] =
                tagged(m, value, EMIT(m, LOAD, sp_go_shape_type(m, shape.leaves.at[i]), place));
        }
        return sp_go_join_leaves(m, leaves, shape.leaves.count);
    }
    int64_t wider = m->which == SP_GO_BEFORE && !m->rewrites ? sp_go_safe_widening(m, value) : 0;
    // This unused load tells the checker what the type says: those bytes can be read.
    if (wider)
        EMIT(m, LOAD, sp_go_bytes_type(m, wider), address);
    return tagged(m, value, EMIT(m, LOAD, type, address));
}

static sp_value *clear(importer *m, const sp_go_value *value) {
    sp_value *address = sp_go_operand(m, value, 0, m->pointer);
    sp_value *byte = sp_go_constant(m, sp_go_bytes_type(m, 1), 0);
    return tagged(
        m, value,
        EMIT(m, FILL, &sp_void_type, address, byte, sp_go_constant(m, m->word, value->aux_int)));
}

// Up to this size a Move loads all before it stores, and may be an inlined memmove.
static int64_t largest_overlapping_move(const char *arch) {
    if (!strcmp(arch, "arm64"))
        return 64;
    return !strcmp(arch, "amd64") ? 16 : 8;
}

static sp_value *copy(importer *m, const sp_go_value *value, sp_value *source, int64_t size) {
    sp_value *args[] = {sp_go_operand(m, value, 0, m->pointer), source,
                        sp_go_constant(m, m->word, size)};
    sp_go_note_read(m, value, source);
    sp_op op = size > largest_overlapping_move(m->pair->head.arch) ? SP_OP_MEMCPY : SP_OP_MEMMOVE;
    return sp_go_emit(m, op, &sp_void_type, 3, args);
}

static sp_value *move(importer *m, const sp_go_value *value) {
    return copy(m, value, sp_go_operand(m, value, 1, m->pointer), value->aux_int);
}

// A value that is moved as a whole is loaded right ahead of its store, or of its variable's VarDef.
static bool is_move(const sp_go_value *store) {
    const sp_go_value *loaded = store->args.at[1], *state = store->args.at[2];
    if (!loaded || !state || !sp_go_is(loaded, "Load") || loaded->is_tuple ||
        loaded->shapes.at[0].mark != 'M' || loaded->args.count != 2)
        return false;
    return loaded->args.at[1] == state ||
           (sp_go_is(state, "VarDef") && loaded->args.at[1] == sp_go_memory_arg(state));
}

static sp_value *store(importer *m, const sp_go_value *value) {
    int64_t size = sp_go_stored_size(value);
    if (!size)
        return strcmp(value->aux, "t0") ? sp_go_give_up(m, value, "it has no size") : NULL;
    if (is_move(value))
        return copy(m, value, sp_go_operand(m, value->args.at[1], 0, m->pointer), size);
    sp_value *address = sp_go_operand(m, value, 0, m->pointer);
    sp_value *stored = sp_go_operand(m, value, 1, NULL);
    const sp_go_value *source = value->args.at[1];
    if (source && !source->is_tuple && source->shapes.at[0].kind == 'a') {
        sp_go_shape shape = source->shapes.at[0];
        if (shape.mark == 'M')
            sp_go_note_unknown(m, value);
        stored = sp_go_coerce(m, stored, sp_go_shape_type(m, shape));
        sp_go_note_store(m, stored);
        sp_go_spoil_padding(m, address, shape);
        for (uint32_t i = 0; i < shape.leaves.count; i++)
            tagged(m, value,
                   EMIT(m, STORE, &sp_void_type,
                        sp_go_offset(m, address, shape.leaves.at[i].offset),
                        sp_go_leaf(m, stored, i)));
        return shape.size == size ? NULL : sp_go_give_up(m, value, "its value has another size");
    }
    sp_go_note_store(m, stored);
    if (stored->type->size != (uint64_t)size || !sp_type_is_scalar(stored->type))
        stored = sp_go_coerce(m, stored, sp_go_bytes_type(m, size));
    return tagged(m, value,
                  m->rewrites ? EMIT(m, STORE, &sp_void_type, address, stored)
                              : sp_go_store_in_pieces(m, value, address, stored));
}

// The block's end takes the operands of MakeResult.
static sp_value *nothing(importer *m, const sp_go_value *value) {
    (void)m, (void)value;
    return NULL;
}

static const struct {
    const char *op;
    sp_value *(*translate)(importer *m, const sp_go_value *value);
} handlers[] = {
    {"OffPtr", offset_pointer},
    {"Store", store},
    {"Load", load},
    {"Dereference", load},
    {"PtrIndex", index_pointer},
    {"SelectN", select_member},
    {"Select0", select_member},
    {"Select1", select_member},
    {"Copy", first_operand},
    {"CvtBoolToUint8", truth_as_number},
    {"GetG", goroutine},
    {"Convert", convert},
    {"AddPtr", add_pointer},
    {"EqPtr", compare_pointers},
    {"NeqPtr", compare_pointers},
    {"IsNonNil", compare_pointers},
    {"EqInter", compare_heads},
    {"NeqInter", compare_heads},
    {"EqSlice", compare_heads},
    {"NeqSlice", compare_heads},
    {"CondSelect", choose},
    {"Zero", clear},
    {"Move", move},
    {"VarDef", sp_go_var_def},
    {"MakeResult", nothing},
    {"InitMem", nothing},
    {"VarLive", sp_go_var_live},
    {"KeepAlive", sp_go_keep_alive},
    {"Const32F", narrow_float},
    {"SP", stack_pointer},
    {"SPanchored", stack_pointer},
    {"SB", zero},
};

// Addr and LocalAddr, and what they are lowered to. NULL for any other op.
static sp_value *symbol_address(importer *m, const sp_go_value *value) {
    if (!sp_go_has(value->traits, 'a') || sp_go_operand_count(value) != 1 || value->is_tuple)
        return NULL;
    if (value->var && sp_go_is_stack_pointer(value->args.at[0]))
        return sp_go_offset(m, m->vars[value->var->index], value->aux_int);
    if (*value->aux == 's')
        return sp_go_offset(m, sp_go_string_data(m, value->aux), value->aux_int);
    if (*value->aux != 'g' || !value->args.at[0] || !sp_go_is(value->args.at[0], "SB"))
        return NULL;
    int64_t size = value->shapes.at[0].kind == 'p' ? value->shapes.at[0].size : 0;
    sp_value *address = sp_go_has(value->traits, 'o')
                            ? sp_go_known_symbol(m, value->aux + 1, size)
                            : sp_go_global(m, value->aux + 1, size, SP_GLOBAL_EXTERNAL);
    return sp_go_offset(m, address, value->aux_int);
}

static sp_value *constant(importer *m, const sp_go_value *value) {
    const sp_type *type = sp_go_type_of(m, value);
    if (type->kind == SP_TYPE_INT)
        return sp_go_constant(m, type, value->aux_int);
    return sp_go_coerce(m, sp_go_constant(m, m->word, value->aux_int), type);
}

static sp_value *dispatch(importer *m, const sp_go_value *value) {
    if (is_constant(value))
        return constant(m, value);
    if (is_empty(value) && !strpbrk(value->traits, "csn"))
        return sp_go_constant(m, sp_go_type_of(m, value), 0);
    if (sp_go_is_input(value)) {
        const char *name = sp_go_op_name(m, value);
        return sp_map_get(&m->params, name, strlen(name));
    }
    if (sp_go_has(value->traits, 'c'))
        return sp_go_call(m, value);
    if (sp_go_has(value->traits, 'n'))
        return sp_go_nil_check(m, value);
    for (size_t i = 0; i < SP_COUNT_OF(handlers); i++)
        if (sp_go_is(value, handlers[i].op))
            return handlers[i].translate(m, value);
    sp_value *result = symbol_address(m, value);
    result = result ? result : sp_go_aggregate_op(m, value);
    result = result ? result : sp_go_arithmetic(m, value);
    result = result ? result : sp_go_frame_access(m, value);
    return result ? result : sp_go_unknown_op(m, value);
}

sp_value *sp_go_translate(importer *m, const sp_go_value *value) {
    if (m->values[value->id] || m->obstacle)
        return m->values[value->id];
    bool is_floating = !value->args.count || sp_go_is_stack_pointer(value);
    if (!is_floating && value->block != m->block)
        return sp_go_give_up(m, value, "it is used where it may not have run");
    if (m->nesting == MOST_NESTING)
        return sp_go_give_up(m, value, "its operands nest too deeply");
    sp_position outer = m->position;
    m->position = value->position;
    m->nesting++;
    uint32_t first_new = m->func->value_limit;
    sp_value *result = dispatch(m, value);
    m->nesting--;
    m->position = outer;
    if (result && result->id >= first_new && !result->name && result->op != SP_OP_CONST &&
        result->op != SP_OP_GLOBAL)
        result->name = sp_format(m->arena, "v%u", value->id);
    if (!is_floating)
        m->values[value->id] = result;
    return result;
}
