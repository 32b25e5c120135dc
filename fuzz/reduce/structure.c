// Steps that remove ops, edges and operands, or put simpler ones in their place.
#include "fuzz/reduce/steps.h"

enum { OPERANDS = 6, EDGES = 4, PARAMS = 4, SMALL_CONSTANTS = 2, EARLIER_OPS = 4 };

static bool has_result(const sp_value *value) {
    return value->type->kind != SP_TYPE_VOID && value->type->kind != SP_TYPE_MEMORY;
}

// A direct call reads better than one through a parameter.
static bool is_function(const sp_value *value) {
    return value->op == SP_OP_GLOBAL && (value->global->flags & SP_GLOBAL_FUNCTION);
}

// NULL where the type has no such constant.
static sp_value *constant(sp_func *func, const sp_type *type, sp_u128 bits) {
    sp_place place = sp_ahead_of(func->blocks.at[0]->first->next);
    if (bits && type->kind != SP_TYPE_INT)
        return NULL;
    return sp_emit_const(place, type, bits);
}

static bool replace(sp_func *func, sp_value *value, sp_value *replacement) {
    if (!replacement || replacement == value || !sp_type_equal(value->type, replacement->type))
        return false;
    sp_replace_uses(func, value, replacement);
    if (value->block)
        sp_unlink(value);
    return true;
}

bool sp_step_remove(sp_func *func, sp_value *value, uint32_t variant) {
    static const sp_attrs defined = {.flags = SP_ATTR_NOUNDEF};
    (void)variant;
    if (value->op == SP_OP_PARAM || value->op == SP_OP_CONST || value->op == SP_OP_START ||
        sp_has_trait(value, SP_ENDS_BLOCK) || is_function(value))
        return false;
    if (has_result(value)) {
        const sp_attrs *attrs = func->module->dialect == SP_DIALECT_LLVM ? &defined : NULL;
        sp_replace_uses(func, value, sp_add_param(func, value->name, value->type, attrs));
    }
    sp_unlink(value);
    return true;
}

static void become(sp_value *value, sp_op op, uint32_t arg_count) {
    value->op = op;
    value->arg_count = arg_count;
}

static bool keep_one_edge(sp_func *func, sp_value *value, uint32_t kept) {
    (void)func;
    sp_block *block = value->block;
    if (!sp_has_trait(value, SP_ENDS_BLOCK) || block->succs.count < 2 || kept >= block->succs.count)
        return false;
    for (uint32_t succ = block->succs.count; succ--;)
        if (succ != kept)
            sp_remove_edge(block, succ);
    become(value, SP_OP_JUMP, 0);
    return true;
}

static bool return_here(sp_func *func, sp_value *value, uint32_t variant) {
    (void)variant;
    if (!sp_has_trait(value, SP_ENDS_BLOCK) || value->op == SP_OP_RETURN ||
        value->op == SP_OP_UNREACHABLE)
        return false;
    while (value->block->succs.count)
        sp_remove_edge(value->block, 0);
    become(value, SP_OP_RETURN, func->result->kind != SP_TYPE_VOID);
    value->args = SP_NEW(&func->arena, sp_value *);
    if (value->arg_count)
        value->args[0] = constant(func, func->result, 0);
    return true;
}

static bool drop_result(sp_func *func, sp_value *start, uint32_t variant) {
    (void)variant;
    if (start->op != SP_OP_START || func->result->kind == SP_TYPE_VOID)
        return false;
    func->result = &sp_void_type;
    func->result_attrs = sp_no_attrs;
    SP_EACH_BLOCK(block, func)
        if (block->last->op == SP_OP_RETURN)
            block->last->arg_count = 0;
    return true;
}

// Returns one of the last loads or calls itself, in place of what is computed from it.
static bool return_earlier(sp_func *func, sp_value *ret, uint32_t skipped) {
    if (ret->op != SP_OP_RETURN || (ret->arg_count && !ret->args[0]->arg_count) ||
        (ret->arg_count && ret->args[0]->mem))
        return false;
    sp_value *earlier = ret->prev;
    while (earlier && !(earlier->mem && has_result(earlier) && skipped-- == 0))
        earlier = earlier->prev;
    if (!earlier || !ret->arg_count)
        return false;
    func->result = earlier->type;
    func->result_attrs = sp_no_attrs;
    SP_EACH_BLOCK(block, func)
        if (block->last->op == SP_OP_RETURN)
            block->last->args[0] = block->last == ret ? earlier : constant(func, func->result, 0);
    return true;
}

static bool become_operand(sp_func *func, sp_value *value, uint32_t operand) {
    return has_result(value) && operand < value->arg_count &&
           replace(func, value, value->args[operand]);
}

static bool become_constant(sp_func *func, sp_value *value, uint32_t bits) {
    return has_result(value) && value->op != SP_OP_CONST && value->type->kind != SP_TYPE_PTR &&
           replace(func, value, constant(func, value->type, bits));
}

static bool become_param(sp_func *func, sp_value *value, uint32_t index) {
    uint64_t limit = value->op == SP_OP_PARAM ? value->aux : func->params.count;
    return has_result(value) && value->op != SP_OP_CONST && !is_function(value) && index < limit &&
           replace(func, value, func->params.at[index]);
}

static bool simplify_operand(sp_func *func, sp_value *user, uint32_t variant) {
    uint32_t index = variant / SMALL_CONSTANTS, bits = variant % SMALL_CONSTANTS;
    if (index >= user->arg_count || user->args[index]->op == SP_OP_CONST)
        return false;
    sp_value *operand = user->args[index], *simpler = NULL;
    if (operand->type->kind != SP_TYPE_PTR)
        simpler = constant(func, operand->type, bits);
    else if (operand->op == SP_OP_PTRADD && !bits)
        simpler = operand->args[0];
    if (simpler)
        user->args[index] = simpler;
    return simpler != NULL;
}

