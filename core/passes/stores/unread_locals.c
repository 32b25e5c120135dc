// unread-locals: removes the writes of a local that nothing reads, or makes another pointer from.
#include "core/passes/stores/locals.h"

const char *const sp_unread_locals_rule_names[] = {"remove-writes", "remove-unused", NULL};

void sp_run_unread_locals(sp_run *run) {
    sp_remove_locals(run, false);
}
