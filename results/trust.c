// A record is a file that holds the very words, so nothing rests on the hash in its name.
//
// `./filter` is another program in another folder. So words are recorded twice, with the working
// folder and without, and the second record serves only where no word names a file from here.
#include "results/trust.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bridge/system/disk.h"
#include "bridge/system/shell.h"
#include "core/base/format.h"
#include "core/base/map.h"

// NULL where the user has no home.
static const char *records_folder(sp_arena *arena) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        return sp_format(arena, "%s/storeproof/trusted", state);
    return home && *home == '/' ? sp_format(arena, "%s/.local/state/storeproof/trusted", home)
                                : NULL;
}

static const char *record_of(sp_arena *arena, sp_runnable what, const char *const *words,
                             uint32_t count, bool only_here) {
    static const char *const names[] = {"command", "opt", "arguments", "source", "library"};
    char *here = only_here ? realpath(".", NULL) : NULL;
    const char *text = sp_format(arena, "%s %s\n", names[what],
                                 here        ? sp_shell_word(arena, here)
                                 : only_here ? "?"
                                             : "anywhere");
    free(here);
    for (uint32_t i = 0; i < count; i++)
        text = sp_format(arena, "%s%s\n", text, sp_shell_word(arena, words[i]));
    return text;
}

static const char *path_of(sp_arena *arena, const char *folder, const char *record) {
    return sp_format(arena, "%s/%016" PRIx64, folder, sp_hash_bytes(record, strlen(record)));
}

static bool is_recorded(sp_arena *arena, const char *folder, const char *record) {
    sp_error ignored;
    char *text = sp_disk_read(path_of(arena, folder, record), &ignored);
    bool recorded = text && strcmp(text, record) == 0;
    free(text);
    return recorded;
}

void sp_trust(sp_runnable what, const char *const *words, uint32_t count) {
    sp_arena arena = {0};
    sp_error ignored;
    const char *folder = records_folder(&arena);
    for (int only_here = 0; folder && only_here <= (what != SP_RUNNABLE_SOURCE); only_here++) {
        const char *record = record_of(&arena, what, words, count, only_here);
        const char *staging = sp_format(&arena, "%s/.%d", folder, (int)getpid());
        if (!is_recorded(&arena, folder, record) && sp_disk_make_folder(folder, &ignored) &&
            !(sp_disk_write(staging, record, &ignored) &&
              sp_disk_publish(staging, path_of(&arena, folder, record), &ignored)))
            unlink(staging);
    }
    sp_arena_free(&arena);
}

bool sp_names_file_from_here(sp_arena *arena, const char *const *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        char *rest = sp_strdup(arena, words[i]);
        if (*rest != '/' && sp_disk_exists(rest))
            return true;
        for (const char *part; (part = strsep(&rest, " \t\n\"'`=:;,|&<>()@"));)
            if (*part != '/' && sp_disk_exists(part))
                return true;
    }
    return false;
}

bool sp_is_trusted(sp_runnable what, const char *const *words, uint32_t count) {
    sp_arena arena = {0};
    const char *folder = records_folder(&arena);
    bool only_here = what != SP_RUNNABLE_SOURCE && sp_names_file_from_here(&arena, words, count);
    bool trusted =
        folder && is_recorded(&arena, folder, record_of(&arena, what, words, count, only_here));
    sp_arena_free(&arena);
    return trusted;
}
