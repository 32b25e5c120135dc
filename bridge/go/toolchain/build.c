// Our compiler keeps the stock one's ID, so that Go's output is the same to the byte. In turn it
// gets a build cache of its own, and leaves each package's pairs beside that under the same key.
// Go's action graph then names the key of every package, compiled or not. Any part of the default
// passes shares the caches of them all, and any other choice has its own.
#include "bridge/go/toolchain/build.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bridge/go/passes.h"
#include "bridge/system/foreground.h"
#include "core/base/words.h"

// As long as Go keeps what it does not use.
enum { KEPT_SECONDS = 5 * 24 * 3600 };

typedef struct session {
    sp_go_toolchain *go;
    const sp_go_build *build;
    const char *exported; // the passes
    const char *cache, *pairs, *graph;
} session;

static bool is_flag(const char *word, const char *name) {
    size_t dashes = strspn(word, "-"), length = strlen(name);
    return dashes && !strncmp(word + dashes, name, length) && strchr("=", word[dashes + length]);
}

static bool runs_program(const sp_go_build *build) {
    return !strcmp(build->verb, "run") || !strcmp(build->verb, "test");
}

// What follows the package of `go run`, or the -args of `go test`, is the program's.
static uint32_t count_own_words(const sp_go_build *build) {
    static const char with_values[] =
        " C asmflags buildmode compiler covermode coverpkg exec gccgoflags gcflags installsuffix"
        " ldflags mod modfile overlay p pgo pkgdir tags toolexec ";
    bool is_run = !strcmp(build->verb, "run");
    uint32_t count = 0;
    for (; count < build->arg_count; count++) {
        const char *word = build->args[count], *name = word + strspn(word, "-");
        if (is_run ? name == word : is_flag(word, "args"))
            break;
        count += name > word && count + 1 < build->arg_count &&
                 sp_among_words(with_values, name, strlen(name));
    }
    return count;
}

const char *sp_go_build_flag(const sp_go_build *build, const char *name) {
    const char *value = NULL;
    for (uint32_t i = 0, count = count_own_words(build); i < count; i++) {
        const char *equals = strchr(build->args[i], '=');
        if (is_flag(build->args[i], name))
            value = equals ? equals + 1 : i + 1 < count ? build->args[i + 1] : "";
    }
    return value;
}

static sp_names command_line(const session *s, bool everything) {
    sp_arena *arena = &s->go->arena;
    const sp_go_build *build = s->build;
    sp_names argv = {0};
    SP_PUSH(arena, argv, "env");
    SP_PUSH(arena, argv, "--unset=GOCACHEPROG");
    SP_PUSH(arena, argv, sp_format(arena, "GOCACHE=%s", s->cache));
    SP_PUSH(arena, argv, sp_format(arena, SP_GO_PASSES_VARIABLE "=%s", s->exported));
    SP_PUSH(arena, argv, sp_format(arena, "STOREPROOF_PAIRS=%s", s->pairs));
    SP_PUSH(arena, argv, "go");
    SP_PUSH(arena, argv, build->verb);
    // -C must come first.
    uint32_t leading = build->arg_count && is_flag(build->args[0], "C")
                           ? 1U + (!strchr(build->args[0], '=') && build->arg_count > 1)
                           : 0;
    for (uint32_t i = 0; i < leading; i++)
        SP_PUSH(arena, argv, build->args[i]);
    char quote = strchr(s->go->compiler, '\'') ? '"' : '\'';
    SP_PUSH(arena, argv,
            sp_format(arena, "-toolexec=%c%s%c -toolexec", quote, s->go->compiler, quote));
    SP_PUSH(arena, argv, sp_format(arena, "-debug-actiongraph=%s", s->graph));
    if (everything)
        SP_PUSH(arena, argv, "-a");
    if (everything && runs_program(build)) // it has run already
        SP_PUSH(arena, argv, "-exec=true");
    for (uint32_t i = leading; i < build->arg_count; i++)
        SP_PUSH(arena, argv, build->args[i]);
    SP_PUSH(arena, argv, NULL);
    return argv;
}

