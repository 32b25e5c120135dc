// Finds the fault in a trial: by concrete runs, and by the solver where asked.
#ifndef SP_FUZZ_TRIAGE_FAULT_H
#define SP_FUZZ_TRIAGE_FAULT_H

#include "fuzz/triage/trial.h"
#include "results/cause.h"
#include "results/finding.h"
#include "results/tally.h"

// The candidates of a reduction get so many times the runs that the fault took.
enum { SP_RUNS_MARGIN = 4 };

typedef struct sp_effort {
    const sp_input *hint; // an input to try first; may be NULL
    uint32_t runs;
    uint64_t seed;
    uint64_t most_steps; // of a run; 0 for the interpreter's own limits
    sp_harms sought; // a difference with one of these will do; otherwise the worst is looked for
    bool solver;     // where the runs leave it open
    double seconds;  // the solver's limit; 0 for the context's
    bool quick;      // as in sp_check_options
    bool polish;     // simplify the counterexample
    bool blame;      // for the core: judge each rewrite alone, as the solver always does
    sp_tally *tally; // gets the solver's verdict on each of the core's rewrites; may be NULL
} sp_effort;

// It refers to its trial, so free it first.
typedef struct sp_fault {
    sp_fault_kind kind;
    sp_verdict verdict;    // the worst; without the solver, refuted or unknown
    char reason[256];      // for bounded and unknown
    bool otherwise_proved; // by the solver, once the known loosenesses are granted
    uint64_t rewrites_proved;
    // The rest is for a miscompilation.
    sp_counterexample *counterexample;
    uint32_t runs;           // that it took; 0 for the solver
    bool reversed;           // under `equivalent`: it is before that does not refine after
    const char *pass, *rule; // where a rewrite was blamed
    sp_func *before, *after; // the pair that the counterexample is for
} sp_fault;

sp_fault sp_judge(sp_context *ctx, const sp_trial *trial, uint32_t index, const sp_effort *effort);
void sp_fault_free(sp_fault *fault);

sp_fault_kind sp_fault_of_status(sp_target_status status);
// A crash, a hang and invalid output count as `value`.
sp_harm sp_fault_harm(const sp_fault *fault);
// Whether `a` is a fault, and `b` is none or a milder one.
bool sp_fault_is_worse(const sp_fault *a, const sp_fault *b);
// The worst of the trial's functions, whose index goes in `index`. Runs on all come before the
// solver, if the effort has that, on any. It stops at `deadline`, a reading of sp_now(), unless
// that is 0.
sp_fault sp_judge_all(sp_context *ctx, const sp_trial *trial, const sp_effort *effort,
                      double deadline, uint32_t *index);

// What a smaller input must keep of a fault.
typedef struct sp_likeness {
    sp_fault_kind kind;
    sp_harm harm;
    sp_looseness looseness;
    const char *rule; // NULL for any
    const char *lost_event;
    sp_cause complaint;
} sp_likeness;

// `trial` may be NULL, where only the harm is to be compared.
sp_likeness sp_likeness_of(const sp_trial *trial, const sp_fault *fault);
bool sp_has_like_harm(const sp_likeness *like, const sp_fault *fault);
bool sp_is_like(const sp_likeness *like, const sp_trial *trial, const sp_fault *fault);
// The `most_steps` for the candidates of its reduction.
uint64_t sp_steps_to_reduce(sp_context *ctx, const sp_fault *fault);
// Makes the input of the fault's counterexample, if it has one, the hint. The arena has only that.
void sp_take_hint(sp_effort *effort, sp_arena *hints, const sp_fault *fault);
// The input of a finding's counterexample, or NULL where it has none that can be read.
const sp_input *sp_stored_input(sp_arena *arena, const json_t *facts);

// Whether two failures of this kind, which is no miscompilation, have the same cause.
bool sp_same_complaint(sp_fault_kind kind, const char *message, const char *other);
// Whether `theirs`, which is what a baseline makes of `before`, does the same harm as `after` does
// on `found`, and `after` does no more of it. `theirs` may be NULL.
bool sp_shares_miscompile(sp_runner *runner, const sp_func *before, const sp_func *after,
                          const sp_func *theirs, const sp_counterexample *found);
// Whether the baseline, given the same function as `trial`, has its fault too. False without one.
bool sp_baseline_shares(sp_context *ctx, const sp_trial *trial, uint32_t index,
                        const sp_fault *fault, const sp_trial *baseline, uint32_t baseline_index);

#endif
