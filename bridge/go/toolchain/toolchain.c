// The cache has a folder for each state of a compiler's source, so a developer who edits a pass
// gets a new compiler at the next run. Nothing under GOROOT is written.
#include "bridge/go/toolchain/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/go/exporter.h"
#include "bridge/go/passes.h"
#include "bridge/system/child.h"
#include "bridge/system/tool_cache.h"
#include "core/base/map.h"

enum { OLDEST_MINOR = 21, QUERY_SECONDS = 300, PACKAGES_A_REPORT = 20 };

#define WHAT_TO_INSTALL                                                                            \
    "Install Go 1.21 or later, from go.dev/dl or as Debian's golang-go, and put it on PATH"

static const char *overlay_in(sp_arena *arena, const char *flags) {
    const char *found = NULL;
    for (char *rest = sp_strdup(arena, flags), *word; (word = strsep(&rest, " "));)
        if (!strncmp(word + strspn(word, "-"), "overlay=", 8))
            found = strchr(word, '=') + 1;
    return found;
}

static bool ask_go(sp_go_toolchain *go, const char **flags, sp_error *error) {
    const char *const argv[] = {go->program,  "env",     "-json",  "GOROOT",
                                "GOVERSION",  "GOOS",    "GOARCH", "GOHOSTOS",
                                "GOHOSTARCH", "GOFLAGS", NULL};
    const char **answers[] = {&go->root,    &go->version,   &go->os, &go->arch,
                              &go->host_os, &go->host_arch, flags};
    sp_child_result ran = sp_child_run(&(sp_child){argv, .timeout = QUERY_SECONDS});
    json_t *json = json_loads(ran.output, 0, NULL);
    for (size_t i = 0; i < SP_COUNT_OF(answers); i++)
        *answers[i] = sp_strdup(&go->arena, sp_json_member(json, argv[3 + i]));
    json_decref(json);
    free(ran.output);
    if (ran.end == SP_CHILD_NOT_STARTED)
        return sp_fail(error, NULL, 0, "cannot run `go`: %s. " WHAT_TO_INSTALL, strerror(ran.code));
    if (ran.end != SP_CHILD_EXITED || ran.code || !*go->root)
        return sp_fail(error, NULL, 0, "`go env` failed. " WHAT_TO_INSTALL "\n%.700s", ran.errors);
    const char *number = strstr(go->version, "go1.");
    if (!number || strtol(number + 4, NULL, 10) < OLDEST_MINOR)
        return sp_fail(error, NULL, 0, "this Go (%s) is too old. " WHAT_TO_INSTALL, go->version);
    if (sp_disk_exists(sp_format(&go->arena, "%s/src/cmd/compile/internal/ssacompile", go->root)))
        return sp_fail(error, NULL, 0,
                       "this Go (%s) is too new: its passes have moved to the package ssacompile, "
                       "for which storeproof has no exporter yet. Use Go 1.21 to 1.26",
                       go->version);
    return sp_disk_is_folder(sp_format(&go->arena, "%s/src/cmd/compile", go->root)) ||
           sp_fail(error, go->root, 0, "this Go lacks its compiler's source. " WHAT_TO_INSTALL);
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    return sp_hash_mix(hash, sp_hash_bytes(text, strlen(text)));
}

// A sum, as the order of a folder's files is not fixed.
static uint64_t stamp_files(const char *path) {
    uint64_t sum = 0;
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F)
            continue;
        const struct stat *status = entry->fts_statp;
        uint64_t hash = mix_text((uint64_t)status->st_size, entry->fts_path);
        hash = sp_hash_mix(hash, (uint64_t)status->st_mtim.tv_sec);
        sum += sp_hash_mix(hash, (uint64_t)status->st_mtim.tv_nsec);
    }
    if (walk)
        fts_close(walk);
    return sum;
}

static const char *resolved(sp_arena *arena, const char *path) {
    char *real = realpath(path, NULL);
    const char *kept = sp_strdup(arena, real ? real : path);
    free(real);
    return kept;
}

// Go ignores a key that reaches GOROOT by another way than `go env` does, so each is respelled.
static bool read_overlay(sp_go_toolchain *go, const char *path, json_t *replace, sp_error *error) {
    sp_arena *arena = &go->arena;
    json_error_t why;
    json_t *json = json_load_file(path, 0, &why), *with;
    if (!json)
        return sp_fail(error, path, why.line > 0 ? (uint32_t)why.line : 0, "%s", why.text);
    const char *root = resolved(arena, go->root), *key;
    size_t length = strlen(root);
    json_object_foreach(json_object_get(json, "Replace"), key, with) {
        const char *file = resolved(arena, key), *by = json_string_value(with);
        if (by && !strncmp(file, root, length) && !strncmp(file + length, "/src/cmd/", 9))
            json_object_set_new(replace, sp_format(arena, "%s%s", go->root, file + length),
                                sp_json_text(*by ? resolved(arena, by) : by));
    }
    json_decref(json);
    return true;
}

static uint64_t source_key(sp_go_toolchain *go, json_t *replace) {
    static const char *const folders[] = {"cmd/compile", "cmd/internal", "internal"};
    uint64_t hash = mix_text(0, go->version);
    for (size_t i = 0; i < SP_COUNT_OF(folders); i++)
        hash = sp_hash_mix(hash,
                           stamp_files(sp_format(&go->arena, "%s/src/%s", go->root, folders[i])));
    for (unsigned i = 0; i < SP_GO_EXPORTER_FILES; i++)
        hash = mix_text(hash, sp_go_exporter(i).text);
    const char *key;
    json_t *with;
    json_object_foreach(replace, key, with) hash =
        sp_hash_mix(mix_text(hash, key), stamp_files(json_string_value(with)));
    return hash;
}

