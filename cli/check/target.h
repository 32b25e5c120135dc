// `check FILE --target T`, and `opt --check`.
#ifndef SP_CLI_CHECK_TARGET_H
#define SP_CLI_CHECK_TARGET_H

#include "cli/check/report.h"

// Each prints to `out`. The second is for a compiler that shows its steps.
sp_exit sp_check_target(const sp_options *options, const sp_target_spec *spec, sp_program *program,
                        FILE *out);
sp_exit sp_check_source(const sp_options *options, const sp_target_spec *spec, const char *file,
                        const char *text, FILE *out);
// Where a compiler has changed nothing.
#define SP_NOTHING_CHANGED "no function is checked, since the memory passes changed none"

#endif
