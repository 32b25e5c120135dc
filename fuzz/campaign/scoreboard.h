// What `storeproof fuzz --engine` and the fuzz targets that it starts agree on.
#ifndef SP_FUZZ_CAMPAIGN_SCOREBOARD_H
#define SP_FUZZ_CAMPAIGN_SCOREBOARD_H

#include <stdatomic.h>

// The environment variables: the core's pipeline, the percentage of changed programs to prove, and
// the path of a file that holds an sp_scoreboard.
#define SP_PASSES_VARIABLE "STOREPROOF_PASSES"
#define SP_PROVE_VARIABLE "STOREPROOF_PROVE"
#define SP_SCOREBOARD_VARIABLE "STOREPROOF_SCOREBOARD"

// All of the engine's processes map it, and add to it. A program that fails is left out: the
// campaign counts it when it examines the engine's crash file.
typedef struct sp_scoreboard {
    atomic_ullong unchanged, tested, proved, bounded, unknown, rewrites;
} sp_scoreboard;

#endif
