#ifndef SP_CORE_IR_SPLIT_H
#define SP_CORE_IR_SPLIT_H

#include "core/ir/edit.h"

// Moves `value` and all after it to a new block, which takes over the successors.
sp_block *sp_split_ahead_of(sp_value *value);

#endif
