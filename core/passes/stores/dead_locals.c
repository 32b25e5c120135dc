// dead-locals: removes the writes of a local whose address reaches only writes and markers.
#include "core/passes/stores/locals.h"

const char *const sp_dead_locals_rule_names[] = {"remove-writes", "remove-unused", NULL};

void sp_run_dead_locals(sp_run *run) {
    sp_remove_locals(run, true);
}
