#include "cli/fuzz/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/campaign/campaign.h"

bool sp_open_campaign_folder(sp_arena *arena, const sp_options *options, const char *target,
                             sp_folder *folder, const char **temporary, uint64_t *seed,
                             sp_error *error) {
    const char *path = options->out;
    if (!path)
        path = *temporary = sp_disk_temporary(arena, "storeproof", error);
    if (!path)
        return false;
    if (!sp_folder_open(folder, path, error))
        return false;
    sp_fuzz_run last = sp_ledger_last(folder->ledger);
    if (last.target && !sp_ledger_has_target(folder->ledger, target))
        return sp_fail(error, path, 0,
                       "this campaign's target is `%s`: use another folder for `%s`", last.target,
                       target);
    if (!sp_option_text(options, "seed"))
        *seed = last.target ? last.seed : (uint32_t)sp_fresh_number();
    return true;
}
