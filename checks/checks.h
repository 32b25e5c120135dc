// A run of checks, as `check` and every stand-in for a compiler make it: what it is asked, and
// where its records go.
#ifndef SP_CHECKS_CHECKS_H
#define SP_CHECKS_CHECKS_H

#include <limits.h>

#include "bridge/filing/filing.h"
#include "bridge/pairs/pairs.h"
#include "fuzz/triage/known.h"
#include "results/record.h"
#include "results/records.h"

typedef struct sp_check_plan {
    sp_check_options check;
    sp_target_spec target; // as the user gave it
    uint32_t jobs;
    uint64_t memory; // bytes that one check may take
    sp_harms fail_on;
    const char *function, *out, *smt2, *baseline; // each may be NULL
    // The rest is for a build.
    const char *cache; // the folder of its proofs; may be NULL
    bool hurries;      // no limit was given, so routine steps get less time
    // Seconds for this process and all of its children, or 0. Units that are rationed then get a
    // quick look each, without the solver, and those that stay open share what is left.
    double budget;
} sp_check_plan;

typedef struct sp_check_listener {
    // In order. `private` has been taken out of the record. Returning false ends the run.
    bool (*added)(void *context, const json_t *record, const json_t *private);
    // Something that was asked for and is not checked, where no record says so.
    void (*omitted)(void *context, const char *clause);
    void (*complain)(void *context, const sp_error *error);
    void *context;
} sp_check_listener;

// A file in a compiler's own language, which each of its findings needs whole.
typedef struct sp_whole_source {
    const char *text, *extension;
    uint64_t hash;       // of `text`, or 0 until that is needed
    char kept[PATH_MAX]; // the last finding's copy of a large one, or empty
} sp_whole_source;

// It owns `shared`, `records` and `known`.
typedef struct sp_checks {
    sp_check_plan plan;
    sp_check_listener listener;
    json_t *shared;           // members that every record gets; may be NULL
    const char *source;       // the file that is being checked; may be NULL
    const char *subject;      // what a compiler was given; may be NULL
    const char *llvm_version; // with no target: of the LLVM whose passes the records name
    const sp_target *target;  // NULL for a given pair
    // What a finding holds if its record has no sides: the first of these that is not NULL.
    sp_whole_source *whole;
    sp_pair_files *files;
    const char *text;
    sp_records *records; // NULL without `out`
    sp_known known;
    sp_filer filer;
    bool failed; // an error has been told, and the run is cut short
    bool lost;   // something could not be written to `out`
} sp_checks;

// Fails where the folders or the baseline cannot be used. A build does without this, as its checks
// go on whatever becomes of those.
bool sp_checks_prepare(const sp_checks *checks, sp_error *error);
// With `saves`, its records replace those of the last run on the same unit.
void sp_checks_close(sp_checks *checks, bool saves);

// With `out`, keeps the record's finding, if it has one. sp_checks_add does so too, but a record
// may have to wait for its turn, and an interrupt would lose it.
void sp_checks_keep(sp_checks *checks, json_t *record);
// Takes over the record. Returns false where the run should end.
bool sp_checks_add(sp_checks *checks, json_t *record);
// Adds an `unknown` record that is about no single function. `pass` may be NULL.
void sp_checks_add_unchecked(sp_checks *checks, const char *pass, const char *reason,
                             bool inherited);
__attribute__((format(printf, 2, 3))) void sp_checks_omit(sp_checks *checks, const char *format,
                                                          ...);
// Tells the error, and cuts the run short.
void sp_checks_fail(sp_checks *checks, const sp_error *error);
// Of a run with a target: the target that runs only the record's pass.
const char *sp_record_target(sp_arena *arena, const sp_checks *checks, const json_t *record);

#endif