static bool is_constant_offset(const sp_value *value) {
    return value->op == SP_OP_PTRADD && value->type->kind == SP_TYPE_PTR &&
           value->args[1]->op == SP_OP_CONST;
}

static void add_to_offset(sp_func *func, sp_value *address, sp_u128 more) {
    const sp_value *offset = address->args[1];
    address->args[1] = constant(func, offset->type, sp_const_bits(offset) + more);
}

static bool join_offsets(sp_func *func, sp_value *outer, uint32_t variant) {
    (void)variant;
    if (!is_constant_offset(outer) || !is_constant_offset(outer->args[0]))
        return false;
    add_to_offset(func, outer, sp_const_bits(outer->args[0]->args[1]));
    outer->args[0] = outer->args[0]->args[0];
    return true;
}

// Moves all constant offsets from one base together, so that this one becomes zero.
static bool move_to_base(sp_func *func, sp_value *address, uint32_t variant) {
    (void)variant;
    if (!is_constant_offset(address))
        return false;
    sp_u128 distance = sp_const_bits(address->args[1]);
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(other, block)
            if (is_constant_offset(other) && other->args[0] == address->args[0])
                add_to_offset(func, other, -distance);
    return replace(func, address, address->args[0]);
}

static bool drop_argument(sp_func *func, sp_value *call, uint32_t variant) {
    uint32_t dropped = OPERANDS - variant;
    const sp_effects *effects = call->op == SP_OP_CALL ? sp_call_effects(call) : NULL;
    if (!effects || dropped >= call->arg_count || effects->heap || (effects->flags & SP_FN_LIBRARY))
        return false;
    sp_attrs *attrs = SP_NEW_ARRAY(&func->module->arena, sp_attrs, call->arg_count);
    for (uint32_t i = 0, kept = 0; i < call->arg_count; i++) {
        if (i == dropped)
            continue;
        attrs[kept] = *sp_arg_attrs(call, i);
        attrs[kept].extent_arg = 0;
        call->args[kept++] = call->args[i];
    }
    call->arg_count--;
    call->arg_attrs = attrs;
    return true;
}

// Stores a constant integer of the same size, or of a smaller one.
static bool store_plain_integer(sp_func *func, sp_value *write, uint32_t variant) {
    uint64_t size = 0;
    if (write->op == SP_OP_STORE || write->op == SP_OP_MASKED_STORE || write->op == SP_OP_RMW ||
        write->op == SP_OP_CMPXCHG)
        size = write->args[1]->type->size;
    else if (write->op == SP_OP_FILL || write->op == SP_OP_MEMCPY || write->op == SP_OP_MEMMOVE)
        size = write->args[2]->op == SP_OP_CONST ? (uint64_t)sp_const_bits(write->args[2]) : 1;
    uint32_t bytes = 1U << (variant / SMALL_CONSTANTS);
    const sp_type *type = sp_int_type(func->module, bytes * 8);
    if (bytes > size || (write->op == SP_OP_STORE && sp_type_equal(write->args[1]->type, type)))
        return false;
    if (has_result(write))
        sp_replace_uses(func, write, constant(func, write->type, 0));
    become(write, SP_OP_STORE, 2);
    write->args[1] = constant(func, type, variant % SMALL_CONSTANTS);
    write->type = &sp_void_type;
    write->flags &= SP_ACCESS_FLAGS;
    write->arg_attrs = NULL;
    write->text = NULL;
    write->aux = write->source_align = 0;
    return true;
}

// Any other user of the load gets a new parameter.
static bool store_as_copy(sp_func *func, sp_value *store, uint32_t variant) {
    if (store->op != SP_OP_STORE || store->args[1]->op != SP_OP_LOAD || store->ordering)
        return false;
    sp_value *load = store->args[1];
    sp_value *length =
        constant(func, sp_int_type(func->module, store->args[0]->type->bits), load->type->size);
    store->args = sp_memdup(&func->arena, (sp_value *[]){store->args[0], load->args[0], length},
                            3 * sizeof(sp_value *));
    store->source_align = load->align;
    become(store, SP_OP_MEMMOVE, 3);
    return sp_step_remove(func, load, variant);
}

static bool forbid_overlap(sp_func *func, sp_value *value, uint32_t variant) {
    (void)func, (void)variant;
    if (value->op != SP_OP_MEMMOVE)
        return false;
    value->op = SP_OP_MEMCPY;
    return true;
}

static bool shrink_constant(sp_func *func, sp_value *value, uint32_t variant) {
    if (value->op != SP_OP_CONST || !sp_type_is_scalar(value->type))
        return false;
    sp_u128 bits = sp_const_bits(value), smaller = variant ? (sp_u128)1 << (variant - 1) : 0;
    return smaller < bits && replace(func, value, constant(func, value->type, smaller));
}

const sp_step sp_structure_steps[] = {
    {keep_one_edge, EDGES},
    {return_here, 1},
    {drop_result, 1},
    {return_earlier, EARLIER_OPS},
    {sp_step_remove, 1},
    {become_operand, 3},
    {become_constant, SMALL_CONSTANTS},
    {become_param, PARAMS},
    {drop_argument, OPERANDS},
    {join_offsets, 1},
    {move_to_base, 1},
    {simplify_operand, 3 * SMALL_CONSTANTS},
    {store_plain_integer, 4 * SMALL_CONSTANTS},
    {store_as_copy, 1},
    {forbid_overlap, 1},
    {shrink_constant, 5},
    {0},
};
