#include "verify/bounds.h"

#include "core/ir/cfg.h"
#include "core/ir/edit.h"

enum { COUNTER_BITS = 32 };

static sp_place top_of(sp_block *block) {
    sp_value *op = block->first;
    while (op->op == SP_OP_PHI || op->op == SP_OP_START || op->op == SP_OP_LANDING)
        op = op->next;
    return sp_ahead_of(op);
}

// Every cycle has an edge that does not go forwards, and each block has a phi that counts those.
static void count_iterations(sp_func *func, const sp_cfg *cfg, uint32_t most) {
    const sp_type *type = sp_int_type(func->module, COUNTER_BITS);
    sp_place entry = top_of(func->blocks.at[0]);
    sp_value *zero = sp_emit_const(entry, type, 0), *one = sp_emit_const(entry, type, 1);
    sp_value *limit = sp_emit_const(entry, type, most);
    sp_value **counts = SP_NEW_ARRAY(&func->arena, sp_value *, cfg->count);
    counts[0] = zero;
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        sp_block *block = cfg->order[rank];
        counts[rank] =
            sp_emit(sp_ahead_of(block->first), SP_OP_PHI, type, block->preds.count, NULL);
    }
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        sp_block *block = cfg->order[rank];
        for (uint32_t i = 0; i < block->preds.count; i++) {
            uint32_t from = cfg->rank[block->preds.at[i]->id];
            counts[rank]->args[i] = from == SP_UNREACHED ? zero : counts[from];
            if (from == SP_UNREACHED || from < rank)
                continue;
            counts[rank]->args[i] =
                SP_EMIT(top_of(cfg->order[from]), SP_OP_ADD, type, counts[from], one);
            sp_place top = top_of(block);
            sp_value *within =
                SP_EMIT(top, SP_OP_CMP, sp_int_type(func->module, 1), counts[rank], limit);
            within->aux = SP_ULE;
            SP_EMIT(top, SP_OP_ASSUME, &sp_void_type, within);
        }
    }
}

sp_func *sp_with_bound(const sp_func *func, uint32_t iterations) {
    sp_func *clone = sp_func_clone(func);
    sp_cfg cfg = sp_cfg_of(&clone->arena, clone);
    if (!cfg.has_cycle) {
        sp_func_free(clone);
        return NULL;
    }
    count_iterations(clone, &cfg, iterations);
    return clone;
}

sp_func *sp_without_body(const sp_func *func) {
    sp_func *clone = sp_func_clone(func);
    clone->blocks.count = 0;
    sp_place end = {sp_add_block(clone, NULL), NULL};
    sp_emit(end, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    sp_thread_memory(clone);
    return clone;
}
