#include "bridge/system/path.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/map.h"

static const char *runnable(sp_arena *arena, const char *path) {
    char *real = access(path, X_OK) || sp_disk_is_folder(path) ? NULL : realpath(path, NULL);
    const char *kept = sp_strdup(arena, real);
    free(real);
    return kept;
}

const char *sp_find_program(sp_arena *arena, const char *program) {
    if (strchr(program, '/'))
        return runnable(arena, program);
    const char *found = NULL;
    for (char *rest = sp_strdup(arena, getenv("PATH")); rest && !found;) {
        const char *folder = strsep(&rest, ":");
        found = runnable(arena, sp_format(arena, "%s/%s", *folder ? folder : ".", program));
    }
    return found;
}

const char *sp_first_program(sp_arena *arena, const char *const *programs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (programs[i] && sp_find_program(arena, programs[i]))
            return programs[i];
    return NULL;
}

// A relative folder on PATH may be anyone's, and these programs were not asked for by name.
sp_names sp_programs_like(sp_arena *arena, const char *pattern) {
    sp_names paths = {0};
    sp_map seen = {0};
    for (char *rest = sp_strdup(arena, getenv("PATH")); rest;) {
        const char *folder = strsep(&rest, ":");
        sp_names names = {0};
        if (*folder == '/')
            sp_disk_list(arena, folder, &names, &(sp_error){0});
        for (uint32_t i = 0; i < names.count; i++) {
            if (fnmatch(pattern, names.at[i], FNM_EXTMATCH))
                continue;
            char *path = sp_format(arena, "%s/%s", folder, names.at[i]);
            const char *real = runnable(arena, path);
            void **slot = real ? sp_map_slot(arena, &seen, real, strlen(real)) : NULL;
            if (slot && !*slot)
                SP_PUSH(arena, paths, *slot = path);
        }
    }
    return paths;
}
