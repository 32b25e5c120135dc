// zcse: cse for the values that have no operands, such as constants and addresses of globals.
#include "core/passes/cleanup/cse.h"

const char *const sp_zcse_rule_names[] = {"merge-equal", NULL};

void sp_run_zcse(sp_run *run) {
    sp_merge_equal(run, false);
}
