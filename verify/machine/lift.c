// Blocks are lifted in reverse postorder. A register that a block reads without having written it
// is looked up in its one predecessor, or else gets a phi, whose operands are filled in at the end.
#include "verify/machine/lift.h"

#include "core/ir/cfg.h"
#include "core/ir/edit.h"
#include "core/machine/convention.h"

enum { MOST_DEFINITIONS = 1 << 22 };

typedef struct open_phi {
    sp_value *phi;
    uint32_t variable;
} open_phi;

typedef struct lifter {
    sp_arena arena;
    sp_module *module;
    const sp_mach_func *source;
    sp_func *func;
    const sp_type *integers[65], *call_result; // the former by width, as they are needed
    uint32_t variables;                        // the registers, and then the cells
    sp_value ***definitions;                   // by block id and variable
    sp_block **starting;                       // by place in the code
    uint32_t *first;                           // by block id: that place
    const uint32_t *places;
    SP_VEC(open_phi) phis;
    sp_block *block;
    const sp_instr *instr;
} lifter;

static const sp_effects callee_effects = {.flags = SP_FN_NOUNWIND | SP_FN_NOFREE};

sp_module *sp_lifting_module(bool big_endian) {
    return sp_module_new(SP_DIALECT_GO, big_endian, 64);
}

static const sp_type *integer(lifter *l, uint32_t bits) {
    if (!l->integers[bits])
        l->integers[bits] = sp_int_type(l->module, bits);
    return l->integers[bits];
}

static sp_value *emit(lifter *l, sp_op op, const sp_type *type, uint32_t count,
                      sp_value *const *args) {
    sp_value *value = sp_emit((sp_place){l->block, NULL}, op, type, count, args);
    value->position = (sp_position){l->source->file, l->instr->line};
    return value;
}

#define EMIT(l, op, type, ...)                                                                     \
    emit(l, op, type, SP_COUNT_OF(((sp_value *[]){__VA_ARGS__})), (sp_value *[]){__VA_ARGS__})

static sp_value *constant(lifter *l, uint32_t bits, int64_t number) {
    return sp_emit_const((sp_place){l->block, NULL}, integer(l, bits), (uint64_t)number);
}

static sp_value *resize(lifter *l, sp_value *value, uint32_t bits, sp_op widening) {
    if (value->type->bits == bits)
        return value;
    return EMIT(l, bits < value->type->bits ? SP_OP_TRUNC : widening, integer(l, bits), value);
}

// For ops that do nothing where the constant is 0.
static sp_value *with(lifter *l, sp_op op, sp_value *value, int64_t number) {
    return number ? EMIT(l, op, value->type, value, constant(l, value->type->bits, number)) : value;
}

static sp_value *read_in(lifter *l, sp_block *block, uint32_t variable) {
    sp_block *home = block;
    while (!l->definitions[home->id][variable] && home->preds.count == 1)
        home = home->preds.at[0];
    sp_value **known = &l->definitions[home->id][variable];
    if (!*known) {
        *known = sp_emit((sp_place){home, home->first}, SP_OP_PHI, integer(l, 64),
                         home->preds.count, NULL);
        SP_PUSH(&l->arena, l->phis, (open_phi){*known, variable});
    } else if ((*known)->op == SP_OP_CALL) {
        *known = SP_EMIT(((sp_place){home, (*known)->next}), SP_OP_EXTRACT, integer(l, 64), *known);
        (*known)->aux = sp_result_lane((sp_reg)variable);
    }
    return l->definitions[block->id][variable] = *known;
}

static sp_value *get(lifter *l, uint32_t variable, uint32_t bits) {
    return resize(l, read_in(l, l->block, variable), bits, SP_OP_ZEXT);
}

static void put(lifter *l, uint32_t variable, sp_value *value) {
    l->definitions[l->block->id][variable] = resize(l, value, 64, SP_OP_ZEXT);
}

