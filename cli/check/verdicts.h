// The results of a run of checks: printed as they come, counted, and with --out kept.
//
// A result is a record: the JSON object that --json prints, and a member "private" that it does
// not, with the counterexample's "text" and the "before" and "after" of a finding. Its
// "stored" has members that only the folder's copy gets.
#ifndef SP_CLI_CHECK_VERDICTS_H
#define SP_CLI_CHECK_VERDICTS_H

#include <limits.h>

#include "bridge/compiler.h"
#include "bridge/filing/filing.h"
#include "cli/check/records.h"
#include "cli/check/suspects.h"
#include "cli/check/tally.h"
#include "cli/common/output.h"
#include "fuzz/triage/known.h"

// What is printed for people. A build has thousands of proofs, and they want at most their count.
// SP_SHOW_REFUTED is for only those that fail the run, and SP_SHOW_TOTALS adds the counts.
typedef enum sp_shown { SP_SHOW_ALL, SP_SHOW_UNPROVED, SP_SHOW_TOTALS, SP_SHOW_REFUTED } sp_shown;

// A file in a compiler's own language, which each of its findings needs whole.
typedef struct sp_whole_source {
    const char *text, *extension;
    uint64_t hash;       // of `text`, or 0 until that is needed
    char kept[PATH_MAX]; // the last finding's copy of a large one, or empty
} sp_whole_source;

typedef struct sp_report {
    const sp_options *options;
    FILE *out;
    sp_shown shown;
    json_t *shared;             // members that every record gets; may be NULL, and is owned
    const char *source;         // the file that is being checked; may be NULL
    const char *llvm_version;   // with no target: of the LLVM whose passes the records name
    const sp_target *target;    // NULL for a given pair
    const sp_target_step *step; // that is being checked; may be NULL
    const char *text;           // of the source, where there is no `before`; may be NULL
    sp_program *before, *after; // the files of a finding whose record has none; may be NULL
    sp_whole_source *whole;     // in the place of those two; may be NULL
    sp_records *records;        // NULL without --out
    sp_known known;             // empty without --known
    const char *subject;        // leads the line on what is not proved; may be NULL
    bool hushed;                // that line is left out
    sp_check_tally tally;       // its counts outlast sp_report_close
    sp_suspects suspects;
    sp_filer filer;
    bool failed; // an error has been printed, and the run is cut short
    bool lost;   // something could not be written to --out
} sp_report;

// Prints the error, and returns false, where --out, --known or --baseline cannot be used.
bool sp_report_open(sp_report *report, const sp_options *options, FILE *out);
// For a compiler, whose checks go on whatever becomes of --out.
void sp_report_open_shared(sp_report *report, const sp_options *options, FILE *out);
// With --out, keeps the record's finding, if it has one. sp_report_add does so too, but a record
// may have to wait for its turn, and an interrupt would lose it.
void sp_report_keep(sp_report *report, json_t *record);
// Returns false where the run should end.
bool sp_report_add(sp_report *report, json_t *record);
// Adds an `unknown` record that is about no single function. `pass` may be NULL.
void sp_report_unchecked(sp_report *report, const char *pass, const char *reason, bool inherited);
// Notes something that was asked for and is not checked, where no record says so.
__attribute__((format(printf, 2, 3))) void sp_report_omit(sp_report *report, const char *format,
                                                          ...);
// Whether there is no one left to check for: the output is broken, and there is no --out.
bool sp_report_is_unheard(const sp_report *report);
// Prints the error, and makes the status SP_EXIT_USAGE, unless a record fails.
void sp_report_error(sp_report *report, const sp_error *error);
// Saves the records, and prints the totals and the line on what is not proved.
sp_exit sp_report_close(sp_report *report);

// Of a refutation, in the form that editors and CI systems pick out of a build's log.
void sp_print_diagnostic(const json_t *record);

// An `unknown` with no reason yet. `pass` and `rule` may be NULL.
json_t *sp_record_new(const char *function, const char *pass, const char *rule);
void sp_record_set(json_t *record, const char *key, const char *text);
void sp_record_set_private(json_t *record, const char *key, const char *text);
void sp_record_set_result(json_t *record, const sp_result *result);
// With its harm. sp_record_set_result does this for all but machine code.
void sp_record_set_counterexample(json_t *record, json_t *counterexample, const char *text);
void sp_record_set_position(json_t *record, sp_position position);
// Of a report with a target or an `llvm_version`: the target that runs only the record's pass.
const char *sp_record_target(sp_arena *arena, const sp_report *report, const json_t *record);
// The members that the record has in DIR/records alone, to add to.
json_t *sp_record_stored(json_t *record);

#endif
