#include "cli/cc/caller.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bridge/llvm/words.h"
#include "fuzz/campaign/disk.h"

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

static bool has_probe(sp_arena *arena, const char *folder, sp_clang_words files) {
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

static long make_level(void) {
    const char *level = getenv("MAKELEVEL");
    return level ? strtol(level, NULL, 10) : 0;
}

bool sp_is_under_make(void) {
    return make_level() > 0;
}

// The parts of /proc/PID/NAME, each of which ends at `end`.
static sp_clang_words read_proc(sp_arena *arena, long pid, const char *name, int end) {
    sp_clang_words parts = {0};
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
    sp_clang_words lines = read_proc(arena, pid, "status", '\n');
    for (uint32_t i = 0; i < lines.count; i++)
        if (sp_starts_with(lines.at[i], "PPid:"))
            return strtol(lines.at[i] + strlen("PPid:"), NULL, 10);
    return 0;
}

static bool is_elsewhere(sp_arena *arena, long pid, sp_clang_words argv) {
    for (uint32_t i = 1; i < argv.count; i++)
        if (sp_starts_with(argv.at[i], "--dir") ||
            (argv.at[i][0] == '-' && argv.at[i][1] != '-' && strchr(argv.at[i], 'C')))
            return true;
    struct stat here, there;
    return stat(".", &here) || stat(sp_format(arena, "/proc/%ld/cwd", pid), &there) ||
           here.st_dev != there.st_dev || here.st_ino != there.st_ino;
}

// The environment does not tell: `make -s -C` leaves no trace in it, nor does a recipe's `cd`.
bool sp_make_has_moved(sp_arena *arena) {
    long makes = make_level();
    for (long pid = getppid(); makes > 0 && pid > 0; pid = parent_of(arena, pid)) {
        sp_clang_words argv = read_proc(arena, pid, "cmdline", '\0');
        if (!argv.count || fnmatch("*make", argv.at[0], 0))
            continue;
        if (is_elsewhere(arena, pid, argv))
            return true;
        makes--;
    }
    return false;
}