static sp_value *flexible(lifter *l, uint32_t bits) {
    const sp_instr *in = l->instr;
    if (in->b == SP_NO_REG)
        return constant(l, bits, in->immediate);
    sp_value *value = get(l, in->b, bits);
    return in->shift ? with(l, sp_meaning_of_arithmetic(in->shift), value, in->immediate) : value;
}

// The bits of a word from `shift` up, as many as `piece` has, replaced by those.
static sp_value *with_piece(lifter *l, sp_value *word, sp_value *piece, uint32_t shift) {
    uint32_t end = shift + piece->type->bits;
    sp_value *result = with(l, SP_OP_SHL, resize(l, piece, 64, SP_OP_ZEXT), shift);
    if (shift)
        result = EMIT(l, SP_OP_OR, word->type, result,
                      resize(l, resize(l, word, shift, SP_OP_ZEXT), 64, SP_OP_ZEXT));
    if (end < 64)
        result = EMIT(l, SP_OP_OR, word->type, result,
                      with(l, SP_OP_SHL, with(l, SP_OP_LSHR, word, end), end));
    return result;
}

// Where some bytes lie: at an address, or without one at an offset in the private frame.
typedef struct location {
    sp_value *address;
    uint32_t offset, align;
} location;

static location beyond(lifter *l, location at, uint32_t by) {
    if (!by)
        return at;
    return (location){at.address ? with(l, SP_OP_ADD, at.address, by) : NULL, at.offset + by, 1};
}

static sp_value *pointer_to(lifter *l, location at) {
    sp_value *memory = l->func->params.at[SP_LIFTED_MEMORY];
    return EMIT(l, SP_OP_PTRADD, memory->type, memory, at.address);
}

// The lowest bit of `length` bytes, which start `offset` into a value of `size`.
static uint32_t lowest_bit(const lifter *l, uint32_t offset, uint32_t length, uint32_t size) {
    return 8 * (l->source->big_endian ? size - offset - length : offset);
}

static uint32_t within_cell(uint32_t offset, uint32_t size) {
    return size < 8 - offset % 8 ? size : 8 - offset % 8;
}

static sp_value *load(lifter *l, location at, uint32_t size) {
    const sp_type *type = integer(l, 8 * size);
    sp_value *result = NULL;
    if (at.address) {
        result = EMIT(l, SP_OP_LOAD, type, pointer_to(l, at));
        result->align = at.align;
        return result;
    }
    for (uint32_t done = 0, length; done < size; done += length) {
        uint32_t offset = at.offset + done;
        length = within_cell(offset, size - done);
        sp_value *piece = with(l, SP_OP_LSHR, get(l, SP_REGS + offset / 8, 64),
                               lowest_bit(l, offset % 8, length, 8));
        piece = resize(l, resize(l, piece, 8 * length, SP_OP_ZEXT), 8 * size, SP_OP_ZEXT);
        piece = with(l, SP_OP_SHL, piece, lowest_bit(l, done, length, size));
        result = result ? EMIT(l, SP_OP_OR, type, result, piece) : piece;
    }
    return result;
}

static void store(lifter *l, location at, sp_value *value) {
    uint32_t size = value->type->bits / 8;
    if (at.address)
        EMIT(l, SP_OP_STORE, &sp_void_type, pointer_to(l, at), value)->align = at.align;
    for (uint32_t done = 0, length; !at.address && done < size; done += length) {
        uint32_t offset = at.offset + done, cell = SP_REGS + offset / 8;
        length = within_cell(offset, size - done);
        sp_value *piece = with(l, SP_OP_LSHR, value, lowest_bit(l, done, length, size));
        piece = resize(l, piece, 8 * length, SP_OP_ZEXT);
        put(l, cell,
            length == 8
                ? piece
                : with_piece(l, get(l, cell, 64), piece, lowest_bit(l, offset % 8, length, 8)));
    }
}

