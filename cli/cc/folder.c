#include "cli/cc/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "bridge/system/disk.h"
#include "cli/cc/caller.h"
#include "cli/common/output.h"

// Nothing says what folder the user meant it from, so all we can do is tell where it led.
static void warn_if_astray(sp_arena *arena, const sp_options *options) {
    if (*options->out == '/' || !sp_is_from_environment(options, "out") ||
        !sp_build_has_moved(arena, sp_format(arena, "STOREPROOF_OUT=%s", options->out)))
        return;
    char *whole = realpath(options->out, NULL);
    sp_warn(
        "STOREPROOF_OUT is relative and the build has changed folder, so these results go to %s. "
        "Give a full path to gather them all",
        whole ? whole : options->out);
    free(whole);
}

const char *sp_results_folder(sp_arena *arena, const sp_options *options) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME"), *folder = options->out;
    if (!folder && cache && *cache == '/')
        folder = sp_format(arena, "%s/storeproof/builds", cache);
    else if (!folder && home && *home)
        folder = sp_format(arena, "%s/.cache/storeproof/builds", home);
    sp_error error;
    bool is_usable = folder && sp_disk_make_folder(folder, &error) && !access(folder, W_OK);
    if (options->out && is_usable)
        warn_if_astray(arena, options);
    else if (options->out)
        sp_warn("no results are kept, since %s cannot be written to: %s", folder, strerror(errno));
    return is_usable ? folder : NULL;
}
