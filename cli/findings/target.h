// The target that a finding names.
#ifndef SP_CLI_FINDINGS_TARGET_H
#define SP_CLI_FINDINGS_TARGET_H

#include <jansson.h>

#include "cli/common/options.h"

// What the command line leaves out comes from the finding's facts, which must outlive the result.
// Its text is "" where neither names a target.
sp_target_spec sp_finding_target(sp_arena *arena, const sp_options *options, const json_t *facts);

#endif
