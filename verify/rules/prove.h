// Proves the core's rules and walks for all programs, and checks the compiled passes on all small
// ones. docs/passes.md says what is proved, what is checked, and what is trusted.
#ifndef SP_VERIFY_RULES_PROVE_H
#define SP_VERIFY_RULES_PROVE_H

#include "core/passes/machine/pipeline.h"
#include "verify/check.h"

typedef enum sp_obligation_kind {
    SP_SOUND,    // what a claim shows follows from what it is given
    SP_POSSIBLE, // what it is given can hold
    SP_NEEDED,   // without one clause of a side condition, some claim is false
    SP_COVERED,  // a rule, or a definition that the passes evaluate, is in some claim
    SP_SMALL,    // the compiled pass is right on every small program
} sp_obligation_kind;

// All that it points to is valid only during the report.
typedef struct sp_obligation {
    sp_obligation_kind kind;
    const sp_pass *pass; // the first of the chosen passes that rests on it
    uint64_t passes;     // all that do, a bit for each sp_listed_pass
    const char *rule, *title;
    const char *op; // that it is a step over, or NULL
    // SP_PROVED where it is as it should be; for SP_SMALL that is SP_BOUNDED.
    sp_verdict verdict;
    double seconds;
    const char *reason;  // may be NULL
    const char *values;  // that refute a claim, or one without a needed clause; may be NULL
    const char *program; // with `src`, and a `tgt` that the pass made and sp_check refuted; or NULL
    const char *script;  // in SMT-LIB, where that is wanted and there is a query
    uint32_t size;       // of SP_SMALL: statements in a program
    uint64_t programs, changed; // of SP_SMALL
} sp_obligation;

typedef struct sp_prove_options {
    uint64_t passes; // a bit for each sp_listed_pass
    double timeout;  // seconds for each obligation, or each small program
    uint32_t size;   // of the small programs; with 0 none is checked
    bool want_scripts;
    bool first_failure; // stop at the first refuted obligation that has a program
    // Returning false ends the run there, which is no error.
    bool (*report)(void *context, const sp_obligation *obligation);
    void *context;
} sp_prove_options;

// Fails only where the definitions or claims cannot be read.
bool sp_prove(const sp_prove_options *options, sp_error *error);

// Such as "sound".
const char *sp_obligation_kind_name(sp_obligation_kind kind);

#endif
