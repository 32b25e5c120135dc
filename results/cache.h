// Verdicts from earlier builds, a small file for each in FOLDER/cache. Any number of processes may
// share it. What is missing or damaged is checked again, so none of this can fail.
#ifndef SP_RESULTS_CACHE_H
#define SP_RESULTS_CACHE_H

#include "results/record.h"

typedef struct sp_cache_entry {
    const char *folder, *path;
    double limit; // the seconds that the check has, or 0 to keep only a proof
    sp_harms fail_on;
} sp_cache_entry;

// A verdict is kept under `text`, which is all of the step that decides it, the checker's options,
// this build of storeproof, and the pass, whose habits may count and which may be NULL. The caller
// fills in the entry's other members.
sp_cache_entry sp_cache_entry_for(sp_arena *arena, const char *folder, const char *function,
                                  const char *pass, const char *text,
                                  const sp_check_options *check);
// Puts a known verdict in the record.
bool sp_recall_verdict(const sp_cache_entry *entry, json_t *record);
// A proof is kept, outright or with the loosenesses granted. What is undecided is kept only with a
// limit, and is tried again under a longer one. A refutation is found again, with the positions of
// the source as it is then.
void sp_remember_verdict(const sp_cache_entry *entry, const json_t *record);
// Differs for another build of storeproof, which must not trust this one's verdicts.
const char *sp_build_stamp(sp_arena *arena);

#endif
