// Decides whether `after` refines `before`. docs/semantics.md says what the verdicts mean.
#ifndef SP_VERIFY_CHECK_H
#define SP_VERIFY_CHECK_H

#include "core/base/error.h"
#include "core/ir/ir.h"
#include "verify/smt/scripts.h"

// From the least that is known to the most. Zero is `unknown`, so a result that nothing has filled
// in is no proof.
typedef enum sp_verdict { SP_UNKNOWN, SP_BOUNDED, SP_REFUTED, SP_PROVED } sp_verdict;
enum { SP_VERDICTS = SP_PROVED + 1 };
typedef enum sp_encoding { SP_ENCODING_FAST, SP_ENCODING_PLAIN } sp_encoding;

struct sp_counterexample;

typedef struct sp_check_options {
    double timeout;       // seconds of processor time
    sp_encoding encoding; // of machine code
    bool equivalent;      // check both directions
    bool no_cache;        // ask the solver again what it has answered already
    bool no_runs;   // leave finding counterexamples to the solver, to test it and the prover alone
    bool quick;     // try only a few runs and a quick proof, and leave the rest unknown
    bool no_solver; // with `quick`: a proof by folding alone, and then a short search by runs
    // Do not look into whether a proof holds only because before is always undefined. That costs
    // far more than a proof, and a campaign reads no reasons.
    bool no_vacuity_check;
    // Whether a counterexample counts, where more is known than the pair says. It may be NULL.
    bool (*admits)(void *context, const struct sp_counterexample *found);
    void *context;
} sp_check_options;

typedef struct sp_result {
    sp_verdict verdict;
    bool changed;  // false where the two functions are identical
    bool reversed; // under `equivalent`, the verdict is about `before` refining `after`
    // It is not proved, but it is once the compiler's known loosenesses are granted.
    bool otherwise_proved;
    double seconds;
    uint32_t queries;                         // that the solver answered
    char reason[256];                         // may be empty for `proved`
    struct sp_counterexample *counterexample; // for `refuted`; freed by sp_result_free
} sp_result;

// Holds a solver and its cache, so keep one for many checks. It is for one thread.
typedef struct sp_checker sp_checker;

sp_checker *sp_checker_new(void);
void sp_checker_free(sp_checker *checker);

// Fails where the two cannot be compared: their signatures, byte orders or dialects differ.
bool sp_comparable(const sp_func *before, const sp_func *after, sp_error *error);
// The functions must be valid and comparable. They may be of different modules. The solver can
// overrun the timeout, so a caller that needs a hard limit checks in a process of its own.
sp_result sp_check(sp_checker *checker, const sp_func *before, const sp_func *after,
                   const sp_check_options *options);
void sp_result_free(sp_result *result);
// Looks for the proof of one direction again, to write it down, and returns whether it is found.
// With `quick`, it makes one attempt.
bool sp_transcribe(sp_checker *checker, const sp_func *before, const sp_func *after,
                   const sp_check_options *options, sp_loosenesses granted, sp_scripts *scripts);

const char *sp_verdict_name(sp_verdict verdict);

#endif
