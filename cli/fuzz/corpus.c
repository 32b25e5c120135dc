// Only the functions that the target can be given serve as seeds.
#include "cli/fuzz/corpus.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bridge/input/source.h"
#include "bridge/system/disk.h"
#include "cli/common/input.h"
#include "cli/common/output.h"

enum { MAX_SKIP_WARNINGS = 5 };

typedef struct loader {
    sp_corpus *corpus;
    const sp_context *ctx;
    const sp_target *target;
    const char *extensions;
    sp_supply *supply;
    uint32_t skipped;
    uint32_t left_out; // functions of the files that are used
    sp_error why_left_out;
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

static void load_source(loader *l, const char *path) {
    sp_error error;
    sp_arena *arena = &l->corpus->arena;
    sp_program *program;
    const char *text;
    sp_load_input(arena, path, l->target->compiler, &program, &text, &error);
    sp_seed_file file = {.count = 1, .path = path, .text = sp_strdup(arena, text)};
    if (text && sp_context_prepare(l->ctx, text, &error))
        SP_PUSH(arena, l->supply->corpus, file);
    else
        skip(l, path, error.cause);
    sp_program_free(program);
}

static void load_functions(loader *l, const char *path) {
    sp_error error = {.cause = "it holds no function"}, unread;
    sp_program *program = sp_load_program(path, &unread);
    if (!program) {
        skip(l, path, unread.cause);
        return;
    }
    // Only our own IR is kept: LLVM's takes far more room.
    sp_module *module = sp_program_module(program, false);
    program->modules[0] = NULL;
    module->loosenesses = 0; // LLVM's come back if the target is given it as `.ll`
    sp_program_free(program);
    sp_arena *arena = &l->corpus->arena;
    SP_PUSH(arena, l->corpus->modules, module);
    sp_seed_file file = {0};
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (can_serve(l->target, module->funcs.at[i], &error))
            SP_PUSH(arena, file, module->funcs.at[i]);
    if (file.count && file.count < module->funcs.count) {
        l->left_out += module->funcs.count - file.count;
        l->why_left_out = error;
    }
    if (file.count)
        SP_PUSH(arena, l->supply->corpus, file);
    else
        skip(l, path, error.cause);
}

static void load_file(loader *l, const char *path) {
    (sp_shows_steps(l->target->compiler) ? load_source : load_functions)(l, path);
}

static bool is_program_name(const loader *l, const char *name) {
    for (char *rest = sp_strdup(&l->corpus->arena, l->extensions); rest;)
        if (sp_has_extension(name, strsep(&rest, ",")))
            return true;
    return false;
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
        else if (is_program_name(l, names.at[i]))
            load_file(l, path);
    }
    return listed;
}

bool sp_corpus_load(sp_corpus *corpus, const char *path, const sp_context *ctx, sp_supply *supply,
                    sp_error *error) {
    const sp_target *target = ctx->whole.target;
    loader l = {corpus, ctx, target, sp_shows_steps(target->compiler) ? target->reads : "ssa,ll,bc",
                .supply = supply};
    uint32_t earlier = supply->corpus.count;
    if (sp_disk_exists(path) && !sp_disk_is_folder(path))
        load_file(&l, path);
    else if (!load_folder(&l, path, error))
        return false;
    if (l.skipped > MAX_SKIP_WARNINGS)
        fprintf(stderr, "storeproof: warning: %u more files are not used as seeds\n",
                l.skipped - MAX_SKIP_WARNINGS);
    if (l.left_out)
        sp_warn("%u more function%s not used as seeds (the last: %s)", l.left_out,
                l.left_out == 1 ? " is" : "s are", l.why_left_out.cause);
    return supply->corpus.count > earlier ||
           sp_fail(error, path, 0, "no file here (%s) has a function for this target",
                   l.extensions);
}

void sp_corpus_free(sp_corpus *corpus) {
    for (uint32_t i = 0; i < corpus->modules.count; i++)
        sp_module_free(corpus->modules.at[i]);
    sp_arena_free(&corpus->arena);
}