// The slots' own rules settle the alignment of an access that names one.
static location locate(lifter *l, sp_address at, uint32_t align) {
    int64_t displacement = at.stepping == SP_POST_STEP ? 0 : sp_displacement(l->source, at);
    if (at.base != SP_NO_REG)
        return (location){with(l, SP_OP_ADD, get(l, at.base, 64), displacement), 0, align};
    if (l->source->slots.at[at.slot].shared)
        return (location){with(l, SP_OP_ADD, l->func->params.at[SP_LIFTED_FRAME], displacement), 0,
                          1};
    return (location){NULL, (uint32_t)displacement, 1};
}

// All of both blocks is read before any is written.
static void lift_block(lifter *l, location at) {
    const sp_instr *in = l->instr;
    if (in->op == SP_M_CLEAR && at.address) {
        sp_value *pointer = pointer_to(l, at), *zero = constant(l, 8, 0);
        EMIT(l, SP_OP_FILL, &sp_void_type, pointer, zero, constant(l, 64, in->count))->align =
            at.align;
        return;
    }
    sp_value *pieces[SP_MAX_BLOCK] = {0};
    location from = in->op == SP_M_XORBLOCK ? locate(l, in->from, 1) : at;
    for (uint32_t done = 0, size = 8; done < in->count; done += size) {
        while (size > in->count - done)
            size /= 2;
        sp_value *own =
            in->op == SP_M_CLEAR ? constant(l, 8 * size, 0) : load(l, beyond(l, at, done), size);
        pieces[done] = in->op == SP_M_CLEAR ? own
                                            : EMIT(l, SP_OP_XOR, own->type, own,
                                                   load(l, beyond(l, from, done), size));
    }
    for (uint32_t done = 0; done < in->count; done++)
        if (pieces[done])
            store(l, beyond(l, at, done), pieces[done]);
}

static bool leaves_slot(const lifter *l, sp_address at, uint32_t align) {
    return at.base == SP_NO_REG && !sp_fits_slot(l->source, at, sp_access_size(l->instr), align);
}

static void lift_access(lifter *l) {
    const sp_instr *in = l->instr;
    if (leaves_slot(l, in->at, in->align) ||
        (in->op == SP_M_XORBLOCK && leaves_slot(l, in->from, 1))) {
        EMIT(l, SP_OP_ASSUME, &sp_void_type, constant(l, 1, 0));
        return;
    }
    location at = locate(l, in->at, in->align);
    uint32_t each = in->bits / 8U;
    if (sp_instr_is(in, SP_I_BLOCK))
        lift_block(l, at);
    else if (in->op == SP_M_STORE)
        store(l, at, flexible(l, in->bits));
    else if (in->op == SP_M_LOAD || in->op == SP_M_LOADS)
        put(l, in->d,
            resize(l, load(l, at, each), 64, in->op == SP_M_LOAD ? SP_OP_ZEXT : SP_OP_SEXT));
    for (uint32_t i = 0; in->op == SP_M_STOREM && i < in->count; i++) {
        location next = beyond(l, at, i * each);
        store(l, next, get(l, in->d + i, in->bits));
    }
    for (uint32_t i = 0; in->op == SP_M_LOADM && i < in->count; i++) {
        sp_value *loaded = load(l, beyond(l, at, i * each), each);
        put(l, in->d + i, each == 8 ? loaded : with_piece(l, get(l, in->d + i, 64), loaded, 0));
    }
    if (in->at.stepping)
        put(l, in->at.base, with(l, SP_OP_ADD, get(l, in->at.base, 64), in->at.displacement));
}

static sp_value *compare(lifter *l, sp_predicate predicate, sp_value *a, sp_value *b) {
    sp_value *truth = EMIT(l, SP_OP_CMP, integer(l, 1), a, b);
    truth->aux = predicate;
    return truth;
}

static sp_value *symbol(lifter *l) {
    sp_global *global = sp_module_global(l->module, l->instr->symbol);
    if (!global) {
        global = sp_module_add_global(l->module, l->instr->symbol, 1, 1);
        global->flags = SP_GLOBAL_FUNCTION | SP_GLOBAL_EXTERNAL;
    }
    sp_value *pointer = emit(l, SP_OP_GLOBAL, sp_ptr_type(l->module), 0, NULL);
    pointer->global = global;
    return pointer;
}

