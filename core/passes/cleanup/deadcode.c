// deadcode: removes the blocks that cannot be reached, and then the values on which no effect,
// check or terminator depends.
#include "core/analysis/liveness.h"
#include "core/passes/run.h"

enum { REMOVE_UNREACHABLE, REMOVE_UNUSED };
const char *const sp_deadcode_rule_names[] = {"remove-unreachable", "remove-unused", NULL};

static void drop_unreached_edges(sp_block *block, const sp_cfg *cfg) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        if (cfg->rank[block->preds.at[i]->id] == SP_UNREACHED)
            continue;
        for (sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next)
            phi->args[kept] = phi->args[i];
        block->preds.at[kept++] = block->preds.at[i];
    }
    block->preds.count = kept;
    for (sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next)
        phi->arg_count = kept;
}

// A local with a `life.start` anywhere is dead until one runs. Without its last, it is alive
// throughout, which refines that.
static void remove_unreachable(sp_run *run) {
    sp_func *func = run->func;
    sp_cfg cfg = sp_cfg_of(&run->arena, func);
    uint32_t kept = 0;
    if (cfg.count == func->blocks.count)
        return;
    for (uint32_t i = 0; i < func->blocks.count; i++) {
        sp_block *block = func->blocks.at[i];
        if (cfg.rank[block->id] != SP_UNREACHED) {
            drop_unreached_edges(block, &cfg);
            func->blocks.at[kept++] = block;
            continue;
        }
        SP_EACH_VALUE(value, block) {
            sp_touch(run, value);
        }
    }
    func->blocks.count = kept;
    sp_rewrote(run, REMOVE_UNREACHABLE);
}

void sp_run_deadcode(sp_run *run) {
    remove_unreachable(run);
    if (!run->stopped)
        sp_remove_unused(run, sp_live_values(&run->arena, run->func), REMOVE_UNUSED);
}
