// Stands in for the files of linked/ in a build without LLVM. No sp_llvm can be made there, so the
// functions that take one are never reached.
#include "bridge/llvm/llvm.h"

#ifdef SP_NO_LLVM

static bool refuse(const char *file, sp_error *error) {
    return sp_fail(error, file, 0, "this build has no LLVM. " SP_WHERE_TO_GET_LLVM);
}

const char *sp_llvm_version(void) {
    return NULL;
}

unsigned sp_llvm_built_for(void) {
    return 22;
}

bool sp_llvm_choose(const char *path, sp_error *error) {
    return !path || refuse(NULL, error);
}

const char *sp_llvm_chosen(void) {
    return NULL;
}

bool sp_llvm_available(sp_error *error) {
    return refuse(NULL, error);
}

sp_llvm *sp_llvm_read(const char *file, const char *data, size_t size, sp_error *error) {
    (void)data;
    (void)size;
    refuse(file, error);
    return NULL;
}

const char *sp_llvm_unstated_layout(const sp_llvm *llvm) {
    (void)llvm;
    return NULL;
}

sp_llvm *sp_llvm_clone(const sp_llvm *llvm) {
    (void)llvm;
    return NULL;
}

void sp_llvm_free(sp_llvm *llvm) {
    (void)llvm;
}

char *sp_llvm_print(const sp_llvm *llvm) {
    (void)llvm;
    return NULL;
}

sp_llvm_outcome sp_llvm_run(sp_llvm *llvm, const char *passes, sp_error *error) {
    (void)llvm;
    (void)passes;
    refuse(NULL, error);
    return SP_LLVM_BAD_PIPELINE;
}

sp_llvm_outcome sp_llvm_run_hosted(sp_llvm *llvm, const char *passes, const sp_llvm_host *host,
                                   sp_error *error) {
    (void)host;
    return sp_llvm_run(llvm, passes, error);
}

sp_module *sp_llvm_import(const sp_llvm *llvm, const sp_llvm_import_options *options) {
    (void)llvm;
    (void)options;
    return NULL;
}

sp_llvm_changes sp_llvm_module_changes(sp_arena *arena, const sp_llvm *before,
                                       const sp_llvm *after) {
    (void)arena;
    (void)before;
    (void)after;
    return (sp_llvm_changes){0};
}

void sp_llvm_vscale_range(const sp_llvm *llvm, const char *function, uint32_t *least,
                          uint32_t *most) {
    (void)llvm;
    (void)function;
    *least = *most = 1;
}

void sp_llvm_adopt_facts(sp_llvm *before, const sp_llvm *after) {
    (void)before;
    (void)after;
}

bool sp_llvm_may_drop(const sp_llvm *before, const sp_llvm *after, const char *function) {
    (void)before;
    (void)after;
    (void)function;
    return false;
}

#endif
