// What `storeproof fuzz --engine` and the fuzz targets that it starts agree on.
#ifndef SP_FUZZ_CAMPAIGN_SCOREBOARD_H
#define SP_FUZZ_CAMPAIGN_SCOREBOARD_H

#include <stdatomic.h>

#include "core/ir/harm.h"

// The environment variables: the core's pipeline or an `llvm:` target, the percentage of changed
// programs to prove, and the path of a file that holds an sp_scoreboard.
#define SP_PASSES_VARIABLE "STOREPROOF_PASSES"
#define SP_PROVE_VARIABLE "STOREPROOF_PROVE"
#define SP_SCOREBOARD_VARIABLE "STOREPROOF_SCOREBOARD"
// For LLVM: its library, what --opt-arg gave with a newline after each, and a folder. Given that, a
// miscompiled input is written there as a crash file, and the engine goes on.
#define SP_LIBRARY_VARIABLE "STOREPROOF_LLVM"
#define SP_ARGUMENTS_VARIABLE "STOREPROOF_OPT_ARGS"
#define SP_CRASHES_VARIABLE "STOREPROOF_CRASHES"

// All of the engine's processes map it, and add to it. A program with a crash file is left out: the
// campaign counts it when it examines that.
typedef struct sp_scoreboard {
    atomic_ullong unchanged, tested, proved, bounded, unknown, rewrites, rejected;
    atomic_ullong repeats[SP_HARMS]; // failures that were too like earlier ones to get a file
} sp_scoreboard;

#endif
