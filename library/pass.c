// What an outside pass sees of a function, and may do to it. The ops that only carry memory states
// are hidden from it, and are made anew when it is done.
#include <errno.h>
#include <string.h>

#include "core/ir/edit.h"
#include "core/ir/validate.h"
#include "core/text/text.h"
#include "library/inner.h"

typedef struct use {
    struct use *next;
    sp_value *user;
    uint32_t index;
} use;

// A function while a pass edits it. Its blocks point here, so any op leads to it.
typedef struct draft {
    sp_func func;
    // The first use of each value. These are listed once the pass replaces any, and may be stale.
    sp_map uses;
    bool lists_uses;
    sp_arena arena;
} draft;

static void **uses_of(draft *d, const sp_value *value) {
    return sp_map_slot(&d->arena, &d->uses, &value->id, sizeof value->id);
}

static void set_arg(sp_value *user, uint32_t index, sp_value *value) {
    user->args[index] = value;
    draft *d = user->block ? (draft *)user->block->func : NULL;
    if (d && d->lists_uses) {
        void **first = uses_of(d, value);
        *first = sp_memdup(&d->arena, &(use){*first, user, index}, sizeof(use));
    }
}

static const sp_func *func_of(const storeproof_function *function) {
    return (const sp_func *)function;
}

static const sp_value *value_of(const storeproof_op *op) {
    return (const sp_value *)op;
}

static storeproof_op *visible_from(sp_value *value) {
    while (value && (value->op == SP_OP_START || value->type->kind == SP_TYPE_MEMORY))
        value = value->next;
    return (storeproof_op *)value;
}

uint32_t storeproof_block_count(const storeproof_function *function) {
    return func_of(function)->blocks.count;
}

storeproof_op *storeproof_first_op(const storeproof_function *function, uint32_t block) {
    const sp_func *func = func_of(function);
    return block < func->blocks.count ? visible_from(func->blocks.at[block]->first) : NULL;
}

storeproof_op *storeproof_next_op(const storeproof_op *op) {
    return visible_from(value_of(op)->next);
}

uint32_t storeproof_successor(const storeproof_function *function, uint32_t block, uint32_t edge) {
    const sp_func *func = func_of(function);
    if (block >= func->blocks.count || edge >= func->blocks.at[block]->succs.count)
        return UINT32_MAX;
    const sp_block *successor = func->blocks.at[block]->succs.at[edge];
    // Ids are mostly the blocks' places.
    uint32_t place = successor->id % func->blocks.count;
    while (func->blocks.at[place] != successor)
        place = (place + 1) % func->blocks.count;
    return place;
}

const char *storeproof_op_name(const storeproof_op *op) {
    return sp_ops[value_of(op)->op].name;
}

storeproof_op *storeproof_operand(const storeproof_op *op, uint32_t index) {
    return index < value_of(op)->arg_count ? (storeproof_op *)value_of(op)->args[index] : NULL;
}

uint64_t storeproof_result_size(const storeproof_op *op) {
    return value_of(op)->type->size;
}

bool storeproof_constant(const storeproof_op *op, uint64_t *value) {
    const sp_value *constant = value_of(op);
    if (constant->op != SP_OP_CONST || constant->type->kind != SP_TYPE_INT ||
        constant->type->bits > 64)
        return false;
    *value = (uint64_t)sp_const_bits(constant);
    return true;
}

bool storeproof_touches_memory(const storeproof_op *op) {
    return sp_has_trait(value_of(op), SP_TAKES_MEMORY);
}

bool storeproof_is_plain(const storeproof_op *op) {
    return !(value_of(op)->flags & SP_VOLATILE) && value_of(op)->ordering == SP_NOT_ATOMIC;
}

uint64_t storeproof_alignment(const storeproof_op *op) {
    return value_of(op)->align ? value_of(op)->align : 1;
}

void storeproof_set_alignment(storeproof_op *op, uint64_t alignment) {
    ((sp_value *)op)->align = alignment;
}

bool storeproof_set_operand(storeproof_op *op, uint32_t index, storeproof_op *operand) {
    if (index >= value_of(op)->arg_count || !operand)
        return false;
    set_arg((sp_value *)op, index, (sp_value *)operand);
    return true;
}

