// What `go build` shares with Go's row of the table of compilers.
#ifndef SP_BRIDGE_GO_TARGET_ROW_H
#define SP_BRIDGE_GO_TARGET_ROW_H

#include "bridge/compiler.h"
#include "bridge/go/dump.h"

// What --passes, which may be NULL, asks for and cannot have; or NULL.
const char *sp_go_omission(const char *passes);
// Adds a unit for each pair. The index must outlive them.
void sp_go_add_units(sp_compiled *made, const sp_go_index *pairs);

#endif
