// The walk that dead-locals and unread-locals share.
#ifndef SP_CORE_PASSES_STORES_LOCALS_H
#define SP_CORE_PASSES_STORES_LOCALS_H

#include "core/passes/run.h"

// The pass's first rule removes writes, and its second unused values.
void sp_remove_locals(sp_run *run, bool follow_addresses);

#endif
