// Checks a pair with scalable vectors for each small `vscale`. That can refute it, and never
// proves.
#ifndef SP_BRIDGE_PAIRS_SCALABLE_H
#define SP_BRIDGE_PAIRS_SCALABLE_H

#include "bridge/pairs/pairs.h"

bool sp_has_scalable_vectors(const sp_func_pair *pair);
// Sets the result. The `sides` of a refutation are the files for its `vscale`.
void sp_judge_scalable(const sp_func_pair *pair, const sp_judging *judging, sp_judged *judged);

#endif
