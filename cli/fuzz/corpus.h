// Loads the user's corpus for `storeproof fuzz`.
#ifndef SP_CLI_FUZZ_CORPUS_H
#define SP_CLI_FUZZ_CORPUS_H

#include "bridge/target.h"
#include "fuzz/campaign/supply.h"
#include "fuzz/triage/context.h"

// Holds what a supply's corpus points to. A zeroed one is empty.
typedef struct sp_corpus {
    sp_arena arena;
    SP_VEC(sp_module *) modules;
} sp_corpus;

// Adds to the supply the functions that the target can take, from a file or from all of its
// kind under a folder. Warns of the files that it skips, and fails where all are.
bool sp_corpus_load(sp_corpus *corpus, const char *path, const sp_context *ctx, sp_supply *supply,
                    sp_error *error);
void sp_corpus_free(sp_corpus *corpus);

#endif
