// Replays the findings' counterexamples on the interpreter, for the bytes that they do not store.
// No target and no command of a finding is run.
#ifndef SP_CLI_REPORT_REPLAYS_H
#define SP_CLI_REPORT_REPLAYS_H

#include "cli/report/digest.h"

// Gives a harm to each finding that was stored without one.
bool sp_learn_harms(sp_digest *digest, const sp_options *options, sp_error *error);
// Sets `replayed` of each finding whose difference shows again, to an object with:
//   "counterexample"  as in a finding, with positions in the finding's own files
//   "text"            the same in words
//   "where_seen"      as in sp_picture
//   "strips"          each with "object", "start", "more_before", "more_after" and "bytes": for
//                     each, [words, written] of the three rows, and then "differs" and "at_issue"
// Machine code has only the first two, and a finding that is not drawn no strips. A file that
// cannot be read goes in `damaged`.
bool sp_replay_findings(sp_digest *digest, const sp_options *options, sp_error *error);

#endif
