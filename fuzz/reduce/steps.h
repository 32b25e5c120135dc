// The reducer's steps. Each makes a function simpler in a way that no other step undoes, so
// reduction ends. A step may leave the function invalid; the reducer then drops the candidate.
#ifndef SP_FUZZ_REDUCE_STEPS_H
#define SP_FUZZ_REDUCE_STEPS_H

#include "core/ir/edit.h"

typedef struct sp_step {
    // Returns false, having changed nothing, where this variant does not apply to the value. The
    // `start` op stands for the function itself.
    bool (*apply)(sp_func *func, sp_value *value, uint32_t variant);
    uint32_t variants;
} sp_step;

// Each table ends with a zeroed row.
extern const sp_step sp_structure_steps[], sp_detail_steps[];

// Removes an op. Its users get a new parameter.
bool sp_step_remove(sp_func *func, sp_value *value, uint32_t variant);

void sp_replace_uses(sp_func *func, const sp_value *old, sp_value *replacement);
// What tidying may be told to leave: all that can capture a pointer, and chains of jumps.
enum { SP_KEEP_UNUSED = 1, SP_KEEP_JUMPS = 2, SP_KEEP_ALL = SP_KEEP_UNUSED | SP_KEEP_JUMPS };

// Removes what steps leave behind, and threads memory anew. Unused loads stay.
void sp_tidy(sp_func *func, uint32_t keep);

#endif
