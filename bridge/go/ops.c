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

bool sp_go_is_input(const sp_go_value *value) {
    return !value->args.count && !is_constant(value) && !sp_go_is_memory(value) &&
           !sp_go_is(value, "Const32F") && !sp_go_is(value, "SP") && !sp_go_is(value, "SB") &&
           value->shapes.count && value->shapes.at[0].kind != 'v' && !strpbrk(value->traits, "csn");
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

static sp_value *convert(importer *m, const sp_go_value *value) {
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
    if (tuple->type->kind != SP_TYPE_STRUCT && !index)
        return tuple;
    if (index >= tuple->type->count)
        return sp_go_give_up(m, value, "its tuple has no such member");
    sp_value *member = EMIT(m, EXTRACT, tuple->type->fields[index].type, tuple);
    member->aux = index;
    return member;
}

static sp_value *offset_pointer(importer *m, const sp_go_value *value) {
    return sp_go_offset(m, sp_go_operand(m, value, 0, m->pointer), value->aux_int);
}

static sp_value *add_pointer(importer *m, const sp_go_value *value) {
    sp_value *base = sp_go_operand(m, value, 0, m->pointer);
    sp_value *index = sp_go_operand(m, value, 1, m->word);
    for (uint32_t i = 0; index->op == SP_OP_ADD && i < 2; i++)
        if (index->args[i]->op == SP_OP_CONST)
            return sp_go_offset(m, EMIT(m, PTRADD, m->pointer, base, index->args[!i]),
                                (int64_t)sp_const_bits(index->args[i]));
    return EMIT(m, PTRADD, m->pointer, base, index);
}

static sp_value *compare_pointers(importer *m, const sp_go_value *value) {
    sp_value *left = sp_go_operand(m, value, 0, m->pointer);
    sp_value *right = sp_go_is(value, "IsNonNil") ? sp_go_constant(m, m->pointer, 0)
                                                  : sp_go_operand(m, value, 1, m->pointer);
    sp_value *truth = sp_go_compare(m, sp_go_is(value, "EqPtr") ? SP_EQ : SP_NE, left, right);
    return EMIT(m, ZEXT, sp_go_bytes_type(m, 1), truth);
}

static sp_value *choose(importer *m, const sp_go_value *value) {
    const sp_type *type = sp_go_type_of(m, value);
    sp_value *yes = sp_go_operand(m, value, 0, type), *no = sp_go_operand(m, value, 1, type);
    sp_value *flag = sp_go_operand(m, value, 2, sp_go_bytes_type(m, 1));
    sp_value *truth = sp_go_compare(m, SP_NE, flag, sp_go_constant(m, flag->type, 0));
    return EMIT(m, SELECT, type, truth, yes, no);
}

static sp_value *load(importer *m, const sp_go_value *value) {
    const sp_type *type = sp_go_type_of(m, value);
    if (!value->is_tuple && value->shapes.at[0].kind == 'i' && !value->shapes.at[0].size)
        return sp_go_constant(m, type, 0);
    sp_value *address = sp_go_operand(m, value, 0, m->pointer);
    int64_t wider = m->which == SP_GO_BEFORE ? sp_go_safe_widening(m, value) : 0;
    // This unused load tells the checker what the type says: those bytes can be read.
    if (wider)
        EMIT(m, LOAD, sp_go_bytes_type(m, wider), address);
    return EMIT(m, LOAD, type, address);
}

static sp_value *store(importer *m, const sp_go_value *value) {
    int64_t size = sp_go_stored_size(value);
    if (!size)
        return strcmp(value->aux, "t0") ? sp_go_give_up(m, value, "it has no size") : NULL;
    sp_value *address = sp_go_operand(m, value, 0, m->pointer);
    sp_value *stored = sp_go_operand(m, value, 1, NULL);
    if (stored->type->size != (uint64_t)size)
        stored = sp_go_coerce(m, stored, sp_go_bytes_type(m, size));
    return sp_go_store_in_pieces(m, value, address, stored);
}

static sp_value *clear(importer *m, const sp_go_value *value) {
    sp_value *address = sp_go_operand(m, value, 0, m->pointer);
    sp_value *byte = sp_go_constant(m, sp_go_bytes_type(m, 1), 0);
    return EMIT(m, FILL, &sp_void_type, address, byte, sp_go_constant(m, m->word, value->aux_int));
}

// Up to this size a Move loads all before it stores, and may be an inlined memmove.
static int64_t largest_overlapping_move(const char *arch) {
    if (!strcmp(arch, "arm64"))
        return 64;
    return !strcmp(arch, "amd64") ? 16 : 8;
}

static sp_value *move(importer *m, const sp_go_value *value) {
    sp_value *args[3] = {sp_go_operand(m, value, 0, m->pointer)};
    args[1] = sp_go_operand(m, value, 1, m->pointer);
    args[2] = sp_go_constant(m, m->word, value->aux_int);
    sp_op op = value->aux_int > largest_overlapping_move(m->pair->head.arch) ? SP_OP_MEMCPY
                                                                             : SP_OP_MEMMOVE;
    return sp_go_emit(m, op, &sp_void_type, 3, args);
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
    {"SelectN", select_member},
    {"Select0", select_member},
    {"Select1", select_member},
    {"Copy", first_operand},
    {"CvtBoolToUint8", first_operand},
    {"Convert", convert},
    {"AddPtr", add_pointer},
    {"EqPtr", compare_pointers},
    {"NeqPtr", compare_pointers},
    {"IsNonNil", compare_pointers},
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
    if (*value->aux != 'g' || !value->args.at[0] || !sp_go_is(value->args.at[0], "SB"))
        return NULL;
    int64_t size = value->shapes.at[0].kind == 'p' ? value->shapes.at[0].size : 0;
    return sp_go_offset(m, sp_go_global(m, value->aux + 1, size, SP_GLOBAL_EXTERNAL),
                        value->aux_int);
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
