// Inlining loses what a call and its callee promise. That only makes after more defined, so a
// difference that remains is real. It would make before more defined too, so there both must
// promise nothing, and the callee must have no local, whose life would grow longer.
#include "verify/concrete/bodies.h"

#include <string.h>

#include "core/ir/internal.h"
#include "core/ir/split.h"

enum { MOST_CALLS = 16, LARGEST_CALLEE = 2000 };

static bool is_bare(const sp_attrs *attrs) {
    return !attrs->unmodelled && sp_attrs_imply(&sp_no_attrs, attrs);
}

static bool promises_nothing(const sp_value *call, const sp_func *callee) {
    bool bare = !call->flags && !call->tags && !sp_call_effects(call)->flags &&
                !callee->effects.flags && is_bare(sp_result_attrs(call)) &&
                is_bare(&callee->result_attrs);
    for (uint32_t i = 0; i < callee->params.count; i++)
        bare &=
            is_bare(sp_arg_attrs(call, i + 1)) && is_bare(sp_result_attrs(callee->params.at[i]));
    SP_EACH_BLOCK(block, callee)
        SP_EACH_VALUE(op, block)
            bare &= op->op != SP_OP_LOCAL && !op->tags;
    return bare;
}

static bool fits(const sp_value *call, const sp_func *callee) {
    bool plain = !callee->unsupported && !callee->unmodelled && !sp_call_effects(call)->heap &&
                 callee->value_limit <= LARGEST_CALLEE && call->next->op != SP_OP_CAUGHT &&
                 (!call->unmodelled || !strcmp(call->unmodelled, SP_CALLEES_BODY)) &&
                 !(call->text && strstr(call->text, "variadic")) &&
                 callee->null_is_valid == call->block->func->null_is_valid &&
                 callee->params.count + 1 == call->arg_count &&
                 sp_type_equal(callee->result, call->type);
    for (uint32_t i = 0; plain && i < callee->params.count; i++)
        plain =
            sp_type_equal(callee->params.at[i]->type, call->args[i + 1]->type) &&
            !((sp_arg_attrs(call, i + 1)->flags | sp_result_attrs(callee->params.at[i])->flags) &
              SP_ATTR_BYVAL);
    return plain;
}

static sp_value *first_own_call(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (sp_internal_callee(op))
                return op;
    return NULL;
}

typedef struct splice {
    sp_func *func;
    sp_value **values; // by the callee's ids
    sp_block **blocks;
} splice;

static void copy_block(splice *s, const sp_block *block) {
    sp_block *own = s->blocks[block->id];
    for (uint32_t i = 0; i < block->succs.count; i++)
        SP_PUSH(&s->func->arena, own->succs, s->blocks[block->succs.at[i]->id]);
    for (uint32_t i = 0; i < block->preds.count; i++)
        SP_PUSH(&s->func->arena, own->preds, s->blocks[block->preds.at[i]->id]);
    SP_EACH_VALUE(op, block) {
        if (op->op == SP_OP_START || op->op == SP_OP_SCOPE || op->type->kind == SP_TYPE_MEMORY ||
            sp_is_about_callers(op))
            continue;
        sp_value *copy = s->values[op->id] = sp_memdup(&s->func->arena, op, sizeof *op);
        copy->id = s->func->value_limit++;
        copy->args = sp_memdup(&s->func->arena, op->args, op->arg_count * sizeof(sp_value *));
        // These hold only within one call.
        copy->flags &= ~(uint32_t)SP_TAIL;
        copy->tags = NULL;
        sp_insert((sp_place){own, NULL}, copy);
    }
}

// Each return becomes a jump to `rest`, and brings its operand to the phi there.
static void link_block(const splice *s, sp_block *block, sp_block *rest, sp_value *result) {
    SP_EACH_VALUE(op, block)
        for (uint32_t i = 0; i < op->arg_count; i++)
            op->args[i] = s->values[op->args[i]->id];
    sp_value *last = block->last;
    if (last->op != SP_OP_RETURN)
        return;
    if (result)
        result->args[result->arg_count++] = last->args[0];
    last->op = SP_OP_JUMP;
    last->arg_count = 0;
    sp_add_edge(block, rest);
}

// False where the callee never returns, which would leave the rest without a way in.
static bool inline_call(sp_func *func, sp_value *call, const sp_func *callee) {
    splice s = {func, SP_NEW_ARRAY(&func->arena, sp_value *, callee->value_limit),
                SP_NEW_ARRAY(&func->arena, sp_block *, callee->block_limit)};
    for (uint32_t i = 0; i < callee->params.count; i++)
        s.values[callee->params.at[i]->id] = call->args[i + 1];
    SP_EACH_BLOCK(block, callee)
        s.blocks[block->id] = sp_add_block(func, block->name);
    SP_EACH_BLOCK(block, callee)
        copy_block(&s, block);
    sp_block *head = call->block, *rest = sp_split_ahead_of(call);
    sp_emit((sp_place){head, NULL}, SP_OP_JUMP, &sp_void_type, 0, NULL);
    sp_add_edge(head, s.blocks[callee->blocks.at[0]->id]);
    sp_value *result = NULL;
    if (call->type->kind != SP_TYPE_VOID) {
        result = sp_emit(sp_ahead_of(call), SP_OP_PHI, call->type, callee->blocks.count, NULL);
        result->arg_count = 0;
        sp_become_copy(call, result);
    } else {
        sp_unlink(call);
    }
    SP_EACH_BLOCK(block, callee)
        link_block(&s, s.blocks[block->id], rest, result);
    return rest->preds.count;
}

static bool inline_all(sp_func *func, bool is_after) {
    for (uint32_t count = 0; count < MOST_CALLS; count++) {
        sp_value *call = first_own_call(func);
        if (!call) {
            sp_thread_memory(func);
            return true;
        }
        const sp_func *callee = sp_internal_callee(call);
        if (!fits(call, callee) || !(is_after || promises_nothing(call, callee)) ||
            !inline_call(func, call, callee))
            return false;
    }
    return false;
}

void sp_inline_bodies(const sp_func *const pair[2], sp_func *inlined[2]) {
    inlined[0] = inlined[1] = NULL;
    if (!first_own_call(pair[0]))
        return;
    for (int side = 0; side < 2; side++)
        inlined[side] = sp_func_clone(pair[side]);
    if (inline_all(inlined[0], false) && inline_all(inlined[1], true))
        return;
    for (int side = 0; side < 2; side++) {
        sp_func_free(inlined[side]);
        inlined[side] = NULL;
    }
}
