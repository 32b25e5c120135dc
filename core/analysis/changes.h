// Looks back along the memory chain for what last changed a place.
#ifndef SP_CORE_ANALYSIS_CHANGES_H
#define SP_CORE_ANALYSIS_CHANGES_H

#include "core/analysis/describe.h"

// How many ops a pass looks back over from one op, which keeps it linear.
enum { SP_LOOK_BACK = 64 };

// The latest op ahead of `user` that does not preserve the place. NULL where a merge, the start of
// the function or the limit comes first.
sp_value *sp_last_change(const sp_objects *objects, const sp_value *user,
                         const sp_place_facts *place);
// Whether every op between a load and a later `user` of memory preserves the load's place.
bool sp_unchanged_since(const sp_objects *objects, const sp_value *load, const sp_value *user);

#endif
