// The little that storeproof must know of a Clang command line. Clang itself gets it unchanged,
// but for a response file that is a pipe, whose words take its place.
#ifndef SP_BRIDGE_CLANG_ARGUMENTS_H
#define SP_BRIDGE_CLANG_ARGUMENTS_H

#include "bridge/llvm/watch/runs.h"

typedef struct sp_clang_arguments {
    sp_words given;
    sp_words sources;
    sp_words outputs;   // the files that it makes of them, as far as can be told
    bool compiles;      // it generates code from some source
    bool optimizes;     // its last `-O` is not `-O0`
    bool emits_llvm;    // its outputs are meant to be IR
    bool has_lto;       // it says `-flto`, and is not at `-O0`
    bool links;         // and does not stop at objects
    bool links_objects; // it links more than its sources
    bool links_bitcode; // some of that is left for the linker to optimize
    bool loads_plugin;  // it may have passes that LLVM lacks
    bool reads_input;   // a source is standard input
    bool uses_pipe;     // it names some other pipe, so it can be run only once
    bool is_recorded;   // its words may go into an output, so none may be added
    bool is_internal;   // it is for a tool behind the driver, as with `-cc1`
} sp_clang_arguments;

// Looks into response files and the environment too.
sp_clang_arguments sp_clang_read_arguments(sp_arena *arena, sp_words given);

#endif
