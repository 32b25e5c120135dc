// The loop of a campaign's worker, and what it needs of the two kinds of target: one that filters
// IR is given functions, and one that shows its steps is given text.
#ifndef SP_FUZZ_CAMPAIGN_BATCH_H
#define SP_FUZZ_CAMPAIGN_BATCH_H

#include "fuzz/campaign/examine.h"
#include "fuzz/triage/triage.h"

// One order's work.
typedef struct sp_batch {
    sp_examiner *examiner;
    const struct sp_batch_kind *kind;
    sp_context *ctx;
    sp_worker_state *state;
    uint64_t first;     // the index of its first program
    const char *source; // of the programs, where they are not the supply's. They get all the effort
    bool tracing;       // a run has crashed, and the program at fault is yet to be found
    uint64_t booked;    // the processor time up to which the counts reach
} sp_batch;

// What has come of one program.
typedef struct sp_program_end {
    bool is_refused, is_changed;
    bool is_as_baseline, is_inherited; // the baseline has the same output, or the same fault
    sp_fault_kind fault;
    sp_harm harm;
    bool is_only_tested, otherwise_proved;
    sp_verdict verdict;
    uint64_t rewrites, rewrites_proved;
} sp_program_end;

// Programs that have been given to the target together.
typedef struct sp_batch_run {
    const void *const *programs;
    uint32_t count;
    sp_target_status end, baseline_end;
    const char *message; // where it has refused them
    void *own;
} sp_batch_run;

typedef struct sp_batch_kind {
    // These three make programs for sp_examine_programs: up to `most` of the supply's next, some of
    // a corpus file's, or an engine's. The last may be NULL.
    void (*supply)(sp_batch *batch, uint64_t most);
    void (*seeds)(sp_batch *batch, const sp_seed_file *file, uint32_t count);
    void (*crash_file)(sp_batch *batch, const char *path);
    // Fills in all but `programs` and `count`.
    void (*run)(sp_batch *batch, sp_arena *arena, sp_batch_run *run);
    // Judges one of them, and has its fault reduced.
    sp_program_end (*examine)(sp_batch *batch, const sp_batch_run *run, uint32_t index);
    void (*release)(const sp_batch *batch, const sp_batch_run *run);
} sp_batch_kind;

extern const sp_batch_kind sp_batch_of_functions, sp_batch_of_texts;

void sp_examine_programs(sp_batch *batch, const void *const *programs, uint32_t count);
// Of the program that is being examined.
uint64_t sp_batch_index(const sp_batch *batch);
// Whether the solver gets it.
bool sp_should_prove(const sp_batch *batch);
// Adds the processor time since the last call to one of the counts.
void sp_book(sp_batch *batch, uint64_t *account);

// A fault that may be a repeat.
typedef struct sp_suspect {
    uint64_t symptom; // a hash of what can be told of it at once
    bool fails;       // the campaign
    bool is_hang;
    uint32_t sure;    // reductions that its symptom gets whatever they cost
    bool shares_time; // and it gets more within its share of the time
    bool has_needs;   // so one that lacks what the symptom's earlier faults needed is no repeat
    uint32_t needs;   // of its program
    // Returns how it ended, and in `needs` what the reduced program has left of those.
    sp_triage_end (*reduce)(void *context, sp_symptom *symptom, uint32_t *needs);
    void *context;
} sp_suspect;

// Reduces it unless it is taken for a repeat. Returns whether the baseline turned out to share it.
bool sp_pursue(sp_batch *batch, const sp_suspect *suspect);
// When a reduction that begins now must end. One that `must_finish` outlasts the campaign.
double sp_reduction_deadline(const sp_batch *batch, bool must_finish);
// The context is the batch. It adds the program's seed, index and source.
void sp_report_finding(void *context, sp_finding *finding);

#endif
