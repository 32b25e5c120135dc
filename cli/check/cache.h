// Proofs from earlier builds, a small file for each in DIR/cache. Any number of processes may
// share it. What is missing or damaged is checked again, so none of this can fail.
#ifndef SP_CLI_CHECK_CACHE_H
#define SP_CLI_CHECK_CACHE_H

#include <jansson.h>

#include "cli/common/options.h"

// Stands for the two versions of the function with all that they refer to, the checker's options,
// and this build of storeproof. Source positions are no part of it.
const char *sp_verdict_key(sp_arena *arena, const sp_options *options, const sp_program *before,
                           const sp_program *after, const char *function);
// Puts a known proof in the record.
bool sp_recall_verdict(const sp_options *options, const char *key, json_t *record);
// Only a proof is kept. What is undecided may have lacked only time or memory, and a refutation is
// found again, with the positions of the source as it is then.
void sp_remember_verdict(const sp_options *options, const char *key, const json_t *record);

#endif
