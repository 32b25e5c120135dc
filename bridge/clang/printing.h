// Watches a Clang that cannot load our plugin, by having it print the IR.
#ifndef SP_BRIDGE_CLANG_PRINTING_H
#define SP_BRIDGE_CLANG_PRINTING_H

#include "bridge/clang/compile.h"

typedef struct sp_printing_clang {
    const sp_clang *clang;
    const sp_clang_arguments *arguments;
    sp_clang_result *result;
    // Compiles silently, with these options for LLVM, the pass manager's lines, and any `last`
    // word. Standard error goes to the file, which is left ready to read, or with NULL nowhere.
    bool (*run)(void *context, sp_words options, const char *last, FILE *errors);
    void *context;
} sp_printing_clang;

// Fills in the result's runs. Returns whether it saw a pipeline, and every change that it heard of.
bool sp_watch_by_dumps(const sp_printing_clang *c);

#endif
