// Nothing here is trusted: an example is shown only once the real pass has been run on it, and the
// checker has refuted the result.
#include "verify/rules/example.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/ir/edit.h"
#include "core/ir/validate.h"

enum { MAX_WORDS = 64, LARGEST = 1 << 20 };

// What to try, in order, for the inputs whose names end in this way.
static const struct wish {
    const char *ending;
    int64_t low, high;
} wishes[] = {
    {"machine.mask", -1, -1}, {"machine.mask", UINT32_MAX, UINT32_MAX},
    {".unmodelled", 0, 0},    {".ordered", 0, 0},
    {".atomic", 0, 0},        {".is_volatile", 0, 0},
    {".nontemporal", 0, 0},   {".exact", 1, 1},
    {".may_write", 0, 0},     {".may_leave", 0, 0},
    {".kind", 1, 1},          {".kind", 1, 4},
    {".size", 1, 8},          {".size", 1, LARGEST},
    {".offset", 0, 16},       {".offset", -LARGEST, LARGEST},
    {".lo", 0, 16},           {".lo", -LARGEST, LARGEST},
    {".hi", 0, 32},           {".hi", -LARGEST, LARGEST},
    {"offset", 0, 16},        {"by", 0, LARGEST},
    {".align", 1, 1},         {".align", 1, 16},
    {".width", 64, 64},       {".shift", 0, 56},
};

static bool ends_with(const char *name, const char *ending) {
    size_t length = strlen(name);
    return length >= strlen(ending) && strcmp(name + length - strlen(ending), ending) == 0;
}

static sp_term granted(sp_encoder *encoder, sp_term input, const struct wish *wish) {
    if (!input->width)
        return wish->low ? input : sp_t_not(&encoder->terms, input);
    return sp_encode_between(encoder, input, wish->low, wish->high);
}

static bool grant(sp_solver *solver, sp_terms *t, sp_query *query, sp_term wished) {
    sp_query with = *query;
    with.formula = sp_t_and(t, query->formula, wished);
    bool holds = with.formula == query->formula || sp_solve(solver, &with) == SP_SAT;
    query->formula = holds ? with.formula : query->formula;
    return holds;
}

bool sp_find_plain_model(sp_solver *solver, sp_encoder *encoder, const sp_claim *claim,
                         double deadline) {
    sp_terms *t = &encoder->terms;
    double started = sp_cpu_now();
    sp_query query = {.formula = encoder->failure, .deadline = deadline};
    const sp_expr *hope = sp_claim_clause(claim, "hope");
    if (hope && hope->is_flag)
        grant(solver, t, &query, sp_encode(encoder, hope));
    for (const struct wish *wish = wishes; wish < wishes + SP_COUNT_OF(wishes); wish++) {
        sp_term all = sp_t_bool(t, true);
        for (uint32_t i = 0; i < encoder->inputs.count; i++)
            if (ends_with(encoder->inputs.at[i].name, wish->ending))
                all = sp_t_and(t, all, granted(encoder, encoder->inputs.at[i].term, wish));
        if (grant(solver, t, &query, all))
            continue;
        for (uint32_t i = 0; i < encoder->inputs.count; i++)
            if (ends_with(encoder->inputs.at[i].name, wish->ending))
                grant(solver, t, &query, granted(encoder, encoder->inputs.at[i].term, wish));
    }
    query.want_model = true;
    query.deadline += deadline - started;
    return sp_solve(solver, &query) == SP_SAT;
}

typedef struct builder {
    sp_module *module;
    sp_func *func;
    sp_place end;
    sp_map bases, sources;
    SP_VEC(sp_value *) seen; // what a last call is shown
    uint8_t next_byte;
} builder;

static sp_value *new_param(builder *b, const char *name, const sp_type *type) {
    return sp_add_param(b->func, name, type, NULL);
}

static sp_value *global(builder *b, const char *name, uint32_t flags) {
    sp_global *found = sp_module_global(b->module, name);
    if (!found)
        found = sp_module_add_global(b->module, name, flags ? 0 : 64, flags ? 1 : 16);
    found->flags = flags;
    sp_value *value = sp_emit(b->end, SP_OP_GLOBAL, sp_ptr_type(b->module), 0, NULL);
    value->global = found;
    return value;
}

static sp_value *call(builder *b, const char *callee, uint32_t count, sp_value *const *args) {
    sp_value *function = global(b, callee, SP_GLOBAL_FUNCTION);
    sp_value *made = sp_emit(b->end, SP_OP_CALL, &sp_void_type, count + 1, NULL);
    made->args[0] = function;
    for (uint32_t i = 0; i < count; i++)
        made->args[i + 1] = args[i];
    return made;
}

