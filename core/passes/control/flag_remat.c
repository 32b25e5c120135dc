// flag-remat: the machine has one flags register, which cannot be spilled (see core/ir/forms.h).
// This follows what the register holds through the blocks, and repeats a comparison right ahead of
// a branch or a select that would find something else there.
#include "core/analysis/liveness.h"
#include "core/passes/run.h"

enum { RECOMPUTE };
const char *const sp_flag_remat_rule_names[] = {"recompute", NULL};

// The comparison that ran last, and the one that it repeats, or else itself.
typedef struct flags {
    sp_value *held, *original;
} flags;

// A back edge has not been seen yet, so it brings nothing that is known.
static flags on_entry(const sp_cfg *cfg, const sp_block *block, const flags *on_exit) {
    flags agreed = {0};
    bool first = true;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        const sp_block *pred = block->preds.at[i];
        if (cfg->rank[pred->id] == SP_UNREACHED)
            continue;
        if (!first && on_exit[pred->id].held != agreed.held)
            return (flags){0};
        agreed = on_exit[pred->id];
        first = false;
    }
    return agreed;
}

static flags follow_block(sp_run *run, sp_block *block, flags now) {
    SP_EACH_VALUE(value, block) {
        if (!sp_reads_flags(value)) {
            if (sp_overwrites_flags(value))
                now = sp_is_flags_value(value) ? (flags){value, value} : (flags){0};
            continue;
        }
        sp_value *wanted = value->args[0];
        if (now.original != wanted)
            now = (flags){sp_emit_again(sp_ahead_of(value), wanted), wanted};
        if (now.held != wanted)
            sp_touch(run, value);
        value->args[0] = now.held;
    }
    return now;
}

static void remove_replaced(sp_run *run, const uint32_t *uses_before, uint32_t limit) {
    const uint32_t *uses = sp_use_counts(&run->arena, run->func);
    SP_EACH_BLOCK(block, run->func) {
        SP_EACH_VALUE(value, block) {
            if (value->id >= limit || !uses_before[value->id] || uses[value->id])
                continue;
            sp_touch(run, value);
            sp_unlink(value);
        }
    }
}

void sp_run_flag_remat(sp_run *run) {
    sp_cfg cfg = sp_cfg_of(&run->arena, run->func);
    flags *on_exit = SP_NEW_ARRAY(&run->arena, flags, run->func->block_limit);
    const uint32_t *uses = sp_use_counts(&run->arena, run->func);
    uint32_t limit = run->func->value_limit;
    run->leaves = sp_keeps_one_flags_value;
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        sp_block *block = cfg.order[rank];
        on_exit[block->id] = follow_block(run, block, on_entry(&cfg, block, on_exit));
    }
    if (!run->touched.count)
        return;
    remove_replaced(run, uses, limit);
    sp_rewrote(run, RECOMPUTE);
}
