// Says in a few words what a fault comes from. Findings with the same words share a folder.
#ifndef SP_FUZZ_CAMPAIGN_CAUSE_H
#define SP_FUZZ_CAMPAIGN_CAUSE_H

#include "verify/concrete/counterexample.h"

enum { SP_CAUSE_SIZE = 320 };

typedef struct sp_cause {
    char text[SP_CAUSE_SIZE];
} sp_cause;

// Differences that one fault can turn into each other have the same harm.
typedef enum sp_shown_as {
    SP_SHOWN_AS_BEHAVIOUR,
    SP_SHOWN_AS_UNDEFINED,
    SP_SHOWN_AS_WRITE
} sp_shown_as;

sp_shown_as sp_shown_as_of(sp_difference difference);

// What the target did to a reduced function, and what is unusual about that function.
sp_cause sp_cause_of_rewrite(const sp_func *before, const sp_func *after,
                             const sp_counterexample *counterexample);
// The line of a crash report or a verifier's complaint that tells most, without numbers and names.
sp_cause sp_cause_of_message(const char *message);

// As LLVM would count them: without constants, and without the ops that only carry memory.
uint32_t sp_count_instructions(const sp_func *func);

#endif
