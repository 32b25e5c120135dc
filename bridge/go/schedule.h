// Puts one side of a pair in order of execution. Go keeps a block's values in no order.
#ifndef SP_BRIDGE_GO_SCHEDULE_H
#define SP_BRIDGE_GO_SCHEDULE_H

#include "bridge/go/dump.h"

// Finds the reachable blocks and the live values, and orders those along the memory chain. Returns
// NULL, or why there is no such order.
const char *sp_go_schedule(sp_arena *arena, sp_go_side *side);

// The state that a live value reads or changes. NULL also where it takes one only for its place in
// the order, as LocalAddr does.
sp_go_value *sp_go_memory_arg(const sp_go_value *value);

// The edges that can be taken: of a `First` block, only the first.
static inline uint32_t sp_go_succ_count(const sp_go_block *block) {
    return block->succs.count && !strcmp(block->kind, "First") ? 1 : block->succs.count;
}

#endif
