// What a worker does with a program: gives it to the target, runs both versions, proves a share,
// and has failures reduced.
#ifndef SP_FUZZ_CAMPAIGN_EXAMINE_H
#define SP_FUZZ_CAMPAIGN_EXAMINE_H

#include <limits.h>

#include "fuzz/campaign/reach.h"
#include "fuzz/campaign/supply.h"
#include "fuzz/campaign/symptom.h"
#include "fuzz/triage/known.h"
#include "fuzz/triage/triage.h"
#include "results/counts.h"

// A worker's state, in memory that it shares with the supervisor.
typedef struct sp_worker_state {
    sp_pulse pulse;
    _Atomic bool stop;
    _Atomic bool reducing;       // a failure that would fail the campaign
    uint64_t done;               // programs of the current order
    uint32_t refusals;           // the supply's programs that the target has refused in a row
    char refusal[SP_TALLY_TEXT]; // the last reason
    sp_counts counts;
    uint64_t otherwise; // programs that are proved only once the known loosenesses are granted
    sp_reach reach;
    sp_tally tally;
    sp_symptoms symptoms[2]; // of harms that fail the campaign, and of the others
} sp_worker_state;

#define SP_PROVE_BY_TIME (-1.0)

// What all workers are to do.
typedef struct sp_job {
    sp_context *ctx;
    sp_supply supply;
    double prove_percent; // of changed programs, or SP_PROVE_BY_TIME
    double proof_seconds; // the solver's limit for a program of the supply; 0 for the context's
    double deadline;      // a reading of sp_now(); 0 for none
    sp_harms fail_on;
    const sp_known *known;
    const json_t *kept; // the folder's findings, as they were when the worker started
    bool has_known;     // so a failure must be reduced to the end, to tell whether it is new
    bool repeatable;    // let time decide as little as can be afforded
    bool only_failing;  // reduce only the harms of `fail_on`, and trade none for a worse one
} sp_job;

typedef struct sp_examiner {
    const sp_job *job;
    sp_worker_state *state;
    void (*found)(void *context, const sp_finding *finding);
    void *context;
} sp_examiner;

typedef enum sp_order_kind {
    SP_ORDER_SUPPLY,
    SP_ORDER_SEED_FILE,
    SP_ORDER_CRASH_FILE
} sp_order_kind;

typedef struct sp_order {
    sp_order_kind kind;
    uint64_t first; // among the supply's programs, or the file's functions
    uint64_t count;
    uint32_t file;       // in the supply's corpus
    bool guarded;        // the target took the last worker down
    char path[PATH_MAX]; // of an engine's crash file
} sp_order;

// Adds to the worker's state, and returns early when that says stop.
void sp_examine(sp_examiner *examiner, const sp_order *order);

#endif
