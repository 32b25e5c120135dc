// Chooses the files of a refuted pair's finding. They hold only the function and what it needs, so
// that the findings of a large file do not each hold all of it.
#ifndef SP_BRIDGE_PAIRS_EXCERPTS_H
#define SP_BRIDGE_PAIRS_EXCERPTS_H

#include "bridge/pairs/pairs.h"

// Sets its `sides`. Where no excerpt shows the fault, it sets none, and the finding has the whole
// files.
void sp_choose_excerpts(sp_judged *judged);

#endif
