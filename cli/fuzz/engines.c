// An installed command has them in PREFIX/lib/storeproof, and any other beside itself. Both are
// found from the command's own path, so an installation can be moved.
#include "cli/fuzz/engines.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/child.h"
#include "bridge/system/disk.h"

enum { BUILD_SECONDS = 1800, TREE_DEPTH = 3 };

static const char *needs_of(sp_engine_kind kind) {
    return kind == SP_ENGINE_AFL ? "clang and AFL++ (Debian: afl++)"
                                 : "clang and libFuzzer (Debian: libclang-rt-dev)";
}

// The source tree that the build folder lies in, or NULL.
static const char *tree_above(sp_arena *arena, const char *build) {
    char *folder = sp_strdup(arena, build);
    for (int depth = 0; depth < TREE_DEPTH; depth++) {
        folder = dirname(folder);
        if (sp_disk_exists(sp_format(arena, "%s/mk/fuzz.mk", folder)))
            return folder;
    }
    return NULL;
}

static bool build_target(sp_arena *arena, const char *tree, const char *build, sp_engine_kind kind,
                         const char *fuzz_target, sp_error *error) {
    const char *argv[] = {"make",
                          "-s",
                          "-C",
                          tree,
                          sp_format(arena, "BUILD=%s", build + strlen(tree) + 1),
                          sp_format(arena, "FUZZ_TARGETS=%s", fuzz_target),
                          sp_engine_name(kind),
                          NULL};
    sp_child_result result = sp_child_run(&(sp_child){.argv = argv, .timeout = BUILD_SECONDS});
    free(result.output);
    return (result.end == SP_CHILD_EXITED && !result.code) ||
           sp_fail(error, NULL, 0, "`make %s` failed; it needs %s:\n%.800s", sp_engine_name(kind),
                   needs_of(kind), result.errors);
}

const char *sp_engine_binaries(sp_arena *arena, sp_engine_kind kind, const char *fuzz_target,
                               sp_error *error) {
    char *self = realpath("/proc/self/exe", NULL);
    const char *build = self ? dirname(sp_strdup(arena, self)) : ".";
    free(self);
    const char *installed = sp_format(arena, "%s/lib/storeproof", dirname(sp_strdup(arena, build)));
    bool is_installed = sp_disk_is_folder(installed);
    const char *folder =
        sp_format(arena, "%s/%s", is_installed ? installed : build, sp_engine_name(kind));
    const char *binary = sp_format(arena, "%s/%s", folder, fuzz_target);
    const char *tree = is_installed ? NULL : tree_above(arena, build);
    if (tree && !sp_disk_exists(binary))
        fprintf(stderr, "building %s; this is needed once\n", binary);
    if (tree && !build_target(arena, tree, build, kind, fuzz_target, error))
        return NULL;
    if (sp_disk_exists(binary))
        return folder;
    if (is_installed)
        sp_fail(error, binary, 0, "it is missing: install %s, and then storeproof again",
                needs_of(kind));
    else
        sp_fail(error, binary, 0,
                "it is missing: run `make %s`, and copy build/%s beside storeproof",
                sp_engine_name(kind), sp_engine_name(kind));
    return NULL;
}
