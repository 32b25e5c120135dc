// Replays the findings' counterexamples on the interpreter, for the bytes that they do not store.
// No target and no command of a finding is run.
#ifndef SP_CLI_REPORT_REPLAYS_H
#define SP_CLI_REPORT_REPLAYS_H

#include "cli/report/digest.h"

// Gives a harm to each finding that was stored without one.
bool sp_learn_harms(sp_digest *digest, const sp_options *options, sp_error *error);
// Sets `replayed` of each finding whose difference shows again, as the `replay` of sp_tools gives
// it. A file that cannot be read goes in `damaged`.
bool sp_replay_findings(sp_digest *digest, const sp_options *options, sp_error *error);

#endif
