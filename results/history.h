// What one run keeps for `storeproof report`: how it grew, when it found each fault, and its
// tally. docs/json.md gives the members that it adds to the ledger.
#ifndef SP_RESULTS_HISTORY_H
#define SP_RESULTS_HISTORY_H

#include "results/counts.h"
#include "results/tally.h"

enum { SP_MAX_SAMPLES = 48 };

typedef struct sp_sample {
    double seconds;
    uint64_t programs, changed, coverage;
} sp_sample;

typedef struct sp_history {
    const char *unit;     // what the tally counts, such as "rewrites"; NULL where it is not kept
    const char *coverage; // what a sample's coverage counts; NULL where it is not measured
    sp_tally tally;
    json_t *found; // seconds, by the finding's name
    int64_t started;
    sp_sample samples[SP_MAX_SAMPLES];
    uint32_t sample_count;
    double interval;
} sp_history;

// The two texts are not copied.
sp_history *sp_history_new(const char *unit, const char *coverage);
// NULL is ignored.
void sp_history_free(sp_history *history);

// Whether a sample taken now would be worth its cost.
bool sp_history_is_due(const sp_history *history, double seconds);
// The newest sample is always kept. Older ones are thinned out, evenly.
void sp_history_sample(sp_history *history, double seconds, const sp_counts *counts,
                       uint64_t coverage);
void sp_history_found(sp_history *history, const char *name, double seconds);
// Adds its members to a ledger's entry.
void sp_history_to_json(const sp_history *history, json_t *entry);

#endif
