// Runs LLVM's passes in this process, set up as `opt` sets them up.
#include "bridge/llvm/linked/module.h"

#include <pthread.h>
#include <stdio.h>

#include "bridge/llvm/pipeline.h"

// Each build of LLVM has its own choice of targets.
static void register_targets(void) {
    static const char *const targets[] = {
        "AArch64",     "AMDGPU",  "ARC",   "ARM",       "AVR",   "BPF",     "CSKY",
        "DirectX",     "Hexagon", "Lanai", "LoongArch", "M68k",  "MSP430",  "Mips",
        "NVPTX",       "PowerPC", "RISCV", "SPIRV",     "Sparc", "SystemZ", "VE",
        "WebAssembly", "X86",     "XCore", "Xtensa"};
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC"};
    for (size_t part = 0; part < SP_COUNT_OF(parts); part++) {
        for (size_t i = 0; i < SP_COUNT_OF(targets); i++) {
            char symbol[64];
            snprintf(symbol, sizeof symbol, "LLVMInitialize%s%s", targets[i], parts[part]);
            sp_llvm_function initialize = sp_llvm_optional(symbol);
            if (initialize)
                initialize();
        }
    }
}

LLVMTargetMachineRef sp_llvm_machine_for(LLVMModuleRef module) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *triple = LLVMGetTarget(module);
    if (!triple[0])
        return NULL;
    pthread_once(&once, register_targets);
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, NULL))
        return NULL;
    return LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelNone, LLVMRelocDefault,
                                   LLVMCodeModelDefault);
}

static bool run_plainly(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine,
                        sp_error *error) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    sp_fail(error, NULL, 0, "%s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

static bool run_in_host(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine,
                        const sp_llvm_host *host, sp_error *error) {
    int (*run)(LLVMModuleRef, const char *, LLVMTargetMachineRef, const char *const *, int, char *,
               size_t);
    *(void **)&run = host->run;
    char cause[sizeof error->cause];
    const char *const none[] = {NULL};
    return !run(module, passes, machine, host->plugins ? host->plugins : none, host->watches, cause,
                sizeof cause) ||
           sp_fail(error, NULL, 0, "%s", cause);
}

sp_llvm_outcome sp_llvm_run(sp_llvm *llvm, const char *passes, sp_error *error) {
    return sp_llvm_run_hosted(llvm, passes, &(sp_llvm_host){0}, error);
}

sp_llvm_outcome sp_llvm_run_hosted(sp_llvm *llvm, const char *passes, const sp_llvm_host *host,
                                   sp_error *error) {
    sp_llvm_source *source = llvm->source;
    source->reported[0] = '\0';
    // Passes ask it what is cheap and what is legal.
    LLVMTargetMachineRef machine = sp_llvm_machine_for(llvm->module);
    sp_arena arena = {0};
    passes = sp_llvm_pipeline_to_run(&arena, passes, sp_llvm_major());
    bool ran = host->run ? run_in_host(llvm->module, passes, machine, host, error)
                         : run_plainly(llvm->module, passes, machine, error);
    sp_arena_free(&arena);
    if (machine)
        LLVMDisposeTargetMachine(machine);
    if (!ran)
        return SP_LLVM_BAD_PIPELINE;
    llvm->optimized = true;
    if (source->reported[0]) {
        sp_fail(error, source->file, 0, "%s", source->reported);
        return SP_LLVM_INVALID;
    }
    return sp_llvm_verify(llvm, error) ? SP_LLVM_RAN : SP_LLVM_INVALID;
}