static sp_value *new_object(builder *b, const sp_base_facts *base) {
    static const sp_attrs noalias = {.flags = SP_ATTR_NOALIAS};
    static const sp_attrs lent[] = {{0}, {.flags = SP_ATTR_NOCAPTURE}};
    const sp_type *pointer = sp_ptr_type(b->module);
    if (base->kind == SP_IS_STATIC)
        return global(b, sp_module_global(b->module, "g") ? "h" : "g", 0);
    if (base->kind == SP_IS_UNKNOWN)
        return SP_EMIT(b->end, SP_OP_LOAD, pointer, new_param(b, "holder", pointer));
    if (base->kind < SP_IS_ESCAPED)
        return sp_add_param(b->func, "p", pointer, base->kind == SP_IS_NOALIAS ? &noalias : NULL);
    sp_value *local = sp_emit(b->end, SP_OP_LOCAL, pointer, 0, NULL);
    local->aux = 64;
    local->align = 16;
    if (base->kind != SP_IS_PRIVATE)
        call(b, "keep", 1, &local)->arg_attrs = base->kind == SP_IS_LENT ? lent : NULL;
    return local;
}

static sp_value *offset_constant(builder *b, uint64_t offset) {
    return sp_emit_const(b->end, sp_int_type(b->module, b->module->pointer_bits), offset);
}

// A second base in one object lies at an unknown offset from the first.
static sp_value *base_pointer(builder *b, const sp_base_facts *base) {
    uint64_t key[] = {base->id, 0, 0}, object_key[] = {base->object, base->kind, 1};
    sp_value *pointer = sp_map_get(&b->bases, key, sizeof key);
    if (pointer)
        return pointer;
    pointer = base->kind >= SP_IS_STATIC ? sp_map_get(&b->bases, object_key, sizeof key) : NULL;
    pointer = pointer ? SP_EMIT(b->end, SP_OP_PTRADD, pointer->type, pointer,
                                new_param(b, "i", sp_int_type(b->module, pointer->type->bits)))
                      : new_object(b, base);
    *sp_map_slot(&b->func->arena, &b->bases, key, sizeof key) = pointer;
    *sp_map_slot(&b->func->arena, &b->bases, object_key, sizeof key) = pointer;
    return pointer;
}

static sp_value *address(builder *b, const sp_place_facts *place) {
    sp_value *base = base_pointer(b, &place->base);
    if (!place->offset)
        return base;
    sp_value *offset = offset_constant(b, place->offset);
    return SP_EMIT(b->end, SP_OP_PTRADD, base->type, base, offset);
}

static const sp_type *type_of(builder *b, const sp_place_facts *place) {
    uint64_t size = place->size && place->size <= 64 ? place->size : 1;
    return sp_int_type(b->module, (uint32_t)size * 8);
}

static uint64_t claimed_align(const sp_place_facts *place) {
    return place->align > 1 && place->align <= 64 && !(place->align & (place->align - 1))
               ? place->align
               : 0;
}

static sp_value *block_write(builder *b, const sp_op_facts *op) {
    sp_value *to = address(b, &op->to);
    sp_value *from = op->code == SP_OP_FILL
                         ? sp_emit_const(b->end, sp_int_type(b->module, 8), ++b->next_byte)
                         : address(b, &op->from);
    sp_value *length = op->to.exact ? offset_constant(b, op->to.size)
                                    : new_param(b, "n", sp_int_type(b->module, to->type->bits));
    sp_value *write = SP_EMIT(b->end, (sp_op)op->code, &sp_void_type, to, from, length);
    write->source_align = op->code == SP_OP_FILL ? 0 : claimed_align(&op->from);
    return write;
}

static void add_access(builder *b, const sp_op_facts *op) {
    const sp_place_facts *place = op->code == SP_OP_LOAD ? &op->from : &op->to;
    sp_value *access;
    if (op->code == SP_OP_LOAD) {
        access = SP_EMIT(b->end, SP_OP_LOAD, type_of(b, place), address(b, place));
        SP_PUSH(&b->func->arena, b->seen, access);
    } else if (op->code == SP_OP_STORE) {
        sp_value *to = address(b, place);
        access =
            SP_EMIT(b->end, SP_OP_STORE, &sp_void_type, to, new_param(b, "v", type_of(b, place)));
    } else {
        access = block_write(b, op);
    }
    access->align = claimed_align(place);
    access->flags = op->is_volatile ? SP_VOLATILE : 0;
    access->ordering = op->ordered ? SP_SEQ_CST : op->atomic ? SP_UNORDERED : SP_NOT_ATOMIC;
}

