// Opens LLVM's shared library when it is first needed. That is the one which storeproof was built
// for, or a newer one of the user's, since only that can read its own IR. A process has one.
// The Makefile defines SP_LLVM_LIBRARY as the path of the first.
#include <dlfcn.h>
#include <limits.h>
#include <llvm/Config/llvm-config.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "bridge/llvm/linked/import.h"

_Static_assert(LLVM_VERSION_MAJOR >= 22, "LLVM_CONFIG must be of LLVM 22 or later");

extern sp_llvm_binding first_binding[] __asm__("__start_sp_llvm_bindings")
    __attribute__((visibility("hidden")));
extern sp_llvm_binding bindings_end[] __asm__("__stop_sp_llvm_bindings")
    __attribute__((visibility("hidden")));

static struct {
    char path[PATH_MAX], version[40];
    unsigned major;
    void *handle;
    bool was_tried, is_usable;
    sp_error error;
} library = {.path = SP_LLVM_LIBRARY, .version = LLVM_VERSION_STRING};

void sp_llvm_unbound(void) {
    abort();
}

sp_llvm_function sp_llvm_optional(const char *symbol) {
    sp_llvm_function function;
    *(void **)&function = dlsym(library.handle, symbol);
    return function;
}

unsigned sp_llvm_major(void) {
    return library.major;
}

unsigned sp_llvm_built_for(void) {
    return LLVM_VERSION_MAJOR;
}

bool sp_llvm_is_own(void) {
    return !strcmp(library.path, SP_LLVM_LIBRARY);
}

static bool bind(sp_error *error) {
    // Global, because the plugin that watches pipelines takes LLVM from its host.
    library.handle = dlopen(library.path, RTLD_LAZY | RTLD_GLOBAL);
    if (!library.handle)
        return sp_fail(error, NULL, 0, "cannot load LLVM: %s%s", dlerror(),
                       sp_llvm_is_own() ? ". " SP_WHERE_TO_GET_LLVM : "");
    for (sp_llvm_binding *at = first_binding; at != bindings_end; at++) {
        at->function = sp_llvm_optional(at->symbol);
        if (!at->function)
            return sp_fail(error, library.path, 0,
                           "it is no library of LLVM 22 or later that storeproof can use: it "
                           "lacks %s",
                           at->symbol);
    }
    return true;
}

static void load(void) {
    library.was_tried = true;
    if (!bind(&library.error))
        return;
    unsigned minor, patch;
    LLVMGetVersion(&library.major, &minor, &patch);
    if (!sp_llvm_is_own())
        snprintf(library.version, sizeof library.version, "%u.%u.%u", library.major, minor, patch);
    // LLVM's readers end the process on an invalid module that has debug information, unless this
    // option, which exists only as a global, is set.
    const char *arguments[] = {"storeproof", "-disable-auto-upgrade-debug-info"};
    LLVMParseCommandLineOptions(SP_COUNT_OF(arguments), arguments, NULL);
    const char *strange = library.major > SP_NEWEST_KNOWN_LLVM ? sp_li_strange_encoding() : NULL;
    library.is_usable = !strange || sp_fail(&library.error, library.path, 0,
                                            "this LLVM (%s) is too new: it encodes `%s` in a way "
                                            "that storeproof does not know",
                                            library.version, strange);
}

bool sp_llvm_available(sp_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!library.is_usable)
        *error = library.error;
    return library.is_usable;
}

bool sp_llvm_choose(const char *path, sp_error *error) {
    char *whole = realpath(path ? path : SP_LLVM_LIBRARY, NULL);
    const char *chosen = !path ? SP_LLVM_LIBRARY : whole ? whole : path;
    bool is_free = !library.was_tried || !strcmp(chosen, library.path);
    if (is_free)
        snprintf(library.path, sizeof library.path, "%s", chosen);
    free(whole);
    if (!is_free)
        return sp_fail(error, NULL, 0,
                       "it needs another LLVM than %s, which is in use: give it a run of its own",
                       library.version);
    return !path || sp_llvm_available(error);
}

const char *sp_llvm_chosen(void) {
    return sp_llvm_is_own() ? NULL : library.path;
}

const char *sp_llvm_version(void) {
    return library.version;
}
