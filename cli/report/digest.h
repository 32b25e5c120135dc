// What a folder of results holds, read into the one form from which every report is written. The
// folder is a campaign's, a build's, or one that `check --out` has filled. It is only read, so it
// may be in use.
#ifndef SP_CLI_REPORT_DIGEST_H
#define SP_CLI_REPORT_DIGEST_H

#include <stdio.h>

#include "cli/check/suspects.h"
#include "cli/common/options.h"
#include "results/finding.h"
#include "results/ledger.h"

// The counts of one pass, source file or reason.
typedef struct sp_digest_row {
    const char *name;
    const char *unit; // such as "checks"
    uint64_t outcomes[SP_OUTCOMES], total, findings, failing;
    double seconds;
} sp_digest_row;

typedef struct sp_digest_table {
    sp_map by_key;
    SP_VEC(sp_digest_row *) rows; // once read: those with findings first, then the largest
} sp_digest_table;

// The order in which they are shown. Only a campaign has the last.
static const uint32_t sp_shown_outcomes[SP_OUTCOMES] = {SP_PROVED, SP_REFUTED, SP_BOUNDED,
                                                        SP_UNKNOWN, SP_ONLY_TESTED};

static inline bool sp_is_undecided(sp_verdict verdict) {
    return verdict == SP_BOUNDED || verdict == SP_UNKNOWN;
}

// A record of a build, for a function that its pass changed. A missing text is "".
typedef struct sp_digest_check {
    const char *function, *demangled, *pass, *reason;
    const char *source, *file; // what was compiled, and where the function is
    uint32_t line;
    sp_verdict verdict;
    bool otherwise; // it is proved once the known loosenesses are granted
    double seconds, time;
    const char *finding; // its name, where the check failed
} sp_digest_check;

typedef struct sp_digest_finding {
    sp_finding kept;
    const char *folder; // absolute; NULL where only the check's record is left
    const char *source; // the absolute path of what was compiled; may be NULL
    const char *ran_in; // the folder of the command that found it; may be NULL
    json_t *replayed;   // see replays.h; may be NULL
    sp_harm harm;       // these three are set by sp_digest_rank
    bool fails;
    bool is_drawn; // the page has its listing and its bytes
} sp_digest_finding;

typedef struct sp_point {
    double seconds, value;
    bool apart; // no line leads to it
} sp_point;

typedef struct sp_series {
    const char *name;
    const char *style; // a class of page.css
    SP_VEC(sp_point) points;
} sp_series;

typedef struct sp_plot {
    const char *title, *note;
    bool in_steps, is_percentage;
    sp_series series[2]; // one with no points is not drawn
} sp_plot;

enum { SP_PLOT_WORK, SP_PLOT_COVERAGE, SP_PLOT_FINDINGS, SP_PLOTS };

typedef struct sp_digest {
    sp_arena arena;
    const char *path; // absolute
    const char *here; // the current folder, with a final slash
    json_t *ledger;   // NULL unless it is a campaign
    sp_digest_row totals;
    uint64_t unchanged, cached, otherwise;
    sp_suspects suspects;
    sp_harms fail_on;
    uint32_t harms[SP_HARMS], failing; // counts of findings
    uint32_t units;                    // files of records
    uint32_t stale;                    // findings of earlier builds, which are left out
    uint32_t unfinished;               // findings of runs that have left no records
    sp_words damaged; // a sentence for each finding that cannot be read, or not whole
    sp_digest_table subjects, passes, sources, reasons;
    SP_VEC(sp_digest_check) checks;
    SP_VEC(sp_digest_finding) findings;
    json_t *headers;     // of the records, by the name of their file
    json_t *failures;    // a record that failed, by the name of its finding
    json_t *found_at;    // seconds on the plots' axis, by the name of a finding
    double plot_seconds; // the length of that axis
    sp_plot plots[SP_PLOTS];
} sp_digest;

// A damaged finding is no error: see `damaged`. Close the digest whatever the result.
bool sp_digest_open(sp_digest *digest, const char *path, sp_error *error);
void sp_digest_close(sp_digest *digest);
// rank.c. It needs sp_learn_harms first.
void sp_digest_rank(sp_digest *digest, sp_harms fail_on);

// How many of sp_shown_outcomes it has.
static inline uint32_t sp_digest_outcomes(const sp_digest *digest) {
    return digest->ledger ? SP_OUTCOMES : SP_OUTCOMES - 1;
}

// A new object with the count of each outcome, and of the findings by harm.
json_t *sp_digest_totals(const sp_digest *digest);

// The row with this key, which gets `name` if it is new.
sp_digest_row *sp_digest_row_for(sp_digest *digest, sp_digest_table *table, const char *key,
                                 const char *name);
void sp_digest_count(sp_digest_row *row, uint32_t outcome, uint64_t count);
// `loss` is such as "is left out".
void sp_digest_damage(sp_digest *digest, const char *loss, const sp_error *error);
// Reasons that differ only in names and numbers share a row.
void sp_digest_reason(sp_digest *digest, const char *reason, uint64_t count);
void sp_digest_point(sp_digest *digest, int plot, int series, sp_point point);

// campaign.c. The second needs the findings.
bool sp_digest_campaign(sp_digest *digest, const char *ledger_path, sp_error *error);
void sp_digest_date_findings(sp_digest *digest);
// build.c
bool sp_digest_build(sp_digest *digest, const char *records_folder, sp_error *error);
// Of a finding that no record names: whether what it was found in has been checked again since.
// If not, its own run has been interrupted, or is still going.
bool sp_digest_supersedes(sp_digest *digest, const json_t *facts, const char *folder);

// The three formats.
void sp_write_page(FILE *out, const sp_digest *digest);
void sp_write_sarif(FILE *out, const sp_digest *digest);
void sp_write_junit(FILE *out, const sp_digest *digest);

#endif