static bool run_go(const session *s, bool everything, bool *failed, sp_error *error) {
    sp_foreground go = {
        command_line(s, everything).at,
        (const char *const *)environ,
        {[STDOUT_FILENO] = s->build->keeps_off_stdout || everything ? stderr : NULL}};
    int status;
    fflush(NULL);
    if (!sp_foreground_run(&go, &status, error))
        return false;
    *failed = status;
    return true;
}

static int by_package(const void *left, const void *right) {
    return strcmp(sp_json_member(*(json_t *const *)left, "Package"),
                  sp_json_member(*(json_t *const *)right, "Package"));
}

static bool list_pairs(const session *s, sp_go_index *index, uint32_t *packages, sp_error *error) {
    sp_arena *arena = &s->go->arena;
    json_t *graph = json_load_file(s->graph, 0, NULL), *action;
    SP_VEC(json_t *) compiled = {0};
    size_t at;
    json_array_foreach(graph, at, action) if (!strcmp(sp_json_member(action, "Mode"), "build") &&
                                              *sp_json_member(action, "ActionID"))
        SP_PUSH(arena, compiled, action);
    if (compiled.count)
        qsort((void *)compiled.at, compiled.count, sizeof(json_t *), by_package);
    index->count = 0;
    *packages = compiled.count;
    bool listed = true;
    for (uint32_t i = 0; listed && i < compiled.count; i++) {
        const char *path =
            sp_format(arena, "%s/%s.pairs", s->pairs, sp_json_member(compiled.at[i], "ActionID"));
        utimensat(AT_FDCWD, path, NULL, 0);
        listed = sp_go_index_file(arena, path, index, error);
    }
    json_decref(graph);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < index->count; i++)
        if (sp_go_watches(s->go->watched, index->at[i].head.pass))
            index->at[kept++] = index->at[i];
    index->count = kept;
    return listed;
}

static void trim(const session *s) {
    sp_arena arena = {0};
    sp_names names = {0};
    sp_error ignored;
    sp_disk_list(&arena, s->pairs, &names, &ignored);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *path = sp_format(&arena, "%s/%s", s->pairs, names.at[i]);
        struct stat status;
        if (!stat(path, &status) && status.st_mtime + KEPT_SECONDS < time(NULL))
            unlink(path);
    }
    sp_arena_free(&arena);
}

bool sp_go_run_build(sp_go_toolchain *go, const sp_go_build *build, sp_go_built *result,
                     sp_error *error) {
    const char *usual = sp_go_watched_passes(&go->arena, NULL, error);
    bool is_usual = sp_go_is_part_of(go->watched, usual);
    const char *suffix = is_usual ? ""
                                  : sp_format(&go->arena, "-%016" PRIx64,
                                              sp_hash_bytes(go->watched, strlen(go->watched)));
    session s = {go,
                 build,
                 is_usual ? usual : go->watched,
                 sp_format(&go->arena, "%s/build%s", go->folder, suffix),
                 sp_format(&go->arena, "%s/pairs%s", go->folder, suffix),
                 NULL};
    s.graph = sp_format(&go->arena, "%s/graph%d.json", s.pairs, (int)getpid());
    *result = (sp_go_built){0};
    bool done = sp_disk_make_folder(s.pairs, error) && run_go(&s, false, &result->failed, error);
    bool is_broken = done && result->failed && !runs_program(build);
    if (done && !is_broken && !sp_go_build_flag(build, "n") &&
        !(sp_disk_exists(s.graph) && list_pairs(&s, &result->pairs, &result->packages, error))) {
        is_broken = result->failed;
        if (!is_broken)
            fputs("storeproof: a package's pairs are missing from the cache; compiling all again\n",
                  stderr);
        done = is_broken || (run_go(&s, true, &is_broken, error) &&
                             list_pairs(&s, &result->pairs, &result->packages, error));
    }
    if (is_broken || (done && result->failed && !result->packages))
        done = sp_fail(error, NULL, 0, "`go %s` failed, so nothing was checked", build->verb);
    unlink(s.graph);
    trim(&s);
    return done;
}
