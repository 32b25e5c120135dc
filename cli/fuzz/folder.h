// The folder that `storeproof fuzz` works in, whatever the target.
#ifndef SP_CLI_FUZZ_FOLDER_H
#define SP_CLI_FUZZ_FOLDER_H

#include "cli/common/options.h"
#include "results/folder.h"

// Opens --out, or without it a new temporary folder, whose path goes in `temporary`. Refuses the
// campaign of another target. Without --seed, `seed` becomes the folder's last, or a random one.
bool sp_open_campaign_folder(sp_arena *arena, const sp_options *options, const char *target,
                             sp_folder *folder, const char **temporary, uint64_t *seed,
                             sp_error *error);

#endif