static void add_op(builder *b, const sp_op_facts *op) {
    if (op->code == SP_OP_CALL) {
        sp_effects *effects = SP_NEW(&b->module->arena, sp_effects);
        effects->flags = (op->may_read ? 0 : SP_FN_NO_READ) | (op->may_write ? 0 : SP_FN_NO_WRITE) |
                         (op->may_leave ? 0 : SP_FN_NOUNWIND | SP_FN_WILLRETURN);
        effects->flags &= ~(uint32_t)SP_FN_NO_WRITE_HIDDEN;
        call(b, "other", 0, NULL)->effects = effects;
    } else if (op->code == SP_OP_NILCHECK) {
        const sp_type *pointer = sp_ptr_type(b->module);
        SP_EMIT(b->end, SP_OP_NILCHECK, pointer, new_param(b, "checked", pointer));
    } else if (op->code == SP_OP_FENCE) {
        sp_emit(b->end, SP_OP_FENCE, &sp_void_type, 0, NULL)->ordering = SP_SEQ_CST;
    } else if (op->code == SP_OP_LOAD || op->code == SP_OP_STORE || op->code == SP_OP_FILL ||
               op->code == SP_OP_MEMCPY || op->code == SP_OP_MEMMOVE) {
        add_access(b, op);
    }
}

static sp_value *slice(builder *b, const sp_piece_facts *piece, const sp_type *type) {
    const sp_type *wide = sp_int_type(b->module, piece->width ? (uint32_t)piece->width : 64);
    void **source = sp_map_slot(&b->func->arena, &b->sources, &piece->source, sizeof piece->source);
    *source = *source ? *source : new_param(b, "x", wide);
    sp_value *shift = sp_emit_const(b->end, wide, piece->shift);
    sp_value *shifted = SP_EMIT(b->end, SP_OP_ASHR, wide, *source, shift);
    return SP_EMIT(b->end, SP_OP_TRUNC, type, shifted);
}

static void add_piece(builder *b, const sp_piece_facts *piece) {
    const sp_type *type = type_of(b, &piece->at);
    sp_value *to = address(b, &piece->at), *value;
    if (piece->form == SP_IS_SLICE)
        value = slice(b, piece, type);
    else if (piece->form == SP_IS_LOADED)
        value = SP_EMIT(b->end, SP_OP_LOAD, type, address(b, &piece->from));
    else if (piece->form == SP_IS_REPEATED)
        value = sp_emit_const(b->end, type, ~(sp_u128)0 / 255 * (uint8_t)piece->source);
    else
        value = sp_emit_const(b->end, type, piece->bits);
    SP_EMIT(b->end, SP_OP_STORE, &sp_void_type, to, value);
}

static uint64_t input_value(sp_solver *solver, const sp_encoder *encoder, const char *name) {
    sp_term input = sp_map_get(&encoder->by_name, name, strlen(name));
    return input ? (uint64_t)sp_model_value(solver, input) : 0;
}

static void add_example(builder *b, sp_solver *solver, sp_encoder *encoder, sp_meaning example) {
    union {
        uint64_t words[MAX_WORDS];
        sp_op_facts op;
        sp_piece_facts piece;
    } record = {{0}};
    for (uint32_t i = 0; i < example.type->size; i++)
        record.words[i] = (uint64_t)sp_model_value(solver, sp_encode(encoder, example.words[i]));
    if (strcmp(example.type->name, "op") == 0)
        add_op(b, &record.op);
    else
        add_piece(b, &record.piece);
}

sp_module *sp_example_of(sp_solver *solver, sp_encoder *encoder, const sp_claim *claim) {
    uint32_t bits = (uint32_t)__builtin_popcountll(input_value(solver, encoder, "machine.mask"));
    builder b = {.module = sp_module_new(SP_DIALECT_LLVM,
                                         input_value(solver, encoder, "machine.big_endian"),
                                         (bits + 7) / 8 * 8)};
    b.func = sp_module_add_func(b.module, "src", &sp_void_type);
    b.end = (sp_place){sp_add_block(b.func, "entry"), NULL};
    for (uint32_t i = 0; i < claim->expansion.claimed.count; i++)
        if (sp_lexeme_is(claim->expansion.claimed.at[i].label, "example"))
            add_example(&b, solver, encoder, claim->expansion.claimed.at[i].meaning);
    if (b.seen.count)
        call(&b, "observe", b.seen.count, b.seen.at);
    sp_emit(b.end, SP_OP_RETURN, &sp_void_type, 0, NULL);
    sp_thread_memory(b.func);
    if (sp_validate(b.func, &(sp_error){0}))
        return b.module;
    sp_module_free(b.module);
    return NULL;
}