static bool choose_folder(sp_go_toolchain *go, uint64_t key, sp_error *error) {
    go->folder = sp_tool_folder(&go->arena, "go", key, error);
    if (!go->folder)
        return false;
    go->compiler = sp_format(&go->arena, "%s/compile", go->folder);
    return true;
}

static _Noreturn void exec_build(sp_go_toolchain *go, uint32_t jobs, int output) {
    // Go refuses overlays in the module cache, which is where it downloads toolchains to.
    const char *modules = sp_format(&go->arena, "%s/modules", go->folder);
    const char *const settings[][2] = {
        {"GOOS", go->host_os},    {"GOARCH", go->host_arch}, {"GOFLAGS", "-mod=vendor"},
        {"GOTOOLCHAIN", "local"}, {"GOWORK", "off"},         {"CGO_ENABLED", "0"},
        {"GOROOT", go->root},     {"GOMODCACHE", modules},   {"GO111MODULE", "on"}};
    for (size_t i = 0; i < SP_COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], 1);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    const char *program = sp_format(&go->arena, "%s/bin/go", go->root);
    if (!chdir(sp_format(&go->arena, "%s/src/cmd", go->root)))
        execlp(sp_disk_exists(program) ? program : "go", "go", "build", "-v", "-pgo=off",
               "-buildvcs=false", "-gcflags=cmd/...=-dwarf=false", "-ldflags=-s -w",
               sp_format(&go->arena, "-p=%u", jobs),
               sp_format(&go->arena, "-overlay=%s/overlay.json", go->folder), "-o",
               sp_format(&go->arena, "%s.new", go->compiler), "cmd/compile", (char *)NULL);
    perror("go");
    _exit(127);
}

// `go build -v` names each package as it starts it. Any other line is a complaint.
static void follow_build(FILE *in, FILE *progress, char *complaints, size_t size) {
    char line[512];
    for (unsigned count = 0; fgets(line, sizeof line, in);) {
        size_t used = strlen(complaints);
        if (strpbrk(line, " :"))
            snprintf(complaints + used, size - used, "%s", line);
        else if (++count % PACKAGES_A_REPORT == 0 || strstr(line, "/internal/ssa\n"))
            fprintf(progress, "storeproof:   package %u, %s", count, line);
    }
}

static bool run_build(sp_go_toolchain *go, const sp_go_setup *setup, sp_error *error) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC))
        return sp_fail(error, NULL, 0, "cannot start `go`: %s", strerror(errno));
    pid_t child = fork();
    if (!child)
        exec_build(go, setup->jobs, ends[1]);
    close(ends[1]);
    char complaints[800] = "";
    FILE *in = fdopen(ends[0], "r");
    if (!in)
        abort();
    follow_build(in, setup->progress, complaints, sizeof complaints);
    fclose(in);
    if (child < 0 || waitpid(child, &status, 0) < 0 || status)
        return sp_fail(error, NULL, 0,
                       "cannot build the exporter into %s (Go 1.21 to 1.26 are supported):\n%s",
                       go->version, complaints);
    return sp_disk_publish(sp_format(&go->arena, "%s.new", go->compiler), go->compiler, error);
}

static bool build(sp_go_toolchain *go, const sp_go_setup *setup, json_t *replace, sp_error *error) {
    fprintf(setup->progress,
            "storeproof: building the compiler of %s with the exporter, once; this takes about two "
            "minutes of CPU\n",
            go->version);
    for (unsigned i = 0; i < SP_GO_EXPORTER_FILES; i++) {
        sp_go_exporter_file file = sp_go_exporter(i);
        const char *path = sp_format(&go->arena, "%s/exporter%u.go", go->folder, i);
        if (!sp_disk_write(path, file.text, error))
            return false;
        json_object_set_new(replace, sp_format(&go->arena, "%s/%s", go->root, file.path),
                            sp_json_text(path));
    }
    json_t *overlay = json_pack("{sO}", "Replace", replace);
    bool written =
        sp_disk_write_json(sp_format(&go->arena, "%s/overlay.json", go->folder), overlay, error);
    json_decref(overlay);
    return written && run_build(go, setup, error);
}

static bool build_once(sp_go_toolchain *go, const sp_go_setup *setup, json_t *replace,
                       sp_error *error) {
    if (sp_disk_exists(go->compiler))
        return true;
    int lock = sp_tool_lock(go->folder, "the exporter", setup->progress, error);
    if (lock < 0)
        return false;
    bool built = sp_disk_exists(go->compiler) || build(go, setup, replace, error);
    close(lock);
    return built;
}

bool sp_go_open(sp_go_toolchain *go, const sp_go_setup *setup, sp_error *error) {
    *go = (sp_go_toolchain){.program = setup->program ? setup->program : "go"};
    const char *flags = NULL;
    go->watched = sp_go_watched_passes(&go->arena, setup->passes, error);
    if (!go->watched || !ask_go(go, &flags, error))
        return false;
    const char *overlay = setup->overlay ? setup->overlay : overlay_in(&go->arena, flags);
    json_t *replace = json_object();
    bool opened = (!overlay || !*overlay || read_overlay(go, overlay, replace, error)) &&
                  choose_folder(go, source_key(go, replace), error) &&
                  build_once(go, setup, replace, error);
    json_decref(replace);
    return opened;
}

void sp_go_close(sp_go_toolchain *go) {
    sp_arena_free(&go->arena);
}
