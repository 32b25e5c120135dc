// Which values matter, and how often each is used.
#ifndef SP_CORE_ANALYSIS_LIVENESS_H
#define SP_CORE_ANALYSIS_LIVENESS_H

#include "core/ir/ir.h"

// By value id: whether it is an effect, a check or a terminator, or one of those depends on it.
bool *sp_live_values(sp_arena *arena, const sp_func *func);
// By value id: how many operands name it.
uint32_t *sp_use_counts(sp_arena *arena, const sp_func *func);

#endif
