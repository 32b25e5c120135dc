// Loads corpora, and builds or finds the fuzz targets.
#include "cli/fuzz_inputs.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/input.h"
#include "cli/output.h"
#include "fuzz/campaign/disk.h"
#include "fuzz/target/child.h"

enum { MAX_SKIP_WARNINGS = 5, BUILD_SECONDS = 1800, TREE_DEPTH = 3 };

typedef struct loader {
    sp_corpus *corpus;
    const sp_target *target;
    sp_supply *supply;
    uint32_t skipped;
} loader;

static void skip(loader *l, const char *path, const char *why) {
    if (l->skipped++ >= MAX_SKIP_WARNINGS)
        return;
    sp_print_plain(stderr, sp_format(&l->corpus->arena, "%s: warning: not used as a seed: %.*s\n",
                                     path, (int)strcspn(why, "\n"), why));
}

static bool can_serve(const sp_target *target, const sp_func *func, sp_error *why_not) {
    if (func->unsupported)
        return sp_fail(why_not, NULL, 0, "%s", func->unsupported);
    char *text = sp_target_source(target, &func, 1, why_not);
    free(text);
    return text != NULL;
}

static void load_file(loader *l, const char *path) {
    sp_error error = {.cause = "it holds no function"}, unread;
    sp_program *program = sp_load_program(path, &unread);
    if (!program) {
        skip(l, path, unread.cause);
        return;
    }
    // Only our own IR is kept: LLVM's takes far more room.
    sp_module *module = sp_program_module(program, false);
    program->modules[0] = NULL;
    sp_program_free(program);
    sp_arena *arena = &l->corpus->arena;
    SP_PUSH(arena, l->corpus->modules, module);
    sp_seed_file file = {0};
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (can_serve(l->target, module->funcs.at[i], &error))
            SP_PUSH(arena, file, module->funcs.at[i]);
    if (file.count)
        SP_PUSH(arena, l->supply->corpus, file);
    else
        skip(l, path, error.cause);
}

static bool is_program_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (!strcmp(dot, ".ssa") || !strcmp(dot, ".ll") || !strcmp(dot, ".bc"));
}

// Links to folders are not followed, as they can form a cycle.
static bool load_folder(loader *l, const char *folder, sp_error *error) {
    sp_names names = {0};
    bool listed = sp_disk_list(&l->corpus->arena, folder, &names, error);
    for (uint32_t i = 0; listed && i < names.count; i++) {
        const char *path = sp_format(&l->corpus->arena, "%s/%s", folder, names.at[i]);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            listed = load_folder(l, path, error);
        else if (is_program_name(names.at[i]))
            load_file(l, path);
    }
    return listed;
}

bool sp_corpus_load(sp_corpus *corpus, const char *path, const sp_target *target, sp_supply *supply,
                    sp_error *error) {
    loader l = {corpus, target, supply, 0};
    uint32_t earlier = supply->corpus.count;
    if (sp_disk_exists(path) && !sp_disk_is_folder(path))
        load_file(&l, path);
    else if (!load_folder(&l, path, error))
        return false;
    if (l.skipped > MAX_SKIP_WARNINGS)
        fprintf(stderr, "storeproof: warning: %u more files are not used as seeds\n",
                l.skipped - MAX_SKIP_WARNINGS);
    return supply->corpus.count > earlier ||
           sp_fail(error, path, 0, "no .ssa, .ll or .bc file here has a function for this target");
}

void sp_corpus_free(sp_corpus *corpus) {
    for (uint32_t i = 0; i < corpus->modules.count; i++)
        sp_module_free(corpus->modules.at[i]);
    sp_arena_free(&corpus->arena);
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
                   kind == SP_ENGINE_AFL ? "clang and AFL++ (Debian: afl++)"
                                         : "clang and libFuzzer (Debian: libclang-rt-dev)",
                   result.errors);
}

const char *sp_engine_binaries(sp_arena *arena, sp_engine_kind kind, const char *fuzz_target,
                               sp_error *error) {
    char *self = realpath("/proc/self/exe", NULL);
    const char *build = self ? dirname(sp_strdup(arena, self)) : ".";
    free(self);
    const char *folder = sp_format(arena, "%s/%s", build, sp_engine_name(kind));
    const char *binary = sp_format(arena, "%s/%s", folder, fuzz_target);
    const char *tree = tree_above(arena, build);
    if (tree && !sp_disk_exists(binary))
        fprintf(stderr, "building %s; this is needed once\n", binary);
    if (tree && !build_target(arena, tree, build, kind, fuzz_target, error))
        return NULL;
    if (sp_disk_exists(binary))
        return folder;
    sp_fail(error, binary, 0, "it is missing: run `make %s`, and copy build/%s beside storeproof",
            sp_engine_name(kind), sp_engine_name(kind));
    return NULL;
}
