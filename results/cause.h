// Says in a few words what a fault comes from. Findings with the same words share a folder.
#ifndef SP_RESULTS_CAUSE_H
#define SP_RESULTS_CAUSE_H

#include <jansson.h>

#include "verify/concrete/counterexample.h"

enum { SP_CAUSE_SIZE = 320 };

typedef struct sp_cause {
    char text[SP_CAUSE_SIZE];
} sp_cause;

// What the target did to a reduced function, and what is unusual about that function.
sp_cause sp_cause_of_rewrite(const sp_func *before, const sp_func *after,
                             const sp_counterexample *counterexample);
// One cause can be true of unlike wrong values. This sets the member "change", which tells them
// apart by the op that the target added, dropped or altered.
void sp_finding_set_change(json_t *facts, const sp_func *before, const sp_func *after,
                           const sp_counterexample *counterexample);
// The same where the output is no IR, so that the caller has to say what was done.
sp_cause sp_cause_with_needs(const char *what, const sp_func *func);
// A bit for each unusual thing in the function that a cause can name.
uint32_t sp_needs_of(const sp_func *func);
// The line of a crash report or a verifier's complaint that tells most, without numbers and names.
sp_cause sp_cause_of_message(const char *message);

// As LLVM would count them: without constants, and without the ops that only carry memory.
uint32_t sp_count_instructions(const sp_func *func);

#endif
