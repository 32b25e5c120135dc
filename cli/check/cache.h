// Proofs from earlier builds, a small file for each in DIR/cache. Any number of processes may
// share it. What is missing or damaged is checked again, so none of this can fail.
//
// A proof is kept under the text of the two sides, the checker's options, and this build of
// storeproof. Source positions are no part of that.
#ifndef SP_CLI_CHECK_CACHE_H
#define SP_CLI_CHECK_CACHE_H

#include <jansson.h>

#include "bridge/llvm/watch/runs.h"
#include "cli/common/options.h"

// Puts a known verdict in the record.
bool sp_recall_verdict(const sp_options *options, const sp_pass_run *run, double limit,
                       json_t *record);
// A proof is kept, outright or with the loosenesses granted. What is undecided is kept only with a
// `limit`, the seconds that it had, and is tried again under a longer one. A refutation is found
// again, with the positions of the source as it is then.
void sp_remember_verdict(const sp_options *options, const sp_pass_run *run, double limit,
                         const json_t *record);
// Differs for another build of storeproof, which must not trust this one's verdicts.
const char *sp_build_stamp(sp_arena *arena);

#endif
