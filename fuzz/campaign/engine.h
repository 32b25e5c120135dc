// Runs libFuzzer or AFL++ on the core or on LLVM, with its state in the campaign's folder.
#ifndef SP_FUZZ_CAMPAIGN_ENGINE_H
#define SP_FUZZ_CAMPAIGN_ENGINE_H

#include "bridge/compiler.h"
#include "fuzz/campaign/supply.h"
#include "results/counts.h"

#include "core/base/error.h"

typedef enum sp_engine_kind { SP_ENGINE_LIBFUZZER, SP_ENGINE_AFL } sp_engine_kind;

typedef struct sp_engine_plan {
    sp_engine_kind kind;
    const char *binaries; // the folder with the engine's builds of the fuzz targets
    const char *folder;   // the campaign's
    const sp_target *target;
    sp_engine_fit fit;
    const sp_supply *supply;
    double prove_percent;
    double timeout; // seconds for an input
    uint32_t jobs;
} sp_engine_plan;

typedef struct sp_engine sp_engine;

// "libfuzzer" or "afl": the engine's make target, and the name of its folders.
const char *sp_engine_name(sp_engine_kind kind);
// Fails where an engine cannot run this target.
bool sp_engine_fit_of(const sp_target *target, sp_engine_fit *fit, sp_error *error);
// The fuzz target that a campaign runs.
const char *sp_engine_target(const sp_engine_plan *plan);
// Writes the seeds, but starts nothing. The plan's strings are not copied. NULL on an error.
sp_engine *sp_engine_new(const sp_engine_plan *plan, sp_error *error);
// NULL is ignored.
void sp_engine_free(sp_engine *engine);
// Starts the processes that are not running. Fails where one ends without having run an input.
bool sp_engine_tend(sp_engine *engine, sp_error *error);
void sp_engine_stop(sp_engine *engine);

// The path of a crash file that has not been asked for yet.
bool sp_engine_next_crash(sp_engine *engine, char *path, size_t size);
// How many inputs it has kept for reaching something new, the seeds among them.
uint32_t sp_engine_corpus_size(const sp_engine *engine);
void sp_engine_add_counts(const sp_engine *engine, sp_counts *counts);

#endif
