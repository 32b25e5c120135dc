// What control.c shares with the shapes that lay out blocks of their own.
#ifndef SP_FUZZ_GENERATE_CONTROL_H
#define SP_FUZZ_GENERATE_CONTROL_H

#include "fuzz/generate/builder.h"

// A new block, reached by the next edge of `from`. Code now goes there.
sp_block *sp_gen_enter_new(sp_gen *g, sp_block *from);
// These two end the current block and return it. The caller adds the branch's two edges.
sp_block *sp_gen_jump(sp_gen *g, sp_block *to);
sp_block *sp_gen_branch(sp_gen *g, sp_value *condition);
// A phi with two operands. The second may be NULL, to be set later.
sp_value *sp_gen_phi(sp_gen *g, sp_value *first, sp_value *second);
// How often a loop runs: a constant or an input, at least 1 and at most `*most`.
sp_value *sp_gen_trips(sp_gen *g, uint32_t *most);
// Lists a region that moves on by some bytes with each step of `counter`, and focuses on it.
sp_region *sp_gen_moving_region(sp_gen *g, sp_value *counter, uint32_t most);

#endif
