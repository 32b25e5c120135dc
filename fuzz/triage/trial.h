// A trial gives functions to a target and collects what comes back. fault.h judges it.
#ifndef SP_FUZZ_TRIAGE_TRIAL_H
#define SP_FUZZ_TRIAGE_TRIAL_H

#include "bridge/core/rewrites.h"
#include "fuzz/triage/context.h"

enum { SP_MESSAGE_SIZE = 2048 };

typedef struct sp_pair {
    const sp_func *before; // as the target read it
    const sp_func *after;  // NULL where it is gone, or cannot be compared
    bool changed;
    uint64_t rewrites; // of the core's rules
} sp_pair;

typedef struct sp_trial {
    const sp_subject *subject;
    sp_target_status end;
    char message[SP_MESSAGE_SIZE]; // unless it ran
    uint32_t count;                // of pairs: one for each function, if it ran
    sp_pair *pairs;
    sp_program *before, *after; // NULL for the core
    char *output;               // text that is invalid
} sp_trial;

typedef struct sp_trial_options {
    // Sees each of the core's rewrites, with the original function as `before`. May be NULL.
    sp_rewrite_visitor *visit;
    void *context;
} sp_trial_options;

// The functions are of one module, and must outlive the trial. `options` may be NULL.
void sp_try(sp_context *ctx, const sp_subject *subject, const sp_func *const *funcs, uint32_t count,
            const sp_trial_options *options, sp_trial *trial);
// The same for a file in the target's language, all of which the target gets. With `function`, only
// that one is paired up, and a file without it is rejected.
void sp_try_text(sp_context *ctx, const sp_subject *subject, const char *file, const char *text,
                 const char *function, sp_trial *trial);
// What the target printed, or NULL.
const char *sp_trial_output(sp_trial *trial);
void sp_trial_free(sp_trial *trial);

// Keeps a crashing target's last words off the terminal. For child processes.
void sp_silence_errors(void);

#endif
