// A campaign's ledger, campaign.json: its target, and what each run has done.
//
// Each run of `storeproof fuzz` has an entry, under "sittings". Only it changes its entry, so
// ledgers merge by taking the later copy of each entry, and merging twice counts nothing twice.
#ifndef SP_RESULTS_LEDGER_H
#define SP_RESULTS_LEDGER_H

#include "core/base/error.h"
#include "results/history.h"

enum { SP_LEDGER_FORMAT = 1 };

typedef struct sp_fuzz_run {
    uint64_t id, seed;
    uint64_t next; // every program of the seed below this index is done
    double seconds;
    const char *target, *version;
    sp_counts counts;
    sp_history *history; // only in one that is being recorded; may be NULL
} sp_fuzz_run;

json_t *sp_ledger_new(void);
// NULL on an error.
json_t *sp_ledger_read(const char *path, sp_error *error);
// Adds the run, or brings its entry up to date.
void sp_ledger_record(json_t *ledger, const sp_fuzz_run *run);
void sp_ledger_merge(json_t *ledger, const json_t *other);

// Each element is an entry, from which sp_fuzz_run_of borrows its strings.
json_t *sp_ledger_entries(const json_t *ledger);
sp_fuzz_run sp_fuzz_run_of(const json_t *entry);
sp_counts sp_ledger_counts(const json_t *ledger);
bool sp_ledger_has_target(const json_t *ledger, const char *target);
// The last run. Its `target` is NULL where there is none.
sp_fuzz_run sp_ledger_last(const json_t *ledger);
// The first program of the seed that the target has not been given.
uint64_t sp_ledger_next(const json_t *ledger, const char *target, uint64_t seed);

#endif
