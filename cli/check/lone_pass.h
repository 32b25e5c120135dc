// A pass of a real pipeline has parameters that nobody is told of. To run it alone, as `reduce`,
// `recheck` and --baseline do, we look for the spelling under which it does the same again.
#ifndef SP_CLI_CHECK_LONE_PASS_H
#define SP_CLI_CHECK_LONE_PASS_H

#include "cli/check/checks.h"

// A zeroed one is empty.
typedef struct sp_lone_pass {
    sp_arena arena;
    sp_target_step step;
} sp_lone_pass;

// In a worker, for a result that is not proved, whose files are the report's. The step lives in
// `lone`, and the record's finding will name it.
const sp_target_step *sp_find_lone_pass(sp_lone_pass *lone, const sp_checking *checking,
                                        const sp_task *task, json_t *record, sp_func_pair pair,
                                        const sp_result *result);
void sp_lone_pass_free(sp_lone_pass *lone);

#endif
