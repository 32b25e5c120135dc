// Runs checks in workers, and reports each. An error goes to the report too.
#ifndef SP_CLI_CHECKS_H
#define SP_CLI_CHECKS_H

#include "cli/input.h"
#include "cli/report.h"

// Functions of the report's `before` and `after`.
typedef struct sp_pair {
    const sp_func *before, *after;
    const char *obstacle; // why the two cannot be compared, or NULL
} sp_pair;

// `sees_callees`: the optimizer may have looked into the bodies of callees.
void sp_check_pairs(sp_report *report, const sp_pair *pairs, uint32_t count, bool sees_callees);
// Each rewrite that the report's target, the core, makes in these functions.
void sp_check_rewrites(sp_report *report, const sp_funcs *funcs);

// All of `check FILE --target T`, printing to `out`.
sp_exit sp_check_target(const sp_options *options, const sp_target_spec *spec, sp_program *program,
                        FILE *out);

#endif
