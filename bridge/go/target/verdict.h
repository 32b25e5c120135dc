// Checks one of Go's pairs, and tells of the result in Go's terms.
#ifndef SP_BRIDGE_GO_TARGET_VERDICT_H
#define SP_BRIDGE_GO_TARGET_VERDICT_H

#include <jansson.h>

#include "bridge/go/import.h"
#include "verify/check.h"

// It may replace the import by another of the same pair.
sp_result sp_go_check(sp_checker *checker, sp_go_import *import, const sp_check_options *options);

// Such as "net.newAddr".
const char *sp_go_function_name(sp_arena *arena, const sp_go_head *head);
// Of the op at fault in a refuted pair, and otherwise of the function.
sp_position sp_go_fault_position(const sp_go_pair *pair, const sp_result *result);
// An array with an object for each live value that the pass changed, those at `near` first: its
// "before" and "after" as Go prints them, either of which may be missing, and its "line".
json_t *sp_go_changed_values(const sp_go_pair *pair, sp_position near);

#endif