// A symbol may be weak or an alias, so its address may be 0, or that of another.
static sp_value *symbol_address(lifter *l) {
    sp_value *pointer = symbol(l);
    sp_module_global(l->module, l->instr->symbol)->flags |= SP_GLOBAL_UNCERTAIN;
    return EMIT(l, SP_OP_PTRTOINT, integer(l, 64), pointer);
}

static sp_value *result_of(lifter *l) {
    const sp_instr *in = l->instr;
    uint32_t bits = sp_mach_ops[in->op].widths == '-' ? 64 : in->bits;
    sp_value *a = sp_has_operand(in, 'a') ? get(l, in->a, bits) : NULL;
    sp_value *b = sp_has_operand(in, 'b') ? flexible(l, bits) : NULL;
    switch (in->op) {
    case SP_M_CONST:
        return constant(l, 64, in->immediate);
    case SP_M_LEA:
        return locate(l, in->at, 1).address;
    case SP_M_SYMBOL:
        return symbol_address(l);
    case SP_M_MOV:
    case SP_M_CROSS:
    case SP_M_ZEXT:
        return a;
    case SP_M_SEXT:
        return EMIT(l, SP_OP_SEXT, integer(l, 64), a);
    case SP_M_BSWAP:
        return bits == 8 ? a : EMIT(l, SP_OP_BSWAP, integer(l, bits), a);
    case SP_M_SET:
    case SP_M_BRANCH:
        return compare(l, in->condition, a, b);
    case SP_M_SELECT: {
        sp_value *chooser = get(l, in->c, 64);
        return EMIT(l, SP_OP_SELECT, integer(l, 64), compare(l, SP_NE, chooser, constant(l, 64, 0)),
                    a, b);
    }
    default:
        return EMIT(l, sp_meaning_of_arithmetic(in->op), integer(l, bits), a, b);
    }
}

// The list as a number, and its registers. Returns how many that is.
static uint32_t gather_list(lifter *l, sp_value **values) {
    uint32_t count = 0;
    values[count++] = constant(l, 64, (int64_t)l->instr->listed);
    for (sp_regs left = l->instr->listed; left; left &= left - 1)
        values[count++] = get(l, sp_first_reg(left), 64);
    return count;
}

static void lift_call(lifter *l) {
    sp_value *args[SP_LIFTED_ARGS + SP_REGS] = {symbol(l), l->func->params.at[SP_LIFTED_MEMORY]};
    uint32_t count = SP_LIFTED_LIST + gather_list(l, args + SP_LIFTED_LIST);
    if (!l->call_result)
        l->call_result = sp_type_array(&l->module->arena, integer(l, 64),
                                       (uint32_t)__builtin_popcountll(SP_CALL_CLOBBERED), 8);
    sp_value *call = emit(l, SP_OP_CALL, l->call_result, count, args);
    call->effects = &callee_effects;
    for (sp_regs left = SP_CALL_CLOBBERED; left; left &= left - 1)
        l->definitions[l->block->id][sp_first_reg(left)] = call;
}

static void lift_return(lifter *l) {
    sp_value *lanes[1 + SP_REGS];
    uint32_t count = gather_list(l, lanes);
    while (count < l->func->result->count)
        lanes[count++] = lanes[0];
    EMIT(l, SP_OP_RETURN, &sp_void_type, emit(l, SP_OP_BUILD, l->func->result, count, lanes));
}

