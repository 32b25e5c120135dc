// Checks the steps of a compiler that shows them, in workers, and reports each.
#ifndef SP_CLI_CHECK_STEPS_H
#define SP_CLI_CHECK_STEPS_H

#include "cli/check/checks.h"

// With --function, only that function's steps, and it is an error that there is none. A build
// gives the folder of its `cache` of proofs, and routine steps then get less time without
// --timeout.
void sp_check_units(sp_report *report, const sp_target *target, const sp_compiled *made,
                    const char *cache);
// All of `check FILE --target T` for such a compiler, printing to `out`.
sp_exit sp_check_source(const sp_options *options, const sp_target_spec *spec, const char *file,
                        const char *text, FILE *out);

#endif
