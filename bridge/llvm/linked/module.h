// What an sp_llvm holds.
#ifndef SP_BRIDGE_LLVM_LINKED_MODULE_H
#define SP_BRIDGE_LLVM_LINKED_MODULE_H

#include "bridge/llvm/linked/api.h"
#include "bridge/llvm/llvm.h"

// What a module shares with its clones.
typedef struct sp_llvm_source {
    uint32_t users;
    sp_arena arena;
    LLVMContextRef context;
    const char *file;
    const char *text;            // NULL for bitcode
    const char *unstated_layout; // see sp_llvm_unstated_layout
    char reported[512];          // the first error that LLVM has reported since this was emptied
} sp_llvm_source;

struct sp_llvm {
    sp_llvm_source *source;
    LLVMModuleRef module;
    bool optimized; // the source's text no longer describes it
};

// NULL where the module names no machine that this LLVM has. The caller disposes of it.
LLVMTargetMachineRef sp_llvm_machine_for(LLVMModuleRef module);
// Runs LLVM's verifier.
bool sp_llvm_verify(const sp_llvm *llvm, sp_error *error);

#endif
