// Which blocks, locals and ops of two functions stand for each other. But for the graph, all of it
// is a guess: a poor one loses a proof, and cannot make a wrong one.
#ifndef SP_VERIFY_PAIRED_ALIGNMENT_H
#define SP_VERIFY_PAIRED_ALIGNMENT_H

#include "core/ir/cfg.h"

typedef enum side { BEFORE, AFTER } side;
#define EACH_SIDE(name) for (side name = BEFORE; name <= AFTER; name++)

typedef struct edge {
    uint32_t from, to;
    uint32_t succ;       // its place among before's successors
    uint32_t operand[2]; // of the phis at its end
} edge;

// Ops that may be one. Either may be NULL.
typedef struct link {
    const sp_value *op[2];
    bool split; // they have turned out not to be
} link;

typedef struct block {
    const sp_block *of[2];
    SP_VEC(edge) succs, preds; // without those that a constant condition rules out
    SP_VEC(link) links;
    bool in_cycle;       // or between the ends of a retreating edge
    uint32_t first, end; // its steps
} block;

typedef struct alignment {
    sp_arena *arena;
    const sp_func *func[2];
    sp_cfg cfg; // its ranks number the blocks
    block *blocks;
    // By value id: what a copy, a phi of one value or a repeated load equals; or NULL.
    const sp_value **same[2];
    const sp_value **partner[2];  // by value id, for fixed locals
    bool *started[2];             // by value id: whether a local has a `life.start` anywhere
    const sp_value **replacement; // by before's value id: after's, which refines it; may be NULL
} alignment;

static inline bool is_retreating(const edge *e) {
    return e->to <= e->from;
}

// Such a local exists once, from the start.
static inline bool is_fixed_local(const sp_value *value) {
    return value->op == SP_OP_LOCAL && !value->arg_count && !value->unmodelled &&
           value->block == value->block->func->blocks.at[0];
}

// graph.c
// False where the graphs differ.
bool sp_pair_blocks(alignment *a);
const sp_value *sp_pair_resolve(const alignment *a, side s, const sp_value *value);

// align.c
void sp_pair_align(alignment *a);
// Whether the value's place in the order of execution matters.
bool sp_pair_is_step(const alignment *a, side s, const sp_value *value);

// phis.c
void sp_pair_phis_by_use(alignment *a);

// locals.c
// Pairs the fixed locals where they are evidently the same.
bool sp_pair_evident_locals(alignment *a);
// Undoes that where a linked call is shown another local's address, and then returns true.
bool sp_pair_part_swapped_locals(alignment *a);
// Pairs them by how the linked ops use them.
void sp_pair_locals_by_use(alignment *a);

#endif
