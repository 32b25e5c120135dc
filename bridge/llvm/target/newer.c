#include "bridge/llvm/target/newer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/llvm.h"
#include "bridge/system/child.h"

enum { SECONDS = 30 };

// `ldd` would not search PATH. The dynamic linker prints "NAME => PATH (ADDRESS)" for each library.
static const char *library_of(sp_arena *arena, const char *program, unsigned long *major) {
    const char *argv[] = {"env", "LD_TRACE_LOADED_OBJECTS=1", program, "--version", NULL};
    sp_child_result listed = sp_child_run(&(sp_child){argv, .timeout = SECONDS});
    const char *name = strstr(listed.output, "\tlibLLVM"),
               *path = name ? strstr(name, "=> /") : NULL;
    const char *end = path ? strstr(path, " (0x") : NULL, *found = NULL;
    if (end && end < strchrnul(name, '\n')) {
        *major = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
        path += strlen("=> ");
        found = sp_strndup(arena, path, (size_t)(end - path));
    }
    free(listed.output);
    return found;
}

static int try_library(void *path) {
    sp_error error;
    return !sp_llvm_choose(path, &error) && fputs(error.cause, stderr);
}

// A child tries it first, since a process cannot go back to our own library.
static bool choose_if_usable(const char *path, sp_error *error) {
    sp_child_result tried =
        sp_child_run(&(sp_child){.body = try_library, .context = (void *)path, .timeout = SECONDS});
    free(tried.output);
    if (tried.end == SP_CHILD_EXITED && !tried.code)
        return sp_llvm_choose(path, error);
    return sp_fail(error, NULL, 0, "LLVM %s reads the IR in place of %s: %.500s", sp_llvm_version(),
                   path, *tried.errors ? tried.errors : "that crashes when it is loaded");
}

bool sp_llvm_follow(const char *const *programs, size_t count, sp_error *error) {
    sp_arena arena = {0};
    const char *newest = NULL;
    unsigned long best = sp_llvm_built_for(), major = 0;
    for (size_t i = 0; i < count; i++) {
        const char *library = programs[i] ? library_of(&arena, programs[i], &major) : NULL;
        if (library && major > best) {
            newest = library;
            best = major;
        }
    }
    bool usable = !newest || !sp_llvm_version() || choose_if_usable(newest, error);
    sp_arena_free(&arena);
    return usable;
}
