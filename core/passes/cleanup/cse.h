// The walk that cse and zcse share.
#ifndef SP_CORE_PASSES_CLEANUP_CSE_H
#define SP_CORE_PASSES_CLEANUP_CSE_H

#include "core/passes/run.h"

// It is one rewrite, by the pass's first rule.
void sp_merge_equal(sp_run *run, bool with_operands);

#endif