static void lift_instruction(lifter *l) {
    const sp_instr *in = l->instr;
    if (sp_instr_is(in, SP_I_ACCESSES))
        lift_access(l);
    else if (in->op == SP_M_CALL)
        lift_call(l);
    else if (in->op == SP_M_RET)
        lift_return(l);
    else if (in->op == SP_M_BRANCH)
        EMIT(l, SP_OP_BRANCH, &sp_void_type, result_of(l));
    else if (in->op == SP_M_TRAP)
        emit(l, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    else if (in->op > SP_M_LABEL && in->op != SP_M_JUMP)
        put(l, in->d, result_of(l));
}

// The last instruction of the block that starts at this place.
static const sp_instr *end_of_block(const lifter *l, uint32_t place) {
    const sp_instr *at = &l->source->code.at[place];
    while ((at->op == SP_M_LABEL || !sp_instr_is(at, SP_I_CONTROL)) && at[1].op != SP_M_LABEL)
        at++;
    return at;
}

static void add_edge(lifter *l, sp_block *from, uint32_t place) {
    if (!l->starting[place]) {
        l->starting[place] = sp_add_block(l->func, NULL);
        l->first[l->starting[place]->id] = place;
    }
    sp_add_edge(from, l->starting[place]);
}

// Only what can be reached gets a block.
static void make_graph(lifter *l) {
    add_edge(l, sp_add_block(l->func, NULL), 0);
    for (uint32_t id = 1; id < l->func->blocks.count; id++) {
        const sp_instr *end = end_of_block(l, l->first[id]);
        if (end->op == SP_M_JUMP || end->op == SP_M_BRANCH)
            add_edge(l, l->func->blocks.at[id], l->places[end->label]);
        if (!sp_instr_is(end, SP_I_ENDS))
            add_edge(l, l->func->blocks.at[id], (uint32_t)(end - l->source->code.at) + 1);
    }
}

static void lift_blocks(lifter *l) {
    sp_cfg cfg = sp_cfg_of(&l->arena, l->func);
    l->definitions = SP_NEW_ARRAY(&l->arena, sp_value **, cfg.count);
    l->definitions[0] = sp_memdup(&l->arena, l->func->params.at + SP_LIFTED_REGS,
                                  l->variables * sizeof(sp_value *));
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        l->block = cfg.order[rank];
        const sp_instr *first = &l->source->code.at[l->first[l->block->id]];
        const sp_instr *last = end_of_block(l, l->first[l->block->id]);
        if (rank)
            l->definitions[l->block->id] = SP_NEW_ARRAY(&l->arena, sp_value *, l->variables);
        for (l->instr = first; rank && l->instr <= last; l->instr++)
            lift_instruction(l);
        l->instr = last;
        if (l->block->succs.count == 1)
            emit(l, SP_OP_JUMP, &sp_void_type, 0, NULL);
    }
    for (uint32_t i = 0; i < l->phis.count; i++) {
        open_phi open = l->phis.at[i];
        for (uint32_t pred = 0; pred < open.phi->arg_count; pred++)
            open.phi->args[pred] = read_in(l, open.phi->block->preds.at[pred], open.variable);
    }
}

static uint32_t longest_list(const sp_mach_func *func) {
    int longest = 0;
    for (const sp_instr *in = func->code.at; in < func->code.at + func->code.count; in++)
        if (in->op == SP_M_RET && __builtin_popcountll(in->listed) > longest)
            longest = __builtin_popcountll(in->listed);
    return (uint32_t)longest;
}

sp_func *sp_lift(sp_module *module, const char *name, const sp_mach_func *func) {
    lifter l = {.module = module,
                .source = func,
                .variables = SP_REGS + (uint32_t)(func->frames[false].size + 7) / 8};
    l.starting = SP_NEW_ARRAY(&l.arena, sp_block *, func->code.count);
    l.first = SP_NEW_ARRAY(&l.arena, uint32_t, func->code.count + 1);
    l.places = sp_label_places(&l.arena, func);
    l.func = sp_module_add_func(
        module, name, sp_type_array(&module->arena, integer(&l, 64), 1 + longest_list(func), 8));
    l.func->position = (sp_position){func->file, func->line};
    sp_add_param(l.func, "memory", sp_ptr_type(module), NULL);
    while (l.func->params.count < SP_LIFTED_REGS + l.variables)
        sp_add_param(l.func, NULL, integer(&l, 64), NULL);
    make_graph(&l);
    bool fits = (uint64_t)l.func->blocks.count * l.variables <= MOST_DEFINITIONS;
    if (fits)
        lift_blocks(&l);
    sp_arena_free(&l.arena);
    return fits ? l.func : NULL;
}
