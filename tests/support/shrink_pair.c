// Shrinks both functions of a pair in step. They share value ids, so each edit is made to the op of
// one id in both.
#include "core/ir/validate.h"
#include "fuzz/reduce/steps.h"
#include "tests/support/pairs.h"

typedef enum edit { REMOVE, TAKE_FIRST_WAY, TAKE_SECOND_WAY, FORGET_CLAIMS, EDIT_COUNT } edit;

static sp_value *value_of_id(const sp_func *func, uint32_t id) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->id == id && value->type->kind != SP_TYPE_MEMORY)
                return value;
        }
    }
    return NULL;
}

static bool remove_op(sp_func *func, sp_value *op) {
    if (!op->arg_count && op->op != SP_OP_FENCE)
        return false;
    if (sp_has_trait(op, SP_ENDS_BLOCK) || op->op == SP_OP_PHI)
        return false;
    if (op->type->kind != SP_TYPE_VOID) {
        bool bypass = sp_type_equal(op->args[0]->type, op->type) && op->op != SP_OP_CALL;
        sp_replace_uses(func, op,
                        bypass ? op->args[0]
                               : sp_emit(sp_ahead_of(op), SP_OP_CONST, op->type, 0, NULL));
    }
    sp_unlink(op);
    return true;
}

static bool take_way(sp_value *exit, uint32_t way) {
    sp_block *block = exit->block;
    if (exit != block->last || block->succs.count < 2)
        return false;
    for (uint32_t succ = block->succs.count; succ--;)
        if (succ != way)
            sp_remove_edge(block, succ);
    exit->op = SP_OP_JUMP;
    exit->arg_count = 0;
    return true;
}

static bool forget_claims(sp_value *op) {
    bool claims = op->flags || op->tags || op->attrs || op->arg_attrs;
    op->flags = 0;
    op->tags = NULL;
    op->attrs = op->arg_attrs = NULL;
    return claims;
}

static void tidy_keeping_params(sp_func *func) {
    uint32_t count = func->params.count;
    sp_value **params = sp_memdup(&func->arena, func->params.at, count * sizeof(sp_value *));
    sp_tidy(func, 0);
    func->params.at = params;
    func->params.count = func->params.capacity = count;
    for (uint32_t i = 0; i < count; i++)
        params[i]->aux = i;
}

static bool apply(sp_func *func, uint32_t id, edit kind) {
    sp_value *op = value_of_id(func, id);
    bool changed = op && (kind == REMOVE          ? remove_op(func, op)
                          : kind == FORGET_CLAIMS ? forget_claims(op)
                                                  : take_way(op, kind == TAKE_SECOND_WAY));
    if (changed)
        tidy_keeping_params(func);
    return changed;
}

static bool try_edit(pair *made, uint32_t id, edit kind, bool (*holds)(void *, const pair *),
                     void *context) {
    pair candidate = *made;
    candidate.before = sp_func_clone(made->before);
    candidate.after = sp_func_clone(made->after);
    bool changed = apply(candidate.before, id, kind);
    changed = apply(candidate.after, id, kind) || changed;
    sp_error error;
    bool kept = changed && sp_validate(candidate.before, &error) &&
                sp_validate(candidate.after, &error) && holds(context, &candidate);
    const pair *loser = kept ? made : &candidate;
    sp_func_free(loser->before);
    sp_func_free(loser->after);
    if (kept)
        *made = candidate;
    return kept;
}

void shrink_pair(pair *made, bool (*holds)(void *context, const pair *candidate), void *context) {
    uint32_t limit = made->before->value_limit;
    for (bool shrunk = made->before->module == made->after->module; shrunk;) {
        shrunk = false;
        for (edit kind = 0; kind < EDIT_COUNT; kind++)
            for (uint32_t id = limit; id--;)
                shrunk = try_edit(made, id, kind, holds, context) || shrunk;
    }
}
