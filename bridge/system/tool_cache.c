#include "bridge/system/tool_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "bridge/system/disk.h"

const char *sp_tool_folder(sp_arena *arena, const char *name, uint64_t key, sp_error *error) {
    const char *own = getenv("STOREPROOF_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *cache = own && *own         ? own
                        : shared && *shared ? sp_format(arena, "%s/storeproof", shared)
                        : home && *home     ? sp_format(arena, "%s/.cache/storeproof", home)
                                            : NULL;
    if (!cache) {
        sp_fail(error, NULL, 0, "set STOREPROOF_CACHE to a folder for what is built for %s", name);
        return NULL;
    }
    const char *folder = sp_format(arena, "%s/%s-%016" PRIx64, cache, name, key);
    if (!sp_disk_make_folder(folder, error))
        return NULL;
    char *whole = realpath(folder, NULL);
    folder = sp_strdup(arena, whole ? whole : folder);
    free(whole);
    return folder;
}

int sp_tool_lock(const char *folder, const char *tool, FILE *progress, sp_error *error) {
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock < 0) {
        sp_fail(error, folder, 0, "cannot open: %s", strerror(errno));
    } else if (flock(lock, LOCK_EX | LOCK_NB)) {
        if (progress)
            fprintf(progress, "storeproof: waiting for another process, which is building %s\n",
                    tool);
        flock(lock, LOCK_EX);
    }
    return lock;
}
