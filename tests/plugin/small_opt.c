// Stands in for `opt` where a version of LLVM comes with its library alone.
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    const char *last = argv[argc - 1];
    if (!strcmp(last, "--version")) {
        unsigned major, minor, patch;
        LLVMGetVersion(&major, &minor, &patch);
        return printf("LLVM version %u.%u.%u\n", major, minor, patch) < 0;
    }
    LLVMMemoryBufferRef input;
    LLVMModuleRef module;
    char *message;
    if (LLVMCreateMemoryBufferWithSTDIN(&input, &message) ||
        LLVMParseIRInContext2(LLVMContextCreate(), input, &module, &message) ||
        LLVMRunPasses(module, last + strlen("-passes="), NULL, LLVMCreatePassBuilderOptions()))
        return 1;
    return fputs(LLVMPrintModuleToString(module), stdout) < 0;
}
