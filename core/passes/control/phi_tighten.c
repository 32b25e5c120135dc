// phi-tighten: makes each constant that a phi takes at the end of the predecessor that it comes
// from. It then needs a register only along that edge, and not from wherever it was defined.
#include "core/analysis/liveness.h"
#include "core/passes/control/edges.h"

enum { SINK_CONSTANT };
const char *const sp_phi_tighten_rule_names[] = {"sink-constant", NULL};

static void sink_inputs(sp_run *run, sp_value *phi, uint32_t *uses) {
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        sp_value *constant = phi->args[i];
        sp_block *pred = phi->block->preds.at[i];
        if (!sp_is_literal(constant) || constant->block == pred)
            continue;
        sp_touch(run, phi);
        phi->args[i] = sp_emit_again(sp_end_of(pred), constant);
        // Text shows where a constant stands only if it has a name.
        phi->args[i]->name = constant->name ? constant->name : "const";
        if (--uses[constant->id] == 0) {
            sp_touch(run, constant);
            sp_unlink(constant);
        }
    }
}

void sp_run_phi_tighten(sp_run *run) {
    uint32_t *uses = sp_use_counts(&run->arena, run->func);
    SP_EACH_BLOCK(block, run->func)
        for (sp_value *phi = block->first; phi->op == SP_OP_PHI; phi = phi->next)
            sink_inputs(run, phi, uses);
    if (run->touched.count)
        sp_rewrote(run, SINK_CONSTANT);
}
