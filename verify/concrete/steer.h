// Steers runs of before towards the blocks that differ in after, and from there to a way out.
#ifndef SP_VERIFY_CONCRETE_STEER_H
#define SP_VERIFY_CONCRETE_STEER_H

#include "verify/concrete/runner.h"
#include "verify/concrete/wish.h"

typedef struct sp_guide sp_guide;

// It lives as long as the runner's pair.
sp_guide *sp_guide_new(sp_runner *runner, uint64_t seed);
const sp_recipe *sp_guide_recipe(const sp_guide *guide);
// Takes in the run of that recipe, and makes the next. Returns whether the run met a difference
// between the functions, so that after's is worth making.
bool sp_guide_learn(sp_guide *guide, const sp_trail *trail);

#endif
