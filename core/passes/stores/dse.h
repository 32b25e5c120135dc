// The rewrites that dse and dse-global share.
#ifndef SP_CORE_PASSES_STORES_DSE_H
#define SP_CORE_PASSES_STORES_DSE_H

#include "core/analysis/dead.h"
#include "core/passes/run.h"

// The first rules of both passes.
enum { SP_REMOVE_COVERED, SP_TRIM_FRONT, SP_TRIM_BACK, SP_DSE_RULES };

// Removes or trims a write that `dead`, the state just after it, covers. Keeps `op` up to date.
void sp_drop_dead_bytes(sp_run *run, const sp_dead *dead, sp_value *write, sp_op_facts *op);

#endif
