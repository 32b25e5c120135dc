#include "cli/cc/caller.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bridge/system/disk.h"
#include "core/base/words.h"

// A name alone might be a user's. A script's probe also has the script's own file beside it.
static const struct {
    const char *path, *beside;
} probes[] = {
    {"*conftest*", "confdefs.h"},       // Autoconf
    {"*conftest*", "../confdefs.h"},    // libtool and Automake, from a folder of that name
    {"*/ztest[0-9]*", "configure.log"}, // zlib
    {"*/CMakeFiles/CMakeScratch/*", "."},
    {"*/CMakeFiles/CMakeTmp/*", "."},
    {"*/CMakeFiles/*/CompilerId*/*", "."},
    {"*/CMakeFiles/_CMakeLTOTest-*", "."},
    {"*/meson-private/*", "."},
};

static bool has_probe(sp_arena *arena, const char *folder, sp_words files) {
    for (uint32_t i = 0; i < files.count; i++) {
        const char *path = sp_format(arena, "%s/%s", folder, files.at[i]);
        for (size_t j = 0; j < SP_COUNT_OF(probes); j++)
            if (!fnmatch(probes[j].path, path, 0) && sp_disk_exists(probes[j].beside))
                return true;
    }
    return false;
}

bool sp_is_probe(sp_arena *arena, const sp_clang_arguments *arguments) {
    char *folder = getcwd(NULL, 0);
    bool is_probe = folder && (has_probe(arena, folder, arguments->sources) ||
                               has_probe(arena, folder, arguments->outputs));
    free(folder);
    return is_probe;
}

bool sp_is_from_environment(const sp_options *options, const char *name) {
    for (uint32_t i = 0; i < options->settings.count; i++)
        if (!strcmp(options->settings.at[i].name, name))
            return options->settings.at[i].variable;
    return false;
}

bool sp_is_under_build_tool(void) {
    return getenv("MAKELEVEL") || getenv("CARGO_CRATE_NAME");
}

// The parts of /proc/PID/NAME, each of which ends at `end`.
static sp_words read_proc(sp_arena *arena, long pid, const char *name, int end) {
    sp_words parts = {0};
    FILE *in = fopen(sp_format(arena, "/proc/%ld/%s", pid, name), "re");
    char *part = NULL;
    for (size_t room = 0; in && getdelim(&part, &room, end, in) > 0;)
        SP_PUSH(arena, parts, sp_strdup(arena, part));
    free(part);
    if (in)
        fclose(in);
    return parts;
}

static long parent_of(sp_arena *arena, long pid) {
    sp_words lines = read_proc(arena, pid, "status", '\n');
    for (uint32_t i = 0; i < lines.count; i++)
        if (sp_starts_with(lines.at[i], "PPid:"))
            return strtol(lines.at[i] + strlen("PPid:"), NULL, 10);
    return 0;
}

static bool has_inherited(sp_arena *arena, long pid, const char *setting) {
    sp_words settings = read_proc(arena, pid, "environ", '\0');
    for (uint32_t i = 0; i < settings.count; i++)
        if (!strcmp(settings.at[i], setting))
            return true;
    return false;
}

// As in `make -sC DIR`, `ninja -C DIR` and `cmake --build DIR`.
static bool is_sent_elsewhere(sp_words argv) {
    if (!argv.count || (fnmatch("*make", argv.at[0], 0) && fnmatch("*ninja", argv.at[0], 0)))
        return false;
    for (uint32_t i = 1; i < argv.count; i++) {
        const char *word = argv.at[i];
        if (sp_starts_with(word, "--dir") || !strcmp(word, "--build") ||
            (word[0] == '-' && word[1] != '-' && strchr(word, 'C')))
            return true;
    }
    return false;
}

static bool is_here(const char *folder) {
    struct stat here, there;
    return !stat(".", &here) && !stat(folder, &there) && here.st_dev == there.st_dev &&
           here.st_ino == there.st_ino;
}

// Our own environment does not tell: `make -s -C` leaves no trace in it, nor does a recipe's `cd`.
bool sp_build_has_moved(sp_arena *arena, const char *setting) {
    for (long pid = getppid(); has_inherited(arena, pid, setting); pid = parent_of(arena, pid))
        if (!is_here(sp_format(arena, "/proc/%ld/cwd", pid)) ||
            is_sent_elsewhere(read_proc(arena, pid, "cmdline", '\0')))
            return true;
    return false;
}