void storeproof_replace_uses(storeproof_function *function, const storeproof_op *op,
                             storeproof_op *replacement) {
    draft *d = (draft *)function;
    if (!op || !replacement)
        return;
    if (!d->lists_uses) {
        d->lists_uses = true;
        SP_EACH_BLOCK(block, &d->func)
            SP_EACH_VALUE(user, block)
                for (uint32_t i = 0; i < user->arg_count; i++)
                    set_arg(user, i, user->args[i]);
    }
    void **first = uses_of(d, value_of(op));
    const use *it = *first;
    for (*first = NULL; it; it = it->next)
        if (it->user->block && it->user->args[it->index] == value_of(op))
            set_arg(it->user, it->index, (sp_value *)replacement);
}

bool storeproof_remove(storeproof_op *op) {
    if (!value_of(op)->block || sp_has_trait(value_of(op), SP_ENDS_BLOCK))
        return false;
    sp_unlink((sp_value *)op);
    return true;
}

storeproof_op *storeproof_insert_constant(storeproof_op *next, uint32_t bits, uint64_t value) {
    const sp_block *block = value_of(next)->block;
    if (!block || !bits || bits > SP_MAX_INT_BITS)
        return NULL;
    return (storeproof_op *)sp_emit_const(sp_ahead_of((sp_value *)next),
                                          sp_int_type(block->func->module, bits), value);
}

// The ops that need nothing but operands and a type.
static bool is_insertable(sp_op op) {
    return (sp_ops[op].result == 'I' && (sp_ops[op].traits & SP_LANEWISE)) || op == SP_OP_BITCAST ||
           op == SP_OP_INTTOPTR || op == SP_OP_SELECT || op == SP_OP_PTRADD || op == SP_OP_LOAD ||
           op == SP_OP_STORE || op == SP_OP_FILL || op == SP_OP_MEMCPY || op == SP_OP_MEMMOVE;
}

storeproof_op *storeproof_insert(storeproof_op *next, const char *name, uint32_t bits,
                                 storeproof_op *const *operands, uint32_t operand_count) {
    sp_op op = 0;
    while (op < SP_OP_COUNT && strcmp(sp_ops[op].name, name) != 0)
        op++;
    const sp_block *block = value_of(next)->block;
    if (!block || op == SP_OP_COUNT || !is_insertable(op) || bits > SP_MAX_INT_BITS ||
        !operand_count || operand_count != strlen(sp_ops[op].operands))
        return NULL;
    for (uint32_t i = 0; i < operand_count; i++)
        if (!operands[i])
            return NULL;
    sp_module *module = block->func->module;
    const sp_type *type = sp_ops[op].result == '-' ? &sp_void_type
                          : bits                   ? sp_int_type(module, bits)
                          : op == SP_OP_INTTOPTR   ? sp_ptr_type(module)
                                                   : value_of(operands[op == SP_OP_SELECT])->type;
    sp_value *value = sp_emit(sp_ahead_of((sp_value *)next), op, type, operand_count, NULL);
    for (uint32_t i = 0; i < operand_count; i++)
        set_arg(value, i, (sp_value *)operands[i]);
    return (storeproof_op *)value;
}

static void move_func(sp_func *to, const sp_func *from) {
    *to = *from;
    SP_EACH_BLOCK(block, to)
        block->func = to;
}

sp_func *sp_apply_pass(storeproof_pass pass, const sp_func *func, sp_error *error) {
    sp_func *after = sp_func_clone(func);
    if (func->unsupported)
        return after;
    draft d = {0};
    move_func(&d.func, after);
    pass.run((storeproof_function *)&d, pass.context);
    move_func(after, &d.func);
    sp_arena_free(&d.arena);
    sp_thread_memory(after);
    if (sp_validate(after, error))
        return after;
    sp_func_free(after);
    return NULL;
}

static bool filter_module(storeproof_pass pass, sp_module *module, FILE *out, sp_error *error) {
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        sp_func *after = sp_apply_pass(pass, module->funcs.at[i], error);
        if (!after)
            return false;
        sp_func_replace(module->funcs.at[i], after);
    }
    sp_print_module(out, module);
    return (!fflush(out) && !ferror(out)) ||
           sp_fail(error, NULL, 0, "cannot write the output: %s", strerror(errno));
}

bool storeproof_filter(storeproof_pass pass, FILE *in, FILE *out, storeproof_error *error) {
    storeproof_module *module = sp_module_from_stream("<input>", in, error);
    if (!module)
        return false;
    sp_error fault;
    bool filtered = filter_module(pass, module->ir, out, &fault);
    storeproof_module_free(module);
    if (!filtered)
        sp_give_error(error, &fault);
    return filtered;
}
