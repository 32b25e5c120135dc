// Edits of the control flow graph that keep the phis in step. Memory phis are left to be rebuilt.
#ifndef SP_CORE_PASSES_CONTROL_EDGES_H
#define SP_CORE_PASSES_CONTROL_EDGES_H

#include "core/passes/run.h"

#define SP_EACH_PHI(name, block)                                                                   \
    for (sp_value *name = (block)->first, *name##_next;                                            \
         name && name->op == SP_OP_PHI && (name##_next = name->next, 1); name = name##_next)

static inline bool sp_is_memory_state(const sp_value *value) {
    return value->type->kind == SP_TYPE_MEMORY;
}

// It is the same wherever it stands.
static inline bool sp_is_literal(const sp_value *value) {
    return value->op >= SP_OP_CONST && value->op <= SP_OP_GLOBAL && !value->unmodelled;
}

bool sp_has_value_phi(const sp_block *block);
// Whether the edge into the block is one by which a call unwinds. Its landing must stay its end.
bool sp_is_unwinding_edge(const sp_block *block, uint32_t pred);
// Whether the block's nth predecessor has an edge to `target` too.
bool sp_also_leads_to(const sp_block *block, uint32_t pred, const sp_block *target);

// Makes the nth edge into the block skip it, and lead where its successor `succ` is. The phis
// there get what they would have got by way of the block. `uses` is kept right, and may be NULL.
void sp_bypass(sp_block *block, uint32_t pred, uint32_t succ, uint32_t *uses);
// Gives `to` one more edge, from `from`, on which its phis get what they get on its edge `like`.
// The caller sets the successor of `from`.
void sp_add_pred_like(sp_block *to, sp_block *from, uint32_t like);
// Moves a block's literals to the entry, where they dominate everything.
void sp_hoist_literals(sp_block *block);
// Takes a block without predecessors out of the graph, and touches its values.
void sp_abandon(sp_run *run, sp_block *block);
// Unlists the abandoned blocks, and logs the rewrite if there was any.
void sp_rewrote_graph(sp_run *run, uint32_t rule);

#endif
