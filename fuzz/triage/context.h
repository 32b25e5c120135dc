// A target made ready for trials: the whole of it, each of its passes alone, and its baseline,
// with the interpreter and the checker that judge them. A context is for one thread.
#ifndef SP_FUZZ_TRIAGE_CONTEXT_H
#define SP_FUZZ_TRIAGE_CONTEXT_H

#include <jansson.h>

#include "bridge/compiler.h"
#include "core/passes/passes.h"
#include "verify/check.h"
#include "verify/concrete/concrete.h"

typedef enum sp_activity { SP_MAKING, SP_IN_TARGET, SP_CHECKING } sp_activity;

// How long storeproof's own steps may overrun before their process counts as stuck.
#define SP_PATIENCE_SECONDS 10.0

// Tells another process what this one is doing, and how long that should take at most.
typedef struct sp_pulse {
    _Atomic sp_activity activity;
    _Atomic double since; // a reading of sp_now()
    _Atomic double seconds;
    _Atomic bool hurry; // from the other process: end the reduction with what there is
} sp_pulse;

// NULL is ignored.
void sp_pulse_set(sp_pulse *pulse, sp_activity activity, double seconds);

typedef struct sp_subject {
    const char *text; // as for --target
    const char *pass; // its passes, for people
    sp_target *target;
    // The same passes in the baseline, but for those that it lacks. NULL where it lacks them all.
    struct sp_subject *baseline;
} sp_subject;

typedef struct sp_context_settings {
    sp_target_spec target;
    const char *baseline;   // the unpatched compiler, or NULL
    sp_check_options check; // for the solver
} sp_context_settings;

typedef struct sp_context {
    sp_context_settings settings;
    sp_arena arena;
    sp_subject whole;
    SP_VEC(sp_subject) passes; // empty where there is only one
    sp_runner *runner;
    sp_checker *checker; // made at its first use, so after any fork
    bool guarded;        // try a target that runs in process in a child process first
    sp_pulse *pulse;     // may be NULL
} sp_context;

// The settings' strings are not copied. On an error, the context needs no closing.
bool sp_context_open(sp_context *ctx, const sp_context_settings *settings, sp_error *error);
// Before any fork: readies a compiler for a file in its own language, or with NULL for generated
// ones.
bool sp_context_prepare(const sp_context *ctx, const char *text, sp_error *error);
void sp_context_close(sp_context *ctx);

#endif
