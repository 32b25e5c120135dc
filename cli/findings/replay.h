// `storeproof run --replay`: shows a stored counterexample step by step.
#ifndef SP_CLI_FINDINGS_REPLAY_H
#define SP_CLI_FINDINGS_REPLAY_H

#include "cli/command.h"

// `path` is a finding's folder; or, where the options have operands, the output of `check --json`
// for those files.
sp_exit sp_replay_command(const sp_options *options, const char *path);

#endif
